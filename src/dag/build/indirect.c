/* Computed goto. The edges of an INDIRECT_JUMP cannot be split, so a function has only one, and each of its targets
 * is a private block that takes over the address.
 *
 * All the indirectbrs that share the longest list of targets are funnelled into one. With equal lists that leaves
 * dominance as it was. Any other compares the address with each of its targets' in turn.
 */
#include "dag/build/builder.h"

static bool ends_indirectly(const IrFunction *function, IrBlockId block) {
  IrValue last = ir_block(function, block)->last;
  return last && ir_inst(function, last)->op == IR_INDIRECTBR;
}

static bool have_same_targets(const IrBlock *a, const IrBlock *b) {
  return a->successor_count == b->successor_count &&
         memcmp(a->successors, b->successors, a->successor_count * sizeof(IrBlockId)) == 0;
}

typedef struct Funnel {
  IrFunction *function;
  Arena *arena;
  IrBlockId block;
  IndexVec sources;
  uint32_t *places; /* For each block, 1 + its index among the sources, or 0. */
  Table phis;       /* By their inputs. */
} Funnel;

/* The funnel's phi with these inputs. A variable that is live in many targets has one in each, and they all agree. */
static IrValue gather(Funnel *f, const IrValue *inputs, SourcePosition position) {
  size_t count = f->sources.count;
  uint32_t *phi = table_enter(&f->phis, f->arena, (String){(const char *)inputs, count * sizeof(IrValue)});
  if (*phi != TABLE_ABSENT) return *phi;
  *phi = ir_add_inst(f->function, IR_PHI, ir_type_of(f->function, inputs[0]), inputs, f->sources.count);
  ir_inst(f->function, *phi)->incoming = arena_copy(f->function->arena, f->sources.items, count * sizeof(IrBlockId));
  ir_inst(f->function, *phi)->position = position;
  ir_append(f->function, f->block, *phi);
  return *phi;
}

/* Moves a phi's edges from the sources to the funnel. */
static void reroute_phi(Funnel *f, IrValue phi) {
  IrValue *inputs = ARENA_ARRAY(f->arena, IrValue, f->sources.count);
  IrInst *inst = ir_inst(f->function, phi);
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (f->places[inst->incoming[i]]) inputs[f->places[inst->incoming[i]] - 1] = inst->operands[i];
  IrValue gathered = gather(f, inputs, inst->position);
  inst = ir_inst(f->function, phi);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    uint32_t place = f->places[inst->incoming[i]];
    if (place > 1) continue;
    inst->operands[kept] = place ? gathered : inst->operands[i];
    inst->incoming[kept++] = place ? f->block : inst->incoming[i];
  }
  inst->operand_count = kept;
}

static IrValue funnel_sources(IrFunction *function, IndexVec sources, Arena *arena) {
  uint32_t old_count = function->insts.count;
  IrBlockId funnel = ir_add_block(function);
  Funnel f = {function, arena, funnel, sources, ARENA_ZEROED(arena, uint32_t, function->blocks.count), {0}};
  bool *is_rerouted = ARENA_ZEROED(arena, bool, function->blocks.count);
  for (uint32_t i = 0; i < sources.count; i++) f.places[sources.items[i]] = i + 1;

  IrBlock model = *ir_block(function, sources.items[0]);
  for (uint32_t i = 0; i < model.successor_count; i++) {
    if (is_rerouted[model.successors[i]]) continue;
    is_rerouted[model.successors[i]] = true;
    for (IrValue phi = ir_block(function, model.successors[i])->first; ir_inst(function, phi)->op == IR_PHI;
         phi = ir_inst(function, phi)->next)
      reroute_phi(&f, phi);
  }
  IrInst branch = *ir_inst(function, model.last);
  IrValue *addresses = ARENA_ARRAY(arena, IrValue, sources.count);
  for (uint32_t i = 0; i < sources.count; i++) {
    IrValue old = ir_block(function, sources.items[i])->last;
    addresses[i] = ir_inst(function, old)->operands[0];
    ir_remove(function, old);
    ir_append_jump(function, sources.items[i], funnel);
  }
  IrValue address = gather(&f, addresses, branch.position);
  IrValue jump = ir_add_inst(function, IR_INDIRECTBR, branch.type, &address, 1);
  ir_inst(function, jump)->position = branch.position;
  ir_append(function, funnel, jump);
  ir_block(function, funnel)->successors =
      arena_copy(function->arena, model.successors, model.successor_count * sizeof(IrBlockId));
  ir_block(function, funnel)->successor_count = model.successor_count;
  if (function->bases)
    function->bases =
        memcpy(ARENA_ZEROED(arena, IrValue, function->insts.count), function->bases, old_count * sizeof(IrValue));
  return jump;
}

