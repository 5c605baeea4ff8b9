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

/* What C23 adds, nearly all of which came from POSIX or GNU. */
#if defined __STDC_VERSION__ && __STDC_VERSION__ > 201710L
#define __POSIX_OR_C23 1
/* For a function that C23 changes, which is then another symbol. */
#define __IN_C23(name) __asm__("__c23_" #name)
#else
#define __IN_C23(name)
#endif
#ifdef __POSIX_VISIBLE
#define __POSIX_OR_C23 1
#endif

/* Marks a declaration that gives way if the program has its own use for the name. So that a type
   can give way, no other declaration may be written with it. */
#ifdef __clang__
#define __YIELDING
#else
#define __YIELDING __attribute__((__yielding__))
#endif
