/* Merely carrying an unrelocated reference along, through a phi, a getelementptr or an aggregate, harms nothing, so
 * each value is given the set of things that it may be, and only its other uses are judged. A comparison is fine if
 * moving the objects could not have changed its result: with null, or between two references that are both unrelocated.
 */
#include "gc/verify.h"

#include "gc/references/canonicalize.h"
#include "gc/references/crossings.h"

enum { MAY_BE_CURRENT = 1, MAY_BE_STALE = 2, MAY_BE_FIXED = 4 /* a constant other than null */ };

typedef struct Verification {
  GcBody body;
  uint8_t *kinds; /* For each value, where it is defined. */
} Verification;

static unsigned after_safepoint(unsigned kinds) {
  return kinds & MAY_BE_CURRENT ? (kinds & ~MAY_BE_CURRENT) | MAY_BE_STALE : kinds;
}

static unsigned own_kind(const IrInst *inst) {
  if (!inst->type->has_references || gc_carries_references(inst)) return 0;
  if (inst->op == IR_ALLOCA) return MAY_BE_FIXED;
  if (inst->op != IR_CONSTANT) return MAY_BE_CURRENT;
  return inst->constant->kind == IR_CONSTANT_UNDEF || ir_constant_is_zero(inst->constant) ? 0 : MAY_BE_FIXED;
}

/* `crosses[value]` is NULL, or says of each operand whether a safepoint comes before that use. */
static void propagate(Verification *v, bool *const *crosses) {
  const IrFunction *function = v->body.function;
  Arena *scratch = v->body.scratch;
  FlowEdgeList edges = {0}; /* To twice the user, plus 1 if it crosses. */
  IndexVec pending = {0};
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op != IR_NOP && (v->kinds[value] = (uint8_t)own_kind(inst))) VEC_PUSH(scratch, &pending, value);
    for (uint32_t i = 0; i < inst->operand_count && inst->type->has_references && gc_carries_references(inst); i++)
      VEC_PUSH(scratch, &edges, (FlowEdge){inst->operands[i], 2 * value + (crosses[value] && crosses[value][i])});
  }
  const FlowEdges *users = flow_group_edges(&edges, function->insts.count, scratch);
  while (pending.count) {
    IrValue value = VEC_POP(&pending);
    for (uint32_t i = 0; i < users[value].count; i++) {
      IrValue user = users[value].nodes[i] / 2;
      unsigned kinds = users[value].nodes[i] % 2 ? after_safepoint(v->kinds[value]) : v->kinds[value];
      if (kinds & ~v->kinds[user]) VEC_PUSH(scratch, &pending, user);
      v->kinds[user] |= (uint8_t)kinds;
    }
  }
}

static unsigned kinds_at_use(const Verification *v, const IrInst *user, const bool *crosses, uint32_t index) {
  unsigned kinds = v->kinds[user->operands[index]];
  return crosses && crosses[index] ? after_safepoint(kinds) : kinds;
}

static bool is_safe(const Verification *v, const IrInst *inst, const bool *crosses) {
  if (gc_carries_references(inst) || inst->op == IR_GC_RELOCATE || inst->op == IR_GC_RESULT) return true;
  unsigned all = 0;
  for (uint32_t i = 0; i < inst->operand_count; i++) all |= kinds_at_use(v, inst, crosses, i);
  if (!(all & MAY_BE_STALE)) return true;
  if (inst->op != IR_ICMP) return false;
  return all == MAY_BE_STALE || !kinds_at_use(v, inst, crosses, 0) || !kinds_at_use(v, inst, crosses, 1);
}

/* A projection's value dates from its statepoint, wherever it is written. */
static void hoist_projections(GcBody *body) {
  IrFunction *function = body->function;
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if ((inst->op != IR_GC_RELOCATE && inst->op != IR_GC_RESULT) || ir_as_constant(function, inst->operands[0]))
      continue;
    if (ir_is_call(ir_inst(function, inst->operands[0])->op) ||
        ir_inst(function, inst->operands[0])->op == IR_LANDINGPAD)
      ir_move_before(function, gc_after_definition(body, inst->operands[0]), value);
  }
}

static bool has_statepoints(const IrFunction *function) {
  VEC_FOR_EACH (inst, &function->insts)
    if (gc_is_safepoint(inst)) return true;
  return false;
}

void gc_verify_safepoints(IrFunction *function, Arena *scratch) {
  if (!has_statepoints(function)) return;
  Verification v = {.body = gc_analyze_body(function, scratch)};
  hoist_projections(&v.body);
  GcUses uses = gc_find_crossings(&v.body, false);
  if (!uses.count) return;
  bool **crosses = ARENA_ZEROED(scratch, bool *, function->insts.count);
  VEC_FOR_EACH (use, &uses) {
    if (!crosses[use->user])
      crosses[use->user] = ARENA_ZEROED(scratch, bool, ir_inst(function, use->user)->operand_count);
    crosses[use->user][use->index] = true;
  }
  v.kinds = ARENA_ZEROED(scratch, uint8_t, function->insts.count);
  propagate(&v, crosses);

  for (IrBlockId block = 0; block < function->blocks.count; block++)
    IR_FOR_EACH_INST (value, function, block)
      if (!is_safe(&v, ir_inst(function, value), crosses[value]))
        trap_reject(scratch->trap, ir_inst(function, value)->position,
                    "this uses a reference that was not relocated across an earlier statepoint\n"
                    "list it in that statepoint's \"gc-live\", and use the result of gc.relocate afterwards");
}
