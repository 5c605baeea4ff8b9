/* The conversions of <stdlib.h>, <wchar.h> and <uchar.h> that build on those of utf8.c. */
#include <errno.h>
#include <internal/ascii.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>
#include <wchar.h>

#define INVALID ((size_t)-1)
#define INCOMPLETE ((size_t)-2)
#define FROM_STATE ((size_t)-3)

wint_t btowc(int c) { return in_range(c, 0, 0x7f) ? (wint_t)c : WEOF; }
int wctob(wint_t c) { return c <= 0x7f ? (int)c : -1; }
int mbsinit(const mbstate_t *state) { return !state || (!state->__missing && !state->__value); }

size_t mbrlen(const char *text, size_t size, mbstate_t *state) {
    static mbstate_t own_state;
    return mbrtowc(NULL, text, size, state ? state : &own_state);
}

size_t mbsrtowcs(wchar_t *to, const char **from, size_t limit, mbstate_t *state) {
    mbstate_t scratch = state ? *state : (mbstate_t){0};
    const char *cursor = *from;
    if (!to || !state)
        state = &scratch;
    if (!to)
        from = &cursor;
    size_t count = 0;
    for (; !to || count < limit; count++) {
        size_t used = mbrtowc(to ? to + count : NULL, *from, MB_CUR_MAX, state);
        if (used == INVALID)
            return INVALID;
        if (used == 0) {
            *from = NULL;
            break;
        }
        *from += used;
    }
    return count;
}

size_t wcsrtombs(char *to, const wchar_t **from, size_t limit, mbstate_t *state) {
    const wchar_t *cursor = *from;
    if (!to)
        from = &cursor;
    for (size_t count = 0;; ++*from) {
        char bytes[MB_CUR_MAX];
        if (to && count == limit)
            return count;
        size_t length = wcrtomb(bytes, **from, state);
        if (length == INVALID)
            return INVALID;
        if (to && length > limit - count)
            return count;
        if (to)
            memcpy(to + count, bytes, length);
        if (!**from) {
            *from = NULL;
            return count;
        }
        count += length;
    }
}

int mbtowc(wchar_t *result, const char *text, size_t size) {
    size_t used = mbrtowc(result, text, size, &(mbstate_t){0});
    if (used != INCOMPLETE)
        return used;
    errno = EILSEQ;
    return -1;
}

int mblen(const char *text, size_t size) { return mbtowc(NULL, text, size); }
int wctomb(char *text, wchar_t c) { return text ? wcrtomb(text, c, NULL) : 0; }

size_t mbstowcs(wchar_t *to, const char *from, size_t limit) {
    return mbsrtowcs(to, &from, limit, NULL);
}

size_t wcstombs(char *to, const wchar_t *from, size_t limit) {
    return wcsrtombs(to, &from, limit, NULL);
}

size_t mbrtoc32(char32_t *result, const char *text, size_t size, mbstate_t *state) {
    static mbstate_t own_state;
    return mbrtowc((wchar_t *)result, text, size, state ? state : &own_state);
}

size_t c32rtomb(char *text, char32_t c, mbstate_t *state) { return wcrtomb(text, c, state); }

size_t mbrtoc16(char16_t *result, const char *text, size_t size, mbstate_t *state) {
    static mbstate_t own_state;
    if (!state)
        state = &own_state;
    wchar_t c = state->__value;
    size_t used = FROM_STATE;
    if (c && !state->__missing) {
        state->__value = 0;
    } else {
        used = mbrtowc(&c, text, size, state);
        if (!text || used == INVALID || used == INCOMPLETE)
            return used;
        if (c > 0xffff) {
            state->__value = 0xdc00 | (c & 0x3ff);
            c = 0xd800 | (c - 0x10000) >> 10;
        }
    }
    if (result)
        *result = c;
    return used;
}

size_t c16rtomb(char *text, char16_t unit, mbstate_t *state) {
    static mbstate_t own_state;
    if (!state)
        state = &own_state;
    unsigned first = state->__value;
    state->__value = 0;
    if (first && in_range(unit, 0xdc00, 0xdfff))
        return wcrtomb(text, 0x10000 + ((first & 0x3ff) << 10 | (unit & 0x3ff)), state);
    if (first || !text || !in_range(unit, 0xd800, 0xdbff))
        return wcrtomb(text, first ? first : unit, state);
    state->__value = unit;
    return 0;
}
