/* What several standard headers must each define. */
#pragma once
#include <internal/features.h>

typedef unsigned int size_t;
#undef NULL
#ifdef __cplusplus
#define NULL __null
#else
#define NULL ((void *)0)
typedef int wchar_t;
#endif
