// C11 7.7 to 7.10, 7.15 and 7.18 to 7.20: the freestanding headers agree with the types.
#include "check.h"
#include <float.h>
#include <inttypes.h>
#include <iso646.h>
#include <limits.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdnoreturn.h>

#define HAS_TYPE(value, type) _Generic(value, type : 1, default : 0)
#define WIDTH(n)                                                                                   \
    CHECK(sizeof(int##n##_t) * CHAR_BIT == n && UINT##n##_MAX == (uint##n##_t) - 1);               \
    CHECK(INT##n##_MAX == UINT##n##_MAX / 2 && INT##n##_MIN == -INT##n##_MAX - 1);                 \
    CHECK(UINT_LEAST##n##_MAX == (uint_least##n##_t) - 1 &&                                        \
          UINT_FAST##n##_MAX == (uint_fast##n##_t) - 1)

#if INT_MAX != 2147483647 || LLONG_MIN >= 0 || UINT64_MAX != 0xffffffffffffffff || !true
#error "the limits must work in #if"
#endif

static noreturn void finish(void) { exit(EXIT_SUCCESS); }

int main(void) {
    WIDTH(8);
    WIDTH(16);
    WIDTH(32);
    WIDTH(64);
    CHECK(CHAR_MIN == -128 && UCHAR_MAX == 255 && SHRT_MIN == -32768 && ULONG_MAX == -1UL);
    CHECK(SIZE_MAX == (size_t)-1 && UINTPTR_MAX == (uintptr_t)-1 && PTRDIFF_MAX == SIZE_MAX / 2);
    CHECK(HAS_TYPE(sizeof 0, size_t) && HAS_TYPE("" - "", ptrdiff_t) && HAS_TYPE(L'a', wchar_t));
    CHECK(HAS_TYPE(INT64_C(1), int_least64_t) && HAS_TYPE(UINTMAX_C(1), uintmax_t));
    CHECK(HAS_TYPE(INT_MIN, int) && HAS_TYPE(LONG_MAX, long) && HAS_TYPE(USHRT_MAX, int));

    CHECK(FLT_EPSILON == 0x1p-23 && FLT_MIN == 0x1p-126 && FLT_MAX == 0x1.fffffep127);
    CHECK(DBL_EPSILON == 0x1p-52 && DBL_TRUE_MIN == 0x1p-1074 && DBL_MAX == 0x1.fffffffffffffp1023);
    CHECK(FLT_RADIX == 2 && DBL_MANT_DIG == 53 && FLT_ROUNDS == 1 && FLT_EVAL_METHOD == 0);

    struct padded {
        char first;
        alignas(8) char second;
    };
    CHECK(offsetof(struct padded, second) == 8 and alignof(max_align_t) >= alignof(double));
    CHECK((bool)2 == true and not false and (6 bitand compl 2) == 4);

    char text[64];
    int8_t small;
    uint64_t large;
    sprintf(text, "%" PRId8 " %" PRIx64 " %" PRIuMAX, INT8_MIN, UINT64_MAX, UINTMAX_C(7));
    CHECK_TEXT(text, "-128 ffffffffffffffff 7");
    CHECK(sscanf(text, "%" SCNd8 "%" SCNx64, &small, &large) == 2);
    CHECK(small == INT8_MIN && large == UINT64_MAX);
    CHECK(imaxabs(-5) == 5 && imaxdiv(-7, 2).rem == -1 && strtoimax("-0x10", NULL, 0) == -16);
    finish();
}
