/* Each of these is refused by gcc too. */
unsigned rows[1][2] = {"a"}; // error: from a string
int numbers[] = {"a"}; // error: from a string
int incomplete[];
void completes(void) { extern int incomplete[4]; }
int size = sizeof incomplete; // error: incomplete type
enum { negative = 1 << -1 }; // error: must be a constant
enum outer { first = sizeof(enum outer { second }) }; // error: redefinition
struct members {
    _Noreturn int a; // error: '_Noreturn'
    __auto_type b; // error: '__auto_type'
    int c __attribute__((section("c"))); // error: cannot have a section
};
int overridden[1] = {[0] = size, [0] = 1}; // error: must be a constant
int excess[1] = {1, {missing}}; // error: not declared
struct none {} make(void);
struct none made = make(); // error: must be a constant
register struct tag { int a; }; // error: 'auto' or 'register'
_Alignas(0) typedef int zero; // error: cannot apply to a typedef
int measured = sizeof(_Alignas(8) int); // error: cannot apply to a type name
__auto_type one = 1, two = 2; // error: exactly one
__auto_type braced = {1}; // error: needs a plain name
void inferred(__auto_type x); // error: '__auto_type'
void star(int a[*]) {} // error: only in a prototype
float moded __attribute__((mode(DI))); // error: cannot apply
enum __attribute__((mode(QI))) small { large = 1000 }; // error: no integer type
void counted(void) __attribute__((always_inline(1))); // error: wrong number
void aligned(void) __attribute__((aligned(64))); // error: not supported
void loose(void) __attribute__((optimize("no-strict-aliasing"))); // error: cannot be set
static int hidden;
void (*pointer)(int *);
int printf(const char *, ...);

void body(int n, int hidden) {
    __label__ twice, twice; // error: duplicate label
    char name[] = __func__; // error: list in braces
    int varying[][n] = {0}; // error: cannot be initialised
    int (*result(void))[n]; // error: at run time
    { extern int hidden; } // error: follows a static one
    int cleaned __attribute__((cleanup(pointer))); // error: name of a function
    register int kept;
    __asm__("" : : "m"(kept)); // error: 'register'
    __asm__("" : [a] "=r"(n) : [a] "r"(n)); // error: two operands
    __builtin_prefetch(&n, n); // error: no built-in function
twice:;
}
