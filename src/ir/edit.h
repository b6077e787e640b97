/* Small edits that the IR-to-IR passes share. An instruction is inserted before an anchor, whose source position
 * it takes. None of these keeps pointers to instructions valid. */
#ifndef BELAY_IR_EDIT_H
#define BELAY_IR_EDIT_H

#include "ir/function.h"

IrValue opt_insert(IrFunction *function, IrValue anchor, IrOp op, const IrType *type, const IrValue *operands,
                   uint32_t count);
#define OPT_INSERT(function, anchor, op, type, ...)                                                                    \
  opt_insert(function, anchor, op, type, (IrValue[]){__VA_ARGS__}, COUNT_OF(((IrValue[]){__VA_ARGS__})))

/* At the start of the block, with room for `count` operands and their edges. */
IrValue opt_insert_phi(IrFunction *function, IrBlockId block, const IrType *type, uint32_t count);

/* A phi with the edges of another, and operands still to be filled in. */
IrValue opt_insert_parallel_phi(IrFunction *function, IrValue phi, const IrType *type);

IrValue opt_insert_alloca(IrFunction *function, const IrType *type); /* At the start of the entry block. */
IrValue opt_insert_offset(IrFunction *function, IrValue anchor, IrValue pointer, IrValue bytes);
IrValue opt_insert_constant_offset(IrFunction *function, IrValue anchor, IrValue pointer, int64_t bytes);

/* One level into a struct, an array or a vector. */
IrValue opt_insert_get_member(IrFunction *function, IrValue anchor, IrValue whole, uint32_t index);
IrValue opt_insert_set_member(IrFunction *function, IrValue anchor, IrValue whole, uint32_t index, IrValue member);

void opt_move_before(IrFunction *function, IrValue anchor, IrValue value);

const IrType *opt_integer_type(IrFunction *function, uint32_t bits);
const IrType *opt_word_type(IrFunction *function); /* The integer as wide as a pointer. */
const IrType *opt_void_type(const IrFunction *function);
IrValue opt_integer(IrFunction *function, const IrType *type, uint64_t word);
IrValue opt_zero(IrFunction *function, const IrType *type);
IrValue opt_undef(IrFunction *function, const IrType *type);

/* Whether a value is a scalar constant of at most 64 bits, and which. */
static inline bool opt_match_bits(const IrFunction *function, IrValue value, uint64_t *word) {
  const IrConstant *constant = ir_as_constant(function, value);
  if (!constant || constant->kind != IR_CONSTANT_BITS || constant->type->bits > 64) return false;
  *word = constant->word;
  return true;
}

/* Whether a scalar getelementptr adds a constant number of bytes, and how many. */
bool opt_match_offset(const IrFunction *function, const IrInst *gep, int64_t *bytes);

static inline bool opt_is_static_alloca(const IrFunction *function, const IrInst *inst) {
  uint64_t count;
  return inst->op == IR_ALLOCA && inst->block == 0 && opt_match_bits(function, inst->operands[0], &count);
}

static inline IrIntrinsic opt_intrinsic(const IrInst *inst) {
  return ir_is_call(inst->op) ? inst->call->intrinsic : IR_NO_INTRINSIC;
}

/* The end of a value's chain in a table for ir_replace_values. Shortens the chain. */
static inline IrValue opt_resolve(IrValue *replacements, IrValue value) {
  IrValue end = value;
  while (replacements[end]) end = replacements[end];
  while (value != end) {
    IrValue next = replacements[value];
    replacements[value] = end;
    value = next;
  }
  return end;
}

/* Blocks. Renaming one edge means searching its target's phis, so edges are renamed in batches. */

/* The first instruction that is neither a phi nor a landing pad. */
IrValue opt_block_start(const IrFunction *function, IrBlockId block);

/* Like ir_split_block, but the successors' phis go on naming the old block. */
IrBlockId opt_cut_block(IrFunction *function, IrValue value);

/* For each block that there was when it was made, the block that now has its terminator. At first, itself. */
typedef struct OptTails {
  IrBlockId *of;
  uint32_t count;
} OptTails;

OptTails opt_begin_renaming(const IrFunction *function, Arena *scratch);
void opt_finish_renaming(IrFunction *function, OptTails tails); /* In all phis. */

/* Leaves only an `unreachable` in a block. Its successors' phis are the caller's business. */
void opt_empty_block(IrFunction *function, IrBlockId block);

/* Leaves only an `unreachable` in each block that cannot be reached, and returns the graph with its dominators. */
Flow opt_prune_blocks(IrFunction *function, Arena *scratch);

/* Gives each invoke and callbr a first successor with no other predecessor and no phis: a place for what must
 * come just after the call. Returns whether it added a block. */
bool opt_isolate_returns(IrFunction *function, const Flow *flow, Arena *scratch);

/* Graphs of values, in which node 0 is the root. */
typedef struct OptEdge {
  uint32_t from, to;
} OptEdge;
typedef VEC(OptEdge) OptEdges;

/* The successors of each node, in the order of `edges`. */
FlowEdges *opt_group_edges(const OptEdges *edges, uint32_t node_count, Arena *arena);

#endif
