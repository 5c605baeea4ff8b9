/* Character classes. With no table to index, even a negative `char` is a safe argument. */
#include <ctype.h>
#include <internal/ascii.h>

int isalnum(int c) { return is_letter(c) | is_digit(c); }
int isalpha(int c) { return is_letter(c); }
int isascii(int c) { return in_range(c, 0, 0x7f); }
int isblank(int c) { return c == ' ' || c == '\t'; }
int iscntrl(int c) { return in_range(c, 0, 0x1f) || c == 0x7f; }
int isdigit(int c) { return is_digit(c); }
int isgraph(int c) { return in_range(c, '!', '~'); }
int islower(int c) { return in_range(c, 'a', 'z'); }
int isprint(int c) { return in_range(c, ' ', '~'); }
int ispunct(int c) { return isgraph(c) && !isalnum(c); }
int isspace(int c) { return is_space(c); }
int isupper(int c) { return in_range(c, 'A', 'Z'); }
int isxdigit(int c) { return is_digit(c) | in_range(c | 0x20, 'a', 'f'); }
int toascii(int c) { return c & 0x7f; }
int tolower(int c) { return to_lower(c); }
int toupper(int c) { return islower(c) ? c - 0x20 : c; }
