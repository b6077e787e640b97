/* What the builder must know beforehand: how often each value is used, what each block gives to phis, and the few
 * calls and allocas that bear on the whole function. Only reachable blocks count. */
#include "dag/build/builder.h"
#include "support/padded.h"

bool dag_is_only_a_hint(IrIntrinsic which) {
  // clang-format off
  static const bool hints[IR_INTRINSIC_COUNT] = {
    [IR_INTRINSIC_VA_END] = true, [IR_INTRINSIC_LOCALESCAPE] = true, [IR_INTRINSIC_VAR_ANNOTATION] = true,
    [IR_INTRINSIC_LIFETIME_START] = true, [IR_INTRINSIC_LIFETIME_END] = true, [IR_INTRINSIC_INVARIANT_END] = true,
    [IR_INTRINSIC_ASSUME] = true, [IR_INTRINSIC_DONOTHING] = true, [IR_INTRINSIC_SIDEEFFECT] = true,
    [IR_INTRINSIC_FAKE_USE] = true, [IR_INTRINSIC_NOALIAS_SCOPE_DECL] = true, [IR_INTRINSIC_DBG_DECLARE] = true,
    [IR_INTRINSIC_DBG_VALUE] = true, [IR_INTRINSIC_DBG_LABEL] = true, [IR_INTRINSIC_DBG_ASSIGN] = true,
  };
  // clang-format on
  return hints[which];
}

static void count_operands(DagBuilder *builder, const IrInst *inst) {
  uint32_t *use_counts = builder->use_counts;
  for (uint32_t i = 0, count = inst->operand_count; i < count; i++) use_counts[inst->operands[i]]++;
}

/* Returns false if the call makes no use of its operands. */
static bool survey_intrinsic(Dag *dag, IrValue name, const IrInst *inst) {
  DagBuilder *builder = dag->builder;
  const IrCall *call = inst->call;
  if (call->intrinsic == IR_INTRINSIC_LIFETIME_START || call->intrinsic == IR_INTRINSIC_LIFETIME_END)
    VEC_PUSH(dag->arena, &builder->lifetime_markers, name);
  if (call->intrinsic == IR_INTRINSIC_LOCALESCAPE && call->argument_count) builder->anchor = ir_arguments(inst)[0];
  builder->uses_va_start |= call->intrinsic == IR_INTRINSIC_VA_START;
  return !dag_is_only_a_hint(call->intrinsic);
}

static void survey_call(Dag *dag, IrValue name, const IrInst *inst) {
  const IrCall *call = inst->call;
  if (call->safepoint != IR_NO_SAFEPOINT) dag->maker->tracks_references = dag->source->global->strategy != IR_GC_NONE;
  if (UNLIKELY(call->tail == IR_MUST_TAIL)) dag->builder->forwards_variadic |= call->signature.type->is_variadic;
  if (call->intrinsic && !survey_intrinsic(dag, name, inst)) return;
  dag->frame.calls_returns_twice |= ir_call_has(dag->source, inst, IR_RETURNS_TWICE);
  count_operands(dag->builder, inst);
}

static void survey_phi(Dag *dag, IrValue name, const IrInst *phi) {
  DagBuilder *builder = dag->builder;
  uint32_t first = builder->inputs.count, *first_input = &builder->sources[phi->block].first_input;
  *first_input += first * !*first_input;
  VEC_RESERVE(dag->arena, &builder->inputs, phi->operand_count);
  builder->inputs.count += phi->operand_count;
  for (uint32_t i = 0, count = phi->operand_count; i < count; i++) {
    IrValue operand = phi->operands[i];
    uint32_t *outputs = &builder->sources[phi->incoming[i]].outputs;
    builder->inputs.items[first + i] = (PhiInput){name, operand, *outputs, 0};
    *outputs = first + i;
    builder->use_counts[operand]++;
    builder->hints[operand] += IR_PHI * !builder->hints[operand];
  }
}

static void survey_notable(Dag *dag, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  if (inst->op == IR_PHI) {
    survey_phi(dag, name, inst);
  } else if (ir_is_call(inst->op)) {
    survey_call(dag, name, inst);
  } else if (inst->op == IR_ZEXT || inst->op == IR_SEXT) {
    dag->builder->use_counts[inst->operands[0]]++;
    dag->builder->hints[inst->operands[0]] = inst->op;
  } else {
    count_operands(dag->builder, inst);
    if (inst->op == IR_ALLOCA) VEC_PUSH(dag->arena, &dag->builder->allocas, name);
    dag->builder->sources[inst->block].is_pad |= inst->op == IR_LANDINGPAD;
  }
}

