/* Merge sort: it makes few of the costly comparisons, and keeps equal elements in order, which
   programs tried on Linux come to rely on. With no memory to merge into, heapsort takes over. */
#include <errno.h>
#include <internal/bits.h>
#include <stdlib.h>
#include <string.h>

typedef int (*comparison)(const void *, const void *);

struct sort {
    comparison compare;
    size_t size;
    char *scratch;
    int by_words;
};

INLINE void copy_element(const struct sort *sort, char *to, const char *from) {
    if (sort->by_words)
        *(any_word *)to = *(const any_word *)from;
    else
        memcpy(to, from, sort->size);
}

/* Sorts the `count` elements from `start` to `end`. */
static void merge_sort(const struct sort *sort, char *start, char *end, size_t count) {
    size_t size = sort->size;
    char *middle = start + count / 2 * size;
    if (count >= 4)
        merge_sort(sort, start, middle, count / 2);
    if (count >= 3)
        merge_sort(sort, middle, end, count - count / 2);

    char *left = start, *right = middle, *out = sort->scratch;
    for (; left != middle; out += size) {
        if (right != end && sort->compare(left, right) > 0) {
            copy_element(sort, out, right);
            right += size;
        } else {
            copy_element(sort, out, left);
            left += size;
        }
    }
    /* What remains of the right half is already in place. */
    memcpy(start, sort->scratch, out - sort->scratch);
}

static void swap(char *a, char *b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char byte = a[i];
        a[i] = b[i];
        b[i] = byte;
    }
}

static void sift_down(const struct sort *sort, char *base, size_t parent, size_t count) {
    size_t size = sort->size;
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && sort->compare(base + child * size, base + (child + 1) * size) < 0)
            child++;
        if (sort->compare(base + parent * size, base + child * size) >= 0)
            return;
        swap(base + parent * size, base + child * size, size);
    }
}

static void heap_sort(const struct sort *sort, char *base, size_t count) {
    for (size_t parent = count / 2; parent-- > 0;)
        sift_down(sort, base, parent, count);
    while (--count) {
        swap(base, base + count * sort->size, sort->size);
        sift_down(sort, base, 0, count);
    }
}

void qsort(void *base, size_t count, size_t size, comparison compare) {
    size_t bytes = count * size;
    if (count < 2 || size == 0)
        return;
    u32 small[128];
    int saved_errno = errno;
    char *scratch = bytes <= sizeof small ? (char *)small : malloc(bytes);
    errno = saved_errno;

    struct sort sort = {compare, size, scratch, size == 4 && (size_t)base % 4 == 0};
    if (scratch)
        merge_sort(&sort, base, (char *)base + bytes, count);
    else
        heap_sort(&sort, base, count);
    if (bytes > sizeof small)
        free(scratch);
}
