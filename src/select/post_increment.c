#include "select/post_increment.h"

enum { WINDOW = 32 };

static uint32_t count_uses(const MirInst *inst, Vreg vreg) {
  uint32_t count = 0;
  for (const MirOperand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++)
    count += operand->vreg == vreg && !mir_is_def(operand);
  return count;
}

/* A value from outside the loop that the block is in lives on for the next round. */
static bool is_renewed(const Peephole *peephole, Vreg vreg) {
  const MirFunction *function = peephole->function;
  if (vreg >= function->dag->node_count || mir_vreg(function, vreg)->flags & VREG_CONSTANT) return false;
  return mir_block(function, function->dag->info[vreg].block)->loop == peephole->block->loop;
}

/* The last user of the base but for the addition, if all are close by and none comes after a use of the sum. */
static MirInst *find_last_user(const Peephole *peephole, MirInst *addition) {
  Vreg sum = addition->operands[0].vreg, base = addition->operands[1].vreg;
  uint32_t unseen = peephole->uses[base] - 1;
  MirInst *last = NULL, *inst = addition->previous;
  for (unsigned i = 0; unseen && inst && i < WINDOW && !mir_is_call(inst) && inst->opcode != MIR_PHI;
       i++, inst = inst->previous) {
    uint32_t count = count_uses(inst, base);
    if (count && !last) last = inst;
    unseen -= count;
    if (inst->operand_count && inst->operands[0].vreg == base && !count) break;
  }
  inst = addition->next;
  for (unsigned i = 0; unseen && inst && i < WINDOW && !mir_is_call(inst) && !count_uses(inst, sum);
       i++, inst = inst->next) {
    uint32_t count = count_uses(inst, base);
    if (count) last = inst;
    unseen -= count;
  }
  return unseen ? NULL : last;
}

MirInst *post_increment_join(Peephole *peephole, MirInst *addition, int64_t increment, CanPostIncrement *is_possible) {
  Vreg sum = addition->operands[0].vreg, base = addition->operands[1].vreg;
  if (peephole->uses[base] < 2 || peephole->uses[base] > WINDOW / 4 || !is_renewed(peephole, base)) return NULL;
  MirInst *access = find_last_user(peephole, addition);
  if (!access || access->operands[access->operand_count - 1].vreg != base || count_uses(access, base) != 1 ||
      (access->offset && access->offset != increment) || !is_possible(access, increment))
    return NULL;

  uint32_t count = access->operand_count;
  MirInst *both = peephole_replace(peephole, access, count + 1);
  both->operands[count] = both->operands[count - 1];
  both->operands[count - 1] = mir_def_tied(sum, (uint8_t)count);
  peephole_remove(peephole, addition);
  return both;
}
