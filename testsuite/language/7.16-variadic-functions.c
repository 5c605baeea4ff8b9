/* C11 7.16 and 6.5.2.2: variable arguments, and their promotions. */
#include "check.h"
#include <stdarg.h>

struct odd { char bytes[5]; };
struct wide { double value; };

static double read(const char *kinds, va_list list) {
    double total = 0;
    for (; *kinds; kinds++) {
        switch (*kinds) {
        case 'i': total += va_arg(list, int); break;
        case 'l': total += va_arg(list, long long); break;
        case 'd': total += va_arg(list, double); break;
        case 'p': total += *va_arg(list, char *); break;
        case 'o': total += va_arg(list, struct odd).bytes[4]; break;
        case 'w': total += va_arg(list, struct wide).value; break;
        }
    }
    return total;
}

static struct wide sum(const char *kinds, ...) {
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    struct wide total = {read(kinds, list)};
    CHECK(read(kinds, copy) == total.value);
    va_end(copy);
    va_end(list);
    return total;
}

static int first(char named, ...) {
    va_list list;
    va_start(list, named);
    double value = va_arg(list, double);
    va_end(list);
    return named + value;
}

int main(void) {
    struct { unsigned bits : 3; } field = {5};
    CHECK(sum("").value == 0 && first(1, 2.0f) == 3);
    CHECK(sum("iiid", (signed char)-1, (unsigned short)65535, field.bits, 0.5f).value == 65539.5);
    CHECK(sum("ilidp", 1, 1LL << 32, 2, 0.25, "\3").value == 4294967302.25);
    CHECK(sum("oiwo", (struct odd){"abcd\1"}, 2, (struct wide){4}, (struct odd){"abcd\10"}).value == 15);
}
