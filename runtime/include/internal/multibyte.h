/* What <wchar.h>, <wctype.h> and <uchar.h> share. Multibyte text is UTF-8. */
#pragma once
#include <internal/common.h>

typedef unsigned wint_t;
#define WEOF 0xffffffffU

typedef struct {
    unsigned __value;        /* The bits decoded so far, or a pending surrogate. */
    unsigned char __missing; /* How many continuation bytes are still to come. */
    unsigned char __length;  /* How many the character has in all. */
} mbstate_t;
