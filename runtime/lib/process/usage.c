/* The time that the program has used, all of it its own, and its limits. */
#include <errno.h>
#include <internal/host.h>
#include <sys/resource.h>
#include <sys/times.h>

clock_t times(struct tms *used) {
    struct timespec now;
    if (!timespec_get(&now, TIME_UTC))
        return -1;
    if (used)
        *used = (struct tms){.tms_utime = clock() / (CLOCKS_PER_SEC / TICKS_PER_SECOND)};
    return now.tv_sec * TICKS_PER_SECOND + now.tv_nsec / (1000000000 / TICKS_PER_SECOND);
}

int getrusage(int who, struct rusage *usage) {
    if (who != RUSAGE_SELF && who != RUSAGE_CHILDREN) {
        errno = EINVAL;
        return -1;
    }
    clock_t used = who == RUSAGE_SELF ? clock() : 0;
    *usage = (struct rusage){.ru_utime = {used / CLOCKS_PER_SEC, used % CLOCKS_PER_SEC}};
    return used == -1 ? -1 : 0;
}

static int limit_of(int resource, rlim_t *limit) {
    switch (resource) {
    case RLIMIT_CPU:
    case RLIMIT_FSIZE: *limit = RLIM_INFINITY; return 0;
    case RLIMIT_DATA:
    case RLIMIT_STACK:
    case RLIMIT_AS: *limit = __cpu0_host.stack_top; return 0;
    case RLIMIT_CORE: *limit = 0; return 0;
    case RLIMIT_NOFILE: *limit = MOST_DESCRIPTORS; return 0;
    default: errno = EINVAL; return -1;
    }
}

int getrlimit(int resource, struct rlimit *limits) {
    if (limit_of(resource, &limits->rlim_max) < 0)
        return -1;
    limits->rlim_cur = limits->rlim_max;
    return 0;
}

/* The limits are the simulator's, so a program can only set them to what they are. */
int setrlimit(int resource, const struct rlimit *limits) {
    rlim_t limit;
    if (limit_of(resource, &limit) < 0)
        return -1;
    if (limits->rlim_cur == limit && limits->rlim_max == limit)
        return 0;
    errno = EPERM;
    return -1;
}
