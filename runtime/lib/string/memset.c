#include <internal/bits.h>
#include <string.h>

void *memset(void *destination, int value, size_t size) {
    unsigned char *to = destination, *end = to + size;
    if (size >= 8) {
        u32 word = (unsigned char)value;
        word |= word << 8;
        word |= word << 16;
        while ((size_t)to % 4)
            *to++ = word;
        for (unsigned char *stop = to + ((end - to) & -32); to != stop; to += 32) {
            any_word *words = (any_word *)to;
            words[0] = words[1] = words[2] = words[3] = word;
            words[4] = words[5] = words[6] = words[7] = word;
        }
        for (unsigned char *stop = to + ((end - to) & -4); to != stop; to += 4)
            *(any_word *)to = word;
    }
    while (to != end)
        *to++ = value;
    return destination;
}
