#include "select/select.h"

#include "dag/node/make.h"
#include "select/flow.h"
#include "select/frequency.h"
#include "select/target.h"

enum { MADE_CONSTANTS = 16, LONGEST_DELAY = 24 };

/* How much more often than a node its user may run, and still compute it. */
static const float NEAR_RATIO = 1.25F;

MirInst *select_add(Selector *selector, unsigned opcode, MachineType type, uint32_t operand_count) {
  MirInst *inst = mir_new_inst(selector->function, opcode, operand_count);
  inst->type = (uint8_t)type;
  inst->origin = selector->origin;
  mir_insert_before(mir_block(selector->function, selector->block), selector->anchor, inst);
  VEC_PUSH(selector->scratch, &selector->selected.insts, inst);
  return inst;
}

void select_remove(Selector *selector, MirInst *inst) {
  if (inst == selector->anchor) selector->anchor = inst->next;
  mir_remove(mir_block(selector->function, selector->block), inst);
  inst->operand_count = 0;
}

void select_note_extension(Selector *selector, MirInst *inst, unsigned bits) {
  VEC_PUSH(selector->scratch, &selector->selected.extensions, (ZeroExtension){inst, selector->block, bits});
}

void select_symbol(const Selector *selector, MirInst *inst, DagValue leaf) {
  static const uint8_t kinds[] = {[DAG_GLOBAL] = MIR_GLOBAL,
                                  [DAG_SLOT] = MIR_SLOT,
                                  [DAG_POOL_ADDRESS] = MIR_POOL,
                                  [DAG_WIDE_CONSTANT] = MIR_POOL,
                                  [DAG_BLOCK_ADDRESS] = MIR_BLOCK_ADDRESS};
  const DagNode *node = dag_node(selector->dag, leaf);
  inst->symbol = kinds[node->op];
  inst->index = node->a;
  inst->offset = (int32_t)node->b;
}

static MirInst *make_recipe(MirFunction *function, Vreg vreg) {
  VregInfo *info = mir_vreg(function, vreg);
  MirInst *recipe = mir_new_inst(function, MIR_CONSTANT, 0);
  recipe->type = info->type;
  info->flags = VREG_CONSTANT;
  info->recipe = recipe;
  return recipe;
}

static void describe_leaf(Selector *selector, DagValue leaf) {
  const DagNode *node = dag_node(selector->dag, leaf);
  MirInst *recipe = make_recipe(selector->function, leaf);
  if (node->op == DAG_UNDEF)
    mir_vreg(selector->function, leaf)->flags |= VREG_UNDEFINED;
  else if (node->op == DAG_CONSTANT)
    recipe->immediate = dag_integer(node);
  else
    select_symbol(selector, recipe, leaf);
}

Vreg select_constant(Selector *selector, MachineType type, int64_t bits) {
  Vreg *cached = &selector->made_constants[hash_bytes(&bits, sizeof bits) % MADE_CONSTANTS];
  const VregInfo *info = mir_vreg(selector->function, *cached);
  if (*cached && info->type == type && !info->recipe->symbol && info->recipe->immediate == bits) return *cached;
  *cached = mir_new_vreg(selector->function, type);
  make_recipe(selector->function, *cached)->immediate = bits;
  return *cached;
}

static Vreg select_symbolic(Selector *selector, MachineType type, MirSymbolKind symbol, uint32_t index) {
  Vreg vreg = mir_new_vreg(selector->function, type);
  MirInst *recipe = make_recipe(selector->function, vreg);
  recipe->symbol = (uint8_t)symbol;
  recipe->index = index;
  return vreg;
}

Vreg select_pooled(Selector *selector, MachineType type, const uint8_t *bytes) {
  uint32_t index = dag_add_to_pool(selector->dag, bytes, type_size(type));
  Vreg *cached = &selector->made_constants[index % MADE_CONSTANTS];
  const VregInfo *info = mir_vreg(selector->function, *cached);
  if (!*cached || info->type != type || info->recipe->symbol != MIR_POOL || info->recipe->index != index)
    *cached = select_symbolic(selector, type, MIR_POOL, index);
  return *cached;
}

Vreg select_address_of(Selector *selector, MirSymbolKind symbol, uint32_t index) {
  return select_symbolic(selector, selector->dag->target->pointer_type, symbol, index);
}

