/* C11 6.7.4: inline definitions, and functions that do not return. */
#include "check.h"

static inline int private(int value) { return value + 1; }

inline int exported(int value) { return value + 2; }
extern inline int exported(int);

/* No external definition exists, and none is needed, since nothing uses it. */
int nowhere(void);
inline int unused(void) { return nowhere(); }

static _Noreturn void finish(int status) { exit(status); }

int main(void) {
    int (*volatile pointer)(int) = exported;
    CHECK(private(1) == 2 && exported(1) == 3 && pointer(2) == 4);
    finish(0);
}
