/* An old name for the allocation functions. */
#include <stdlib.h>