Vreg select_address_part(Selector *selector, DagValue leaf) {
  if (!selector->address_parts)
    selector->address_parts = ARENA_ZEROED(selector->function->arena, Vreg, selector->dag->node_count);
  Vreg *part = &selector->address_parts[leaf];
  if (*part) return *part;
  *part = mir_new_vreg(selector->function, dag_type(selector->dag, leaf));
  MirInst *recipe = make_recipe(selector->function, *part);
  select_symbol(selector, recipe, leaf);
  recipe->immediate = 1;
  return *part;
}

/* Whether the operand's register serves for the node, and so does its spill slot, which an instruction may read at
 * the node's size. Reading too much is harmless for an integer, but a vector must be aligned. */
static bool is_transparent(const Dag *dag, const DagNode *node) {
  if (node->op == DAG_REINTERPRET) return type_size(dag_type(dag, node->a)) >= type_size(node->type);
  return node->op == DAG_TRUNCATE || node->op == DAG_ANY_EXTEND;
}

Vreg select_unusual_value(Selector *selector, DagValue value) {
  const DagNode *node = dag_node(selector->dag, value);
  while (is_transparent(selector->dag, node)) node = dag_node(selector->dag, value = node->a);
  if (select_is_wanted(selector, value)) return value;
  selector->marks[value / 64].wanted |= BIT(value % 64);
  if (dag_is_leaf(node->op)) {
    describe_leaf(selector, value);
    select_absorb(selector, value);
  } else if (node->op == DAG_RESULT) {
    selector->marks[node->a / 64].pinned |= BIT(node->a % 64);
    select_absorb(selector, value);
  }
  return value;
}

bool select_involves_reference(const Dag *dag, const DagNode *node) {
  const DagValue *operands;
  unsigned flags = node->flags;
  for (uint32_t i = dag_operands(dag, node, &operands); i--;) flags |= dag_node(dag, operands[i])->flags;
  return flags & DAG_REFERENCE;
}

bool select_is_near(const Selector *selector, DagValue value) {
  if (dag_is_leaf(dag_op(selector->dag, value))) return true;
  const MirBlock *home = mir_block(selector->function, selector->dag->info[value].block);
  return mir_block(selector->function, selector->block)->frequency <= NEAR_RATIO * home->frequency;
}

bool select_can_absorb_load(const Selector *selector, DagValue value) {
  const DagNode *node = dag_node(selector->dag, value);
  const DagInfo *load = &selector->dag->info[value], *root = &selector->dag->info[selector->root];
  return node->op == DAG_LOAD && !(node->flags & DAG_PINNED) && !(node->detail & (DAG_ORDERING_MASK | DAG_VOLATILE)) &&
         load->uses == 1 && load->memory_epoch == root->memory_epoch;
}

DagValue select_match_not(const Selector *selector, DagValue value) {
  const DagNode *node = select_match_free(selector, value, DAG_XOR);
  if (!node) return 0;
  const DagNode *mask = dag_node(selector->dag, node->b);
  if (mask->op != DAG_WIDE_CONSTANT) return select_is_constant(selector, node->b, -1) ? node->a : 0;
  const PoolConstant *ones = &selector->dag->pool.items[mask->a];
  for (uint32_t i = 0; i < ones->size; i++)
    if (ones->bytes[i] != 0xff) return 0;
  return node->a;
}

static void select_copy(Selector *selector, Vreg to, Vreg from) {
  MirInst *copy = select_add(selector, MIR_COPY, mir_vreg(selector->function, to)->type, 2);
  copy->operands[0] = mir_def_tied(to, 1);
  copy->operands[1] = mir_use(from);
}

/* For a phi, a site or a KEEP_ALIVE. */
static MirOperand use_anywhere(Selector *selector, Vreg vreg) {
  VEC_PUSH(selector->scratch, &selector->selected.read_whole, vreg);
  return mir_use_anywhere(vreg);
}

static OUT_OF_LINE MirOperand select_unfixed_operand(Selector *selector, CallOperand operand) {
  if (is_special_place(operand.place)) return mir_use_fixed(0, operand.place);
  Vreg vreg = select_value(selector, operand.value);

  if (operand.place == IN_ANY_REGISTER) return mir_use(vreg);
  const VregInfo *info = mir_vreg(selector->function, vreg);
  if (info->flags & VREG_CONSTANT) { /* It has no slot to be found in. */
    Vreg copy = select_temporary(selector, info->type);
    select_copy(selector, copy, vreg);
    vreg = copy;
  }
  MirOperand use = use_anywhere(selector, vreg);
  if (operand.place == ANYWHERE_THROUGHOUT) use.role = MIR_LASTING_USE;
  return use;
}

