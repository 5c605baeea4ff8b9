// flags: -std=c23
/* What only -std=c23 gives, since it would change an older program. */
#include <stdbool.h>
#include <uchar.h>

#include "c23-forms.c"

STATIC(__STDC_VERSION__ == 202311L && sizeof true == 1 && sizeof "??/" == 4);
HAS_TYPE(u8"a", char8_t *);
STATIC(_Generic((int (*)())0, int (*)(int): 0, int (*)(void): 1));
enum both { narrow = 1, broad = 1ll << 40 };
HAS_TYPE(narrow, enum both);
typedef struct same { int x; } outer;
void inner_scope(void) { HAS_TYPE((struct same { int x; }){0}, outer); }
#if !defined INT_WIDTH || !defined SIZE_WIDTH || !defined unreachable
#error "these are macros"
#endif
