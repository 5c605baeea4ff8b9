/* dynamic_cast, by a walk over every path from the whole object to its bases. The linker keeps one
   type_info for each type, so types are compared by address. */
#include <internal/cxx.h>
#include <stddef.h>

enum { VIRTUAL = 1, PUBLIC = 2, OFFSET_SHIFT = 8 };

const struct type_kind _ZTVN10__cxxabiv117__class_type_infoE = {0};
const struct type_kind _ZTVN10__cxxabiv120__si_class_type_infoE = {0};
const struct type_kind _ZTVN10__cxxabiv121__vmi_class_type_infoE = {0};

/* A class whose one base is public, not virtual, and at its start. */
struct single {
    struct type_info type;
    const struct type_info *base;
};

struct multiple {
    struct type_info type;
    unsigned flags, count;
    struct {
        const struct type_info *type;
        long offset_and_flags;
    } bases[];
};

/* The objects of the target's type that meet some condition. */
struct candidates {
    char *object;
    int is_ambiguous, is_public;
};

struct search {
    const struct type_info *source_type, *target_type;
    char *source;
    int is_source_public;
    struct candidates around_source, anywhere;
};

/* The way to a base. `target` is the object of the target's type that it has passed, if any. */
struct path {
    char *target;
    int is_public, is_public_from_target;
};

static void note(struct candidates *candidates, char *object, int is_public) {
    candidates->is_ambiguous |= candidates->object && candidates->object != object;
    candidates->is_public |= is_public;
    candidates->object = object;
}

static char *only(const struct candidates *candidates) {
    return candidates->is_public && !candidates->is_ambiguous ? candidates->object : NULL;
}

static void walk(struct search *search, const struct type_info *type, char *at, struct path path) {
    if (type == search->target_type) {
        note(&search->anywhere, at, path.is_public);
        path = (struct path){at, path.is_public, 1};
    }
    if (type == search->source_type && at == search->source) {
        search->is_source_public |= path.is_public;
        if (path.target)
            note(&search->around_source, path.target, path.is_public_from_target);
    }
    if (type->kind == KIND(20__si_class))
        walk(search, ((const struct single *)type)->base, at, path);
    if (type->kind != KIND(21__vmi_class))
        return;
    const struct multiple *class = (const struct multiple *)type;
    for (unsigned i = 0; i < class->count; i++) {
        long flags = class->bases[i].offset_and_flags, offset = flags >> OFFSET_SHIFT;
        if (flags & VIRTUAL) /* The vtable holds the base's offset there. */
            offset = *(const long *)(*(const char **)at + offset);
        struct path onward = flags & PUBLIC ? path : (struct path){path.target};
        walk(search, class->bases[i].type, at + offset, onward);
    }
}

/* C++17 8.2.7: a cast down to the one object around the source, or else across the whole object. */
void *__dynamic_cast(char *source, const struct type_info *source_type,
                     const struct type_info *target_type, long hint) {
    const long *vtable = *(const long **)source;
    struct search search = {source_type, target_type, source};
    walk(&search, (const struct type_info *)vtable[-1], source + vtable[-2], (struct path){0, 1});
    char *below = only(&search.around_source);
    return below || !search.is_source_public ? below : only(&search.anywhere);
}
