/* Liveness gives each safepoint its list. Each reference on a list then becomes a variable, assigned by its definition
 * and by its relocates, and SSA construction does the rest. */
#include "gc/export.h"

#include "gc/pads.h"
#include "gc/references/bases.h"
#include "gc/references/crossings.h"
#include "ir/allocas.h"
#include "opt/opt.h"

typedef struct Export {
  GcBody body;
  IrFunction *function;
  Arena *scratch;
  uint32_t old_count;
  IrValue *bases;     /* For each old value that is a root, its base. */
  IrValue *variables; /* Likewise, its alloca. */
  IrValue *carriers;  /* Likewise, the slot that takes it to landing pads, once it has one. */
  IndexVec *lists;    /* The roots that are live after each safepoint, and after each landing pad. */
  uint32_t *places;   /* For each value, its place in the list at hand, if it is on it. */
  IndexVec slots;     /* The rooted allocas that LLVM can report: those of one reference. */
} Export;

/* ---- Liveness ---- */

/* For each block, the roots that live out of it. */
static IndexVec *find_live_out(Export *e) {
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

static bool is_on(const Export *e, const IndexVec *list, IrValue value) {
  return e->places[value] < list->count && list->items[e->places[value]] == value;
}

static void add_live(Export *e, IndexVec *live, IrValue value) {
  if (!e->bases[value] || is_on(e, live, value)) return;
  e->places[value] = live->count;
  VEC_PUSH(e->scratch, live, value);
}

static void list_roots_in(Export *e, IrBlockId block, IndexVec live) {
  const IrFunction *function = e->function;
  for (uint32_t i = 0; i < live.count; i++) e->places[live.items[i]] = i;
  for (IrValue value = ir_block(function, block)->last; value; value = ir_inst(function, value)->previous) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_PHI) break;
    if (is_on(e, &live, value)) {
      IrValue last = VEC_POP(&live);
      live.items[e->places[last] = e->places[value]] = last;
    }
    for (uint32_t i = 0; gc_is_safepoint(inst) && i < inst->call->deopt_count; i++)
      add_live(e, &live, ir_deopt_operands(inst)[i]);
    if (live.count && (gc_is_safepoint(inst) || inst->op == IR_LANDINGPAD))
      e->lists[value] =
          (IndexVec){arena_copy(e->scratch, live.items, live.count * sizeof(IrValue)), live.count, live.count};
    for (uint32_t i = 0; i < inst->operand_count; i++) add_live(e, &live, inst->operands[i]);
  }
}

/* ---- Statepoints ---- */

static void assign(Export *e, IrValue anchor, IrValue root, IrValue value) {
  IR_INSERT(e->function, anchor, IR_STORE, ir_void_type(e->function), e->variables[root], value);
}

static void insert_relocates(Export *e, IrValue anchor, IrValue token, const IndexVec *list) {
  IrFunction *function = e->function;
  VEC_FOR_EACH (root, list) {
    IrValue relocate = IR_INSERT(function, anchor, IR_GC_RELOCATE, ir_type_of(function, *root), token);
    if (!is_on(e, list, e->bases[*root])) trap_bug(e->scratch->trap, "a derived pointer outlives its base");
    ir_inst(function, relocate)->relocate.base = e->places[e->bases[*root]];
    ir_inst(function, relocate)->relocate.derived = e->places[*root];
    assign(e, anchor, *root, relocate);
  }
}

