/* The walk. Blocks come in a preorder of the dominator tree in which each follows all its predecessors, but for those
 * that close a cycle. So when a block's turn comes, it is known which edges into it are live and what holds on them. */
#include "opt/scalar/combine/combine.h"

#include "analysis/constant_fold.h"
#include "analysis/declared.h"
#include "analysis/frontier.h"
#include "opt/opt.h"
#include "opt/scalar/combine/combiner.h"

enum { REWRITES_PER_INSTRUCTION = 8, SPARE_REWRITES = 256, LARGE_FUNCTION = 200, SHORT_BLOCK = 7 };

/* ---- One instruction ---- */

/* What an operand has become, here: a branch may have told us its value, or which side a select takes. */
static inline IrValue current_operand(Combiner *c, IrValue operand) {
  operand = ir_resolve(c->replacements, operand);
  const IrInst *inst = inst_of(c, operand);
  if (inst->op == IR_CONSTANT) return operand;
  const Known *known = &c->knowns[operand];
  if (UNLIKELY(c->notes[operand].is_described && known_is_constant(known)) &&
      (inst->type->kind == IR_TYPE_INTEGER || !known->ones))
    return values_integer(c, inst->type, known->ones);
  if (LIKELY(inst->op != IR_SELECT) || type_of(c, inst->operands[0]) != c->truth) return operand;
  Known condition = known_of(c, inst->operands[0]);
  return known_is_constant(&condition) ? resolved(c, inst->operands[condition.ones ? 1 : 2]) : operand;
}

/* Returns whether they are all constants. */
static bool refresh_operands(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  IrValue *operands = inst->operands;
  uint32_t count = inst->operand_count;
  if (inst->op == IR_PHI) {
    for (uint32_t i = 0; i < count; i++) operands[i] = ir_resolve(c->replacements, operands[i]);
    return false;
  }
  bool is_indirect = ir_is_call(inst->op) && !is_constant(c, operands[0]), are_constants = count;
  for (uint32_t i = 0; i < count; i++) {
    IrValue operand = current_operand(c, operands[i]);
    if (operand != operands[i] && operand != (operands[i] = ir_resolve(c->replacements, operands[i]))) {
      values_set_operand(c, value, i, operand);
      c->work |= OPT_CHANGED;
    }
    are_constants &= is_constant(c, operand);
  }
  if (is_indirect && is_constant(c, operands[0])) c->work |= OPT_CALLS | OPT_INLINING;
  return are_constants;
}

/* Poison spreads, undef may as well be zero, and a constant goes on the right. */
static IrValue settle_pair(Combiner *c, IrValue value) {
  IrInst *inst = inst_of(c, value);
  IrValue *operands = inst->operands;
  for (uint32_t i = 0; i < 2; i++) {
    if (LIKELY(!is_undefined(c, operands[i]))) continue;
    if (is_poison(c, operands[i]) && constant_fold_spreads_poison(inst->op))
      return ir_add_constant(c->function, ir_constant_poison(c->function->arena, inst->type));
    return values_set_operand(c, value, i, ir_zero(c->function, type_of(c, operands[i])));
  }
  bool compares = inst->op == IR_ICMP || inst->op == IR_FCMP;
  if (is_constant(c, operands[0]) && !is_constant(c, operands[1]) &&
      (compares || ir_op_has(inst->op, IR_OP_COMMUTES))) {
    IrValue constant = operands[0];
    operands[0] = operands[1];
    operands[1] = constant;
    if (compares) inst->detail = (uint8_t)ir_swap_predicate(inst->detail);
  }
  return 0;
}

typedef IrValue (*Rewrite)(Combiner *c, IrValue value);

