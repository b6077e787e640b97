/* Peepholes before allocation: comparisons whose flags are there already or can come from arithmetic, and additions
 * that a load or store does on the side. */
#include "select/post_increment.h"
#include "target/arm/select.h"

enum { WINDOW = 24 };

static bool is_arithmetic(const MirInst *inst) {
  return arm_op_has(inst->opcode, ARM_HAS_FLAG_FORM) && inst->condition == ARM_ALWAYS;
}

static bool is_comparison(const MirInst *inst) {
  return (arm_op_has(inst->opcode, ARM_ONLY_TESTS) || inst->opcode == ARM_FLOAT_COMPARE) &&
         inst->condition == ARM_ALWAYS;
}

static bool may_set_flags(const MirInst *inst) { return mir_is_call(inst) || arm_op_has(inst->opcode, ARM_SETS_FLAGS); }

static bool reads_flags(const MirInst *inst) {
  return mir_is_target_inst(inst) && (inst->condition != ARM_ALWAYS || arm_op_has(inst->opcode, ARM_READS_CARRY));
}

/* Whether an instruction could set the flags as the comparison does, as far as they are read. */
static bool can_test(const MirInst *inst, const MirInst *test) {
  if (!is_arithmetic(inst) || (test->opcode != ARM_CMP && test->opcode != ARM_CMN)) return false;
  if (test->opcode == ARM_CMP && test->operands[0].vreg == inst->operands[0].vreg)
    return test->immediate == ARM_IS_IMMEDIATE && test->form & ARM_FOR_SIGN_OR_ZERO;
  return inst->opcode == (test->opcode == ARM_CMP ? ARM_SUB : ARM_ADD) && inst->immediate == test->immediate &&
         peephole_same_operands(inst, 1, test);
}

static bool is_repetition(const MirInst *inst, const MirInst *test) {
  return inst->opcode == test->opcode && is_comparison(inst) && inst->immediate == test->immediate &&
         (inst->opcode != ARM_FLOAT_COMPARE || inst->type == test->type) && peephole_same_operands(inst, 0, test);
}

static void drop_comparison(Peephole *peephole, MirInst *test) {
  bool are_flags_free = true;
  MirInst *inst = test->previous;
  for (unsigned i = 0; inst && i < WINDOW; i++, inst = inst->previous) {
    bool repeats = is_repetition(inst, test);
    if (repeats || (are_flags_free && can_test(inst, test))) {
      if (repeats)
        inst->form &= test->form;
      else
        inst->opcode += ARM_ANDS - ARM_AND;
      peephole_remove(peephole, test);
      return;
    }
    if (may_set_flags(inst)) return;
    are_flags_free &= !reads_flags(inst);
  }
}

/* The second half of a test that takes two instructions: of 64 bits, or of two things. */
static bool continues_test(const Peephole *peephole, const MirInst *inst) {
  if (inst->opcode == ARM_SBCS || inst->opcode == ARM_RSCS || inst->opcode == ARM_ADCS)
    return !peephole->uses[inst->operands[0].vreg];
  return arm_op_has(inst->opcode, ARM_ONLY_TESTS) && inst->condition != ARM_ALWAYS;
}

/* Whether two instructions that are there only for their flags set them alike. */
static bool test_alike(const Peephole *peephole, const MirInst *inst, const MirInst *test) {
  if (!inst || inst->opcode != test->opcode || inst->immediate != test->immediate ||
      inst->condition != test->condition || inst->operand_count != test->operand_count)
    return false;
  for (const MirOperand *a = inst->operands, *b = test->operands; a < inst->operands + inst->operand_count; a++, b++)
    if (mir_is_def(b) ? peephole->uses[b->vreg] : a->vreg != b->vreg) return false;
  return true;
}

static void drop_double_test(Peephole *peephole, MirInst *second) {
  MirInst *first = second->previous;
  if (!first || !arm_op_has(first->opcode, ARM_SETS_FLAGS) || arm_is_pseudo(first->opcode) || reads_flags(first))
    return;
  MirInst *inst = first->previous;
  for (unsigned i = 0; inst && i < WINDOW && !may_set_flags(inst); i++) inst = inst->previous;
  if (!test_alike(peephole, inst, second) || !test_alike(peephole, inst->previous, first)) return;
  peephole_remove(peephole, first);
  peephole_remove(peephole, second);
}

/* A float's access can only go on to the next float. */
static bool can_post_increment(const MirInst *access, int64_t step) {
  ArmOp op = access->opcode;
  if (access->operand_count != 2 || access->symbol) return false;
  if (arm_op_has(op, ARM_ACCESSES_FLOAT))
    return !access->offset && step == (op == ARM_VLDR_D || op == ARM_VSTR_D ? 8 : 4);
  return arm_op_has(op, ARM_HAS_ADDRESS) && step >= -arm_reach(op) && step <= arm_reach(op);
}

static void join_post_increment(Peephole *peephole, MirInst *addition) {
  uint32_t value = arm_immediate_value((uint32_t)addition->immediate);
  int32_t step = (int32_t)(addition->opcode == ARM_ADD ? value : -value);
  MirInst *access = step ? post_increment_join(peephole, addition, step, can_post_increment) : NULL;
  if (!access) return;
  access->immediate = arm_at(0, step) ^ (access->offset ? ARM_WRITES_BACK : ARM_ADDS_FIRST);
  if (arm_op_has(access->opcode, ARM_ACCESSES_FLOAT)) access->immediate |= ARM_WRITES_BACK;
  access->form = 0;
}

void arm_combine(Peephole *peephole) {
  MirInst *inst = peephole->inst;
  if (is_comparison(inst))
    drop_comparison(peephole, inst);
  else if (continues_test(peephole, inst))
    drop_double_test(peephole, inst);
  else if ((inst->opcode == ARM_ADD || inst->opcode == ARM_SUB) && inst->immediate & ARM_IS_IMMEDIATE &&
           inst->condition == ARM_ALWAYS)
    join_post_increment(peephole, inst);
}
