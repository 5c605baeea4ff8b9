/* C11 6.4.2 to 6.4.5: the types and values of constants and string literals. */
#include "check.h"

HAS_TYPE(2147483647, int);
HAS_TYPE(2147483648, long long);
HAS_TYPE(0x80000000, unsigned);
HAS_TYPE(0x80000000L, unsigned long);
HAS_TYPE(0x100000000, long long);
HAS_TYPE(0x8000000000000000, unsigned long long);
HAS_TYPE(4294967296u, unsigned long long);
HAS_TYPE(1lu, unsigned long);
HAS_TYPE(1.0f, float);
HAS_TYPE(1e0L, long double);
HAS_TYPE('a', int);
HAS_TYPE(u'a', unsigned short);
HAS_TYPE(U'a', unsigned);
STATIC('\377' == -1 && '\x41' == 65 && 'ab' == 0x6162 && L'\u00e9' == 0xe9 && 017 == 15);
STATIC(sizeof "ab" "c" == 4 && sizeof L"ab" == 12 && sizeof u"\U0001F600" == 6 && sizeof u8"\u00e9" == 3);

int main(void) {
    CHECK(0x1.8p1 == 3 && .5e1 == 5 && 0.1f != 0.1);
    CHECK("a\0b"[2] == 'b' && 1["xy"] == 'y');
    CHECK(L"a" "b"[1] == 'b' && U"\U0001F600"[0] == 0x1f600 && u"\U0001F600"[1] == 0xde00);
    CHECK(strcmp(__func__, "main") == 0 && sizeof __func__ == 5);
    HAS_TYPE(__func__, const char *);
}
