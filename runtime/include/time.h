/* C11 7.27: date and time. Local time is UTC. */
#pragma once
#include <internal/common.h>

typedef long clock_t;
typedef long long time_t;

#define CLOCKS_PER_SEC ((clock_t)1000000)
#define TIME_UTC 1

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
};

clock_t clock(void);
double difftime(time_t, time_t);
time_t mktime(struct tm *);
time_t time(time_t *);
int timespec_get(struct timespec *, int);
char *asctime(const struct tm *);
char *ctime(const time_t *);
struct tm *gmtime(const time_t *);
struct tm *localtime(const time_t *);
size_t strftime(char *, size_t, const char *, const struct tm *);

#ifdef __POSIX_OR_C23
struct tm *gmtime_r(const time_t *, struct tm *);
struct tm *localtime_r(const time_t *, struct tm *);
__YIELDING time_t timegm(struct tm *);
__YIELDING int timespec_getres(struct timespec *, int);
#endif

#ifdef __POSIX_VISIBLE
typedef int clockid_t;
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_MONOTONIC_RAW CLOCK_MONOTONIC
#define CLOCK_THREAD_CPUTIME_ID CLOCK_PROCESS_CPUTIME_ID
int clock_gettime(clockid_t, struct timespec *);
__YIELDING int clock_getres(clockid_t, struct timespec *);
__YIELDING int nanosleep(const struct timespec *, struct timespec *);
__YIELDING char *asctime_r(const struct tm *, char *);
__YIELDING char *ctime_r(const time_t *, char *);
__YIELDING void tzset(void);
#endif
