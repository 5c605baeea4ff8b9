// To compute with an undefined double is no fault, though a helper does it with branches.
// finds: fault uninitialized in report < main
volatile double numbers[2];
volatile int sink;
void report(double *factors) {
    numbers[0] = 2 * factors[1] + (float)factors[1];
    numbers[1] = factors[0] / factors[FAULTY];
    if (numbers[1] > 0)
        sink = 1;
}
volatile double three = 3;
int main(void) {
    double factors[2];
    factors[0] = three;
    report(factors);
    return 0;
}
