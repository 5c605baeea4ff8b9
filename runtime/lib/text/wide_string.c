/* <string.h> again, for wide characters. */
#include <string.h>
#include <wchar.h>

wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size_t count) {
    return memcpy(to, from, count * sizeof *to);
}

wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count) {
    return memmove(to, from, count * sizeof *to);
}

wchar_t *wmemset(wchar_t *to, wchar_t c, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = c;
    return to;
}

int wmemcmp(const wchar_t *a, const wchar_t *b, size_t count) {
    for (; count; a++, b++, count--)
        if (*a != *b)
            return *a < *b ? -1 : 1;
    return 0;
}

wchar_t *wmemchr(const wchar_t *text, wchar_t wanted, size_t count) {
    for (; count; text++, count--)
        if (*text == wanted)
            return (wchar_t *)text;
    return NULL;
}

static size_t length_at_most(const wchar_t *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length])
        length++;
    return length;
}

size_t wcslen(const wchar_t *text) { return length_at_most(text, -1); }
wchar_t *wcscpy(wchar_t *to, const wchar_t *from) { return wmemcpy(to, from, wcslen(from) + 1); }

wchar_t *wcsncpy(wchar_t *to, const wchar_t *from, size_t count) {
    size_t length = length_at_most(from, count);
    wmemset(to + length, 0, count - length);
    return wmemcpy(to, from, length);
}

wchar_t *wcsncat(wchar_t *to, const wchar_t *from, size_t limit) {
    size_t length = length_at_most(from, limit);
    wmemcpy(to + wcslen(to), from, length)[length] = 0;
    return to;
}

wchar_t *wcscat(wchar_t *to, const wchar_t *from) { return wcsncat(to, from, -1); }

int wcsncmp(const wchar_t *a, const wchar_t *b, size_t limit) {
    for (; limit && (*a || *b); a++, b++, limit--)
        if (*a != *b)
            return *a < *b ? -1 : 1;
    return 0;
}

int wcscmp(const wchar_t *a, const wchar_t *b) { return wcsncmp(a, b, -1); }
int wcscoll(const wchar_t *a, const wchar_t *b) { return wcscmp(a, b); }

size_t wcsxfrm(wchar_t *to, const wchar_t *from, size_t size) {
    size_t length = wcslen(from);
    if (length < size)
        wcscpy(to, from);
    return length;
}

wchar_t *wcschr(const wchar_t *text, wchar_t wanted) {
    for (; *text != wanted; text++)
        if (!*text)
            return NULL;
    return (wchar_t *)text;
}

wchar_t *wcsrchr(const wchar_t *text, wchar_t wanted) {
    for (size_t i = wcslen(text) + 1; i-- > 0;)
        if (text[i] == wanted)
            return (wchar_t *)text + i;
    return NULL;
}

static size_t span(const wchar_t *text, const wchar_t *set, int inside) {
    size_t length = 0;
    while (text[length] && (wcschr(set, text[length]) != NULL) == inside)
        length++;
    return length;
}

size_t wcsspn(const wchar_t *text, const wchar_t *set) { return span(text, set, 1); }
size_t wcscspn(const wchar_t *text, const wchar_t *set) { return span(text, set, 0); }

wchar_t *wcspbrk(const wchar_t *text, const wchar_t *set) {
    text += wcscspn(text, set);
    return *text ? (wchar_t *)text : NULL;
}

wchar_t *wcsstr(const wchar_t *text, const wchar_t *pattern) {
    for (size_t length = wcslen(pattern); wcsncmp(text, pattern, length); text++)
        if (!*text)
            return NULL;
    return (wchar_t *)text;
}

wchar_t *wcstok(wchar_t *text, const wchar_t *separators, wchar_t **rest) {
    if (!text && !(text = *rest))
        return NULL;
    text += wcsspn(text, separators);
    *rest = wcspbrk(text, separators);
    if (*rest)
        *(*rest)++ = 0;
    return *text ? text : NULL;
}
