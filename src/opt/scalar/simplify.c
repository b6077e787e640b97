/* Simplifies branches and blocks, and runs the rest of simplification around that. */
#include "ir/edit.h"
#include "opt/opt.h"
#include "opt/scalar/fold.h"
#include "support/padded.h"

enum { MAX_THREADED_PHI = 64 }; /* Edges into a block with phis that a branch is threaded to. */

static IrInst *terminator(const IrFunction *function, IrBlockId block) {
  return ir_inst(function, ir_block(function, block)->last);
}

static bool starts_with(const IrFunction *function, IrBlockId block, IrOp op) {
  return ir_inst(function, ir_block(function, block)->first)->op == op;
}

static bool is_jump(const IrInst *inst) { return (inst->op == IR_BR) & !inst->operand_count; }

/* ---- Branches on constants ---- */

/* Of the edges from each block that `was_folded`, keeps only one, and only in its target's phis. */
static void drop_folded_edges(IrFunction *function, const bool *was_folded, Arena *scratch) {
  IrValue *kept_in = ARENA_ZEROED(scratch, IrValue, function->blocks.count);
  for (IrBlockId block = 0; block < function->blocks.count; block++)
    IR_FOR_EACH_INST (value, function, block) {
      IrInst *phi = ir_inst(function, value);
      if (phi->op != IR_PHI) break;
      uint32_t kept = 0;
      for (uint32_t i = 0; i < phi->operand_count; i++) {
        IrBlockId from = phi->incoming[i];
        if (was_folded[from] && (ir_block(function, from)->successors[0] != block || kept_in[from] == value)) continue;
        kept_in[from] = value;
        phi->operands[kept] = phi->operands[i];
        phi->incoming[kept++] = from;
      }
      phi->operand_count = kept;
    }
}

static bool fold_branches(IrFunction *function, Arena *scratch) {
  bool *was_folded = NULL;
  for (IrBlockId block = 0; block < function->blocks.count; block++) {
    IrBlockId target = opt_known_target(function, block);
    if (target == IR_NO_BLOCK) continue;
    if (!was_folded) was_folded = ARENA_ZEROED(scratch, bool, function->blocks.count);
    was_folded[block] = true;
    IrInst *inst = terminator(function, block);
    inst->op = IR_BR;
    inst->operand_count = 0;
    inst->weights = NULL;
    ir_block(function, block)->successors[0] = target;
    ir_block(function, block)->successor_count = 1;
  }
  if (was_folded) drop_folded_edges(function, was_folded, scratch);
  return was_folded;
}

/* ---- Branches on phis: what && and || become ---- */

/* Makes sure that a successor has no phis, so that edges can be added to it freely. */
static bool make_phi_free(IrFunction *function, IrBlockId block, uint32_t index) {
  IrBlockId target = ir_block(function, block)->successors[index];
  if (!starts_with(function, target, IR_PHI)) return true;
  if (ir_inst(function, ir_block(function, target)->first)->operand_count > MAX_THREADED_PHI) return false;
  IrBlockId middle = ir_add_block(function);
  ir_append_jump(function, middle, target);
  ir_block(function, block)->successors[index] = middle;
  IR_FOR_EACH_INST (value, function, target) {
    const IrInst *phi = ir_inst(function, value);
    if (phi->op != IR_PHI) break;
    for (uint32_t i = 0; i < phi->operand_count; i++)
      if (phi->incoming[i] == block) phi->incoming[i] = middle;
  }
  return true;
}

/* Has a predecessor of a block that only branches on a phi go straight on. Returns whether it can. */
static bool thread_edge(IrFunction *function, IrBlockId from, IrBlockId block, IrValue condition) {
  IrBlock *source = ir_block(function, from);
  const IrBlockId *targets = ir_block(function, block)->successors;
  IrInst *branch = terminator(function, from);
  uint64_t word;
  if (branch->op != IR_BR) return false;
  if (ir_match_bits(function, condition, &word)) {
    source->successors[source->successors[0] != block] = targets[!word];
    return true;
  }
  if (!is_jump(branch)) return false;
  branch->operands = arena_copy(function->arena, &condition, sizeof condition);
  branch->operand_count = 1;
  branch->weights = terminator(function, block)->weights;
  source->successors = arena_copy(function->arena, targets, 2 * sizeof *targets);
  source->successor_count = 2;
  return true;
}

static void thread_block(IrFunction *function, IrBlockId block) {
  const IrBlockId *targets = ir_block(function, block)->successors;
  if (targets[0] == targets[1] || targets[0] == block || targets[1] == block) return;
  if (!make_phi_free(function, block, 0) || !make_phi_free(function, block, 1)) return;
  IrInst *phi = ir_inst(function, ir_block(function, block)->first);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    if (thread_edge(function, phi->incoming[i], block, phi->operands[i])) continue;
    phi->operands[kept] = phi->operands[i];
    phi->incoming[kept++] = phi->incoming[i];
  }
  phi->operand_count = kept;
}

/* Backwards, so that a condition handed to a predecessor can be threaded there in turn. Returns whether it may have
 * cut any block off. */
