// With all checks on, the simulator names the
// bug. Press Run, and follow the finding's link.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int *score = malloc(sizeof *score);
    *score = 42;
    free(score);
    printf("%d\n", *score);
}
