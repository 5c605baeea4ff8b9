// Who spoils `limit`? Press Run, then "watch"
// beside `s.limit`, then go back to a breakpoint.
#include <stdio.h>

struct { int squares[4], limit; } s = {{0}, 100};

int main(void) {
    for (int i = 0; i <= 4; i++)
        s.squares[i] = i * i;
    printf("The limit is %d.\n", s.limit);
}
