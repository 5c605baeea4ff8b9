// finds: fault read-only-write in capitalise < main
void capitalise(char *text) { *text -= 32; }
char array[] = "word";
char *volatile text = FAULTY ? "word" : array;
int main(void) {
    capitalise(text);
    return 0;
}
