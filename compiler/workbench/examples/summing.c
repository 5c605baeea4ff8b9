#include <stdio.h>

int sum(const signed char *bytes, int count);

int main(void) {
    static const signed char changes[] = {12, 7, -3, 5};
    for (int count = 1; count <= 4; count++) printf("%d\n", sum(changes, count));
}
