/* Control flow: from the IR's blocks, phis and branches to the DAG's.
 *
 * Blocks are built in reverse postorder, and only once an edge leads to them, so a branch on a constant drops what it
 * cuts off. One IR block may become several, and one that only a jump leads to joins the block that jumps.
 * A phi's operand is evaluated at the end of the block that it comes from, and waits in a PhiInput until every edge
 * is known.
 */
#include "dag/build/builder.h"

/* How deep a tree of `and` and `or` is turned into branches. */
enum { SPLIT_DEPTH = 4 };

/* The odds of a comparison that heuristics have an opinion on (Ball and Larus 1993). */
enum { LIKELY_WEIGHT = 20, UNLIKELY_WEIGHT = 12, RARE_ODDS = 1000 };

static bool is_phi(const Dag *dag, IrValue name) { return ir_inst(dag->source, name)->op == IR_PHI; }

static IrValue first_after_phis(const Dag *dag, IrBlockId block) {
  IrValue name = ir_block(dag->source, block)->first;
  while (is_phi(dag, name)) name = ir_inst(dag->source, name)->next;
  return name;
}

/* ---- Phis ---- */

void dag_give_phi_inputs(Dag *dag, IrBlockId only_to) {
  DagBuilder *builder = dag->builder;
  for (uint32_t i = builder->sources[dag->maker->source].outputs; i; i = builder->inputs.items[i].next) {
    PhiInput *input = &builder->inputs.items[i];
    const IrInst *phi = ir_inst(dag->source, input->phi);
    if (!builder->use_counts[input->phi] || (only_to != IR_NO_BLOCK && phi->block != only_to)) continue;
    ValueHandle handle = dag_scalar(dag, input->operand);
    if (UNLIKELY(phi->type->kind == IR_TYPE_VECTOR))
      handle = dag_pack(dag, value_in_shape(dag, dag_unpack(dag, handle, phi->type)));
    dag->maker->instruction_start = dag->node_count;
    input->value = dag->maker->tracks_references ? dag_classify(dag, input->phi, handle) : handle;
  }
}

/* Makes a phi's nodes, with their operands still to come. */
static ValueHandle open_phi(Dag *dag, IrValue name, uint32_t first_input, ValueHandle like) {
  DagBuilder *builder = dag->builder;
  OpenPhi open = {name, first_input, 1, dag->node_count};
  ValueHandle handle;
  if (LIKELY(!(like & COMPOUND_HANDLE))) {
    handle = dag_phi(dag, dag_type(dag, like));
  } else {
    Value phi = value_phi(dag, dag_unpack(dag, like, ir_type_of(dag->source, name)));
    open.part_count = phi.count;
    handle = dag_pack(dag, phi);
  }
  if (open.part_count) VEC_PUSH(dag->arena, &builder->open_phis, open);
  dag->maker->instruction_start = open.first_node;
  return dag_classify(dag, name, handle);
}

static void build_phi(Dag *dag, IrValue name, uint32_t first_input, bool is_joined) {
  DagBuilder *builder = dag->builder;
  const IrInst *inst = ir_inst(dag->source, name);
  ValueHandle some = 0;
  DagFacts facts = {.zeros = UINT64_MAX, .sign_copies = UINT8_MAX};
  bool are_known = true, are_alike = true;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    ValueHandle input = builder->inputs.items[first_input + i].value;
    are_known &= input != 0;
    are_alike &= !some | (input == some);
    some = input ? input : some;
    const DagFacts *known = &dag->facts[input & COMPOUND_HANDLE ? 0 : input];
    facts.zeros &= known->zeros;
    facts.sign_copies = MIN(facts.sign_copies, known->sign_copies);
  }
  if (!is_joined || (are_known && are_alike && !dag->maker->tracks_references)) {
    builder->values[name] = some;
    return;
  }
  dag->maker->here.origin = name;
  ValueHandle phi = builder->values[name] = open_phi(dag, name, first_input, some);
  if (are_known && !(phi & COMPOUND_HANDLE) && !dag_is_reference(dag, phi)) dag->facts[phi] = facts;
  if (ir_is_truth(inst->type)) dag_assume_extended(dag, phi, 1, DAG_ZERO_EXTEND);
}