static bool thread_branches(IrFunction *function, Arena *scratch) {
  uint32_t *uses = NULL;
  for (IrBlockId block = function->blocks.count; block--;) {
    IrValue phi = ir_block(function, block)->first;
    const IrInst *branch = terminator(function, block);
    if (LIKELY((branch->previous != phi) | !starts_with(function, block, IR_PHI))) continue;
    if (branch->op != IR_BR || is_jump(branch) || branch->operands[0] != phi) continue;
    if (!uses) {
      uses = ARENA_ZEROED(scratch, uint32_t, function->insts.count);
      VEC_FOR_EACH (inst, &function->insts) {
        const IrValue *operands = or_zero(inst->operands, inst->operand_count);
        FOR_EACH_PADDED(i, inst->operand_count, 2, uses[operands[i]] += !is_padding);
      }
    }
    if (uses[phi] == 1) thread_block(function, block);
  }
  return uses;
}

/* A branch on a negation is the opposite branch. */
static void drop_negations(IrFunction *function) {
  for (IrBlockId block = 0; block < function->blocks.count; block++) {
    IrInst *branch = terminator(function, block);
    const IrInst *condition = ir_inst(function, *or_zero(branch->operands, branch->operand_count));
    uint64_t word;
    if (condition->op != IR_XOR || branch->op != IR_BR || !ir_match_bits(function, condition->operands[1], &word) ||
        !word)
      continue;
    branch->operands[0] = condition->operands[0];
    IrBlockId *successors = ir_block(function, block)->successors, first = successors[0];
    successors[0] = successors[1];
    successors[1] = first;
    if (branch->weights)
      branch->weights =
          arena_copy(function->arena, (uint32_t[]){branch->weights[1], branch->weights[0]}, 2 * sizeof(uint32_t));
  }
}

/* ---- Blocks ---- */

static void absorb(IrFunction *function, IrBlockId head, IrBlockId tail, IrValue *replacements) {
  IrValue jump = ir_block(function, head)->last;
  IrBlock *from = ir_block(function, tail);
  ir_remove(function, jump);
  ir_inst(function, jump)->next = from->first; /* As for any removed instruction. */
  for (IrValue value = from->first, next; value; value = next) {
    const IrInst *inst = ir_inst(function, value);
    next = inst->next;
    if (inst->op == IR_PHI) replacements[value] = inst->operands[0];
    ir_append(function, head, value);
  }
  ir_block(function, head)->successors = from->successors;
  ir_block(function, head)->successor_count = from->successor_count;
  from->first = from->last = 0;
  ir_empty_block(function, tail);
}

/* Joins each block to its only predecessor, where that has no other successor. */
static void merge_blocks(IrFunction *function, Arena *scratch) {
  Flow flow = ir_prune_blocks(function, scratch);
  IrTails tails = ir_begin_renaming(function, scratch);
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, count);
  for (uint32_t i = 0; i < flow.reachable_count; i++) {
    IrBlockId head = flow.order[i];
    while (is_jump(terminator(function, head))) {
      IrBlockId tail = ir_block(function, head)->successors[0];
      if (flow.predecessors[tail].count != 1 || ir_block(function, tail)->address_id) break;
      absorb(function, head, tail, replacements);
      tails.of[tail] = head;
    }
  }
  ir_finish_renaming(function, tails);
  ir_apply_replacements(function, replacements, count);
}

/* Sends branches past blocks that only jump on, to blocks with no phis. Postorder resolves a chain from its end. */
static void skip_empty_blocks(IrFunction *function, const Flow *flow) {
  for (uint32_t i = flow->reachable_count; i--;) {
    const IrBlock *block = ir_block(function, flow->order[i]);
    IrOp op = terminator(function, flow->order[i])->op;
    if (UNLIKELY((op != IR_BR) & (op != IR_SWITCH))) continue;
    FOR_EACH_PADDED(s, block->successor_count, 2, {
      const IrBlock *next = ir_block(function, block->successors[s]);
      if (is_jump(ir_inst(function, next->first)) && !starts_with(function, next->successors[0], IR_PHI))
        block->successors[s] = next->successors[0];
    });
  }
}

void opt_simplify(IrFunction *function, bool merges, Arena *scratch) {
  Flow flow = ir_prune_blocks(function, scratch);
  IrValue *replacements = opt_number_values(function, &flow, scratch);
  uint32_t count = function->insts.count;
  if (fold_branches(function, scratch)) flow = ir_prune_blocks(function, scratch);
  drop_negations(function);
  if (function->debug) ir_replace_values(function, replacements, count);
  IndexVec dead = opt_find_dead_code(function, replacements, scratch);
  VEC_FOR_EACH (value, &dead) ir_remove(function, *value);
  if (flow.reachable_count == 1) return;
  bool has_threaded = thread_branches(function, scratch);
  skip_empty_blocks(function, &flow);
  if (merges)
    merge_blocks(function, scratch);
  else if (has_threaded)
    ir_prune_blocks(function, scratch);
}
