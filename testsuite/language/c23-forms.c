/* C23 without any option. `c23-strict.c` compiles this again under -std=c23. */
#include <assert.h>
#include <limits.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "check.h"

/* Keywords and constants. */
static_assert(true && !false);
static_assert(sizeof(bool) == 1 && alignof(long long) == 8, "sizes");
HAS_TYPE(true, bool);
HAS_TYPE(u8'a', unsigned char);
STATIC(1'000'000 == 1000000 && 0b1010'1010 == 0xA'A && 0'17 == 15 && u8'\xff' == 255);
STATIC(INT_WIDTH == 32 && ULLONG_WIDTH == 64 && UINT_LEAST16_WIDTH == 16 && BOOL_WIDTH == 1);
#if !true || false || 1'0 != 10 || LONG_WIDTH != 32
#error "the preprocessor knows them too"
#endif
alignas(16) static char aligned;
static char alignas(8) also_aligned;
thread_local int own = 3;
static __thread int own_zero;
extern _Thread_local int own;

/* nullptr */
HAS_TYPE(nullptr, nullptr_t);
STATIC(sizeof(nullptr_t) == sizeof(void *) && _Generic(nullptr, void *: 0, default: 1));
static int *none = nullptr;
static nullptr_t pass(nullptr_t value) { return value; }

static void null_pointers(void) {
    nullptr_t null = 0, other = {};
    int x, *p = &x;
    void (*function)(void) = null;
    bool truth = null;
    CHECK(!none && !function && !truth && !null && null == other && null == 0 && p != null);
    CHECK((LATE(0) ? p : nullptr) == nullptr && (int *)pass(nullptr) == NULL && !(bool)nullptr);
    HAS_TYPE(1 ? nullptr : p, int *);
}

/* constexpr */
constexpr int size = 2 + 1;
constexpr double half = 0.5;
constexpr struct point { int x, y; signed bits : 5; } origin = {1, 2, -3}, copy = origin;
constexpr char text[] = "abc";
constexpr int *nowhere = nullptr;
static int sized[size * copy.y];
enum { from_member = origin.bits, from_literal = (constexpr int){7} };
STATIC(COUNT(sized) == 6 && from_member == -3 && from_literal == 7);
HAS_TYPE(&size, const int *);

static void constants(void) {
    constexpr auto local = size + 1;
    constexpr struct point near = {.y = local}, same = near;
    static constexpr unsigned char byte = 255;
    static double twice = half * 2 + same.y;
    int array[same.y] = {1, 2, 3, 4};
    const int *address = &local;
    switch (LATE(4)) {
    case local: CHECK(*address == 4 && array[3] == 4 && twice == 5 && byte == 255); break;
    default: CHECK(0);
    }
    CHECK(text[LATE(1)] == 'b' && !nowhere && LATE(&same)->y == 4);
}

/* Inference. */
auto at_file_scope = 1.5f;
HAS_TYPE(at_file_scope, float);

static void inference(void) {
    const volatile short qualified = 1;
    auto real = 1.5;
    auto decayed = "ab";
    const auto fixed = qualified;
    static auto kept = 1ull;
    auto int plain = 2;
    typeof_unqual(qualified) copy = 2;
    typeof(qualified) *pointer = &qualified;
    HAS_TYPE(decayed, char *);
    HAS_TYPE(&fixed, const short *);
    HAS_TYPE(&copy, short *);
    for (auto i = 0u; i < 2; i++) kept += i;
    CHECK(real == 1.5 && kept == 2 && plain == *pointer + 1);
}

/* Enumerations. */
enum small : unsigned char;
static enum small early;
enum small : unsigned char { low, high = 255 };
enum flag : bool { off, on };
enum : int64_t { wide = 1 };
enum counted { last_int = INT_MAX, beyond };
struct fields { enum small : 3; enum small named : 8; enum : short { inner = -1 } own; };
STATIC(sizeof(enum small) == 1 && sizeof wide == 8 && sizeof inner == 2 && beyond == 0x80000000);
HAS_TYPE(high, enum small);
HAS_TYPE(high, unsigned char);

/* Attributes. */
[[maybe_unused]];
[[nodiscard("why")]] [[gnu::noinline, __gnu__::__const__]] static int one(void) { return 1; }
[[noreturn]] void stop(void);
struct [[gnu::packed]] packed { char c; [[maybe_unused]] int i, j [[gnu::aligned(1)]]; };
enum [[deprecated]] old { gone [[deprecated("why")]] = 1 };
[[gnu::aligned(32)]] static char first, second;
static int [[]] *[[]] everywhere [[maybe_unused]] [2] [[]];
static int square([[maybe_unused]] int n, int, char *[[]]) [[]] { return n * n; }
STATIC(sizeof(struct packed) == 9);
#if __has_c_attribute(nodiscard) < 202003 || !__has_c_attribute(gnu::packed) || __has_c_attribute(no)
#error "the attributes are known"
#endif

static void attributes(void) {
    int count = 0;
    [[gnu::aligned(16)]] char local = 0;
    switch (one()) {
    case 1: count++; [[fallthrough]];
    [[]] case 2: [[]] count++;
    }
    for ([[maybe_unused]] int i = 0; i < 2; i++) [[]] count++;
    if (count) [[]] { count++; }
    [[maybe_unused]] label: int after = square(count, 0, nullptr);
    CHECK(after == 25 && (uintptr_t)LATE(&local) % 16 == 0);
    CHECK(((uintptr_t)LATE(&first) | (uintptr_t)LATE(&second)) % 32 == 0);
}

/* Functions. */
static int sum(...) {
    va_list list;
    va_start(list);
    int total = 0;
    for (int count = va_arg(list, int); count--;) total += va_arg(list, int);
    CHECK(va_arg(list, char *) == NULL);
    va_end(list);
    return total;
}

static int *counter(void) { return &(static int){0}; }

static int sign(int n) {
    if (n) return n < 0 ? -1 : 1;
    unreachable();
}

/* A tag may be defined again. */
#define PAIR(T) struct pair_##T { T first, second; struct pair_##T *next; }
PAIR(int);
PAIR(int) defined_again;
enum twice { a, b };
enum twice { b = 1, a = 0 };
static int add(PAIR(short) pair) { return pair.first + pair.second; }

static void objects(int n) {
    PAIR(short) pair = {3, 4};
    PAIR(int) inner = defined_again, *pointer = &defined_again;
    int scalar = {}, array[n] = {};
    struct point nested = {{}, 2};
    ++*counter(), ++*counter();
    CHECK(add(pair) == 7 && !inner.first && !pointer->next && *counter() == 2);
    CHECK(!scalar && !array[0] && !array[n - 1] && nested.y == 2 && (register int){5} == 5);
    assert((struct point){1, 2}.y == 2);
}

/* #embed: this file starts with a comment. */
static const unsigned char self[] = {
#embed __FILE__ suffix(, 0)
};
static const struct { char start[300]; short next[20]; int last; } mixed = {
#embed __FILE__ limit(300 + 20) suffix(, -1)
};
#if __has_embed("no such file") || __has_embed(__FILE__ limit(0)) != __STDC_EMBED_EMPTY__ ||       \
    __has_embed(__FILE__ other::parameter(1)) || __has_embed(__FILE__) != __STDC_EMBED_FOUND__
#error "'__has_embed' has three answers"
#endif

static void embedding(void) {
    char local[] = {
#embed __FILE__ __limit__(400) prefix('<', ) if_empty(0)
    };
    int total = sum(300,
#embed __FILE__ limit(300)
                    , nullptr);
    int empty =
#embed __FILE__ limit(0) prefix(1 +) if_empty(7)
        ;
    for (int i = 0; i < 300; i++) total -= self[i];
    CHECK(!memcmp(self, "/* C23", 6) && strlen((const char *)self) + 1 == sizeof self);
    CHECK(sizeof local == 401 && !memcmp(local + 1, self, 400) && !memcmp(mixed.start, self, 300));
    CHECK(mixed.next[19] == self[319] && mixed.last == -1 && total == 0 && empty == 7);
}

int main() {
    null_pointers();
    constants();
    inference();
    attributes();
    objects(LATE(9));
    embedding();
    CHECK(sum(2, 3, 4, nullptr) == 7 && sign(LATE(-4)) == -1 && 1'0.2'5e0'1 == 102.5);
    CHECK(own++ == 3 && !own_zero && !early && (enum flag)LATE(256) == on);
    CHECK((uintptr_t)LATE(&aligned) % 16 == 0 && (uintptr_t)LATE(&also_aligned) % 8 == 0);
}
