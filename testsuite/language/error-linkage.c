/* C11 6.2.2, 6.7p4 and 6.9: declarations that contradict each other, and function definitions. */
int object;
long object; // error: conflicting types for 'object'
extern const int qualified;
extern int qualified; // error: conflicting types
int array[2];
int array[3]; // error: conflicting types
int kind;
int kind(void); // error: conflicting types
int promoted();
int promoted(char); // error: conflicting types
int external;
static int external; // error: follows a non-static one
static int internal;
int internal; // error: follows a static one
int once = 1;
int once = 2; // error: redefinition of 'once'
void body(void) {}
void body(void) {} // error: redefinition of 'body'
typedef int name;
typedef long name; // error: conflicting types
enum { taken };
int taken; // error: redeclaration of 'taken'

void block(void) { extern int hidden; early(); }
double hidden; // error: conflicting types
double early(void) { return 0; } // error: conflicting types for 'early'

struct missing;
struct missing result(void) {} // error: incomplete type
void parameter(struct missing value) {} // error: incomplete type
void star(int a[][*]) {} // error: only in a prototype
int stranger(a) int b; { return a; } // error: not in the function's parameter list
int counted(int, int);
int counted(a) { return a; } // error: number of parameters
int typed(int);
int typed(a) char *a; { return 0; } // error: does not match the prototype
int none() { return 0; }
int none(int); // error: number of parameters
int old(a) int a; { return a; }
int old(double); // error: type of a parameter
int widened(a) char a; { return a; }
int widened(int);
