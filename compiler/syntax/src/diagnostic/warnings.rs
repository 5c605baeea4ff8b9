//! Every warning of the front end. Where gcc has it too, the name is gcc's.

/// Which option turns a warning on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Level {
    Always,
    /// `-Wall`
    All,
    /// `-Wextra`
    Extra,
    /// Only its own `-Wname`, or that of its group.
    OnRequest,
}

/// A kind of warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warning {
    /// As in `-Wname` and `-Wno-name`.
    pub name: &'static str,
    /// A name that covers it too, as `-Wno-unused` covers `unused-variable`.
    pub(super) group: Option<&'static str>,
    pub(super) level: Level,
    /// The standard requires a message: `-pedantic` shows it, and `-pedantic-errors` makes it an error.
    pub(super) is_required: bool,
}

impl Warning {
    /// For a warning that the standard requires in some cases only, or in some of its editions.
    #[must_use]
    pub const fn required_if(self, is_required: bool) -> Warning {
        Warning { is_required, ..self }
    }
}

macro_rules! warnings {
    ($($level:ident, required = $is_required:literal: $($constant:ident = $name:literal $(in $group:literal)?),*;)*) => {
        $($(pub const $constant: Warning = Warning {
            name: $name,
            group: [$(Some($group),)? None][0],
            level: Level::$level,
            is_required: $is_required,
        };)*)*

        pub(super) const ALL: &[Warning] = &[$($($constant,)*)*];
    };
}

/// What is an error under `-std=c23`, as in gcc 15, unless an option says otherwise.
pub(super) const ERRORS_IN_C23: [Warning; 5] =
    [IMPLICIT_FUNCTION, IMPLICIT_INT, INCOMPATIBLE_POINTERS, INT_CONVERSION, RETURN_MISMATCH];

warnings! {
    Always, required = true:
        DISCARDED_QUALIFIERS = "discarded-qualifiers",
        DISTINCT_POINTERS = "compare-distinct-pointer-types",
        EXCESS_INITIALIZERS = "excess-initializers",
        EXTRA_TOKENS = "endif-labels",
        IMPLICIT_FUNCTION = "implicit-function-declaration" in "implicit",
        IMPLICIT_INT = "implicit-int" in "implicit",
        INCOMPATIBLE_POINTERS = "incompatible-pointer-types",
        INT_CONVERSION = "int-conversion",
        MACRO_REDEFINED = "macro-redefined",
        MISSING_SEMICOLON = "missing-semicolon",
        ODD_DECLARATION = "declarations",
        RETURN_MISMATCH = "return-mismatch" in "return-type",
        UNKNOWN_ESCAPE = "unknown-escape-sequence";
    Always, required = false:
        ATTRIBUTES = "attributes",
        DELAY_SLOT = "delay-slot",
        DEPRECATED = "deprecated-declarations",
        DIVISION_BY_ZERO = "div-by-zero",
        FORMAT = "format",
        MULTICHAR = "multichar",
        OVERFLOW = "overflow",
        PRAGMAS = "pragmas",
        PRAGMA_MESSAGE = "pragma-messages",
        RETURN_LOCAL_ADDRESS = "return-local-addr",
        SHIFT_COUNT = "shift-count-overflow",
        SIZEOF_ARRAY_ARGUMENT = "sizeof-array-argument",
        SWITCH_RANGE = "switch-outside-range",
        UNUSED_RESULT = "unused-result" in "unused",
        USER_WARNING = "cpp",
        VARARGS = "varargs";
    All, required = true:
        MAIN = "main",
        POINTER_SIGN = "pointer-sign";
    All, required = false:
        ADDRESS = "address",
        ARRAY_BOUNDS = "array-bounds",
        FORMAT_EXTRA_ARGUMENTS = "format-extra-args" in "format",
        MAYBE_UNINITIALIZED = "maybe-uninitialized" in "uninitialized",
        PARENTHESES = "parentheses",
        RETURN_TYPE = "return-type",
        SWITCH = "switch",
        UNINITIALIZED = "uninitialized",
        UNKNOWN_PRAGMA = "unknown-pragmas",
        UNUSED_BUT_SET = "unused-but-set-variable" in "unused",
        UNUSED_FUNCTION = "unused-function" in "unused",
        UNUSED_LABEL = "unused-label" in "unused",
        UNUSED_VALUE = "unused-value" in "unused",
        UNUSED_VARIABLE = "unused-variable" in "unused";
    Extra, required = false:
        EMPTY_BODY = "empty-body",
        SIGN_COMPARE = "sign-compare",
        UNUSED_PARAMETER = "unused-parameter";
    OnRequest, required = true:
        PEDANTIC = "pedantic",
        POINTER_ARITHMETIC = "pointer-arith",
        VARIADIC_MACROS = "variadic-macros";
    OnRequest, required = false:
        CAST_ALIGNMENT = "cast-align",
        CAST_QUALIFIERS = "cast-qual",
        CONVERSION = "conversion",
        FLOAT_CONVERSION = "float-conversion" in "conversion",
        FLOAT_EQUAL = "float-equal",
        FORMAT_NONLITERAL = "format-nonliteral" in "format=2",
        FORMAT_SECURITY = "format-security" in "format=2",
        LATE_DECLARATION = "declaration-after-statement",
        LONG_LONG = "long-long",
        MISSING_DECLARATION = "missing-declarations",
        MISSING_PROTOTYPE = "missing-prototypes",
        NESTED_EXTERN = "nested-externs",
        OLD_STYLE_DEFINITION = "old-style-definition",
        REDUNDANT_DECLARATION = "redundant-decls",
        SHADOW = "shadow",
        SIGN_CONVERSION = "sign-conversion" in "conversion",
        STRICT_PROTOTYPES = "strict-prototypes",
        SWITCH_DEFAULT = "switch-default",
        SWITCH_ENUM = "switch-enum",
        UNDEFINED_MACRO = "undef",
        VARIABLE_ARRAY = "vla",
        WRITE_STRINGS = "write-strings";
}
