/* C11 7.13: non-local jumps. */
#pragma once

typedef unsigned long jmp_buf[6];

int setjmp(jmp_buf) __attribute__((__returns_twice__));
_Noreturn void longjmp(jmp_buf, int);

#define setjmp setjmp