/* What to try on each operation, in order. */
// clang-format off
static const Rewrite rewrites[IR_OP_COUNT][5] = {
  [IR_ADD]            = {settle_pair, match_rules},
  [IR_SUB]            = {settle_pair, match_rules, combine_distance},
  [IR_MUL]            = {settle_pair, match_rules},
  [IR_UDIV]           = {settle_pair, match_rules},
  [IR_SDIV]           = {settle_pair, match_rules},
  [IR_UREM]           = {settle_pair, match_rules},
  [IR_SREM]           = {settle_pair, match_rules},
  [IR_SHL]            = {settle_pair, match_rules, combine_bits},
  [IR_LSHR]           = {settle_pair, match_rules, combine_bits},
  [IR_ASHR]           = {settle_pair, match_rules},
  [IR_AND]            = {settle_pair, match_rules, combine_bits, combine_conjunction},
  [IR_OR]             = {settle_pair, match_rules, combine_bits, combine_conjunction},
  [IR_XOR]            = {settle_pair, match_rules},
  [IR_FADD]           = {settle_pair, combine_float},
  [IR_FSUB]           = {settle_pair, combine_float},
  [IR_FMUL]           = {settle_pair, combine_float},
  [IR_FDIV]           = {settle_pair, combine_float},
  [IR_FNEG]           = {combine_float},
  [IR_FCMP]           = {settle_pair, combine_float},
  [IR_FPTRUNC]        = {combine_float},
  [IR_FPEXT]          = {combine_float},
  [IR_UITOFP]         = {combine_float},
  [IR_SITOFP]         = {combine_float},
  [IR_TRUNC]          = {match_rules, combine_bits, combine_cast, combine_over_choice},
  [IR_ZEXT]           = {match_rules, combine_cast, combine_over_choice},
  [IR_SEXT]           = {match_rules, combine_over_choice},
  [IR_PTRTOINT]       = {combine_cast},
  [IR_INTTOPTR]       = {combine_cast, combine_over_choice},
  [IR_BITCAST]        = {combine_cast, combine_over_choice},
  [IR_ICMP]           = {settle_pair, combine_icmp, match_rules, combine_over_choice},
  [IR_SELECT]         = {combine_select, combine_conjunction, match_rules},
  [IR_FREEZE]         = {combine_freeze},
  [IR_PHI]            = {combine_phi, split_aggregate_phi},
  [IR_EXTRACTELEMENT] = {combine_member},
  [IR_EXTRACTVALUE]   = {combine_member},
  [IR_INSERTVALUE]    = {combine_member},
  [IR_GEP]            = {combine_address},
  [IR_LOAD]           = {combine_load},
  [IR_STORE]          = {combine_store},
  [IR_CALL]           = {combine_call, combine_library_call},
  [IR_INVOKE]         = {combine_terminator},
  [IR_BR]             = {combine_terminator},
  [IR_SWITCH]         = {combine_terminator},
};
// clang-format on

static IrValue rewrite(Combiner *c, IrValue value, bool has_constant_operands) {
  const IrInst *inst = inst_of(c, value);
  if (UNLIKELY(inst->flags & (IR_IS_BASE | IR_STALE))) return 0;
  if (has_constant_operands) {
    const IrConstant *constant = constant_fold_value(c->function->arena, c->function, inst, NULL);
    if (constant) return ir_add_constant(c->function, constant);
  }
  IrValue result = 0;
  for (const Rewrite *next = rewrites[inst->op]; *next && !result; next++) result = (*next)(c, value);
  return result;
}

/* An address that has been accessed is not null. */
static void learn_from_access(Combiner *c, const IrInst *access) {
  IrValue pointer = access->operands[0];
  const IrInst *inst = inst_of(c, pointer);
  if (inst->op == IR_GEP && inst->flags & IR_IN_BOUNDS) pointer = inst->operands[0];
  unsigned bits = inst->type->bits;
  if (range_contains(known_of(c, pointer).range, 0, bits) && !(access->flags & IR_VOLATILE) &&
      null_is_invalid(c->function, inst->type))
    facts_narrow(c, pointer, (Known){range_between(1, UINT64_MAX, bits), 0, 0});
}

/* Takes an instruction as it is. Returns what is better than it after all, or 0. */
static IrValue accept(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  if (is_tracked(inst->type)) {
    describe(c, value);
    Known known = c->knowns[value];
    if (known_is_constant(&known) && inst->type->kind == IR_TYPE_INTEGER && ir_is_removable(inst))
      return values_integer(c, inst->type, known.ones);
  }
  if (inst->op == IR_PHI || ir_is_pure(c->function, inst)) return values_number(c, value);
  if (inst->op == IR_LOAD || inst->op == IR_STORE) learn_from_access(c, inst);
  if (ir_intrinsic_of(inst) == IR_INTRINSIC_ASSUME) facts_learn(c, ir_arguments(inst)[0], true);
  c->may_have_stopped |= !ir_always_continues(inst);
  loads_note(c, value);
  return 0;
}

