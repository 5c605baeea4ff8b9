/* C11 6.7.9: each initialiser is checked on a static and on an automatic object. */
#include "check.h"

#define BOTH(declarator, test, ...)                                                                \
    do {                                                                                           \
        { static declarator = __VA_ARGS__; CHECK(test); }                                          \
        { declarator = __VA_ARGS__; CHECK(test); }                                                 \
    } while (0)

struct point { int x, y; };
struct shape { struct point corners[2]; char name[4]; union { int number; char bytes[4]; }; int last; };
struct grown { int count; short items[]; };

static void scalars_and_strings(void) {
    BOTH(int v, v == 3, {3});
    BOTH(char *v, v[1] == 'b', {"ab"});
    BOTH(char v[], sizeof v == 3, "ab");
    BOTH(unsigned char v[], sizeof v == 2 && v[0] == 255, {"\xff"});
    BOTH(char v[2], v[1] == 'b', "ab");
    BOTH(char v[9], v[1] == 'b' && v[8] == 0, "ab");
    BOTH(int v[], COUNT(v) == 3 && v[1] == 0x20ac, L"a\u20ac");
    BOTH(char v[][3], sizeof v == 9 && v[1][0] == 'd' && v[2][1] == 'f', {"abc", {"d"}, 'e', 'f'});
    BOTH(char *v[], COUNT(v) == 2 && *v[1] == 'b', {"a", "b"});
}

static void missing_braces(void) {
    BOTH(int v[][2], COUNT(v) == 3 && v[1][1] == 4 && v[2][1] == 0, {1, 2, 3, 4, 5});
    BOTH(int v[3][2], v[0][1] == 0 && v[1][0] == 2 && v[2][0] == 4, {{1}, 2, 3, 4});
    BOTH(struct shape v, v.corners[1].y == 4 && v.name[0] == 'n' && v.number == 5 && v.last == 6, {1, 2, 3, 4, "n", 5, 6});
    BOTH(struct shape v, v.corners[0].x == 0 && v.last == 0, {0});
    BOTH(struct point v, v.y == 0, {});
    BOTH(int v[40], v[19] == 20 && v[39] == 0, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20});
}

static void designators(void) {
    BOTH(int v[], COUNT(v) == 7 && v[6] == 2 && v[2] == 4, {[5] = 1, 2, [1] = 3, 4});
    BOTH(struct shape v, v.corners[1].x == 2 && v.corners[1].y == 3 && v.name[0] == 4, {.corners[0].y = 1, 2, 3, 4});
    BOTH(struct shape v, v.bytes[3] == 1 && v.last == 2, {.bytes[3] = 1, 2});
    BOTH(struct point v[2], v[0].x == 1 && v[0].y == 9, {{1, 2}, [0].y = 9});
    BOTH(struct point v[2], v[0].x == 0 && v[0].y == 9, {{1, 2}, [0] = {.y = 9}});
    BOTH(struct shape v, strcmp(v.name, "aXc") == 0, {.name = "abc", .name[1] = 'X'});
    BOTH(struct shape v, v.name[0] == 'z' && v.name[2] == 0, {.name = "abc", .name = "z"});
    BOTH(struct shape v, v.bytes[0] == 0 && v.bytes[1] == 1, {.number = -1, .bytes[1] = 1});
    BOTH(int v[6], v[0] == 0 && v[1] == 7 && v[2] == 1 && v[3] == 7 && v[4] == 8, {[1 ... 3] = 7, 8, [2] = 1});
    BOTH(int v[2][3], v[0][0] == 0 && v[0][2] == 5 && v[1][1] == 5, {[0 ... 1][1 ... 2] = 5});
}

int main(void) {
    scalars_and_strings();
    missing_braces();
    designators();

    int calls = 0;
    struct point point = {LATE(1), 2};
    struct shape shape = {point, point, .last = point.y};
    int once[3] = {[0 ... 2] = ++calls};
    CHECK(shape.corners[1].y == 2 && shape.last == 2 && once[2] == 1 && calls == 1);
    void *self[] = {&calls, self};
    CHECK(self[1] == self);
    static struct grown grown = {3, {4, 5, 0}}, after = {1};
    CHECK(grown.items[1] == 5 && grown.items[2] == 0 && after.count == 1);
    static int sparse[100000] = {1, [99999] = 2};
    CHECK(sparse[0] + sparse[5000] + sparse[99999] == 3);
}
