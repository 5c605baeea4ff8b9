/* Logarithms. With x = 2^n * m, and a short number c close to 1 / m from a table,
   ln(x) = n * ln(2) - ln(c) + ln(1 + r), where r = m * c - 1 is exact and at most 0.017. */
#include <internal/wide.h>
#include <math.h>

#define WIDE_LOG2_E ((wide){0xb8aa3b295c17f0bcULL, 0, 0})
#define WIDE_LOG10_E ((wide){0xde5bd8a937287195ULL, -2, 0})

/* For m nearest to 1 + i / 32. The last row has ln(2) itself, so that just below 1 it cancels. */
static const struct row {
    u64 head; /* -ln(c), as a multiple of 2^-53... */
    u32 rest; /* ...and 32 more bits. */
    u32 c;    /* As a multiple of 2^-10. */
} table[33] = {
    {0x0000000000000000, 0x00000000, 1024}, {0x0000fbd4d8b3c142, 0xad9271be, 993},
    {0x0001eea31c006b87, 0xbb06c0db, 964},  {0x0002e01a615d581c, 0x1e8da99e, 936},
    {0x0003c6e0fdc6090f, 0x684e6767, 910},  {0x0004a1d4ef046ae9, 0x29c6b260, 886},
    {0x000582cc402c251d, 0x7526cee1, 862},  {0x00065696b73dc05f, 0xc8a16284, 840},
    {0x000725fe01e7513b, 0x161a8c6e, 819},  {0x0007f0862f988297, 0x748de39f, 799},
    {0x0008b5ae65d67db9, 0xacdf7a51, 780},  {0x000974f15e709143, 0x00c128d2, 762},
    {0x000a2dc6050bef89, 0xbb7c60bd, 745},  {0x000aeadeefacaf97, 0xd357dd6e, 728},
    {0x000ba0ec3b633dd8, 0xb0949dc6, 712},  {0x000c4f59d7a1943a, 0x2c0c1e44, 697},
    {0x000cf592365a7750, 0x973a79ca, 683},  {0x000d9f3be8236b93, 0xb5023945, 669},
    {0x000e4c7c34d4e5dd, 0xf52686c4, 655},  {0x000ee3f59e8c8cf5, 0x837b8dcc, 643},
    {0x000f8b47bfd82e29, 0x04bf583f, 630},  {0x001028d2d6a963f4, 0x7fd8607a, 618},
    {0x0010bbf2fd23dd40, 0xe80ad6bd, 607},  {0x001151c3f6f29612, 0x2685d6c5, 596},
    {0x0011ea5f6e70eb82, 0xe8fd700d, 585},  {0x0012779e1ec93eca, 0x466e66b3, 575},
    {0x00130757344f0e13, 0x7d0acc5e, 565},  {0x001399a157a603e7, 0x338c450e, 555},
    {0x00141f8ff8471d61, 0x0f75d32a, 546},  {0x0014a7b87bf1fa82, 0x4749d6cd, 537},
    {0x001522ae0738a3d7, 0xce102c99, 529},  {0x0015af405c3649df, 0xa63ac10d, 520},
    {0x00162e42fefa39ef, 0x35793c76, 512},
};

wide __wide_log_parts(wide x, wide *tail) {
    const struct row *row = &table[((high(x.significand) >> 25) - 63) / 2], *two = &table[32];
    /* r, as a multiple of 2^-41 and 32 more bits. */
    u64 bottom = product(low(x.significand), row->c);
    i64 top = product(high(x.significand), row->c) + high(bottom) - (1ULL << 41);

    i64 head = x.exponent * two->head + row->head + ((u64)top << 12 | low(bottom) >> 20);
    i64 rest = x.exponent * (i64)two->rest + row->rest + (low(bottom) << 12);

    /* ln(1 + r) = r - r^2 * (1/2 - r/3 + r^2/4 - ...) */
    wide r = wide_scale(wide_integer((u64)top << 27 | low(bottom) >> 5), -68);
    wide curve = __wide_multiply(wide_square(r), __series(wide_negate(r), __inverses + 1, 1, 11));
    *tail = wide_subtract(wide_scale(wide_integer(rest), -85), curve);
    return wide_scale(wide_integer(head), -53);
}

wide __wide_log(wide x) {
    wide tail, head = __wide_log_parts(x, &tail);
    return __wide_add(head, tail);
}

wide __wide_log1p(wide x) {
    if (x.exponent < -4)
        return __wide_multiply(x, __series(wide_negate(x), __inverses, 1, 15));
    return __wide_log(__wide_add(WIDE_ONE, x));
}

/* x is not a positive, finite number. */
static double special(double x) {
    u64 bits = double_bits(x);
    if (double_is_nan(bits))
        return quiet(x);
    return double_is_zero(bits) ? pole_error(SIGN_BIT) : double_sign(bits) ? domain_error() : x;
}

static int is_special(double x) { return double_bits(x) - 1 >= DOUBLE_INFINITY - 1; }

double log(double x) { return is_special(x) ? special(x) : __narrow(__wide_log(__widen(x))); }

double log2(double x) {
    return is_special(x) ? special(x)
                         : __narrow(__wide_multiply(__wide_log(__widen(x)), WIDE_LOG2_E));
}

double log10(double x) {
    return is_special(x) ? special(x)
                         : __narrow(__wide_multiply(__wide_log(__widen(x)), WIDE_LOG10_E));
}

double log1p(double x) {
    u64 bits = double_bits(x), minus_one = DOUBLE_SIGN | DOUBLE_ONE;
    if (bits >= minus_one || !double_is_finite(bits))
        return special(bits == minus_one ? 0 : x);
    return __narrow(__wide_log1p(__widen(x)));
}

float logf(float x) { return __narrow_float(log(x)); }
float log2f(float x) { return __narrow_float(log2(x)); }
float log10f(float x) { return __narrow_float(log10(x)); }
float log1pf(float x) { return __narrow_float(log1p(x)); }
long double logl(long double x) { return log(x); }
long double log2l(long double x) { return log2(x); }
long double log10l(long double x) { return log10(x); }
long double log1pl(long double x) { return log1p(x); }
