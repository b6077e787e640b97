/* Picking out some of a body's instructions, without a branch on each. */
#ifndef BELAY_IR_SIEVE_H
#define BELAY_IR_SIEVE_H

#include "ir/function.h"
#include "support/padded.h"

/* The values whose operations have any of some effects and traits. */
static inline IndexVec ir_list_ops(const IrFunction *function, uint32_t properties, Arena *arena) {
  uint32_t count = 0, total = function->insts.count;
  IrValue *values = ARENA_ARRAY(arena, IrValue, total);
  const IrInst *insts = function->insts.items;
  for (IrValue value = 1; value < total; value++)
    push_if(ir_op_has(insts[value].op, properties), values, &count, value);
  return (IndexVec){values, count, total};
}

#endif
