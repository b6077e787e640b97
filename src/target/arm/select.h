/* What the files that select instructions share. */
#ifndef BELAY_TARGET_ARM_SELECT_H
#define BELAY_TARGET_ARM_SELECT_H

#include "target/arm/instructions.h"

/* The flexible second operand. `bits` lacks the registers; `value` is 0 for an immediate. */
typedef struct ArmShifter {
  uint32_t bits;
  DagValue value, count;
} ArmShifter;

/* One data-processing instruction. A move has no `left`. */
typedef struct ArmOperation {
  ArmOp op;
  DagValue left;
  ArmShifter right;
} ArmOperation;

/* Looks through what changes no bit of a register. */
static inline DagValue arm_peel(const Dag *dag, DagValue value) {
  while (dag_op(dag, value) == DAG_TRUNCATE || dag_op(dag, value) == DAG_ANY_EXTEND) value = dag_node(dag, value)->a;
  return value;
}

MirInst *arm_add(Selector *selector, ArmOp op, uint32_t operand_count, const MirOperand *operands);
#define ARM_SELECT(selector, op, ...)                                                                                  \
  arm_add(selector, op, COUNT_OF(((MirOperand[]){__VA_ARGS__})), (MirOperand[]){__VA_ARGS__})

/* Defines the root by an instruction that takes the node's first `count` operands as they are. */
MirInst *arm_add_plain(Selector *selector, ArmOp op, unsigned count);

ArmShifter arm_match_shifter(const Selector *selector, DagValue value);

/* `op` with a right operand that may be a constant or a shift, turning to its twin if that has room for a constant. */
ArmOperation arm_match_binary(const Selector *selector, ArmOp op, DagValue left, DagValue right);

/* The first operand of an AND, without an extension whose bits the mask would clear. */
DagValue arm_masked_operand(const Selector *selector, const DagNode *masking);

/* Whether one data-processing instruction computes a node. */
bool arm_match_operation(const Selector *selector, DagValue value, ArmOperation *operation);

/* `result` is 0 for a comparison. `otherwise`, unless it is 0, becomes an ARM_ELSE_OPERAND. */
MirInst *arm_add_operation(Selector *selector, const ArmOperation *operation, Vreg result, Vreg otherwise);

/* Adds instructions that set the flags, and returns the condition that then means `truth`. */
ArmCondition arm_select_flags(Selector *selector, DagValue truth);

/* Each selects the root if it is of its kind, and says whether it was. */
bool arm_select_integer(Selector *selector, const DagNode *node);
bool arm_select_conditional(Selector *selector, const DagNode *node);
bool arm_select_memory(Selector *selector, const DagNode *node);
bool arm_select_float(Selector *selector, const DagNode *node);
bool arm_select_vector(Selector *selector, const DagNode *node);

void arm_combine(Peephole *peephole);

/* Defines the root as the value that a LOAD gives, extended as `op` does it. */
MirInst *arm_select_load(Selector *selector, ArmOp op, const DagNode *load);

#endif
