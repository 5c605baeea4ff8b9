// Press Run: it stops at the breakpoint. Choose
// a frame in the call stack, then step backwards.
#include <stdio.h>

int factorial(int n) {
    if (n <= 1)
        return 1;
    int rest = factorial(n - 1);
    return n * rest;
}

int main(void) {
    printf("%d\n", factorial(5));
}
