// C11 7.22.4: handlers run last first, even one that is registered during the exit.
#include "check.h"

static int order;

static void late(void) { order = order * 10 + 3; }
static void second(void) { order = order * 10 + 2, atexit(late); }
static void counted(void) { order += 1; }
static void quick_first(void) { _Exit(order != 30234); }
static void quick_second(void) { order = order * 10 + 4; }
static void first(void) { quick_exit(1); }

int main(void) {
    CHECK(!getenv("NO_SUCH_VARIABLE"));
    CHECK(at_quick_exit(quick_first) == 0 && at_quick_exit(quick_second) == 0);
    CHECK(atexit(first) == 0 && atexit(second) == 0);
    for (int i = 0; i < 30; i++)
        CHECK(atexit(counted) == 0);
    return 1;
}
