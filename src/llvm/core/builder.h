/* LLVM's builder. */
#ifndef BELAY_LLVM_CORE_BUILDER_H
#define BELAY_LLVM_CORE_BUILDER_H

#include "llvm/core/core.h"

typedef struct Builder {
  Graph *graph;
  Value *block;
  Value *before; /* NULL for the end. */
  bool is_before_records;
  Value *location, *accuracy; /* What it attaches, as !dbg and !fpmath. */
} Builder;

/* Puts an instruction at the builder's position, if it has one, and names it. */
Value *builder_add(Builder *builder, Value *instruction, const char *name);

/* Folds an operation on constants, and otherwise adds it. `shape` is as graph_fold takes it. */
Value *builder_apply(Builder *builder, const Value *shape, Value *const *operands, const char *name);

static inline Type *builder_void(const Builder *builder) { return graph_simple_type(builder->graph, IR_TYPE_VOID); }
Module *builder_module(const Builder *builder);

API Value *LLVMBuildCall2(Builder *builder, Type *type, Value *callee, Value **arguments, unsigned count,
                          const char *name);
API Value *LLVMBuildIntCast2(Builder *builder, Value *value, Type *type, Bool is_signed, const char *name);
API Value *LLVMBuildMul(Builder *builder, Value *left, Value *right, const char *name);
API Value *LLVMBuildInsertValue(Builder *builder, Value *aggregate, Value *member, unsigned index, const char *name);

#endif
