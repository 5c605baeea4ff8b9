/* POSIX: the time used, in hundredths of a second. */
#pragma once
#include <time.h>

struct tms {
    clock_t tms_utime, tms_stime, tms_cutime, tms_cstime;
};

clock_t times(struct tms *);
