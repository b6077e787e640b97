/* The attributes of a function, a call, a parameter or a result. A set is never changed once something names it. */
#ifndef BELAY_IR_ATTRIBUTES_H
#define BELAY_IR_ATTRIBUTES_H

#include "ir/conventions.h"
#include "ir/type.h"
#include "support/arena.h"

/* What follows an attribute's name. Numbers are packed as bitcode packs them. */
typedef enum IrArgumentForm {
  IR_TAKES_NOTHING,
  IR_TAKES_TYPE,      /* Kept in the set's `type`. */
  IR_TAKES_ALIGNMENT, /* Kept in a field of the set. */
  IR_TAKES_NUMBER,
  IR_TAKES_PAIR,   /* The first number is the upper half. */
  IR_TAKES_WORDS,  /* Each stands for some bits of the number: see ir_attribute_words. */
  IR_TAKES_RANGE,  /* The number is the width of its two bounds. */
  IR_TAKES_RANGES, /* Likewise, but there are any number of pairs. */
} IrArgumentForm;

/* Name, spelling, number in bitcode, argument.
 *
 * Those that bear on the code come first, and then the hints that an optimizer asks for most, so that a mask of BITs
 * can name any of either. */
// clang-format off
#define IR_CODE_ATTRIBUTES(X) \
  X(ZEROEXT, "zeroext", 34, NOTHING) \
  X(SIGNEXT, "signext", 24, NOTHING) \
  X(INREG, "inreg", 5, NOTHING) \
  X(BYVAL, "byval", 3, TYPE) \
  X(SRET, "sret", 29, TYPE) \
  X(ELEMENTTYPE, "elementtype", 77, TYPE) \
  X(NEST, "nest", 8, NOTHING) \
  X(RETURNED, "returned", 22, NOTHING) \
  X(SWIFTSELF, "swiftself", 46, NOTHING) \
  X(SWIFTERROR, "swifterror", 47, NOTHING) \
  X(SWIFTASYNC, "swiftasync", 75, NOTHING) \
  X(NORETURN, "noreturn", 17, NOTHING) \
  X(NOUNWIND, "nounwind", 18, NOTHING) \
  X(UWTABLE, "uwtable", 33, WORDS) \
  X(RETURNS_TWICE, "returns_twice", 23, NOTHING) \
  X(COLD, "cold", 36, NOTHING) \
  X(NAKED, "naked", 7, NOTHING) \
  X(NOREDZONE, "noredzone", 16, NOTHING) \
  X(OPTNONE, "optnone", 37, NOTHING) \
  X(NOINLINE, "noinline", 14, NOTHING) \
  X(OPTSIZE, "optsize", 19, NOTHING) \
  X(MINSIZE, "minsize", 6, NOTHING) \
  X(NOBUILTIN, "nobuiltin", 10, NOTHING) \
  X(NONLAZYBIND, "nonlazybind", 15, NOTHING) \
  X(SSP, "ssp", 26, NOTHING) \
  X(SSPSTRONG, "sspstrong", 28, NOTHING) \
  X(SSPREQ, "sspreq", 27, NOTHING) \
  X(STRICTFP, "strictfp", 54, NOTHING) \
  X(NOCF_CHECK, "nocf_check", 56, NOTHING) \
  X(NOIMPLICITFLOAT, "noimplicitfloat", 13, NOTHING) \
  X(NOMERGE, "nomerge", 66, NOTHING) \
  X(MEMORY, "memory", 86, WORDS) \
  X(GC_LEAF, "\"gc-leaf-function\"", 0, NOTHING) /* A string attribute, and the only one that has a flag as well. */

