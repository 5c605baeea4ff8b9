/* Reading numbers from a string or a stream, for both the strto*() functions and scanf().

   A stream can give back only one character, so a parser never retreats. It notes instead where the
   text last formed a number: "1e+x" takes three characters and accepts one. strtod() ends after
   those accepted, and scanf() fails if there is a difference. */
#pragma once
#include <internal/ascii.h>
#include <internal/stream.h>

struct reader {
    const char *text; /* One of these three is not null. */
    const wchar_t *wide_text;
    FILE *stream;
    int (*peek_stream)(FILE *); /* A pointer, so that strtol() does not bring in the streams. */
    size_t taken, accepted;
    size_t limit; /* The input seems to end when this many characters are taken. */
};

INLINE struct reader string_reader(const char *text) {
    return (struct reader){.text = text, .limit = -1};
}

INLINE struct reader wide_reader(const wchar_t *text) {
    return (struct reader){.wide_text = text, .limit = -1};
}

/* The next character, or EOF. */
int __peek(struct reader *reader);

/* Takes the next character if it is this one, in either case if that is a lower-case letter. */
int __take_if(struct reader *reader, int wanted);

void __skip_spaces(struct reader *reader);

/* Takes the character that __peek() has just returned. */
INLINE void take(struct reader *reader) {
    reader->taken++;
    if (reader->stream)
        reader->stream->next++;
}

INLINE void accept(struct reader *reader) { reader->accepted = reader->taken; }

/* Takes a sign if there is one, and returns whether it was a minus. */
INLINE int take_sign(struct reader *reader) {
    return !__take_if(reader, '+') && __take_if(reader, '-');
}

/* An integer of a type whose largest value is `max`. Out of range, it is the nearest limit. */
u64 __read_integer(struct reader *reader, unsigned base, u64 max, int is_signed);

/* Likewise, but base 2 may have C23's prefix 0b, and that prefix settles a base of 0. */
u64 __read_c23_integer(struct reader *reader, unsigned base, u64 max, int is_signed);

/* The same for strtol() and its like: after spaces, and in a base that may be invalid. */
u64 __convert_integer(struct reader *reader, unsigned base, u64 max, int is_signed);

double __read_double(struct reader *reader);
float __read_float(struct reader *reader);
