/* Writes implied safepoints out as explicit statepoints, for --emit=llvm. Liveness gives each its list. Each
 * reference on a list then becomes a variable, assigned by its definition and by its relocates, and SSA construction
 * does the rest. */
#include "gc/passes.h"
#include "opt/opt.h"

typedef struct Explicit {
  GcBody body;
  IrFunction *function;
  Arena *scratch;
  uint32_t old_count;
  IrValue *bases;     /* For each old value that is a root, its base. */
  IrValue *variables; /* Likewise, its alloca. */
  IndexVec *lists;    /* For each safepoint. */
  uint32_t *places;   /* For each value, its place in the list at hand, if it is on it. */
  IndexVec slots;     /* The rooted allocas that LLVM can report: those of one reference. */
} Explicit;

/* ---- Landing pads ---- */

/* A relocate names its invoke by the pad, so each invoke gets one of its own. The old pad becomes their phi. */
static void separate_pad(IrFunction *function, IrBlockId block, IrValue pad, FlowEdges invokes, bool is_used,
                         IrTails tails) {
  IrValue phi = is_used ? ir_insert_phi(function, block, ir_type_of(function, pad), invokes.count) : 0;
  for (uint32_t i = 0; i < invokes.count; i++) {
    IrBlockId own = tails.of[invokes.nodes[i]] = ir_add_block(function);
    ir_append_jump(function, own, block);
    ir_block(function, invokes.nodes[i])->successors[1] = own;
    IrInst old = *ir_inst(function, pad);
    IrValue copy =
        ir_insert(function, ir_block(function, own)->first, IR_LANDINGPAD, old.type, old.operands, old.operand_count);
    ir_inst(function, copy)->flags = old.flags;
    if (!phi) continue;
    ir_inst(function, phi)->operands[i] = copy;
    ir_inst(function, phi)->incoming[i] = own;
  }
  if (phi) { /* Takes over the phi's place, so that its uses need not change. */
    ir_move_before(function, phi, pad);
    IrInst *to = ir_inst(function, pad), *from = ir_inst(function, phi);
    to->op = IR_PHI;
    to->flags = 0;
    to->operands = from->operands;
    to->operand_count = from->operand_count;
    to->incoming = from->incoming;
  }
  ir_remove(function, phi ? phi : pad);
}

/* LLVM relocates only through a pad of type token, so one whose value nothing needs is given that type. */
static void separate_pads(Explicit *e) {
  IrFunction *function = e->function;
  const Flow *flow = &e->body.flow;
  gc_retype_token_pads(function);
  bool *is_used = ARENA_ZEROED(e->scratch, bool, function->insts.count);
  VEC_FOR_EACH (inst, &function->insts)
    for (uint32_t i = 0; i < inst->operand_count; i++) is_used[inst->operands[i]] = true;

  /* The pads and resumes of one function must agree in type. */
  const IrType *type = ir_simple_type(function->module, IR_TYPE_TOKEN);
  IndexVec pads = {0};
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_RESUME) type = ir_type_of(function, inst->operands[0]);
    if (inst->op != IR_LANDINGPAD) continue;
    VEC_PUSH(e->scratch, &pads, value);
    if (is_used[value]) type = inst->type;
  }
  IrTails tails = ir_begin_renaming(function, e->scratch);
  VEC_FOR_EACH (pad, &pads) {
    IrBlockId block = ir_inst(function, *pad)->block;
    if (!is_used[*pad]) ir_inst(function, *pad)->type = type;
    if (flow->predecessors[block].count > 1 || ir_block(function, block)->first != *pad)
      separate_pad(function, block, *pad, flow->predecessors[block], is_used[*pad], tails);
  }
  ir_finish_renaming(function, tails);
}

/* ---- Liveness ---- */

/* For each block, the roots that live out of it. */
static IndexVec *find_live_out(Explicit *e) {
  const IrFunction *function = e->function;
  const Flow *flow = &e->body.flow;
  FlowEdgeList uses = {0}; /* From a value to twice a block that uses it, plus 1 if that is on leaving. */
  VEC_FOR_EACH (inst, &function->insts)
    for (uint32_t i = 0; i < inst->operand_count; i++)
      if (e->bases[inst->operands[i]])
        VEC_PUSH(e->scratch, &uses,
                 (FlowEdge){inst->operands[i], inst->op == IR_PHI ? 2 * inst->incoming[i] + 1 : 2 * inst->block});
  const FlowEdges *used_in = flow_group_edges(&uses, e->old_count, e->scratch);

  IndexVec *live_out = ARENA_ZEROED(e->scratch, IndexVec, flow->node_count), pending = {0};
  IrValue *seen = ARENA_ZEROED(e->scratch, IrValue, 2 * (uint64_t)flow->node_count);
  for (IrValue value = 1; value < e->old_count; value++) {
    for (uint32_t i = 0; i < used_in[value].count; i++) VEC_PUSH(e->scratch, &pending, used_in[value].nodes[i]);
    while (pending.count) {
      uint32_t point = VEC_POP(&pending), block = point / 2;
      if (seen[point] == value) continue;
      seen[point] = value;
      if (point % 2) {
        VEC_PUSH(e->scratch, &live_out[block], value);
        VEC_PUSH(e->scratch, &pending, point - 1);
      } else if (block != ir_inst(function, value)->block) {
        for (uint32_t i = 0; i < flow->predecessors[block].count; i++)
          VEC_PUSH(e->scratch, &pending, 2 * flow->predecessors[block].nodes[i] + 1);
      }
    }
  }
  return live_out;
}

