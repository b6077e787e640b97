#include "ir/effects.h"

#include "ir/edit.h"

bool ir_is_speculatable(const IrFunction *function, const IrInst *inst) {
  if (!ir_is_pure(function, inst)) return false;
  if (!(ir_effects(inst) & IR_TRAPS)) return true;
  uint64_t divisor;
  if (inst->op == IR_CALL || !ir_match_bits(function, inst->operands[1], &divisor) || !divisor) return false;
  return inst->op == IR_UDIV || inst->op == IR_UREM || divisor != low_bits(inst->type->bits);
}

bool ir_is_duplicable(const IrFunction *function, const IrInst *inst) {
  if (inst->type->kind == IR_TYPE_TOKEN || inst->op == IR_INDIRECTBR || inst->op == IR_ALLOCA) return false;
  if (!ir_is_call(inst->op)) return true;
  if (inst->op == IR_CALLBR || ir_inst(function, inst->operands[0])->op == IR_INLINE_ASM) return false;
  return !ir_call_has(function, inst, IR_NODUPLICATE) && !ir_call_has(function, inst, IR_CONVERGENT) &&
         !ir_call_has(function, inst, IR_RETURNS_TWICE) && !ir_intrinsic_has(inst->call->intrinsic, IR_IS_OF_FRAME);
}

IrPromises ir_intrinsic_promises(IrIntrinsic intrinsic) {
  uint32_t properties = ir_intrinsic_properties[intrinsic];
  IrPromises promises = {.lacks = IR_ANY_EFFECT & ~properties};
  if (!(properties & IR_READS)) promises.unread = IR_ALL_ARGUMENTS;
  if (!(properties & IR_WRITES)) promises.unwritten = IR_ALL_ARGUMENTS;
  promises.marks = properties & (IR_READS | IR_WRITES) && !(properties & IR_ONLY_ARGUMENTS) ? 0 : IR_IS_STATELESS;
  if (properties & IR_ONLY_ARGUMENTS) promises.lacks |= IR_READS | IR_WRITES;
  if (properties & (IR_IS_ANNOTATION | IR_IS_BULK_ACCESS)) promises.uncaptured = IR_ALL_ARGUMENTS;
  if (properties & IR_IS_BULK_ACCESS) {
    promises.lacks |= IR_PINNED;
    promises.unwritten = IR_ALL_ARGUMENTS & ~ir_argument_bit(0);
    promises.unread = properties & IR_READS ? IR_ALL_ARGUMENTS & ~ir_argument_bit(1) : IR_ALL_ARGUMENTS;
  }
  return promises;
}

static bool is_derivation(const IrInst *inst) {
  return inst->op == IR_GEP && inst->type->has_references && !(inst->flags & IR_IS_BASE);
}

bool ir_is_plainly_derived(const IrFunction *function, IrValue value) {
  enum { MOST_CHOICES = 8 };
  const IrInst *inst = ir_inst(function, value);
  for (uint32_t i = 0; (inst->op == IR_PHI || inst->op == IR_SELECT) && i < MIN(inst->operand_count, MOST_CHOICES); i++)
    if (is_derivation(ir_inst(function, inst->operands[i]))) return !(inst->flags & IR_IS_BASE);
  return is_derivation(inst);
}
