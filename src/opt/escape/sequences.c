/* An allocation is a safepoint, and a front end relies on there being none in some stretches of its code: while it
 * holds a reference's bits or an interior pointer from a leaf, and while it fills in a new object without barriers. */
#include "opt/escape/web.h"

static bool passes_bits(const IrInst *inst) {
  if (inst->type->has_references || inst->op == IR_ICMP || inst->op == IR_FCMP) return false;
  return inst->op == IR_PHI || ir_op_has(inst->op, IR_OP_COMPUTES);
}

static bool passes_pointers(const IrInst *inst) {
  return inst->type->kind == IR_TYPE_POINTER && (inst->op == IR_GEP || inst->op == IR_PHI || inst->op == IR_SELECT);
}

/* Marks all that the edges lead to from some values. */
static bool *spread(Escape *e, IndexVec pending, const FlowEdgeList *edges) {
  const FlowEdges *next = flow_group_edges(edges, e->names.value_count, e->scratch);
  bool *is_seen = ARENA_ZEROED(e->scratch, bool, e->names.value_count);
  while (pending.count) {
    IrValue value = VEC_POP(&pending);
    if (is_seen[value] || ir_as_constant(e->function, value)) continue;
    is_seen[value] = true;
    for (uint32_t i = 0; i < next[value].count; i++) VEC_PUSH(e->scratch, &pending, next[value].nodes[i]);
  }
  return is_seen;
}

static const bool *find_bits(Escape *e) {
  if (e->is_bits) return e->is_bits;
  IndexVec taken = {0}, given = {0};
  FlowEdgeList forwards = {0}, backwards = {0};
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
  const bool *is_given = spread(e, given, &backwards);
  e->is_bits = spread(e, taken, &forwards);
  for (IrValue value = 1; value < e->names.value_count; value++) e->is_bits[value] |= is_given[value];
  return e->is_bits;
}

bool escape_is_bits(Escape *e, IrValue value) { return find_bits(e)[value]; }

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

/* Seals the way to each use of some values. */
static void seal_uses(Sealing *s, const bool *is_held) {
  const IrFunction *function = s->escape->function;
  for (IrValue user = 1; user < s->escape->names.value_count; user++)
    for (uint32_t i = 0; i < ir_inst(function, user)->operand_count; i++)
      if (is_held[ir_inst(function, user)->operands[i]]) seal(s, ir_inst(function, user)->operands[i], user, i);
}

static bool may_store_reference(const IrFunction *function, const IrInst *inst, uint32_t operand) {
  if (ir_is_call(inst->op)) return !(ir_effects(inst) & IR_COLLECTS) && ir_effects(inst) & IR_WRITES;
  if (operand || !ir_op_has(inst->op, IR_WRITES)) return false;
  IrValue stored = inst->operands[inst->operand_count - 1];
  return ir_type_of(function, stored)->has_references && !ir_as_constant(function, stored);
}

/* Seals the way from each new object to the stores that may count on its being new, through offsets and joins. */
static void seal_fillings(Sealing *s, const bool *is_fresh) {
  Escape *e = s->escape;
  bool *is_filled = ARENA_ZEROED(e->scratch, bool, e->names.value_count);
  IndexVec pending = {0};
  for (IrValue value = 1; value < e->names.value_count; value++)
    for (VEC_PUSH(e->scratch, &pending, value); pending.count;) {
      IrValue user = VEC_POP(&pending);
      const IrInst *inst = ir_inst(e->function, user);
      for (uint32_t i = 0; i < inst->operand_count; i++) {
        IrValue pointer = inst->operands[i];
        if (!is_fresh[pointer] || !(is_filled[user] || may_store_reference(e->function, inst, i))) continue;
        seal(s, pointer, user, i);
        if (!is_filled[pointer] && !ir_is_call(ir_inst(e->function, pointer)->op))
          is_filled[pointer] = true, VEC_PUSH(e->scratch, &pending, pointer);
      }
    }
}

/* A leaf that is given a reference may give back its bits, or an interior pointer. */
static bool may_give_address(const IrFunction *function, const IrInst *call) {
  bool fits = call->type->kind == IR_TYPE_POINTER ||
              (call->type->kind == IR_TYPE_INTEGER && call->type->size == function->module->layout.pointer_size);
  return fits && !call->call->intrinsic && !(ir_effects(call) & IR_COLLECTS) && !ir_is_gc_allocation(call) &&
         ir_passes_references(function, call);
}

static void find_sealed(Escape *e) {
  const IrFunction *function = e->function;
  uint32_t count = e->flow.node_count;
  Sealing s = {e, ARENA_ARRAY(e->scratch, uint32_t, count), .walked_for = ARENA_ZEROED(e->scratch, IrValue, count)};
  IndexVec allocations = {0}, addresses = {0};
  FlowEdgeList pointers = {0}; /* From one to what is computed from it. */
  e->is_sealed = ARENA_ZEROED(e->scratch, bool, count);
  for (IrBlockId block = 0; block < count; block++) {
    s.first_safepoint[block] = UINT32_MAX;
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      if (ir_effects(inst) & IR_COLLECTS) s.first_safepoint[block] = MIN(s.first_safepoint[block], e->positions[value]);
      for (uint32_t i = 0; passes_pointers(inst) && i < inst->operand_count; i++)
        if (ir_type_of(function, inst->operands[i])->kind == IR_TYPE_POINTER)
          VEC_PUSH(e->scratch, &pointers, (FlowEdge){inst->operands[i], value});
      if (!ir_is_call(inst->op)) continue;
      if (inst->type->has_references && inst->call->promises.marks & IR_RETURNS_FRESH)
        VEC_PUSH(e->scratch, &allocations, value);
      else if (may_give_address(function, inst))
        VEC_PUSH(e->scratch, &addresses, value);
    }
  }
  seal_fillings(&s, spread(e, allocations, &pointers));
  /* A collector that knows its objects by their tags would not see one that has none yet. */
  for (IrValue value = 1; value < e->names.value_count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_GEP && inst->flags & IR_IS_BASE) seal(&s, inst->operands[0], value, 0);
  }
  if (addresses.count) seal_uses(&s, spread(e, addresses, &pointers));
  if (e->has_casts) seal_uses(&s, find_bits(e));
  if (e->steps_left < 0) memset(e->is_sealed, true, count);
}

bool escape_is_sealed(Escape *e, IrBlockId block) {
  if (!e->is_sealed) find_sealed(e);
  return e->is_sealed[block];
}
