#include "analysis/uses.h"

#include "support/padded.h"

uint32_t *uses_count(const IrFunction *function, Arena *arena) {
  uint32_t *uses = ARENA_ZEROED(arena, uint32_t, function->insts.count), count = 0;
  IrValue *users = ARENA_ARRAY(arena, IrValue, function->insts.count);
  for (IrValue value = 1; value < function->insts.count; value++)
    push_if(ir_inst(function, value)->operand_count, users, &count, value);
  for (uint32_t k = 0; k < count; k++) {
    const IrInst *inst = ir_inst(function, users[k]);
    FOR_EACH_PADDED(i, inst->operand_count, 2, uses[inst->operands[i]] += !is_padding);
  }
  return uses;
}
