/* The names of a function's new objects, and what is done with each.
 *
 * A name is an allocation, or a phi or a select that may choose one. Its uses include those of the pointers that
 * getelementptrs derive from it. Nothing is followed through memory. A language that tags its references adds the tag
 * to each new object at once and marks the sum as a base; the name is then that sum.
 *
 * Cost        Linear.
 */
#ifndef BELAY_OPT_ESCAPE_NAMES_H
#define BELAY_OPT_ESCAPE_NAMES_H

#include "ir/edit.h"
#include "ir/effects.h"

enum { MOST_OBJECT_SIZE = 256 };

typedef enum UseKind {
  USE_ESCAPE, /* It needs the object to be in the heap. */
  USE_LOAD,
  USE_STORE,
  USE_BULK, /* A copy or a fill. */
  USE_COMPARE,
  USE_JOIN,
  USE_UPKEEP, /* A barrier or a deallocation: needless unless the object is in the heap. */
} UseKind;

typedef struct Name Name;
typedef struct Spot Spot;
typedef struct Web Web;

typedef struct Use {
  UseKind kind;
  IrValue user;
  uint32_t operand;
  IrBlockId block;  /* For a phi, where the operand comes from. */
  int64_t offset;   /* The pointer is this far into the object, */
  uint64_t stride;  /* and any multiple of this further. */
  bool may_be_same; /* USE_COMPARE: both sides may be one virtual object. */
  Spot *spot;
} Use;

struct Name {
  IrValue value;
  IrValue allocation; /* 0 for a join. */
  uint32_t size;      /* Of that, if it is known. */
  uint32_t tag;       /* How far the value is past the start of its object. */
  bool is_pinned;     /* Its object is in the heap from its definition on. */
  VEC(Use) uses;
  IndexVec derived; /* The getelementptrs. */

  Web *web;
  Spot *home;                            /* Where it is defined. */
  IrValue memory, address, flag, serial; /* Its variables: see virtualize.c. */
};

typedef VEC(Name *) NameVec;

typedef struct Names {
  const IrFunction *function;
  Arena *scratch;
  NameVec all;
  Name **of; /* For each value that is a name, or is derived from one. */
  uint32_t value_count;
  const FlowEdges *users; /* For each pointer, once for each user. */
} Names;

/* The constant number of bytes that an instruction allocates, or 0. */
uint64_t escape_allocation_size(const IrFunction *function, const IrInst *inst);

IndexVec escape_list_allocations(const IrFunction *function, Arena *scratch);

/* Those that start from some allocations or arguments. */
Names escape_find_names(const IrFunction *function, const IndexVec *roots, Arena *scratch);

static inline Name *name_behind(const Names *names, IrValue value) {
  return value < names->value_count ? names->of[value] : NULL;
}

/* The name that a value itself is, or NULL. */
static inline Name *name_of(const Names *names, IrValue value) {
  Name *name = name_behind(names, value);
  return name && name->value == value ? name : NULL;
}

/* The name of the object that an escape puts a pointer in, or runs a barrier for; or NULL. */
Name *escape_holder(const Names *names, const Use *use);

static inline bool is_barrier(const IrInst *inst) {
  return inst->op == IR_CALL && inst->call->promises.role == IR_ROLE_GC_BARRIER && inst->type->kind == IR_TYPE_VOID;
}

static inline const IrType *accessed_type(const IrFunction *function, const IrInst *access) {
  return access->op == IR_LOAD ? access->type : ir_type_of(function, access->operands[1]);
}

/* Whether a call is a leaf only where it stands, as an allocator's is where there is known to be room. */
bool escape_is_leaf_by_place(const IrFunction *function, const IrInst *call);

/* Assembly and a target's intrinsics may be. */
bool escape_may_be_fence(const IrFunction *function, const IrInst *inst);

/* These strategies know only the references in their roots. */
static inline bool escape_keeps_references_in_values(const IrGlobal *function) {
  return function->strategy != IR_GC_SHADOW_STACK && !ir_has_frame_tables(function->strategy);
}

#endif
