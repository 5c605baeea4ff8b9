/* The sum is for a trace that is switched off. */
static const int tracing = 0;
int values[100], traced;

int main(void) {
    int sum = 0;
    for (int i = 0; i < 100; i++)
        for (int j = 0; j < i; j++)
            sum += values[j];
    if (tracing)
        traced = sum;
    return 0;
}
