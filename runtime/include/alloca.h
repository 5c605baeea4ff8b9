/* Memory in the caller's frame. */
#pragma once
#include <internal/common.h>

#define alloca(size) __builtin_alloca(size)