/* Adds a call or a return, with room for its results before its operands. */
static MirInst *select_transfer(Selector *selector, MirOpcode opcode, const DagCall *call, uint32_t result_count) {
  for (uint32_t i = call->has_special_places ? call->operands.count : 0; i--;) {
    CallOperand operand = call->operands.items[i];
    if (is_special_place(operand.place)) selector->target->send(selector, operand.place, operand.value);
  }
  MirInst *inst = select_add(selector, opcode, TYPE_VOID, result_count + call->operands.count);
  MirInst *anchor = selector->anchor;
  selector->anchor = inst;
  MirOperand *use = inst->operands + result_count;
  VEC_FOR_EACH (operand, &call->operands)
    *use++ = LIKELY(operand->place < REGISTER_LIMIT)
                 ? mir_use_fixed(select_value(selector, operand->value), operand->place)
                 : select_unfixed_operand(selector, *operand);
  selector->anchor = anchor;
  inst->call = call;
  if (call->callee) {
    inst->symbol = MIR_GLOBAL;
    inst->index = selector->dag->globals.count;
    VEC_PUSH(selector->dag->arena, &selector->dag->globals, call->callee);
  }
  return inst;
}

static void receive_special_results(Selector *selector, const DagCall *call) {
  MirBlockId block = selector->block;
  MirInst *anchor = selector->anchor;
  if (!anchor) { /* The call ends its block. */
    selector->block = mir_block(selector->function, block)->successors.items[0];
    selector->anchor = mir_block(selector->function, selector->block)->first;
  }
  for (uint32_t i = 0; i < call->results.count; i++)
    if (is_special_place(call->results.items[i]))
      selector->target->receive(selector, call->results.items[i], selector->root + i);
  selector->block = block;
  selector->anchor = anchor;
}

static void select_call(Selector *selector, const DagNode *node) {
  const DagCall *call = selector->dag->calls.items[node->a];
  MirFunction *function = selector->function;
  if (call->is_tail) {
    select_transfer(selector, MIR_TAIL_CALL, call, 0);
    return;
  }
  if (call->site) {
    MirSite *site = ARENA_NEW(function->arena, MirSite);
    site->call = *call;
    call = &site->call;
    function->has_statepoints |= call->site->kind == SITE_STATEPOINT;
  }
  uint32_t def_count = call->results.count;
  for (uint32_t i = 0; call->has_special_places && i < call->results.count; i++)
    def_count -= is_special_place(call->results.items[i]);
  RegisterSet scratch = call->site && site_patch_point(call->site) ? function->target->patch_scratch : 0;
  MirOperand *def =
      select_transfer(selector, MIR_CALL, call, def_count + (scratch ? count_bits(scratch) : 0))->operands;
  for (uint32_t i = 0; i < call->results.count; i++) {
    Register place = call->results.items[i];
    if (!is_special_place(place))
      *def++ = place == IN_ANY_REGISTER ? mir_def(selector->root + i) : mir_def_fixed(selector->root + i, place);
  }
  FOR_EACH_BIT (reg, scratch)
    *def++ = mir_def_early_fixed(select_temporary(selector, selector->dag->target->pointer_type), (Register)reg);
  if (def_count != call->results.count) receive_special_results(selector, call);
}

static void select_return(Selector *selector, const DagNode *node) {
  select_transfer(selector, MIR_RETURN, selector->dag->calls.items[node->a], 0);
}

static void select_copy_of(Selector *selector, const DagNode *node) {
  select_copy(selector, selector->root, select_value(selector, node->a));
}

static void select_keep_alive(Selector *selector, const DagNode *node) {
  if (!dag_is_leaf(dag_op(selector->dag, node->a)))
    SELECT_ADD(selector, MIR_KEEP_ALIVE, TYPE_VOID, use_anywhere(selector, select_value(selector, node->a)));
}

static void select_end(Selector *selector, const DagNode *node) {
  select_add(selector, node->op == DAG_JUMP ? MIR_JUMP : MIR_UNREACHABLE, TYPE_VOID, 0);
}