/* Makes the phis of a block, and moves on to the instructions after them. */
static void enter_source(Dag *dag, IrBlockId block) {
  DagBuilder *builder = dag->builder;
  const SourceBlock *source = &builder->sources[block];
  IrValue name = ir_block(dag->source, block)->first;
  dag->maker->source = block;
  for (uint32_t input = source->first_input; is_phi(dag, name); name = ir_inst(dag->source, name)->next) {
    if (builder->use_counts[name]) build_phi(dag, name, input, source->is_joined);
    input += ir_inst(dag->source, name)->operand_count;
  }
  builder->resume = name;
}

static DagValue part_of(const Dag *dag, ValueHandle handle, uint32_t part) {
  return handle & COMPOUND_HANDLE ? dag->builder->compounds.items[handle & ~COMPOUND_HANDLE].parts[part] : handle;
}

void dag_close_phis(Dag *dag) {
  DagBuilder *builder = dag->builder;
  const DagBlock *blocks = dag->blocks.items;
  ValueHandle *by_source = ARENA_ARRAY(dag->arena, ValueHandle, dag->source->blocks.count);
  VEC_RESERVE(dag->arena, &dag->lists, builder->inputs.count);
  VEC_FOR_EACH (open, &builder->open_phis) {
    const IrInst *inst = ir_inst(dag->source, open->phi);
    const DagBlock *block = &blocks[dag->info[open->first_node].block];
    const DagBlockId *from = dag->predecessors + block->first_predecessor;
    uint32_t count = block->predecessor_count;
    for (uint32_t i = 0; inst->op == IR_PHI && i < inst->operand_count; i++)
      by_source[inst->incoming[i]] = builder->inputs.items[open->first_input + i].value;
    for (uint32_t part = 0; part < open->part_count; part++) {
      VEC_RESERVE(dag->arena, &dag->lists, count);
      DagValue *inputs = dag->lists.items + dag->lists.count;
      dag->nodes[open->first_node + part].a = dag->lists.count;
      dag->nodes[open->first_node + part].b = count;
      dag->lists.count += count;
      for (uint32_t i = 0; i < count; i++)
        inputs[i] =
            inst->op == IR_PHI ? part_of(dag, by_source[blocks[from[i]].source], part) : blocks[from[i]].first + part;
    }
  }
}

/* ---- Landing pads ---- */

uint32_t dag_type_id(Dag *dag, const IrConstant *type_info) {
  while (type_info->kind == IR_CONSTANT_EXPRESSION) type_info = type_info->operands[0];
  const IrGlobal *global = type_info->kind == IR_CONSTANT_ADDRESS ? type_info->global : NULL;
  uint32_t *id = table_enter(&dag->builder->type_info_indices, dag->arena, global ? global->name : STRING(""));
  if (*id == TABLE_ABSENT) {
    VEC_PUSH(dag->arena, &dag->type_infos, type_info);
    *id = dag->type_infos.count;
  }
  return *id;
}

static void add_clauses(Dag *dag, const IrInst *pad) {
  for (uint32_t i = 0; i < pad->operand_count; i++) {
    const IrConstant *clause = ir_as_constant(dag->source, pad->operands[i]);
    if (clause->type->kind != IR_TYPE_ARRAY) dag_type_id(dag, clause);
    for (uint64_t j = 0; clause->type->kind == IR_TYPE_ARRAY && j < clause->type->count; j++)
      dag_type_id(dag, ir_constant_member(dag->arena, clause, j));
  }
}

/* Makes the block at hand a landing block, and returns what the unwinder leaves in registers there. */
static Value land(Dag *dag, IrValue pad) {
  const IrInst *inst = ir_inst(dag->source, pad);
  dag_this_block(dag)->flags |= BLOCK_LANDING | BLOCK_COLD;
  dag_this_block(dag)->pad = inst;
  Value exception = value_new(dag, inst->type, dag->builder->use_counts[pad] ? value_part_count(dag, inst->type) : 0);
  MemberVec members = value_members(dag, inst->type);
  for (uint32_t i = 0; i < exception.count; i++) {
    MachineType type = exception.count == members.count ? value_exact_type(dag, members.items[i].type) : TYPE_VOID;
    dag->maker->here.origin = pad;
    if (i >= 2 || !type_is_integer(type)) dag_reject(dag, "a landing pad yields at most a pointer and a selector");
    exception.parts[i] = dag_incoming(dag, type, dag->target->exception_registers[i]);
  }
  DagValue stack = dag->builder->sources[inst->block].saved_stack;
  if (stack) dag_unary(dag, DAG_STACK_RESTORE, TYPE_VOID, stack);
  return exception;
}

