/* C11 6.2.1 to 6.2.7: scopes, linkage, name spaces, lifetimes and composite types. */
#include "check.h"

int shadowed = 1;
static int internal = 2;
extern int internal;
int tentative;
int tentative;
int tentative = 3;
extern int later[];
int later[] = {1, 2, 3};
int sized[4];
extern int sized[];
STATIC(sizeof later == 12 && sizeof sized == 16);

struct name { int name; };
typedef int number;
typedef int number;

static int next(void) {
    static int count = 10;
    { static int count = 100; count++; }
    return count++;
}

static double half();
static double half(double);

int main(void) {
    int shadowed = sizeof shadowed;
    CHECK(shadowed == 4);
    {
        extern int shadowed;
        CHECK(shadowed == 1);
    }
    CHECK(internal == 2 && tentative == 3);
    CHECK(next() == 10 && next() == 11);
    CHECK(half(3) == 1.5);

    struct name name = {5};
    goto name;
name:
    CHECK(name.name == 5);
    {
        struct name;
        struct holder { struct name *inner; } holder;
        struct name { char text[9]; };
        STATIC(sizeof *holder.inner == 9);
    }
    enum { first, second };
    if (sizeof(enum { second, first })) CHECK(first == 1);
    CHECK(first == 0);
    {
        number number = 7;
        CHECK(number == 7);
    }
    for (int i = 0; i < 2; i++) {
        int i = 9;
        CHECK(i == 9);
    }
}

static double half(double value) { return value / 2; }
