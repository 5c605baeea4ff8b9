/* Without -std=, a program keeps C23's words for itself, and what it meant by them. */
#include <limits.h>
#include <stddef.h>

#include "check.h"

/* A word that is hidden in one scope is the keyword again after it. */
static int hide(int constexpr, int bool) { return constexpr * bool; }
constexpr bool restored = true;
static void blocks(void) {
    { int thread_local = 2, *alignas = &thread_local; CHECK(thread_local * *alignas == 4); }
    static thread_local bool flag;
    CHECK(!flag && restored && alignof(short) == 2);
}

static int old(n, alignof) int (*alignof)(); { return alignof(n, 2); }

struct static_assert { int constexpr, bool : 3, (*alignas)(int, int); } tagged = {.constexpr = 1};
typedef int bool;
enum { false = 5, true };
typedef char *nullptr_t;
static const int CHAR_WIDTH = 6;
#ifndef SIZE_WIDTH
#define SIZE_WIDTH 3
#endif
static long nullptr = 7;
static thread_local = 8;
static int alignof(int n) { return n + 1; }
static char *typeof_unqual(char *text) { return text + 1; }
static void static_assert(int holds) { CHECK(holds); }
static int unreachable(void) { return 9; }

/* `auto` is `int` in a form that C23 lacks, and in a function that C23 would refuse. */
static implicit() {
    auto whole = 1.5;
    return sizeof whole == sizeof(int) && whole == 1;
}

int without_prototype();
typedef struct same { int x; } outer;

int main(void) {
    auto first = 2.5, second;
    struct same { int x; } inner;
    struct static_assert *pointer = &tagged;
    pointer->alignas = hide;
    blocks();
    goto constexpr;
constexpr:
    static_assert(sizeof(bool) == sizeof(int) && true == 6 && sizeof(nullptr_t) == 4);
    CHECK(nullptr + thread_local == 15 && CHAR_WIDTH * SIZE_WIDTH == 18 && unreachable() == 9);
    CHECK(alignof(1) == 2 && *typeof_unqual("ab") == 'b' && old(4, hide) == 8);
    CHECK(pointer->alignas(2, pointer->constexpr * 3) == 6 && implicit() && (second = first) == 2);
    CHECK(without_prototype(3) == 3 && _Generic(inner, outer: 0, default: 1));
    HAS_TYPE(u8"a", char *);
}

int without_prototype(n) { return n; }
