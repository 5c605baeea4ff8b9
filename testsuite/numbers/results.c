// Results of several parts. One front end compiles this with -DCALLEE, and the other without.
int puts(const char *), memcmp(const void *, const void *, __SIZE_TYPE__);

#define VECTOR(type, size) __typeof__(type __attribute__((vector_size(size))))
#define TYPES(each)                                                                                \
    each(a, _Complex char) each(b, _Complex short) each(c, _Complex int) each(d, _Complex float)   \
    each(e, _Complex double) each(f, _Complex long long) each(g, VECTOR(char, 1))                  \
    each(h, VECTOR(char, 2)) each(i, VECTOR(short, 4)) each(j, VECTOR(char, 8))                    \
    each(k, VECTOR(int, 16)) each(l, VECTOR(int, 32)) each(m, VECTOR(float, 8)) each(n, VECTOR(double, 16))

// The arguments are such as need padding.
#define HEADING(name, type) type name##_odd(int one, type value, double half)
#define OTHER_HEADING(name, type) type name##_even(type value, long long two)

#ifdef CALLEE
#define DEFINE(name, type)                                                                         \
    HEADING(name, type) { return one == 1 && half == 0.5 ? value : value - value; }                \
    OTHER_HEADING(name, type) { return two == 2 ? value : value - value; }
TYPES(DEFINE)
#else
#define DECLARE(name, type) HEADING(name, type); OTHER_HEADING(name, type);
#define CHECK(name, type)                                                                          \
    type name##_sent, name##_back;                                                                 \
    __builtin_memcpy(&name##_sent, "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345", sizeof(type));              \
    name##_back = name##_even(name##_odd(1, name##_sent, 0.5), 2);                                 \
    if (memcmp(&name##_sent, &name##_back, sizeof(type))) puts(#type);
TYPES(DECLARE)
int main(void) { TYPES(CHECK) puts("done"); }
#endif
