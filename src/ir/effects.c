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

bool ir_passes_references(const IrFunction *function, const IrInst *inst) {
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (ir_type_of(function, inst->operands[i])->has_references) return true;
  return inst->type->has_references;
}

bool ir_is_plainly_derived(const IrFunction *function, IrValue value) {
  enum { MOST_SOURCES = 32, MOST_OPERANDS = 256 };
  IrValue sources[MOST_SOURCES];
  sources[0] = value;
  for (uint32_t done = 0, count = 1, operand_count = 0; done < count; done++) {
    const IrInst *inst = ir_inst(function, sources[done]);
    if (inst->op == IR_NOP || !inst->type->has_references || inst->flags & IR_IS_BASE) continue;
    if (inst->op == IR_GEP || ir_intrinsic_of(inst) == IR_INTRINSIC_PTRMASK) return true;
    if (inst->op != IR_PHI && (!ir_op_has(inst->op, IR_OP_COMPUTES) || ir_is_reference_cast(function, inst))) continue;
    if ((operand_count += inst->operand_count) > MOST_OPERANDS) return true;
    for (const IrValue *operand = inst->operands; operand != inst->operands + inst->operand_count; operand++) {
      uint32_t i = 0;
      while (i < count && sources[i] != *operand) i++;
      if (i < count || ir_inst(function, *operand)->op == IR_CONSTANT) continue;
      if (count == MOST_SOURCES) return true;
      sources[count++] = *operand;
    }
  }
  return false;
}
