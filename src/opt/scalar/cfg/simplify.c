#include "opt/scalar/cfg/cfg.h"
#include "opt/scalar/cfg/cleaner.h"
#include "opt/scalar/combine/combine.h"

enum { LARGE_GRAPH = 40, MOST_MOVED_AGAIN = 16, MOST_PAD_STEPS = 8, MOST_FORWARDED_PHIS = 16 };

/* ---- Glances ---- */

uint32_t cleaner_find_traits(const Cleaner *c, IrBlockId block) {
  const IrFunction *function = c->function;
  const IrBlock *contents = ir_block(function, block);
  const IrInst *last = ir_inst(function, contents->last);
  IrOp first = ir_inst(function, contents->first)->op;
  /* An extension may come before a test: C made it for the comparison, which has since been narrowed. */
  IrValue start =
      either((first == IR_ZEXT) | (first == IR_SEXT), ir_inst(function, contents->first)->next, contents->first);
  bool is_bare = !last->previous | (ir_inst(function, last->previous)->op == IR_PHI);
  bool may_be_twin = (last->previous != 0) & (first != IR_PHI);
  switch (last->op) {
  case IR_BR:
    may_be_twin &= (first == IR_LANDINGPAD) | (ir_inst(function, last->previous)->op == IR_CALL);
    if (!last->operand_count) return is_bare * BLOCK_IS_BARE | may_be_twin * BLOCK_MAY_BE_TWIN;
    return ((start == contents->last) | ((start == last->previous) & (start == last->operands[0]))) *
           BLOCK_ONLY_CHOOSES;
  case IR_SWITCH: return (start == contents->last) * BLOCK_ONLY_CHOOSES;
  case IR_UNREACHABLE: return is_bare * BLOCK_IS_BARE | may_be_twin * BLOCK_MAY_BE_TWIN;
  case IR_RESUME: return may_be_twin * BLOCK_MAY_BE_TWIN;
  case IR_INVOKE:
    may_be_twin &= ir_inst(function, ir_block(function, contents->successors[0])->first)->op == IR_UNREACHABLE;
    return may_be_twin * BLOCK_MAY_BE_TWIN;
  default: return 0;
  }
}

static inline void take_glance(Cleaner *c, IrBlockId block) {
  bool jumps = ir_is_jump(ir_terminator(c->function, block));
  c->glances[block] = (Glance){cleaner_find_traits(c, block), jumps ? ir_block(c->function, block)->successors[0] : 0};
}

/* Those of any of a block's successors. */
static inline uint32_t traits_ahead(const Cleaner *c, IrBlockId block) {
  const IrBlock *contents = ir_block(c->function, block);
  const IrBlockId *successors = or_zero(contents->successors, contents->successor_count);
  uint32_t traits = 0;
  FOR_EACH_PADDED(i, contents->successor_count, 2,
                  traits |= c->glances[successors[i] < c->block_count ? successors[i] : 0].traits);
  return traits;
}

/* ---- Merging ---- */

static bool has_at_most(const IrFunction *function, IrBlockId block, uint32_t limit) {
  IR_FOR_EACH_INST (value, function, block)
    if (!limit--) return false;
  return true;
}

static inline bool is_only_way_on(const Cleaner *c, IrBlockId block) {
  const IrBlock *contents = ir_block(c->function, block);
  IrBlockId next = *or_zero(contents->successors, contents->successor_count);
  return (contents->successor_count == 1) & (ir_junction(&c->edges, next)->entry_count == 1);
}

static void merge_successors(Cleaner *c, IrBlockId block, bool only_small) {
  IrFunction *function = c->function;
  while (is_only_way_on(c, block)) {
    IrEdge edge = ir_edge(&c->edges, block, 0);
    if (ir_terminator(function, block)->op != IR_BR || edge.to == block || ir_block(function, edge.to)->address_id ||
        (only_small && !has_at_most(function, edge.to, MOST_MOVED_AGAIN)))
      return;
    IR_FOR_EACH_PHI (phi, function, edge.to) {
      IrValue value = cleaner_resolve(c, ir_inst(function, phi)->operands[edge.column]);
      cleaner_replace(c, phi, value == phi ? ir_undef(function, ir_type_of(function, phi)) : value);
      c->work |= OPT_VALUES;
    }
    opt_note_merge(c->optimizer, block, edge.to);
    ir_edges_merge(&c->edges, block);
  }
}

/* ---- Empty blocks ---- */

/* The edge that takes the values of `onward` as they are when the block before it is entered by `column`. */
static IrEdge pass_phis_on(Cleaner *c, IrBlockId block, uint32_t column, IrEdge onward) {
  IrEdge edge = ir_edges_add_column(&c->edges, onward);
  IR_FOR_EACH_PHI (value, c->function, onward.to) {
    IrValue *operand = &ir_inst(c->function, value)->operands[edge.column];
    const IrInst *source = ir_inst(c->function, cleaner_resolve(c, *operand));
    if (source->block == block) *operand = source->operands[column];
  }
  return edge;
}

