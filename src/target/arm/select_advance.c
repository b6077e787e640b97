/* Loads and stores that advance their base: `ldr r0, [r1], #4` and `ldr r0, [r1, #4]!`. The access and the addition
 * are selected apart, in either order, and joined when the earlier of them has been. */
#include "target/arm/select.h"

enum { ADVANCE_WINDOW = 16 };

static bool mentions(const MirInst *inst, Vreg vreg) {
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (inst->operands[i].vreg == vreg) return true;
  return false;
}

/* The next instruction to mention a virtual register, if it is close and no call or mention of `other` comes first. */
static MirInst *next_mention(const MirInst *from, Vreg vreg, Vreg other) {
  MirInst *inst = from->next;
  for (unsigned i = 0; inst && i < ADVANCE_WINDOW && !mir_is_call(inst); i++, inst = inst->next) {
    if (other && mentions(inst, other)) break;
    if (mentions(inst, vreg)) return inst;
  }
  return NULL;
}

/* What an instruction adds to its operand, if that is a constant; otherwise 0. */
static int32_t step_of(const MirInst *inst) {
  if ((inst->opcode != ARM_ADD && inst->opcode != ARM_SUB) || inst->condition != ARM_ALWAYS ||
      !(inst->immediate & ARM_IS_IMMEDIATE))
    return 0;
  uint32_t value = arm_immediate_value((uint32_t)inst->immediate);
  return (int32_t)(inst->opcode == ARM_ADD ? value : -value);
}

static bool can_advance(const MirInst *access, Vreg base) {
  return access->opcode >= ARM_LDR && access->opcode <= ARM_STRH && access->operand_count == 2 &&
         access->operands[1].vreg == base && access->operands[0].vreg != base;
}

/* Makes a load or store do the work of an addition to its base. */
static void advance(Selector *selector, MirInst *access, MirInst *addition) {
  Vreg base = access->operands[1].vreg, sum = addition->operands[0].vreg;
  int32_t step = step_of(addition);
  const Dag *dag = selector->dag;
  if (!step || step < -arm_reach(access->opcode) || step > arm_reach(access->opcode) || sum >= dag->node_count) return;
  bool adds_first = access->offset == step;
  if (adds_first ? dag->info[base].uses != 1 || dag->info[sum].uses > 3 : access->offset || dag->info[base].uses != 2)
    return;

  MirBlock *block = mir_block(selector->function, selector->block);
  MirInst *both = mir_new_inst(selector->function, access->opcode, 3);
  both->type = access->type;
  both->origin = access->origin;
  both->condition = ARM_ALWAYS;
  both->immediate = arm_at(0, step) ^ (adds_first ? ARM_WRITES_BACK : ARM_ADDS_FIRST);
  both->operands[0] = access->operands[0];
  both->operands[1] = mir_def_tied(sum, 2);
  both->operands[2] = access->operands[1];
  mir_insert_before(block, access, both);
  mir_remove(block, access);
  mir_remove(block, addition);
}

/* The old base must die there, so it has few uses, and is not from outside a loop that the block is in. */
void arm_fold_advance(Selector *selector, MirInst *inst) {
  const Dag *dag = selector->dag;
  Vreg base = inst->operands[1].vreg;
  if (base >= dag->node_count || dag->info[base].uses > 2 || dag_is_leaf(dag_op(dag, base)) ||
      !select_is_near(selector, base))
    return;
  if (step_of(inst)) {
    MirInst *access = next_mention(inst, base, inst->operands[0].vreg);
    if (access && can_advance(access, base)) advance(selector, access, inst);
  } else if (can_advance(inst, base) && !inst->offset) {
    MirInst *addition = next_mention(inst, base, 0);
    if (addition && step_of(addition)) advance(selector, inst, addition);
  }
}
