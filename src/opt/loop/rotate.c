/* A copy of the header runs before the loop, as its guard. The header itself is then reached only from the latches, and
 * the block that it led to heads the loop. */
#include "opt/loop/region.h"
#include "opt/opt.h"

enum { MOST_ROTATED = 16, MOST_ROTATED_FOR_SIZE = 2 };

/* Where a block's branch leaves the loop for, or IR_NO_BLOCK. */
static IrBlockId exit_of(const Nest *nest, const Loop *loop, IrBlockId id) {
  const IrBlock *block = ir_block(nest->function, id);
  if (ir_inst(nest->function, block->last)->op != IR_BR) return IR_NO_BLOCK;
  for (uint32_t i = 0; i < block->successor_count; i++)
    if (!loop_contains(loop, block->successors[i])) return block->successors[i];
  return IR_NO_BLOCK;
}

static bool is_failure(const Nest *nest, IrBlockId block) {
  return ir_terminator(nest->function, block)->op == IR_UNREACHABLE;
}

/* Beside a call, a jump costs nothing, and there is little that could be hoisted past it. */
static bool always_calls(const Nest *nest, const Loop *loop) {
  VEC_FOR_EACH (block, &loop->blocks) {
    if (!loop_always_runs(loop, *block)) continue;
    IR_FOR_EACH_INST (value, nest->function, *block)
      if (is_real_call(ir_inst(nest->function, value)) && ir_effects(ir_inst(nest->function, value)) & IR_WRITES)
        return true;
  }
  return false;
}

static bool is_worth_rotating(Nest *nest, const Loop *loop) {
  IrBlockId exit = exit_of(nest, loop, loop->header);
  if (exit == IR_NO_BLOCK || loop->blocks.count == 1 || nest->flow.predecessors[loop->blocks.items[1]].count != 1)
    return false;
  IrBlockId last_exit = loop->latch == IR_NO_BLOCK ? IR_NO_BLOCK : exit_of(nest, loop, loop->latch);
  if (last_exit != IR_NO_BLOCK && (!is_failure(nest, last_exit) || is_failure(nest, exit))) return false;
  if (always_calls(nest, loop)) return false;
  uint32_t size = nest_block_size(nest, loop->header);
  if (size <= (nest_favours_size(nest, loop) ? MOST_ROTATED_FOR_SIZE : MOST_ROTATED)) return true;
  LOOP_REMARK(nest, loop, "not rotated: its header is too large, or cannot be copied");
  return false;
}

/* A copy of one would meet the original in a phi, and the two would not look invariant. */
static void hoist_invariants(Nest *nest, const Loop *loop) {
  for (IrValue value = ir_block(nest->function, loop->header)->first, next; value; value = next) {
    const IrInst *inst = ir_inst(nest->function, value);
    next = inst->next;
    if (inst->op != IR_CALL && ir_is_speculatable(nest->function, inst) && loop_has_invariant_operands(loop, inst))
      ir_move_before(nest->function, nest_end_of(nest, loop->entry), value);
  }
}

/* The hints go with the back edge. */
static void move_hints(Nest *nest, const Loop *loop) {
  FlowEdges edges = nest->flow.predecessors[loop->header];
  for (uint32_t i = 1; i < edges.count; i++) {
    IrInst *branch = ir_terminator(nest->function, edges.nodes[i]);
    if (branch->op != IR_BR || !ir_attachment(branch, IR_MD_LOOP)) continue;
    ir_terminator(nest->function, loop->header)->attachments = branch->attachments;
    branch->attachments = NULL;
  }
}

static void rotate(Regions *regions, const Loop *loop) {
  Nest *nest = regions->nest;
  IrFunction *function = nest->function;
  LOOP_REMARK(nest, loop, "rotated");
  ir_block(function, loop->entry)->successors[0] = regions_copy(regions, loop);
  IR_FOR_EACH_PHI (phi, function, loop->header) {
    IrInst *late = ir_inst(function, phi), *early = ir_inst(function, regions_twin(regions, loop, phi));
    IrValue *first = nest_incoming(nest, phi, loop->entry);
    early->operands[0] = *first;
    early->incoming[0] = loop->entry;
    early->operand_count = 1;
    *first = late->operands[--late->operand_count];
    late->incoming[first - late->operands] = late->incoming[late->operand_count];
  }
  IR_FOR_EACH_INST (value, function, loop->header)
    ir_inst(function, value)->attachments = nest_without_scopes(nest, ir_inst(function, value)->attachments);
  move_hints(nest, loop);
}

/* So that a header's phis lead straight to what its loop computes, and those that never change are invariants. */
static void remove_trivial_phis(Nest *nest) {
  uint32_t count = nest->function->insts.count;
  IrValue *replacements = ARENA_ZEROED(nest->scratch, IrValue, count);
  opt_find_trivial_phis(nest->function, replacements, nest->scratch);
  uint32_t first = 0;
  while (first < count && !replacements[first]) first++;
  if (first == count) return;
  ir_apply_replacements(nest->function, replacements, count);
  nest->has_changed = true;
}

OptWork opt_rotate_loops(Optimizer *optimizer) {
  Nest nest;
  if (!nest_find(&nest, optimizer)) return 0;
  Regions regions = regions_begin(&nest);
  VEC_FOR_EACH (loop, &nest.loops) {
    if (!is_worth_rotating(&nest, loop)) continue;
    hoist_invariants(&nest, loop);
    regions_add(&regions, loop, true);
  }
  if (regions_close(&regions))
    VEC_FOR_EACH (loop, &nest.loops)
      if (regions_is_closed(&regions, loop)) rotate(&regions, loop);
  remove_trivial_phis(&nest);
  return nest_finish(&nest, OPT_VALUES | OPT_BLOCKS);
}
