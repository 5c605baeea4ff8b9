/* C11 7.2: diagnostics. Each inclusion looks at NDEBUG afresh. */
#include <internal/edition.h>

#undef assert
#if defined NDEBUG && defined __C23_VISIBLE
#define assert(...) ((void)0)
#elif defined NDEBUG
#define assert(condition) ((void)0)
#elif defined __C23_VISIBLE
/* The condition may hold commas within braces. The built-in refuses a second argument. */
#define assert(...)                                                                                \
    (__builtin_choose_expr(1, __VA_ARGS__, 0)                                                      \
         ? (void)0                                                                                 \
         : __assertion_failed(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#else
#define assert(condition)                                                                          \
    ((condition) ? (void)0 : __assertion_failed(#condition, __FILE__, __LINE__, __func__))
#endif

#ifdef __C23_ONLY
#define __STDC_VERSION_ASSERT_H__ 202311L
#elif !defined __cplusplus
#define static_assert _Static_assert
#endif

_Noreturn void __assertion_failed(const char *, const char *, int, const char *);
