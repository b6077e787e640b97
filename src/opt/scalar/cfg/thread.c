#include "analysis/constant_fold.h"
#include "analysis/declared.h"
#include "ir/calls.h"
#include "ir/edges.h"
#include "ir/records.h"
#include "opt/opt.h"
#include "opt/scalar/cfg/cfg.h"
#include "support/sort.h"

enum { MOST_COPIED = 7, MOST_PHIS = 24, DEEPEST_VALUE = 4, MOST_EARLIER_BRANCHES = 3, MOST_CASES_SEARCHED = 64 };

/* An edge into the block at hand. */
typedef struct Entry {
  IrBlockId from;
  uint32_t index, column;
} Entry;
typedef VEC(Entry) EntryList;

typedef struct Threader {
  Optimizer *optimizer;
  IrFunction *function;
  Arena *scratch;
  IrEdges edges;
  EntryList *entries; /* For each block that may be threaded. */
  uint32_t value_count;
  IrValue *copy_of;
  OptCopyList copies;
  IrBlockId block;
} Threader;

/* ---- What holds on an edge ---- */

static IrValue on_edge(const Threader *t, IrValue value, Entry entry) {
  const IrInst *inst = ir_inst(t->function, value);
  return inst->op == IR_PHI && inst->block == t->block ? inst->operands[entry.column] : value;
}

/* Narrows what is known of a value by one condition. */
static void apply_condition(const IrFunction *function, IrValue condition, bool truth, IrValue value, Known *known) {
  const IrInst *compare = ir_inst(function, condition);
  unsigned bits = ir_type_of(function, value)->bits;
  uint64_t word;
  Range range;
  if (condition == value) *known = known_word(truth, 1);
  if (compare->op == IR_ICMP && compare->operands[0] == value && ir_match_bits(function, compare->operands[1], &word) &&
      (!word || !ir_type_of(function, value)->has_references) &&
      range_satisfying(truth ? compare->detail : ir_negate_predicate(compare->detail), (Range){word, 0}, bits, &range))
    range_intersect(&known->range, range, bits);
}

/* From the branches that lead to the edge. The value is not defined in the block at hand. */
static Known known_from_branches(const Threader *t, IrValue value, Entry entry, Known known) {
  const IrFunction *function = t->function;
  for (unsigned steps = 0; steps < MOST_EARLIER_BRANCHES; steps++) {
    const IrInst *branch = ir_terminator(function, entry.from);
    uint64_t word;
    if (branch->op == IR_BR && branch->operand_count)
      apply_condition(function, branch->operands[0], !entry.index, value, &known);
    if (branch->op == IR_SWITCH && branch->operands[0] == value && entry.index &&
        ir_match_bits(function, branch->operands[entry.index], &word))
      return known_word(word, ir_type_of(function, value)->bits);
    const IrJunction *junction = ir_junction(&t->edges, entry.from);
    if (ir_inst(function, value)->block == entry.from || junction->entry_count != 1 || junction->column_count != 1 ||
        !junction->sources)
      break;
    const IrBlock *before = ir_block(function, junction->sources[0]);
    if (!before->successor_count || before->successor_count > 2 ||
        before->successors[before->successors[0] != entry.from] != entry.from)
      break;
    entry = (Entry){junction->sources[0], before->successors[0] != entry.from, 0};
  }
  return known;
}

static Known known_outside(const Threader *t, IrValue value, Entry entry) {
  const IrFunction *function = t->function;
  const IrInst *inst = ir_inst(function, value);
  unsigned bits = inst->type->bits;
  Known known = known_nothing(bits);
  if (inst->op == IR_CONSTANT && inst->constant->kind == IR_CONSTANT_BITS)
    return known_word(inst->constant->word, bits);
  if (inst->op == IR_ARGUMENT || inst->op == IR_LOAD || ir_is_call(inst->op))
    known = declared_known(function, value, t->scratch);
  if (inst->op == IR_ZEXT)
    known.range = range_between(0, low_bits(ir_type_of(function, inst->operands[0])->bits), bits);
  bool is_inside_object = inst->op == IR_GEP && inst->flags & IR_IN_BOUNDS && null_is_invalid(function, inst->type) &&
                          ir_match_bits(function, inst->operands[inst->operand_count - 1], &known.ones) && known.ones &&
                          inst->operand_count == 2 && inst->element_type->size;
  if (inst->op == IR_GEP) known.ones = 0;
  if (inst->op == IR_ALLOCA || is_inside_object || (inst->op == IR_CONSTANT && constant_is_never_null(inst->constant)))
    known.range = range_between(1, UINT64_MAX, bits);
  known = known_from_branches(t, value, entry, known);
  return known_from(known.range, known.zeros, known.ones, bits);
}

