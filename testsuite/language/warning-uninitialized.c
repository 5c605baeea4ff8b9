/* Variables that are read before they are set, and their correct neighbours. */
#include <stdlib.h>

void fill(int *);

int never(void) {
    int value;
    return value; // warning: 'value' is used before
}

int accumulates(int n) {
    int sum;
    for (int i = 0; i < n; i++) sum += i; // warning: 'sum' is used before
    return sum;
}

int one_branch(int n) {
    int value;
    if (n) value = 1;
    return value; // warning: on one path
}

int correlated(int n) {
    int value;
    if (n) value = 1;
    fill(0);
    return n ? value : 0;
}

int previous(int n) {
    int last, total = 0;
    for (int i = 0; i < n; i++) {
        if (i > 0) total += last;
        last = i;
    }
    return total;
}

int through_pointer(void) {
    int value;
    fill(&value);
    return value;
}

int or_exits(int n) {
    int value;
    if (n) value = 1; else exit(1);
    while (1) if (value++ > n) return value;
}

#include <assert.h>

int or_asserts(int n) {
    int value;
    if (n) value = 1; else assert(!"unreachable");
    if (n > 1) return value;
    assert(!"unreachable");
}
