#include <internal/copy.h>
#include <string.h>

void *memcpy(void *destination, const void *source, size_t size) {
    return copy_forwards(destination, source, size);
}