#define IR_HINT_ATTRIBUTES(X) \
  X(NOALIAS, "noalias", 9, NOTHING) \
  X(NOUNDEF, "noundef", 68, NOTHING) \
  X(NONNULL, "nonnull", 39, NOTHING) \
  X(READNONE, "readnone", 20, NOTHING) /* These three are of parameters. A function's become IR_MEMORY. */ \
  X(READONLY, "readonly", 21, NOTHING) \
  X(WRITEONLY, "writeonly", 52, NOTHING) \
  X(CAPTURES, "captures", 102, WORDS) \
  X(DEREFERENCEABLE, "dereferenceable", 41, NUMBER) \
  X(DEREFERENCEABLE_OR_NULL, "dereferenceable_or_null", 42, NUMBER) \
  X(RANGE, "range", 92, RANGE) \
  X(NOFPCLASS, "nofpclass", 87, WORDS) \
  X(IMMARG, "immarg", 60, NOTHING) \
  X(ALLOCALIGN, "allocalign", 80, NOTHING) \
  X(ALLOCPTR, "allocptr", 81, NOTHING) \
  X(ALLOCKIND, "allockind", 82, WORDS) \
  X(ALLOCSIZE, "allocsize", 51, PAIR) \
  X(ALWAYSINLINE, "alwaysinline", 2, NOTHING) \
  X(INLINEHINT, "inlinehint", 4, NOTHING) \
  X(HOT, "hot", 72, NOTHING) \
  X(BUILTIN, "builtin", 35, NOTHING) \
  X(CONVERGENT, "convergent", 43, NOTHING) \
  X(NODUPLICATE, "noduplicate", 12, NOTHING) \
  X(SPECULATABLE, "speculatable", 53, NOTHING) \
  X(WILLRETURN, "willreturn", 61, NOTHING) \
  X(MUSTPROGRESS, "mustprogress", 70, NOTHING) \
  X(NOCALLBACK, "nocallback", 71, NOTHING) \
  X(NOFREE, "nofree", 62, NOTHING) \
  X(NOSYNC, "nosync", 63, NOTHING) \
  X(NORECURSE, "norecurse", 48, NOTHING) \
  X(NULL_POINTER_IS_VALID, "null_pointer_is_valid", 67, NOTHING) \
  X(WRITABLE, "writable", 89, NOTHING) \
  /* No mask reaches these. */ \
  X(DEAD_ON_RETURN, "dead_on_return", 103, NOTHING) \
  X(DEAD_ON_UNWIND, "dead_on_unwind", 91, NOTHING) \
  X(INITIALIZES, "initializes", 94, RANGES) \
  X(BYREF, "byref", 69, TYPE) \
  X(NOEXT, "noext", 99, NOTHING) \
  X(NOCREATEUNDEFORPOISON, "nocreateundeforpoison", 105, NOTHING) \
  X(NODIVERGENCESOURCE, "nodivergencesource", 100, NOTHING) \
  X(VSCALE_RANGE, "vscale_range", 74, PAIR) \
  X(JUMPTABLE, "jumptable", 40, NOTHING) \
  X(HYBRID_PATCHABLE, "hybrid_patchable", 95, NOTHING) \
  X(OPTDEBUG, "optdebug", 88, NOTHING) \
  X(OPTFORFUZZING, "optforfuzzing", 57, NOTHING) \
  X(NOPROFILE, "noprofile", 73, NOTHING) \
  X(SKIPPROFILE, "skipprofile", 85, NOTHING) \
  X(PRESPLITCOROUTINE, "presplitcoroutine", 83, NOTHING) \
  X(CORO_ELIDE_SAFE, "coro_elide_safe", 98, NOTHING) \
  X(CORO_ONLY_DESTROY_WHEN_COMPLETE, "coro_only_destroy_when_complete", 90, NOTHING) \
  X(DISABLE_SANITIZER_INSTRUMENTATION, "disable_sanitizer_instrumentation", 78, NOTHING) \
  X(NOSANITIZE_BOUNDS, "nosanitize_bounds", 79, NOTHING) \
  X(NOSANITIZE_COVERAGE, "nosanitize_coverage", 76, NOTHING) \
  X(SANITIZE_ADDRESS, "sanitize_address", 30, NOTHING) \
  X(SANITIZE_ALLOC_TOKEN, "sanitize_alloc_token", 104, NOTHING) \
  X(SANITIZE_HWADDRESS, "sanitize_hwaddress", 55, NOTHING) \
  X(SANITIZE_MEMORY, "sanitize_memory", 32, NOTHING) \
  X(SANITIZE_NUMERICAL_STABILITY, "sanitize_numerical_stability", 93, NOTHING) \
  X(SANITIZE_REALTIME, "sanitize_realtime", 96, NOTHING) \
  X(SANITIZE_REALTIME_BLOCKING, "sanitize_realtime_blocking", 97, NOTHING) \
  X(SANITIZE_THREAD, "sanitize_thread", 31, NOTHING) \
  X(SANITIZE_TYPE, "sanitize_type", 101, NOTHING)

