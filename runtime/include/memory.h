/* An old name for the functions on memory. */
#include <string.h>
