/* Types and their layout. Types are interned, so equal types are equal pointers; they live as long as
 * their module, and any thread may ask for one. */
#ifndef BELAY_IR_TYPE_H
#define BELAY_IR_TYPE_H

#include "ir/layout.h"
#include "ir/limits.h"
#include "support/trap.h"

typedef struct IrModule IrModule;

typedef enum IrTypeKind {
  IR_TYPE_VOID,
  IR_TYPE_INTEGER,
  IR_TYPE_POINTER,
  IR_TYPE_HALF,
  IR_TYPE_BFLOAT,
  IR_TYPE_FLOAT,
  IR_TYPE_DOUBLE,
  IR_TYPE_X86_FP80,
  IR_TYPE_FP128,
  IR_TYPE_VECTOR,
  IR_TYPE_ARRAY,
  IR_TYPE_STRUCT,
  IR_TYPE_FUNCTION,
  IR_TYPE_LABEL,
  IR_TYPE_TOKEN,
  IR_TYPE_METADATA,
} IrTypeKind;

/* Pointers into this address space are references: the collector may move what they point at. */
/* A reference is a pointer into this space, or a narrow one: of 32 bits, where the target's have 64. */
enum { IR_MANAGED_SPACE = 1 };

enum { IR_MOST_BULK = 64 }; /* Of an aggregate that is not large. */

typedef struct IrType IrType;
struct IrType {
  IrTypeKind kind;
  bool is_sized;       /* Has a layout: not void, a function, a token, or an opaque struct. */
  bool is_packed;      /* struct */
  bool is_variadic;    /* function */
  bool is_numbered;    /* A named struct whose name is only a number that the source gave it. */
  bool has_references; /* Is a reference, or holds one at any depth. */
  uint32_t bits;       /* integer, float, pointer: the width; vector: all lanes together */
  uint32_t address_space;
  uint32_t alignment;
  uint32_t depth;               /* Of nesting; 0 for a scalar. */
  uint32_t part_count;          /* The scalars, vectors and empty aggregates in it; stops at UINT32_MAX. */
  uint32_t bulk;                /* What its scalars and vectors take in registers of 128 bits; stops likewise. */
  uint64_t size;                /* With padding: the stride of an array of them. */
  uint64_t count;               /* Of lanes, elements, members or parameters. */
  const IrType *element;        /* vector, array: the element; function: the result */
  const IrType *const *members; /* struct: the members; function: the parameters */
  const uint64_t *offsets;      /* struct */
  String name;                  /* Only of a named struct, which equals no other type. */
  IrModule *module;
};

/* Each raises an error on `trap` if the type is invalid or past a limit. */
const IrType *ir_simple_type(const IrModule *module, IrTypeKind kind); /* void, a float, label, token or metadata */
const IrType *ir_integer_type(IrModule *module, Trap *trap, uint32_t bits);
const IrType *ir_pointer_type(IrModule *module, Trap *trap, uint32_t address_space);
const IrType *ir_vector_type(IrModule *module, Trap *trap, const IrType *element, uint64_t count);
const IrType *ir_array_type(IrModule *module, Trap *trap, const IrType *element, uint64_t count);
const IrType *ir_struct_type(IrModule *module, Trap *trap, const IrType *const *members, uint32_t count, bool packed);
const IrType *ir_function_type(IrModule *module, Trap *trap, const IrType *result, const IrType *const *parameters,
                               uint32_t count, bool variadic);

/* A named struct is opaque until it is given members, which must themselves be complete by then. The name is copied,
 * and the type joins the module's list, so unlike the others these are only for the thread that makes the module. */
IrType *ir_named_struct(IrModule *module, Trap *trap, String name);
void ir_complete_struct(IrModule *module, Trap *trap, IrType *type, const IrType *const *members, uint32_t count,
                        bool packed);

/* What an alloca or a variable has if it does not say. */
uint32_t ir_preferred_alignment(const IrType *type);

enum {
  IR_FLOAT_KINDS = 1 << IR_TYPE_HALF | 1 << IR_TYPE_BFLOAT | 1 << IR_TYPE_FLOAT | 1 << IR_TYPE_DOUBLE |
                   1 << IR_TYPE_X86_FP80 | 1 << IR_TYPE_FP128,
  IR_SCALAR_KINDS = 1 << IR_TYPE_INTEGER | 1 << IR_TYPE_POINTER | IR_FLOAT_KINDS,
};

static inline bool ir_is_float(const IrType *type) { return IR_FLOAT_KINDS >> type->kind & 1; }
static inline bool ir_is_scalar(const IrType *type) { return IR_SCALAR_KINDS >> type->kind & 1; }
static inline bool ir_is_aggregate(const IrType *type) {
  return type->kind == IR_TYPE_ARRAY || type->kind == IR_TYPE_STRUCT;
}

/* Whether values of the type are kept in memory. No convention returns one in registers. */
static inline bool ir_is_large(const IrType *type) { return type->bulk > IR_MOST_BULK && ir_is_aggregate(type); }

static inline bool ir_is_reference(const IrType *type) { return type->kind == IR_TYPE_POINTER && type->has_references; }
static inline bool ir_is_narrow_reference(const IrType *type) {
  return ir_is_reference(type) && type->address_space != IR_MANAGED_SPACE;
}

/* A vector's element, or the type itself. */
static inline const IrType *ir_scalar_type(const IrType *type) {
  return type->kind == IR_TYPE_VECTOR ? type->element : type;
}

/* Whether both are scalars, or both vectors of one length. */
static inline bool ir_same_shape(const IrType *a, const IrType *b) {
  return a->kind == IR_TYPE_VECTOR ? b->kind == IR_TYPE_VECTOR && a->count == b->count : b->kind != IR_TYPE_VECTOR;
}

/* The bytes that a store of the type writes. */
static inline uint64_t ir_store_size(const IrType *type) {
  return ir_is_aggregate(type) ? type->size : (type->bits + 7) / 8;
}

/* Of a struct, an array, or a vector whose elements are whole bytes. */
static inline const IrType *ir_member_type(const IrType *type, uint64_t index) {
  return type->kind == IR_TYPE_STRUCT ? type->members[index] : type->element;
}
static inline uint64_t ir_member_offset(const IrType *type, uint64_t index) {
  return type->kind == IR_TYPE_STRUCT ? type->offsets[index] : index * type->element->size;
}

#endif
