#include <internal/reader.h>

int __peek(struct reader *reader) {
    if (reader->taken == reader->limit)
        return EOF;
    if (reader->stream)
        return reader->peek_stream(reader->stream);
    int c = reader->text ? (unsigned char)reader->text[reader->taken]
                         : reader->wide_text[reader->taken];
    return c ? c : EOF;
}

int __take_if(struct reader *reader, int wanted) {
    if (to_lower(__peek(reader)) != wanted)
        return 0;
    take(reader);
    return 1;
}

void __skip_spaces(struct reader *reader) {
    while (is_space(__peek(reader)))
        take(reader);
}
