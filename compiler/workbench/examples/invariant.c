// `width * height` never changes in the loop.
// Step through the passes: which one moves it?
int pixels[64];

void fill(int n, int width, int height) {
    for (int i = 0; i < n; i++)
        pixels[i] = width * height + i;
}

int main(void) {
    fill(64, 6, 7);
    return pixels[0] - 42;
}
