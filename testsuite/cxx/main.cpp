// The C++ runtime and headers. Under QEMU, g++ for MIPS must print the same.
#include "shared.h"
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <new>
#include <stdbool.h>
#include <typeinfo>
#include <utility>

using std::printf;

// Every class of a hierarchy is cast to every other, from each path that leads to it.
struct A { int a; virtual ~A() {} };
struct B : virtual A { int b; };
struct C : virtual A { int c; };
struct Diamond : B, C {};
struct Left : A {};
struct Right : A {};
struct Side { virtual ~Side() {} };
struct Twice : Left, Right, Side {};
struct Hidden : private Left, Side { A *inner() { return this; } };
struct B1 : B {};
struct B2 : B {};
struct Shared : B1, B2, Side {};
struct Mixed : protected B, C {};

template <class To, class From> void cast(From *from) {
    char *to = (char *)dynamic_cast<To *>(from);
    to ? printf(" %d", int(to - (char *)dynamic_cast<void *>(from))) : printf(" .");
}

template <class From> void casts(From *from) {
    printf("%s as %s:", typeid(*from).name(), typeid(From).name());
    cast<A>(from), cast<B>(from), cast<C>(from), cast<Diamond>(from), cast<Left>(from);
    cast<Right>(from), cast<Side>(from), cast<Twice>(from), cast<Hidden>(from), cast<B1>(from);
    cast<Shared>(from), cast<Mixed>(from);
    printf("\n");
}

void types() {
    Diamond diamond;
    Twice twice;
    Hidden hidden;
    Shared shared;
    Mixed mixed;
    A plain;
    for (A *a : {&plain, (A *)&diamond, (A *)(Right *)&twice, hidden.inner(), (A *)&shared, (A *)&mixed})
        casts(a);
    for (Side *side : {(Side *)&twice, (Side *)&hidden, (Side *)&shared})
        casts(side);
    casts<C>(&diamond), casts<C>(&mixed), casts<B2>(&shared);
    enum Colour {};
    for (auto type : {&typeid(int), &typeid(const char *), &typeid(double *), &typeid(Colour),
                      &typeid(int[2]), &typeid(int(A *)), &typeid(int A::*), &typeid(nullptr)})
        printf("%s ", type->name());
    printf("%d\n", typeid(int) == typeid(long));
}

// The forms that are not replaced must reach those that are.
static volatile int allocated;
void *operator new(std::size_t size) { return allocated++, std::malloc(size); }
void operator delete(void *memory) noexcept { allocated -= !!memory, std::free(memory); }

struct alignas(64) Wide { char bytes[64]; };
struct Counted { ~Counted() { printf("~"); } };
void *volatile kept;
template <class T> T *keep(T *pointer) { return kept = pointer, pointer; }

void memory() {
    int *one = keep(new int(7)), *many = keep(new (std::nothrow) int[3]());
    Counted *counted = keep(new Counted[3]);
    printf("%d %d %d ", allocated, *one, many[2]);
    delete one, delete[] many, delete[] counted;
    Wide *wide = keep(new Wide[2]), *quiet = keep(new (std::nothrow) Wide);
    printf(" %d ", int(((std::uintptr_t)wide | (std::uintptr_t)quiet) % 64));
    delete[] wide, delete quiet;
    int place;
    printf("%d %d\n", *new (&place) int(5), allocated);
    static int tries;
    std::set_new_handler([] { if (++tries == 2) std::set_new_handler(nullptr); });
    kept = operator new(0xfff00000, std::align_val_t(64), std::nothrow);
    printf("%d %d\n", !kept, tries);
}

int could_throw(int x) {
    Noisy local("local");
    try {
        if (x > 100)
            throw x;
        return ticket();
    } catch (const std::exception &) {
        return -1;
    } catch (int thrown) {
        throw;
    }
}

// More objects than atexit() has places, with a handler among them.
template <int n> void many_statics() {
    static struct Numbered { ~Numbered() { printf("%d ", n); } } numbered;
    if (n == 40)
        std::atexit([] { static Noisy late("late"); });
    if constexpr (n > 0)
        many_statics<n - 1>();
}

static Noisy first("first");

int main(int count, char **) {
    printf("\n");
    types();
    memory();
    Shape *square = make_square();
    printf("%d %d %d\n", square->area(), !!dynamic_cast<Square<3> *>(square), typeid(*square) == typeid(Square<3>));
    delete square;
    int tickets = could_throw(count);
    printf("%d %d %d\n", tickets, other_ticket(), Registry<int>::entry);
    int x = 1, y = 2;
    std::swap(x, y);
    assert(std::strlen("ab") == 2);
    printf("%d %g %d %d %d\n", x, std::abs(-2.5), int(sizeof std::sqrt(2.0f)), int(sizeof std::sqrt(2)), std::isnan(1.0));
    many_statics<70>();
}
