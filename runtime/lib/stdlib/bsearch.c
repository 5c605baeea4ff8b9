#include <stdlib.h>

typedef int (*comparison)(const void *, const void *);

void *bsearch(const void *key, const void *base, size_t count, size_t size, comparison compare) {
    while (count) {
        char *middle = (char *)base + count / 2 * size;
        int order = compare(key, middle);
        if (order == 0)
            return middle;
        if (order > 0) {
            base = middle + size;
            count--;
        }
        count /= 2;
    }
    return NULL;
}