static void open_pad(Dag *dag, IrBlockId block) {
  DagBuilder *builder = dag->builder;
  IrValue pad = builder->resume;
  const IrInst *inst = ir_inst(dag->source, pad);
  add_clauses(dag, inst);
  dag->maker->instruction_start = dag->node_count;
  if (!builder->sources[block].is_joined) {
    Value exception = land(dag, pad);
    if (exception.count || builder->use_counts[pad]) dag_define(dag, pad, exception);
  } else if (builder->use_counts[pad]) {
    Value like = value_new(dag, inst->type, value_part_count(dag, inst->type));
    for (uint32_t i = 0; i < like.count; i++)
      like.parts[i] = dag->blocks.items[dag_this_block(dag)->entered_from].first + i;
    builder->values[pad] = open_phi(dag, pad, 0, dag_pack(dag, like));
  }
  dag_this_block(dag)->flags |= BLOCK_COLD;
}

void dag_branch_to_pad(Dag *dag, const IrInst *invoke) {
  IrBlockId pad = ir_block(dag->source, invoke->block)->successors[1];
  bool is_shared = dag->builder->sources[pad].is_joined;
  DagBlockId successors[2] = {dag_add_block(dag), 0};
  successors[1] = is_shared ? dag_add_block(dag) : dag_block_of(dag, pad);
  dag_end_block(dag, successors, NULL, 2);
  if (is_shared) {
    dag_begin_block(dag, successors[1]);
    land(dag, first_after_phis(dag, pad));
    dag_give_phi_inputs(dag, pad);
    dag_jump(dag, dag_block_of(dag, pad));
  }
  dag_begin_block(dag, successors[0]);
}

/* ---- Edges ---- */

DagBlockId dag_block_of(Dag *dag, IrBlockId target) {
  SourceBlock *source = &dag->builder->sources[target];
  if (source->start) return source->start;
  if (source->is_passed) VEC_PUSH(dag->arena, &dag->builder->late, target);
  source->start = dag_add_block(dag);
  dag->blocks.items[source->start].address_id = ir_block(dag->source, target)->address_id;
  return source->start;
}

void dag_open_source(Dag *dag, IrBlockId block) {
  const SourceBlock *source = &dag->builder->sources[block];
  dag_begin_block(dag, source->start);
  if (dag->maker->tracks_references && source->is_joined) dag_pass_safepoint(dag);
  enter_source(dag, block);
  if (UNLIKELY(source->is_pad)) open_pad(dag, block);
}

void dag_go_to(Dag *dag, IrBlockId target) {
  dag_give_phi_inputs(dag, target);
  if (dag->builder->sources[target].is_joined || ir_block(dag->source, target)->address_id)
    dag_jump(dag, dag_block_of(dag, target));
  else
    enter_source(dag, target);
}

void dag_end_unreachable(Dag *dag) {
  dag_this_block(dag)->flags |= BLOCK_COLD;
  dag_append_control(dag, dag_head(DAG_UNREACHABLE, TYPE_VOID, 0, DAG_PINNED), 0);
  dag_end_block(dag, NULL, NULL, 0);
}

/* ---- Conditional branches ---- */

/* Returns false if there is nothing to go by. */
static bool guess_weights(const Dag *dag, const IrInst *condition, uint32_t weights[2]) {
  if (condition->op != IR_ICMP && condition->op != IR_FCMP) return false;
  IrPredicate predicate = condition->detail;
  const IrInst *left = ir_inst(dag->source, condition->operands[0]);
  const IrConstant *right = ir_as_constant(dag->source, condition->operands[1]);
  bool is_equality = ir_is_equality(predicate), is_likely;
  if (condition->op == IR_FCMP) {
    if (predicate != IR_FOEQ && predicate != IR_FUNE && predicate != IR_FORD && predicate != IR_FUNO) return false;
    is_likely = predicate == IR_FUNE || predicate == IR_FORD;
  } else if (is_equality && left->type->kind == IR_TYPE_POINTER) {
    is_likely = predicate == IR_NE;
  } else {
    if (!right || right->kind != IR_CONSTANT_BITS || right->type->bits > 64 || left->op == IR_AND) return false;
    int64_t bound = sign_extend(right->word, right->type->bits);
    if (bound < -1 || bound > (predicate == IR_SLT) || (!is_equality && !ir_is_signed_predicate(predicate)))
      return false;
    is_likely = predicate == IR_NE || predicate == IR_SGT || predicate == IR_SGE;
  }
  weights[!is_likely] = predicate == IR_FORD || predicate == IR_FUNO ? UNLIKELY_WEIGHT * RARE_ODDS : LIKELY_WEIGHT;
  weights[is_likely] = UNLIKELY_WEIGHT;
  return true;
}

