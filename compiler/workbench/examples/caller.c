// `gcd` is in the other file.
#include <stdio.h>

int gcd(int a, int b);

int main(void) { printf("%d\n", gcd(1071, 462)); }