/* The outcome of the same comparison, if the edge comes straight from a branch on it. */
static Truth compared_before(const Threader *t, const IrInst *compare, Entry entry) {
  const IrInst *branch = ir_terminator(t->function, entry.from);
  const IrInst *earlier =
      branch->op == IR_BR && branch->operand_count ? ir_inst(t->function, branch->operands[0]) : branch;
  if (earlier->op != IR_ICMP || !ir_share_order(earlier->detail, compare->detail) ||
      ir_orders_references(t->function, compare))
    return TRUTH_UNKNOWN;
  for (uint32_t i = 0; i < 2; i++)
    if (earlier->operands[i] != on_edge(t, compare->operands[i], entry)) return TRUTH_UNKNOWN;
  unsigned possible = ir_relations(entry.index ? ir_negate_predicate(earlier->detail) : earlier->detail),
           wanted = ir_relations(compare->detail);
  return !(possible & wanted) ? TRUTH_FALSE : !(possible & ~wanted) ? TRUTH_TRUE : TRUTH_UNKNOWN;
}

static Known known_on_edge(const Threader *t, IrValue value, Entry entry, unsigned depth) {
  const IrInst *inst = ir_inst(t->function, value);
  unsigned bits = inst->type->bits;
  if (inst->block != t->block || inst->op == IR_PHI) {
    Known known = known_outside(t, on_edge(t, value, entry), entry);
    if (inst->op != IR_ICMP || known_is_constant(&known) || depth) return known;
  }
  if (depth == DEEPEST_VALUE || !ir_op_has(inst->op, IR_OP_COMPUTES) || inst->op == IR_FREEZE)
    return known_nothing(bits);
  Known operands[3];
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (i == COUNT_OF(operands) || !is_tracked(ir_type_of(t->function, inst->operands[i]))) return known_nothing(bits);
    operands[i] = known_on_edge(t, inst->operands[i], entry, depth + 1);
  }
  unsigned operand_bits = ir_type_of(t->function, inst->operands[0])->bits;
  if (ir_op_has(inst->op, IR_OP_INTEGER_BINARY))
    return known_binary(inst->op, inst->flags, &operands[0], &operands[1], bits);
  if (inst->op == IR_TRUNC || inst->op == IR_ZEXT || inst->op == IR_SEXT)
    return known_resize(inst->op, 0, operands, operand_bits, bits);
  if (inst->op == IR_SELECT)
    return known_is_constant(operands) ? operands[operands[0].ones ? 1 : 2]
                                       : known_either(&operands[1], &operands[2], bits);
  if (inst->op != IR_ICMP) return known_nothing(bits);
  Truth truth = known_compare(inst->detail, &operands[0], &operands[1], operand_bits);
  if (truth == TRUTH_UNKNOWN) truth = compared_before(t, inst, entry);
  return truth == TRUTH_UNKNOWN ? known_nothing(1) : known_word(truth == TRUTH_TRUE, 1);
}

enum { STAYS = UINT32_MAX, TAKES_BRANCH = UINT32_MAX - 1 };

/* Which successor an edge leads to. Or it takes a copy of the branch, if it brings a comparison that is only passed on.
 */
static uint32_t destination(const Threader *t, Entry entry, bool is_bare) {
  const IrFunction *function = t->function;
  const IrInst *branch = ir_terminator(function, t->block), *source = ir_terminator(function, entry.from);
  if (source->op != IR_BR && source->op != IR_SWITCH && source->op != IR_INVOKE) return STAYS;
  Known known = known_on_edge(t, branch->operands[0], entry, 0);
  if (!known_is_constant(&known)) {
    const IrInst *passed = ir_inst(function, on_edge(t, branch->operands[0], entry));
    bool is_made_there = passed->block == entry.from && (passed->op == IR_ICMP || passed->op == IR_FCMP ||
                                                         passed->op == IR_PHI || passed->op == IR_SELECT);
    return is_bare && is_made_there && ir_is_jump(source) ? TAKES_BRANCH : STAYS;
  }
  if (branch->op == IR_BR) return !known.ones;
  for (uint32_t i = 1; i < branch->operand_count; i++)
    if (ir_as_constant(function, branch->operands[i])->word == known.ones) return i;
  return 0;
}

/* ---- Copying ---- */

static IrValue copied(const Threader *t, IrValue value) {
  return ir_inst(t->function, value)->block == t->block ? t->copy_of[value] : value;
}

static void copy_block(Threader *t, const uint64_t *keys, uint32_t count) {
  IrFunction *function = t->function;
  const Entry *entries = t->entries[t->block].items;
  uint32_t way = (uint32_t)(keys[0] >> 32);
  IrBlockId block = ir_edges_add_block(&t->edges, count);
  IR_FOR_EACH_INST (value, function, t->block) {
    IrInst original = *ir_inst(function, value);
    if (original.op == IR_PHI) original.operand_count = 0;
    IrValue copy = t->copy_of[value] = ir_add_copy(function, &original);
    IrInst *inst = ir_inst(function, copy);
    for (uint32_t i = 0; i < inst->operand_count; i++) inst->operands[i] = copied(t, inst->operands[i]);
    if (inst->op == IR_PHI) inst->operands = ARENA_ARRAY(function->arena, IrValue, inst->operand_count = count);
    for (uint32_t i = 0; i < count && inst->op == IR_PHI; i++)
      inst->operands[i] = original.operands[entries[(uint32_t)keys[i]].column];
    ir_append(function, block, copy);
    if (original.type->kind != IR_TYPE_VOID) VEC_PUSH(t->scratch, &t->copies, (OptCopy){value, copy});
  }
  ir_copy_records(function, t->block, t->copy_of, t->value_count);
  IR_FOR_EACH_INST (value, function, t->block) t->copy_of[value] = 0;
  if (way == TAKES_BRANCH)
    ir_edges_set(&t->edges, block, (IrEdge[]){ir_edge(&t->edges, t->block, 0), ir_edge(&t->edges, t->block, 1)}, 2);
  else
    ir_edges_jump(&t->edges, block, ir_edge(&t->edges, t->block, way));
  for (uint32_t i = 0; i < count; i++) {
    Entry entry = entries[(uint32_t)keys[i]];
    ir_edges_redirect(&t->edges, entry.from, entry.index, (IrEdge){block, i});
  }
}

