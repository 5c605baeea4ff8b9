/* What the files of the C++ runtime share. It follows the Itanium C++ ABI, and is written in C, so
   its functions go by their mangled names. */
#pragma once

/* Each kind of type has a class of std::type_info, and this stands for the vtable of that class. No
   virtual function is ever called, so only the address matters. */
struct type_kind {
    long header[2];
    long address_point;
};

struct type_info {
    const long *kind;
    const char *mangled_name;
};

#define KIND(name) (&_ZTVN10__cxxabiv1##name##_type_infoE.address_point)

/* Ends the run where an exception of this type would start to unwind the stack. */
_Noreturn void __throw_named(const char *mangled_name);
