// C11 7.22.2, 7.22.5 and 7.22.6: random numbers, sorting, searching and integer arithmetic.
#include "check.h"
#include <limits.h>

struct item {
    short key, position;
    char padding[2];
};

static int by_key(const void *a, const void *b) {
    return ((const struct item *)a)->key - ((const struct item *)b)->key;
}

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void sort_items(int count, int must_be_stable) {
    static struct item items[200];
    int sum = 0;
    for (int i = 0; i < count; i++)
        items[i] = (struct item){rand() % 20, i};
    qsort(items, count, sizeof *items, by_key);
    for (int i = 0; i < count; i++) {
        sum += items[i].position;
        int order = i ? by_key(&items[i - 1], &items[i]) : -1;
        CHECK(order < 0 ||
              (order == 0 && (!must_be_stable || items[i - 1].position < items[i].position)));
    }
    CHECK(sum == count * (count - 1) / 2);
}

static void sort_without_memory(void) {
    void **chain = NULL;
    for (size_t size = 1 << 24; size >= 256; size /= 2)
        for (void **block; (block = malloc(size)); chain = block)
            *block = chain;
    sort_items(200, 0);
    for (void **next; chain; chain = next) {
        next = *chain;
        free(chain);
    }
}

int main(void) {
    int first = rand(), second = rand();
    srand(1);
    CHECK(first >= 0 && first != second && rand() == first && rand() == second);

    for (int count = 0; count <= 200; count += count < 8 ? 1 : 64)
        sort_items(count, 1);
    sort_without_memory();

    int evens[11];
    for (int i = 0; i < 11; i++)
        evens[i] = i * 7 % 11 * 2;
    qsort(evens, 11, sizeof(int), by_value);
    for (int count = 0; count <= 11; count++)
        for (int key = -1; key < 23; key++) {
            int *expected = key % 2 == 0 && key / 2 < count ? &evens[key / 2] : NULL;
            CHECK(bsearch(&key, evens, count, sizeof key, by_value) == expected);
        }

    CHECK(abs(-3) == 3 && labs(4) == 4 && llabs(-LLONG_MAX) == LLONG_MAX);
    CHECK(div(-7, 2).quot == -3 && ldiv(7, -2).rem == 1 && lldiv(LLONG_MIN, 10).rem == -8);
}
