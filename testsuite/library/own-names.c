// A program may use names that the standard does not reserve, and the library still works.
#include <stdio.h>

int write(void) { return 1; }
int read = 2, open = 3;

int main(void) {
    FILE *file = tmpfile();
    if (!file || fprintf(file, "%d", write() + read + open) != 1)
        return 1;
    rewind(file);
    return getc(file) != '6';
}
