/* libatomic's functions for an object of any size, which run with interrupts off. */
#include <string.h>

unsigned __cpu0_swap_interrupts(unsigned);

static void copy(void *to, const void *from, size_t size) {
    unsigned before = __cpu0_swap_interrupts(0);
    memcpy(to, from, size);
    __cpu0_swap_interrupts(before);
}

void __atomic_load(size_t size, void *object, void *old, int order) { copy(old, object, size); }
void __atomic_store(size_t size, void *object, void *new, int order) { copy(object, new, size); }

/* `new` and `old` may be the same. */
void __atomic_exchange(size_t size, char *object, char *new, char *old, int order) {
    unsigned before = __cpu0_swap_interrupts(0);
    for (size_t i = 0; i < size; i++) {
        char byte = object[i];
        object[i] = new[i];
        old[i] = byte;
    }
    __cpu0_swap_interrupts(before);
}

_Bool __atomic_compare_exchange(size_t size, void *object, void *expected, void *new, int success,
                                int failure) {
    unsigned before = __cpu0_swap_interrupts(0);
    _Bool is_same = memcmp(object, expected, size) == 0;
    memcpy(is_same ? object : expected, is_same ? new : object, size);
    __cpu0_swap_interrupts(before);
    return is_same;
}

_Bool __atomic_is_lock_free(size_t size, void *object) { return 1; }