/* How many instructions a copy would have, its phis and its test aside; or too many. */
static unsigned cost_to_copy(const IrFunction *function, IrBlockId block) {
  unsigned cost = 0, phi_count = 0, length = 0;
  IrValue condition = ir_terminator(function, block)->operands[0];
  IR_FOR_EACH_INST (value, function, block) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_PHI)
      phi_count++;
    else if (inst->op == IR_LANDINGPAD || !ir_is_duplicable(function, inst) || ++length > 3 * MOST_COPIED)
      return UINT16_MAX;
    else if (value != condition && inst->next && !ir_is_annotation(inst) && inst->op != IR_GEP && inst->op != IR_TRUNC)
      cost += inst->op == IR_CALL && !inst->call->intrinsic ? 4 : 1;
    if (phi_count > MOST_PHIS || cost > MOST_COPIED) return UINT16_MAX;
  }
  return cost;
}

static void thread_block(Threader *t, IrBlockId block) {
  IrFunction *function = t->function;
  const EntryList *entries = &t->entries[t->block = block];
  const IrInst *branch = ir_terminator(function, block);
  bool is_bare = branch->op == IR_BR && ir_inst(function, branch->previous)->op == IR_PHI;
  uint64_t *keys = ARENA_ARRAY(t->scratch, uint64_t, entries->count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < entries->count; i++) {
    uint32_t way = destination(t, entries->items[i], is_bare);
    if (way != STAYS) keys[count++] = sort_word(way, i);
  }
  sort_words(t->scratch, keys, count);
  for (uint32_t start = 0, end; start < count; start = end) {
    for (end = start + 1; end < count && keys[end] >> 32 == keys[start] >> 32 && keys[end] >> 32 != TAKES_BRANCH;)
      end++;
    copy_block(t, keys + start, end - start);
  }
}

static bool may_be_threaded(const Threader *t, const Flow *flow, IrBlockId block) {
  const IrInst *branch = ir_terminator(t->function, block);
  if (flow->predecessors[block].count < 2 || (branch->op != IR_BR && branch->op != IR_SWITCH) ||
      !branch->operand_count || branch->operand_count > MOST_CASES_SEARCHED ||
      !is_tracked(ir_type_of(t->function, branch->operands[0])))
    return false;
  return cost_to_copy(t->function, block) <= (t->optimizer->size_goal == SIZE_SMALLEST ? 1 : MOST_COPIED);
}

/* Blocks are taken from the last, so that the copies which one gains as predecessors are never in its list. */
OptWork opt_thread_jumps(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  Arena *scratch = optimizer->scratch;
  if (function->blocks.count < 4) return 0;
  Flow flow = ir_flow(function, scratch);
  const bool *is_header = ir_find_headers(&flow, scratch);
  Threader t = {optimizer, function, scratch, .entries = ARENA_ZEROED(scratch, EntryList, flow.node_count)};
  IndexVec candidates = {0};
  for (uint32_t i = flow.reachable_count; i--;) {
    IrBlockId block = flow.order[i];
    if (is_header[block] || !may_be_threaded(&t, &flow, block)) continue;
    VEC_PUSH(scratch, &candidates, block);
    VEC_START(scratch, &t.entries[block], flow.predecessors[block].count);
  }
  if (!candidates.count) return 0;
  t.edges = ir_open_edges(function, scratch);
  t.copy_of = ARENA_ZEROED(scratch, IrValue, t.value_count = function->insts.count);
  for (uint32_t i = 0; i < flow.reachable_count; i++)
    for (uint32_t index = 0; index < flow.successors[flow.order[i]].count; index++) {
      IrEdge edge = ir_edge(&t.edges, flow.order[i], index);
      if (t.entries[edge.to].capacity)
        VEC_PUSH(scratch, &t.entries[edge.to], (Entry){flow.order[i], index, edge.column});
    }
  VEC_FOR_EACH (block, &candidates) thread_block(&t, *block);
  if (!t.edges.is_changed) return 0;
  opt_join_copies(&t.edges, &t.copies);
  return OPT_CHANGED | OPT_VALUES | OPT_BLOCKS | OPT_JUMPS;
}
