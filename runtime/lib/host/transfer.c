/* Reading and writing a descriptor. Without a host, standard error shares the console with standard
   output, and standard input is empty. */
#include <internal/host.h>

long __read(int descriptor, void *buffer, unsigned size) {
    if (descriptor == 0 && !__cpu0_host.version)
        return 0;
    return __cpu0_service(SERVICE_READ, descriptor, (long)buffer, size);
}

long __write(int descriptor, const void *buffer, unsigned size) {
    if (descriptor != 1 && (descriptor != 2 || __cpu0_host.version))
        return __cpu0_service(SERVICE_WRITE, descriptor, (long)buffer, size);
    for (const char *at = buffer, *end = at + size; at != end; at++)
        CONSOLE = *at;
    return size;
}
