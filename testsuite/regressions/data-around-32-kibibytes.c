/* Data below 32 KiB is reached with one instruction, on a guess that the linker checks. The
   library's code, which the guess knows nothing of, pushes these across the limit. */
#include <stdio.h>
#include <string.h>

#define TEN(n) char n##0[700], n##1[700], n##2[700], n##3[700], n##4[700], \
               n##5[700], n##6[700], n##7[700], n##8[700], n##9[700];
#define USE(n) (n[699] = ++count, n[0] = 1, total += *(volatile char *)&n[699])
#define USE_TEN(n) USE(n##0), USE(n##1), USE(n##2), USE(n##3), USE(n##4), \
                   USE(n##5), USE(n##6), USE(n##7), USE(n##8), USE(n##9)

TEN(a) TEN(b) TEN(c) TEN(d) TEN(e)

int main(void) {
    int count = 0, total = 0;
    char text[16];
    USE_TEN(a), USE_TEN(b), USE_TEN(c), USE_TEN(d), USE_TEN(e);
    snprintf(text, sizeof text, "%d %.1f", total, count / 4.0);
    return strcmp(text, "1275 12.5") != 0;
}
