/* The graph's instructions. They are the IR's, but statepoints and their projections are calls of intrinsics, and the
 * operands are LLVM's:
 *
 *   store    value, address
 *   br       target; or condition, if false, if true
 *   switch   value, default, targets; the cases are the targets' partners
 *   call     arguments, those of bundles, any successors, callee
 */
#ifndef BELAY_GRAPH_INSTRUCTION_H
#define BELAY_GRAPH_INSTRUCTION_H

#include "graph/value.h"
#include "ir/function.h"

/* Unlike the IR's, the parent of one of these is its last operand; and where a catchswitch unwinds to, if its `detail`
 * is set, is its first successor. */
static inline bool graph_is_funclet_pad(unsigned op) { return op == IR_CATCHPAD || op == IR_CLEANUPPAD; }

static inline bool graph_is(const Value *value, unsigned op) {
  return value->kind == KIND_INSTRUCTION && value->op == op;
}

/* As ir_op_has, for any value. */
static inline bool graph_has(const Value *value, uint32_t properties) {
  return value->kind == KIND_INSTRUCTION && ir_op_has(value->op, properties);
}

const char *graph_op_name(const Value *instruction_or_expression);

static inline Value *graph_instruction(unsigned op, Type *type, Value *const *operands, uint32_t count) {
  return graph_create_value(KIND_INSTRUCTION, op, type, operands, count);
}
Value *graph_clone_instruction(const Value *instruction); /* Or a record. It has no name and no place. */

/* The first instruction from `value` on in that direction, past any records; or NULL. */
static inline Value *graph_skip_records(Value *value, bool goes_back) {
  while (value && value->kind == KIND_RECORD) value = goes_back ? value->previous : value->next;
  return value;
}

static inline Value *graph_terminator(const Value *block) {
  Value *last = graph_skip_records(block->instructions.last, true);
  return last && graph_has(last, IR_OP_ENDS_BLOCK) ? last : NULL;
}

uint32_t graph_successor_count(const Value *terminator);
Use *graph_successor(const Value *terminator, uint32_t index);

/* For a phi, a value and its block; for a switch, a target and its case. */
void graph_append_pair(Value *instruction, Value *operand, Value *partner);

/* A pointer, or a vector of them if any operand is a vector. */
Type *graph_address_type(Value *const *operands, uint32_t count);
Value *graph_path(Graph *graph, const uint32_t *indices, uint32_t count);

/* Which IrFlags it may have after its opcode. */
uint32_t graph_allowed_flags(const Value *instruction);

/* ---- Calls ---- */

typedef struct CallShape {
  IrOp op;
  Type *type;
  Value *callee;
  Value *const *arguments, *const *successors;
  uint32_t argument_count, successor_count;
} CallShape;

Value *graph_call(const CallShape *shape);
void graph_add_bundle(Value *call, String tag, Value *const *operands, uint32_t count);

/* A call's `bundles` is a list of their tags, whose bytes count the operands of each. */
static inline uint32_t graph_bundle_count(const Value *call) {
  return call->bundles ? call->bundles->operand_count : 0;
}
static inline uint32_t graph_bundle_size(const Value *call, uint32_t index) {
  return ((const uint32_t *)call->bundles->bytes)[index];
}

/* The operands of the first bundle with that tag, or NULL. */
Use *graph_find_bundle(const Value *call, String tag, uint32_t *count);

uint32_t graph_argument_count(const Value *call);
static inline Value *graph_callee(const Value *call) { return graph_operand(call, call->operand_count - 1); }
IrIntrinsic graph_called_intrinsic(const Value *value); /* Of any value. */

/* ---- statepoint.c ---- */

enum {
  STATEPOINT_ID,
  STATEPOINT_PATCH_BYTES,
  STATEPOINT_TARGET,
  STATEPOINT_COUNT,
  STATEPOINT_FLAGS,
  STATEPOINT_PREFIX
};

/* Each declares its intrinsic in the module. A statepoint wraps the call that `shape` describes. */
Value *graph_statepoint(Module *module, const CallShape *shape);
void graph_configure_statepoint(Value *statepoint, uint64_t id, uint32_t patch_bytes, uint32_t flags);
Value *graph_gc_result(Module *module, Value *token, Type *type);
Value *graph_gc_relocate(Module *module, Value *token, Type *type, uint32_t base, uint32_t derived);

#endif
