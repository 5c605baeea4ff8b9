/* Memory from alloca outlives the block of a variable-length array. */
int main(void) {
    char *kept[3];
    volatile int length = 16;
    for (int i = 0; i < 3; i++) {
        volatile char array[length];
        array[0] = 1;
        kept[i] = __builtin_alloca(16);
        kept[i][0] = i + array[0];
    }
    return !(kept[0][0] == 1 && kept[1][0] == 2 && kept[2][0] == 3);
}
