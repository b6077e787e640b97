#include "select/select.h"

#include "dag/node/make.h"
#include "select/frequency.h"
#include "select/target.h"

enum { WANTED = 1, HAS_WANTED_RESULT = 2, ABSORBED = 4 };
enum { MADE_CONSTANTS = 16, LONGEST_DELAY = 24 };

MirInst *select_add(Selector *selector, unsigned opcode, MachineType type, uint32_t operand_count) {
  MirInst *inst = mir_new_inst(selector->function, opcode, operand_count);
  inst->type = (uint8_t)type;
  inst->origin = selector->dag->info[selector->root].origin;
  mir_insert_before(mir_block(selector->function, selector->block), selector->anchor, inst);
  return inst;
}

MirInst *select_add_with(Selector *selector, unsigned opcode, MachineType type, const MirOperand *operands,
                         size_t count) {
  MirInst *inst = select_add(selector, opcode, type, (uint32_t)count);
  for (size_t i = 0; i < count; i++) inst->operands[i] = operands[i];
  return inst;
}

void select_note_extension(Selector *selector, MirInst *inst, unsigned bits) {
  VEC_PUSH(selector->function->arena, &selector->extensions, (ZeroExtension){inst, selector->block, bits});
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

Vreg select_value(Selector *selector, DagValue value) {
  const DagNode *node = dag_node(selector->dag, value);
  while (UNLIKELY(is_transparent(selector->dag, node))) node = dag_node(selector->dag, value = node->a);
  if (selector->states[value] & WANTED) return value;
  selector->states[value] |= WANTED;
  if (node->op == DAG_RESULT) selector->states[node->a] |= HAS_WANTED_RESULT;
  if (dag_is_leaf(node->op)) describe_leaf(selector, value);
  return value;
}

bool select_is_wanted(const Selector *selector, DagValue value) { return selector->states[value] & WANTED; }

void select_absorb(Selector *selector, DagValue node) { selector->states[node] |= ABSORBED; }

static bool takes_reference(const Dag *dag, const DagNode *node) {
  const DagValue *operands;
  uint32_t count = dag_operands(dag, node, &operands);
  for (uint32_t i = 0; i < count; i++)
    if (dag_node(dag, operands[i])->flags & DAG_REFERENCE) return true;
  return false;
}

bool select_can_sink(const Selector *selector, DagValue value) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, value);
  if (dag_is_leaf(node->op)) return true;
  if (node->flags & (DAG_READS | DAG_PINNED) || dag_op_has(node->op, DAG_OP_GIVEN | DAG_OP_PER_THREAD)) return false;
  return dag->info[value].safepoint_epoch == dag->info[selector->root].safepoint_epoch ||
         !(node->flags & DAG_REFERENCE || takes_reference(dag, node));
}

