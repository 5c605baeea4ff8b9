// finds: fault uninitialized in show < main
// says: this output depends on a part of the stack
void show(char *letter) { *(volatile char *)0xff000000 = *letter; }
volatile int which = FAULTY;
int main(void) {
    char letters[2];
    letters[0] = 'a';
    show(letters + which);
    return 0;
}
