/* A failed check prints its line and ends the program with status 1. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(x) #x
#define LINE_TEXT(line) TEXT(line)
#define CHECK(...)                                                                                 \
    ((__VA_ARGS__) ? (void)0 : (puts("line " LINE_TEXT(__LINE__) ": " #__VA_ARGS__), exit(1)))
#define CHECK_TEXT(actual, expected) CHECK(strcmp(actual, expected) == 0)
#define COUNT(array) (sizeof(array) / sizeof *(array))
