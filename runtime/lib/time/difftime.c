#include <time.h>

double difftime(time_t end, time_t start) {
    /* As unsigned numbers, the difference cannot overflow. */
    unsigned long long later = end > start ? end : start, earlier = end > start ? start : end;
    return end >= start ? (double)(later - earlier) : -(double)(later - earlier);
}
