#include "select/scrub.h"

#include "dag/node/make.h"
#include "mir/frame.h"
#include "mir/target.h"

static Vreg make_zero(MirFunction *function, MachineType type) {
  static const uint8_t zeros[sizeof(PoolConstant)];
  MirInst *recipe = mir_new_inst(function, MIR_CONSTANT, 0);
  recipe->type = type;
  if (type_size(type) > 8) {
    recipe->symbol = MIR_POOL;
    recipe->index = dag_add_to_pool(function->dag, zeros, type_size(type));
  }
  Vreg zero = mir_new_vreg(function, type);
  mir_vreg(function, zero)->flags = VREG_CONSTANT;
  mir_vreg(function, zero)->recipe = recipe;
  return zero;
}

void scrub_returns(MirFunction *function) {
  const MirTarget *target = function->target;
  bool scrubs_others = function->dag->source->global->requests.flags & IR_SCRUB_OTHERS;
  Vreg zeros[REGISTER_LIMIT];
  RegisterSet scrubbed = 0;
  for (unsigned bank = 0; bank < (scrubs_others ? BANK_LIMIT : 1); bank++) {
    RegisterSet own = target->banks[bank].allocatable & ~frame_must_save(function) & ~function->frame.reserved;
    Vreg zero = own ? make_zero(function, target->banks[bank].widest) : 0;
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
