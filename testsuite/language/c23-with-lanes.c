/* C23's forms with complex, atomic and vector types. */
#include "check.h"

typedef int pair [[gnu::vector_size(8)]];

constexpr _Complex double unit = 1.0i;
constexpr _Complex float root = 0.5 + 2 * unit;
constexpr pair steps = {1, 2}, twice = steps + steps;
static thread_local _Atomic _Complex float shared = root;
static _Atomic bool is_started;

[[gnu::constructor]] static void start(void) { is_started |= 2; }

static long long add(_Atomic long long, _Atomic char);
static long long add(_Atomic long long sum, _Atomic char step) { return sum += step; }

int main(void) {
    constexpr _Complex double square = unit * unit - root;
    auto product = shared *= unit;
    HAS_TYPE(&product, _Complex float *);
    CHECK(square == -1.5 - 2i && product == -2 + 0.5i && twice[1] == 4);
    CHECK(is_started && add(1LL << 32, 1) == 0x100000001 && !strcmp("\u0041", "A"));
    int count = -1;
    CHECK(__sync_fetch_and_add_4(&count, 3) == -1u && __atomic_load_4(&count, 5) == 2 && count == 2);
}
