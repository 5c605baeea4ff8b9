/* Character classes for the library's own use. Any int may be asked about. */
#pragma once
#include <internal/bits.h>

INLINE int in_range(unsigned c, unsigned first, unsigned last) { return c - first <= last - first; }
INLINE int is_digit(int c) { return in_range(c, '0', '9'); }
INLINE int is_letter(int c) { return in_range(c | 0x20, 'a', 'z'); }
INLINE int is_space(int c) { return c == ' ' || in_range(c, '\t', '\r'); }
INLINE int to_lower(int c) { return in_range(c, 'A', 'Z') ? c + 0x20 : c; }

/* The value of a digit in a base up to 36; for any other character, 36. */
INLINE unsigned digit_value(int c) {
    return is_digit(c) ? c - '0' : is_letter(c) ? (c | 0x20) - 'a' + 10 : 36;
}
