/* Long initialisers are packed into bytes as they are read, and can still be overridden. */
#include "check.h"

#define X4(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define X4096(...) X4(X4(X4(X4(X4(X4(__VA_ARGS__))))))

struct entry { char tag; int low : 3, high : 9; int *address; };
struct flags { unsigned char a : 3, b : 2; };
struct pair { int x, y; };
union either { int whole; struct pair pair; };

int target[2];

#define TABLES(storage) { \
    storage short numbers[] = {X4096(1, 2), [3000] = 7}; \
    storage struct entry entries[] = {X4096({'a', -2, 100, target + 1}), [2500].high = -5}; \
    storage struct flags flags[] = {X4096(5, 2)}; \
    storage int filled[5000] = {[0 ... 4999] = -1, [4000] = 4}; \
    for (int i = 0; i < 4096; i++) { \
        CHECK(numbers[i] == (i == 3000 ? 7 : 1 + i % 2) && filled[i] == (i == 4000 ? 4 : -1)); \
        CHECK(entries[i].tag == 'a' && entries[i].low == -2 && entries[i].address == target + 1); \
        CHECK(entries[i].high == (i == 2500 ? -5 : 100) && flags[i].a == 5 && flags[i].b == 2); \
    } }

int main(void) {
    TABLES(static);
    TABLES(auto);

    /* A union that is given whole no longer belongs to the member that was named before. */
    union either given = {.pair = {1, 2}};
    struct { union either u; } outer = {.u.whole = 9, .u = given, .u.pair.x = 3};
    CHECK(outer.u.pair.x == 3 && outer.u.pair.y == 2);
}