static bool is_on(const Explicit *e, const IndexVec *list, IrValue value) {
  return e->places[value] < list->count && list->items[e->places[value]] == value;
}

static void add_live(Explicit *e, IndexVec *live, IrValue value) {
  if (!e->bases[value] || is_on(e, live, value)) return;
  e->places[value] = live->count;
  VEC_PUSH(e->scratch, live, value);
}

static void list_roots_in(Explicit *e, IrBlockId block, IndexVec live) {
  const IrFunction *function = e->function;
  for (uint32_t i = 0; i < live.count; i++) e->places[live.items[i]] = i;
  for (IrValue value = ir_block(function, block)->last; value; value = ir_inst(function, value)->previous) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_PHI) break;
    if (is_on(e, &live, value)) {
      IrValue last = VEC_POP(&live);
      live.items[e->places[last] = e->places[value]] = last;
    }
    if (gc_is_safepoint(inst)) {
      for (uint32_t i = 0; i < inst->call->deopt_count; i++) add_live(e, &live, ir_deopt_operands(inst)[i]);
      if (live.count)
        e->lists[value] =
            (IndexVec){arena_copy(e->scratch, live.items, live.count * sizeof(IrValue)), live.count, live.count};
    }
    for (uint32_t i = 0; i < inst->operand_count; i++) add_live(e, &live, inst->operands[i]);
  }
}

/* ---- Statepoints ---- */

static void assign(Explicit *e, IrValue anchor, IrValue root, IrValue value) {
  IR_INSERT(e->function, anchor, IR_STORE, ir_void_type(e->function), e->variables[root], value);
}

static void insert_relocates(Explicit *e, IrValue anchor, IrValue token, const IndexVec *list) {
  IrFunction *function = e->function;
  VEC_FOR_EACH (root, list) {
    IrValue relocate = IR_INSERT(function, anchor, IR_GC_RELOCATE, ir_type_of(function, *root), token);
    if (!is_on(e, list, e->bases[*root])) trap_bug(e->scratch->trap, "a derived pointer outlives its base");
    ir_inst(function, relocate)->relocate.base = e->places[e->bases[*root]];
    ir_inst(function, relocate)->relocate.derived = e->places[*root];
    assign(e, anchor, *root, relocate);
  }
}

static void list_operands(Explicit *e, IrValue call) {
  const IrInst *inst = ir_inst(e->function, call);
  const IndexVec *list = &e->lists[call];
  const IrValue *own_slots = ir_live_operands(inst);
  uint32_t own_count = inst->call->live_count;
  IrValue *live = gc_resize_live_operands(e->function, call, list->count + own_count + e->slots.count);
  memmove(live + list->count, own_slots, own_count * sizeof(IrValue));
  for (uint32_t i = 0; i < list->count; i++) live[i] = list->items[i];
  for (uint32_t i = 0; i < e->slots.count; i++) live[list->count + own_count + i] = e->slots.items[i];
}

/* A root is read from its variable at each use. */
static void read_variables(Explicit *e) {
  IrFunction *function = e->function;
  for (IrValue user = 1; user < e->old_count; user++) {
    if (ir_inst(function, user)->op == IR_KEEP_ALIVE) ir_remove(function, user);
    for (uint32_t i = 0; i < ir_inst(function, user)->operand_count; i++) {
      GcUse use = {user, i};
      IrValue root = *gc_operand(&e->body, use);
      if (!e->variables[root]) continue;
      IrValue current =
          IR_INSERT(function, gc_before_use(&e->body, use), IR_LOAD, ir_type_of(function, root), e->variables[root]);
      *gc_operand(&e->body, use) = current;
    }
  }
}

