/* What the corpus lacks: floats, variadic calls, structs by value, bit-fields, arrays of variable
   length and the built-ins that become intrinsics. It exits with the line of the first failure. */
#define CHECK(condition) if (!(condition)) return __LINE__

struct tiny { char a, b, c; };
struct big { int words[20]; double real; };
struct fields { unsigned low : 3; int middle : 17; long long wide : 33; } __attribute__((packed));

static volatile int one = 1;

__attribute__((noinline)) double sum(int count, ...) {
    __builtin_va_list list, copy;
    __builtin_va_start(list, count);
    __builtin_va_copy(copy, list);
    double total = __builtin_va_arg(copy, int);
    while (--count)
        total += __builtin_va_arg(copy, double);
    __builtin_va_end(list);
    return total;
}

__attribute__((noinline)) struct big grow(struct tiny by, long long more, struct big value) {
    value.words[19] += by.a + by.c + (int)(more >> 32);
    value.real *= by.b;
    return value;
}

__attribute__((noinline)) int last_of(int count) {
    int numbers[count];
    for (int i = 0; i < count; i++)
        numbers[i] = i * i;
    __builtin_memmove(numbers + 1, numbers, (count - 1) * sizeof(int));
    return numbers[count - 1];
}

int main(void) {
    CHECK(sum(3, one, 0.5, 0.25f * one) == 1.75);
    struct big before = {{[19] = one}, 1.5};
    struct big after = grow((struct tiny){1, 2, 3}, 5LL << 32, before);
    CHECK(after.words[19] == 10 && after.real == 3 && before.words[19] == 1);
    CHECK(last_of(5 * one) == 9);

    static volatile struct fields fields;
    fields.low = 9 * one, fields.middle = -one, fields.wide = -5 * one;
    CHECK(fields.low == 1 && fields.middle == -1 && fields.wide == -5);

    float nothing = one - 1, not_a_number = nothing / nothing;
    CHECK(!(not_a_number < 1) && !(not_a_number >= 1) && not_a_number != not_a_number);
    CHECK(__builtin_fabs(-2.5 * one) == 2.5 && (unsigned)(3e9 * one) == 3000000000u);

    int small;
    long long wide;
    CHECK(__builtin_add_overflow(0x7fffffff, one, &small) && !__builtin_sub_overflow(0, one, &small));
    CHECK(__builtin_mul_overflow(65536 * one, 32768, &small) && !__builtin_mul_overflow(-65536 * one, 32768, &small));
    CHECK(!__builtin_sub_overflow(-0x7fffffffffffffffLL, (long long)one, &wide));
    unsigned bits = 0x12345678u * one;
    CHECK(__builtin_bswap32(bits) == 0x78563412 && __builtin_popcount(bits) == 13);
    CHECK(__builtin_clz(bits) == 3 && __builtin_ctzll((unsigned long long)bits << 32) == 35);
    CHECK((bits << 4 * one | bits >> (32 - 4 * one)) == 0x23456781);
    return 0;
}
