/* An input for own_pass.rs. */

int area(int is_tall) {
    int width = 3, height = 4;
    if (is_tall) {
        width = 3;
        height = 10;
    }
    return width * height; /* Both paths agree on the width, but not on the height. */
}

int main(void) {
    int sum = 0, step = 5;
    for (int i = 0; i < 3; i++)
        sum += step; /* The loop changes sum and i, but never step. */
    int *pointer = &step;
    *pointer = 7;
    return sum + step + area(1); /* 15 + 7 + 30 */
}
