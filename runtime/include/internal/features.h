/* Whether the standard headers also declare what POSIX adds: yes, unless the dialect is strict ISO
   C and the program does not ask. */
#pragma once
#include <internal/edition.h>

#if !defined __STRICT_ANSI__ || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE ||                \
    defined _DEFAULT_SOURCE || defined _GNU_SOURCE
#define __POSIX_VISIBLE 1
#endif

/* Likewise for what C99 adds to C89. */
#if defined __POSIX_VISIBLE || defined __STDC_VERSION__ && __STDC_VERSION__ >= 199901L
#define __C99_VISIBLE 1
#endif
