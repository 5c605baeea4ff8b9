/* Every form of operator new and operator delete. A program may replace any of them, and the others
   must then reach its own: so each is weak, which keeps it from being inlined here.

   In the names, nw is new, na new[], dl delete and da delete[]; j is a size. */
#include <internal/bits.h>
#include <internal/cxx.h>
#include <stdlib.h>

#define REPLACEABLE __attribute__((__weak__))

typedef void (*new_handler)(void);
typedef const char *tag;

const char _ZSt7nothrow = 0;
static new_handler handler;
/* A nothrow form has to call the plain one, but cannot catch. So it asks for a null pointer. */
static int wants_null;

new_handler _ZSt15get_new_handlerv(void) { return handler; }

new_handler _ZSt15set_new_handlerPFvvE(new_handler next) {
    new_handler previous = handler;
    handler = next;
    return previous;
}

INLINE void *allocate(size_t size, size_t alignment) {
    int may_fail = wants_null;
    for (wants_null = 0;; handler()) {
        void *memory = alignment ? aligned_alloc(alignment, size) : malloc(size);
        if (memory || (!handler && may_fail))
            return memory;
        if (!handler)
            __throw_named("St9bad_alloc");
    }
}

static void *attempted(void *memory) {
    wants_null = 0;
    return memory;
}

#define ATTEMPT(call) (wants_null = 1, attempted(call))

// clang-format off
REPLACEABLE void *_Znwj(size_t size) { return allocate(size, 0); }
REPLACEABLE void *_Znaj(size_t size) { return _Znwj(size); }
REPLACEABLE void *_ZnwjRKSt9nothrow_t(size_t size, tag t) { return ATTEMPT(_Znwj(size)); }
REPLACEABLE void *_ZnajRKSt9nothrow_t(size_t size, tag t) { return ATTEMPT(_Znaj(size)); }

REPLACEABLE void _ZdlPv(void *p) { free(p); }
REPLACEABLE void _ZdaPv(void *p) { _ZdlPv(p); }
REPLACEABLE void _ZdlPvj(void *p, size_t size) { _ZdlPv(p); }
REPLACEABLE void _ZdaPvj(void *p, size_t size) { _ZdaPv(p); }
REPLACEABLE void _ZdlPvRKSt9nothrow_t(void *p, tag t) { _ZdlPv(p); }
REPLACEABLE void _ZdaPvRKSt9nothrow_t(void *p, tag t) { _ZdaPv(p); }

/* The same with an alignment. */
REPLACEABLE void *_ZnwjSt11align_val_t(size_t size, size_t to) { return allocate(size, to); }
REPLACEABLE void *_ZnajSt11align_val_t(size_t size, size_t to) { return _ZnwjSt11align_val_t(size, to); }
REPLACEABLE void *_ZnwjSt11align_val_tRKSt9nothrow_t(size_t size, size_t to, tag t) { return ATTEMPT(_ZnwjSt11align_val_t(size, to)); }
REPLACEABLE void *_ZnajSt11align_val_tRKSt9nothrow_t(size_t size, size_t to, tag t) { return ATTEMPT(_ZnajSt11align_val_t(size, to)); }

REPLACEABLE void _ZdlPvSt11align_val_t(void *p, size_t to) { free(p); }
REPLACEABLE void _ZdaPvSt11align_val_t(void *p, size_t to) { _ZdlPvSt11align_val_t(p, to); }
REPLACEABLE void _ZdlPvjSt11align_val_t(void *p, size_t size, size_t to) { _ZdlPvSt11align_val_t(p, to); }
REPLACEABLE void _ZdaPvjSt11align_val_t(void *p, size_t size, size_t to) { _ZdaPvSt11align_val_t(p, to); }
REPLACEABLE void _ZdlPvSt11align_val_tRKSt9nothrow_t(void *p, size_t to, tag t) { _ZdlPvSt11align_val_t(p, to); }
REPLACEABLE void _ZdaPvSt11align_val_tRKSt9nothrow_t(void *p, size_t to, tag t) { _ZdaPvSt11align_val_t(p, to); }
