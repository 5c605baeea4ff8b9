/* C11 7.19: common definitions. */
#pragma once
#include <internal/common.h>

typedef int ptrdiff_t;
typedef struct {
    long long __integer;
    long double __floating;
} max_align_t;

#define offsetof(type, member) __builtin_offsetof(type, member)
