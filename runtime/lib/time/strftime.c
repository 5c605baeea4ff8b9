/* Dates as text, C11 7.27.3. */
#include <internal/bits.h>
#include <time.h>

struct output {
    char *text;
    size_t length, size; /* The length goes on counting when the text is full. */
};

static const char *const days[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                   "Thursday", "Friday", "Saturday"};
static const char *const months[] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};

static void put(struct output *out, char c) {
    if (out->length < out->size)
        out->text[out->length] = c;
    out->length++;
}

static void put_text(struct output *out, const char *text, int limit) {
    while (*text && limit--)
        put(out, *text++);
}

static void put_number(struct output *out, i64 value, int width, char padding) {
    if (value < 0) {
        put(out, '-');
        value = -value;
    }
    if (value >= 10)
        put_number(out, value / 10, width - 1, padding);
    else
        while (--width > 0)
            put(out, padding);
    put(out, '0' + value % 10);
}

static int days_in(i64 year) {
    return 365 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}
static int days_since_monday(const struct tm *date) { return (date->tm_wday + 6) % 7; }

/* An ISO 8601 week belongs to the year that has its Thursday. */
static int iso_week(const struct tm *date, i64 *year) {
    int thursday = date->tm_yday - days_since_monday(date) + 3;
    if (thursday < 0)
        thursday += days_in(--*year);
    else if (thursday >= days_in(*year))
        thursday -= days_in((*year)++);
    return thursday / 7 + 1;
}

/* The conversions that stand for other text, or null. */
static const char *expansion(char conversion) {
    switch (conversion) {
    case 'c': return "%a %b %e %T %Y";
    case 'D':
    case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'r': return "%I:%M:%S %p";
    case 'R': return "%H:%M";
    case 'T':
    case 'X': return "%H:%M:%S";
    case 'n': return "\n";
    case 't': return "\t";
    case 'z': return "+0000";
    case 'Z': return "UTC";
    default: return NULL;
    }
}

static void convert(struct output *out, char conversion, const struct tm *date) {
    const char *day = (unsigned)date->tm_wday < 7 ? days[date->tm_wday] : "?";
    const char *month = (unsigned)date->tm_mon < 12 ? months[date->tm_mon] : "?";
    i64 year = date->tm_year + 1900LL;
    if (conversion == 'g' || conversion == 'G')
        iso_week(date, &year);
    int in_century = (year % 100 + 100) % 100;
    switch (conversion) {
    case 'a': put_text(out, day, 3); break;
    case 'A': put_text(out, day, -1); break;
    case 'b':
    case 'h': put_text(out, month, 3); break;
    case 'B': put_text(out, month, -1); break;
    case 'C': put_number(out, (year - in_century) / 100, 2, '0'); break;
    case 'd': put_number(out, date->tm_mday, 2, '0'); break;
    case 'e': put_number(out, date->tm_mday, 2, ' '); break;
    case 'H': put_number(out, date->tm_hour, 2, '0'); break;
    case 'I': put_number(out, (date->tm_hour + 11) % 12 + 1, 2, '0'); break;
    case 'j': put_number(out, date->tm_yday + 1, 3, '0'); break;
    case 'm': put_number(out, date->tm_mon + 1, 2, '0'); break;
    case 'M': put_number(out, date->tm_min, 2, '0'); break;
    case 'p': put_text(out, date->tm_hour < 12 ? "AM" : "PM", -1); break;
    case 'S': put_number(out, date->tm_sec, 2, '0'); break;
    case 'u': put_number(out, days_since_monday(date) + 1, 1, '0'); break;
    case 'U': put_number(out, (date->tm_yday + 7 - date->tm_wday) / 7, 2, '0'); break;
    case 'V': put_number(out, iso_week(date, &year), 2, '0'); break;
    case 'w': put_number(out, date->tm_wday, 1, '0'); break;
    case 'W': put_number(out, (date->tm_yday + 7 - days_since_monday(date)) / 7, 2, '0'); break;
    case 'y':
    case 'g': put_number(out, in_century, 2, '0'); break;
    case 'Y':
    case 'G': put_number(out, year, 1, '0'); break;
    case '%': put(out, '%'); break;
    default: put(out, '%'), put(out, conversion);
    }
}

static void put_date(struct output *out, const char *format, const struct tm *date) {
    for (; *format; format++) {
        if (*format != '%' || !format[1]) {
            put(out, *format);
            continue;
        }
        format++;
        if ((*format == 'E' || *format == 'O') && format[1])
            format++;
        if (expansion(*format))
            put_date(out, expansion(*format), date);
        else
            convert(out, *format, date);
    }
}

size_t strftime(char *text, size_t size, const char *format, const struct tm *date) {
    struct output out = {text, 0, size};
    put_date(&out, format, date);
    put(&out, 0);
    return out.length <= size ? out.length - 1 : 0;
}

char *asctime(const struct tm *date) {
    static char text[40];
    return strftime(text, sizeof text, "%c\n", date) ? text : NULL;
}

char *ctime(const time_t *time) {
    const struct tm *date = localtime(time);
    return date ? asctime(date) : NULL;
}
