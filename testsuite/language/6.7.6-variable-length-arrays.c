/* C11 6.7.6.2: arrays whose size is known only at run time. */
#include "check.h"

static int sum(int rows, int columns, int matrix[*][*]);
static int sum(int rows, int columns, int matrix[static rows][columns]) {
    CHECK(sizeof *matrix == columns * sizeof(int));
    int total = 0;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) total += matrix[row][column];
    return total;
}

/* Each way out of a scope gives its storage back, so the array is always at one address. */
static void storage_is_freed(int size) {
    char *first = 0;
    int round = 0;
again:
    for (; round < 9; round++) {
        char array[size];
        CHECK(!first || first == array);
        first = array;
        array[size - 1] = 1;
        if (round == 2) continue;
        if (round == 4) { round++; goto again; }
        if (round == 6) break;
    }
    if (round++ < 9) goto again;
}

int main(void) {
    int n = LATE(3);
    int matrix[n - 1][n];
    for (int i = 0; i < 6; i++) matrix[i / 3][i % 3] = i;
    CHECK(sizeof matrix == 24 && sum(2, 3, matrix) == 15);

    typedef short line[n++];
    line a, b[2];
    CHECK(n == 4 && sizeof a == 6 && sizeof b == 12 && sizeof(line) == 6);
    CHECK(sizeof(char[n++]) == 4 && n == 5);

    int (*row)[n - 2] = matrix;
    n = 100;
    CHECK((++row)[0][1] == 4 && row - matrix == 1 && sizeof *row-- == 12 && row == matrix);
    n = 2;
    CHECK(((int (*)[n])matrix)[2][1] == 5);
    __typeof__(matrix) same;
    double wide[n];
    CHECK(sizeof same == 24 && (unsigned)wide % 8 == 0);
    storage_is_freed(LATE(1001));
}
