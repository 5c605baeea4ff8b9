// Rules of arithmetic that hold, and some that only seem to.

//// work/identities
int f(int a, int b) { return ((a + 0) * 1 - 0) / 1 ^ ((0 + b) << 0 | 0) ^ 1 * a; }

//// work/strength
unsigned f(unsigned a, unsigned b) { return a * 8 + 4 * b + a / 16 + b % 32; }

//// work/across
int f(int a, int b) { return (a + 5 - 5) ^ (b - 3 + 3) ^ (7 + b - 7); }

//// work/uncovered
// One rewrite uncovers the next, and a phi uses the result.
int f(int a, int b) { if (b) a = (a + 2) * 1 - 2; return a; }

//// trap/not-commutative
int f(int a, int b) { return (0 - a) + (0 << (b & 7)) + 1 / (b | 1) + (3 - b + 3); }

//// trap/signed-division
// A shift rounds down, and a division towards zero.
int f(int a, int b) { return a / 4 + a % 8; }

//// trap/unsigned-shift
unsigned f(unsigned a, unsigned b) { return a / 2; }

//// trap/not-a-power
int f(int a, int b) { return a * 6 + b * -4 + b * 0; }

//// trap/unequal-constants
int f(int a, int b) { return a + 5 - 4; }

//// trap/overflow
int f(int a, int b) { return a * 6 / 6; }

//// trap/wide
// The count of a shift is an i32, whatever is shifted.
int f(int a, int b) { return a * 0x100000000 >> 31; }

//// trap/negative-zero
// -0.0 + 0.0 is +0.0.
int f(int a, int b) {
    union { unsigned bits; float number; } x = {0x80000000 + (b & 1)};
    x.number = x.number + 0.0f;
    return x.bits;
}
