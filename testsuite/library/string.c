// C11 7.24, and POSIX's additions.
#include "check.h"
#include <errno.h>

int main(void) {
    char text[16];
    memset(text, '#', sizeof text);
    CHECK(strncpy(text, "ab", 4) == text && memcmp(text, "ab\0\0#", 5) == 0);
    CHECK(strncpy(text, "vwxyz!", 5) && memcmp(text, "vwxyz#", 6) == 0);
    CHECK(stpcpy(text, "xyz") == text + 3 && strcpy(text, "one") == text &&
          strcat(text, " two") == text);
    CHECK_TEXT(strncat(text, " three", 3), "one two th");
    CHECK(strlen(text) == 10 && strlen(text + 10) == 0 && strnlen(text, 4) == 4);

    CHECK(strcmp(text, "one") > 0 && strcmp(text, "\xff") < 0 && strcoll(text, "two") < 0);
    CHECK(strncmp(text, "onerous", 3) == 0 && strncmp(text, "onerous", 4) < 0);
    CHECK(strcasecmp(text, "ONE Two th") == 0 && strncasecmp(text, "ONF", 3) < 0);

    CHECK(strchr(text, 'o') == text && strrchr(text, 'o') == text + 6 && !strchr(text, 'x'));
    CHECK(strchr(text, 0) == text + 10 && strrchr(text, 0) == text + 10 && !strrchr(text, 'x'));
    CHECK(strspn(text, "neo ") == 4 && strcspn(text, "w\xe9") == 5 && strcspn(text, "") == 10);
    CHECK(strpbrk(text, "ht") == text + 4 && !strpbrk(text, "xyz"));
    CHECK(strstr(text, "") == text && strstr(text, " th") == text + 7 &&
          strstr(text, text) == text);
    CHECK(!strstr(text, "eno") && !strstr(text, "the") && !strstr(text + 8, "th "));
    CHECK(strxfrm(NULL, "abc", 0) == 3 && strxfrm(text, "abc", 4) == 3 && !strcmp(text, "abc"));

    char *copy = strndup(",,a,b;;c,!", 9), *rest = strcpy(text, "a,,b");
    CHECK_TEXT(strtok(copy, ","), "a");
    CHECK_TEXT(strtok(NULL, ";"), "b");
    CHECK_TEXT(strtok(NULL, ";,"), "c");
    CHECK(!strtok(NULL, ",") && !strtok(NULL, ","));
    free(copy);
    CHECK(*strsep(&rest, ",") == 'a' && !*strsep(&rest, ",") && *strsep(&rest, ",") == 'b' &&
          !rest);
    CHECK(strcmp(strerror(EDOM), strerror(ERANGE)) != 0 && *strerror(-1));
}
