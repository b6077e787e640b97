/* The walk. Blocks come in a preorder of the dominator tree in which each follows all its predecessors, but for those
 * that close a cycle. So when a block's turn comes, it is known which edges into it are live and what holds on them. */
#include "opt/scalar/combine/combine.h"

#include "analysis/frontier.h"
#include "opt/opt.h"
#include "opt/scalar/combine/combiner.h"

enum { REWRITES_PER_INSTRUCTION = 8, SPARE_REWRITES = 256, LARGE_FUNCTION = 200 };

/* ---- Fingerprints. In a large function, a block that is as the last walk left it is not visited again. ---- */

static bool is_as_left(Combiner *c, IrBlockId block) {
  const Optimizer *optimizer = c->optimizer;
  if (!c->skips_blocks || block >= optimizer->fingerprint_count) return false;
  uint32_t sum = 0, size = 0, replaced = 0;
  IR_FOR_EACH_INST (value, c->function, block) {
    const IrInst *inst = inst_of(c, value);
    const IrValue *operands = or_zero(inst->operands, inst->operand_count);
    uint32_t digest = 0;
    FOR_EACH_PADDED(i, inst->operand_count, 2, {
      replaced |= c->replacements[operands[i]];
      digest += digest_of_operand(either(is_padding, 0, operands[i]));
    });
    sum += fingerprint(value, digest);
    size++;
  }
  if (replaced || sum != optimizer->fingerprints[block]) return false;
  c->fingerprints[block] = sum;
  c->optimizer->size += size;
  return true;
}

void opt_note_combined(Optimizer *optimizer) {
  const IrFunction *function = optimizer->function;
  if (function->insts.count < LARGE_FUNCTION) return;
  optimizer->fingerprint_count = function->blocks.count;
  optimizer->fingerprints = ARENA_ZEROED(function->arena, uint32_t, function->blocks.count);
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->block != IR_NO_BLOCK && !opt_is_hint(inst))
      optimizer->fingerprints[inst->block] += fingerprint(value, digest_of(inst));
  }
}

void opt_note_merge(Optimizer *optimizer, IrBlockId head, IrBlockId tail) {
  if (MAX(head, tail) >= optimizer->fingerprint_count) return;
  IrValue jump = ir_block(optimizer->function, head)->last;
  optimizer->fingerprints[head] += optimizer->fingerprints[tail] - fingerprint(jump, 0);
}

/* ---- Blocks ---- */

/* Two edges from one block must bring a phi the same value. Their columns are neighbours. */
static bool has_twin(Combiner *c, IrValue phi, uint32_t column) {
  const IrJunction *junction = ir_junction(&c->edges, inst_of(c, phi)->block);
  return (column && junction->sources[column - 1] == c->block) ||
         (column + 1 < junction->column_count && junction->sources[column + 1] == c->block);
}

/* With a constant, what follows need not wait for the value. But a phi that has only one value is better removed. */
static bool prefers_constant(const Combiner *c, IrValue phi, IrValue operand) {
  const IrInst *inst = inst_of(c, phi);
  IrOp source = inst_of(c, operand)->op;
  if (inst->type == c->truth) return true;
  return c->optimizer->is_late && inst->type->kind == IR_TYPE_INTEGER && (source == IR_LOAD || source == IR_PHI) &&
         resolved(c, inst->operands[0]) != resolved(c, inst->operands[inst->operand_count - 1]);
}

/* What is known on an edge is forgotten by the time that its phis are visited, so it is handed to them now. */
static void arrive(Combiner *c, IrValue phi, uint32_t column) {
  IrValue operand = resolved(c, inst_of(c, phi)->operands[column]);
  const IrType *type = type_of(c, phi);
  if (!is_tracked(type) || phi >= c->first_count || is_poison(c, operand)) return;
  Known known = known_of(c, operand);
  if (known_is_constant(&known) && !is_constant(c, operand) && prefers_constant(c, phi, operand) &&
      !has_twin(c, phi, column)) {
    values_set_operand(c, phi, column, values_integer(c, type, known.ones));
    c->work |= type == c->truth ? OPT_JUMPS : OPT_CHANGED;
  }
  Note *note = &c->notes[phi];
  c->knowns[phi] = note->has_arrivals ? known_either(&c->knowns[phi], &known, type->bits) : known;
  note->has_arrivals = true;
}

static void leave_block(Combiner *c, bool was_skipped) {
  for (uint32_t i = 0; i < ir_block(c->function, c->block)->successor_count; i++) {
    IrEdge edge = ir_edge(&c->edges, c->block, i);
    BlockNote *to = &c->blocks[edge.to];
    to->is_live[edge.column] = true;
    if (to->is_visited) continue;
    uint32_t barrier = c->blocks[c->block].barrier;
    to->barrier = MAX(to->barrier, barrier);
    to->least_barrier = either(to->live_count++, MIN(to->least_barrier, barrier), barrier);
    to->from = c->block;
    to->from_index = i;
    to->lacks_arrivals |= was_skipped;
    if (was_skipped || !ir_has_phis(c->function, edge.to)) continue;
    uint32_t fact_count = c->facts.count;
    facts_learn_edge(c, c->block, i);
    IR_FOR_EACH_PHI (phi, c->function, edge.to) arrive(c, phi, edge.column);
    facts_forget(c, fact_count);
  }
}

