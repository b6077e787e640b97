/* Loops of exclusive loads and stores. Each is one MIR instruction, since a spill inside would make it fail for
 * ever. Selection puts the barriers around them. */
#include "target/arm/emit.h"

static unsigned size_order(const MirInst *inst) { return lowest_bit(type_size(inst->type)); }

static void put_exclusive_load(Emitter *emitter, const MirInst *inst, Register to, Register address) {
  if (inst->type == TYPE_F64)
    ARM_PUT(emitter, ARM_LDREXD, to, to + 1, address);
  else
    ARM_PUT(emitter, ARM_LDREXB + size_order(inst), to, address);
}

/* Goes back to `retry` if the store fails. */
static void put_exclusive_store(Emitter *emitter, const MirInst *inst, Register status, Register from, Register address,
                                Label retry) {
  if (inst->type == TYPE_F64)
    ARM_PUT(emitter, ARM_STREXD, status, from, from + 1, address);
  else
    ARM_PUT(emitter, ARM_STREXB + size_order(inst), status, from, address);
  ARM_PUT(emitter, ARM_CMP, status, arm_immediate(0));
  emit_jump(emitter, ARM_NE, retry);
}

/* Compares the two at the top of their registers, where bits beyond a narrow type do not count. */
static void put_extreme(Emitter *emitter, const MirInst *inst, Register to, Register old, Register value) {
  static const ArmCondition keeps_old[] = {
      [IR_UPDATE_MAX] = ARM_GT, [IR_UPDATE_MIN] = ARM_LT, [IR_UPDATE_UMAX] = ARM_HI, [IR_UPDATE_UMIN] = ARM_LO};
  unsigned spare = 32 - type_bits(inst->type);
  if (spare) ARM_PUT(emitter, ARM_MOV, to, arm_shift(old, ARM_LSL, spare));
  ARM_PUT(emitter, ARM_CMP, spare ? to : old, arm_shift(value, ARM_LSL, spare));
  ARM_PUT(emitter, ARM_MOV, to, value);
  ARM_PUT_IF(emitter, keeps_old[inst->immediate], ARM_MOV, to, old);
}

void arm_emit_atomic_update(Emitter *emitter, const MirInst *inst) {
  static const ArmOp ops[] = {[IR_UPDATE_ADD] = ARM_ADD,  [IR_UPDATE_SUB] = ARM_SUB, [IR_UPDATE_AND] = ARM_AND,
                              [IR_UPDATE_NAND] = ARM_AND, [IR_UPDATE_OR] = ARM_ORR,  [IR_UPDATE_XOR] = ARM_EOR};
  const MirOperand *operands = inst->operands;
  IrUpdate update = (IrUpdate)inst->immediate;
  Register old = operands[0].reg, new = operands[1].reg, status = operands[2].reg;
  Register address = operands[3].reg, value = operands[4].reg;

  Label retry = emit_new_label(emitter);
  emit_label(emitter, retry);
  put_exclusive_load(emitter, inst, old, address);
  if (update == IR_UPDATE_MAX || update == IR_UPDATE_MIN || update == IR_UPDATE_UMAX || update == IR_UPDATE_UMIN)
    put_extreme(emitter, inst, new, old, value);
  else if (update != IR_UPDATE_XCHG)
    ARM_PUT(emitter, ops[update], new, old, value);
  if (update == IR_UPDATE_NAND) ARM_PUT(emitter, ARM_MVN, new, new);
  put_exclusive_store(emitter, inst, status, update == IR_UPDATE_XCHG ? value : new, address, retry);
}

void arm_emit_compare_exchange(Emitter *emitter, const MirInst *inst) {
  unsigned words = inst->type == TYPE_F64 ? 2 : 1;
  const MirOperand *old = inst->operands, *expected = old + words + 2;
  Register matched = old[words].reg, address = old[words + 1].reg, new = expected[words].reg;

  Label retry = emit_new_label(emitter), done = emit_new_label(emitter);
  emit_label(emitter, retry);
  put_exclusive_load(emitter, inst, old->reg, address);
  for (unsigned i = 0; i < words; i++)
    ARM_PUT_IF(emitter, i ? ARM_EQ : ARM_ALWAYS, ARM_CMP, old[i].reg, expected[i].reg);
  emit_jump(emitter, ARM_NE, done);
  put_exclusive_store(emitter, inst, matched, new, address, retry);
  emit_label(emitter, done);
  ARM_PUT(emitter, ARM_CLREX, 0);
  ARM_PUT(emitter, ARM_MOV, matched, arm_immediate(0));
  ARM_PUT_IF(emitter, ARM_EQ, ARM_MOV, matched, arm_immediate(1));
}
