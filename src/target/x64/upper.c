/* Clearing the upper halves of the %ymm registers. Code without VEX runs slowly while they are in use, so a function
 * that has used them clears them before it calls or returns, unless a long vector is what it passes.
 *
 * Requires    Allocated MIR.
 * Cost        Linear: a block is walked at most three times. Nothing, without AVX.
 */
#include "dag/call/abi.h"
#include "target/x64/emit.h"

/* Conventions that keep this register keep whole ones. Windows' keeps only the low halves of those after it. */
#define WHOLLY_KEPT BIT(XMM0 + 5)

static bool uses_long_vectors(const MirFunction *function) {
  VEC_FOR_EACH (vreg, &function->vregs)
    if (type_is_long((MachineType)vreg->type)) return true;
  return false;
}

static bool passes_long_vector(const Dag *dag, const DagCall *call) {
  for (uint32_t i = 0; i < call->operands.count; i++)
    if (type_is_long(dag_type(dag, call->operands.items[i].value))) return true;
  return false;
}

static bool receives_long_vector(const MirFunction *function, const MirInst *inst) {
  for (const MirOperand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++)
    if (mir_is_def(operand) && type_is_long((MachineType)mir_vreg(function, operand->vreg)->type)) return true;
  return false;
}

/* Whether control goes to other code, with nothing in the upper halves that anyone will read. */
static bool leaves_nothing(const Dag *dag, const MirInst *inst) {
  if (!mir_has_trait(inst, MIR_TRANSFERS)) return false;
  bool keeps_vectors = inst->opcode == MIR_CALL && (inst->call->assembly || ~inst->call->clobbers & WHOLLY_KEPT);
  return !keeps_vectors && !passes_long_vector(dag, inst->call);
}

/* Returns whether they are in use at the block's end. */
static bool walk_block(MirFunction *function, MirBlock *block, bool in_use, bool inserts) {
  MIR_FOR_EACH_INST (inst, block) {
    if (in_use && leaves_nothing(function->dag, inst)) {
      in_use = false;
      if (inserts) {
        MirInst *clearing = mir_new_inst(function, X64_VZEROUPPER, 0);
        clearing->origin = inst->origin;
        mir_insert_before(block, inst, clearing);
      }
    }
    if (inst->opcode == MIR_CALL || inst->opcode == MIR_INCOMING)
      in_use |= receives_long_vector(function, inst);
    else if (inst->opcode == X64_VZEROUPPER || inst->opcode == X64_VZEROALL)
      in_use = false;
    else
      in_use |= type_is_long((MachineType)inst->type);
  }
  return in_use;
}

bool x64_preserves_upper_halves(Dag *dag) {
  return x64_has(dag, FEATURE_AVX) && dag->frame.preserved & WHOLLY_KEPT && !dag->entry->convention.distrusted;
}

void x64_clear_upper_halves(MirFunction *function) {
  if (!x64_has(function->dag, FEATURE_AVX) || x64_preserves_upper_halves(function->dag) || !uses_long_vectors(function))
    return;
  bool *in_use = ARENA_ZEROED(function->arena, bool, function->blocks.count); /* As each block starts. */
  IndexVec pending = {0};
  for (MirBlockId id = 0; id < function->blocks.count; id++) VEC_PUSH(function->arena, &pending, id);
  while (pending.count) {
    MirBlockId id = pending.items[--pending.count];
    if (!walk_block(function, mir_block(function, id), in_use[id], false)) continue;
    VEC_FOR_EACH (successor, &mir_block(function, id)->successors) {
      if (!in_use[*successor]) VEC_PUSH(function->arena, &pending, *successor);
      in_use[*successor] = true;
    }
  }
  for (MirBlockId id = 0; id < function->blocks.count; id++)
    walk_block(function, mir_block(function, id), in_use[id], true);
}
