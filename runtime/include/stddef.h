/* C11 7.19: common definitions. */
#pragma once
#include <internal/common.h>

typedef int ptrdiff_t;
typedef struct {
    long long __integer;
    long double __floating;
} max_align_t;

#define offsetof(type, member) __builtin_offsetof(type, member)

/* Without -std=, the compiler knows these two where the program has no such names of its own. */
#ifdef __C23_ONLY
#define __STDC_VERSION_STDDEF_H__ 202311L
typedef __typeof__(nullptr) nullptr_t;
#define unreachable() __builtin_unreachable()
#endif
