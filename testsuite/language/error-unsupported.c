/* What gcc accepts and we lack is refused, and never silently ignored. */
void other(void) __attribute__((ifunc("chooser"))); // error: not supported
typedef int huge __attribute__((mode(TI))); // error: not supported

void body(long long wide, int n) {
    struct { int items[n]; } variable; // error: known only at run time
    __asm__("" : : "r"(wide)); // error: a register cannot hold
    __builtin_return_address(1); // error: only with the constant 0
}
