/* Handlers that run at the end, last registered first. */
#include <internal/host.h>
#include <stdlib.h>

enum { MAX_HANDLERS = 64 };

struct handlers {
    int count;
    void (*functions[MAX_HANDLERS])(void);
};

static struct handlers at_exit, at_quick;

static int add(struct handlers *handlers, void (*function)(void)) {
    if (handlers->count == MAX_HANDLERS)
        return -1;
    handlers->functions[handlers->count++] = function;
    return 0;
}

static void run(struct handlers *handlers) {
    while (handlers->count)
        handlers->functions[--handlers->count]();
}

static void run_exit_handlers(void) { run(&at_exit); }

int atexit(void (*function)(void)) {
    __run_exit_handlers = run_exit_handlers;
    return add(&at_exit, function);
}

int __exit_handler_count(void) { return at_exit.count; }

int at_quick_exit(void (*function)(void)) { return add(&at_quick, function); }

_Noreturn void quick_exit(int status) {
    run(&at_quick);
    __cpu0_halt(status);
}

_Noreturn void _Exit(int status) { __cpu0_halt(status); }
