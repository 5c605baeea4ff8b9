// C11 7.27: the clock, the calendar and its text.
#include "check.h"
#include <time.h>

static int shows(time_t time, const char *format, const char *expected) {
    char text[96];
    return strftime(text, sizeof text, format, gmtime(&time)) == strlen(expected) &&
           !strcmp(text, expected);
}

int main(void) {
    clock_t start = clock();
    CHECK(shows(0, "%c|%x|%r", "Thu Jan  1 00:00:00 1970|01/01/70|12:00:00 AM"));
    CHECK(shows(-1, "%F %T %j %A %B", "1969-12-31 23:59:59 365 Wednesday December"));
    CHECK(
        shows(951825600, "%F %I%p %j %u %w %C %Ey%n%%%z", "2000-02-29 12PM 060 2 2 20 00\n%+0000"));
    CHECK(shows(4107542400, "%F %R", "2100-03-01 00:00"));
    CHECK(shows(1609632000, "%F %G-W%V %g %U %W", "2021-01-03 2020-W53 20 01 00"));
    CHECK(shows(1735516800, "%F %G-W%V %U %W", "2024-12-30 2025-W01 52 53"));

    time_t then = 1000000000;
    char small[4];
    CHECK_TEXT(ctime(&then), "Sun Sep  9 01:46:40 2001\n");
    CHECK(strftime(small, sizeof small, "%Y", localtime(&then)) == 0);

    struct tm date = {.tm_year = 123, .tm_mon = 13, .tm_mday = 31, .tm_min = -1};
    CHECK(mktime(&date) == 1709337540 && date.tm_year == 124 && date.tm_mon == 2 &&
          date.tm_mday == 1);
    CHECK(date.tm_hour == 23 && date.tm_wday == 5 && date.tm_yday == 60);
    for (time_t time = -70000000000; time < 70000000000; time += 1999999999)
        CHECK(mktime(gmtime(&time)) == time && gmtime(&time)->tm_mday >= 1 &&
              gmtime(&time)->tm_mday <= 31);
    CHECK(!gmtime(&(time_t){1LL << 62}) && difftime(3, 10) == -7);

    struct timespec now;
    CHECK(start != (clock_t)-1 && clock() > start);
    CHECK(time(&then) == then && timespec_get(&now, TIME_UTC) == TIME_UTC && now.tv_sec >= then);
}
