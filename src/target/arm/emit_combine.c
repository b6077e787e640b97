/* Neighbours that become one instruction, now that their registers and offsets are known. */
#include "target/arm/emit.h"

static bool is_test_of(const MirInst *test, Register reg) {
  return test->opcode == ARM_CMP && test->form & ARM_FOR_SIGN_OR_ZERO && test->immediate == ARM_IS_IMMEDIATE &&
         test->condition == ARM_ALWAYS && test->operands[0].reg == reg;
}

/* mov r4, r0; cmp r0, #0 */
static const MirInst *combine_move_with_test(Emitter *emitter, const MirInst *move) {
  Register to = move->operands[0].reg, from = move->operands[1].reg;
  if (!is_test_of(move->next, to) && !is_test_of(move->next, from)) return NULL;
  ARM_PUT(emitter, ARM_MOVS, to, from);
  return move->next;
}

/* vmov r0, s0; vmov r1, s1 */
static const MirInst *combine_halves(Emitter *emitter, const MirInst *inst) {
  const MirInst *next = inst->next;
  if (next->opcode != ARM_VMOV_TO_CORE_S || next->form == inst->form ||
      next->operands[1].reg != inst->operands[1].reg || next->operands[0].reg == inst->operands[0].reg)
    return NULL;
  const MirInst *low = inst->form ? next : inst, *high = inst->form ? inst : next;
  ARM_PUT(emitter, ARM_VMOV_TO_CORE_D, low->operands[0].reg, high->operands[0].reg, inst->operands[1].reg);
  return next;
}

typedef struct WordAccess {
  bool loads;
  Register reg;
  MirAddress address;
} WordAccess;

static bool match_word_access(const Emitter *emitter, const MirInst *inst, WordAccess *access) {
  bool is_spill = inst->opcode == MIR_SPILL || inst->opcode == MIR_RELOAD;
  if (is_spill ? inst->operands[0].reg >= ARM_D0
               : (inst->opcode != ARM_LDR && inst->opcode != ARM_STR) || !(inst->form & ARM_IS_PAIRABLE))
    return false;
  access->loads = inst->opcode == MIR_RELOAD || inst->opcode == ARM_LDR;
  access->reg = inst->operands[0].reg;
  access->address = is_spill || inst->symbol == MIR_SLOT ? mir_slot_address(emitter->function, inst->index)
                                                         : (MirAddress){inst->operands[1].reg, 0};
  access->address.offset += inst->offset;
  return true;
}

/* Words that follow each other in memory, upwards or downwards, as their registers do. */
static const MirInst *combine_accesses(Emitter *emitter, const MirInst *inst) {
  WordAccess first, next;
  if (!match_word_access(emitter, inst, &first)) return NULL;
  Register base = first.address.base;
  RegisterSet set = BIT(first.reg);
  int64_t low = first.address.offset;
  const MirInst *last = NULL;
  ArmOp op = ARM_NOP;
  uint32_t operands[4] = {0};
  for (const MirInst *at = inst->next; at && match_word_access(emitter, at, &next); at = at->next) {
    if (next.loads != first.loads || next.address.base != base || (first.loads && (set & BIT(base)))) break;
    if (next.address.offset == low - 4 && next.reg < lowest_bit(set))
      low -= 4;
    else if (next.address.offset != low + 4 * (int64_t)count_bits(set) || next.reg <= highest_bit(set))
      break;
    set |= BIT(next.reg);
    uint32_t lowest = lowest_bit(set);
    if (set == (RegisterSet)3 << lowest && lowest % 2 == 0 && low >= -255 && low <= 255) {
      op = first.loads ? ARM_LDRD : ARM_STRD;
      memcpy(operands, (uint32_t[4]){lowest, lowest + 1, arm_at(base, (int32_t)low)}, sizeof operands);
      last = at;
    } else if (low == 0 || low == 4) {
      op = (first.loads ? ARM_LDM : ARM_STM) + (low == 4);
      memcpy(operands, (uint32_t[4]){base, (uint32_t)set}, sizeof operands);
      last = at;
    }
  }
  if (last) arm_put(emitter, op, ARM_ALWAYS, operands);
  return last;
}

const MirInst *arm_emit_combined(Emitter *emitter, const MirInst *inst) {
  switch (inst->opcode) {
  case ARM_VMOV_TO_CORE_S: return combine_halves(emitter, inst);
  case MIR_MOVE: return combine_move_with_test(emitter, inst);
  case MIR_SPILL:
  case MIR_RELOAD: return combine_accesses(emitter, inst);
  case ARM_LDR: /* What several registers hold after a fault is not defined. */
  case ARM_STR: return emitter->may_fault ? NULL : combine_accesses(emitter, inst);
  default: return NULL;
  }
}
