/* C11 6.5.2: calls, structures as values, and compound literals. */
#include "check.h"

struct odd { char bytes[3]; };
struct pair { int first, second; };
struct mixed { char tag; double value; short list[3]; };
struct aligned { _Alignas(16) int value; };
union word { unsigned whole; float real; unsigned char bytes[4]; };

static struct pair swapped(struct pair pair) { return (struct pair){pair.second, pair.first}; }
static struct odd make_odd(char c) { struct odd odd = {{c, c + 1, c + 2}}; return odd; }
static struct mixed bump(char a, struct mixed mixed, long long b, struct odd odd) {
    mixed.value += a + b + odd.bytes[2];
    return mixed;
}
static int is_aligned(int pad, struct aligned aligned) { return (unsigned)&aligned % 16 == 0 && aligned.value == pad; }
static signed char narrow(unsigned char byte, short half) { return byte + half; }
static int twice(int value) { return 2 * value; }
static int (*chooser(void))(int) { return twice; }
static int *const file_literal = (int[]){1, 2, 3};

int main(void) {
    struct pair pair = {1, 2}, other, third;
    pair = swapped(pair);
    CHECK(pair.first == 2 && swapped(swapped(pair)).second == 1);
    pair = (struct pair){pair.second, pair.first};
    third = other = pair;
    CHECK(third.first == 1 && (other = swapped(other)).first == 2);
    CHECK((LATE(0) ? pair : other).first == 2 && (LATE(1) ? swapped(pair) : pair).first == 2 && (0, pair).second == 2);
    CHECK(make_odd(5).bytes[LATE(2)] == 7);

    struct mixed mixed = {'m', 0.5, {1, 2, 3}}, result = bump(1, mixed, 1LL << 32, make_odd(0));
    CHECK(mixed.value == 0.5 && result.value == 4294967299.5 && result.list[2] == 3);
    CHECK(is_aligned(3, (struct aligned){3}));
    CHECK(narrow(LATE(511), 65535) == -2);
    CHECK(chooser()(4) == 8 && (***twice)(1) == 2 && (&twice)(2) == 4);

    union word word = {.real = 1};
    CHECK(word.whole == 0x3f800000 && word.bytes[BIG_ENDIAN_TARGET ? 0 : 3] == 0x3f);

    for (int i = 0; i < 2; i++) {
        int *fresh = (int[2]){i};
        CHECK(fresh[0] == i && fresh[1]++ == 0);
    }
    file_literal[1]++;
    CHECK(file_literal[1] == 3 && sizeof (char[]){"abc"} == 4 && ++(int){1} == 2);
}