bool select_is_near(const Selector *selector, DagValue value) {
  if (dag_is_leaf(dag_op(selector->dag, value))) return true;
  const MirBlock *home = mir_block(selector->function, selector->dag->info[value].block);
  return mir_block(selector->function, selector->block)->frequency <= 1.25F * home->frequency;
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

static bool is_special(Register place) { return place >= FIRST_SPECIAL_REGISTER && place < ANYWHERE_THROUGHOUT; }

static MirOperand select_call_operand(Selector *selector, CallOperand operand) {
  if (is_special(operand.place)) return mir_use_fixed(0, operand.place);
  Vreg vreg = select_value(selector, operand.value);
  if (operand.place < REGISTER_LIMIT) return mir_use_fixed(vreg, operand.place);
  if (operand.place == IN_ANY_REGISTER) return mir_use(vreg);
  const VregInfo *info = mir_vreg(selector->function, vreg);
  if (info->flags & VREG_CONSTANT) { /* It has no slot to be found in. */
    Vreg copy = select_temporary(selector, info->type);
    select_copy(selector, copy, vreg);
    vreg = copy;
  }
  MirOperand use = mir_use_anywhere(vreg);
  if (operand.place == ANYWHERE_THROUGHOUT) use.role = MIR_LASTING_USE;
  return use;
}

/* Adds a call or a return, with room for its results before its operands. */
static MirInst *select_transfer(Selector *selector, MirOpcode opcode, const DagCall *call, uint32_t result_count) {
  for (uint32_t i = call->operands.count; i--;) {
    CallOperand operand = call->operands.items[i];
    if (is_special(operand.place)) selector->target->send(selector, operand.place, operand.value);
  }
  MirInst *inst = select_add(selector, opcode, TYPE_VOID, result_count + call->operands.count);
  MirInst *anchor = selector->anchor;
  selector->anchor = inst;
  for (uint32_t i = 0; i < call->operands.count; i++)
    inst->operands[result_count + i] = select_call_operand(selector, call->operands.items[i]);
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
  Selector after = *selector;
  if (!selector->anchor) { /* The call ends its block. */
    after.block = mir_block(selector->function, selector->block)->successors.items[0];
    after.anchor = mir_block(selector->function, after.block)->first;
  }
  for (uint32_t i = 0; i < call->results.count; i++)
    if (is_special(call->results.items[i]))
      selector->target->receive(&after, call->results.items[i], selector->root + i);
}

static void select_call(Selector *selector, const DagCall *call) {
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
  uint32_t def_count = 0;
  VEC_FOR_EACH (place, &call->results) def_count += !is_special(*place);
  RegisterSet scratch = call->site && site_patch_point(call->site) ? function->target->patch_scratch : 0;
  MirOperand *def = select_transfer(selector, MIR_CALL, call, def_count + count_bits(scratch))->operands;
  for (uint32_t i = 0; i < call->results.count; i++) {
    Register place = call->results.items[i];
    if (!is_special(place))
      *def++ = place == IN_ANY_REGISTER ? mir_def(selector->root + i) : mir_def_fixed(selector->root + i, place);
  }
  FOR_EACH_BIT (reg, scratch)
    *def++ = mir_def_early_fixed(select_temporary(selector, selector->dag->target->pointer_type), (Register)reg);
  if (def_count != call->results.count) receive_special_results(selector, call);
}

static void select_node(Selector *selector, const DagNode *node) {
  const Dag *dag = selector->dag;
  switch (node->op) {
  case DAG_COPY:
  case DAG_REINTERPRET: select_copy(selector, selector->root, select_value(selector, node->a)); break;
  case DAG_KEEP_ALIVE:
    if (!dag_is_leaf(dag_op(dag, node->a)))
      select_add(selector, MIR_KEEP_ALIVE, TYPE_VOID, 1)->operands[0] =
          mir_use_anywhere(select_value(selector, node->a));
    break;
  case DAG_CALL: select_call(selector, dag->calls.items[node->a]); break;
  case DAG_RETURN: select_transfer(selector, MIR_RETURN, dag->calls.items[node->a], 0); break;
  case DAG_JUMP: select_add(selector, MIR_JUMP, TYPE_VOID, 0); break;
  case DAG_UNREACHABLE: select_add(selector, MIR_UNREACHABLE, TYPE_VOID, 0); break;
  default: selector->target->select(selector); break;
  }
}

/* Where the phis and incoming registers that open a block end. */
static DagValue opening_end(const Dag *dag, const DagBlock *block) {
  DagValue value = block->first;
  while (value < block->end && dag_op_has(dag_op(dag, value), DAG_OP_LEAF | DAG_OP_GIVEN)) value++;
  return value;
}

/* A loop's latch is selected before its header, so phis ask for their inputs before the walk starts. */
static void select_phis(Selector *selector, const DagBlock *block) {
  const Dag *dag = selector->dag;
  uint32_t count = block->predecessors.count;
  for (DagValue value = block->first, end = opening_end(dag, block); value < end; value++) {
    const DagNode *node = dag_node(dag, value);
    if (node->op != DAG_PHI || !dag->info[value].uses) continue;
    selector->root = value;
    if (count == 1) {
      select_copy(selector, value, select_value(selector, dag->lists.items[node->a]));
      continue;
    }
    MirInst *phi = select_add(selector, MIR_PHI, node->type, 1 + count);
    phi->operands[0] = mir_def(value);
    for (uint32_t i = 0; i < count; i++)
      phi->operands[1 + i] = mir_use_anywhere(select_value(selector, dag->lists.items[node->a + i]));
  }
}

static void select_incoming(Selector *selector, DagValue first, DagValue end) {
  const Dag *dag = selector->dag;
  uint32_t count = 0;
  for (DagValue value = first; value < end; value++)
    count += dag_op(dag, value) == DAG_INCOMING && select_is_wanted(selector, value);
  if (!count) return;
  selector->root = first;
  selector->anchor = mir_block(selector->function, selector->block)->first;
  MirOperand *def = select_add(selector, MIR_INCOMING, TYPE_VOID, count)->operands;
  for (DagValue value = first; value < end; value++)
    if (dag_op(dag, value) == DAG_INCOMING && select_is_wanted(selector, value))
      *def++ = mir_def_fixed(value, (Register)dag_node(dag, value)->a);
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
static void select_tested(Selector *selector, const DagNode *branch, MirInst *anchor) {
  const DagNode *test = dag_node(selector->dag, branch->a);
  if (test->op != DAG_COMPARE || !select_is_constant(selector, test->b, 0) || selector->states[branch->a]) return;
  const DagNode *tested = dag_node(selector->dag, test->a);
  if (!dag_op_has(tested->op, DAG_OP_ELEMENTARY) || selector->states[test->a] != WANTED ||
      selector->dag->info[branch->a].uses != 1 || !can_put_off(selector, test->a, branch->a))
    return;
  selector->root = test->a;
  selector->anchor = anchor;
  select_node(selector, tested);
  select_absorb(selector, test->a);
}

static void select_block(Selector *selector, const DagBlock *source) {
  const Dag *dag = selector->dag;
  MirBlock *block = mir_block(selector->function, selector->block);
  MirInst *last_phi = block->last;
  DagValue body = opening_end(dag, source);
  for (DagValue value = source->end; value-- > body;) {
    const DagNode *node = dag_node(dag, value);
    unsigned state = selector->states[value];
    bool is_needed = state || node->flags & DAG_PINNED || !block->last || block->last == last_phi;
    if (!is_needed || state & ABSORBED || dag_is_leaf(node->op) || node->op == DAG_RESULT) continue;
    selector->root = value;
    selector->anchor = last_phi ? last_phi->next : block->first;
    select_node(selector, node);
    if (node->op == DAG_BRANCH) select_tested(selector, node, last_phi ? last_phi->next : block->first);
  }
  select_incoming(selector, source->first, body);
}

static MirFunction *create_function(Dag *dag, const MirTarget *target, Arena *arena) {
  MirFunction *function = ARENA_NEW(arena, MirFunction);
  function->arena = arena;
  function->dag = dag;
  function->target = target;

  VEC_RESERVE(arena, &function->vregs, dag->node_count + dag->node_count / 4);
  function->vregs.count = dag->node_count;
  for (DagValue value = 0; value < dag->node_count; value++) {
    const DagNode *node = dag_node(dag, value);
    VregInfo *info = mir_vreg(function, value);
    *info = (VregInfo){.type = node->type};
    if (!(node->flags & DAG_REFERENCE)) continue;
    info->flags = VREG_REFERENCE | (node->flags & DAG_DERIVED ? VREG_DERIVED : 0);
    info->base = dag->info[value].base;
  }

  VEC_RESERVE(arena, &function->blocks, dag->blocks.count + dag->blocks.count / 2);
  VEC_FOR_EACH (block, &dag->blocks)
    VEC_PUSH(arena, &function->blocks,
             (MirBlock){.successors = block->successors,
                        .predecessors = block->predecessors,
                        .weights = block->weights,
                        .has_measured_weights = block->has_measured_weights,
                        .flags = block->flags,
                        .address_id = block->address_id,
                        .pad = block->pad});
  frequency_estimate(function);
  return function;
}

MirFunction *select_function(Dag *dag, const MirTarget *mir, const SelectTarget *target, Arena *arena) {
  Selector selector = {.target = target,
                       .dag = dag,
                       .function = create_function(dag, mir, arena),
                       .states = ARENA_ZEROED(arena, uint8_t, dag->node_count),
                       .made_constants = ARENA_ZEROED(arena, Vreg, MADE_CONSTANTS)};
  VEC_FOR_EACH (id, &dag->order) {
    selector.block = *id;
    select_phis(&selector, &dag->blocks.items[*id]);
  }
  for (uint32_t i = dag->order.count; i--;) {
    selector.block = dag->order.items[i];
    select_block(&selector, &dag->blocks.items[selector.block]);
  }
  if (dag->optimizes) peephole_function(selector.function, target, &selector.extensions);
  return selector.function;
}
