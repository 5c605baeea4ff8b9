/* Clang's extensions, which give vectors, wide integers, struct results, atomics, labels as values
   and the rarer intrinsics. It exits with the line of the first failure. */
#include <math.h>

#define CHECK(condition) if (!(condition)) return __LINE__
#define APART __attribute__((noinline))

typedef int words __attribute__((vector_size(16)));
typedef float reals __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(8)));
struct __attribute__((packed)) fields { unsigned long long a : 60, b : 50, c : 33; int d : 7; };

static volatile int one = 1;
_Thread_local int own = 4;
_Atomic int shared;
__fp16 small;

APART words scale(int addend, words a, words b) { return a * b + addend; }
APART reals halve(words a) { return __builtin_convertvector(a, reals) / 2; }
APART bytes greater(bytes a, bytes b) { return (bytes)(a > b) & a; }
APART _Complex double twice(_Complex double z) { return z + z; }
APART _Complex float opposite(_Complex float z) { return -z; }
APART _Complex int square(_Complex int z) { return z * z; }
APART _BitInt(100) mix(_BitInt(100) a, _BitInt(100) b) { return a * a / b; }
APART void change(struct fields *p) { p->b += 12345678901, p->d = -3; }
APART int order(int a, int b) { return a < b ? -1 : a > b; }

/* The optimiser turns this into a formula on more than 64 bits. */
APART unsigned long long sum_of_squares(unsigned long long end) {
    unsigned long long sum = 0;
    for (unsigned long long i = 0; i < end; i++)
        sum += i * i;
    return sum;
}

APART int is_odd(int n);
APART int is_even(int n) { if (!n) return 1; __attribute__((musttail)) return is_odd(n - 1); }
APART int is_odd(int n) { if (!n) return 0; __attribute__((musttail)) return is_even(n - 1); }

APART int jump(int index) {
    static const int distances[] = {&&first - &&first, &&second - &&first};
    goto *(&&first + distances[index]);
first:
    return 10;
second:
    return 20;
}

int main(void) {
    words sums = scale(one, (words){1, 2, 3, one}, (words){5, 6, 7, 8});
    sums = __builtin_shufflevector(sums, sums, 3, 2, 1, 0);
    CHECK(sums[0] == 9 && sums[one] == 22 && halve(sums)[2] == 6.5);
    bytes kept = greater((bytes){1, 200, 3, one}, (bytes){0, 100, 9});
    CHECK(kept[2] == 0 && __builtin_reduce_max(kept) == 200);

    double real = 2.75 * one, whole;
    CHECK(__imag__ twice(__builtin_complex(1.0, real)) == 5.5);
    CHECK(__imag__ opposite(__builtin_complex((float)real, 1.f)) == -1);
    CHECK(__imag__ square(one + 3i) == 6);

    _BitInt(100) wide = mix((_BitInt(100))one << 45, -77);
    CHECK(wide >> 64 == -871544 && (double)(wide * -77) == 0x1p90);
    CHECK(sum_of_squares(one * 1000) == 332833500);
    struct fields fields = {1, 2, 3, 4};
    change(&fields);
    CHECK(fields.a == 1 && fields.b == 12345678903 && fields.c == 3 && fields.d == -3);
    long long product;
    CHECK(!__builtin_mul_overflow((unsigned long long)one << 62, -2LL * one, &product));

    int exponent = 1;
    shared += 5;
    own += shared++;
    CHECK(own == 9 && shared == 6 && __sync_nand_and_fetch(&exponent, 3) == -2);
    CHECK(is_even(100 * one) && jump(one) == 20 && order(one, 5) == -1);

    _Alignas(8) char buffer[16];
    CHECK(__builtin_align_down(buffer + 11 * one, 8) == buffer + 8);
    small = real / 7;
    CHECK(small == 0x1.924p-2 && modf(real, &whole) == 0.75 && whole == 2);
    CHECK(frexp(real, &exponent) == 0.6875 && pow(2, one) == 2 && __builtin_isnormal(real));
    return 0;
}
