/* C11 6.3: each conversion gives one result, whether at compile time or at run time. */
#include "check.h"

#define CONVERTS(value, type, result) CHECK((type)(value) == (result) && (type)LATE(value) == (result))

HAS_TYPE((char)1 + (char)1, int);
HAS_TYPE(+(unsigned short)1, int);
HAS_TYPE(1 + 1u, unsigned);
HAS_TYPE(1L + 1u, unsigned long);
HAS_TYPE(1LL + 1u, long long);
HAS_TYPE(1LL + 1uLL, unsigned long long);
HAS_TYPE(1uLL + 1.0f, float);
HAS_TYPE(1.0f + 1.0, double);
HAS_TYPE(1.0 + 1.0L, long double);
HAS_TYPE("text", char *);
HAS_TYPE(fail, void (*)(int));

int main(void) {
    CONVERTS(256, _Bool, 1);
    CONVERTS(1LL << 40, _Bool, 1);
    CONVERTS(0.25, _Bool, 1);
    CONVERTS(-0.0, _Bool, 0);
    CONVERTS(&"x"[0], _Bool, 1);
    CONVERTS(200, signed char, -56);
    CONVERTS(-1, unsigned char, 255);
    CONVERTS((signed char)-1, unsigned short, 65535);
    CONVERTS((unsigned char)255, long long, 255);
    CONVERTS(-1, unsigned long long, 0xffffffffffffffff);
    CONVERTS(0xffffffffu, long long, 4294967295);
    CONVERTS(0x123456789, int, 0x23456789);
    CONVERTS(-2.9, int, -2);
    CONVERTS(200.7f, unsigned char, 200);
    CONVERTS(-100.5, signed char, -100);
    CONVERTS(4e9, unsigned, 4000000000);
    CONVERTS(1e19, unsigned long long, 10000000000000000000u);
    CONVERTS(-1e15f, long long, -999999986991104);
    CONVERTS(0xffffffffu, double, 4294967295.0);
    CONVERTS((unsigned short)65535, float, 65535.0f);
    CONVERTS((signed char)-3, double, -3.0);
    CONVERTS(16777217, float, 16777216.0f);
    CONVERTS(0x8000008000000001u, float, 0x1.000002p63f);
    CONVERTS(0.1, float, 0.1f);
    CONVERTS((char *)0x1234, long long, 0x1234);
    CONVERTS((short)16, char *, (char *)16);

    CHECK(LATE(-1) > 1u && LATE(-1LL) < 1u && LATE((unsigned char)1) > -1);
    CHECK(LATE((unsigned char)200) + (unsigned char)100 == 300);
    int matrix[2][3];
    CHECK((char *)(matrix + 1) - (char *)matrix == 12 && (void *)&matrix == (void *)*matrix);
}
