/* The book's example of an intrinsic: `__builtin_cpu0_gcd`, and `llvm.cpu0.gcd`. */

int __cpu0_gcd(int first, int second) {
    unsigned a = first < 0 ? -(unsigned)first : (unsigned)first;
    unsigned b = second < 0 ? -(unsigned)second : (unsigned)second;
    while (b != 0) {
        unsigned rest = a % b;
        a = b;
        b = rest;
    }
    return (int)a;
}
