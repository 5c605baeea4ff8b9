/* Sorting with a comparison that takes a context. That waits in a variable, which is put back
   afterwards because the comparison may itself sort. */
#include <stdlib.h>

typedef int (*comparison)(const void *, const void *, void *);

static struct closure {
    comparison compare;
    void *context;
} current;

static int compare_in_context(const void *a, const void *b) {
    struct closure own = current;
    int order = own.compare(a, b, own.context);
    current = own;
    return order;
}

void qsort_r(void *base, size_t count, size_t size, comparison compare, void *context) {
    current = (struct closure){compare, context};
    qsort(base, count, size, compare_in_context);
}
