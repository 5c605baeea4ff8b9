/* Wide characters on streams, which hold them as UTF-8. */
#include <errno.h>
#include <internal/stream.h>
#include <limits.h>
#include <wchar.h>

int fwide(FILE *stream, int mode) {
    if (mode > 0)
        orient_wide(stream);
    if (mode < 0)
        stream->flags |= ORIENTED;
    return stream->flags & WIDE ? 1 : stream->flags & ORIENTED ? -1 : 0;
}

wint_t fgetwc(FILE *stream) {
    mbstate_t state = {0};
    orient_wide(stream);
    for (int next; (next = fgetc(stream)) != EOF;) {
        wchar_t c;
        size_t used = mbrtowc(&c, &(char){next}, 1, &state);
        if (used == (size_t)-1) {
            stream->flags |= FAILED;
            return WEOF;
        }
        if (used != (size_t)-2)
            return c;
    }
    if (!mbsinit(&state))
        errno = EILSEQ;
    return WEOF;
}

wint_t getwc(FILE *stream) { return fgetwc(stream); }
wint_t getwchar(void) { return fgetwc(stdin); }

wint_t ungetwc(wint_t c, FILE *stream) {
    char bytes[MB_LEN_MAX];
    orient_wide(stream);
    int length = c == WEOF ? -1 : (int)wcrtomb(bytes, c, NULL);
    if (length < 0 || (stream->read_end && stream->next - length < stream->buffer - PUSHBACK))
        return WEOF;
    while (length--)
        if (ungetc((unsigned char)bytes[length], stream) == EOF)
            return WEOF;
    return c;
}

wchar_t *fgetws(wchar_t *line, int size, FILE *stream) {
    if (size <= 0)
        return NULL;
    wchar_t *end = line;
    for (wint_t c = 0; c != '\n' && end != line + size - 1; *end++ = c) {
        c = fgetwc(stream);
        if (c == WEOF && (end == line || !feof(stream)))
            return NULL;
        if (c == WEOF)
            break;
    }
    *end = 0;
    return line;
}

wint_t fputwc(wchar_t c, FILE *stream) {
    char bytes[MB_LEN_MAX];
    orient_wide(stream);
    size_t length = wcrtomb(bytes, c, NULL);
    return length != (size_t)-1 && __stream_write(stream, bytes, length) == length ? (wint_t)c
                                                                                   : WEOF;
}

wint_t putwc(wchar_t c, FILE *stream) { return fputwc(c, stream); }
wint_t putwchar(wchar_t c) { return fputwc(c, stdout); }

int fputws(const wchar_t *text, FILE *stream) {
    while (*text)
        if (fputwc(*text++, stream) == WEOF)
            return EOF;
    return 1;
}
