/* What the files that select AArch64 instructions share. */
#ifndef BELAY_TARGET_A64_SELECT_H
#define BELAY_TARGET_A64_SELECT_H

#include "target/a64/emit.h"

static inline MirOperand a64_zero(void) { return mir_use_fixed(0, A64_ZERO); }
static inline MirOperand a64_result(const Selector *selector) { return mir_def(selector->root); }

/* For a field in which register 31 is the zero register. */
MirOperand a64_use_or_zero(Selector *selector, DagValue value);

/* The second operand of an arithmetic or logical instruction, with what it can do to it on the way. */
typedef struct A64Shifted {
  DagValue value;
  bool is_extended;
  uint8_t mode, amount;
} A64Shifted;

A64Shifted a64_match_shifted(const Selector *selector, DagValue value, bool may_extend);

/* `opcode` is one from A64_ADD to A64_CMP; `result` is 0 for a comparison. */
void a64_select_arithmetic(Selector *selector, A64Opcode opcode, MachineType type, Vreg result, DagValue left,
                           DagValue right);

/* Sets the flags, and returns the condition that then holds if the truth value is 1. */
ArmCondition a64_select_condition(Selector *selector, DagValue value);
void a64_set_if(Selector *selector, Vreg result, ArmCondition condition);

/* Each returns whether the root is of its kind. */
bool a64_select_integer(Selector *selector, const DagNode *node);
bool a64_select_choice(Selector *selector, const DagNode *node);

bool a64_select_vector(Selector *selector, const DagNode *node);

void a64_select_shuffle(Selector *selector, const DagNode *node);
void a64_combine(Peephole *peephole);

/* Loads the root, with `opcode`, from where another node does. */
void a64_select_load(Selector *selector, A64Opcode opcode, const DagNode *load);

/* From select_memory.c. The last is for any other access. */
void a64_select_any_load(Selector *selector, const DagNode *node);
void a64_select_store(Selector *selector, const DagNode *node);
void a64_select_memory(Selector *selector, const DagNode *node);

#endif