static void relocate_after(Explicit *e, IrValue call) {
  IrFunction *function = e->function;
  const IndexVec *list = &e->lists[call];
  for (uint32_t i = 0; i < list->count; i++) e->places[list->items[i]] = i;
  insert_relocates(e, gc_after_definition(&e->body, call), call, list);
  if (ir_inst(function, call)->op != IR_INVOKE) return;
  IrValue pad = ir_block(function, ir_block(function, ir_inst(function, call)->block)->successors[1])->first;
  insert_relocates(e, ir_inst(function, pad)->next, pad, list);
}

/* Gives each safepoint's value to a gc.result. The stale copies go too: an unrelocated use says the same. */
static void insert_results(Explicit *e, const IndexVec *safepoints) {
  IrFunction *function = e->function;
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(e->scratch, IrValue, count);
  for (IrValue value = 1; value < count; value++) {
    if (ir_inst(function, value)->op != IR_COPY) continue;
    replacements[value] = ir_inst(function, value)->operands[0];
    ir_remove(function, value);
  }
  ir_replace_values(function, replacements, count);

  VEC_FOR_EACH (call, safepoints) {
    const IrType *type = ir_type_of(function, *call);
    if (type->kind != IR_TYPE_VOID)
      replacements[*call] = IR_INSERT(function, gc_after_definition(&e->body, *call), IR_GC_RESULT, type, *call);
    IrInst *inst = ir_inst(function, *call);
    inst->type = ir_simple_type(function->module, IR_TYPE_TOKEN);
    inst->call->safepoint = IR_STATEPOINT;
    inst->call->tail = IR_NO_TAIL_MARK;
  }
  VEC_FOR_EACH (inst, &function->insts)
    for (uint32_t i = 0; i < inst->operand_count && inst->op != IR_GC_RESULT && inst->op != IR_GC_RELOCATE; i++)
      if (replacements[inst->operands[i]]) inst->operands[i] = replacements[inst->operands[i]];
}

static void find_roots(Explicit *e) {
  const IrFunction *function = e->function;
  GcUses uses = gc_find_crossings(&e->body, true);
  VEC_FOR_EACH (use, &uses) {
    IrValue value = *gc_operand(&e->body, *use);
    if (ir_is_reference(ir_type_of(function, value)) && !e->bases[value]) e->bases[value] = value;
  }
  IndexVec *live_out = find_live_out(e);
  for (uint32_t i = 0; i < e->body.flow.reachable_count; i++)
    list_roots_in(e, e->body.flow.order[i], live_out[e->body.flow.order[i]]);
}

void gc_make_explicit(IrFunction *function, Arena *scratch) {
  uint32_t base_count = function->bases ? function->insts.count : 0;
  Explicit e = {.body = gc_analyze_body(function, scratch), .function = function, .scratch = scratch};
  separate_pads(&e);
  e.body = gc_analyze_body(function, scratch);
  e.old_count = function->insts.count;
  e.bases = ARENA_ZEROED(scratch, IrValue, e.old_count);
  e.variables = ARENA_ZEROED(scratch, IrValue, e.old_count);
  e.lists = ARENA_ZEROED(scratch, IndexVec, e.old_count);
  e.places = ARENA_ZEROED(scratch, uint32_t, e.old_count);
  for (IrValue value = 1; value < base_count; value++) e.bases[value] = function->bases[value];
  function->bases = NULL;
  find_roots(&e);

  IndexVec safepoints = {0}, variables = {0};
  gc_gather_allocas(function);
  for (IrValue value = 1; value < e.old_count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (gc_is_safepoint(inst)) VEC_PUSH(scratch, &safepoints, value);
    if (inst->op == IR_ALLOCA && (inst->flags & IR_ROOTED) && ir_is_reference(inst->element_type)) {
      VEC_PUSH(scratch, &e.slots, value);
      IrValue null = ir_zero(function, inst->element_type);
      IR_INSERT(function, ir_inst(function, value)->next, IR_STORE, ir_void_type(function), value, null);
      ir_inst(function, function->insts.count - 1)->log_alignment = ir_inst(function, value)->log_alignment;
    }
    if (!e.bases[value]) continue;
    e.variables[value] = ir_insert_alloca(function, ir_type_of(function, value));
    VEC_PUSH(scratch, &variables, e.variables[value]);
  }
  VEC_FOR_EACH (call, &safepoints) list_operands(&e, *call);
  read_variables(&e);
  for (IrValue value = 1; value < e.old_count; value++)
    if (e.variables[value]) assign(&e, gc_after_definition(&e.body, value), value, value);
  VEC_FOR_EACH (call, &safepoints) relocate_after(&e, *call);
  opt_build_ssa(function, &e.body.flow, &variables, scratch);
  insert_results(&e, &safepoints);
}
