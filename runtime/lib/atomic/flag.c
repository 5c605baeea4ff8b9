/* What <stdatomic.h> has as functions, and not as macros. */
#include <stdatomic.h>

void atomic_thread_fence(memory_order order) { __atomic_thread_fence(order); }
void atomic_signal_fence(memory_order order) { __atomic_signal_fence(order); }

_Bool atomic_flag_test_and_set(volatile atomic_flag *flag) {
    return atomic_exchange(&flag->__is_set, 1);
}

_Bool atomic_flag_test_and_set_explicit(volatile atomic_flag *flag, memory_order order) {
    return atomic_exchange_explicit(&flag->__is_set, 1, order);
}

void atomic_flag_clear(volatile atomic_flag *flag) { flag->__is_set = 0; }

void atomic_flag_clear_explicit(volatile atomic_flag *flag, memory_order order) {
    atomic_store_explicit(&flag->__is_set, 0, order);
}
