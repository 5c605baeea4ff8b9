// flags: -std=c99 -pedantic -Wno-unused
#include <assert.h>
#include <math.h>
#include <stdio.h>

#define NAMED(rest...) rest // warning: not standard C
struct none {}; // warning: without named members
struct anonymous { struct { int a; }; }; // warning: needs C11
int empty[0]; // warning: length 0
int range[4] = {[0 ... 3] = 1}; // warning: a range
int binary = 0b1; // warning: binary
enum { huge = 1u << 31 }; // warning: beyond the range
; // warning: an extra ';'
_Static_assert(1, ""); // warning: needs C11
__extension__ struct excused {};

int body(int n) {
    void *p = body; // warning: pointers to functions
    n = n ?: 1; // warning: without its middle
    n = __extension__({ 1; }) + __alignof__(n);
    assert(!isnan(n * INFINITY));
    switch (n) {
    case 1 ... 2: // warning: a range of cases
        return ({ 1; }); // warning: statement expression
    default: // warning: without a statement
    }
    return _Generic(n, int: 1); // warning: needs C11
}
