/* The mistakes that -Wall points out. */
#include <stdio.h>

enum light { red, amber, green };
static int idle; // warning: unused variable 'idle'
static void spare(void) {} // warning: unused function 'spare'

int sign(int n) {
    if (n < 0) return -1;
    if (n > 0) return 1;
} // warning: without returning a value

int *dangling(int n) {
    int unused; // warning: unused variable 'unused'
    int written; // warning: set but never used
    written = 1;
label: // warning: unused label
    return &n; // warning: address of a local
}

void conditions(int n, char *text, enum light light) {
    if (n = 1) {} // warning: this condition is an assignment
    if ((n = 1)) {}
    if (0 < n < 9) {} // warning: do not chain
    if (n & 1 == 0) {} // warning: evaluated before '&'
    if (text == "yes") {} // warning: address of a string literal
    n == 2; // warning: never used
    switch (light) { case red: case green: break; } // warning: no case for 'amber'
    n = n / 0; // warning: division by zero
    n = n << 32; // warning: shift count
    n = sizeof(int) == 8 ? n << 32 : 0;
    *text = 300; // warning: changes it to 44
    n = later(); // warning: implicit declaration
}

void pointers(int *number, char *text, const char *fixed, unsigned char *bytes, int array[4]) {
    number = text; // warning: incompatible pointer types
    text = fixed; // warning: discards 'const'
    text = bytes; // warning: differ in signedness
    number = 5; // warning: pointer from an integer
    *text = "a"; // warning: integer from a pointer
    *number = number == text; // warning: pointers to different types
    *number = sizeof array; // warning: size of a pointer
    int pair[2] = {1, 2, 3}; // warning: too many initialisers
    *number = pair[5]; // warning: outside 'int[2]'
}

void formats(int n, double real, char *text, long long wide) {
    printf("%5d %-*s %.2f %lld %zu %p %c %%\n", n, n, text, real, wide, sizeof n, text, *text);
    scanf("%d %lf %9s %*d %[^]%]", &n, &real, text, text);
    printf("%d", real); // warning: '%d' expects 'int', but this is 'double'
    printf("%d", wide); // warning: expects 'int'
    printf("%s", n); // warning: expects 'char *'
    printf("%d %d", n); // warning: has no argument
    printf("%d", n, n); // warning: no conversion
    printf("100%"); // warning: incomplete conversion
    scanf("%d", n); // warning: expects 'int *'
    scanf("%f", &real); // warning: expects 'float *'
}