/* The edges from blocks that are still to come must be taken to be live. Returns whether one of those may be the first
 * way in, as it can be in a cycle with several entries. */
static bool expect_later_edges(Combiner *c, IrBlockId block) {
  const IrJunction *junction = ir_junction(&c->edges, block);
  BlockNote *note = &c->blocks[block];
  bool has_later_entry = false;
  if (LIKELY(!flow_closes_cycle(&c->flow, block))) return false;
  for (uint32_t column = 0; column < junction->column_count; column++) {
    IrBlockId from = junction->sources[column];
    if (c->flow.tree_entered[from] < c->flow.tree_entered[block]) continue;
    note->is_live[column] = true;
    note->is_header = true;
    has_later_entry |= !flow_dominates(&c->flow, block, from);
  }
  return has_later_entry;
}

/* Learns what holds at the start of the block at hand. Its dominators that were skipped have put that off. */
static void learn_way_in(Combiner *c) {
  IrBlockId block = c->block;
  for (; !c->blocks[block].is_told; block = c->flow.dominator[block]) c->untold.items[c->untold.count++] = block;
  facts_forget(c, c->blocks[block].fact_count);
  while (c->untold.count) {
    BlockNote *note = &c->blocks[VEC_POP(&c->untold)];
    if (note->has_one_entry) facts_learn_edge(c, note->from, note->from_index);
    note->fact_count = c->facts.count;
    note->is_told = true;
  }
}

static void walk(Combiner *c) {
  const Flow *flow = &c->flow;
  const uint32_t *order = frontier_dominator_order(flow, c->scratch);
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    IrBlockId block = c->block = order[i];
    BlockNote *note = &c->blocks[block];
    bool has_later_entry = expect_later_edges(c, block);
    if (block && !note->live_count && !has_later_entry) {
      i = flow->tree_left[block] - 1;
      continue;
    }
    if (note->is_header) VEC_PUSH(c->scratch, &c->headers, block);
    note->is_visited = true;
    note->has_one_entry = note->live_count == 1 && !has_later_entry;
    bool is_skipped = is_as_left(c, block);
    if (!is_skipped) {
      learn_way_in(c);
      loads_begin_block(c);
      visit_block(c);
      loads_end_block(c);
      note->fact_count = c->facts.count;
    }
    leave_block(c, is_skipped);
  }
}

/* Only now is it known what comes round the loops. */
static void revisit_headers(Combiner *c) {
  while (c->headers.count) {
    c->block = VEC_POP(&c->headers);
    IR_FOR_EACH_PHI (phi, c->function, c->block) {
      IrValue only = phi_only_value(c, phi);
      if (!only) continue;
      values_replace(c, phi, only);
      c->work |= OPT_VALUES;
    }
  }
}

/* Applies the replacements, and removes dead code. */
static void sweep(Combiner *c) {
  IrFunction *function = c->function;
  values_catch_up(c);
  if (function->debug) ir_replace_values(function, c->replacements, c->noted_count);
  IndexVec dead = opt_find_dead_code(function, c->replacements, c->scratch);
  VEC_FOR_EACH (value, &dead) {
    const IrInst *inst = inst_of(c, *value);
    note_change(c, inst);
    c->fingerprints[inst->block] -= fingerprint(*value, digest_of(inst));
    ir_remove(function, *value);
  }
  values_finish(c);
}

static void start_blocks(Combiner *c) {
  uint32_t count = c->function->blocks.count, edge_count = 0;
  for (IrBlockId block = 0; block < count; block++) edge_count += ir_junction(&c->edges, block)->column_count;
  bool *is_live = ARENA_ZEROED(c->scratch, bool, edge_count);
  c->blocks = ARENA_ARRAY(c->scratch, BlockNote, count);
  for (IrBlockId block = 0; block < count; is_live += ir_junction(&c->edges, block++)->column_count)
    c->blocks[block] = (BlockNote){.is_live = is_live};
  c->blocks[0].is_told = true;
  VEC_START(c->scratch, &c->untold, count);
}

OptWork opt_combine(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  Arena *scratch = optimizer->scratch;
  Combiner c = {.optimizer = optimizer,
                .function = function,
                .scratch = scratch,
                .truth = ir_bits_type(function, 1),
                .word = ir_word_type(function),
                .byte = ir_bits_type(function, 8),
                .flow = ir_prune_blocks(function, scratch),
                .aliases = opt_aliases(optimizer),
                .budget = REWRITES_PER_INSTRUCTION * (int64_t)function->insts.count + SPARE_REWRITES};
  c.edges = ir_open_edges(function, scratch);
  c.fingerprints = ARENA_ZEROED(function->arena, uint32_t, function->blocks.count);
  c.is_large = function->insts.count >= LARGE_FUNCTION;
  c.skips_blocks = c.is_large && optimizer->fingerprint_count;
  optimizer->size = 0;
  start_blocks(&c);
  values_start(&c);
  loads_start(&c);
  walk(&c);
  revisit_headers(&c);
  if (ir_close_edges(&c.edges))
    c.work |= OPT_BLOCKS | (optimizer->is_late && c.is_large ? 0 : OPT_LOCAL_WORK & ~OPT_VALUES);
  sweep(&c);
  optimizer->fingerprints = c.fingerprints;
  optimizer->fingerprint_count = function->blocks.count;
  return c.work ? c.work | OPT_CHANGED : 0;
}
