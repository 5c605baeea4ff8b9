/* GNU's expressions and statements. */
#include "check.h"

#define MAXIMUM(a, b) ({ __auto_type x = (a); typeof(b) y = (b); x > y ? x : y; })
#define FIND(n) ({ __label__ found; int i = 0; for (;; i++) if (i * i >= (n)) goto found; found: i; })

struct empty {};
struct pair { int first, second; };
union number { int whole; float real; };
STATIC(sizeof(struct empty) == 0 && sizeof(int[0]) == 0 && sizeof(void) == 1);

static struct empty pass(int *out, struct empty nothing, int value) { *out = value; return nothing; }

static int interpret(const unsigned char *code) {
    static const void *const operations[] = {&&stop, &&increment, &&twice};
    static const int distances[] = {0, &&twice - &&increment};
    int value = 0;
    goto *(&&increment + distances[0]);
increment: value++; goto *operations[*code++];
twice: value *= 2; goto *operations[*code++];
stop: return value;
}

#define PICK(n) ({ __label__ a, b; int r = 0; goto *((n) ? &&a : &&b); a: r += 10; b: r + 1; })
static int picks(int n) { return (n * 3 + PICK(n)) * (n + 1 + PICK(!n)); }

static int range(int value) {
    switch (value) {
    case -5 ... 5: return 1;
    case 'a' ... 'z': return 2;
    case 1000 ... 2000000000: return 3;
    }
    return 0;
}

static int leaves_early(int value) { return 1 + ({ if (value) return 7; 1; }); }

static int uses_alloca(int count) {
    int *kept[3];
    for (int i = 0; i < 3; i++) *(kept[i] = __builtin_alloca(count * sizeof(int))) = i;
    return *kept[0] + *kept[1] + *kept[2];
}

int main(void) {
    int n = 1;
    CHECK(MAXIMUM(n++, 0.5) == 1 && n == 2 && FIND(10) + FIND(26) == 10);
    CHECK(({ struct pair pair = {1, 2}; pair;; }).second == 2);
    CHECK((n++ ?: 9) == 2 && (n - 3 ?: 9) == 9);
    pass(&n, (struct empty){}, 8);
    CHECK(n == 8 && ((union number)1.0f).whole == 0x3f800000);
    CHECK(interpret((const unsigned char[]){2, 1, 2, 0}) == 6);
    CHECK(picks(LATE(1)) == 42);
    CHECK(range(-5) == 1 && range(6) == 0 && range('z') == 2 && range(999) == 0 && range(2000000000) == 3);
    CHECK(leaves_early(0) == 2 && leaves_early(1) == 7 && uses_alloca(LATE(5)) == 3);
}
