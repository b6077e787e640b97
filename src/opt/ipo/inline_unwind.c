/* Inlining at an invoke: whatever would have left the callee by unwinding goes to the invoke's landing pad. */
#include "ir/calls.h"
#include "opt/ipo/inliner.h"
#include "support/sort.h"

void inline_add_clauses(IrFunction *function, IrValue pad, IrValue outer) {
  IrInst *inst = ir_inst(function, pad);
  const IrInst *more = ir_inst(function, outer);
  uint32_t own_count = inst->operand_count;
  IrValue *clauses = ARENA_ARRAY(function->arena, IrValue, (uint64_t)own_count + more->operand_count);
  for (uint32_t i = 0; i < own_count; i++) clauses[i] = inst->operands[i];
  inst->operands = clauses;
  inst->flags |= more->flags & IR_CLEANUP;
  for (uint32_t i = 0; i < more->operand_count; i++) {
    const IrConstant *clause = ir_as_constant(function, more->operands[i]);
    bool is_new = true;
    for (uint32_t k = 0; k < own_count && is_new; k++) {
      const IrConstant *own = ir_as_constant(function, clauses[k]);
      is_new = own->type != clause->type || !ir_constant_equal(function->arena, own, clause);
    }
    if (is_new) clauses[inst->operand_count++] = more->operands[i];
  }
}

void inline_make_invoke(Inliner *inliner, IrValue call, IrEdge pad) {
  const IrInst *inst = ir_inst(inliner->function, call);
  if (inst->op != IR_CALL || !(ir_effects(inst) & IR_UNWINDS)) return;
  IrBlockId block = inst->block, next = ir_edges_cut(&inliner->edges, inst->next);
  ir_inst(inliner->function, call)->op = IR_INVOKE;
  ir_edges_set(&inliner->edges, block, (IrEdge[]){{next, 0}, pad}, 2);
}

/* Cuts a pad's block after the pad, and has the resumptions jump there. Each value before the cut moves below it as a
 * phi, and leaves a twin behind; so its uses need not be found. */
static void resume_into(Inliner *inliner, IrBlockId pad, const uint64_t *keys, uint32_t count) {
  IrFunction *function = inliner->function;
  IrEdges *edges = &inliner->edges;
  const Resumption *all = inliner->resumptions.items;
  IrValue start = ir_block_start(function, pad);
  IrBlockId rest = ir_edges_cut(edges, start);
  for (uint32_t i = 0; i < count; i++) ir_edges_add_column(edges, (IrEdge){rest, 0});
  ir_edges_jump(edges, pad, (IrEdge){rest, 0});
  for (IrValue value = ir_block(function, pad)->first, next; (next = ir_inst(function, value)->next); value = next) {
    IrValue twin = ir_add_copy(function, ir_inst(function, value));
    ir_link_before(function, value, twin);
    ir_move_before(function, start, value);
    IrInst *phi = ir_inst(function, value);
    IrValue *row = ARENA_ARRAY(function->arena, IrValue, (uint64_t)count + 1);
    row[0] = twin;
    for (uint32_t i = 0; i < count; i++) {
      const Resumption *resumption = &all[(uint32_t)keys[i]];
      row[i + 1] = phi->op == IR_PHI ? phi->operands[resumption->pad.column]
                                     : ir_inst(function, resumption->resume)->operands[0];
    }
    phi->op = IR_PHI;
    phi->flags &= ~IR_CLEANUP;
    phi->operands = row;
    phi->operand_count = count + 1;
  }
  for (uint32_t i = 0; i < count; i++)
    ir_edges_jump(edges, ir_inst(function, all[(uint32_t)keys[i]].resume)->block, (IrEdge){rest, i + 1});
}

void inline_finish_resumptions(Inliner *inliner) {
  uint32_t count = inliner->resumptions.count;
  uint64_t *keys = ARENA_ARRAY(inliner->scratch, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) keys[i] = sort_word(inliner->resumptions.items[i].pad.to, i);
  sort_words(inliner->scratch, keys, count);
  for (uint32_t start = 0, end; start < count; start = end) {
    for (end = start + 1; end < count && keys[end] >> 32 == keys[start] >> 32;) end++;
    resume_into(inliner, (IrBlockId)(keys[start] >> 32), keys + start, end - start);
  }
}
