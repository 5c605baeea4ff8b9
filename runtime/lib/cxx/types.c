/* Type information for all but classes. The compiler leaves that of each fundamental type T, of T *
   and of const T * to the runtime. */
#include <internal/cxx.h>

const struct type_kind _ZTVN10__cxxabiv123__fundamental_type_infoE = {0};
const struct type_kind _ZTVN10__cxxabiv116__enum_type_infoE = {0};
const struct type_kind _ZTVN10__cxxabiv117__array_type_infoE = {0};
const struct type_kind _ZTVN10__cxxabiv120__function_type_infoE = {0};
const struct type_kind _ZTVN10__cxxabiv119__pointer_type_infoE = {0};
const struct type_kind _ZTVN10__cxxabiv129__pointer_to_member_type_infoE = {0};

struct pointer_info {
    struct type_info type;
    unsigned is_const;
    const struct type_info *target;
};

/* A type's mangled name is that of its symbol, less "_ZTI". */
#define DEFINE_TYPES(plain, pointer, to_const)                                                     \
    const struct type_info plain = {KIND(23__fundamental), &#plain[4]};                            \
    const struct pointer_info pointer = {{KIND(19__pointer), &#pointer[4]}, 0, &plain};            \
    const struct pointer_info to_const = {{KIND(19__pointer), &#to_const[4]}, 1, &plain}

DEFINE_TYPES(_ZTIv, _ZTIPv, _ZTIPKv);
DEFINE_TYPES(_ZTIDn, _ZTIPDn, _ZTIPKDn);
DEFINE_TYPES(_ZTIb, _ZTIPb, _ZTIPKb);
DEFINE_TYPES(_ZTIw, _ZTIPw, _ZTIPKw);
DEFINE_TYPES(_ZTIc, _ZTIPc, _ZTIPKc);
DEFINE_TYPES(_ZTIa, _ZTIPa, _ZTIPKa);
DEFINE_TYPES(_ZTIh, _ZTIPh, _ZTIPKh);
DEFINE_TYPES(_ZTIs, _ZTIPs, _ZTIPKs);
DEFINE_TYPES(_ZTIt, _ZTIPt, _ZTIPKt);
DEFINE_TYPES(_ZTIi, _ZTIPi, _ZTIPKi);
DEFINE_TYPES(_ZTIj, _ZTIPj, _ZTIPKj);
DEFINE_TYPES(_ZTIl, _ZTIPl, _ZTIPKl);
DEFINE_TYPES(_ZTIm, _ZTIPm, _ZTIPKm);
DEFINE_TYPES(_ZTIx, _ZTIPx, _ZTIPKx);
DEFINE_TYPES(_ZTIy, _ZTIPy, _ZTIPKy);
DEFINE_TYPES(_ZTIf, _ZTIPf, _ZTIPKf);
DEFINE_TYPES(_ZTId, _ZTIPd, _ZTIPKd);
DEFINE_TYPES(_ZTIe, _ZTIPe, _ZTIPKe);
DEFINE_TYPES(_ZTIDu, _ZTIPDu, _ZTIPKDu);
DEFINE_TYPES(_ZTIDs, _ZTIPDs, _ZTIPKDs);
DEFINE_TYPES(_ZTIDi, _ZTIPDi, _ZTIPKDi);
