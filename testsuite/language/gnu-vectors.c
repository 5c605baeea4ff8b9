/* Types made by `vector_size`. */
#include "check.h"
#include <stdarg.h>

#define VECTOR(type, count) type __attribute__((vector_size(count * sizeof(type))))
typedef VECTOR(int, 4) ints;
typedef VECTOR(unsigned, 4) words;
typedef VECTOR(float, 4) floats;
typedef VECTOR(double, 2) doubles;
typedef VECTOR(long long, 2) longs;
typedef VECTOR(unsigned char, 4) bytes;
typedef signed char pair __attribute__((vector_size(2)));

#define IS(value, ...) ({ __auto_type got = (value); __typeof__(got[0]) wanted[] = {__VA_ARGS__};   \
                          CHECK(sizeof got == sizeof wanted && !memcmp(&got, wanted, sizeof got)); })

struct holder { char c; ints v; pair p; };
STATIC(sizeof(ints) == 16 && __alignof__(ints) == 16 && sizeof(struct holder) == 48);
short *indirect[3] __attribute__((vector_size(8)));
STATIC(sizeof indirect == 12 && sizeof **indirect == 8);
HAS_TYPE(((doubles){0} < 1)[0], long long);
HAS_TYPE((words){0} + (ints){0}, words);

static const ints rising = {1, 2, 3, 4};
static ints partial = {1, 2}, copied = rising;
static struct holder elided = {1, 2, 3, 4, 5};
static bytes from_number = (bytes)0x01010101;

static pair mixed(char c, ints a, pair b, doubles d) { return b + (signed char)(c + a[3] + d[1]); }

static ints second(int first, ...) {
    va_list list;
    va_start(list, first);
    pair p = va_arg(list, pair);
    ints v = va_arg(list, ints);
    va_end(list);
    return v + p[1];
}

static void operators(ints a, floats f, bytes b) {
    IS(a + a * a - 1, 1, 5, 11, 19);
    IS(-a / 2, 0, -1, -1, -2);
    IS(10 % a, 0, 0, 1, 2);
    IS((~a & 6) | (a ^ 1), 6, 7, 6, 7);
    IS((1 << a) >> 1, 1, 2, 4, 8);
    IS((words)-a >> 30LL, 3, 3, 3, 3);
    IS(a > 2, 0, 0, -1, -1);
    IS(-a < (words)a, 0, 0, 0, 0);
    IS(-f / 2 + 0.5, 0, -0.5, -1, 2.5);
    IS(f <= 2, -1, -1, 0, -1);
    IS(b + b, 2, 0, 254, 4);
    IS(b / 2, 0, 64, 127, 1);
    IS(b >= 128, 0, -1, -1, 0);
    words mask = a == 3;
    IS(mask, 0, 0, -1, 0);
    IS(a++, 1, 2, 3, 4);
    IS(a <<= 1, 4, 6, 8, 10);
    IS(a[0] ? a : -a, 4, 6, 8, 10);
    a = (ints){a[3], a[2], a[1], a[0]};
    IS(a, 10, 8, 6, 4);
}

static void conversions(ints a, floats f) {
    IS((ints)f, 0x3f800000, 0x40000000, 0x40400000, 0xc0800000);
    IS(__builtin_convertvector(f, ints), 1, 2, 3, -4);
    IS(__builtin_convertvector(a * 100, bytes), 100, 200, 44, 144);
    CHECK((short)(pair){1, 2} == (BIG_ENDIAN_TARGET ? 0x102 : 0x201));
    IS(__builtin_shuffle(a, a + 1), 3, 4, 1, 2);
    IS(__builtin_shuffle(f, -f, a * 3), -4, -3, 2, -1);
    IS(__builtin_shufflevector(a, -a, 7, 0), -4, 1);
}

int main(void) {
    IS(partial * 3 + 1, 4, 7, 1, 1);
    IS(elided.v + elided.p[0], 2, 3, 4, 5);
    IS(from_number, 1, 1, 1, 1);
    operators(copied, (floats){1, 2, 3, -4}, (bytes){1, 128, 255, 2});
    conversions(copied, (floats){1, 2, 3, -4});
    IS(mixed(1, rising, (pair){1, 2}, (doubles){0, 5}), 11, 12);
    IS(second(0, (pair){1, 2}, rising), 3, 4, 5, 6);
    register longs l = {0};
    for (int i = 0; i < LATE(2); i++)
        l[i] += (rising + 1)[i];
    IS(l << 40, 2LL << 40, 3LL << 40);
    char *memory = malloc(40);
    for (ints *p = (ints *)memory; p; p = (char *)p == memory ? (ints *)(memory + 8) : 0) {
        *p = rising;
        (*p)[2] = 0;
        IS(*p += *p, 2, 4, 0, 8);
    }
    free(memory);
}
