/* The clock counts cycles at a notional 100 MHz from the start of 1970, so runs are repeatable. */
#include <errno.h>
#include <internal/bits.h>
#include <internal/host.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { CYCLES_PER_SECOND = 100000000 };

static const struct timespec resolution = {0, 1000000000 / CYCLES_PER_SECOND};

/* Sleeping takes no cycles: it only puts the time of day forward. */
static u64 cycles_asleep;

static int read_clock(struct timespec *time, u64 offset) {
    u32 words[2];
    if (__cpu0_service(SERVICE_CYCLES, (long)words, 0, 0) < 0)
        return 0;
    u64 cycles = join(words[1], words[0]) + offset;
    time->tv_sec = cycles / CYCLES_PER_SECOND;
    time->tv_nsec =
        low(cycles - time->tv_sec * CYCLES_PER_SECOND) * (1000000000 / CYCLES_PER_SECOND);
    return 1;
}

static int now(struct timespec *time) { return read_clock(time, cycles_asleep); }

clock_t clock(void) {
    struct timespec time;
    return read_clock(&time, 0) ? time.tv_sec * CLOCKS_PER_SEC + time.tv_nsec / 1000 : -1;
}

time_t time(time_t *result) {
    struct timespec time;
    time_t seconds = now(&time) ? time.tv_sec : -1;
    if (result)
        *result = seconds;
    return seconds;
}

int timespec_get(struct timespec *time, int base) {
    return base == TIME_UTC && now(time) ? base : 0;
}

int clock_gettime(clockid_t which, struct timespec *time) {
    if (which >= CLOCK_REALTIME && which <= CLOCK_PROCESS_CPUTIME_ID)
        return read_clock(time, which == CLOCK_PROCESS_CPUTIME_ID ? 0 : cycles_asleep) ? 0 : -1;
    errno = EINVAL;
    return -1;
}

int gettimeofday(struct timeval *result, void *zone) {
    if (zone)
        *(struct timezone *)zone = (struct timezone){0, 0};
    struct timespec time;
    if (!now(&time))
        return -1;
    result->tv_sec = time.tv_sec;
    result->tv_usec = (u32)time.tv_nsec / 1000;
    return 0;
}

unsigned sleep(unsigned seconds) {
    cycles_asleep += product(seconds, CYCLES_PER_SECOND);
    return 0;
}

int usleep(unsigned microseconds) {
    cycles_asleep += product(microseconds, CYCLES_PER_SECOND / 1000000);
    return 0;
}

int nanosleep(const struct timespec *time, struct timespec *remaining) {
    (void)remaining;
    if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= 1000000000) {
        errno = EINVAL;
        return -1;
    }
    cycles_asleep += (u64)time->tv_sec * CYCLES_PER_SECOND;
    cycles_asleep += (time->tv_nsec + resolution.tv_nsec - 1) / resolution.tv_nsec;
    return 0;
}

int timespec_getres(struct timespec *result, int base) {
    if (result && base == TIME_UTC)
        *result = resolution;
    return base == TIME_UTC ? base : 0;
}

int clock_getres(clockid_t which, struct timespec *result) {
    if (which < CLOCK_REALTIME || which > CLOCK_PROCESS_CPUTIME_ID) {
        errno = EINVAL;
        return -1;
    }
    if (result)
        *result = resolution;
    return 0;
}
