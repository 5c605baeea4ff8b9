// Sorts random numbers, and prints them with a checksum.
__asm__(".text\n.globl _start\n_start: lui $sp, 1\njsub main\nnop\naddiu $lr, $zero, -4\nret $lr\nnop");

static short numbers[16];

static void put(char letter) { *(volatile char *)0xff000000 = letter; }

static void print(unsigned number) {
    if (number >= 10) print(number / 10);
    put('0' + number % 10);
}

static void sort(short *first, short *last) {
    if (first >= last) return;
    short *middle = first;
    for (short *each = first; each <= last; each++)
        if (*each <= *last) {
            short moved = *each;
            *each = *middle;
            *middle++ = moved;
        }
    sort(first, middle - 2);
    sort(middle, last);
}

int main(void) {
    unsigned state = SEED;
    unsigned long long sum = 0;
    for (int i = 0; i < 16; i++) numbers[i] = (state = state * 1103515245 + 12345) >> 16;
    sort(numbers, numbers + 15);
    put('{');
    for (int i = 0; i < 16; i++) {
        if (numbers[i] < 0) put('-');
        print(numbers[i] < 0 ? -numbers[i] : numbers[i]);
        put(' ');
        sum = sum * state + numbers[i] / (i + 1);
    }
    print(sum >> 32);
    put('}');
    return 0;
}
