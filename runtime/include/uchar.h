/* C11 7.28: UTF-16 and UTF-32. */
#pragma once
#include <internal/multibyte.h>

#ifdef __C23_ONLY
typedef unsigned char char8_t;
#endif
#if !defined __cplusplus || __cplusplus < 201103L
typedef unsigned short char16_t;
typedef unsigned int char32_t;
#endif

size_t mbrtoc16(char16_t *, const char *, size_t, mbstate_t *);
size_t c16rtomb(char *, char16_t, mbstate_t *);
size_t mbrtoc32(char32_t *, const char *, size_t, mbstate_t *);
size_t c32rtomb(char *, char32_t, mbstate_t *);
