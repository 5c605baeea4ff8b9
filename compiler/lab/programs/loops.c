// Invariants that must leave their loops, and some that must not.

//// work/invariant
int f(int a, int b) { int i = 0; do i += (a | 1) & 3; while (i < 9); return i; }

//// work/chain
int f(int a, int b) { int i = 0, s = 0; do s += (a + b) * a - b; while (++i < 5); return s; }

//// work/nest
int f(int a, int b) {
    int i = 0, s = 0;
    do { int j = 0; do s += a * b + i; while (++j < 3); } while (++i < 3);
    return s;
}

//// trap/guarded-division
int f(int a, int b) { int i = 0, s = 0; do if (b) s += a / b; while (++i < 3); return s; }

//// trap/never-runs
// The division is in every round, but there is no round if `b` is 0.
int f(int a, int b) {
    int i = 0, s = 0;
    while (i < 3 && b && i != b) s += a % b, i++;
    return s;
}

//// trap/guarded-load
int cell = 5;
int sum(int *p) { int i = 0, s = 0; do if (p) s += *p; while (++i < 3); return s; }
int f(int a, int b) { return sum(a ? &cell : 0); }

//// trap/aliased-load
int cell;
int sum(int *p, int *q) { int i = 0, s = 0; do s += *p, *q = s + 1; while (++i < 3); return s; }
int f(int a, int b) { cell = a; return sum(&cell, &cell); }

//// trap/writing-call
int cell;
void bump(void) { cell++; }
int f(int a, int b) { int i = 0, s = 0; do s += cell, bump(); while (++i < 3); return s; }

//// trap/writing-copy
struct row { int cells[20]; } first, second = {{5}};
int f(int a, int b) { int i = 0, s = 0; do s += *(int *)&first, first = second; while (++i < 3); return s; }

//// trap/writing-fill
int cell;
int f(int a, int b) { int i = 0, s = 0; do s += cell, __builtin_memset(&cell, 1, 4); while (++i < 3); return s; }

//// trap/guarded-store
int cell;
int f(int a, int b) { int i = 0; do if (b) cell = a; while (++i < 3); return i; }

//// trap/volatile
volatile int port;
int f(int a, int b) { int i = 0, s = 0; do s += port; while (++i < 3); return s; }
