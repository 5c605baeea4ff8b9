/* The one place that talks to the host. It has a file to itself so that callers see an opaque
   call, which may read and write whatever buffers they pass. */
#include <errno.h>
#include <internal/host.h>

long __cpu0_service(enum service service, long a, long b, long c) {
    volatile struct {
        long service, a, b, c, result;
    } request;
    request.service = service;
    request.a = a;
    request.b = b;
    request.c = c;
    request.result = -ENOSYS;
    if (__cpu0_host.version)
        SERVICE_PORT = &request;
    long result = request.result;
    if (result >= 0)
        return result;
    errno = -result;
    return -1;
}