#define IR_REFUSED_ATTRIBUTES(X) \
  X(INALLOCA, "inalloca", 38, TYPE) \
  X(PREALLOCATED, "preallocated", 65, TYPE) \
  X(SAFESTACK, "safestack", 44, NOTHING) \
  X(SHADOWCALLSTACK, "shadowcallstack", 58, NOTHING) \
  X(SPECULATIVE_LOAD_HARDENING, "speculative_load_hardening", 59, NOTHING) \
  X(FN_RET_THUNK_EXTERN, "fn_ret_thunk_extern", 84, NOTHING) \
  X(SANITIZE_MEMTAG, "sanitize_memtag", 64, NOTHING)

/* No set has a flag for these: the first two have fields, and ir_add_attribute brings the rest up to date. */
#define IR_FLAGLESS_ATTRIBUTES(X) \
  X(ALIGN, "align", 1, ALIGNMENT) \
  X(ALIGNSTACK, "alignstack", 25, ALIGNMENT) \
  X(NOCAPTURE, "nocapture", 11, NOTHING) \
  X(ARGMEMONLY, "argmemonly", 45, NOTHING) \
  X(INACCESSIBLEMEMONLY, "inaccessiblememonly", 49, NOTHING) \
  X(INACCESSIBLEMEM_OR_ARGMEMONLY, "inaccessiblemem_or_argmemonly", 50, NOTHING)

#define IR_ATTRIBUTES(X) IR_CODE_ATTRIBUTES(X) IR_HINT_ATTRIBUTES(X) IR_REFUSED_ATTRIBUTES(X) IR_FLAGLESS_ATTRIBUTES(X)

typedef enum IrAttribute {
#define X(name, ...) IR_##name,
  IR_ATTRIBUTES(X)
#undef X
  IR_ATTRIBUTE_COUNT
} IrAttribute;
// clang-format on

typedef struct IrStringAttribute {
  String key, value;
} IrStringAttribute;

/* An attribute with what follows its name. */
typedef struct IrAttributeValue {
  IrAttribute attribute;
  uint32_t bound_count;
  uint64_t number;
  union {
    const uint64_t *bounds; /* Lower, then upper, which is excluded. Each is whole words, zero-extended. */
    const IrType *type;
  };
} IrAttributeValue;

typedef struct IrAttributes {
  uint64_t flags;           /* BIT(IrAttribute) */
  uint64_t rare_flags;      /* Those from 64 on. */
  uint32_t alignment;       /* align, or 0 */
  uint32_t stack_alignment; /* alignstack, or 0 */
  const IrType *type;       /* Of byval, sret, elementtype or byref. */
  const IrStringAttribute *strings;
  const IrAttributeValue *values; /* Of those whose arguments have no field. */
  uint32_t string_count, value_count;
} IrAttributes;

/* How a function is declared, or how a call sees its callee. An absent set of attributes is NULL. */
typedef struct IrSignature {
  const IrType *type; /* A function type. */
  uint32_t convention;
  const IrAttributes *function, *result;
  const IrAttributes *const *parameters; /* NULL, or an item for each parameter; of a call, each argument. */
} IrSignature;

static inline bool ir_has(const IrAttributes *attributes, IrAttribute attribute) {
  return attributes && ((attribute < 64 ? attributes->flags : attributes->rare_flags) & BIT(attribute % 64));
}

static inline const IrAttributes *ir_parameter_attributes(const IrSignature *signature, uint32_t index) {
  return signature->parameters ? signature->parameters[index] : NULL;
}

/* Asking a set. Each of these takes NULL as the empty one. */

const String *ir_string_attribute(const IrAttributes *attributes, const char *key);                /* Or NULL. */
const IrAttributeValue *ir_attribute_value(const IrAttributes *attributes, IrAttribute attribute); /* Or NULL. */
uint64_t ir_attribute_number(const IrAttributes *attributes, IrAttribute attribute);               /* Or 0. */

