/* Who the program is, and on what machine: the only process, run by root, on one processor. */
#include <errno.h>
#include <internal/host.h>
#include <unistd.h>

enum { PAGE_SIZE = 4096 };

int getpid(void) { return 2; }
int getppid(void) { return 1; }
unsigned getuid(void) { return 0; }
unsigned geteuid(void) { return 0; }
unsigned getgid(void) { return 0; }
unsigned getegid(void) { return 0; }
int getpagesize(void) { return PAGE_SIZE; }

long sysconf(int name) {
    switch (name) {
    case _SC_CLK_TCK: return TICKS_PER_SECOND;
    case _SC_OPEN_MAX: return MOST_DESCRIPTORS;
    case _SC_PAGESIZE: return PAGE_SIZE;
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN: return 1;
    default: errno = EINVAL; return -1;
    }
}
