/* Seconds to dates and back, in the Gregorian calendar. */
#include <errno.h>
#include <internal/bits.h>
#include <limits.h>
#include <time.h>

enum { SECONDS_PER_DAY = 86400, DAYS_PER_400_YEARS = 146097, THURSDAY = 4 };

static i64 floor_divide(i64 a, int b) { return (a < 0 ? a - (b - 1) : a) / b; }

/* Days from 1 January 1970 to the first of a month, which counts from 0 and may be out of range. */
static i64 days_until(i64 year, i64 month) {
    /* In years that start in March, the leap day comes last and five months always make 153 days.
     */
    i64 carry = floor_divide(month - 2, 12);
    int from_march = month - 2 - 12 * carry;
    year += carry;
    i64 leap_days = floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
    return 365 * year + leap_days + (153 * from_march + 2) / 5 - 719468;
}

static struct tm *break_down(time_t time, struct tm *date) {
    i64 days = time / SECONDS_PER_DAY - (time % SECONDS_PER_DAY < 0);
    int seconds = (u64)time - (u64)days * SECONDS_PER_DAY;
    /* The estimate is at most a year off. */
    i64 year = 1971 + floor_divide(days * 400, DAYS_PER_400_YEARS);
    while (days_until(year, 0) > days)
        year--;
    if (year - 1900 < INT_MIN || year - 1900 > INT_MAX) {
        errno = EOVERFLOW;
        return NULL;
    }
    int day_of_year = days - days_until(year, 0), month = day_of_year / 31;
    if (days_until(year, month + 1) <= days)
        month++;
    *date = (struct tm){
        .tm_sec = seconds % 60,
        .tm_min = seconds / 60 % 60,
        .tm_hour = seconds / 3600,
        .tm_mday = days - days_until(year, month) + 1,
        .tm_mon = month,
        .tm_year = year - 1900,
        .tm_wday = (days % 7 + 7 + THURSDAY) % 7,
        .tm_yday = day_of_year,
    };
    return date;
}

struct tm *gmtime(const time_t *time) {
    static struct tm date;
    return break_down(*time, &date);
}

struct tm *localtime(const time_t *time) {
    return gmtime(time);
}
struct tm *gmtime_r(const time_t *time, struct tm *date) {
    return break_down(*time, date);
}
struct tm *localtime_r(const time_t *time, struct tm *date) {
    return break_down(*time, date);
}

time_t mktime(struct tm *date) {
    i64 days = days_until(date->tm_year + 1900LL, date->tm_mon) + date->tm_mday - 1;
    time_t time = ((days * 24 + date->tm_hour) * 60 + date->tm_min) * 60 + date->tm_sec;
    return break_down(time, date) ? time : -1;
}
