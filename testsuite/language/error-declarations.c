// flags: -std=gnu17
/* C11 6.7: the constraints on specifiers and declarators. */
long char a; // error: cannot be combined
unsigned float b; // error: cannot be combined
long long long c; // error: cannot be combined
signed unsigned d; // error: cannot be combined
struct unfinished { int x; } int e; // error: cannot be combined
static extern int f; // error: only one storage class
register int g; // error: outside any function
restrict int h; // error: 'restrict' needs a pointer
typedef int initialised = 1; // error: cannot be initialised
int function(void) = 0; // error: initialised like a variable
int negative[-1]; // error: cannot be negative
int fraction[1.5]; // error: must be an integer
char enormous[1u << 31]; // error: too large
int product[65536][65536]; // error: too large
const int size = 3;
int outside[size]; // error: must be a constant
void nothing[2]; // error: incomplete type 'void'
int inner[2][]; // error: incomplete type
int functions[2](void); // error: cannot hold functions
int returns_array(void)[2]; // error: cannot return an array
int returns_function(void)(void); // error: cannot return a function
int qualified[const 2]; // error: first brackets of a parameter
void two_voids(void, int); // error: must stand alone
void twins(int x, int x); // error: redeclaration of 'x'
void stored(static int x); // error: only storage class
_Alignas(3) int odd; // error: power of two
_Alignas(1) int lowered; // error: cannot lower
typedef _Alignas(8) int aligned; // error: cannot apply to a typedef
_Static_assert(sizeof(int) == 2, "too wide"); // error: static assertion failed: too wide
_Static_assert(size, ""); // error: must be a constant
struct never tentative; // error: incomplete type 'struct never'

void body(int n, int parameter) {
    int parameter; // error: redeclaration of 'parameter'
    int twice;
    int twice; // error: redeclaration of 'twice'
    void value; // error: incomplete type 'void'
    int unsized[]; // error: incomplete type
    int star[*]; // error: only in a prototype
    int variable[n] = {1}; // error: cannot be initialised
    static int lasting[n]; // error: must be a constant
    extern int (*linked)[n]; // error: has linkage
    extern int defined = 1; // error: cannot be initialised
    static void local(void); // error: invalid storage class
    for (static int i;;) {} // error: only automatic variables
}
