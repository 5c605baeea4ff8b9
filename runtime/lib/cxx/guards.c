/* The guard of a local static variable, for one thread. The compiler's own code reads `is_done`. */
#include <internal/host.h>

struct guard {
    char is_done, is_running;
};

int __cxa_guard_acquire(struct guard *guard) {
    if (guard->is_running)
        __fatal("the initialiser of a static variable has reached that variable again\n");
    guard->is_running = !guard->is_done;
    return guard->is_running;
}

void __cxa_guard_abort(struct guard *guard) { guard->is_running = 0; }

void __cxa_guard_release(struct guard *guard) {
    guard->is_running = 0;
    guard->is_done = 1;
}
