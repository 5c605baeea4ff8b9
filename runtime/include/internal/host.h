/* The library's side of docs/host-interface.md. */
#pragma once

#define CONSOLE (*(volatile unsigned char *)0xff000000)
#define SERVICE_PORT (*(volatile void *volatile *)0xff000010)

/* The loader overwrites this record when it offers services. */
struct host {
    unsigned version;
    unsigned long stack_top;
    int argc;
    char **argv;
    int check_heap;
};
extern struct host __cpu0_host;

/* The standard streams and the files that the simulator allows; and the unit of times(). */
enum { MOST_DESCRIPTORS = 3 + 256, TICKS_PER_SECOND = 100 };

enum service {
    SERVICE_OPEN = 1,
    SERVICE_CLOSE,
    SERVICE_READ,
    SERVICE_WRITE,
    SERVICE_SEEK,
    SERVICE_REMOVE,
    SERVICE_RENAME,
    SERVICE_CYCLES,
    EVENT_ALLOCATED = 16,
    EVENT_FREED,
    EVENT_BOOKKEEPING,
    EVENT_RESIZED,
    EVENT_THROWN,
    SERVICE_STATUS = 32,
    SERVICE_LINK_STATUS,
    SERVICE_DESCRIPTOR_STATUS,
    SERVICE_PERMIT,
    SERVICE_PERMIT_DESCRIPTOR,
    SERVICE_MASK,
    SERVICE_RESIZE,
    SERVICE_UNLINK,
    SERVICE_MAKE_FOLDER,
    SERVICE_LIST,
    SERVICE_RESOLVE,
    SERVICE_ENTER,
};

enum open_flag {
    OPEN_READ = 1,
    OPEN_WRITE = 2,
    OPEN_CREATE = 4,
    OPEN_TRUNCATE = 8,
    OPEN_APPEND = 16,
    OPEN_EXCLUSIVE = 32,
    OPEN_WITH_PERMISSIONS = 64,
};

/* What the services of status fill in. */
struct status {
    unsigned mode;
    long size; /* Negative if it is too large. */
    unsigned number;
};

/* The service's result, or -1 with errno set: to ENOSYS if there is no host. */
long __cpu0_service(enum service service, long a, long b, long c);

/* The whole answer of SERVICE_LIST or SERVICE_RESOLVE in memory from malloc(), or null. */
char *__fetch(enum service service, const char *path, long *size);

/* As POSIX's read() and write(). The standard streams work without a host too. */
long __read(int descriptor, void *buffer, unsigned size);
long __write(int descriptor, const void *buffer, unsigned size);

_Noreturn void __cpu0_halt(int status);

/* Writes the message to standard error, and aborts. */
_Noreturn void __fatal(const char *message);

/* What exit() must do, each null until some part of the library needs it. Calling through
   pointers keeps those parts out of programs that do not use them. */
extern void (*__run_exit_handlers)(void);
extern void (*__flush_at_exit)(void);

/* How many handlers atexit() holds. */
int __exit_handler_count(void);

/* Set while stdout is not the console, as after freopen(). */
extern int (*__redirected_putchar)(int);
