//! What the compiler as a whole answers to `__has_attribute`, `__has_builtin` and `__has_feature`.

const ATTRIBUTES: &str = "aligned always_inline cold const deprecated fallthrough format hot malloc \
    noinline nonnull noreturn nothrow packed pure section unused used warn_unused_result weak";

const BUILTINS: &str = "alloca bswap16 bswap32 bswap64 choose_expr clz clzl clzll constant_p ctz ctzl \
    ctzll expect huge_val huge_valf inf inff nan nanf offsetof popcount popcountl popcountll trap \
    types_compatible_p unreachable va_arg va_copy va_end va_start";

const FEATURES: &str = "c_alignas c_alignof c_generic_selections c_static_assert";

pub fn has_attribute(name: &str) -> bool {
    is_listed(ATTRIBUTES, without_underscores(name))
}

pub fn has_builtin(name: &str) -> bool {
    name.strip_prefix("__builtin_").is_some_and(|name| is_listed(BUILTINS, name))
}

pub fn has_feature(name: &str) -> bool {
    is_listed(FEATURES, without_underscores(name))
}

/// `__packed__` is another way to write `packed`.
pub fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(name)
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|entry| entry == name)
}
