// Run and profile. Which line takes the cycles,
// and what is it waiting for?
#include <stdio.h>

int is_prime(int n) {
    for (int d = 2; d * d <= n; d++)
        if (n % d == 0)
            return 0;
    return 1;
}

int main(void) {
    int count = 0;
    for (int n = 2; n < 2000; n++)
        count += is_prime(n);
    printf("%d primes\n", count);
}
