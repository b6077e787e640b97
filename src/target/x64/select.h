/* What the parts of x86-64's selection share. */
#ifndef BELAY_TARGET_X64_SELECT_H
#define BELAY_TARGET_X64_SELECT_H

#include "target/x64/lower.h"

/* An instruction's m operand, before allocation. Zeroed, there is none. */
typedef struct X64Operand {
  uint8_t form; /* FORM_VALUE, or FORM_MEMORY with FORM_BASE and FORM_INDEX */
  uint8_t scale, symbol;
  bool may_be_spilled;
  Vreg base; /* Or the value. */
  Vreg index;
  uint32_t symbol_index;
  int32_t offset;
} X64Operand;

#define NO_OPERAND ((X64Operand){0})
#define NO_RESULT ((MirOperand){0})

/* Adds an instruction with room for so many operands before those of `m`, and so many after. */
MirInst *x64_add_with_operand(Selector *selector, X64Opcode opcode, MachineType type, const X64Operand *m,
                              unsigned before, unsigned after);
/* Adds an instruction with whichever of the three it has, and room for `more` operands after them. Most callers know
 * which, and copying `m` would stall on the stores that made it. */
static inline MirInst *x64_add(Selector *selector, X64Opcode opcode, MachineType type, MirOperand result, Vreg source,
                               X64Operand m, unsigned more) {
  MirInst *inst = x64_add_with_operand(selector, opcode, type, &m, !!result.vreg + !!source, more);
  inst->form |= (result.vreg ? FORM_RESULT : 0) | (source ? FORM_SOURCE : 0);
  if (result.vreg) inst->operands[0] = result;
  if (source) inst->operands[!!result.vreg] = mir_use(source);
  return inst;
}

/* Adds `result = source OP m`, in place unless the instruction has a v operand to use. */
MirInst *x64_add_binary(Selector *selector, X64Opcode opcode, MachineType type, Vreg result, Vreg source, X64Operand m);

/* Adds `result = OP source`, in place. */
MirInst *x64_add_in_place(Selector *selector, X64Opcode opcode, MachineType type, Vreg result, Vreg source,
                          int64_t immediate);

/* Makes an instruction hide a call, which overwrites these registers. */
void x64_call_out(Selector *selector, MirInst *inst, RegisterSet clobbers);

/* Operands: select_address.c. None of these changes the flags, and only the last may add an instruction. */

X64Operand x64_address(Selector *selector, DagValue address);

/* The root's own value as an address, if that folds in more than its two operands. */
bool x64_match_lea(Selector *selector, X64Operand *address);

/* Whether `size` bytes of a value can be read from where it is loaded, or from the constant pool. */
bool x64_is_in_memory(const Selector *selector, DagValue value, unsigned size);

/* A value as the m operand of an instruction that reads `size` bytes: in memory if it can be. */
X64Operand x64_source(Selector *selector, DagValue value, unsigned size);

/* A value in its register or its spill slot. */
X64Operand x64_place(Selector *selector, DagValue value, unsigned size);

/* The address a few bytes on. */
X64Operand x64_further(Selector *selector, X64Operand address, int32_t bytes);

/* Conditions: select_condition.c. */

/* Adds what sets the flags from a truth value, and returns the condition under which it is true. */
X64Condition x64_select_flags(Selector *selector, DagValue truth);

/* Whether a value is a truth value, perhaps extended, that is best had in the carry flag. If so, returns that. */
DagValue x64_match_carry(const Selector *selector, DagValue value);
void x64_select_carry(Selector *selector, DagValue truth);

/* Returns false unless a zero extension of this truth value is better made from the flags. */
bool x64_select_wide_truth(Selector *selector, DagValue truth);

void x64_add_set(Selector *selector, Vreg result, X64Condition condition);
MirInst *x64_add_cmov(Selector *selector, MachineType type, Vreg result, X64Condition condition, X64Operand if_so,
                      Vreg if_not);
void x64_select_compare(Selector *selector, const DagNode *node);
void x64_select_choice(Selector *selector, const DagNode *node);
void x64_select_branch(Selector *selector, const DagNode *node);

/* From select_flags.c. */

/* Once the root has all its instructions: if those that follow set the flags as the root leaves them, they need not. */
void x64_share_flags(Selector *selector);

/* Instructions on vector registers: select_instruction.c. `type` is long if the instruction is. */

X64Operand x64_source_for(Selector *selector, X64Opcode opcode, MachineType type, DagValue value);
MirInst *x64_add_unary(Selector *selector, X64Opcode opcode, MachineType type, Vreg result, X64Operand m);

/* These define the root. */
MirInst *x64_select_unary(Selector *selector, X64Opcode opcode, MachineType type, DagValue operand);
MirInst *x64_select_binary(Selector *selector, X64Opcode opcode, MachineType type, DagValue a, DagValue b);
void x64_select_fused(Selector *selector, const DagNode *node);

/* Adds what sets the flags for an X64_NODE_FLAG_OF. */
X64Condition x64_select_vector_test(Selector *selector, const DagNode *node);

/* The rest, each in the file of its name. */
void x64_select_integer(Selector *selector, const DagNode *node);
X64Condition x64_select_overflow(Selector *selector, DagValue node);

void x64_select_load(Selector *selector, const DagNode *node);
void x64_select_store(Selector *selector, const DagNode *node);
void x64_select_memory(Selector *selector, const DagNode *node); /* Any other access. */
void x64_select_vector(Selector *selector, const DagNode *node);
void x64_select_instruction(Selector *selector, const DagNode *node);
void x64_select_x87(Selector *selector, const DagNode *node);
void x64_load_x87(Selector *selector, const DagNode *load, X64Operand address);
void x64_store_x87(Selector *selector, const DagNode *store, X64Operand address, DagValue value);
void x64_compare_x87(Selector *selector, DagValue a, DagValue b, bool is_sole_use);
void x64_receive_x87(Selector *selector, Register special, DagValue value);
void x64_send_x87(Selector *selector, Register special, DagValue value);

static inline X64Operand x64_in_register(Vreg vreg) { return (X64Operand){.form = FORM_VALUE, .base = vreg}; }

/* The last `count` operands, which x64_add left room for. */
static inline MirOperand *x64_more(MirInst *inst, unsigned count) {
  return &inst->operands[inst->operand_count - count];
}

/* Narrow integers are worked on in 32 bits wherever the upper bits cannot reach the lower. */
static inline MachineType x64_widened(MachineType type) { return type_is_narrow(type) ? TYPE_I32 : type; }

/* Whether overwriting a value's register with the result is likely to cost no move. */
static inline bool x64_is_expendable(const Selector *selector, DagValue value) {
  return !select_is_wanted(selector, value) && select_is_near(selector, value);
}

static inline bool x64_is_in_loop(const Selector *selector) {
  return mir_block(selector->function, selector->block)->loop != MIR_NO_BLOCK;
}

static inline bool x64_match_immediate(const Dag *dag, DagValue value, int64_t *immediate) {
  return dag_match_constant(dag, value, immediate) && fits_signed(*immediate, 32);
}

#endif
