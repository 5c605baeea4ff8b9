/* C11 6.7.2 and 6.7.5: specifiers, layout, anonymous and flexible members, and alignment. */
#include "check.h"
#include <stddef.h>

HAS_TYPE((long unsigned int long)0, unsigned long long);
HAS_TYPE((signed)0, int);
STATIC(!_Generic((char)0, signed char: 1, default: 0) && (char)-1 < 0);

struct padded { char a; double b; short c; };
STATIC(sizeof(struct padded) == 24 && offsetof(struct padded, c) == 16 && _Alignof(struct padded) == 8);
union either { char text[5]; int number; };
STATIC(sizeof(union either) == 8);
struct nested { int a; union { struct { char b, c; }; int d; }; };
STATIC(offsetof(struct nested, c) == 5);
struct flexible { char count; int items[]; };
STATIC(sizeof(struct flexible) == 4);
struct raised { char a; _Alignas(16) char b; _Alignas(double) char c; };
STATIC(sizeof(struct raised) == 32 && offsetof(struct raised, c) == 24);

enum colour { red, green = 5, blue, alias = green + 1, };
enum sign { minus = -1 };
enum wide { big = 1LL << 40 };
HAS_TYPE(blue, int);
STATIC(blue == 6 && alias == 6 && (enum colour)-1 > 0 && (enum sign)-1 < 0 && sizeof(enum wide) == 8);

static _Alignas(64) char global;

int main(void) {
    struct nested nested = {.d = 0};
    nested.c = 3;
    CHECK(nested.d != 0 && nested.b == 0);
    struct flexible *flexible = malloc(sizeof *flexible + 3 * sizeof(int));
    flexible->items[2] = 8;
    CHECK(((int *)flexible)[3] == 8);
    free(flexible);
    _Alignas(32) char local;
    CHECK(LATE((unsigned)&local) % 32 == 0 && LATE((unsigned)&global) % 64 == 0);
}
