/* From reset to main(), and from exit() to the halt. */
#include <internal/host.h>

typedef void (*procedure)(void);
/* The linker puts .init_array straight after .preinit_array, so one loop runs both. */
extern procedure __preinit_array_start[], __init_array_end[];
extern procedure __fini_array_start[], __fini_array_end[];
extern char __stack[];

extern int main(int argc, char **argv, char **envp);

static char *empty_list[1];

struct host __cpu0_host = {.stack_top = (unsigned long)__stack, .argv = empty_list};
void (*__run_exit_handlers)(void);
void (*__flush_at_exit)(void);

/* Counting, because a compiler may take two different arrays to have different addresses. */
static unsigned long count(procedure *start, procedure *end) {
    return ((unsigned long)end - (unsigned long)start) / sizeof(procedure);
}

_Noreturn void exit(int status) {
    if (__run_exit_handlers)
        __run_exit_handlers();
    for (unsigned long i = count(__fini_array_start, __fini_array_end); i > 0; i--)
        __fini_array_start[i - 1]();
    if (__flush_at_exit)
        __flush_at_exit();
    __cpu0_halt(status);
}

_Noreturn void __cpu0_start(void) {
    for (unsigned long i = 0; i < count(__preinit_array_start, __init_array_end); i++)
        __preinit_array_start[i]();
    exit(main(__cpu0_host.argc, __cpu0_host.argv, empty_list));
}
