// The small functions of POSIX, BSD and GNU. It passes with glibc too.
#define _GNU_SOURCE
#include "check.h"
#include <arpa/inet.h>
#include <byteswap.h>
#include <errno.h>
#include <libgen.h>
#include <malloc.h>
#include <math.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

static void strings(void) {
    char text[9] = "abcabc", copy[9];
    CHECK(index(text, 'b') == text + 1 && rindex(text, 'b') == text + 4);
    CHECK(memrchr(text, 'a', 6) == text + 3 && strchrnul(text, 'z') == text + 6);
    CHECK(memmem(text, 6, "ca", 2) == text + 2 && !memmem(text, 3, "ca", 2));
    CHECK(strcasestr(text, "CAB") == text + 2 && !strcasestr(text, "BCX"));
    CHECK(mempcpy(copy, text, 2) == copy + 2 && memccpy(copy, text, 'c', 6) == copy + 3);
    CHECK(!memccpy(copy, text, 'z', 6) && stpncpy(copy, "xy", 9) == copy + 2 && !copy[8]);
    CHECK(ffsll(1LL << 40) == 41 && bswap_32(0x01020304) == 0x04030201);
    CHECK(*(char *)&(uint){htonl(0x01020304)} == 1 && *(char *)&(ushort){htole16(0x0102)} == 2);
    const char *paths[][3] = {{"/a/b/", "/a", "b"}, {"a", ".", "a"},  {"/", "/", "/"},
                              {"", ".", "."},       {"/a", "/", "a"}, {"a//b", "a", "b"}};
    for (size_t i = 0; i < COUNT(paths); i++) {
        CHECK_TEXT(dirname(strcpy(copy, paths[i][0])), paths[i][1]);
        CHECK_TEXT(basename(strcpy(copy, paths[i][0])), paths[i][2]);
    }
    CHECK_TEXT(strerror(0), "Success");
    CHECK_TEXT(strerror(ENOTEMPTY), "Directory not empty");
}

static int by_sign(const void *a, const void *b, void *sign) {
    return (*(const int *)a - *(const int *)b) * *(int *)sign;
}

static void numbers(void) {
    int values[] = {2, 3, 1};
    qsort_r(values, 3, sizeof(int), by_sign, &(int){-1});
    CHECK(values[0] == 3 && values[2] == 1 && MAX(1, MIN(2, 3)) == 2 && roundup(5, 4) == 8);
    unsigned short state[3] = {0x330e, 1, 0};
    CHECK(nrand48(state) == 89400484 && (int)(erand48(state) * 1e9) == 454492444);
    srand48(1);
    CHECK(mrand48() / 2 == 89400484 && rand_r(&(unsigned){1}) == 476707713);
    volatile double x = 2.5;
    CHECK(roundeven(x) == 2 && (int)exp10(x) == 316 && nextup(x) > x && nextdownf(x) < x);
    void *block = memalign(48, 10);
    CHECK(block && (size_t)block % 64 == 0);
    free(block);
    CHECK(!reallocarray(NULL, x * 100000, 100000) && errno == ENOMEM);
}

static void clocks(void) {
    char text[26];
    time_t then = timegm(&(struct tm){.tm_year = 101, .tm_mon = 8, .tm_mday = 9});
    CHECK_TEXT(asctime_r(gmtime(&then), text), "Sun Sep  9 00:00:00 2001\n");
    struct timeval start, end;
    struct timezone zone;
    struct tms used;
    clock_t ticks = times(&used);
    CHECK(gettimeofday(&start, &zone) == 0 && zone.tz_dsttime == 0 && used.tms_cutime == 0);
    CHECK(nanosleep(&(struct timespec){0, 30000000}, NULL) == 0 && gettimeofday(&end, NULL) == 0);
    timersub(&end, &start, &end);
    CHECK(end.tv_sec > 0 || end.tv_usec >= 30000);
    CHECK(times(&used) - ticks >= 2 && sysconf(_SC_CLK_TCK) == 100 && getpid() != getppid());
    struct timeb now;
    CHECK(ftime(&now) == 0 && now.millitm < 1000 && (now.time || now.millitm >= 30));
    struct rusage usage;
    struct rlimit limit;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_utime.tv_usec < 1000000);
    CHECK(getrusage(5, &usage) == -1 && errno == EINVAL);
    CHECK(getrlimit(RLIMIT_STACK, &limit) == 0 && setrlimit(RLIMIT_STACK, &limit) == 0);
}

int main(void) {
    strings();
    numbers();
    clocks();
}
