/* Restores SSA form after values have been duplicated. Each that is used outside its block becomes a variable, which it
 * and its copies are stored to, and SSA construction does the rest. */
#include "ir/calls.h"
#include "ir/edges.h"
#include "opt/opt.h"
#include "support/padded.h"

typedef struct Joiner {
  IrFunction *function;
  Arena *scratch;
  uint32_t old_count;
  IrBlockId *home;    /* For a value that has copies, its block plus 1. */
  IrValue *variables; /* And its variable, once it needs one. */
  IndexVec all;
} Joiner;

static void redirect_uses(Joiner *j, IrValue user) {
  IrFunction *function = j->function;
  for (uint32_t i = 0; i < ir_inst(function, user)->operand_count; i++) {
    const IrInst *inst = ir_inst(function, user);
    IrValue *operands = inst->operands, value = operands[i];
    IrBlockId block = inst->op == IR_PHI ? inst->incoming[i] : inst->block;
    if (value >= j->old_count || !j->home[value] || j->home[value] == block + 1) continue;
    IrValue anchor = inst->op == IR_PHI ? ir_block(function, block)->last : user;
    if (!j->variables[value]) {
      j->variables[value] = ir_insert_alloca(function, ir_type_of(function, value));
      VEC_PUSH(j->scratch, &j->all, j->variables[value]);
    }
    operands[i] = ir_insert_load(function, anchor, ir_type_of(function, value), j->variables[value], 0);
  }
}

static void store_definition(IrFunction *function, IrValue variable, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  if (inst->op == IR_NOP) return;
  ir_insert_store(function, inst->op == IR_PHI ? ir_block_start(function, inst->block) : inst->next, variable, value,
                  0);
}

void opt_join_copies(IrEdges *edges, const OptCopyList *copies) {
  IrFunction *function = edges->function;
  Arena *scratch = edges->scratch;
  uint32_t count = function->insts.count;
  Joiner j = {function, scratch, count, ARENA_ZEROED(scratch, IrBlockId, count), ARENA_ZEROED(scratch, IrValue, count),
              {0}};
  VEC_FOR_EACH (pair, copies) j.home[pair->original] = ir_inst(function, pair->original)->block + 1;
  ir_close_edges(edges);
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    const IrValue *operands = or_zero(inst->operands, inst->operand_count);
    IrBlockId homes = 0;
    FOR_EACH_PADDED(i, inst->operand_count, 2, homes |= j.home[operands[i]]);
    if (homes) redirect_uses(&j, value);
  }
  if (!j.all.count) return;
  VEC_FOR_EACH (pair, copies) {
    IrValue variable = j.variables[pair->original];
    if (!variable) continue;
    store_definition(function, variable, pair->copy);
    if (j.home[pair->original]) store_definition(function, variable, pair->original);
    j.home[pair->original] = 0;
  }
  Flow flow = ir_prune_blocks(function, scratch);
  opt_build_ssa(function, &flow, &j.all, scratch);
}
