// Six values live at once, and five registers to
// hold them. Which does the allocator spill?
int mix(int n) {
    int a = 1, b = 2, c = 3, d = 4, e = 5;
    while (n-- > 0) {
        a += b;
        b ^= c;
        c += d;
        d ^= e;
        e += a;
    }
    return a + b + c + d + e;
}

int main(void) { return mix(100) == 0; }
