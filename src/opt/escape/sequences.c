/* An allocation is a safepoint, and a front end relies on there being none in some stretches of its code: while it
 * holds a reference's bits, and while it fills in a new object without barriers. */
#include "opt/escape/web.h"

static bool passes_bits(const IrInst *inst) {
  if (inst->type->has_references || inst->op == IR_ICMP || inst->op == IR_FCMP) return false;
  return inst->op == IR_PHI || ir_op_has(inst->op, IR_OP_COMPUTES);
}

/* Marks all that the edges lead to from some values. */
static void spread_bits(Escape *e, IndexVec pending, const FlowEdgeList *edges) {
  uint32_t count = e->names.value_count;
  const FlowEdges *next = flow_group_edges(edges, count, e->scratch);
  bool *is_seen = ARENA_ZEROED(e->scratch, bool, count);
  while (pending.count) {
    IrValue value = VEC_POP(&pending);
    if (is_seen[value] || ir_as_constant(e->function, value)) continue;
    is_seen[value] = e->is_bits[value] = true;
    for (uint32_t i = 0; i < next[value].count; i++) VEC_PUSH(e->scratch, &pending, next[value].nodes[i]);
  }
}

static void find_bits(Escape *e) {
  IndexVec taken = {0}, given = {0};
  FlowEdgeList forwards = {0}, backwards = {0};
  e->is_bits = ARENA_ZEROED(e->scratch, bool, e->names.value_count);
  for (IrValue value = 1; value < e->names.value_count; value++) {
    const IrInst *inst = ir_inst(e->function, value);
    if (ir_is_reference_cast(e->function, inst)) {
      VEC_PUSH(e->scratch, inst->type->has_references ? &given : &taken,
               inst->type->has_references ? inst->operands[0] : value);
      continue;
    }
    for (uint32_t i = inst->op == IR_SELECT; passes_bits(inst) && i < inst->operand_count; i++) {
      VEC_PUSH(e->scratch, &forwards, (FlowEdge){inst->operands[i], value});
      VEC_PUSH(e->scratch, &backwards, (FlowEdge){value, inst->operands[i]});
    }
  }
  spread_bits(e, taken, &forwards);
  spread_bits(e, given, &backwards);
}

bool escape_is_bits(Escape *e, IrValue value) {
  if (!e->is_bits) find_bits(e);
  return e->is_bits[value];
}

typedef struct Sealing {
  Escape *escape;
  uint32_t *first_safepoint; /* For each block, its position; or UINT32_MAX. */
  IrValue *walked_for;
  IndexVec pending;
} Sealing;

/* Seals the way back from a use to the value's definition, or to a safepoint that the front end knew of. */
static void seal(Sealing *s, IrValue value, IrValue user, uint32_t operand) {
  Escape *e = s->escape;
  const IrInst *inst = ir_inst(e->function, user);
  IrBlockId block = inst->op == IR_PHI ? inst->incoming[operand] : inst->block,
            home = ir_inst(e->function, value)->block;
  if (inst->op == IR_PHI) e->is_sealed[inst->block] = true;
  if (block == home || s->first_safepoint[block] < (inst->op == IR_PHI ? UINT32_MAX : e->positions[user])) return;
  VEC_PUSH(e->scratch, &s->pending, block);
  while (s->pending.count) {
    block = VEC_POP(&s->pending);
    if (s->walked_for[block] == value || e->steps_left < 0) continue;
    s->walked_for[block] = value;
    e->is_sealed[block] = true;
    FlowEdges predecessors = e->flow.predecessors[block];
    e->steps_left -= predecessors.count;
    for (const IrBlockId *from = predecessors.nodes; from != predecessors.nodes + predecessors.count; from++)
      if (*from != home && s->first_safepoint[*from] == UINT32_MAX) VEC_PUSH(e->scratch, &s->pending, *from);
  }
}

static bool may_store_reference(const IrFunction *function, const Use *use) {
  const IrInst *inst = ir_inst(function, use->user);
  if (ir_is_call(inst->op)) return !(ir_effects(inst) & IR_COLLECTS) && ir_effects(inst) & IR_WRITES;
  if (use->operand || !ir_op_has(inst->op, IR_WRITES)) return false;
  IrValue stored = inst->operands[inst->operand_count - 1];
  return ir_type_of(function, stored)->has_references && !ir_as_constant(function, stored);
}

static IrValue origin_of(const Name *name) { return name->allocation ? name->allocation : name->value; }

/* Seals the way from each new object to the stores that may count on its being new, through joins too. */
static void seal_fillings(Sealing *s, const IndexVec *allocations) {
  const IrFunction *function = s->escape->function;
  Arena *scratch = s->escape->scratch;
  Names fresh = escape_find_names(function, allocations, scratch);
  NameVec filled = {0};
  VEC_FOR_EACH (name, &fresh.all)
    VEC_FOR_EACH (use, &(*name)->uses) {
      if (!may_store_reference(function, use)) continue;
      seal(s, origin_of(*name), use->user, use->operand);
      VEC_PUSH(scratch, &filled, *name);
    }
  bool *is_seen = ARENA_ZEROED(scratch, bool, fresh.value_count);
  while (filled.count) {
    const Name *name = VEC_POP(&filled);
    if (name->allocation || is_seen[name->value]) continue;
    is_seen[name->value] = true;
    const IrInst *join = ir_inst(function, name->value);
    for (uint32_t i = join->op == IR_SELECT; i < join->operand_count; i++) {
      Name *chosen = name_behind(&fresh, join->operands[i]);
      if (!chosen) continue;
      seal(s, origin_of(chosen), name->value, i);
      VEC_PUSH(scratch, &filled, chosen);
    }
  }
}

static void find_sealed(Escape *e) {
  const IrFunction *function = e->function;
  uint32_t count = e->flow.node_count;
  Sealing s = {e, ARENA_ARRAY(e->scratch, uint32_t, count), .walked_for = ARENA_ZEROED(e->scratch, IrValue, count)};
  IndexVec allocations = {0};
  e->is_sealed = ARENA_ZEROED(e->scratch, bool, count);
  for (IrBlockId block = 0; block < count; block++) {
    s.first_safepoint[block] = UINT32_MAX;
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      if (ir_effects(inst) & IR_COLLECTS) s.first_safepoint[block] = MIN(s.first_safepoint[block], e->positions[value]);
      if (ir_is_call(inst->op) && inst->type->has_references && inst->call->promises.marks & IR_RETURNS_FRESH)
        VEC_PUSH(e->scratch, &allocations, value);
    }
  }
  seal_fillings(&s, &allocations);
  /* A collector that knows its objects by their tags would not see one that has none yet. */
  for (IrValue value = 1; value < e->names.value_count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_GEP && inst->flags & IR_IS_BASE) seal(&s, inst->operands[0], value, 0);
  }
  for (IrValue user = 1; e->has_casts && user < e->names.value_count; user++)
    for (uint32_t i = 0; i < ir_inst(function, user)->operand_count; i++)
      if (escape_is_bits(e, ir_inst(function, user)->operands[i]))
        seal(&s, ir_inst(function, user)->operands[i], user, i);
  if (e->steps_left < 0) memset(e->is_sealed, true, count);
}

bool escape_is_sealed(Escape *e, IrBlockId block) {
  if (!e->is_sealed) find_sealed(e);
  return e->is_sealed[block];
}
