#include <internal/copy.h>
#include <string.h>

void *memmove(void *destination, const void *source, size_t size) {
    if ((size_t)destination - (size_t)source >= size)
        return copy_forwards(destination, source, size);

    unsigned char *start = destination, *to = start + size;
    const unsigned char *from = (const unsigned char *)source + size;
    if (size >= 8 && ((size_t)to ^ (size_t)from) % 4 == 0) {
        while ((size_t)to % 4)
            *--to = *--from;
        for (unsigned char *stop = start + (to - start) % 4u; to != stop;) {
            to -= 4;
            from -= 4;
            *(any_word *)to = *(const any_word *)from;
        }
    }
    while (to != start)
        *--to = *--from;
    return destination;
}
