// C11 7.22.7, 7.28 and 7.29: UTF-8, UTF-16, wide strings and wide streams.
#include "check.h"
#include <errno.h>
#include <inttypes.h>
#include <time.h>
#include <uchar.h>
#include <wchar.h>

#define SAMPLE "a\u00e9\u20ac\U0001f600"

static void characters(void) {
    wchar_t c;
    mbstate_t state = {0};
    CHECK(mbrtowc(&c, "\xe2\x82", 2, &state) == (size_t)-2 && !mbsinit(&state));
    CHECK(mbrtowc(&c, "\xac!", 2, &state) == 1 && c == 0x20ac && mbsinit(&state));
    CHECK(mbtowc(&c, "", 1) == 0 && c == 0 && mblen(SAMPLE + 1, 4) == 2 &&
          mblen(SAMPLE + 1, 1) == -1);
    const char *const invalid[] = {"\x80",         "\xc0\x80",         "\xc3(",
                                   "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff"};
    for (size_t i = 0; i < COUNT(invalid); i++)
        CHECK(errno = 0, mbtowc(&c, invalid[i], strlen(invalid[i])) == -1 && errno == EILSEQ);
    CHECK(btowc('a') == L'a' && btowc(0xe9) == WEOF && wctob(0xe9) == EOF);

    char bytes[4];
    char16_t first, second;
    char32_t whole;
    CHECK(wctomb(bytes, 0xd800) == -1 && c32rtomb(bytes, 0x7ff, &state) == 2);
    CHECK(mbrtoc32(&whole, bytes, 2, &state) == 2 && whole == 0x7ff);
    CHECK(mbrtoc16(&first, SAMPLE + 6, 4, &state) == 4 && first == 0xd83d);
    CHECK(mbrtoc16(&second, "", 1, &state) == (size_t)-3 && second == 0xde00);
    CHECK(c16rtomb(bytes, first, &state) == 0 && c16rtomb(bytes, second, &state) == 4);
    CHECK(memcmp(bytes, SAMPLE + 6, 4) == 0);
}

static void conversions(void) {
    wchar_t wide[8];
    char narrow[16];
    CHECK(mbstowcs(NULL, SAMPLE, 0) == 4 && mbstowcs(wide, SAMPLE, 8) == 4 &&
          !wcscmp(wide, L"" SAMPLE));
    CHECK(wcstombs(NULL, wide, 0) == 10 && wcstombs(narrow, wide, 16) == 10 &&
          !strcmp(narrow, SAMPLE));
    const wchar_t *from = wide;
    CHECK(wcsrtombs(narrow, &from, 5, NULL) == 3 && from == wide + 2);
    CHECK(sprintf(narrow, "%.5ls|%lc", wide, wide[2]) == 7 && !strcmp(narrow, "a\u00e9|\u20ac"));
    CHECK(sscanf(SAMPLE, "%2ls", wide) == 1 && !wcscmp(wide, L"a\u00e9"));
}

static void strings(void) {
    wchar_t text[16], *rest;
    wmemset(text, L'#', 16);
    CHECK(wcsncpy(text, L"ab", 4) && wmemcmp(text, L"ab\0\0#", 5) == 0);
    CHECK(wcscpy(text, L"one") && wcscat(text, L" two") && wcsncat(text, L" three", 3) &&
          wcslen(text) == 10);
    CHECK(wcscmp(text, L"one") > 0 && wcsncmp(text, L"onerous", 3) == 0 &&
          wcscoll(text, L"two") < 0);
    CHECK(wcschr(text, L't') == text + 4 && wcsrchr(text, L't') == text + 8 &&
          !wmemchr(text, L't', 4));
    CHECK(wcsspn(text, L"eno") == 3 && wcspbrk(text, L"hw") == text + 5 &&
          wcsstr(text, L"th") == text + 8);
    CHECK(!wcscmp(wcstok(text, L" ", &rest), L"one") &&
          !wcscmp(wcstok(NULL, L"h", &rest), L"two t"));
    CHECK(!wcstok(NULL, L" ", &rest) && wmemmove(text + 1, text, 4) && !wcscmp(text, L"oone"));
}

static void numbers_and_dates(void) {
    wchar_t *end, text[16];
    CHECK(wcstol(L" -0x1f\u0131", &end, 0) == -31 && *end == 0x131 && wcstoumax(L"9", 0, 8) == 0);
    CHECK(wcstod(L"2.5e1x", &end) == 25 && *end == L'x' && wcstof(L"\u0131", &end) == 0 && *end);
    struct tm date = {.tm_year = 100, .tm_mday = 2};
    CHECK(wcsftime(text, 8, L"%Y\u5e74%d", &date) == 7 && !wcscmp(text, L"2000\u5e7402"));
    CHECK(wcsftime(text, 7, L"%Y\u5e74%d", &date) == 0);
}

static void streams(void) {
    wchar_t text[24];
    int count;
    CHECK(swprintf(text, 24, L"\u20ac%n%3lc|%-4.2s|%5ls|%.1f", &count, 0xe9, SAMPLE, L"" SAMPLE,
                   0.5) == 19);
    CHECK(count == 1 && !wcscmp(text, L"\u20ac  \u00e9|a\u00e9  | " SAMPLE "|0.5"));
    CHECK(swprintf(text, 3, L"%d", 123) < 0 && !wcscmp(text, L"12"));

    FILE *file = tmpfile();
    CHECK(file && fwide(file, 0) == 0 && fputwc(0x20ac, file) == 0x20ac && fwide(file, -1) > 0);
    CHECK(fputws(L"" SAMPLE "\n", file) >= 0 && fwprintf(file, L"\u00e9%d", 7) == 2 &&
          ftell(file) == 17);
    rewind(file);
    CHECK(fgetwc(file) == 0x20ac && ungetwc(0x1f600, file) == 0x1f600 && getwc(file) == 0x1f600);
    CHECK(fgetws(text, 24, file) && !wcscmp(text, L"" SAMPLE "\n"));
    CHECK(fgetws(text, 24, file) && !wcscmp(text, L"\u00e97") && fgetwc(file) == WEOF &&
          feof(file));
    CHECK(fclose(file) == 0);
}

static void scanning(void) {
    wchar_t word[8], letter;
    char bytes[8];
    int number, count;
    double real;
    CHECK(swscanf(L" 123\u20ac \u00e9\u00e8x 2.5 7% \u5e74", L"%2d%*d\u20ac %2s%lc%lf%*i%% %ls%n",
                  &number, bytes, &letter, &real, word, &count) == 5);
    CHECK(number == 12 && !strcmp(bytes, "\u00e9\u00e8") && letter == 'x' && real == 2.5);
    CHECK(!wcscmp(word, L"\u5e74") && count == 18);
    CHECK(swscanf(L" ", L"%d", &number) == EOF && swscanf(L"\u0131", L"%d", &number) == 0);

    FILE *file = tmpfile();
    CHECK(file && fputws(L"\u03b1]\u03b3\u20ac-4\u00e9", file) >= 0 && !fseek(file, 0, SEEK_SET));
    CHECK(fwscanf(file, L"%2$l[]\u03b1-\u03c9]%*[^-]%1$d", &number, word) == 2 && number == -4);
    CHECK(!wcscmp(word, L"\u03b1]\u03b3") && fwscanf(file, L"\u00e8") == 0 && fgetwc(file) == 0xe9);
    CHECK(fwscanf(file, L"%lc", &letter) == EOF && fclose(file) == 0);
}

int main(void) {
    scanning();
    numbers_and_dates();
    streams();
    characters();
    conversions();
    strings();
}
