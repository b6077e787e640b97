/* Small edits that the IR-to-IR passes share. An instruction is inserted before an anchor, whose source position
 * it takes. None of these keeps pointers to instructions valid. */
#ifndef BELAY_IR_EDIT_H
#define BELAY_IR_EDIT_H

#include "ir/function.h"

IrValue ir_insert(IrFunction *function, IrValue anchor, IrOp op, const IrType *type, const IrValue *operands,
                  uint32_t count);
#define IR_INSERT(function, anchor, op, type, ...)                                                                     \
  ir_insert(function, anchor, op, type, (IrValue[]){__VA_ARGS__}, COUNT_OF(((IrValue[]){__VA_ARGS__})))

/* At the start of the block, with room for `count` operands and their edges. */
IrValue ir_insert_phi(IrFunction *function, IrBlockId block, const IrType *type, uint32_t count);

/* A phi with the edges of another, and operands still to be filled in. */
IrValue ir_insert_parallel_phi(IrFunction *function, IrValue phi, const IrType *type);

IrValue ir_insert_alloca(IrFunction *function, const IrType *type); /* At the start of the entry block. */
IrValue ir_insert_offset(IrFunction *function, IrValue anchor, IrValue pointer, IrValue bytes);
IrValue ir_insert_constant_offset(IrFunction *function, IrValue anchor, IrValue pointer, int64_t bytes);

/* One level into a struct, an array or a vector. */
IrValue ir_insert_get_member(IrFunction *function, IrValue anchor, IrValue whole, uint32_t index);
IrValue ir_insert_set_member(IrFunction *function, IrValue anchor, IrValue whole, uint32_t index, IrValue member);

void ir_move_before(IrFunction *function, IrValue anchor, IrValue value);

const IrType *ir_bits_type(IrFunction *function, uint32_t bits);
const IrType *ir_word_type(IrFunction *function); /* The integer as wide as a pointer. */
const IrType *ir_void_type(const IrFunction *function);
IrValue ir_integer(IrFunction *function, const IrType *type, uint64_t word);
IrValue ir_zero(IrFunction *function, const IrType *type);
IrValue ir_undef(IrFunction *function, const IrType *type);

/* Whether a value is a scalar constant of at most 64 bits, and which. */
static inline bool ir_match_bits(const IrFunction *function, IrValue value, uint64_t *word) {
  const IrConstant *constant = ir_as_constant(function, value);
  if (!constant || constant->kind != IR_CONSTANT_BITS || constant->type->bits > 64) return false;
  *word = constant->word;
  return true;
}

/* Whether a scalar getelementptr adds a constant number of bytes, and how many. */
bool ir_match_offset(const IrFunction *function, const IrInst *gep, int64_t *bytes);

static inline bool ir_is_static_alloca(const IrFunction *function, const IrInst *inst) {
  uint64_t count;
  return inst->op == IR_ALLOCA && inst->block == 0 && ir_match_bits(function, inst->operands[0], &count);
}

static inline IrIntrinsic ir_intrinsic_of(const IrInst *inst) {
  return ir_is_call(inst->op) ? inst->call->intrinsic : IR_NO_INTRINSIC;
}

/* The end of a value's chain in a table for ir_replace_values. Shortens the chain. */
static inline IrValue ir_resolve(IrValue *replacements, IrValue value) {
  IrValue end = value;
  while (replacements[end]) end = replacements[end];
  while (value != end) {
    IrValue next = replacements[value];
    replacements[value] = end;
    value = next;
  }
  return end;
}

/* Applies `replacements`, and removes the instructions that they replace. */
void ir_apply_replacements(IrFunction *function, IrValue *replacements, uint32_t count);

/* Blocks. Renaming one edge means searching its target's phis, so edges are renamed in batches. */

/* The first instruction that is neither a phi nor a pad, or else the catchswitch. */
IrValue ir_block_start(const IrFunction *function, IrBlockId block);

/* Like ir_split_block, but the successors' phis go on naming the old block. */
IrBlockId ir_cut_block(IrFunction *function, IrValue value);

/* For each block that there was when it was made, the block that now has its terminator. At first, itself. */
typedef struct IrTails {
  IrBlockId *of;
  uint32_t count;
} IrTails;

IrTails ir_begin_renaming(const IrFunction *function, Arena *scratch);
void ir_finish_renaming(IrFunction *function, IrTails tails); /* In all phis. */

/* Leaves only an `unreachable` in a block. Its successors' phis are the caller's business. */
void ir_empty_block(IrFunction *function, IrBlockId block);

/* Leaves only an `unreachable` in each block that cannot be reached, and returns the graph with its dominators. */
Flow ir_prune_blocks(IrFunction *function, Arena *scratch);

/* Gives each invoke and callbr a first successor with no other predecessor and no phis: a place for what must
 * come just after the call. Returns whether it added a block. */
bool ir_isolate_returns(IrFunction *function, const Flow *flow, Arena *scratch);

#endif