typedef enum IrMemoryEffect {
  IR_READS_ARGUMENTS = 1 << 0, /* What its pointer arguments lead to directly. */
  IR_WRITES_ARGUMENTS = 1 << 1,
  IR_READS_INACCESSIBLE = 1 << 2, /* What no instruction of the module can name, a target's own state included. */
  IR_WRITES_INACCESSIBLE = 1 << 3,
  IR_READS_OTHER = 1 << 4, /* errno included. */
  IR_WRITES_OTHER = 1 << 5,
  IR_READS_MEMORY = IR_READS_ARGUMENTS | IR_READS_INACCESSIBLE | IR_READS_OTHER,
  IR_WRITES_MEMORY = IR_WRITES_ARGUMENTS | IR_WRITES_INACCESSIBLE | IR_WRITES_OTHER,
} IrMemoryEffect;

/* What a function's attributes let it do to memory: everything, if they do not say. */
IrMemoryEffect ir_memory_effects(const IrAttributes *function);

/* How much of a pointer, its address or the right to use it, may outlive the call. */
typedef enum IrCapture { IR_NOT_CAPTURED, IR_CAPTURED_BY_RESULT, IR_CAPTURED } IrCapture;
IrCapture ir_capture(const IrAttributes *parameter);

/* The bits of IR_ALLOCKIND's number. */
typedef enum IrAllocKind {
  IR_ALLOCATES = 1 << 0,
  IR_REALLOCATES = 1 << 1,
  IR_FREES = 1 << 2,
  IR_LEAVES_UNINITIALIZED = 1 << 3,
  IR_ZEROES = 1 << 4,
  IR_ALIGNS = 1 << 5,
} IrAllocKind;

/* The lower half of IR_ALLOCSIZE's number, if no argument multiplies the size. */
#define IR_NO_COUNT_ARGUMENT UINT32_MAX

/* Making a set. */

/* `arena` takes the set's new list of values, but not the bounds. The old spellings of IR_MEMORY need `of_function`. */
void ir_add_attribute(Arena *arena, IrAttributes *set, IrAttributeValue value, bool of_function);

/* A copy that needs nothing of the original's arena. */
const IrAttributes *ir_copy_attributes(Arena *arena, const IrAttributes *attributes);

/* The table. */

const char *ir_attribute_name(IrAttribute attribute);
IrArgumentForm ir_attribute_form(IrAttribute attribute);

/* Which of the four lists an attribute is in. */
typedef enum IrAttributeGroup { IR_BEARS_ON_CODE, IR_IS_HINT, IR_IS_REFUSED, IR_IS_FLAGLESS } IrAttributeGroup;
extern const uint8_t ir_attribute_groups[IR_ATTRIBUTE_COUNT];

static inline bool ir_is_hint(IrAttribute attribute) { return ir_attribute_groups[attribute] == IR_IS_HINT; }
static inline bool ir_is_refused(IrAttribute attribute) { return ir_attribute_groups[attribute] == IR_IS_REFUSED; }

/* Whether the code would be the same without the set. */
static inline bool ir_has_only_hints(const IrAttributes *set) {
#define X(name, ...) | BIT(IR_##name)
  const uint64_t for_code = 0 IR_CODE_ATTRIBUTES(X);
#undef X
  return !(set->flags & for_code) && !set->alignment && !set->stack_alignment && !set->string_count;
}

/* The words of an argument, up to one with no spelling. Of two that share bits, the one with more comes first. */
typedef struct IrAttributeWord {
  const char *spelling;
  uint16_t bits;
} IrAttributeWord;
const IrAttributeWord *ir_attribute_words(IrAttribute attribute);

/* IR_MEMORY's number has a word's two bits for each of these. IR_CAPTURES's has four for the result, and above them
 * four for any other way. */
enum { IR_OTHER_MEMORY = 3, IR_MEMORY_KIND_COUNT = 6, IR_EACH_MEMORY_KIND = 0x555, IR_CAPTURE_BITS = 4 };
extern const char *const ir_memory_kinds[IR_MEMORY_KIND_COUNT];

#endif
