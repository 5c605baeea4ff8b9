#include <stdio.h>

#define LIMIT 10000

static char composite[LIMIT];

int main(void) {
    int count = 0;
    for (int n = 2; n < LIMIT; n++) {
        if (composite[n])
            continue;
        count++;
        for (int multiple = n * n; multiple < LIMIT; multiple += n)
            composite[multiple] = 1;
    }
    printf("%d primes below %d\n", count, LIMIT);
    return 0;
}
