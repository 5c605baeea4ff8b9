/* A value is computed even where there are no bytes to store it in. */
#include "check.h"

struct none {};
struct box { struct none none; int number; };
union either { struct none none; int number; };

static int calls;
static int count(void) { return ++calls; }
static struct none make(void) { count(); return (struct none){}; }
static struct none *find(void) { static struct none none; count(); return &none; }

#define CALLS(expected, ...) { calls = 0; __VA_ARGS__; CHECK(calls == expected); }

int main(void) {
    CALLS(1, struct none a = make());
    CALLS(1, struct none a = *find());
    CALLS(2, struct box a = {make(), count()}; CHECK(a.number == 2));
    CALLS(3, struct none a[] = {make(), make(), make()});
    CALLS(1, struct none a[3] = {[0 ... 2] = make()});
    CALLS(2, struct box a[2][3] = {[0 ... 1][0 ... 2] = {make(), count()}}; CHECK(a[0][0].number == 2));
    CALLS(1, union either a = {.number = 1, .none = make()});
    CALLS(1, (struct box){make()});
    CALLS(2, *find() = make());
    CALLS(0, _Alignas(int[count()]) int a);
}
