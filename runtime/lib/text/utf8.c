/* One character to and from UTF-8. Overlong forms and surrogates are errors. */
#include <errno.h>
#include <internal/ascii.h>
#include <wchar.h>

static size_t encoded_length(unsigned c) {
    return c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
}
static int is_character(unsigned c) { return c <= 0x10ffff && !in_range(c, 0xd800, 0xdfff); }

static size_t illegal(mbstate_t *state) {
    if (state)
        *state = (mbstate_t){0};
    errno = EILSEQ;
    return -1;
}

size_t mbrtowc(wchar_t *result, const char *text, size_t size, mbstate_t *state) {
    static mbstate_t own_state;
    if (!state)
        state = &own_state;
    if (!text)
        return mbrtowc(NULL, "", 1, state);

    for (size_t used = 0; used < size;) {
        unsigned byte = (unsigned char)text[used++];
        int leading_ones = __builtin_clz(~(byte << 24));
        if (leading_ones > 4 || (leading_ones == 1) != (state->__missing > 0))
            return illegal(state);
        if (leading_ones != 1)
            state->__length = state->__missing = leading_ones ? leading_ones : 1;
        state->__value = state->__value << 6 | (byte & 0x7f >> leading_ones);
        if (--state->__missing)
            continue;

        unsigned c = state->__value;
        if (!is_character(c) || encoded_length(c) != state->__length)
            return illegal(state);
        *state = (mbstate_t){0};
        if (result)
            *result = c;
        return c ? used : 0;
    }
    return -2;
}

size_t wcrtomb(char *text, wchar_t wide, mbstate_t *state) {
    unsigned c = wide;
    if (!text)
        return 1;
    if (!is_character(c))
        return illegal(state);
    size_t length = encoded_length(c);
    for (size_t i = length - 1; i > 0; i--, c >>= 6)
        text[i] = 0x80 | (c & 0x3f);
    text[0] = length == 1 ? c : 0xff00 >> length | c;
    return length;
}
