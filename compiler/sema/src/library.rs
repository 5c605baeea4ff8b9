//! What the compiler knows of the C library without its headers.

use cpu0_ir::{Attributes, Effects};

use crate::types::{Qualifiers, Signature, Type, Types};

/// Functions by signature: a letter for the result, one for each parameter, and `.` for `...`.
const FUNCTIONS: &[(&str, &str)] = &[
    ("v", "abort"),
    ("vi", "exit _Exit _exit"),
    ("vp", "free"),
    ("ii", "abs putchar isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct"),
    ("ii", "isspace isupper isxdigit tolower toupper"),
    ("ll", "labs"),
    ("LL", "llabs"),
    ("pz", "malloc alloca"),
    ("pzz", "calloc aligned_alloc"),
    ("ppz", "realloc"),
    ("ppPz", "memcpy memmove"),
    ("ppiz", "memset"),
    ("pPiz", "memchr"),
    ("iPPz", "memcmp"),
    ("zS", "strlen"),
    ("zSS", "strspn strcspn"),
    ("iSS", "strcmp"),
    ("iSSz", "strncmp"),
    ("sS", "strdup"),
    ("ssS", "strcpy strcat stpcpy"),
    ("ssSz", "strncpy strncat"),
    ("sSi", "strchr strrchr"),
    ("sSS", "strstr strpbrk"),
    ("iS", "puts"),
    ("iS.", "printf scanf"),
    ("isS.", "sprintf"),
    ("iSS.", "sscanf"),
    ("ipS.", "fprintf fscanf"),
    ("iszS.", "snprintf"),
    ("iSp", "vprintf"),
    ("isSp", "vsprintf"),
    ("iszSp", "vsnprintf"),
];

/// The same for <math.h> and <complex.h>, where each also has a form with `f` and one with `l`.
const MATHEMATICS: &[(&str, &str)] = &[
    ("dd", "acos acosh asin asinh atan atanh cos cosh sin sinh tan tanh"),
    ("dd", "cbrt erf erfc exp exp2 expm1 lgamma log log10 log1p log2 logb sqrt tgamma"),
    ("dd", "ceil fabs floor nearbyint rint round trunc"),
    ("ddd", "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"),
    ("dddd", "fma"),
    ("ddi", "ldexp scalbn"),
    ("ddp", "frexp modf"),
    ("dS", "nan"),
    ("ld", "lrint lround"),
    ("Ld", "llrint llround"),
    ("dc", "cabs carg cimag creal"),
    ("cc", "cacos cacosh casin casinh catan catanh ccos ccosh csin csinh ctan ctanh"),
    ("cc", "cexp clog conj cproj csqrt"),
    ("ccc", "cpow"),
];

/// The heading of the row of a table that lists a name.
pub(crate) fn heading_of(table: &[(&'static str, &str)], name: &str) -> Option<&'static str> {
    let row = table.iter().find(|(_, names)| names.split(' ').any(|known| known == name));
    row.map(|&(heading, _)| heading)
}

pub(crate) fn signature(name: &str, types: &mut Types) -> Option<Signature> {
    let variants = [("", Type::DOUBLE), ("f", Type::FLOAT), ("l", Type::LONG_DOUBLE)];
    let variant = |(suffix, ty)| Some((heading_of(MATHEMATICS, name.strip_suffix(suffix)?)?, ty));
    let (code, floating) = match heading_of(FUNCTIONS, name) {
        Some(code) => (code, Type::DOUBLE),
        None => variants.into_iter().find_map(variant)?,
    };
    let complex = types.complex_of(floating);
    let mut pointer_to_const = |target| {
        let target = types.qualified(target, Qualifiers::CONST);
        types.pointer_to(target)
    };
    let mut listed = code.trim_end_matches('.').chars().map(|letter| match letter {
        'v' => Type::VOID,
        'i' => Type::INT,
        'l' => Type::LONG,
        'L' => Type::LONG_LONG,
        'z' => Type::SIZE,
        'd' => floating,
        'c' => complex,
        'p' => Type::VOID_POINTER,
        's' => Type::CHAR_POINTER,
        'P' => pointer_to_const(Type::VOID),
        'S' => pointer_to_const(Type::CHAR),
        _ => unreachable!("the tables use no other letter"),
    });
    Some(Signature {
        result: listed.next()?,
        parameters: listed.collect(),
        variadic: code.ends_with('.'),
        has_prototype: true,
    })
}

/// Adds what the standard promises of a function, whatever its declaration says.
pub(crate) fn add_attributes(name: &str, freestanding: bool, attributes: &mut Attributes) {
    match name {
        // To miss this would be to miscompile, so it holds even without a library.
        "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp" => attributes.returns_twice = true,
        _ if freestanding => {}
        "abort" | "exit" | "_Exit" | "_exit" | "quick_exit" | "longjmp" => {
            attributes.no_return = true
        }
        "memchr" | "memcmp" | "strchr" | "strcmp" | "strcspn" | "strlen" | "strncmp"
        | "strpbrk" | "strrchr" | "strspn" | "strstr" => {
            attributes.effects = attributes.effects.min(Effects::Reads)
        }
        _ => {}
    }
}
