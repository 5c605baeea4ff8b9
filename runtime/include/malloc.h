/* An old name for the allocation functions. */
#pragma once
#include <stdlib.h>

__YIELDING void *memalign(size_t, size_t);
