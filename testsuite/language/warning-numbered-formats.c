// -Wformat follows numbered arguments, and knows the rarer conversions.
#include <stdio.h>

void formats(int n, char *text, long long large) {
    printf("%2$s %1$*3$d %m %1$#b %4$w64d %%", n, text, n, large);
    scanf("%2$d %*d %1$ms", &text, &n);
    printf("%2$d %1$d", n, text); // warning: '%2$d' expects 'int'
    printf("%1$*2$d", n, large); // warning: expects 'int'
    printf("%1$d %d", n, n); // warning: must number all
    printf("%2$d", n, n); // warning: skips argument 1
    printf("%0$d", n); // warning: numbered from 1
    printf("%1$d %2$d", n); // warning: has no argument
    printf("%1$d %1$d", n, n); // warning: no conversion for this argument
    printf("%-1$d", n); // warning: unknown or incomplete
    printf("%w7d", n); // warning: unknown or incomplete
    scanf("%ms", text); // warning: expects 'char **'
}
