/* Wide text to numbers. */
#include <internal/reader.h>
#include <inttypes.h>
#include <limits.h>
#include <wchar.h>

static void report_end(const struct reader *reader, wchar_t **end) {
    if (end)
        *end = (wchar_t *)reader->wide_text + reader->accepted;
}

static u64 convert(const wchar_t *text, wchar_t **end, unsigned base, u64 max, int is_signed) {
    struct reader reader = wide_reader(text);
    u64 value = __convert_integer(&reader, base, max, is_signed);
    report_end(&reader, end);
    return value;
}

long wcstol(const wchar_t *text, wchar_t **end, int base) {
    return convert(text, end, base, LONG_MAX, 1);
}

unsigned long wcstoul(const wchar_t *text, wchar_t **end, int base) {
    return convert(text, end, base, ULONG_MAX, 0);
}

long long wcstoll(const wchar_t *text, wchar_t **end, int base) {
    return convert(text, end, base, LLONG_MAX, 1);
}

unsigned long long wcstoull(const wchar_t *text, wchar_t **end, int base) {
    return convert(text, end, base, ULLONG_MAX, 0);
}

intmax_t wcstoimax(const wchar_t *text, wchar_t **end, int base) {
    return wcstoll(text, end, base);
}

uintmax_t wcstoumax(const wchar_t *text, wchar_t **end, int base) {
    return wcstoull(text, end, base);
}

double wcstod(const wchar_t *text, wchar_t **end) {
    struct reader reader = wide_reader(text);
    __skip_spaces(&reader);
    double value = __read_double(&reader);
    report_end(&reader, end);
    return value;
}

float wcstof(const wchar_t *text, wchar_t **end) {
    struct reader reader = wide_reader(text);
    __skip_spaces(&reader);
    float value = __read_float(&reader);
    report_end(&reader, end);
    return value;
}

long double wcstold(const wchar_t *text, wchar_t **end) { return wcstod(text, end); }
