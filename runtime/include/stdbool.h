/* C11 7.18: the boolean type. */
#pragma once
#include <internal/edition.h>

#if !defined __C23_ONLY && !defined __cplusplus
#define bool _Bool
#define true 1
#define false 0
#endif
#define __bool_true_false_are_defined 1
