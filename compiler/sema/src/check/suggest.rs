//! Hints for names that are not declared: a similar name, or the header that declares it.

/// A hint that names the candidate of which `wanted` may be a slip. Reserved names are left out.
pub(super) fn similar<'a>(
    wanted: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let candidates = candidates
        .filter(|&name| name != wanted && (wanted.starts_with("__") || !name.starts_with("__")));
    cpu0_text::closest(wanted, candidates).map(|name| format!("did you mean '{name}'?"))
}

/// The names that beginners most often use without their header.
pub(super) const HEADERS: &[(&str, &str)] = &[
    ("assert.h", "assert static_assert"),
    ("complex.h", "cabs carg cexp cimag conj cpow creal csqrt CMPLX"),
    ("ctype.h", "isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct"),
    ("ctype.h", "isspace isupper isxdigit tolower toupper"),
    ("errno.h", "errno EDOM ERANGE EINVAL ENOMEM"),
    ("float.h", "DBL_EPSILON DBL_MAX DBL_MIN FLT_EPSILON FLT_MAX FLT_MIN"),
    ("limits.h", "CHAR_BIT CHAR_MAX CHAR_MIN INT_MAX INT_MIN LLONG_MAX LLONG_MIN LONG_MAX"),
    ("limits.h", "LONG_MIN SHRT_MAX SHRT_MIN UCHAR_MAX UINT_MAX ULLONG_MAX ULONG_MAX USHRT_MAX"),
    ("math.h", "acos asin atan atan2 cbrt ceil cos cosh exp fabs floor fmax fmin fmod frexp"),
    ("math.h", "hypot isinf isnan ldexp log log10 log2 modf pow round sin sinh sqrt tan tanh"),
    ("math.h", "trunc HUGE_VAL INFINITY M_PI NAN"),
    ("setjmp.h", "jmp_buf longjmp setjmp"),
    ("signal.h", "raise signal SIGABRT SIGINT"),
    ("stdarg.h", "va_arg va_copy va_end va_list va_start"),
    ("stdatomic.h", "atomic_exchange atomic_fetch_add atomic_int atomic_load atomic_store"),
    ("stdbool.h", "bool false true"),
    ("stddef.h", "NULL offsetof ptrdiff_t size_t wchar_t"),
    ("stdint.h", "int8_t int16_t int32_t int64_t intptr_t"),
    ("stdint.h", "uint8_t uint16_t uint32_t uint64_t uintptr_t"),
    ("stdint.h", "INT32_MAX INT32_MIN INT64_MAX INT64_MIN SIZE_MAX UINT32_MAX UINT64_MAX"),
    ("stdio.h", "EOF FILE fclose feof fflush fgetc fgets fopen fprintf fputc fputs fread fscanf"),
    ("stdio.h", "fseek ftell fwrite getc getchar perror printf putc putchar puts scanf snprintf"),
    ("stdio.h", "sprintf sscanf stderr stdin stdout ungetc vfprintf vprintf vsnprintf"),
    ("stdlib.h", "EXIT_FAILURE EXIT_SUCCESS RAND_MAX abort abs atexit atof atoi atol bsearch"),
    ("stdlib.h", "calloc exit free getenv labs malloc qsort rand realloc srand"),
    ("stdlib.h", "strtod strtol strtoul"),
    ("string.h", "memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy strdup"),
    ("string.h", "strerror strlen strncat strncmp strncpy strrchr strstr strtok"),
    ("time.h", "CLOCKS_PER_SEC clock clock_t difftime time time_t"),
];
