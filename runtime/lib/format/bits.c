/* C23's length modifiers for the types of <stdint.h>. */
#include <internal/format.h>

const char *__parse_bits(const char *format, enum length *length) {
    int is_fast = *format == 'f';
    format += is_fast;
    switch (parse_count(&format)) {
    case 8: *length = CHAR; return format;
    case 16: *length = is_fast ? PLAIN : SHORT; return format;
    case 32: *length = PLAIN; return format;
    case 64: *length = LONG_LONG; return format;
    default: return NULL;
    }
}
