// flags: -Wno-unused -Wshadow -Wconversion -Wcast-qual -Wcast-align -Wfloat-equal -Wformat=2 -Wwrite-strings -Wvla -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wnested-externs -Wredundant-decls -Wswitch-default -Wswitch-enum -Wpointer-arith
#include <stdio.h>

enum colour { red, green };
int total, old(); // warning: not a prototype
extern int total; // warning: repeats another
int lonely(void) { return 0; } // warning: no earlier prototype
static int ancient(a) int a; { return a; } // warning: old style

static void rules(int n, unsigned u, double d, const char *text, void *p, enum colour colour) {
    int total; // warning: hides another
    int varying[n]; // warning: variable-length
    extern int elsewhere; // warning: belongs outside
    char *literal = "a"; // warning: should point to 'const'
    char c = n; // warning: may change the value
    u = u + n; // warning: may change the value
    n = d; // warning: may change the value
    c = n & 0x7f, c = c + 1, c++, c = n < 0, d = n, u = 1;
    literal = (char *)text; // warning: drops a qualifier
    p = (int *)literal; // warning: more alignment
    p++; // warning: has no size
    n = d == 1; // warning: exactly
    printf(text); // warning: not a string literal
    switch (n) {} // warning: no 'default'
    switch (colour) { case red: default: break; } // warning: no case for 'green'
}
