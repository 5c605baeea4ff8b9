/* The totals are globals. */
int values[1000], total, mixed;

int main(void) {
    for (int round = 0; round < 10; round++)
        for (int i = 0; i < 1000; i++) {
            total += values[i];
            mixed ^= total;
            if (values[i] < 0)
                return 1;
        }
    return 0;
}
