/* Additions that another instruction does on the side: `ldr r0, [r1], #4`, `ldr r0, [r1, #4]!` and
 * `subs r0, r0, #1`. The two are selected apart, in either order, and joined when the earlier of them has been. */
#include "target/arm/select.h"

enum { WINDOW = 24 };

/* The next instruction to mention either of two virtual registers, if it is close and no call comes first. */
static MirInst *next_mention(const MirInst *from, Vreg a, Vreg b) {
  MirInst *inst = from->next;
  for (unsigned i = 0; inst && i < WINDOW && !mir_is_call(inst); i++, inst = inst->next)
    for (uint32_t j = 0; j < inst->operand_count; j++)
      if (inst->operands[j].vreg == a || inst->operands[j].vreg == b) return inst;
  return NULL;
}

static bool is_addition(const MirInst *inst) {
  return (inst->opcode == ARM_ADD || inst->opcode == ARM_SUB) && inst->condition == ARM_ALWAYS;
}

/* What an instruction adds to its operand, if that is a constant; otherwise 0. */
static int32_t step_of(const MirInst *inst) {
  if (!is_addition(inst) || !(inst->immediate & ARM_IS_IMMEDIATE)) return 0;
  uint32_t value = arm_immediate_value((uint32_t)inst->immediate);
  return (int32_t)(inst->opcode == ARM_ADD ? value : -value);
}

/* The old base must die there, so it has few uses, and is not from outside a loop that the block is in. */
static bool can_advance(const Selector *selector, const MirInst *access, Vreg base) {
  const Dag *dag = selector->dag;
  return access->opcode >= ARM_LDR && access->opcode <= ARM_STRH && access->operand_count == 2 &&
         access->operands[1].vreg == base && access->operands[0].vreg != base && base < dag->node_count &&
         dag->info[base].uses <= 2 && !dag_is_leaf(dag_op(dag, base)) && select_is_near(selector, base);
}

/* Makes a load or store do the work of an addition to its base. */
static bool advance(Selector *selector, MirInst *access, MirInst *addition) {
  Vreg base = access->operands[1].vreg, sum = addition->operands[0].vreg;
  int32_t step = step_of(addition);
  const Dag *dag = selector->dag;
  if (!step || step < -arm_reach(access->opcode) || step > arm_reach(access->opcode) || sum >= dag->node_count)
    return false;
  bool adds_first = access->offset == step;
  if (adds_first ? dag->info[base].uses != 1 || dag->info[sum].uses > 3 : access->offset || dag->info[base].uses != 2)
    return false;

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
  return true;
}

/* Whether a comparison sets the flags as the addition would, as far as they are read. */
static bool tests_sum(const MirInst *test, const MirInst *addition) {
  if (test->condition != ARM_ALWAYS) return false;
  if (test->opcode == ARM_CMP && test->operands[0].vreg == addition->operands[0].vreg)
    return test->immediate == ARM_IS_IMMEDIATE && test->form & ARM_FOR_SIGN_OR_ZERO;
  if (test->opcode != (addition->opcode == ARM_SUB ? ARM_CMP : ARM_CMN) || test->immediate != addition->immediate)
    return false;
  for (uint32_t i = 0; i < test->operand_count; i++)
    if (test->operands[i].vreg != addition->operands[1 + i].vreg) return false;
  return true;
}

static void replace_test(Selector *selector, MirInst *test, MirInst *addition) {
  MirBlock *block = mir_block(selector->function, selector->block);
  mir_remove(block, addition);
  mir_insert_before(block, test, addition);
  mir_remove(block, test);
  addition->opcode += ARM_ANDS - ARM_AND;
}

static void fold_addition(Selector *selector, MirInst *addition) {
  Vreg sum = addition->operands[0].vreg, base = addition->operands[1].vreg;
  MirInst *next = next_mention(addition, base, sum);
  if (!next) return;
  if (step_of(addition)) {
    if (can_advance(selector, next, base) && next->operands[0].vreg != sum && advance(selector, next, addition)) return;
    if (!tests_sum(next, addition)) next = next_mention(addition, sum, sum);
  }
  if (next && tests_sum(next, addition)) replace_test(selector, next, addition);
}

void arm_fold_step(Selector *selector, MirInst *inst) {
  if (is_addition(inst)) {
    fold_addition(selector, inst);
  } else if (inst->operand_count == 2 && can_advance(selector, inst, inst->operands[1].vreg) && !inst->offset) {
    MirInst *addition = next_mention(inst, inst->operands[1].vreg, inst->operands[1].vreg);
    if (addition && step_of(addition)) advance(selector, inst, addition);
  }
}
