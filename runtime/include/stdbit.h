/* C23 7.18: bits and bytes. The functions are inline, so a program pays only for those it calls. */
#pragma once
#include <internal/common.h>
#include <stdint.h>

#define __STDC_VERSION_STDBIT_H__ 202311L
#define __STDC_ENDIAN_LITTLE__ __ORDER_LITTLE_ENDIAN__
#define __STDC_ENDIAN_BIG__ __ORDER_BIG_ENDIAN__
#define __STDC_ENDIAN_NATIVE__ __BYTE_ORDER__

#ifdef __cplusplus
#define __BOOL bool
#else
#define __BOOL _Bool
#endif

#define __BIT_FUNCTION(__Result, __name, __T, __value)                                             \
    static __inline__ __Result __name(__T __x) { return (__Result)(__value); }

/* For a type, its suffix and its width; then the suffix and width of the built-ins that serve it. */
#define __BIT_FUNCTIONS(__T, __s, __width, __w, __wide)                                            \
    __BIT_FUNCTION(unsigned, stdc_leading_zeros_##__s, __T,                                        \
                   __x ? __builtin_clz##__w(__x) - (__wide - __width) : __width)                   \
    __BIT_FUNCTION(unsigned, stdc_leading_ones_##__s, __T, stdc_leading_zeros_##__s((__T)~__x))    \
    __BIT_FUNCTION(unsigned, stdc_trailing_zeros_##__s, __T,                                       \
                   __x ? __builtin_ctz##__w(__x) : __width)                                        \
    __BIT_FUNCTION(unsigned, stdc_trailing_ones_##__s, __T, stdc_trailing_zeros_##__s((__T)~__x))  \
    __BIT_FUNCTION(unsigned, stdc_first_leading_one_##__s, __T,                                    \
                   __x ? stdc_leading_zeros_##__s(__x) + 1 : 0)                                    \
    __BIT_FUNCTION(unsigned, stdc_first_leading_zero_##__s, __T,                                   \
                   stdc_first_leading_one_##__s((__T)~__x))                                        \
    __BIT_FUNCTION(unsigned, stdc_first_trailing_one_##__s, __T,                                   \
                   __x ? stdc_trailing_zeros_##__s(__x) + 1 : 0)                                   \
    __BIT_FUNCTION(unsigned, stdc_first_trailing_zero_##__s, __T,                                  \
                   stdc_first_trailing_one_##__s((__T)~__x))                                       \
    __BIT_FUNCTION(unsigned, stdc_count_ones_##__s, __T, __builtin_popcount##__w(__x))             \
    __BIT_FUNCTION(unsigned, stdc_count_zeros_##__s, __T, __width - stdc_count_ones_##__s(__x))    \
    __BIT_FUNCTION(__BOOL, stdc_has_single_bit_##__s, __T, __x && !(__x & (__x - 1)))              \
    __BIT_FUNCTION(unsigned, stdc_bit_width_##__s, __T, __width - stdc_leading_zeros_##__s(__x))   \
    __BIT_FUNCTION(__T, stdc_bit_floor_##__s, __T,                                                 \
                   __x ? (__T)1 << (stdc_bit_width_##__s(__x) - 1) : 0)                            \
    __BIT_FUNCTION(__T, stdc_bit_ceil_##__s, __T,                                                  \
                   __x > 1 ? stdc_bit_floor_##__s((__T)(__x - 1)) << 1 : 1)

__BIT_FUNCTIONS(unsigned char, uc, 8, l, 32)
__BIT_FUNCTIONS(unsigned short, us, 16, l, 32)
__BIT_FUNCTIONS(unsigned int, ui, 32, l, 32)
__BIT_FUNCTIONS(unsigned long, ul, 32, l, 32)
__BIT_FUNCTIONS(unsigned long long, ull, 64, ll, 64)

#undef __BIT_FUNCTIONS
#undef __BIT_FUNCTION
#undef __BOOL

#define __BIT_GENERIC(name, x)                                                                     \
    _Generic((x), unsigned char: name##_uc, unsigned short: name##_us, unsigned int: name##_ui,    \
             unsigned long: name##_ul, unsigned long long: name##_ull)(x)

#define stdc_leading_zeros(x) __BIT_GENERIC(stdc_leading_zeros, x)
#define stdc_leading_ones(x) __BIT_GENERIC(stdc_leading_ones, x)
#define stdc_trailing_zeros(x) __BIT_GENERIC(stdc_trailing_zeros, x)
#define stdc_trailing_ones(x) __BIT_GENERIC(stdc_trailing_ones, x)
#define stdc_first_leading_one(x) __BIT_GENERIC(stdc_first_leading_one, x)
#define stdc_first_leading_zero(x) __BIT_GENERIC(stdc_first_leading_zero, x)
#define stdc_first_trailing_one(x) __BIT_GENERIC(stdc_first_trailing_one, x)
#define stdc_first_trailing_zero(x) __BIT_GENERIC(stdc_first_trailing_zero, x)
#define stdc_count_ones(x) __BIT_GENERIC(stdc_count_ones, x)
#define stdc_count_zeros(x) __BIT_GENERIC(stdc_count_zeros, x)
#define stdc_has_single_bit(x) __BIT_GENERIC(stdc_has_single_bit, x)
#define stdc_bit_width(x) __BIT_GENERIC(stdc_bit_width, x)
#define stdc_bit_floor(x) __BIT_GENERIC(stdc_bit_floor, x)
#define stdc_bit_ceil(x) __BIT_GENERIC(stdc_bit_ceil, x)
