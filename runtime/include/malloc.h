/* An old name for the allocation functions. */
#pragma once
#include <stdlib.h>

#ifndef memalign
__YIELDING void *memalign(size_t, size_t);
#endif
