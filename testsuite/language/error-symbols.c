/* Aliases, constructors and operands of `asm` that cannot be. */
int number = 1;
void nowhere(void) __attribute__((alias("absent"))); // error: is not defined in this file
void code(void) __attribute__((alias("number"))); // error: both functions or both variables
int both __attribute__((alias("number"))) = 2; // error: cannot be an alias
int early __attribute__((constructor)); // error: only a function
void late(void) __attribute__((destructor(65536))); // error: from 0 to 65535
typedef void bare(void) __attribute__((naked)); // error: cannot have the attribute 'naked'

void body(int n) {
    __asm__("" : : "I"(40000)); // error: outside the range
    __asm__("%x0" : : "r"(n)); // error: does not apply to a register
    __asm__("" : : "f"(n)); // error: the constraint 'f'
    __asm__ goto("" : : : : absent); // error: is not defined
    int local __attribute__((alias("number"))); // error: cannot have the attribute 'alias'
}
