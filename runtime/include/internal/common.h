/* What several standard headers must each define. */
#pragma once
#include <internal/features.h>

typedef unsigned int size_t;
typedef int wchar_t;
#undef NULL
#define NULL ((void *)0)