/* Deals with the instructions that have up to two operands and nothing else of note, and lists the rest in order. It
 * has no branch but its loop's, for none could be predicted. What is not to be counted counts for value 0. */
static uint32_t survey_instructions(DagBuilder *builder, const IrValue *next_first, IrValue *notable) {
  enum { TOO_MANY = 3 };
  static const uint8_t excess[IR_OP_COUNT] = {
      [IR_PHI] = TOO_MANY,    [IR_CALL] = TOO_MANY,       [IR_INVOKE] = TOO_MANY, [IR_CALLBR] = TOO_MANY,
      [IR_ALLOCA] = TOO_MANY, [IR_LANDINGPAD] = TOO_MANY, [IR_ZEXT] = TOO_MANY,   [IR_SEXT] = TOO_MANY};
  const IrInst *insts = builder->function->insts.items;
  uint32_t *use_counts = builder->use_counts, notable_count = 0;
  for (IrValue name = *next_first++; name;) {
    const IrInst *inst = &insts[name];
    uint32_t size = inst->operand_count | excess[inst->op];
    const IrValue *operands = or_zero(inst->operands, size - 1 < TOO_MANY - 1);
    use_counts[operands[0]]++;
    use_counts[operands[size == 2]] += size == 2;
    push_if(size >= TOO_MANY, notable, &notable_count, name);
    name = either(inst->next, inst->next, *next_first);
    next_first += !inst->next;
  }
  return notable_count;
}

void dag_survey_blocks(Dag *dag) {
  DagBuilder *builder = dag->builder;
  const Flow *flow = &builder->flow;
  Arena *arena = dag->arena;
  builder->indirect_jump = dag_funnel_indirect_branches(builder->function, arena);
  if (flow->node_count != dag->source->blocks.count) builder->flow = ir_flow(dag->source, arena);
  uint32_t value_count = dag->source->insts.count, block_count = flow->reachable_count;
  builder->values = ARENA_ARRAY(arena, ValueHandle, value_count);
  builder->use_counts = ARENA_ZEROED(arena, uint32_t, value_count);
  builder->hints = ARENA_ZEROED(arena, uint8_t, value_count);
  builder->sources = ARENA_ZEROED(arena, SourceBlock, flow->node_count);

  IrValue *firsts = ARENA_ARRAY(arena, IrValue, block_count + 1);
  firsts[0] = ir_block(dag->source, 0)->first;
  for (uint32_t i = 1; i < block_count; i++) {
    IrBlockId block = flow->order[i];
    FlowEdges from = flow->predecessors[block]; /* The edges from one block lie together. */
    builder->sources[block].is_joined = from.nodes[0] != from.nodes[from.count - 1];
    firsts[i] = ir_block(dag->source, block)->first;
  }
  firsts[block_count] = 0;

  IrValue *notable = builder->values; /* Not needed for its own purpose yet. */
  uint32_t notable_count = survey_instructions(builder, firsts, notable);
  VEC_START(arena, &builder->inputs, 2 * block_count);
  VEC_PUSH(arena, &builder->inputs, (PhiInput){0});
  for (uint32_t i = 0; i < notable_count; i++) survey_notable(dag, notable[i]);
  memset(builder->values, 0, value_count * sizeof *builder->values);

  uint32_t expected_blocks = block_count + block_count / 4 + 2, expected_phis = builder->inputs.count / 2;
  VEC_START(arena, &dag->blocks, expected_blocks);
  VEC_START(arena, &dag->order, expected_blocks);
  VEC_START(arena, &dag->edges, 2 * expected_blocks);
  VEC_START(arena, &dag->phis, expected_phis);
  VEC_START(arena, &builder->open_phis, expected_phis);
  VEC_START(arena, &dag->calls, notable_count + 2);
  VEC_START(arena, &dag->globals, notable_count + 8);
  VEC_START(arena, &dag->slots, FIRST_LOCAL_SLOT + builder->allocas.count + 8);
}
