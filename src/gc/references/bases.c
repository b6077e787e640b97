#include "gc/references/bases.h"

#include "opt/opt.h"

struct GcBases {
  const GcBody *body;
  IrFunction *function;
  IrValue *origins, *sources;
  bool *is_mixed;      /* Of a join: a derived pointer can reach it. */
  IrValue *base_joins; /* Of a join that is its own source. */
  IndexVec unfilled;   /* Joins whose parallel join has no operands yet. */
};

static bool is_join(const IrInst *inst) {
  return (inst->op == IR_PHI || inst->op == IR_SELECT) && ir_is_reference(inst->type) && !(inst->flags & IR_IS_BASE);
}

/* Recursion follows a constant expression, whose depth is limited. */
static const IrConstant *constant_base(Arena *arena, const IrConstant *constant) {
  if (constant->kind == IR_CONSTANT_EXPRESSION && constant->op == IR_GEP)
    return constant_base(arena, constant->operands[0]);
  if (constant->kind != IR_CONSTANT_ADDRESS || !constant->offset) return constant;
  return ir_constant_address(arena, constant->type, constant->global, 0);
}

static IrValue origin_of(const GcBases *b, IrValue value) { return b->origins[value] ? b->origins[value] : value; }

static void add_join(GcBases *b, IrValue join, FlowEdgeList *edges, IndexVec *mixed) {
  Arena *scratch = b->body->scratch;
  const IrInst *inst = ir_inst(b->function, join);
  for (uint32_t i = inst->op == IR_SELECT; i < inst->operand_count; i++) {
    IrValue origin = origin_of(b, inst->operands[i]);
    const IrConstant *constant = ir_as_constant(b->function, origin);
    if (!b->is_mixed[join] &&
        (origin != inst->operands[i] || (constant && constant_base(scratch, constant) != constant))) {
      b->is_mixed[join] = true;
      VEC_PUSH(scratch, mixed, join);
    }
    if (!is_join(ir_inst(b->function, origin))) VEC_PUSH(scratch, edges, (FlowEdge){0, origin});
    VEC_PUSH(scratch, edges, (FlowEdge){origin, join});
  }
}

GcBases *gc_analyze_bases(const GcBody *body) {
  const IrFunction *function = body->function;
  Arena *scratch = body->scratch;
  uint32_t count = function->insts.count;
  GcBases *b = ARENA_NEW(scratch, GcBases);
  b->body = body;
  b->function = body->function;
  b->origins = ARENA_ZEROED(scratch, IrValue, count);
  b->is_mixed = ARENA_ZEROED(scratch, bool, count);
  IndexVec joins = {0}, mixed = {0};
  for (uint32_t i = 0; i < b->body->flow.reachable_count; i++)
    IR_FOR_EACH_INST (value, function, b->body->flow.order[i]) {
      const IrInst *inst = ir_inst(function, value);
      if (gc_is_derivation(inst)) b->origins[value] = origin_of(b, inst->operands[0]);
      if (is_join(inst)) VEC_PUSH(scratch, &joins, value);
    }

  FlowEdgeList edges = {0};
  VEC_FOR_EACH (join, &joins) add_join(b, *join, &edges, &mixed);
  if (!mixed.count) return b;
  const FlowEdges *users = flow_group_edges(&edges, count, scratch);
  while (mixed.count) {
    FlowEdges next = users[VEC_POP(&mixed)];
    for (uint32_t i = 0; i < next.count; i++) {
      if (!b->is_mixed[next.nodes[i]]) VEC_PUSH(scratch, &mixed, next.nodes[i]);
      b->is_mixed[next.nodes[i]] = true;
    }
  }
  b->sources = opt_find_sources(users, count, scratch);
  b->base_joins = ARENA_ZEROED(scratch, IrValue, count);
  return b;
}

bool gc_may_be_derived(const GcBases *b, IrValue value) { return b->origins[value] || b->is_mixed[value]; }

/* May leave joins unfilled. */
static IrValue name_base(GcBases *b, IrValue value) {
  IrFunction *function = b->function;
  IrValue origin = origin_of(b, value);
  if (b->is_mixed[origin]) origin = b->sources[origin];
  const IrConstant *constant = ir_as_constant(function, origin);
  if (constant) {
    const IrConstant *base = constant_base(function->arena, constant);
    return base == constant ? origin : ir_add_constant(function, base);
  }
  if (!b->is_mixed[origin]) return origin;
  if (!b->base_joins[origin]) {
    const IrInst *join = ir_inst(function, origin);
    b->base_joins[origin] = join->op == IR_PHI ? ir_insert_parallel_phi(function, origin, join->type)
                                               : ir_insert(function, origin, IR_SELECT, join->type, join->operands, 3);
    ir_inst(function, b->base_joins[origin])->flags |= IR_IS_BASE;
    VEC_PUSH(b->body->scratch, &b->unfilled, origin);
  }
  return b->base_joins[origin];
}

IrValue gc_base_of(GcBases *b, IrValue value) {
  IrValue base = name_base(b, value);
  while (b->unfilled.count) {
    IrValue join = VEC_POP(&b->unfilled);
    IrInst inst = *ir_inst(b->function, join);
    IrValue *operands = ir_inst(b->function, b->base_joins[join])->operands;
    for (uint32_t i = inst.op == IR_SELECT; i < inst.operand_count; i++) operands[i] = name_base(b, inst.operands[i]);
  }
  return base;
}

IrValue gc_insert_distance(IrFunction *function, IrValue anchor, const IrType *type, IrValue base, IrValue derived) {
  if (base == derived) return ir_zero(function, type);
  IrValue end = IR_INSERT(function, anchor, IR_PTRTOINT, type, derived);
  IrValue start = IR_INSERT(function, anchor, IR_PTRTOINT, type, base);
  return IR_INSERT(function, anchor, IR_SUB, type, end, start);
}
