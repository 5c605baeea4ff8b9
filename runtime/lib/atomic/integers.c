/* libatomic's functions for integers, which clang calls for those of 64 bits and for misaligned ones. */

typedef unsigned char u8;
typedef unsigned short u16 __attribute__((aligned(1)));
typedef unsigned u32 __attribute__((aligned(1)));
typedef unsigned long long u64 __attribute__((aligned(1)));

u8 __atomic_load_1(u8 *p, int order) { return __atomic_load_n(p, order); }
void __atomic_store_1(u8 *p, u8 x, int order) { __atomic_store_n(p, x, order); }
u8 __atomic_exchange_1(u8 *p, u8 x, int order) { return __atomic_exchange_n(p, x, order); }
u8 __atomic_fetch_add_1(u8 *p, u8 x, int order) { return __atomic_fetch_add(p, x, order); }
u8 __atomic_fetch_sub_1(u8 *p, u8 x, int order) { return __atomic_fetch_sub(p, x, order); }
u8 __atomic_fetch_and_1(u8 *p, u8 x, int order) { return __atomic_fetch_and(p, x, order); }
u8 __atomic_fetch_or_1(u8 *p, u8 x, int order) { return __atomic_fetch_or(p, x, order); }
u8 __atomic_fetch_xor_1(u8 *p, u8 x, int order) { return __atomic_fetch_xor(p, x, order); }
u8 __atomic_fetch_nand_1(u8 *p, u8 x, int order) { return __atomic_fetch_nand(p, x, order); }
_Bool __atomic_compare_exchange_1(u8 *p, u8 *expected, u8 x, int success, int failure) {
    return __atomic_compare_exchange_n(p, expected, x, 0, success, failure);
}

u16 __atomic_load_2(u16 *p, int order) { return __atomic_load_n(p, order); }
void __atomic_store_2(u16 *p, u16 x, int order) { __atomic_store_n(p, x, order); }
u16 __atomic_exchange_2(u16 *p, u16 x, int order) { return __atomic_exchange_n(p, x, order); }
u16 __atomic_fetch_add_2(u16 *p, u16 x, int order) { return __atomic_fetch_add(p, x, order); }
u16 __atomic_fetch_sub_2(u16 *p, u16 x, int order) { return __atomic_fetch_sub(p, x, order); }
u16 __atomic_fetch_and_2(u16 *p, u16 x, int order) { return __atomic_fetch_and(p, x, order); }
u16 __atomic_fetch_or_2(u16 *p, u16 x, int order) { return __atomic_fetch_or(p, x, order); }
u16 __atomic_fetch_xor_2(u16 *p, u16 x, int order) { return __atomic_fetch_xor(p, x, order); }
u16 __atomic_fetch_nand_2(u16 *p, u16 x, int order) { return __atomic_fetch_nand(p, x, order); }
_Bool __atomic_compare_exchange_2(u16 *p, u16 *expected, u16 x, int success, int failure) {
    return __atomic_compare_exchange_n(p, expected, x, 0, success, failure);
}

u32 __atomic_load_4(u32 *p, int order) { return __atomic_load_n(p, order); }
void __atomic_store_4(u32 *p, u32 x, int order) { __atomic_store_n(p, x, order); }
u32 __atomic_exchange_4(u32 *p, u32 x, int order) { return __atomic_exchange_n(p, x, order); }
u32 __atomic_fetch_add_4(u32 *p, u32 x, int order) { return __atomic_fetch_add(p, x, order); }
u32 __atomic_fetch_sub_4(u32 *p, u32 x, int order) { return __atomic_fetch_sub(p, x, order); }
u32 __atomic_fetch_and_4(u32 *p, u32 x, int order) { return __atomic_fetch_and(p, x, order); }
u32 __atomic_fetch_or_4(u32 *p, u32 x, int order) { return __atomic_fetch_or(p, x, order); }
u32 __atomic_fetch_xor_4(u32 *p, u32 x, int order) { return __atomic_fetch_xor(p, x, order); }
u32 __atomic_fetch_nand_4(u32 *p, u32 x, int order) { return __atomic_fetch_nand(p, x, order); }
_Bool __atomic_compare_exchange_4(u32 *p, u32 *expected, u32 x, int success, int failure) {
    return __atomic_compare_exchange_n(p, expected, x, 0, success, failure);
}

u64 __atomic_load_8(u64 *p, int order) { return __atomic_load_n(p, order); }
void __atomic_store_8(u64 *p, u64 x, int order) { __atomic_store_n(p, x, order); }
u64 __atomic_exchange_8(u64 *p, u64 x, int order) { return __atomic_exchange_n(p, x, order); }
u64 __atomic_fetch_add_8(u64 *p, u64 x, int order) { return __atomic_fetch_add(p, x, order); }
u64 __atomic_fetch_sub_8(u64 *p, u64 x, int order) { return __atomic_fetch_sub(p, x, order); }
u64 __atomic_fetch_and_8(u64 *p, u64 x, int order) { return __atomic_fetch_and(p, x, order); }
u64 __atomic_fetch_or_8(u64 *p, u64 x, int order) { return __atomic_fetch_or(p, x, order); }
u64 __atomic_fetch_xor_8(u64 *p, u64 x, int order) { return __atomic_fetch_xor(p, x, order); }
u64 __atomic_fetch_nand_8(u64 *p, u64 x, int order) { return __atomic_fetch_nand(p, x, order); }
_Bool __atomic_compare_exchange_8(u64 *p, u64 *expected, u64 x, int success, int failure) {
    return __atomic_compare_exchange_n(p, expected, x, 0, success, failure);
}
