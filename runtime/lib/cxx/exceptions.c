/* Nothing unwinds the stack: a throw ends the run. So no handler is ever entered, and what a handler
   calls only has to link. */
#include <internal/cxx.h>
#include <internal/host.h>
#include <stdlib.h>
#include <string.h>

_Noreturn void __throw_named(const char *mangled_name) {
    __cpu0_service(EVENT_THROWN, (long)mangled_name, strlen(mangled_name), 0);
    /* There is no host to make a finding of it. */
    __fatal("an exception is thrown, and exceptions are not supported\n");
}

void *__cxa_allocate_exception(size_t size) {
    void *object = malloc(size);
    if (!object)
        __throw_named("St9bad_alloc");
    return object;
}

_Noreturn void __cxa_throw(void *object, const struct type_info *type, void (*destroy)(void *)) {
    __throw_named(type->mangled_name);
}

_Noreturn void __cxa_bad_cast(void) { __throw_named("St8bad_cast"); }
_Noreturn void __cxa_bad_typeid(void) { __throw_named("St10bad_typeid"); }
_Noreturn void __cxa_throw_bad_array_new_length(void) { __throw_named("St20bad_array_new_length"); }

_Noreturn void _ZSt9terminatev(void) { __fatal("std::terminate() is called\n"); }
_Noreturn void __cxa_rethrow(void) { _ZSt9terminatev(); }
_Noreturn void __cxa_pure_virtual(void) { __fatal("a pure virtual function is called\n"); }
_Noreturn void __cxa_deleted_virtual(void) { __fatal("a deleted virtual function is called\n"); }

void __cxa_free_exception(void *object) { abort(); }
void *__cxa_get_exception_ptr(void *exception) { abort(); }
void *__cxa_begin_catch(void *exception) { abort(); }
void __cxa_end_catch(void) { abort(); }
void __cxa_call_unexpected(void *exception) { abort(); }
void _Unwind_Resume(void *exception) { abort(); }
int __gxx_personality_v0(void) { abort(); }
