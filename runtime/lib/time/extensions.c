/* What C23, POSIX and BSD add to the functions of time. The only zone is UTC. */
#include <sys/time.h>
#include <sys/timeb.h>

time_t timegm(struct tm *date) { return mktime(date); }
void tzset(void) {}

int ftime(struct timeb *result) {
    struct timespec now;
    if (!timespec_get(&now, TIME_UTC))
        return -1;
    *result = (struct timeb){now.tv_sec, now.tv_nsec / 1000000};
    return 0;
}

/* The caller's buffer holds 26 bytes. */
static char *spell(const struct tm *date, char *buffer) {
    return date && strftime(buffer, 26, "%c\n", date) ? buffer : NULL;
}

char *asctime_r(const struct tm *date, char *buffer) { return spell(date, buffer); }

char *ctime_r(const time_t *time, char *buffer) {
    return spell(gmtime_r(time, &(struct tm){0}), buffer);
}

static struct timeval normalised(time_t seconds, long microseconds) {
    int carry = (microseconds >= 1000000) - (microseconds < 0);
    return (struct timeval){seconds + carry, microseconds - carry * 1000000};
}

void timeradd(const struct timeval *a, const struct timeval *b, struct timeval *sum) {
    *sum = normalised(a->tv_sec + b->tv_sec, a->tv_usec + b->tv_usec);
}

void timersub(const struct timeval *a, const struct timeval *b, struct timeval *difference) {
    *difference = normalised(a->tv_sec - b->tv_sec, a->tv_usec - b->tv_usec);
}
