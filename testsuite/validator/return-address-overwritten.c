// finds: fault return-address in victim < main
void fill(int *words, int count) {
    for (int i = 0; i < count; i++)
        words[i] = 0x4000;
}
volatile int count = FAULTY ? 4 : 2;
// Its two words of room lie below the saved $lr.
__asm__(".globl victim; .type victim, @function\n"
        "victim: addiu $sp, $sp, -24; st $lr, 20($sp)\n"
        "move $5, $4; addiu $4, $sp, 8; jsub fill; nop\n"
        "ld $lr, 20($sp); ret $lr; addiu $sp, $sp, 24; .size victim, . - victim");
void victim(int count);
int main(void) {
    victim(count);
    return 0;
}
