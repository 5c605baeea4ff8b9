/* The standard leaves the exit status of `void main` open. Ours is 0. */
// flags: -w
#include "check.h"

void main(void) { CHECK(strlen(LATE((char *)"not zero")) == 8); }
