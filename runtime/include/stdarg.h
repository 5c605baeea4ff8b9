/* C11 7.16: variable arguments. */
#pragma once
#include <internal/edition.h>

typedef __builtin_va_list va_list;

#ifdef __C23_ONLY
#define __STDC_VERSION_STDARG_H__ 202311L
#endif
#if defined __C23_ONLY && defined __clang__
#define va_start(list, ...) __builtin_va_start(list, 0)
#elif defined __C23_ONLY
#define va_start(list, ...) __builtin_va_start(list)
#elif defined __C23_VISIBLE
#define va_start(...) __builtin_va_start(__VA_ARGS__)
#else
#define va_start(list, last) __builtin_va_start(list, last)
#endif
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_copy(to, from) __builtin_va_copy(to, from)
#define va_end(list) __builtin_va_end(list)
