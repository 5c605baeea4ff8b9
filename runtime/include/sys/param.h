/* BSD: some limits, and macros for arithmetic. */
#pragma once
#include <endian.h>
#include <limits.h>
#include <sys/types.h>

#define HZ 100
#define MAXPATHLEN 4096
#define NBBY 8

#define MIN(a, b) (((a) < (b)) ? (a) : (b))
#define MAX(a, b) (((a) > (b)) ? (a) : (b))
#define howmany(x, unit) (((x) + ((unit) - 1)) / (unit))
#define roundup(x, unit) (howmany(x, unit) * (unit))
#define powerof2(x) ((((x) - 1) & (x)) == 0)
