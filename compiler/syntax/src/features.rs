//! What the compiler as a whole answers to `__has_attribute`, `__has_builtin` and `__has_feature`.

const ATTRIBUTES: &str = "aligned always_inline cleanup cold common const deprecated fallthrough \
    format gnu_inline hot interrupt malloc may_alias mode noinline nonnull noreturn nothrow packed pure \
    returns_twice section unused used vector_size warn_unused_result weak \
    alias constructor destructor naked";

const BUILTINS: &str = "abs add_overflow alloca assume_aligned bswap16 bswap32 bswap64 choose_expr \
    classify_type clz clzl clzll constant_p copysign ctz ctzl ctzll expect fabs ffs ffsl ffsll fpclassify huge_val \
    huge_valf inf inff isfinite isinf isnan isnormal memcmp memcpy memmove memset mul_overflow nan \
    nanf object_size offsetof parity parityl parityll popcount popcountl popcountll prefetch signbit \
    strlen sub_overflow trap types_compatible_p unreachable va_arg va_copy va_end va_start \
    cpu0_gcd dwarf_cfa eh_return extract_return_addr frame_address return_address";

const LANE_BUILTINS: &str = "cimag complex conj convertvector creal shuffle shufflevector";

const ATOMIC_BUILTINS: &str = "always_lock_free clear compare_exchange compare_exchange_n exchange \
    exchange_n is_lock_free load load_n signal_fence store store_n test_and_set thread_fence \
    add_fetch and_fetch nand_fetch or_fetch sub_fetch xor_fetch \
    fetch_add fetch_and fetch_nand fetch_or fetch_sub fetch_xor";

const SYNC_BUILTINS: &str = "bool_compare_and_swap lock_release lock_test_and_set synchronize \
    val_compare_and_swap add_and_fetch and_and_fetch nand_and_fetch or_and_fetch sub_and_fetch \
    xor_and_fetch fetch_and_add fetch_and_and fetch_and_nand fetch_and_or fetch_and_sub fetch_and_xor";

const FEATURES: &str =
    "c_alignas c_alignof c_atomic c_generic_selections c_static_assert c_thread_local";

pub fn has_attribute(name: &str) -> bool {
    is_listed(ATTRIBUTES, without_underscores(name))
}

/// One that C23 lets stand in `[[ ]]` without a prefix.
pub fn is_standard_attribute(name: &str) -> bool {
    const NAMES: &str =
        "_Noreturn deprecated fallthrough maybe_unused nodiscard noreturn reproducible unsequenced";
    is_listed(NAMES, without_underscores(name))
}

/// The value of a macro that C23 adds to `<limits.h>` or `<stdint.h>`. Older programs have names
/// like `CHAR_WIDTH` of their own, so by default these are no macros, but what an unknown name means.
pub fn new_limit(name: &str) -> Option<u32> {
    const WIDTHS: [(u32, &str); 5] = [
        (1, "BOOL"),
        (8, "CHAR SCHAR UCHAR INT8 INT_LEAST8 INT_FAST8"),
        (16, "SHRT USHRT INT16 INT_LEAST16"),
        (
            32,
            "INT LONG ULONG INT32 INT_LEAST32 INT_FAST16 INT_FAST32 INTPTR PTRDIFF SIG_ATOMIC SIZE WCHAR WINT",
        ),
        (64, "LLONG ULLONG INT64 INT_LEAST64 INT_FAST64 INTMAX"),
    ];
    let Some(ty) = name.strip_suffix("_WIDTH") else { return (name == "BOOL_MAX").then_some(1) };
    let ty = if ty.starts_with("UINT") { &ty[1..] } else { ty };
    WIDTHS.iter().find(|(_, types)| is_listed(types, ty)).map(|&(width, _)| width)
}

pub fn has_builtin(name: &str) -> bool {
    let families = [
        ("__builtin_", BUILTINS),
        ("__builtin_", LANE_BUILTINS),
        ("__atomic_", ATOMIC_BUILTINS),
        ("__sync_", SYNC_BUILTINS),
    ];
    families
        .iter()
        .any(|(prefix, list)| name.strip_prefix(prefix).is_some_and(|name| is_listed(list, name)))
}

pub fn has_feature(name: &str) -> bool {
    is_listed(FEATURES, without_underscores(name))
}

/// Whether an option of `#pragma GCC optimize` or of the attribute `optimize` changes what a program
/// means. The others only tune gcc, and can be ignored.
pub fn changes_meaning(option: &str) -> bool {
    const OPTIONS: &str = "no-strict-aliasing no-optimize-sibling-calls pack-struct short-enums \
        single-precision-constant stack-protector trapv";
    OPTIONS
        .split(' ')
        .any(|known| option.contains(known) && !option.contains(&format!("no-{known}")))
}

/// `__packed__` is another way to write `packed`.
pub fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(name)
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|entry| entry == name)
}
