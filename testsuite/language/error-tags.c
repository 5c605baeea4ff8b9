// flags: -std=gnu17
/* C11 6.7.2.1 to 6.7.2.3: structures, unions and enumerations. */
struct once { int a; };
struct once { int b; }; // error: redefinition of 'struct once'
union once *wrong; // error: wrong kind of tag
struct self { struct self inside; }; // error: incomplete type
struct twins { int a; char a; }; // error: duplicate member 'a'
struct hidden { int a; union { int a; }; }; // error: duplicate member 'a'
struct method { int call(void); }; // error: declared as a function
struct early { int a, items[], b; }; // error: must be the last member
struct alone { int items[]; }; // error: named member before it
union flexible { int a, items[]; }; // error: union cannot have a flexible
struct wide { char a : 9; }; // error: exceeds
struct truth { _Bool a : 2; }; // error: exceeds
struct negative { int a : -1; }; // error: negative width
struct zero { int a : 0; }; // error: zero width
struct real { float a : 1; }; // error: needs an integer type
struct stored { static int a; }; // error: storage class
struct huge { char a[0x7fffffff], b[0x7fffffff]; }; // error: larger than the limit
enum repeated { one, one }; // error: redeclaration of 'one'
enum repeated { two }; // error: redefinition
enum { fraction = 1.5 }; // error: must be an integer
enum { last = 2147483647, beyond }; // error: overflows
int variable;
enum { late = variable }; // error: must be a constant
