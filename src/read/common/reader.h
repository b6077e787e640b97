/* What the readers of text and of bitcode share outside function bodies: the state of one thread's reading, the
 * types that instructions imply, and constant expressions. */
#ifndef BELAY_READ_COMMON_READER_H
#define BELAY_READ_COMMON_READER_H

#include "ir/metadata.h"

/* Types that most instructions name. Having them at hand saves asking the module, which takes a lock. */
typedef struct CommonTypes {
  const IrType *none, *label, *token, *metadata;
  const IrType *i1, *i8, *i16, *i32, *i64, *f64, *pointer, *reference;
} CommonTypes;

typedef struct Reader {
  IrModule *module;
  Arena *arena;            /* Holds what is read; errors go to its trap. */
  SourcePosition position; /* Of the instruction or global at hand. */
  uint32_t depth;
  IrDetail detail; /* What is outside the bodies is kept whole. */
  CommonTypes types;
  VEC(IrAttachment) attachments; /* Of the instruction or global at hand. */
} Reader;

#define reader_reject(reader, ...) trap_reject((reader)->arena->trap, (reader)->position, __VA_ARGS__)

/* Both readers recurse through types and constants, and must fit a small stack. */
static inline void reader_descend(Reader *reader) {
  if (++reader->depth > IR_MAX_NESTING) reader_reject(reader, "nesting is limited to %d levels", IR_MAX_NESTING);
}
static inline void reader_ascend(Reader *reader) { reader->depth--; }

/* A reader of what is outside the bodies. A body's reader is a copy of it, with another arena. */
Reader reader_create(IrModule *module);

const IrType *reader_pointer_type(Reader *reader, uint32_t address_space);

/* `scalar`, or a vector of it with as many lanes as `shape` has. */
const IrType *reader_lanewise_type(Reader *reader, const IrType *scalar, const IrType *shape);
const IrType *reader_element_type(Reader *reader, const IrType *vector);
const IrType *reader_path_type(Reader *reader, const IrType *aggregate, const IrPath *path);
const IrType *reader_cmpxchg_type(Reader *reader, const IrType *value);

/* Sets the type and the lanes of a shufflevector. */
void reader_shape_shuffle(Reader *reader, IrInst *shuffle, const IrType *input, const IrConstant *mask);

/* The name that LLVM gives the nameless global that has `ordinal` others before it. */
String reader_name_unnamed(Reader *reader, uint32_t ordinal);
IrComdat *reader_add_comdat(Reader *reader, String name);

/* Rejects a collector that belay does not know. */
IrStrategy reader_find_strategy(Reader *reader, String name);

/* Settles what a global's other fields imply, and brings an intrinsic's declaration up to date. */
void reader_finish_global(Reader *reader, IrGlobal *global);

/* Orders the comdats by their first use, which text and bitcode agree on. */
void reader_finish_module(Reader *reader);

/* lists.c */
MetadataId reader_find_units(const IrModule *module);
void reader_read_lists(IrModule *module, MetadataSource *source);

/* attachments.c. What is added to a global waits in the reader until it is taken. */
void reader_attach_to_global(Reader *reader, IrGlobal *global, IrAttachment attachment);
const IrAttachments *reader_take_attachments(Reader *reader, IrOp op, const IrType *type);

static inline bool reader_has_attributes(const IrAttributes *set) {
  return set->flags || set->rare_flags || set->alignment || set->stack_alignment || set->string_count;
}

/* Rejects an attribute that belay does not support. */
void reader_check_attribute(Reader *reader, IrAttribute attribute, SourcePosition position);

/* A lasting copy of the set, or NULL if it is empty. */
const IrAttributes *reader_keep_attributes(Reader *reader, const IrAttributes *set);

/* Adds "key"="value" to a set that is being built. */
typedef VEC(IrStringAttribute) StringAttributeVec;
void reader_add_string_attribute(Reader *reader, IrAttributes *set, StringAttributeVec *strings, String key,
                                 String value);

/* Constant expressions. Releases before 19 allowed nearly any instruction in a constant, and IrConstant has room
 * for only some. One of the rest that does not fold is deferred: a body computes it on entry, and no global may
 * hold it. A deferred constant never leaves the readers. */
#define CONSTANT_DEFERRED ((IrConstantKind)(IR_CONSTANT_EXPRESSION + 1))

typedef struct DeferredConstant {
  IrConstant constant;
  IrInst shape;
  const IrConstant *const *operands;
} DeferredConstant;

/* Applies an instruction to constants, which it takes over. Of `shape`, only these count: op, flags, operand_count,
 * detail, the union's field, and the type of a cast or a shuffle. `range` is NULL or an inrange's two bounds. */
const IrConstant *expression_apply(Reader *reader, const IrInst *shape, const IrConstant *const *operands,
                                   const int64_t *range);

/* A global's address with a word before it that changes nothing here. */
const IrConstant *expression_qualify(Reader *reader, const char *word, const IrConstant *address);

/* These take over `elements` or `bytes`, whose types the caller has checked. However a constant was spelled, they give
 * it one form, so that it is compiled one way. */
const IrConstant *expression_data(Reader *reader, const IrType *array, const void *bytes);
const IrConstant *expression_aggregate(Reader *reader, const IrType *type, const IrConstant **elements);
const IrConstant *expression_splat(Reader *reader, const IrType *vector, const IrConstant *element);

/* Returns the constant, unless it is deferred. */
const IrConstant *expression_require_static(Reader *reader, const IrConstant *constant);

/* Of an aggregate or a vector: whether ir_constant_member can take it apart. */
static inline bool expression_has_members(const IrConstant *constant) {
  return constant->kind != IR_CONSTANT_EXPRESSION && constant->kind != CONSTANT_DEFERRED;
}

/* Whether an array of this type is kept as IR_CONSTANT_DATA when its elements are all numbers. */
static inline bool expression_fits_data(const IrType *type) {
  return type->kind == IR_TYPE_ARRAY && (type->element->kind == IR_TYPE_INTEGER || ir_is_float(type->element)) &&
         type->element->bits <= 64 && type->element->bits == type->element->size * 8;
}

#endif
