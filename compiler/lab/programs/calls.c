// Ways to name a function. These programs are never run.

//// trap/declaration
int outside(int);
int f(int a, int b) { return outside(a); }

//// trap/two-calls
int g(void) { return 1; }
int f(int a, int b) { return g() + g(); }

//// trap/address-taken
// `g` is an argument, and is called only through a pointer.
int g(int x) { return x; }
int apply(int (*function)(int), int x) { return function(x); }
int f(int a, int b) { return apply(g, a); }

//// trap/variadic
int first(int x, ...) { return x; }
int f(int a, int b) { return first(a, b, 3); }

//// trap/recursion
int f(int a, int b) { return b ? f(b, a % b) : a; }
