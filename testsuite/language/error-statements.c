// flags: -std=gnu17
/* C11 6.8: statements. */
struct point { int x; } point;

int statements(int n, double real) {
    break; // error: not inside a loop or a 'switch'
    case 1:; // error: not inside a 'switch'
    default:; // error: not inside a 'switch'
    if (point) {} // error: a condition must be
    while ((void)0) {} // error: a condition must be
    switch (real) {} // error: must be an integer
    switch (n) {
    case 1: continue; // error: not inside a loop
    case 2 - 1:; // error: duplicate case value 1
    case 5 ... 9:;
    case 7:; // error: duplicate case value 7
    case n:; // error: must be a constant
    default:;
    default:; // error: two 'default' labels
        int array[n];
    case 20:; // error: scope of a variable-length array
    }
twice:
twice: // error: duplicate label 'twice'
    goto nowhere; // error: not defined
    goto inside; // error: scope of a variable-length array
    { int array[n]; inside:; }
    goto within; // error: statement expression
    ({ within:; });
    goto *real; // error: needs a pointer
    __asm__("" : "r"(n)); // error: must start with '='
    __asm__("" : "=r"(1)); // error: not an lvalue
    return point; // error: incompatible types in returning
}

void declares_in_loops(void) {
    for (struct tag { int a; } s;;); // error: only automatic variables
    for (int function(void);;); // error: only automatic variables
    for (enum { constant } e;;); // error: only automatic variables
}
