/* An access of the wrong type is harmless while it does not run, even if the optimiser runs it early. */

#define APART __attribute__((noinline))

float number;
int sum;

static void add(void *place, int is_int, int amount) {
    if (is_int)
        *(int *)place += amount;
}

static int as_int(void *place, int is_int) { return is_int ? *(int *)place : 7; }

APART void never_stores(float *alias, int count, const char *is_int) {
    number = 0;
    *alias = 1.0f;
    for (int i = 0; i < count; i++)
        add(&number, is_int[i], i);
}

APART float never_loads(float *alias, float value, int count, const char *is_int) {
    union { float value; int bits; } slow = {value};
    slow.bits *= count;
    *alias = slow.value;
    int total = 0, i = 0;
    do
        total += as_int(&number, is_int[i]);
    while (++i < count);
    sum = total;
    return number;
}

float *volatile alias = &number;
volatile int one = 1;
volatile float two = 2;
char no[3];

int main(void) {
    never_stores(alias, 3 * one, no);
    if (number != 1.0f)
        return 1;
    if (never_loads(alias, two, one, no) != 2.0f)
        return 2;
    return 0;
}
