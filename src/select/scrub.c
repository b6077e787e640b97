#include "select/scrub.h"

#include "mir/target.h"

void scrub_returns(MirFunction *function) {
  const MirTarget *target = function->target;
  bool scrubs_others = function->dag->source->global->requests.flags & IR_SCRUB_OTHERS;
  Vreg zeros[REGISTER_LIMIT];
  RegisterSet scrubbed = 0;
  for (unsigned bank = 0; bank < (scrubs_others ? BANK_LIMIT : 1); bank++) {
    RegisterSet own = target->banks[bank].allocatable & ~mir_must_save(function) & ~function->frame.reserved;
    Vreg zero = own ? mir_new_zero(function, target->banks[bank].widest) : 0;
    FOR_EACH_BIT (reg, own) zeros[reg] = zero;
    scrubbed |= own;
  }
  VEC_FOR_EACH (block, &function->blocks) {
    MirInst *old = block->last;
    if (old->opcode != MIR_RETURN) continue;
    RegisterSet unused = scrubbed;
    for (uint32_t i = 0; i < old->operand_count; i++)
      if (old->operands[i].reg < REGISTER_LIMIT) unused &= ~BIT(old->operands[i].reg);
    MirInst *exit = mir_new_inst(function, MIR_RETURN, count_bits(unused) + old->operand_count);
    exit->call = old->call;
    exit->origin = old->origin;
    MirOperand *operand = exit->operands;
    FOR_EACH_BIT (reg, unused) *operand++ = mir_use_fixed(zeros[reg], (Register)reg);
    memcpy(operand, old->operands, old->operand_count * sizeof *operand);
    mir_remove(block, old);
    mir_insert_before(block, NULL, exit);
  }
}
