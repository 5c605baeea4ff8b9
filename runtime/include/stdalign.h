/* C11 7.15: alignment. */
#pragma once
#include <internal/edition.h>

#if !defined __C23_ONLY && !defined __cplusplus
#define alignas _Alignas
#define alignof _Alignof
#endif
#define __alignas_is_defined 1
#define __alignof_is_defined 1
