/* Copying a word at a time. No access is misaligned, and none leaves the two objects.

   Every byte is read before any later one is written, so memmove() uses this for copying
   downwards too. */
#pragma once
#include <internal/bits.h>
#include <internal/common.h>

/* Move the bytes of a word towards lower and higher addresses. */
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define EARLIER <<
#define LATER >>
#define FIRST_BYTE_SHIFT 24
#else
#define EARLIER >>
#define LATER <<
#define FIRST_BYTE_SHIFT 0
#endif

INLINE void copy_words(any_word *to, const any_word *from, size_t size) {
    any_word *end = (any_word *)((char *)to + size);
    for (any_word *stop = (any_word *)((char *)to + (size & -16)); to != stop; to += 4, from += 4) {
        /* Loads in pairs, so that none is used in the cycle after it. */
        u32 first = from[0], second = from[1];
        to[0] = first;
        to[1] = second;
        first = from[2];
        second = from[3];
        to[2] = first;
        to[3] = second;
    }
    while (to != end)
        *to++ = *from++;
}

/* Fills aligned words from a misaligned source, each out of two of its aligned words.
   Reads up to 3 bytes more than it writes. */
INLINE void merge_words(any_word *to, const unsigned char *from, size_t size) {
    any_word *end = (any_word *)((char *)to + size);
    u32 carried = 0;
    unsigned carried_bits = 0;
    for (; (size_t)from % 4; carried_bits += 8)
        carried |= ((u32)*from++ << FIRST_BYTE_SHIFT) LATER carried_bits;
    for (const any_word *source = (const any_word *)from; to != end; to++) {
        u32 word = *source++;
        *to = carried | word LATER carried_bits;
        carried = word EARLIER (32 - carried_bits);
    }
}

INLINE void *copy_forwards(void *destination, const void *source, size_t size) {
    unsigned char *to = destination, *end = to + size;
    const unsigned char *from = source;
    size_t bulk = 0;
    if (((size_t)to | (size_t)from) % 4 == 0) {
        bulk = size & -4;
        copy_words((any_word *)to, (const any_word *)from, bulk);
    } else if (size >= 16) {
        while ((size_t)to % 4)
            *to++ = *from++;
        if ((size_t)from % 4 == 0) {
            bulk = (end - to) & -4;
            copy_words((any_word *)to, (const any_word *)from, bulk);
        } else {
            bulk = (end - to - 3) & -4;
            merge_words((any_word *)to, from, bulk);
        }
    }
    for (to += bulk, from += bulk; to != end;)
        *to++ = *from++;
    return destination;
}
