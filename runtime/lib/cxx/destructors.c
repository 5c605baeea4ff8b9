/* The destructors of static and thread-local objects. They share one order with the handlers of
   atexit(), but may be any number: a run of them with no handler between takes one place there. */
#include <internal/host.h>
#include <stdlib.h>

struct destructor {
    void (*function)(void *);
    void *object;
    int place; /* The number of handlers, up to the one that runs this. */
    struct destructor *older;
};

void *__dso_handle;
static struct destructor *statics, *thread_locals;

static struct destructor *push(struct destructor **list, void (*function)(void *), void *object) {
    struct destructor *newest = malloc(sizeof *newest);
    if (!newest)
        __fatal("there is no memory left to record a destructor\n");
    *newest = (struct destructor){function, object, __exit_handler_count(), *list};
    return *list = newest;
}

static struct destructor pop(struct destructor **list) {
    struct destructor newest = **list;
    free(*list);
    *list = newest.older;
    return newest;
}

static void end_thread(void *unused) {
    while (thread_locals) {
        struct destructor next = pop(&thread_locals);
        next.function(next.object);
    }
}

/* Only one runs at a time, since it may register more. */
static void run_newest(void) {
    struct destructor next = pop(&statics);
    if (statics && statics->place == next.place)
        atexit(run_newest);
    end_thread(NULL);
    next.function(next.object);
}

int __cxa_atexit(void (*function)(void *), void *object, void *library) {
    int joins_run = statics && statics->place == __exit_handler_count();
    if (!joins_run && atexit(run_newest))
        __fatal("atexit() has no room left for a destructor\n");
    push(&statics, function, object);
    return 0;
}

int __cxa_thread_atexit(void (*function)(void *), void *object, void *library) {
    push(&thread_locals, function, object);
    return __cxa_atexit(end_thread, NULL, library);
}
