// C11 7.21.3 to 7.21.10: streams on files. Needs a folder to work in.
#include "check.h"
#include <errno.h>

static int holds(const char *path, const char *expected) {
    char text[64] = "";
    FILE *file = fopen(path, "rb");
    CHECK(file && fread(text, 1, sizeof text - 1, file) == strlen(expected) && fclose(file) == 0);
    return strcmp(text, expected) == 0;
}

static void modes(void) {
    CHECK(!fopen("a", "r") && errno == ENOENT && !fopen("a", "q") && errno == EINVAL);
    FILE *file = fopen("a", "wx");
    CHECK(file && fputs("one\n", file) >= 0 && fprintf(file, "%d", 22) == 2 && holds("a", ""));
    CHECK(fflush(NULL) == 0 && holds("a", "one\n22"));
    CHECK(fgetc(file) == EOF && ferror(file) && !feof(file));
    clearerr(file);
    CHECK(!ferror(file) && fclose(file) == 0 && !fopen("a", "wx") && errno == EEXIST);

    CHECK((file = fopen("a", "a+")) && fseek(file, 0, SEEK_SET) == 0 && getc(file) == 'o');
    CHECK(fseek(file, 0, SEEK_CUR) == 0 && putc('3', file) == '3' && ftell(file) == 7);
    CHECK(freopen("a", "r+", file) == file && getc(file) == 'o' && fseek(file, 1, SEEK_CUR) == 0);
    CHECK(fputc('E', file) == 'E' && fflush(file) == 0 && getc(file) == '\n' && fclose(file) == 0);
    CHECK(holds("a", "onE\n223"));

    CHECK((file = fopen("b", "w")) && setvbuf(file, NULL, _IOLBF, BUFSIZ) == 0);
    CHECK(fputs("line", file) >= 0 && holds("b", "") && fputc('\n', file) && holds("b", "line\n"));
    CHECK(fclose(file) == 0 && rename("b", "c") == 0 && remove("b") != 0 && remove("c") == 0);
}

static void reading(void) {
    char line[4];
    fpos_t position;
    FILE *file = fopen("a", "r");
    CHECK(file && fputc('x', file) == EOF && ferror(file));
    rewind(file);
    CHECK(!ferror(file) && fgets(line, 4, file) && !strcmp(line, "onE") &&
          fgetpos(file, &position) == 0);
    CHECK(fgets(line, 4, file) && !strcmp(line, "\n") && ungetc(0x80, file) == 0x80 &&
          ftell(file) == 3);
    CHECK(getc(file) == 0x80 && fread(line, 2, 2, file) == 1 && feof(file) &&
          !fgets(line, 4, file));
    CHECK(ungetc(EOF, file) == EOF && ungetc('9', file) == '9' && !feof(file) && getc(file) == '9');

    int number;
    CHECK(fsetpos(file, &position) == 0 && fscanf(file, "%2d", &number) == 1 && number == 22);
    CHECK(getc(file) == '3' && fscanf(file, "%d", &number) == EOF &&
          fseek(file, -1, SEEK_SET) != 0);

    char *grown = NULL;
    size_t capacity = 0;
    rewind(file);
    CHECK(getline(&grown, &capacity, file) == 4 && getdelim(&grown, &capacity, '!', file) == 3);
    CHECK(!strcmp(grown, "223") && getline(&grown, &capacity, file) == -1 && fclose(file) == 0);
    free(grown);
}

/* Pieces of many sizes, on both sides of the buffer's. */
static void bulk(void) {
    static unsigned char out[3 * BUFSIZ], in[sizeof out];
    for (size_t i = 0; i < sizeof out; i++)
        out[i] = i + i / 256;
    FILE *file = tmpfile();
    CHECK(file && fwrite(out, 1, 100, file) == 100 && fwrite(out + 100, BUFSIZ - 50, 1, file) == 1);
    CHECK(fwrite(out + BUFSIZ + 50, 2, BUFSIZ - 25, file) == BUFSIZ - 25 &&
          ftell(file) == sizeof out);
    rewind(file);
    CHECK(fread(in, 7, 1, file) == 1 && fread(in + 7, 1, sizeof in, file) == sizeof in - 7);
    CHECK(memcmp(in, out, sizeof in) == 0 && fseek(file, -2, SEEK_END) == 0);
    CHECK(getc(file) == out[sizeof out - 2] && fclose(file) == 0);
}

static void standard_streams(void) {
    char word[4], first[L_tmpnam];
    CHECK(freopen("a", "r", stdin) && getchar() == 'o' && scanf("%3s", word) == 1 &&
          !strcmp(word, "nE"));
    CHECK(strcmp(tmpnam(first), tmpnam(NULL)) != 0);
    CHECK(freopen("b", "w", stderr));
    errno = ENOENT;
    perror("b");
    CHECK(fflush(stderr) == 0 && holds("b", "b: No such file or directory\n"));
    CHECK(freopen("b", "w", stdout) && putchar('1') && printf("%d", 2) && puts("3") >= 0);
    CHECK(fclose(stdout) == 0 && holds("b", "123\n") && remove("a") == 0 && remove("b") == 0);
}

int main(void) {
    modes();
    reading();
    bulk();
    standard_streams();
}
