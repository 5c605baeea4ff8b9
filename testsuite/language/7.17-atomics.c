/* `_Atomic`, <stdatomic.h>, and the `__atomic_` and `__sync_` functions. */
#include "check.h"
#include <stdatomic.h>

struct pair { short x, y; };
struct big { int a[5]; };
STATIC(_Alignof(_Atomic struct pair) == 4 && _Alignof(_Atomic float _Complex) == 8);
STATIC(!__builtin_types_compatible_p(_Atomic int *, int *) && ATOMIC_INT_LOCK_FREE == 2);

static atomic_int counter = ATOMIC_VAR_INIT(5);
static _Atomic(long long) wide = 1LL << 40;
static int numbers[4], *_Atomic cursor = numbers;
static _Atomic struct big big;
HAS_TYPE(counter, int);
HAS_TYPE(&cursor, _Atomic(int *) *);

static int takes(_Atomic int n, _Atomic struct pair p) { return ++n + ((struct pair[]){p})[0].y; }

static void operators(void) {
    CHECK(counter++ == 5 && (counter *= 3) == 18 && (counter /= 2.5) == 7 && (counter = 1) == 1);
    CHECK((wide += 0xffffffff) == 0x100ffffffff && ++wide == 0x10100000000);
    CHECK(++cursor == numbers + 1 && (cursor += 2) == numbers + 3);
    _Atomic double real = 1.5;
    _Atomic float _Complex z = 1.0if;
    atomic_bool flag = 0;
    CHECK((real *= 3) == 4.5 && (z *= 2.0if) == -2 && z++ == -2 && z == -1 && (flag += 2) == 1);
    struct big copy = big = (struct big){{1, 2, 3, 4, 5}};
    copy = big;
    CHECK(copy.a[4] == 5 && takes(1, (struct pair){2, 3}) == 5);
}

static void standard(void) {
    atomic_uchar byte;
    atomic_init(&byte, 250);
    CHECK(atomic_fetch_add(&byte, 10) == 250 && atomic_fetch_sub(&byte, 1) == 4);
    CHECK(atomic_fetch_or(&byte, 8) == 3 && atomic_fetch_xor(&byte, 1) == 11);
    CHECK(atomic_fetch_and_explicit(&byte, 6, memory_order_relaxed) == 10 && atomic_load(&byte) == 2);
    long long expected = 0;
    atomic_store(&wide, -1);
    CHECK(!atomic_compare_exchange_strong(&wide, &expected, 7) && expected == -1);
    CHECK(atomic_compare_exchange_strong(&wide, &expected, 7) && atomic_exchange(&wide, 8) == 7);
    struct big old = {{0}}, new = {{9}};
    CHECK(!atomic_compare_exchange_strong(&big, &old, new) && old.a[2] == 3);
    CHECK(atomic_compare_exchange_strong(&big, &old, new) && atomic_exchange(&big, old).a[0] == 9);
    _Atomic float zero = 0.0f;
    CHECK(!atomic_compare_exchange_strong(&zero, &(float){-0.0f}, 1));
    atomic_flag lock = ATOMIC_FLAG_INIT;
    CHECK(!atomic_flag_test_and_set(&lock) && atomic_flag_test_and_set(&lock));
    atomic_flag_clear(&lock);
    atomic_thread_fence(memory_order_seq_cst);
    CHECK(!(atomic_flag_test_and_set)(&lock) && atomic_is_lock_free(&counter));
#ifdef __cpu0cc__ /* gcc's header counts bytes, against 7.17.7.5p3. */
    CHECK(atomic_fetch_sub(&cursor, 2) == numbers + 3 && cursor == numbers + 1);
#endif
}

static void builtins(void) {
    enum { ORDER = __ATOMIC_SEQ_CST };
    short n = 6, seen = 1;
    CHECK(__atomic_add_fetch(&n, 1, ORDER) == 7 && __atomic_fetch_nand(&n, 5, ORDER) == 7 && n == ~5);
    CHECK(!__atomic_compare_exchange_n(&n, &seen, 3, 0, ORDER, ORDER) && seen == ~5);
    __atomic_store_n(&n, 2, ORDER);
    CHECK(__atomic_exchange_n(&n, 4, ORDER) == 2 && __atomic_load_n(&n, ORDER) == 4);
    CHECK(__sync_fetch_and_or(&n, 1) == 4 && __sync_sub_and_fetch(&n, 2) == 3);
    CHECK(__sync_val_compare_and_swap(&n, 9, 1) == 3 && __sync_bool_compare_and_swap(&n, 3, 1));
    CHECK(__sync_lock_test_and_set(&n, 5) == 1);
    __sync_lock_release(&n);
    __sync_synchronize();
    int *p = numbers;
    CHECK(n == 0 && __atomic_add_fetch(&p, 4, ORDER) == numbers + 1);
    struct { char c[3]; } a = {"ab"}, b = {"cd"}, c;
    __atomic_exchange(&a, &b, &c, ORDER);
    CHECK(a.c[0] == 'c' && c.c[0] == 'a' && __atomic_compare_exchange(&a, &b, &c, 0, ORDER, ORDER));
    __atomic_load(&a, &b, ORDER);
    __atomic_store(&c, &b, ORDER);
    char flag = 0;
    CHECK(c.c[1] == 'b' && !__atomic_test_and_set(&flag, ORDER) && flag);
    __atomic_clear(&flag, ORDER);
    CHECK(!flag);
}

int main(void) {
    operators();
    standard();
    builtins();
}