/* What a change to an instruction may give other passes to do. */
static OptWork work_after(const Combiner *c, const IrInst *inst) {
  if (!c->is_large) return OPT_LOCAL_WORK & ~OPT_VALUES;
  OptWork work = OPT_CHANGED | (inst->op == IR_PHI ? OPT_JUMPS : 0);
  for (uint32_t i = 0; i < inst->operand_count && inst->op != IR_PHI; i++)
    if (inst_of(c, alias_strip_offsets(c->function, inst->operands[i]))->op == IR_ALLOCA)
      work |= OPT_ALLOCAS | OPT_MEMORY;
  IrValue value = ir_block(c->function, inst->block)->first;
  for (unsigned length = 0; value && length < SHORT_BLOCK; length++) value = inst_of(c, value)->next;
  return value ? work : work | OPT_BLOCKS;
}

/* ---- Fingerprints. In a large function, a block that is as the last walk left it is not visited again. ---- */

static inline uint32_t fingerprint(const IrInst *inst, IrValue value) {
  uint32_t sum = value * 0x9e3779b1U;
  for (uint32_t i = 0; i < inst->operand_count; i++) sum += inst->operands[i] * (value | 1);
  return sum;
}

static bool is_as_left(Combiner *c, IrBlockId block) {
  const Optimizer *optimizer = c->optimizer;
  if (!c->skips_blocks || block >= optimizer->fingerprint_count) return false;
  uint32_t sum = 0, size = 0;
  IR_FOR_EACH_INST (value, c->function, block) {
    const IrInst *inst = inst_of(c, value);
    for (uint32_t i = 0; i < inst->operand_count; i++)
      if (c->replacements[inst->operands[i]]) return false;
    sum += fingerprint(inst, value);
    size++;
  }
  if (sum != optimizer->fingerprints[block]) return false;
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
      optimizer->fingerprints[inst->block] += fingerprint(inst, value);
  }
}

/* ---- Blocks ---- */

static void visit_instructions(Combiner *c, int64_t *budget) {
  for (IrValue value = ir_block(c->function, c->block)->first; value;) {
    IrValue previous = inst_of(c, value)->previous;
    c->at = value;
    c->located = 0;
    bool has_constant_operands = refresh_operands(c, value);
    IrValue result = *budget > 0 ? rewrite(c, value, has_constant_operands) : 0;
    if (UNLIKELY(c->function->insts.count > c->noted_count)) values_catch_up(c);
    if (!result && !(result = accept(c, value))) {
      c->fingerprints[c->block] += fingerprint(inst_of(c, value), value);
      c->optimizer->size++;
      value = inst_of(c, value)->next;
      continue;
    }
    c->work |=
        inst_of(c, value)->op == IR_NOP ? OPT_CHANGED | OPT_BLOCKS | OPT_MEMORY : work_after(c, inst_of(c, value));
    if (inst_of(c, alias_strip_offsets(c->function, result))->op == IR_ALLOCA) c->work |= OPT_ALLOCAS;
    if (result != value) values_replace(c, value, result);
    --*budget;
    value = previous ? inst_of(c, previous)->next : ir_block(c->function, c->block)->first;
  }
}

/* Two edges from one block must bring a phi the same value. Their columns are neighbours. */
static bool has_twin(Combiner *c, IrValue phi, uint32_t column) {
  const IrJunction *junction = ir_junction(&c->edges, inst_of(c, phi)->block);
  return (column && junction->sources[column - 1] == c->block) ||
         (column + 1 < junction->column_count && junction->sources[column + 1] == c->block);
}

/* What is known on an edge is forgotten by the time that its phis are visited, so it is handed to them now. */
static void arrive(Combiner *c, IrValue phi, uint32_t column) {
  IrValue operand = resolved(c, inst_of(c, phi)->operands[column]);
  const IrType *type = type_of(c, phi);
  if (!is_tracked(type) || phi >= c->first_count || is_poison(c, operand)) return;
  Known known = known_of(c, operand);
  if (type == c->truth && known_is_constant(&known) && !is_constant(c, operand) && !has_twin(c, phi, column)) {
    values_set_operand(c, phi, column, values_integer(c, type, known.ones));
    c->work |= OPT_JUMPS;
  }
  Note *note = &c->notes[phi];
  c->knowns[phi] = note->has_arrivals ? known_either(&c->knowns[phi], &known, type->bits) : known;
  note->has_arrivals = true;
}

