// finds: fault exception in __cpu0_service < __throw_named < __cxa_throw < fail < main
// says: of type `Ex1`
// What C++ makes of `throw Ex1()`.
void *__cxa_allocate_exception(unsigned size);
void __cxa_throw(void *object, const void *type, void (*destroy)(void *));
const char *const type[2] = {0, "3Ex1"};
int fail(void) {
    if (FAULTY)
        __cxa_throw(__cxa_allocate_exception(1), type, 0);
    return 0;
}
int main(void) { return fail() != 0; }
