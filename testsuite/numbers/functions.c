/* Prints the complex functions and operators on a grid of ordinary and special values, as bits. */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (int)(sizeof array / sizeof *array)
#define ENTRY(name) {#name, name}

static double complex times(double complex z) { return z * CMPLX(cimag(z), 3); }
static double complex over(double complex z) { return CMPLX(2e-9, -3e-9) / z; }
static double complex under(double complex z) { return z / CMPLX(-0.3, 7); }

static const struct {
    const char *name;
    double complex (*function)(double complex);
} functions[] = {
    ENTRY(cacos), ENTRY(casin),  ENTRY(catan),  ENTRY(ccos),   ENTRY(csin),
    ENTRY(ctan),  ENTRY(cacosh), ENTRY(casinh), ENTRY(catanh), ENTRY(ccosh),
    ENTRY(csinh), ENTRY(ctanh),  ENTRY(cexp),   ENTRY(clog),   ENTRY(csqrt),
    ENTRY(cproj), ENTRY(times),  ENTRY(over),   ENTRY(under),
};

static const double values[] = {0,    -0.0, 1e-310, -1e-200, 1e-9,     0.6,       -0.8, 1,   -1,
                                1.01, -2.5, 30,     710,     -1.7e308, -INFINITY, 1e20, NAN, INFINITY};

static void show(double value) {
    unsigned words[2];
    memcpy(words, &value, sizeof value);
    printf(" %08x%08x", words[0], words[1]);
}

int main(void) {
    for (int f = 0; f < COUNT(functions); f++)
        for (int x = 0; x < COUNT(values); x++)
            for (int y = 0; y < COUNT(values); y++) {
                double complex result = functions[f].function(CMPLX(values[x], values[y]));
                printf("%s", functions[f].name);
                show(values[x]), show(values[y]), show(creal(result)), show(cimag(result));
                printf("\n");
            }
}
