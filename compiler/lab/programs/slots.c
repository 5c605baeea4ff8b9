// Slots that may become values, and slots that may not.

//// trap/unset-on-one-path
int f(int a, int b) { int x; if (a) x = b; return a ? x : 0; }

//// trap/escaping
void set(int *place) { *place = 7; }
int f(int a, int b) { int x = a; set(&x); return x; }

//// trap/stored-address
int f(int a, int b) { int x = a; int *volatile p = &x; *p = b; return x; }

//// trap/two-types
int f(int a, int b) { int x = a; *(char *)&x = 9; return x; }

//// trap/narrow
int f(int a, int b) { char c = a; short s = b; if (a > b) c++, s--; return c + s; }

//// trap/volatile
int f(int a, int b) { volatile int x = a; return x + x; }
