// C11 7.2: an assertion is evaluated once, not at all under NDEBUG, and aborts when it fails.
#include "check.h"
#include <assert.h>
#include <signal.h>

static_assert(sizeof(char) == 1, "the macro exists");

static int calls;

static void checked(void) { assert(++calls); }

#define NDEBUG
#include <assert.h>
static void unchecked(void) { assert(++calls == 0); }
#undef NDEBUG
#include <assert.h>

static void on_abort(int number) { _Exit(number != SIGABRT); }

int main(void) {
    checked();
    unchecked();
    CHECK(calls == 1);
    signal(SIGABRT, on_abort);
    assert(calls == 2);
    return 1;
}
