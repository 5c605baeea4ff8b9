/* C11 6.6: what may initialise a static object. */
#include "check.h"
#include <stddef.h>

struct node { int key; short list[4]; struct node *next; };
static struct node ring = {1, {0}, &ring};
static int table[4][3];
static const int five = 5;
static const struct node model = {7, {1, 2}, &ring};

static int *element = &table[2][1], *before = table[1] - 1, *through = &*(*(table + 1) + 2);
static short *member = ring.list + 3;
static char *letter = &"abc"[1];
static unsigned number = (unsigned)&ring + 4;
static int distance = &table[1][0] - &table[0][0];
static int *chosen = 1 ? table[0] : 0;
static _Bool exists = &ring;
static int (*function)(const char *) = puts;
static double third = 1.0 / 3, huge = 1e308 * 10;
static int truncated = 2.5 * 3, skipped = 0 && 1 / 0, copied = five + 1;
static struct node clone = model, literal = (struct node){9};

STATIC(offsetof(struct node, list[2]) == 8);
static char old_offset[(size_t)&((struct node *)0)->next];
enum { cast = (int)3.9, negative = -1 >> 1, chooses = sizeof(int) == 4 ? 2 : 1 / 0 };
STATIC(sizeof old_offset == 12 && cast == 3 && negative == -1 && chooses == 2);

int main(void) {
    CHECK(ring.next == &ring && element - *table == 7 && before - *table == 2 && through - *table == 5);
    CHECK(member == &ring.list[3] && *letter == 'b' && number == (unsigned)ring.list);
    CHECK(distance == 3 && chosen == *table && exists == 1 && function == puts);
    CHECK(third == LATE(1.0) / 3 && huge > 1.7e308 && truncated == 7 && !skipped && copied == 6);
    CHECK(clone.key == 7 && clone.list[1] == 2 && clone.next == &ring && literal.key == 9);
}
