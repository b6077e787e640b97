/* The flags, once registers are known: where they are live, when a test adds nothing to them, and jumping on them. */
#include "target/x64/emit.h"

static bool is_from_allocation(const MirInst *inst) {
  return mir_is_move(inst) || inst->opcode == MIR_CONSTANT || inst->opcode == MIR_STORE_SLOT ||
         inst->opcode == MIR_LOAD_SLOT;
}

/* A jump with an instruction after it is where merging has cut a block. */
static bool passes_flags(const MirInst *inst) {
  return inst->next && (inst->opcode == MIR_JUMP || x64_keeps_flags(inst));
}

static bool reads_flags(const MirInst *inst) {
  return inst->opcode == MIR_BRANCH || inst->opcode == X64_CHOOSE ||
         (x64_descriptions[inst->opcode].traits & (CONDITIONAL | CARRIES));
}

/* A very long run of moves is not searched. */
bool x64_are_flags_live_after(const MirInst *inst) {
  for (unsigned steps = 0, reach = 0; steps < 32; steps++) {
    inst = inst->next;
    if (reads_flags(inst)) return true;
    reach += !is_from_allocation(inst) && inst->opcode != MIR_JUMP;
    if (!passes_flags(inst) || reach > X64_FLAGS_REACH) return false;
  }
  return true;
}

/* An addition whose result is only hinted sets no flags that anyone reads, and is a lea if it has to move. */
bool x64_adds_elsewhere(const MirInst *inst) {
  Register result = inst->operands[0].reg;
  return inst->operands[0].constraint == MIR_HINTED && result != inst->operands[1].reg &&
         (inst->opcode == X64_ADD_IMMEDIATE || result != inst->operands[2].reg);
}

/* Whether the arithmetic just before a test of its result has left the flags that the test's readers want. */
bool x64_is_test_redundant(const MirInst *test) {
  const MirInst *setter = test->previous;
  for (unsigned steps = 0; setter && setter->opcode != MIR_CONSTANT && x64_keeps_flags(setter) && steps < 8; steps++)
    setter = setter->previous;
  if (!setter || !(x64_descriptions[setter->opcode].traits & TESTS) || !(setter->form & FORM_RESULT)) return false;
  Vreg result = setter->operands[0].vreg;
  if (test->form != (FORM_SOURCE | FORM_VALUE) || test->operands[0].vreg != result ||
      test->operands[1].vreg != result || test->type != setter->type)
    return false;
  if ((setter->opcode == X64_ADD || setter->opcode == X64_ADD_IMMEDIATE) && x64_adds_elsewhere(setter)) return false;
  bool is_logic = setter->opcode == X64_AND || setter->opcode == X64_AND_IMMEDIATE || setter->opcode == X64_OR ||
                  setter->opcode == X64_XOR;
  for (const MirInst *reader = test->next; !is_logic; reader = reader->next) {
    unsigned condition = reader->condition & ~1U;
    if (reads_flags(reader) && condition != IF_EQUAL && condition != IF_SIGN) return false;
    if (!passes_flags(reader)) break;
  }
  return true;
}

void x64_put_jump_if(Emitter *emitter, X64Condition condition, Label label) {
  if (condition == IF_UNORDERED_OR_UNEQUAL) {
    emit_jump(emitter, IF_NOT_EQUAL, label);
    emit_jump(emitter, IF_PARITY, label);
  } else if (condition == IF_ORDERED_EQUAL) {
    Label unequal = emit_new_label(emitter);
    emit_jump(emitter, IF_NOT_EQUAL, unequal);
    emit_jump(emitter, IF_NO_PARITY, label);
    emit_label(emitter, unequal);
  } else {
    emit_jump(emitter, condition, label);
  }
}
