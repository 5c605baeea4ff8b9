/* Runs the SQL on standard input, in a database file of the in-memory VFS, and prints the rows. */
#include <stdio.h>

#include "sqlite3.h"

static int print_row(void *unused, int count, char **values, char **names) {
    for (int i = 0; i < count; i++)
        printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

int main(void) {
    sqlite3 *database;
    if (sqlite3_open("main.db", &database) != SQLITE_OK)
        return 2;

    char statement[4096];
    size_t length = 0;
    for (int c; (c = getchar()) != EOF && length + 1 < sizeof statement;) {
        statement[length++] = c;
        statement[length] = 0;
        if (c != '\n' || !sqlite3_complete(statement))
            continue;
        if (sqlite3_exec(database, statement, print_row, NULL, NULL) != SQLITE_OK)
            printf("error: %s\n", sqlite3_errmsg(database));
        length = 0;
    }
    return sqlite3_close(database) != SQLITE_OK || length != 0;
}
