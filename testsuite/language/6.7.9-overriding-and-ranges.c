/* A later designator overrides only what it names, and a range acts as its elements would. */
#include "check.h"

struct pair { int a, b; };
struct mixed { int *pointer; unsigned low : 3, middle : 7, high : 9; char text[4]; };
union choice { char first; struct { char p, q, r, t; } all; };

static int target, calls;
static struct { struct pair pair; } literal = {.pair = (struct pair){1, 2}, .pair.b = 9};
static struct mixed fields[] = {
    (struct mixed){&target, 5, 99, 300, "abc"}, [0].middle = 42, [0].text[1] = 'X', [0].low = 2};
static union choice switched[3] = {[0 ... 2].all.t = 7, [1].first = 1};
static union choice kept[3] = {[0].all.q = 5, [1].first = 1, [2].first = 1, [0 ... 2].all.t = 7};
static union { int whole; char bytes[4]; } around = {.whole = -1, .bytes[1 ... 2] = 3};

static struct mixed made(void) {
    calls++;
    return (struct mixed){&target, 5, 99, 300, "abc"};
}

static void check_fields(struct mixed value) {
    CHECK(value.pointer == &target && value.low == 2 && value.middle == 42 && value.high == 300);
    CHECK(strcmp(value.text, "aXc") == 0);
}

static void overriding(void) {
    CHECK(literal.pair.a == 1 && literal.pair.b == 9);
    check_fields(fields[0]);
    struct mixed automatic[] = {made(), [0].middle = 42, [0].text[1] = 'X', [0].low = 2};
    check_fields(automatic[0]);
    CHECK(calls == 1);
}

static void ranges(void) {
    int x = 1;
    int counted[4] = {x++, [1 ... 2] = x++, x++};
    CHECK(counted[0] == 1 && counted[1] == 2 && counted[2] == 2 && counted[3] == 3);
    int chained[3] = {7, [1 ... 2] = chained[0] + 1};
    CHECK(chained[1] == 8 && chained[2] == 8);
    int grid[2][2] = {[0 ... 1][0 ... 1] = x++, [0][0] = 0};
    CHECK(grid[0][0] == 0 && grid[0][1] == 4 && grid[1][1] == 4 && x == 5);
    struct { int key, pair[2]; } rows[2] = {[0 ... 1] = {1, {[0 ... 1] = x++}}};
    CHECK(rows[0].pair[0] == 5 && rows[1].pair[1] == 5 && x == 6);
    CHECK(switched[0].all.t == 7 && switched[1].all.t == 0 && switched[1].first == 1);
    CHECK(kept[0].all.q == 5 && kept[1].all.p == 0 && kept[2].all.p == 0 && kept[1].all.t == 7);
    CHECK(memcmp(around.bytes, "\0\3\3", 4) == 0);
}

static void constant_locals(void) {
    const int two = 2, three = two + 1;
    int *const pointer = &target;
    static int product = two * three, *copy = pointer;
    CHECK(product == 6 && copy == &target);
    int result;
    __asm__("addiu %0, $zero, %1" : "=r"(result) : "i"(three), "g"(pointer));
    CHECK(result == 3);
}

int *const changing = (int[]){1, 2};

static void written_literals(void) {
    changing[0] = 5;
    int many[17] = {changing[0], 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    CHECK(many[0] == 5);
}

int main(void) {
    written_literals();
    overriding();
    ranges();
    constant_locals();
}
