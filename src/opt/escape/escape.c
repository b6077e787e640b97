/* Finds the webs, and tries each until it holds: a failure pins some names, and what is left may fall apart. */
#include "opt/escape/escape.h"

#include "opt/escape/web.h"

enum { STEPS_PER_INST = 24, MORE_STEPS = 1 << 14, MOST_ATTEMPTS = 8 };

typedef VEC(Web *) WebVec;

/* ---- Webs ---- */

static void enter(Escape *e, Web *web, Name *name) {
  if (!name || name->is_pinned || name->web) return;
  name->web = web;
  if (name->size && !web->model) web->model = name;
  VEC_PUSH(e->scratch, &web->names, name);
}

static Web *grow_web(Escape *e, Name *first) {
  Web *web = ARENA_NEW(e->scratch, Web);
  enter(e, web, first);
  for (uint32_t i = 0; i < web->names.count; i++) {
    const Name *name = web->names.items[i];
    const IrInst *inst = ir_inst(e->function, name->value);
    VEC_FOR_EACH (use, &name->uses)
      if (use->kind == USE_JOIN) enter(e, web, e->names.of[use->user]);
    for (uint32_t o = 0; !name->size && o < inst->operand_count; o++) {
      Name *chosen = name_of(&e->names, inst->operands[o]);
      if (chosen && chosen->tag == name->tag) enter(e, web, chosen);
    }
  }
  return web;
}

/* Pins the joins that no virtual object can reach any more, and makes webs of the rest. */
static void find_webs(Escape *e, const NameVec *names, WebVec *webs) {
  Web reached = {0};
  VEC_FOR_EACH (name, names) (*name)->web = NULL;
  VEC_FOR_EACH (name, names)
    if ((*name)->size) enter(e, &reached, *name);
  for (uint32_t i = 0; i < reached.names.count; i++) {
    const Name *name = reached.names.items[i];
    VEC_FOR_EACH (use, &name->uses)
      if (use->kind == USE_JOIN) enter(e, &reached, e->names.of[use->user]);
  }
  VEC_FOR_EACH (name, names) (*name)->is_pinned = !(*name)->web, (*name)->web = NULL;
  VEC_FOR_EACH (name, &reached.names)
    if (!(*name)->web) VEC_PUSH(e->scratch, webs, grow_web(e, *name));
}

static WebVec settle_webs(Escape *e) {
  WebVec settled = {0}, trying = {0};
  find_webs(e, &e->names.all, &trying);
  for (unsigned attempt = 0; attempt < MOST_ATTEMPTS && trying.count; attempt++) {
    WebVec again = {0};
    VEC_FOR_EACH (item, &trying) {
      Web *web = *item;
      web->is_settled =
          escape_place(e, web) && escape_lay_out(e, web) && escape_find_states(e, web) && escape_keep_identity(e, web);
      if (web->is_settled)
        VEC_PUSH(e->scratch, &settled, web);
      else
        find_webs(e, &web->names, &again);
    }
    trying = again;
  }
  return settled;
}

/* ---- Objects inside others ---- */

/* For each value, whether it is a name whose object may be put, at any depth, in a virtual one. */
static const bool *find_nested(const Escape *e) {
  FlowEdgeList edges = {0}; /* From a holder to what it holds, and from a join to what it chooses. */
  IndexVec pending = {0};
  VEC_FOR_EACH (item, &e->names.all)
    VEC_FOR_EACH (use, &(*item)->uses) {
      const Name *holder = use->kind == USE_ESCAPE ? escape_holder(&e->names, use) : NULL;
      if (holder && holder->web && holder->web->is_settled) VEC_PUSH(e->scratch, &pending, (*item)->value);
      if (holder || use->kind == USE_JOIN)
        VEC_PUSH(e->scratch, &edges, (FlowEdge){holder ? holder->value : use->user, (*item)->value});
    }
  bool *is_nested = ARENA_ZEROED(e->scratch, bool, e->names.value_count);
  const FlowEdges *inner = pending.count ? flow_group_edges(&edges, e->names.value_count, e->scratch) : NULL;
  while (inner && pending.count) {
    IrValue value = VEC_POP(&pending);
    for (uint32_t i = 0; !is_nested[value] && i < inner[value].count; i++)
      VEC_PUSH(e->scratch, &pending, inner[value].nodes[i]);
    is_nested[value] = true;
  }
  return is_nested;
}

/* Those that wait will be judged better when their holders are gone. If all would, they hold one another. */
static WebVec without_nested(const Escape *e, const WebVec *settled) {
  const bool *is_nested = find_nested(e);
  WebVec outermost = {0};
  VEC_FOR_EACH (web, settled) {
    bool waits = false;
    VEC_FOR_EACH (name, &(*web)->names) waits |= is_nested[(*name)->value];
    if (!waits) VEC_PUSH(e->scratch, &outermost, *web);
  }
  return outermost.count ? outermost : *settled;
}

/* ---- The pass ---- */

static IndexVec find_allocations(Escape *e) {
  IndexVec allocations = {0};
  uint32_t position = 0;
  e->positions = ARENA_ZEROED(e->scratch, uint32_t, e->function->insts.count);
  for (uint32_t i = 0; i < e->flow.reachable_count; i++)
    IR_FOR_EACH_INST (value, e->function, e->flow.order[i]) {
      const IrInst *inst = ir_inst(e->function, value);
      e->positions[value] = position++;
      e->has_casts |= ir_is_reference_cast(e->function, inst);
      e->has_fences |= escape_may_be_fence(e->function, inst);
      if (!ir_is_call(inst->op)) continue;
      if (ir_is_fixed_call(inst) && ir_call_has(e->function, inst, IR_RETURNS_TWICE)) return (IndexVec){0};
      uint64_t size = escape_allocation_size(e->function, inst);
      if (size && size <= MOST_OBJECT_SIZE) VEC_PUSH(e->scratch, &allocations, value);
    }
  return allocations;
}

static void remark_on_web(const Optimizer *optimizer, const Web *web) {
  bool is_delayed = false;
  VEC_FOR_EACH (spot, &web->spots) is_delayed |= spot_allocates(*spot);
  VEC_FOR_EACH (name, &web->names)
    if ((*name)->size)
      opt_remark(optimizer, (*name)->allocation,
                 is_delayed ? "an allocation of %u bytes is delayed until it escapes"
                            : "an allocation of %u bytes is removed",
                 (*name)->size);
}

OptWork opt_remove_allocations(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  if (!optimizer->allocates || !escape_list_allocations(function, optimizer->scratch).count ||
      !escape_keeps_references_in_values(function->global))
    return 0;
  Escape e = {function,
              optimizer->scratch,
              optimizer->is_late,
              ir_prune_blocks(function, optimizer->scratch),
              .steps_left = STEPS_PER_INST * (int64_t)function->insts.count + MORE_STEPS,
              .is_exported = optimizer->options->exports_ir};
  IndexVec allocations = find_allocations(&e);
  if (!allocations.count) return 0;
  flow_find_loops(&e.flow, e.scratch);
  e.names = escape_find_names(function, &allocations, e.scratch);
  WebVec webs = settle_webs(&e);
  if (!webs.count) return 0;
  webs = without_nested(&e, &webs);
  for (uint32_t i = 0; optimizer->remarks && i < webs.count; i++) remark_on_web(optimizer, webs.items[i]);
  escape_virtualize(&e, webs.items, webs.count);
  /* Another run would have a new budget, for a body that has grown. */
  return OPT_CHANGED | OPT_LOCAL_WORK | (e.steps_left > 0 ? OPT_OBJECTS : 0);
}