/* Matches `and` or `or` of i1, in either spelling, when testing one operand at a time saves computing it. */
static bool match_junction(Dag *dag, IrValue name, IrValue operands[2], bool *is_and) {
  const IrInst *inst = ir_inst(dag->source, name);
  if (inst->op != IR_AND && inst->op != IR_OR && inst->op != IR_SELECT) return false;
  if (inst->block != dag->maker->source || dag->builder->use_counts[name] != 1) return false;
  *is_and = inst->op == IR_AND;
  operands[0] = inst->operands[0];
  operands[1] = inst->operands[1];
  if (inst->op == IR_SELECT) {
    const IrConstant *if_true = ir_as_constant(dag->source, inst->operands[1]),
                     *if_false = ir_as_constant(dag->source, inst->operands[2]);
    *is_and = if_false && ir_constant_is_zero(if_false);
    if (!*is_and && !(if_true && if_true->kind == IR_CONSTANT_BITS && if_true->word)) return false;
    operands[1] = inst->operands[*is_and ? 1 : 2];
  }
  /* The operands must not be kept waiting across a safepoint, for a comparison of references could not follow. */
  DagValue whole = dag_scalar(dag, name), first = dag_scalar(dag, operands[0]), second = dag_scalar(dag, operands[1]);
  return dag->info[whole].safepoint_epoch == dag->maker->here.safepoint_epoch && !dag_is_leaf(dag_op(dag, first)) &&
         !dag_is_leaf(dag_op(dag, second));
}

static void branch_on(Dag *dag, IrValue condition, const DagBlockId targets[2], const uint32_t *measured,
                      unsigned depth) {
  IrValue operands[2];
  bool is_and;
  if (!depth || !match_junction(dag, condition, operands, &is_and)) {
    uint32_t guessed[2];
    dag_this_block(dag)->has_measured_weights = measured;
    if (!measured && guess_weights(dag, ir_inst(dag->source, condition), guessed)) measured = guessed;
    dag_branch(dag, dag_scalar(dag, condition), targets[0], targets[1], measured);
    return;
  }

  /* Each operand is taken to cause half of the early exits. */
  unsigned early = is_and, late = !is_and;
  uint32_t first_weights[2], second_weights[2];
  if (measured) {
    first_weights[early] = second_weights[early] = measured[early] / 2 + (measured[early] == 1);
    second_weights[late] = measured[late];
    first_weights[late] = (uint32_t)MIN((uint64_t)measured[late] + second_weights[early], UINT32_MAX);
  }
  DagBlockId first_targets[2];
  first_targets[early] = targets[early];
  first_targets[late] = dag_add_block(dag);
  branch_on(dag, operands[0], first_targets, measured ? first_weights : NULL, depth - 1);
  dag_begin_block(dag, first_targets[late]);
  branch_on(dag, operands[1], targets, measured ? second_weights : NULL, depth - 1);
}

/* A fault is very slow, so a front end asks for one only where null is next to unheard of. */
static const uint32_t *branch_weights(const Dag *dag, const IrInst *branch) {
  static const uint32_t weights[] = {1, RARE_ODDS * RARE_ODDS, 1};
  const IrInst *test = ir_inst(dag->source, branch->operands[0]);
  if (branch->weights || !(branch->flags & IR_MAKE_IMPLICIT) || !dag->options->has_implicit_null_checks ||
      test->op != IR_ICMP || !ir_is_equality(test->detail))
    return branch->weights;
  return weights + (test->detail == IR_NE);
}

void dag_build_branch(Dag *dag, const IrInst *inst) {
  const IrBlockId *successors = ir_block(dag->source, inst->block)->successors;
  int64_t holds = 1;
  if (!inst->operand_count || successors[0] == successors[1] ||
      dag_match_constant(dag, dag_scalar(dag, inst->operands[0]), &holds)) {
    dag_go_to(dag, successors[!holds]);
    return;
  }
  dag_give_phi_inputs(dag, IR_NO_BLOCK);
  DagBlockId targets[2];
  for (unsigned i = 0; i < 2; i++) targets[i] = dag_block_of(dag, successors[i]);
  branch_on(dag, inst->operands[0], targets, branch_weights(dag, inst),
            dag->optimizes && !(inst->flags & IR_UNPREDICTABLE) ? SPLIT_DEPTH : 0);
}
