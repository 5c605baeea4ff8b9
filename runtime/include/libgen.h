/* POSIX: the two parts of a path. Both functions may change their argument. */
#pragma once

char *basename(char *);
char *dirname(char *);
