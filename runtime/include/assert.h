/* C11 7.2: diagnostics. Each inclusion looks at NDEBUG afresh. */
#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition)                                                                          \
    ((condition) ? (void)0 : __assertion_failed(#condition, __FILE__, __LINE__, __func__))
#endif

#define static_assert _Static_assert

_Noreturn void __assertion_failed(const char *, const char *, int, const char *);
