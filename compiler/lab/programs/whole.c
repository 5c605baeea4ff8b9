// More whole programs for the lab `backend`, with the types and calls that `real.c` lacks.

//// real/records
struct point { int x, y, z; };
struct item { struct item *next; struct point place; short weight; unsigned char colour; signed tilt : 5; };
struct item pool[12];
struct point moved(struct point p, int by) { return (struct point){p.y + by, p.z - by, p.x}; }
int by_weight(struct item *a, struct item *b) { return a->weight < b->weight; }
int by_colour(struct item *a, struct item *b) { return a->colour < b->colour; }
int (*orders[2])(struct item *, struct item *) = {by_weight, by_colour};
unsigned f(unsigned a, unsigned b) {
    struct item *list = 0, **link;
    struct point place = {1, 2, 3};
    for (struct item *item = pool; item < pool + 12; item++) {
        a = a * 1103515245 + 12345;
        *item = (struct item){0, place = moved(place, a >> 20), a >> 8, a >> 16, a >> 24};
        for (link = &list; *link && orders[b & 1](*link, item);) link = &(*link)->next;
        item->next = *link;
        *link = item;
    }
    for (; list; list = list->next) b = b * 31 + list->place.x + list->weight + list->tilt;
    return b;
}

//// real/format
#include <stdarg.h>
char *digits(char *out, unsigned long long number, unsigned base) {
    if (number >= base) out = digits(out, number / base, base);
    *out = "0123456789abcdef"[number % base];
    return out + 1;
}
char *format(char *out, const char *shape, ...) {
    va_list rest;
    va_start(rest, shape);
    for (; *shape; shape++) switch (*shape) {
        case 'u': out = digits(out, va_arg(rest, unsigned), 10); break;
        case 'x': out = digits(out, va_arg(rest, long long), 16); break;
        case 's': for (char *text = va_arg(rest, char *); *text;) *out++ = *text++; break;
        default: *out++ = *shape;
    }
    va_end(rest);
    return out;
}
unsigned f(int a, int b) {
    char line[64], *end = format(line, "u * u s x", a, b, "gives", (long long)a * b);
    unsigned hash = 2166136261u;
    while (end > line) hash = (hash ^ *--end) * 16777619;
    return hash;
}
