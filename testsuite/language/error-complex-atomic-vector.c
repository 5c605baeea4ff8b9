/* What complex, atomic and vector types do not allow. gcc refuses each marked line too. */
typedef int ints __attribute__((vector_size(16)));
typedef unsigned words __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef char chars __attribute__((vector_size(4)));
typedef int row[2];
typedef double real;
struct s { int n; } s;

_Complex _Bool a; // error: cannot be combined
real _Complex b; // error: cannot be combined
_Complex _Complex double c; // error: cannot be combined
struct { _Complex int bits : 3; } d; // error: needs an integer type
_Atomic row e; // error: '_Atomic' cannot apply
_Atomic(int(void)) f; // error: '_Atomic' cannot apply
_Atomic(const int) g; // error: qualified
struct { _Atomic int bits : 3; } h; // error: cannot be atomic
extern int i;
extern _Atomic int i; // error: conflicting
int j __attribute__((vector_size(12))); // error: not a power of two
int k __attribute__((vector_size(6))); // error: positive multiple
int l __attribute__((vector_size(0))); // error: positive multiple
_Bool m __attribute__((vector_size(4))); // error: cannot hold
struct s n __attribute__((vector_size(16))); // error: cannot hold
ints o = {[1] = 2}; // error: not an array
_Complex double p;
_Complex double q = p + 1; // error: must be a constant

void complex_numbers(_Complex double z, int *pointer) {
    z < z; // error: invalid operands
    z % 2; // error: invalid operands
    2i << 1; // error: invalid operands
    pointer + 1i; // error: invalid operands
    pointer = z; // error: incompatible types
    (int *)z; // error: cannot cast
    __real__ s; // error: need a number
    __imag__(z + 1) = 2; // error: not an lvalue
    __builtin_complex(1, 2); // error: takes these arguments
    __builtin_complex(1.0, 2.0f); // error: takes these arguments
    __builtin_creal(s); // error: incompatible types
    switch (z) {} // error: must be an integer
}

void vectors(ints v, words w, floats x, chars y, int scalar) {
    v = w; // error: incompatible types
    v = 1; // error: incompatible types
    v + x; // error: invalid operands
    v + y; // error: invalid operands
    v + 1.5; // error: invalid operands
    v + 1i; // error: invalid operands
    x % x; // error: invalid operands
    x << 1; // error: invalid operands
    ~x; // error: invalid operand
    !v; // error: invalid operand
    y + scalar; // error: may not fit
    y + 300; // error: may not fit
    x * 0.1; // error: may not fit
    v && v; // error: a condition must be
    (long long)v; // error: cannot cast
    (float)y; // error: cannot cast
    (chars)&v; // error: cannot cast
    __builtin_shuffle(v, x); // error: takes these arguments
    __builtin_shufflevector(v, v, 8, 0); // error: takes these arguments
    __builtin_shufflevector(v, v, 0, 1, 2); // error: not a power of two
    __builtin_convertvector(v, int); // error: of one length
}

void atomics(int *pointer, float *real, _Bool *flag, void *unknown) {
    __atomic_load_n(1, 5); // error: takes these arguments
    __atomic_load_n(pointer); // error: takes these arguments
    __atomic_load_n(&s, 5); // error: takes these arguments
    __atomic_load(unknown, pointer, 5); // error: takes these arguments
    __atomic_load(pointer, flag, 5); // error: takes these arguments
    __atomic_fetch_add(real, 1, 5); // error: takes these arguments
    __sync_fetch_and_add(flag, 1); // error: takes these arguments
    __atomic_store_n(pointer, s, 5); // error: incompatible types
}
