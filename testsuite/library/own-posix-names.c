// The names that POSIX adds to the older headers give way to the program's own.
// flags: -Wno-implicit-function-declaration
static int rindex = 1;
typedef unsigned char u_int;
#define ulong unsigned long long
#define mempcpy(to, from, size) 0

#include "check.h"
#include <malloc.h>
#include <math.h>
#include <sys/time.h>
#include <unistd.h>

int index = 2;
typedef char pid_t;
enum { chdir = 3, uid_t };
static float dev_t, exp10 = 4;
struct timezone {
    char name[3];
};

static void *memalign(size) int size;
{ return malloc(size); }

static int elsewhere(void) {
    extern int getpid;
    extern char *strchrnul();
    return getpid;
}
int getpid = 5;

int main(void) {
    CHECK(rindex + index + chdir + exp10 + dev_t == 10 && elsewhere() == 5 && access(3) == 6);
    CHECK(sizeof(u_int) + sizeof(pid_t) + sizeof(struct timezone) + sizeof(ulong) == 13);
    free(memalign(1));
    char text[6];
    CHECK(strlcpy(text, "abc", 6) == 3 && strlcat(text, "defg", 6) == 7 && !strcmp(text, "abcde"));
    CHECK(strtol("0b1", NULL, 0) == 0 && *strchrnul(text, 'c') == 'c');
}

int access(int n) { return 2 * n; }
