// Expressions that are computed twice, and what may come between.

//// trap/both-arms
// It is available at the join, although no one instruction dominates that.
int f(int a, int b) { int x; if (a) x = a * b; else x = a * b + 1; return x; }

//// trap/one-arm
int f(int a, int b) { int x = 0; if (a) x = a * b; return x; }

//// trap/around-loop
// Only the greatest fixed point keeps it.
int f(int a, int b) { int x = a * b; while (x & 1) x >>= 1; return x; }

//// trap/lookalikes
int f(int a, int b) { return (a < b) + (a > b) + (a - b) * (b - a) + (char)a + (short)a; }

//// trap/killed-load
int cell;
int f(int a, int b) { int old = cell; if (a) cell = b; return old; }

//// trap/killing-call
int cell;
void bump(void) { cell++; }
int f(int a, int b) { int old = cell; if (a) bump(); return old; }

//// trap/killing-copy
struct row { int cells[20]; } first, second;
int f(int a, int b) { int old = *(int *)&first; if (a) first = second; return old; }

//// trap/killing-fill
int cell;
int f(int a, int b) { int old = cell; if (a) __builtin_memset(&cell, 0, 4); return old; }

//// trap/volatile
volatile int port;
int f(int a, int b) { return port; }
