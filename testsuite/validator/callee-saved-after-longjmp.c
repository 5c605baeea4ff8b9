// The calls that longjmp ends leave the shadow stack, and the checks go on.
// finds: fault callee-saved in careless < catch < main
#include <setjmp.h>
jmp_buf buffer;
volatile int sink;
void descend(int left) {
    if (left == 0)
        longjmp(buffer, 1);
    descend(left - 1);
    sink = left;
}
#if FAULTY
__asm__(".globl careless; careless: addiu $10, $10, 1; ret $lr; nop");
#else
__asm__(".globl careless; careless: ret $lr; nop");
#endif
void careless(void);
void catch(void) {
    if (!setjmp(buffer))
        descend(3);
    if (!setjmp(buffer))
        longjmp(buffer, 1);
    careless();
    sink = 0;
}
int main(void) {
    catch();
    return 0;
}