static bool is_wanted_incoming(const Selector *selector, DagValue value) {
  return (dag_op(selector->dag, value) == DAG_INCOMING) & select_is_wanted(selector, value);
}

/* The root is the last that is wanted of those that open its block. One instruction defines them all. */
static void select_incoming(Selector *selector, const DagNode *node) {
  (void)node;
  DagValue first = selector->dag->blocks.items[selector->block].first, last = selector->root;
  uint32_t count = 0;
  for (DagValue value = first; value <= last; value++) count += is_wanted_incoming(selector, value);
  selector->origin = selector->dag->info[first].origin;
  MirOperand *def = select_add(selector, MIR_INCOMING, TYPE_VOID, count)->operands;
  for (DagValue value = first; value <= last; value++) {
    if (!is_wanted_incoming(selector, value)) continue;
    *def++ = mir_def_fixed(value, (Register)dag_node(selector->dag, value)->a);
    select_absorb(selector, value);
  }
}

void select_configure(SelectTarget *target, SelectNode *general) {
  SelectNode **select = target->select;
  for (size_t op = 0; op < COUNT_OF(target->select); op++) select[op] = general;
  select[DAG_COPY] = select[DAG_REINTERPRET] = select_copy_of;
  select[DAG_KEEP_ALIVE] = select_keep_alive;
  select[DAG_CALL] = select_call;
  select[DAG_RETURN] = select_return;
  select[DAG_JUMP] = select[DAG_UNREACHABLE] = select_end;
  select[DAG_INCOMING] = select_incoming;
}

/* ---- The walk ---- */

static inline void select_node(Selector *selector, DagValue value) {
  const DagNode *node = dag_node(selector->dag, value);
  select_absorb(selector, value);
  selector->root = value;
  selector->origin = selector->dag->info[value].origin;
  selector->block = selector->dag->info[value].block;
  selector->anchor = mir_block(selector->function, selector->block)->first;
  selector->target->select[node->op](selector, node);
}

/* A loop's latch is selected before its header, so phis ask for their inputs before the walk starts. They go in front
 * of their blocks' other instructions after it. */
static void make_phi(Selector *selector, DagValue value) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, value);
  const DagValue *inputs = dag->lists.items + node->a;
  uint32_t count = node->b;
  MirInst *phi = mir_new_inst(selector->function, count == 1 ? MIR_COPY : MIR_PHI, 1 + count);
  phi->type = node->type;
  phi->origin = dag->info[value].origin;
  VEC_PUSH(selector->scratch, &selector->selected.insts, phi);
  select_absorb(selector, value);
  if (UNLIKELY(count == 1)) {
    phi->operands[0] = mir_def_tied(value, 1);
    phi->operands[1] = select_use(selector, inputs[0]);
    return;
  }
  phi->operands[0] = mir_def(value);
  for (uint32_t i = 0; i < count; i++) phi->operands[1 + i] = use_anywhere(selector, select_value(selector, inputs[i]));
}

/* Whether a node can be put off until just before the root, making nothing live for longer than it was. */
static bool can_put_off(const Selector *selector, DagValue value, DagValue test) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, value);
  if (selector->root - value > LONGEST_DELAY || dag->info[value].block != selector->block) return false;
  for (DagValue between = value + 1; between < selector->root; between++) {
    const DagNode *other = dag_node(dag, between);
    if (other->flags & DAG_PINNED) return false;
    const DagValue *operands;
    for (uint32_t i = between != test && dag->info[between].uses ? dag_operands(dag, other, &operands) : 0; i--;)
      if (operands[i] == value || operands[i] == node->a) return false;
  }
  return true;
}

/* Arithmetic that a branch compares with zero goes right before it, where the flags that it sets may serve. */
static void select_tested(Selector *selector, const DagNode *branch) {
  const Dag *dag = selector->dag;
  const DagNode *test = dag_node(dag, branch->a);
  if (test->op != DAG_COMPARE || !dag_op_has(dag_op(dag, test->a), DAG_OP_ELEMENTARY)) return;
  bool is_settled = selector->marks[test->a / 64].settled >> test->a % 64 & 1;
  if (select_is_constant(selector, test->b, 0) && !select_is_wanted(selector, branch->a) &&
      select_is_wanted(selector, test->a) && !is_settled && dag->info[branch->a].uses == 1 &&
      can_put_off(selector, test->a, branch->a))
    select_node(selector, test->a);
}