/* Where an edge ends up if its block only jumps on; or the same edge. A block with phis can be left out if it dominates
 * nothing, since then only the next block's phis can use them. */
static IrEdge onward_edge(Cleaner *c, IrBlockId from, IrEdge edge) {
  IrFunction *function = c->function;
  const IrBlock *block = ir_block(function, edge.to);
  IrBlockId twin = cleaner_find_twin(c, edge.to);
  if (twin != edge.to) return (IrEdge){twin, 0};
  const IrInst *jump = ir_inst(function, block->last), *before = ir_inst(function, jump->previous);
  if (!ir_is_jump(jump) || (jump->previous && before->op != IR_PHI) || edge.to >= c->block_count ||
      c->is_header[edge.to])
    return edge;
  IrEdge onward = ir_edge(&c->edges, edge.to, 0);
  if (onward.to >= c->block_count) return edge;
  IrInst *branch = ir_terminator(function, from);
  if (ir_attachments(jump) && (branch->op != IR_BR || ir_attachments(branch))) return edge;
  if (jump->previous) {
    if (c->is_header[onward.to] || ir_junction(&c->edges, onward.to)->entry_count < 2 ||
        !ir_has_phis(function, onward.to))
      return edge;
    uint32_t count = 0;
    IR_FOR_EACH_PHI (phi, function, onward.to)
      if (++count > MOST_FORWARDED_PHIS) return edge;
    onward = pass_phis_on(c, edge.to, edge.column, onward);
  }
  if (c->seen_by[onward.to] == from + 1 &&
      !ir_are_same_edge(&c->edges, onward, (IrEdge){onward.to, c->seen_column[onward.to]}))
    return edge;
  if (ir_attachments(jump)) branch->attachments = jump->attachments;
  return onward;
}

static void note_edge(Cleaner *c, IrBlockId from, IrEdge edge) {
  if (edge.to >= c->block_count) return;
  c->seen_by[edge.to] = from + 1;
  c->seen_column[edge.to] = edge.column;
}

static void skip_empty_blocks(Cleaner *c, IrBlockId block) {
  IrOp op = ir_terminator(c->function, block)->op;
  if (op != IR_BR && op != IR_SWITCH && op != IR_INVOKE) return;
  uint32_t count = ir_block(c->function, block)->successor_count;
  for (uint32_t i = 0; i < count; i++) note_edge(c, block, ir_edge(&c->edges, block, i));
  for (uint32_t i = 0; i < count; i++) {
    IrEdge edge = ir_edge(&c->edges, block, i), onward = onward_edge(c, block, edge);
    if (onward.to == edge.to) continue;
    ir_edges_redirect(&c->edges, block, i, onward);
    note_edge(c, block, onward);
    /* At once, lest its edge be taken for another way into the next block. */
    if (!ir_junction(&c->edges, edge.to)->entry_count)
      ir_edges_end_before(&c->edges, ir_block(c->function, edge.to)->last);
  }
}

/* ---- Edges that make no difference ---- */

static inline bool is_dead_end(const Cleaner *c, IrBlockId block) {
  const IrInst *last = ir_terminator(c->function, block);
  return (last->op == IR_UNREACHABLE) & (!last->previous | (ir_inst(c->function, last->previous)->op == IR_PHI));
}

/* Whether a landing pad catches nothing, and only goes on unwinding. */
static bool only_resumes(const Cleaner *c, IrBlockId pad) {
  const IrFunction *function = c->function;
  IrValue value = ir_inst(function, ir_block_start(function, pad))->previous, exception = value;
  if (ir_inst(function, value)->op != IR_LANDINGPAD || ir_inst(function, value)->operand_count) return false;
  for (unsigned steps = 0; steps < MOST_PAD_STEPS; steps++) {
    const IrInst *inst = ir_inst(function, value = ir_inst(function, value)->next);
    if (ir_is_jump(inst)) {
      IrEdge edge = ir_edge(&c->edges, inst->block, 0);
      IR_FOR_EACH_PHI (phi, function, edge.to)
        if (cleaner_resolve(c, ir_inst(function, phi)->operands[edge.column]) == exception) exception = phi;
      inst = ir_inst(function, value = ir_block_start(function, edge.to));
    }
    if (inst->op == IR_RESUME) return cleaner_resolve(c, inst->operands[0]) == exception;
    if (inst->op == IR_UNREACHABLE) return true;
    if (!ir_is_annotation(inst)) return false;
  }
  return false;
}

