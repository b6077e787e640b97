/* The graph's types. Equal types are equal pointers. They have no layout until a DataLayout gives them one. */
#ifndef BELAY_GRAPH_TYPE_H
#define BELAY_GRAPH_TYPE_H

#include "graph/graph.h"
#include "support/buffer.h"

/* These go on from IrTypeKind. They can be made, asked about and printed, but not exported. */
enum { TYPE_PPC_FP128 = IR_TYPE_METADATA + 1, TYPE_AMX, TYPE_SCALABLE_VECTOR, TYPE_TARGET };

typedef struct TypeLayout {
  uint64_t bits, size; /* The size has the padding. */
  uint32_t alignment, preferred_alignment;
  uint64_t *offsets;
} TypeLayout;

struct GraphType {
  uint8_t kind; /* IrTypeKind, or one of the above. */
  bool is_packed, is_variadic;
  bool is_identified; /* A struct that equals no other, whether or not it has a name. */
  bool is_opaque;
  bool is_known_sized;
  uint32_t bits; /* Of an integer or a float. */
  uint32_t address_space;
  uint32_t number_count;
  uint64_t count; /* Of lanes, elements, members or parameters. */
  Type *element;  /* Of a function, its result. */
  Type *const *members;
  const uint32_t *numbers; /* The parameters of a target's type that are not types. */
  String name;             /* A zero follows it. */
  Graph *graph;

  uint64_t layout_key; /* That of the DataLayout that `layout` is for. */
  TypeLayout layout;
  uint32_t stamp, number;
  const IrType *exported;
};

/* The type that equals `shape`, whose arrays are copied if it is new. */
Type *graph_intern_type(Graph *graph, const Type *shape);

Type *graph_make_simple_type(Graph *graph, unsigned kind);
static inline Type *graph_simple_type(Graph *graph, unsigned kind) {
  return LIKELY(graph->simple[kind]) ? graph->simple[kind] : graph_make_simple_type(graph, kind);
}

Type *graph_integer_type(Graph *graph, uint32_t bits);
Type *graph_pointer_type(Graph *graph, uint32_t address_space);
Type *graph_sequence_type(unsigned kind, Type *element, uint64_t count); /* An array, or either kind of vector. */
Type *graph_struct_type(Graph *graph, Type *const *members, uint32_t count, bool is_packed);
Type *graph_function_type(Type *result, Type *const *parameters, uint32_t count, bool is_variadic);

/* An opaque one. A name that is taken gets a suffix. */
Type *graph_identified_struct(Graph *graph, String name);
Type *graph_find_struct(const Graph *graph, String name);
void graph_complete_struct(Type *type, Type *const *members, uint32_t count, bool is_packed);

bool graph_is_sized(Type *type);

/* As LLVM's text has it. `number` gives a struct that has no name its number; without it, that is its members. */
typedef uint32_t TypeNumberer(void *user, const Type *type);
void graph_print_type(Buffer *out, const Type *type, TypeNumberer *number, void *user);
void graph_print_members(Buffer *out, const Type *structure, TypeNumberer *number, void *user); /* With the braces. */

/* Appends what stands for the type in the name of an intrinsic. */
void graph_mangle_type(Buffer *name, const Type *type);

static inline bool graph_is_vector(const Type *type) {
  return type->kind == IR_TYPE_VECTOR || type->kind == TYPE_SCALABLE_VECTOR;
}
static inline bool graph_is_float(const Type *type) { return type->bits && type->kind != IR_TYPE_INTEGER; }
static inline Type *graph_scalar_type(Type *type) { return graph_is_vector(type) ? type->element : type; }

/* `scalar`, or a vector of it with as many lanes as `shape` has. */
static inline Type *graph_lanewise_type(Type *scalar, const Type *shape) {
  return graph_is_vector(shape) ? graph_sequence_type(shape->kind, scalar, shape->count) : scalar;
}

/* Of a struct, an array or a vector; NULL for a member that a struct lacks, and for any other type. */
static inline Type *graph_member_type(const Type *type, uint64_t index) {
  if (type->kind == IR_TYPE_STRUCT) return index < type->count ? type->members[index] : NULL;
  return type->kind == IR_TYPE_FUNCTION ? NULL : type->element;
}

/* 0 unless it is an integer, a float, or a vector of those. */
static inline uint64_t graph_primitive_bits(const Type *type) {
  return graph_is_vector(type) ? type->count * type->element->bits : type->bits;
}

#endif
