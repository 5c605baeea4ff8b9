/* C11 6.5.3 to 6.5.17: the operators. */
#include "check.h"

#define GIVES(a, op, b, result) CHECK(((a) op (b)) == (result) && (LATE(a) op LATE(b)) == (result))

static int calls, shared;
static int count(int value) { calls++; return value; }
static int change(void) { shared = 10; return 1; }

static void arithmetic(void) {
    GIVES(-7, /, 2, -3);
    GIVES(-7, %, 2, -1);
    GIVES(-7, /, 2u, 2147483644);
    GIVES(-7LL << 32, /, 3, -10021590357);
    GIVES(-8, >>, 1uLL, -4);
    GIVES(0x80000000, >>, 31, 1);
    GIVES((unsigned char)128, <<, 4, 2048);
    GIVES(1LL, <<, (char)40, 0x10000000000);
    GIVES(6, &, 3, 2);
    GIVES(6, ^, 3, 5);
    GIVES(6, |, 3, 7);
    GIVES(1, /, 4.0, 0.25);
    GIVES(0.5, &&, 1LL << 32, 1);
    GIVES(-0.0, ||, 0, 0);
    HAS_TYPE(1 << 1LL, int);
    HAS_TYPE(1.0 < 2.0, int);
    double nan = LATE(0.0) / 0.0;
    CHECK(nan != nan && !(nan < 1) && !(nan >= 1) && nan && !!nan);
    CHECK(1 / -LATE(0.0) < 0 && ~LATE((unsigned char)0) == -1 && -LATE(1u) == 0xffffffff);
}

static void pointers(void) {
    struct { char bytes[12]; } items[5], *last = &items[4];
    CHECK(last - items == 4 && items - last == -4 && last - 4u == items && 2LL + items == last - 2);
    CHECK(items < last && last >= last && &*last == last);
    last -= 3;
    CHECK(last++ == items + 1 && --last == items + 1);
    void *any = items;
    CHECK(any + 12 == (void *)last);
    HAS_TYPE(1 ? (const int *)0 : (volatile int *)0, const volatile int *);
    HAS_TYPE(1 ? (int *)0 : (void *)0, int *);
    HAS_TYPE(1 ? (const int *)0 : any, const void *);
}

static void assignments(void) {
    unsigned char byte = 250;
    CHECK((byte += 10) == 4 && (byte = 257) == 1 && (byte /= -1) == 255 && byte++ == 255 && byte == 0);
    int whole = 7;
    CHECK((whole *= 0.5) == 3 && (whole <<= 2LL) == 12 && (whole %= 5) == 2);
    _Bool flag = 1;
    CHECK(++flag == 1 && --flag == 0 && --flag == 1 && (flag += 255) == 1);
    float real = 0.5f;
    CHECK(real++ == 0.5f && real == 1.5f);
    int array[2] = {0, 0};
    calls = 0;
    array[count(1)] += 5;
    array[count(1)]++;
    CHECK(calls == 2 && array[1] == 6);
    shared += change();
    CHECK(shared == 11);
}

static void sequencing(void) {
    calls = 0;
    CHECK((count(0) && count(1)) == 0 && (count(2) || count(1)) == 1 && calls == 2);
    CHECK((count(0) ? count(1) : count(5)) == 5 && calls == 4);
    count(1) ? (void)count(1) : (void)0;
    CHECK(sizeof count(1) == 4 && (count(1), calls) == 7);
    CHECK((LATE(1) ? -1 : 1u) > 0);
    char text[10];
    STATIC(sizeof text == 10 && sizeof(0, text) == 4 && _Alignof(long long) == 8);
    const int constant = 0;
    CHECK(_Generic(constant, int: 1, const int: 2) == 1 && _Generic('a', char: 1, default: 2) == 2);
    _Generic(0, int: calls, long: shared) = 42;
    CHECK(calls == 42);
}

int main(void) {
    arithmetic();
    pointers();
    assignments();
    sequencing();
}
