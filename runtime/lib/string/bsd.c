/* Older spellings of what <string.h> has. */
#include <internal/bits.h>
#include <string.h>

void bcopy(const void *from, void *to, size_t size) { memmove(to, from, size); }
void bzero(void *memory, size_t size) { memset(memory, 0, size); }
int ffs(int x) { return x ? trailing_zeros(x) + 1 : 0; }
int ffsl(long x) { return __builtin_ffs(x); }
int ffsll(long long x) { return __builtin_ffsll(x); }
char *index(const char *text, int wanted) { return strchr(text, wanted); }
char *rindex(const char *text, int wanted) { return strrchr(text, wanted); }