static void list_operands(Export *e, IrValue call) {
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
static void read_variables(Export *e) {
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

/* Gives an access the alignment of its slot. */
static IrValue align_with_slot(IrFunction *function, IrValue access) {
  IrInst *inst = ir_inst(function, access);
  inst->log_alignment = ir_inst(function, inst->operands[0])->log_alignment;
  return access;
}

static void fill_slot(IrFunction *function, IrValue anchor, IrValue slot, IrValue value) {
  align_with_slot(function, IR_INSERT(function, anchor, IR_STORE, ir_void_type(function), slot, value));
}

static void clear_slot(IrFunction *function, IrValue anchor, IrValue slot) {
  fill_slot(function, anchor, slot, ir_zero(function, ir_inst(function, slot)->element_type));
}

/* A slot that LLVM reports holds a whole word. */
static bool can_be_carried(const Export *e, const IndexVec *roots) {
  VEC_FOR_EACH (root, roots)
    if (ir_is_narrow_reference(ir_type_of(e->function, *root))) return false;
  return true;
}

/* A landing pad with a value is no token, so LLVM cannot relocate there. Instead each base that is needed waits in a
 * slot that the invoke lists, and a derived pointer is made again from its distance. The slots are rooted, so that
 * belay reports them as it does any reference, and are cleared so as to keep nothing alive. */
static void carry_to_pad(Export *e, IrValue invoke, IrValue pad) {
  IrFunction *function = e->function;
  IrValue returned = gc_after_definition(&e->body, invoke), landed = ir_inst(function, pad)->next;
  const IrValue *live = ir_live_operands(ir_inst(function, invoke));
  IndexVec slots = {0};
  VEC_FOR_EACH (root, &e->lists[pad]) {
    if (e->bases[*root] != *root) continue;
    const IrType *type = ir_type_of(function, *root);
    IrValue *slot = &e->carriers[*root];
    if (!*slot) *slot = ir_insert_alloca(function, type);
    ir_inst(function, *slot)->flags |= IR_ROOTED;
    VEC_PUSH(e->scratch, &slots, *slot);
    fill_slot(function, invoke, *slot, live[e->places[*root]]);
    assign(e, landed, *root, align_with_slot(function, IR_INSERT(function, landed, IR_LOAD, type, *slot)));
    clear_slot(function, landed, *slot);
    clear_slot(function, returned, *slot);
  }
  VEC_FOR_EACH (root, &e->lists[pad]) {
    IrValue base = e->bases[*root];
    if (base == *root) continue;
    IrValue distance =
        gc_insert_distance(function, invoke, ir_word_type(function), live[e->places[base]], live[e->places[*root]]);
    IrValue moved = IR_INSERT(function, landed, IR_LOAD, ir_type_of(function, base), e->variables[base]);
    assign(e, landed, *root, ir_insert_offset(function, landed, moved, distance));
  }
  uint32_t count = ir_inst(function, invoke)->call->live_count;
  IrValue *longer = gc_resize_live_operands(function, invoke, count + slots.count);
  for (uint32_t i = 0; i < count + slots.count; i++) longer[i] = i < count ? live[i] : slots.items[i - count];
}

static void relocate_after(Export *e, IrValue call) {
  IrFunction *function = e->function;
  const IndexVec *list = &e->lists[call];
  for (uint32_t i = 0; i < list->count; i++) e->places[list->items[i]] = i;
  insert_relocates(e, gc_after_definition(&e->body, call), call, list);
  if (ir_inst(function, call)->op != IR_INVOKE) return;
  IrValue pad = ir_block(function, ir_block(function, ir_inst(function, call)->block)->successors[1])->first;
  if (ir_inst(function, pad)->op == IR_LANDINGPAD && ir_type_of(function, pad)->kind != IR_TYPE_TOKEN &&
      can_be_carried(e, &e->lists[pad]))
    carry_to_pad(e, call, pad);
  else
    insert_relocates(e, ir_inst(function, pad)->next, pad, list);
}

/* Gives each safepoint's value to a gc.result. The stale copies go too: an unrelocated use says the same. */
static void insert_results(Export *e, const IndexVec *safepoints) {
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

static void find_roots(Export *e) {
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

void gc_export_statepoints(IrFunction *function, Arena *scratch) {
  uint32_t base_count = function->bases ? function->insts.count : 0;
  Export e = {.body = gc_analyze_body(function, scratch), .function = function, .scratch = scratch};
  gc_separate_pads(function, &e.body.flow, scratch);
  e.body = gc_analyze_body(function, scratch);
  e.old_count = function->insts.count;
  e.bases = ARENA_ZEROED(scratch, IrValue, e.old_count);
  e.variables = ARENA_ZEROED(scratch, IrValue, e.old_count);
  e.carriers = ARENA_ZEROED(scratch, IrValue, e.old_count);
  e.lists = ARENA_ZEROED(scratch, IndexVec, e.old_count);
  e.places = ARENA_ZEROED(scratch, uint32_t, e.old_count);
  for (IrValue value = 1; value < base_count; value++) e.bases[value] = function->bases[value];
  function->bases = NULL;
  find_roots(&e);

  IndexVec safepoints = {0}, variables = {0};
  ir_gather_allocas(function);
  for (IrValue value = 1; value < e.old_count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (gc_is_safepoint(inst) && inst->call->intrinsic == IR_INTRINSIC_PATCHPOINT)
      trap_reject(scratch->trap, inst->position,
                  "LLVM has no way to write a patch point that is a safepoint\n"
                  "use a call with \"statepoint-num-patch-bytes\", or mark this one \"gc-leaf-function\"");
    if (gc_is_safepoint(inst)) VEC_PUSH(scratch, &safepoints, value);
    if (inst->op == IR_ALLOCA && (inst->flags & IR_ROOTED) && ir_is_reference(inst->element_type)) {
      VEC_PUSH(scratch, &e.slots, value);
      clear_slot(function, inst->next, value);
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
