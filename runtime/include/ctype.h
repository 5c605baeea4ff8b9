/* C11 7.4: character classes, in the "C" locale. */
#pragma once
#include <internal/features.h>

int isalnum(int);
int isalpha(int);
int isblank(int);
int iscntrl(int);
int isdigit(int);
int isgraph(int);
int islower(int);
int isprint(int);
int ispunct(int);
int isspace(int);
int isupper(int);
int isxdigit(int);
int tolower(int);
int toupper(int);

#ifdef __POSIX_VISIBLE
int isascii(int);
int toascii(int);
#endif