IrValue dag_funnel_indirect_branches(IrFunction *function, Arena *arena) {
  if (!function->global->block_address_count) return 0;
  const IrBlock *longest = NULL;
  for (IrBlockId block = 0; block < function->blocks.count; block++)
    if (ends_indirectly(function, block) &&
        ir_block(function, block)->successor_count > (longest ? longest->successor_count : 0))
      longest = ir_block(function, block);
  if (!longest) return 0;
  IndexVec sources = {0};
  for (IrBlockId block = 0; block < function->blocks.count; block++)
    if (ends_indirectly(function, block) && have_same_targets(ir_block(function, block), longest))
      VEC_PUSH(arena, &sources, block);
  return sources.count == 1 ? longest->last : funnel_sources(function, sources, arena);
}

static void compare_addresses(Dag *dag, DagValue address, IndexVec targets) {
  DagNode label = {
      .op = DAG_BLOCK_ADDRESS, .type = dag->target->pointer_type, .a = dag_global_index(dag, dag->source->global)};
  for (uint32_t i = 0; i + 1 < targets.count; i++) {
    DagBlockId next = dag_add_block(dag);
    dag->compares_block_addresses = true;
    label.b = ir_block(dag->source, targets.items[i])->address_id;
    DagValue matches = dag_compare(dag, IR_EQ, address, dag_leaf(dag, label));
    dag_branch(dag, matches, dag_block_of(dag, targets.items[i]), next, NULL);
    dag_begin_block(dag, next);
  }
  dag_jump(dag, dag_block_of(dag, VEC_LAST(&targets)));
}

void dag_build_indirect_branch(Dag *dag, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  const IrBlock *block = ir_block(dag->source, inst->block);
  IndexVec targets = {0};
  for (uint32_t i = 0; i < block->successor_count; i++) {
    SourceBlock *target = &dag->builder->sources[block->successors[i]];
    if (target->mark == name || !ir_block(dag->source, block->successors[i])->address_id) continue;
    target->mark = name;
    VEC_PUSH(dag->arena, &targets, block->successors[i]);
  }
  if (!targets.count) {
    dag_end_unreachable(dag);
    return;
  }
  DagValue address = dag_scalar(dag, inst->operands[0]);
  dag_give_phi_inputs(dag, IR_NO_BLOCK);
  if (name != dag->builder->indirect_jump) {
    compare_addresses(dag, address, targets);
    return;
  }

  DagBlockId *entries = ARENA_ARRAY(dag->arena, DagBlockId, targets.count);
  for (uint32_t i = 0; i < targets.count; i++) {
    bool is_private = !dag->builder->sources[targets.items[i]].is_joined;
    entries[i] = is_private ? dag_block_of(dag, targets.items[i]) : dag_add_block(dag);
  }
  dag_append(dag, (DagNode){.op = DAG_INDIRECT_JUMP, .flags = DAG_PINNED, .a = address}, NULL, 0);
  dag_end_block(dag, entries, NULL, targets.count);
  for (uint32_t i = 0; i < targets.count; i++) {
    if (!dag->builder->sources[targets.items[i]].is_joined) continue;
    DagBlockId shared = dag_block_of(dag, targets.items[i]);
    dag->blocks.items[entries[i]].address_id = dag->blocks.items[shared].address_id;
    dag->blocks.items[shared].address_id = 0;
    dag_begin_block(dag, entries[i]);
    dag_jump(dag, shared);
  }
}
