//! Every warning that this crate gives. Where gcc has it too, the name is gcc's.

use cpu0_syntax::{Warning, WarningLevel};

macro_rules! warnings {
    ($($level:ident: $($constant:ident = $name:literal),*;)*) => {
        $($(pub(crate) const $constant: Warning = Warning::new($name, WarningLevel::$level);)*)*
    };
}

warnings! {
    Default:
        ATTRIBUTES = "attributes",
        DEPRECATED = "deprecated-declarations",
        DISCARDED_QUALIFIERS = "discarded-qualifiers",
        DISTINCT_POINTERS = "compare-distinct-pointer-types",
        DIVISION_BY_ZERO = "div-by-zero",
        EXCESS_INITIALIZERS = "excess-initializers",
        FORMAT = "format",
        IMPLICIT_FUNCTION = "implicit-function-declaration",
        IMPLICIT_INT = "implicit-int",
        INCOMPATIBLE_POINTERS = "incompatible-pointer-types",
        INT_CONVERSION = "int-conversion",
        ODD_DECLARATION = "declarations",
        OVERFLOW = "overflow",
        RETURN_LOCAL_ADDRESS = "return-local-addr",
        RETURN_MISMATCH = "return-mismatch",
        SHIFT_COUNT = "shift-count-overflow",
        SIZEOF_ARRAY_ARGUMENT = "sizeof-array-argument",
        SWITCH_RANGE = "switch-outside-range",
        UNUSED_RESULT = "unused-result",
        VARARGS = "varargs";
    All:
        ADDRESS = "address",
        ARRAY_BOUNDS = "array-bounds",
        FORMAT_EXTRA_ARGUMENTS = "format-extra-args",
        MAIN = "main",
        MAYBE_UNINITIALIZED = "maybe-uninitialized",
        PARENTHESES = "parentheses",
        POINTER_SIGN = "pointer-sign",
        RETURN_TYPE = "return-type",
        SWITCH = "switch",
        UNINITIALIZED = "uninitialized",
        UNUSED_BUT_SET = "unused-but-set-variable",
        UNUSED_FUNCTION = "unused-function",
        UNUSED_LABEL = "unused-label",
        UNUSED_VALUE = "unused-value",
        UNUSED_VARIABLE = "unused-variable";
    Extra:
        EMPTY_BODY = "empty-body",
        SIGN_COMPARE = "sign-compare",
        UNUSED_PARAMETER = "unused-parameter";
}
