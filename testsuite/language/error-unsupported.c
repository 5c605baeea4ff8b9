/* What gcc accepts and we lack is refused, and never silently ignored. */
void early(void) __attribute__((constructor)); // error: not supported
void other(void) __attribute__((alias("early"))); // error: not supported
typedef int huge __attribute__((mode(TI))); // error: not supported

void body(long long wide, int n) {
    struct { int items[n]; } variable; // error: known only at run time
    __asm__ goto("" : : : : out); // error: not supported
    __asm__("" : : "r"(wide)); // error: a register cannot hold
    __builtin_return_address(0); // error: no built-in function
out:;
}