static void select_nodes(Selector *selector) {
  for (uint32_t word = selector->dag->node_count / 64 + 1; word--;) {
    const Marks *marks = &selector->marks[word];
    for (uint64_t due; (due = (marks->wanted | marks->pinned) & ~marks->settled);) {
      DagValue value = 64 * word + highest_bit(due);
      select_node(selector, value);
      if (dag_op(selector->dag, value) == DAG_BRANCH) select_tested(selector, dag_node(selector->dag, value));
    }
  }
}

/* Gives each value its virtual register, and marks those that are pinned. */
static void create_vregs(MirFunction *function, Marks *marks) {
  const Dag *dag = function->dag;
  uint32_t count = dag->node_count;
  VEC_START(function->arena, &function->vregs, count + count / 4);
  function->vregs.count = count;
  VregInfo *vregs = function->vregs.items;
  const DagNode *nodes = dag->nodes;
  for (uint32_t word = 0; word <= count / 64; word++) {
    uint64_t pinned = 0;
    for (DagValue value = MIN(64 * word + 64, count); value-- > 64 * word;) {
      unsigned flags = nodes[value].flags;
      pinned = 2 * pinned + (flags & DAG_PINNED) / DAG_PINNED;
      vregs[value] = (VregInfo){.type = nodes[value].type};
      if (LIKELY(!(flags & DAG_REFERENCE))) continue;
      vregs[value].flags = VREG_REFERENCE | (flags & DAG_DERIVED ? VREG_DERIVED : 0);
      vregs[value].base = dag->info[value].base;
    }
    marks[word] = (Marks){.pinned = pinned};
  }
}

/* Allocation splits edges, so the blocks have lists of their own, and the graph's stay as they are. */
static void create_blocks(MirFunction *function) {
  const Dag *dag = function->dag;
  uint32_t count = dag->blocks.count;
  size_t size = dag->edges.count * sizeof(uint32_t);
  uint32_t *successors = arena_copy(function->arena, function->flow.successors[0].nodes, size);
  uint32_t *predecessors = arena_copy(function->arena, dag->predecessors, size);
  VEC_START(function->arena, &function->blocks, count + count / 2);
  function->blocks.count = count;
  memset(function->blocks.items, 0, count * sizeof(MirBlock));
  for (MirBlockId id = 0; id < count; id++) {
    const DagBlock *source = &dag->blocks.items[id];
    MirBlock *block = mir_block(function, id);
    block->successors = (IndexVec){successors + source->first_edge, source->successor_count, source->successor_count};
    block->predecessors =
        (IndexVec){predecessors + source->first_predecessor, source->predecessor_count, source->predecessor_count};
    block->arrivals = dag->arrivals + source->first_predecessor;
    block->flags = source->flags;
    block->address_id = source->address_id;
    block->pad = source->pad;
  }
}

MirFunction *select_function(Dag *dag, const MirTarget *mir, const SelectTarget *target, Arena *arena, Arena *scratch) {
  MirFunction *function = ARENA_NEW(arena, MirFunction);
  function->arena = arena;
  function->dag = dag;
  function->target = mir;
  function->flow = select_find_flow(dag, arena);
  create_blocks(function);
  frequency_estimate(function, scratch);

  Selector selector = {.target = target,
                       .dag = dag,
                       .function = function,
                       .scratch = scratch,
                       .marks = ARENA_ARRAY(scratch, Marks, dag->node_count / 64 + 1),
                       .made_constants = ARENA_ZEROED(scratch, Vreg, MADE_CONSTANTS)};
  create_vregs(function, selector.marks);
  VEC_START(scratch, &selector.selected.insts, dag->node_count);
  VEC_START(scratch, &selector.selected.read_whole, dag->lists.count);
  VEC_FOR_EACH (phi, &dag->phis)
    if (dag->info[*phi].uses) make_phi(&selector, *phi);
  uint32_t phi_count = selector.selected.insts.count;
  select_nodes(&selector);
  while (phi_count) {
    MirInst *phi = selector.selected.insts.items[--phi_count];
    MirBlock *block = mir_block(function, dag->info[phi->operands[0].vreg].block);
    mir_insert_before(block, block->first, phi);
  }
  if (dag->optimizes) peephole_function(function, target, &selector.selected, scratch);
  return function;
}
