/* Comparisons. Each helper's result compares with zero as x does with y, and for a NaN is whichever
   of 1 and -1 makes that helper's comparison false. */
#include <internal/float.h>

INLINE int compare_doubles(double x, double y, int unordered) {
    u64 a = double_bits(x), b = double_bits(y);
    if (UNLIKELY(double_is_nan(a) || double_is_nan(b)))
        return unordered;
    if (a == b || double_is_zero(a | b))
        return 0;
    /* As unsigned integers, the numbers with a sign come after the others, in reverse order. */
    return (a < b) != (high(a | b) >> 31) ? -1 : 1;
}

int __eqdf2(double x, double y) {
    u64 a = double_bits(x), b = double_bits(y);
    return a == b ? double_is_nan(a) : !double_is_zero(a | b);
}

int __nedf2(double x, double y) { return __eqdf2(x, y); }
int __ltdf2(double x, double y) { return compare_doubles(x, y, 1); }
int __ledf2(double x, double y) { return compare_doubles(x, y, 1); }
int __gtdf2(double x, double y) { return compare_doubles(x, y, -1); }
int __gedf2(double x, double y) { return compare_doubles(x, y, -1); }

int __unorddf2(double x, double y) {
    return double_is_nan(double_bits(x)) | double_is_nan(double_bits(y));
}

INLINE int compare_floats(float x, float y, int unordered) {
    u32 a = float_bits(x), b = float_bits(y);
    if (UNLIKELY(float_is_nan(a) || float_is_nan(b)))
        return unordered;
    if (a == b || float_is_zero(a | b))
        return 0;
    return (a < b) != ((a | b) >> 31) ? -1 : 1;
}

int __eqsf2(float x, float y) {
    u32 a = float_bits(x), b = float_bits(y);
    return a == b ? float_is_nan(a) : !float_is_zero(a | b);
}

int __nesf2(float x, float y) { return __eqsf2(x, y); }
int __ltsf2(float x, float y) { return compare_floats(x, y, 1); }
int __lesf2(float x, float y) { return compare_floats(x, y, 1); }
int __gtsf2(float x, float y) { return compare_floats(x, y, -1); }
int __gesf2(float x, float y) { return compare_floats(x, y, -1); }

int __unordsf2(float x, float y) {
    return float_is_nan(float_bits(x)) | float_is_nan(float_bits(y));
}
