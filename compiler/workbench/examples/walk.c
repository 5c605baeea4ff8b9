#include <stdio.h>

int distance(int a, int b);

int main(void) {
    printf("%d\n", distance(30, 12));
    printf("%d\n", distance(20, 27));
}