static void drop_needless_cases(Cleaner *c, IrBlockId block) {
  IrInst *inst = ir_terminator(c->function, block);
  uint32_t count = inst->operand_count, kept = 1;
  IrEdge *edges = ARENA_ARRAY(c->scratch, IrEdge, count);
  uint32_t *weights = inst->weights ? arena_copy(c->function->arena, inst->weights, count * sizeof *weights) : NULL;
  edges[0] = ir_edge(&c->edges, block, 0);
  /* With only two cases, the check that a default costs is the only one needed. */
  if (count <= 3 && is_dead_end(c, edges[0].to)) edges[0] = ir_edge(&c->edges, block, count > 1);
  for (uint32_t i = 1; i < count; i++) {
    IrEdge edge = ir_edge(&c->edges, block, i);
    if (edge.to == edges[0].to && weights) weights[0] = (uint32_t)MIN((uint64_t)weights[0] + weights[i], UINT32_MAX);
    if (edge.to == edges[0].to || is_dead_end(c, edge.to)) continue;
    if (weights) weights[kept] = weights[i];
    inst->operands[kept] = inst->operands[i];
    edges[kept++] = edge;
  }
  if (kept == count) return;
  inst->operand_count = kept;
  inst->weights = weights;
  ir_edges_set(&c->edges, block, edges, kept);
  c->work |= OPT_VALUES;
}

static void drop_needless_edges(Cleaner *c, IrBlockId block) {
  const IrInst *inst = ir_terminator(c->function, block);
  const IrBlockId *successors = ir_block(c->function, block)->successors;
  if (inst->op == IR_SWITCH) {
    drop_needless_cases(c, block);
  } else if (inst->op == IR_INVOKE) {
    if (inst->call->safepoint != IR_STATEPOINT && only_resumes(c, successors[1]))
      ir_edges_drop_unwinding(&c->edges, block);
  } else if (inst->op == IR_BR && inst->operand_count &&
             (successors[0] == successors[1] || is_dead_end(c, successors[0]) || is_dead_end(c, successors[1]))) {
    ir_edges_jump(&c->edges, block, ir_edge(&c->edges, block, is_dead_end(c, successors[0])));
    c->work |= OPT_VALUES;
  }
}

/* ---- The sweeps ---- */

static inline bool is_gone(Cleaner *c, IrBlockId block) {
  if (!block || ir_junction(&c->edges, block)->entry_count) return false;
  if (ir_block(c->function, block)->successor_count) ir_edges_end_before(&c->edges, ir_block(c->function, block)->last);
  return true;
}

/* Returns how many blocks are left in `order`. */
static uint32_t merge_chains(Cleaner *c, const Flow *flow, IrBlockId *order) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    IrBlockId block = flow->order[i];
    if (is_only_way_on(c, block)) merge_successors(c, block, false);
    push_if(!block | (ir_junction(&c->edges, block)->entry_count != 0), order, &count, block);
  }
  return count;
}

static inline void collapse(Cleaner *c, IrBlockId block) {
  if (traits_ahead(c, block) & (BLOCK_IS_BARE | BLOCK_MAY_BE_TWIN)) skip_empty_blocks(c, block);
  drop_needless_edges(c, block);
  const IrInst *last = ir_terminator(c->function, block);
  if (last->op == IR_BR && last->operand_count) {
    cleaner_hoist_common_code(c, block);
    if (cleaner_convert_to_selects(c, block)) c->work |= OPT_VALUES;
  }
  if (is_only_way_on(c, block)) merge_successors(c, block, true);
  take_glance(c, block);
}

/* What is nested must collapse first, which postorder sees to. But a long chain is merged from its start, so that no
 * instruction is moved again and again. */
OptWork opt_simplify_cfg(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  Arena *scratch = optimizer->scratch;
  if (!ir_block(function, 0)->successor_count) return 0;
  uint32_t first_count = function->blocks.count;
  cleaner_join_returns(function, scratch);
  uint32_t count = function->blocks.count;
  Flow flow = ir_flow(function, scratch);
  Cleaner c = {optimizer,
               function,
               scratch,
               ir_open_edges(function, scratch),
               count,
               function->insts.count,
               .is_header = ir_find_headers(&flow, scratch),
               .glances = ARENA_ZEROED(scratch, Glance, count),
               .seen_by = ARENA_ZEROED(scratch, uint32_t, count),
               .seen_column = ARENA_ARRAY(scratch, uint32_t, count),
               .twins = ARENA_ZEROED(scratch, IrBlockId, count),
               .hoist_budget = function->insts.count};
  c.edges.is_changed = count != first_count;
  IrBlockId *order = ARENA_ARRAY(scratch, IrBlockId, flow.reachable_count);
  uint32_t left_count = merge_chains(&c, &flow, order);
  for (uint32_t i = left_count; i--;)
    if (!is_gone(&c, order[i])) collapse(&c, order[i]);
  for (uint32_t i = 0; i < left_count; i++) {
    IrBlockId block = order[i];
    if (is_gone(&c, block)) continue;
    if (is_only_way_on(&c, block)) merge_successors(&c, block, false);
    if (traits_ahead(&c, block) & BLOCK_ONLY_CHOOSES && cleaner_join_chain(&c, block)) c.work |= OPT_VALUES;
    if (ir_terminator(function, block)->op == IR_SWITCH && cleaner_split_ordering(&c, block))
      c.work |= OPT_VALUES | OPT_BLOCKS;
  }
  if (!ir_close_edges(&c.edges)) return 0;
  if (c.replacements) ir_replace_values(function, c.replacements, c.value_count);
  return c.work | OPT_CHANGED | (count < LARGE_GRAPH ? OPT_JUMPS : 0);
}
