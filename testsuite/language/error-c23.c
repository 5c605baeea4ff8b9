// flags: -std=c23
#include <stddef.h>

int variable;
const int merely_const = 1;
constexpr int missing; // error: needs an initialiser
constexpr int indirect = merely_const; // error: must be a constant
constexpr unsigned negative = -1; // error: does not fit
constexpr float rounded = 0.1; // error: does not fit
constexpr float too_long = 16777217; // error: does not fit
constexpr int real = 1.0; // error: must be an integer
constexpr int wraps = 2147483647 + 1; // error: overflows
constexpr bool two = 2; // error: does not fit
constexpr struct { int bits : 2; } narrow = {2}; // error: does not fit
constexpr int *address = &variable; // error: null pointer
constexpr volatile int changing = 1; // error: cannot have the type
extern constexpr int foreign = 1; // error: only one storage class
constexpr int function(void); // error: cannot be 'constexpr'
void parameter(constexpr int n); // error: storage class
struct member { constexpr int n; }; // error: storage class

thread_local int own;
extern int own; // error: only some declarations
thread_local int *shared = &variable, mine, *varying = &mine; // error: must be a constant
thread_local void routine(void); // error: cannot be thread-local
typedef thread_local int type; // error: only one storage class

enum byte : unsigned char { fits = 255, next }; // error: outside the type
enum byte : short; // error: another underlying type
enum real : float { member }; // error: integer type
enum again { first };
enum again { first = 1 }; // error: redefinition
struct twice { int x; };
struct twice { unsigned x; }; // error: redefinition
[[nodiscard(1)]] int reason(void); // error: string literal
[[noreturn(1)]] void extra(void); // error: no arguments

int none();
static implicit; // error: defaults to 'int'

void body(int *pointer) {
    auto uninitialised; // error: needs a plain name
    auto a = 1, b = 2; // error: exactly one
    static auto int both = 1; // error: only to infer
    auto variable = variable; // error: its own initialiser
    thread_local int automatic; // error: 'static' or 'extern'
    int number = nullptr; // error: incompatible types
    nullptr_t null = pointer; // error: incompatible types
    (int)nullptr; // error: cannot cast
    nullptr + 1; // error: invalid operands
    nullptr < pointer; // error: invalid operands
    nullptr == 1; // error: invalid operands
    *nullptr; // error: needs a pointer
    &(register int){1}; // error: 'register'
    (extern int){1}; // error: storage class
    (static int){number}; // error: must be a constant
    (static int)1; // error: storage class
    none(1); // error: too many arguments
    undeclared(); // error: implicit declaration
    pointer = 1; // error: makes a pointer
}
