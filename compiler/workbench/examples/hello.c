// Press Run. Then try Step through, or the tabs
// at the right, or one of the Examples.
#include <stdio.h>

int sum_of_squares(int n) {
    int sum = 0;
    for (int i = 1; i <= n; i++)
        sum += i * i;
    return sum;
}

int main(void) {
    printf("Hello, Cpu0!\n");
    for (int n = 1; n <= 5; n++)
        printf("%d: %d\n", n, sum_of_squares(n));
    return 0;
}
