/* C11 6.5: the constraints on operands. */
#include <stdarg.h>
#include <stddef.h>

struct point { int across, bits : 3; } point, *pointer, make(void);
struct fixed { const int member; } fixed;
struct unknown *opaque;
void procedure(int);

void operands(int number, double real, int *address, char *text, const int *view) {
    int array[2];
    register int fast;
    numbr = 1; // error: 'numbr' is not declared
    number[1]; // error: only an array or a pointer
    array[real]; // error: subscript must be an integer
    number(); // error: not a function
    procedure(); // error: too few arguments to 'procedure'
    procedure(1, 2); // error: too many arguments
    procedure(point); // error: incompatible types in passing
    number = procedure(1); // error: has type 'void'
    point.acros; // error: no member named 'acros'
    pointer.across; // error: '.' needs a structure
    point->across; // error: '->' needs a pointer
    opaque->member; // error: incomplete type
    opaque + 1; // error: incomplete type
    *opaque; // error: incomplete type
    *number; // error: '*' needs a pointer
    &1; // error: not an lvalue
    &make().across; // error: not an lvalue
    &point.bits; // error: address of a bit-field
    &fast; // error: 'register'
    -address; // error: invalid operand
    ~real; // error: invalid operand
    !point; // error: invalid operand
    point++; // error: cannot increment
    sizeof point.bits; // error: bit-field
    sizeof(struct unknown); // error: incomplete type
    offsetof(struct point, bits); // error: bit-field
    (int)point; // error: cannot cast
    (struct point)1; // error: cannot cast
    (double)address; // error: cannot cast
    (int[2])address; // error: cannot cast
    real % 2; // error: invalid operands to '%'
    real << 1; // error: invalid operands to '<<'
    address + address; // error: invalid operands to '+'
    address - text; // error: invalid operands to '-'
    1 - address; // error: invalid operands to '-'
    address < real; // error: invalid operands to '<'
    point == point; // error: invalid operands to '=='
    point && 1; // error: a condition must be
    number ? point : 1; // error: incompatible types
    number ? address : real; // error: incompatible types
    1 = number; // error: not an lvalue
    (int)number = 1; // error: not an lvalue
    (number, number) = 1; // error: not an lvalue
    (1 ? number : number) = 1; // error: not an lvalue
    number++ ++; // error: not an lvalue
    array = address; // error: cannot assign to an array
    *view = 1; // error: read-only
    fixed = fixed; // error: read-only member
    address = real; // error: incompatible types in assigning
    address *= 2; // error: invalid operands to '*'
    (int[number]){0}; // error: variable-length array
    _Generic(real, int: 1); // error: no association for 'double'
    _Generic(1, int: 1, signed: 2); // error: two associations
    _Generic(1, default: 1, default: 2); // error: only one 'default'
    va_list list;
    va_start(list, view); // error: without '...'
    va_arg(number, int); // error: must be a 'va_list'
    __builtin_clz(); // error: takes these arguments
}
