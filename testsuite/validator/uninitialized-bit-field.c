// One field is set, and the struct is copied, padding and all, to an odd address and back.
// finds: fault uninitialized in report < main
#include <string.h>
struct flags {
    char tag;
    unsigned set : 3, unset : 3;
};
volatile int sink;
void report(struct flags *flags) {
    if ((FAULTY ? flags->unset : flags->set) == 2)
        sink = 1;
}
volatile size_t size = sizeof(struct flags);
int main(void) {
    struct flags first, second;
    char buffer[sizeof first + 1];
    first.set = size;
    memcpy(buffer + 1, &first, size);
    memcpy(&second, buffer + 1, size);
    report(&second);
    return 0;
}
