/* C11 6.7.9: initialisers. */
struct point { int x, y; };
struct grown { int count, items[]; };
int variable, function(void);

int copy = variable; // error: must be a constant
int call = function(); // error: must be a constant
int quotient = 1 / 0; // error: must be a constant
short part = (short)&variable; // error: must be a constant
int array[2] = 1; // error: list in braces
int narrow[] = "text"; // error: from a string
char wide[] = L"text"; // error: from a string
char more[] = {"text", 'x'}; // error: nothing can follow
struct point scalar = 1; // error: incompatible types
struct point member = {.z = 1}; // error: no member named 'z'
struct point indexed = {[0] = 1}; // error: not an array
int named[2] = {.x = 1}; // error: no member named 'x'
int beyond[2] = {[2] = 1}; // error: outside
int before[] = {[-1] = 1}; // error: outside
int late[2] = {[variable] = 1}; // error: must be a constant
int backwards[4] = {[3 ... 1] = 1}; // error: empty
struct unknown object = {1}; // error: incomplete type
double real = &variable; // error: incompatible types

void body(void) {
    int local;
    static int *address = &local; // error: must be a constant
    static int *literal = (int[]){1}; // error: must be a constant
    struct grown grown = {1, {2}}; // error: flexible array member
}

struct grown in_array[2] = {{1, {2}}, {3}}; // error: part of another object
struct holder { struct grown grown; int after; };
struct holder in_structure = {{1, {2, 3}}, 4}; // error: part of another object
struct holder designated = {.grown.items[1] = 2}; // error: part of another object
struct holder left_empty = {{1, {}}, 4};

void reads_locals(int parameter) {
    const int unknown = parameter, itself = itself;
    static int first = unknown; // error: must be a constant
    static int second = itself; // error: must be a constant
}
