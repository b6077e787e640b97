/* The graph's constants. Each has one form, the one that LLVM gives it, so equal constants are equal handles. */
#ifndef BELAY_GRAPH_CONSTANT_H
#define BELAY_GRAPH_CONSTANT_H

#include "graph/value.h"

/* ---- constant.c ---- */

/* An integer or a float from its bits, or a vector with that in every lane. `fill` stands for the words past `count`.
 */
Value *graph_number(Type *type, const uint64_t *words, size_t count, uint64_t fill);
static inline Value *graph_integer(Type *type, uint64_t word) { return graph_number(type, &word, 1, 0); }
static inline Value *graph_all_ones(Type *type) { return graph_number(type, NULL, 0, UINT64_MAX); }
static inline Value *graph_small_integer(Graph *graph, uint32_t bits, uint64_t word) {
  return graph_integer(graph_integer_type(graph, bits), word);
}

Value *graph_zero(Type *type);
Value *graph_undef(Type *type);
Value *graph_poison(Type *type);
Value *graph_aggregate(Type *type, Value *const *elements); /* A struct, an array or a vector. */
Value *graph_data(Type *type, const void *bytes);
Value *graph_splat(Type *vector, Value *element);
Value *graph_block_address(Type *pointer, Value *block);
Value *graph_assembly(Type *function_type, String text, String constraints, uint32_t flags);

/* Whether arrays and vectors of such numbers are KIND_DATA. */
bool graph_fits_data(const Type *element);

static inline const uint64_t *graph_words(const Value *number) { return number->bytes; }
static inline bool graph_is_integer(const Value *value) {
  return value->kind == KIND_NUMBER && value->type->kind == IR_TYPE_INTEGER;
}

/* An integer's value, or UINT64_MAX if that is more. */
uint64_t graph_index(const Value *integer);

bool graph_is_zero(const Value *value);
bool graph_is_all_ones(Value *value);

/* NULL if the constant is an expression, or has no such member. */
Value *graph_member(Value *constant, uint64_t index);
Value *graph_splat_element(Value *vector); /* NULL unless all lanes are the same. */

/* NULL, or the other form that a constant takes with these operands. */
Value *graph_simplify_constant(const Value *shape, Value *const *operands);

/* ---- fold.c ---- */

/* Applies an operation to constants, and folds as LLVM's builder does. Of `shape`, these count: op, detail, flags,
 * operand_count, type, inner, and as bytes an IrPath, a shuffle's lanes or an inrange's bounds. Returns NULL if the
 * result is no constant that LLVM has, and also for operands of the wrong types, which the verifier will refuse. */
Value *graph_fold(const Value *shape, Value *const *operands);

/* Likewise, but what does not fold becomes an expression, whatever the operation. */
Value *graph_expression(const Value *shape, Value *const *operands);
Value *graph_cast(IrOp op, Value *constant, Type *type);
Value *graph_binary(IrOp op, uint32_t flags, Value *left, Value *right);

/* Only what graph_fold does without making the expression itself. */
Value *graph_reduce(const Value *shape, Value *const *operands);

bool graph_can_apply(const Value *shape, Value *const *operands); /* Whether the types suit the operation. */

#endif