static void leave_block(Combiner *c) {
  for (uint32_t i = 0; i < ir_block(c->function, c->block)->successor_count; i++) {
    IrEdge edge = ir_edge(&c->edges, c->block, i);
    BlockNote *to = &c->blocks[edge.to];
    to->is_dead[edge.column] = false;
    if (to->is_visited) continue;
    uint32_t barrier = c->blocks[c->block].barrier;
    to->barrier = MAX(to->barrier, barrier);
    to->least_barrier = to->live_count++ ? MIN(to->least_barrier, barrier) : barrier;
    to->from = c->block;
    to->from_index = i;
    if (!ir_has_phis(c->function, edge.to)) continue;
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
  for (uint32_t column = 0; column < junction->column_count; column++) {
    IrBlockId from = junction->sources[column];
    if (c->flow.tree_entered[from] < c->flow.tree_entered[block]) continue;
    note->is_dead[column] = false;
    note->is_header = true;
    has_later_entry |= !flow_dominates(&c->flow, block, from);
  }
  return has_later_entry;
}

static void walk(Combiner *c) {
  const Flow *flow = &c->flow;
  const uint32_t *order = frontier_dominator_order(flow, c->scratch);
  int64_t budget = REWRITES_PER_INSTRUCTION * (int64_t)c->first_count + SPARE_REWRITES;
  IndexVec path = {0};
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    IrBlockId block = c->block = order[i];
    BlockNote *note = &c->blocks[block];
    while (path.count && flow->tree_left[VEC_LAST(&path)] <= i) facts_forget(c, c->blocks[VEC_POP(&path)].fact_count);
    bool has_later_entry = expect_later_edges(c, block);
    if (block && !note->live_count && !has_later_entry) {
      i = flow->tree_left[block] - 1;
      continue;
    }
    VEC_PUSH(c->scratch, &path, block);
    note->fact_count = c->facts.count;
    note->is_visited = true;
    if (note->live_count == 1 && !has_later_entry) facts_learn_edge(c, note->from, note->from_index);
    if (!is_as_left(c, block)) {
      note->accesses.count = 0;
      note->is_listed = true;
      c->may_have_stopped = false;
      visit_instructions(c, &budget);
    }
    leave_block(c);
  }
}

/* Only now is it known what comes round the loops. */
static void revisit_headers(Combiner *c) {
  for (uint32_t i = c->flow.reachable_count; i--;) {
    c->block = c->flow.order[i];
    if (!c->blocks[c->block].is_header || !c->blocks[c->block].is_visited) continue;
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
  for (uint32_t i = 0; i < dead.count; i++) {
    IrValue value = dead.items[i];
    const IrInst *inst = inst_of(c, value);
    c->work |= work_after(c, inst);
    c->fingerprints[inst->block] -= fingerprint(inst, value);
    ir_remove(function, value);
  }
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
                .blocks = ARENA_ZEROED(scratch, BlockNote, function->blocks.count)};
  c.edges = ir_open_edges(function, scratch);
  c.aliases.replacements = &c.replacements;
  c.aliases.replacement_count = &c.noted_count;
  c.fingerprints = ARENA_ZEROED(function->arena, uint32_t, function->blocks.count);
  c.is_large = function->insts.count >= LARGE_FUNCTION;
  c.skips_blocks = c.is_large && optimizer->fingerprint_count;
  optimizer->size = 0;
  values_start(&c);
  loads_start(&c);
  for (uint32_t i = 0; i < c.flow.reachable_count; i++) {
    IrBlockId block = c.flow.order[i];
    uint32_t count = ir_junction(&c.edges, block)->column_count;
    c.blocks[block].is_dead = memset(ARENA_ARRAY(scratch, bool, count), true, count);
    if (!c.skips_blocks) weigh_expectation(&c, block);
  }
  walk(&c);
  revisit_headers(&c);
  if (ir_close_edges(&c.edges))
    c.work |= OPT_BLOCKS | (optimizer->is_late && c.is_large ? 0 : OPT_LOCAL_WORK & ~OPT_VALUES);
  sweep(&c);
  optimizer->fingerprints = c.fingerprints;
  optimizer->fingerprint_count = function->blocks.count;
  return c.work ? c.work | OPT_CHANGED : 0;
}
