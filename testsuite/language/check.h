/* What the programs of this folder check themselves with. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void fail(int line) {
    fputs("check failed on line ", stdout);
    printf("%d\n", line);
    exit(1);
}

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : fail(__LINE__))
#define STATIC(...) _Static_assert(__VA_ARGS__, #__VA_ARGS__)
#define HAS_TYPE(expression, ...) STATIC(_Generic((expression), __VA_ARGS__: 1, default: 0))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The same value, but not a constant, so that the operation on it happens at run time. */
#define LATE(value) ({ volatile __typeof__(value) late = (value); late; })

#define BIG_ENDIAN_TARGET (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
