/* Writes a plan's main loops, each as one block. */
#include "opt/vector/emitter.h"

/* ---- Values ---- */

const IrType *emitter_vector_of(const LaneEmitter *emitter, const IrType *scalar, unsigned bits) {
  return lanes_type(emitter->function, scalar->kind == IR_TYPE_INTEGER ? ir_bits_type(emitter->function, bits) : scalar,
                    emitter->stage.width);
}

static IrValue resized(const LaneEmitter *emitter, Cursor at, IrValue vector, unsigned bits, IrOp extension) {
  const IrType *lane = ir_type_of(emitter->function, vector)->element;
  return lane->bits == bits ? vector : compute_resized(at, vector, emitter_vector_of(emitter, lane, bits), extension);
}

IrValue emitter_fetch(LaneEmitter *emitter, IrValue value, unsigned bits) {
  const Lane *lane = plan_lane(emitter->plan, value);
  if (lane)
    return resized(emitter, lane->is_uniform ? emitter->before : emitter->at, lane->vector, bits,
                   lane->extension == IR_SEXT ? IR_SEXT : IR_ZEXT);
  const IrType *type = emitter_vector_of(emitter, ir_type_of(emitter->function, value), bits)->element;
  uint64_t word;
  if (type->kind == IR_TYPE_INTEGER && ir_match_bits(emitter->function, value, &word))
    value = ir_integer(emitter->function, type, word);
  return lanes_splat(emitter->before, compute_resized(emitter->before, value, type, IR_ZEXT), emitter->stage.width);
}

IrValue emitter_fetch_whole(LaneEmitter *emitter, IrValue value) {
  return emitter_fetch(emitter, value, ir_type_of(emitter->function, value)->bits);
}

IrValue emitter_with_constant(LaneEmitter *emitter, IrOp op, IrValue vector, uint64_t word) {
  IrValue constant = ir_integer(emitter->function, ir_type_of(emitter->function, vector)->element, word);
  return word ? compute_binary(emitter->at, op, vector, lanes_splat(emitter->at, constant, emitter->stage.width))
              : vector;
}

/* ---- Masks ---- */

IrValue *emitter_mask_of(const LaneEmitter *emitter, IrBlockId block) {
  return &emitter->masks[emitter->plan->places[nest_end_of(emitter->plan->nest, block)]];
}

/* The lanes that a case takes to a block; or for the default's, that one takes elsewhere. 0 if there is no such case.
 */
static IrValue switch_mask(LaneEmitter *emitter, IrBlockId from, IrBlockId to) {
  const IrBlockId *successors = ir_block(emitter->function, from)->successors;
  IrInst choice = *ir_terminator(emitter->function, from);
  IrValue tested = emitter_fetch_whole(emitter, choice.operands[0]), mask = 0;
  bool is_default = successors[0] == to;
  for (uint32_t i = 1; i < choice.operand_count; i++) {
    if ((successors[i] == to) == is_default) continue;
    IrValue label = emitter_fetch_whole(emitter, choice.operands[i]);
    IrValue test = IR_INSERT(emitter->function, emitter->at.anchor, IR_ICMP,
                             emitter_vector_of(emitter, ir_bits_type(emitter->function, 1), 1), tested, label);
    ir_inst(emitter->function, test)->detail = IR_EQ;
    mask = mask ? compute_binary(emitter->at, IR_OR, mask, test) : test;
  }
  return mask;
}

/* A condition may be poison in the lanes that do not come to it. */
static IrValue edge_mask(LaneEmitter *emitter, IrBlockId from, IrBlockId to) {
  IrFunction *function = emitter->function;
  IrValue mask = *emitter_mask_of(emitter, from);
  const IrBlockId *successors = ir_block(function, from)->successors;
  IrValue all = lanes_splat(emitter->at, ir_integer(function, ir_bits_type(function, 1), 1), emitter->stage.width);
  bool is_switch = ir_terminator(function, from)->op == IR_SWITCH;
  IrValue taken = !plan_forks(emitter->plan, from) ? 0
                  : is_switch                      ? switch_mask(emitter, from, to)
                  : successors[0] == successors[1]
                      ? 0
                      : emitter_fetch_whole(emitter, ir_terminator(function, from)->operands[0]);
  if (!taken) return mask ? mask : all;
  if ((successors[0] == to) == is_switch) taken = compute_binary(emitter->at, IR_XOR, taken, all);
  return mask ? compute_selection(emitter->at, mask, taken, ir_zero(function, ir_type_of(function, mask))) : taken;
}

static void enter_block(LaneEmitter *emitter, IrBlockId block) {
  FlowEdges edges = emitter->plan->nest->flow.predecessors[block];
  IrValue mask = 0;
  for (uint32_t i = 0; !loop_always_runs(emitter->plan->loop, block) && i < edges.count; i++) {
    IrValue edge = edge_mask(emitter, edges.nodes[i], block);
    mask = mask ? compute_binary(emitter->at, IR_OR, mask, edge) : edge;
  }
  *emitter_mask_of(emitter, block) = mask;
}

static IrValue emit_choice(LaneEmitter *emitter, IrInst phi, unsigned bits) {
  IrValue chosen = emitter_fetch(emitter, phi.operands[0], bits);
  for (uint32_t i = 1; i < phi.operand_count; i++) {
    IrValue mask = edge_mask(emitter, phi.incoming[i], phi.block);
    chosen = compute_selection(emitter->at, mask, emitter_fetch(emitter, phi.operands[i], bits), chosen);
  }
  return chosen;
}

/* ---- Instructions ---- */

static IrValue emit_induction(LaneEmitter *emitter, IrValue phi, unsigned bits) {
  IrFunction *function = emitter->function;
  uint32_t width = emitter->stage.width;
  Induction induction;
  evolution_find_induction(emitter->plan->loop, phi, &induction);
  const IrType *type = ir_bits_type(function, bits);
  IrValue first = compute_resized(emitter->before, induction.first, type, IR_ZEXT), offsets[MOST_WIDTH];
  first =
      lanes_splat(emitter->before, compute_advance(emitter->before, first, induction.step, emitter->main->done), width);
  for (uint32_t lane = 0; lane < width; lane++)
    offsets[lane] = ir_integer(function, type, lane * (uint64_t)induction.step);
  first = compute_binary(emitter->before, IR_ADD, first, lanes_gather(emitter->before, offsets, width));
  IrValue vector = main_loop_add_phi(emitter->main, &emitter->stage, first);
  IrValue stride = lanes_splat(emitter->before, ir_integer(function, type, width * (uint64_t)induction.step), width);
  main_loop_complete_phi(emitter->main, vector, compute_binary(emitter->at, IR_ADD, vector, stride));
  return vector;
}

/* A field that is still in its word is extended where it is. */
static IrValue emit_resizing(LaneEmitter *emitter, Cursor at, const IrInst *inst, unsigned bits) {
  const Lane *source = plan_lane(emitter->plan, inst->operands[0]);
  unsigned own_bits = ir_type_of(emitter->function, inst->operands[0])->bits;
  bool is_in_word = source && source->bits > own_bits && bits > own_bits;
  unsigned held = MIN(is_in_word ? source->bits : own_bits, bits);
  IrValue vector = emitter_fetch(emitter, inst->operands[0], held);
  if (is_in_word && inst->op == IR_ZEXT) vector = emitter_with_constant(emitter, IR_AND, vector, low_bits(own_bits));
  if (is_in_word && inst->op == IR_SEXT)
    vector = emitter_with_constant(emitter, IR_ASHR, emitter_with_constant(emitter, IR_SHL, vector, held - own_bits),
                                   held - own_bits);
  return resized(emitter, at, vector, bits, inst->op);
}

/* For a select between a reduction and its mark. */
static IrValue emit_marking(LaneEmitter *emitter, const IrInst *select) {
  bool marks_if = loop_is_invariant(emitter->plan->loop, select->operands[1]);
  IrValue marked = emitter_with_constant(emitter, IR_XOR, emitter_fetch_whole(emitter, select->operands[0]), !marks_if);
  marked = resized(emitter, emitter->at, marked, select->type->bits, IR_SEXT);
  return compute_binary(emitter->at, IR_OR, emitter_fetch_whole(emitter, select->operands[1 + marks_if]), marked);
}

static IrValue emit_value(LaneEmitter *emitter, IrValue value, const Lane *lane) {
  IrInst inst = *ir_inst(emitter->function, value);
  Cursor at = lane->is_uniform ? emitter->before : emitter->at;
  if (inst.op == IR_LOAD) return emitter_load(emitter, lane);
  if (inst.op == IR_PHI && inst.block != emitter->plan->loop->header) return emit_choice(emitter, inst, lane->bits);
  if (inst.op == IR_PHI) return lane->vector ? lane->vector : emit_induction(emitter, value, lane->bits);
  if (inst.op == IR_TRUNC || inst.op == IR_ZEXT || inst.op == IR_SEXT)
    return emit_resizing(emitter, at, &inst, lane->bits);
  if (inst.op == IR_SELECT && lane->reduction &&
      !(plan_lane(emitter->plan, inst.operands[1]) && plan_lane(emitter->plan, inst.operands[2])))
    return emit_marking(emitter, &inst);
  uint32_t count;
  const IrValue *scalars = lanes_operands(emitter->function, &inst, &count);
  IrValue operands[MOST_LANE_OPERANDS];
  for (uint32_t i = 0; i < count; i++)
    operands[i] = ir_type_of(emitter->function, scalars[i]) == inst.type || inst.op == IR_ICMP
                      ? emitter_fetch(emitter, scalars[i], plan_operand_bits(emitter->plan, &inst, lane))
                      : emitter_fetch_whole(emitter, scalars[i]);
  return lanes_insert_like(at, value, emitter_vector_of(emitter, inst.type, lane->bits), operands);
}

static void begin_reductions(LaneEmitter *emitter) {
  Plan *plan = emitter->plan;
  for (uint32_t place = 0; place < plan->nest->body.insts.count; place++) plan->lanes[place].vector = 0;
  for (uint32_t i = 0; i < plan->reductions.count; i++) {
    Reduction *reduction = &plan->reductions.items[i];
    IrValue start =
        reduction_begin(reduction, emitter->before, emitter->main->carried.items[i].value, emitter->stage.width);
    plan_lane(plan, reduction->phi)->vector = reduction->vector =
        main_loop_add_phi(emitter->main, &emitter->stage, start);
  }
}

/* Each lane of a recurrence has what the lane before it computed. */
static void pass_to_recurrences(LaneEmitter *emitter, IrValue value) {
  uint32_t width = emitter->stage.width;
  VEC_FOR_EACH (reduction, &emitter->plan->reductions)
    if (!reduction->kind && *loop_back_value(emitter->plan->loop, reduction->phi) == value)
      plan_lane(emitter->plan, reduction->phi)->vector =
          lanes_pick(emitter->at, reduction->vector, emitter_fetch_whole(emitter, value), (int32_t)width - 1, 1, width);
}

static void end_stage(LaneEmitter *emitter) {
  Plan *plan = emitter->plan;
  MainLoop *main = emitter->main;
  VEC_FOR_EACH (reduction, &plan->reductions)
    main_loop_complete_phi(main, reduction->vector,
                           emitter_fetch_whole(emitter, *loop_back_value(plan->loop, reduction->phi)));
  if (plan->poll)
    ir_link_before(plan->function, emitter->at.anchor,
                   ir_add_copy(plan->function, ir_inst(plan->function, plan->poll)));
  main_loop_close_stage(main, &emitter->stage);
  for (uint32_t i = 0; i < plan->reductions.count; i++) {
    const Reduction *reduction = &plan->reductions.items[i];
    IrValue *value = &main->carried.items[i].value, last = ir_inst(emitter->function, reduction->vector)->operands[1];
    *value = reduction_end(reduction, main_loop_cursor(main, main->block), *value, last);
  }
  main_loop_leave_stage(main, &emitter->stage);
}

static void emit_stage(LaneEmitter *emitter, uint32_t width) {
  Plan *plan = emitter->plan;
  MainLoop *main = emitter->main;
  emitter->stage = main_loop_open_stage(main, width);
  emitter->before = main_loop_cursor(main, emitter->stage.preheader);
  emitter->at = main_loop_cursor(main, main->block);
  begin_reductions(emitter);
  const IndexVec *insts = &plan->nest->body.insts;
  for (uint32_t place = 0; place < insts->count; place++) {
    const IrInst *inst = ir_inst(emitter->function, insts->items[place]);
    Lane *lane = &plan->lanes[place];
    if (!inst->previous) enter_block(emitter, inst->block);
    if (lane->access && lane->access->is_store) {
      emitter_store(emitter, lane->access);
    } else if (lane->demanded) {
      lane->vector = emit_value(emitter, insts->items[place], lane);
      pass_to_recurrences(emitter, insts->items[place]);
    }
  }
  end_stage(emitter);
}

/* Whether the arrays are far enough apart. No safepoint comes between taking the two addresses. */
static IrValue emit_check(const MainLoop *main, const OverlapCheck *check) {
  Cursor at = main_loop_cursor(main, main->block);
  const IrType *word = ir_word_type(at.function);
  Sum difference;
  IrValue distance, count = compute_with_constant(at, IR_SUB, main->trips, 1);
  if (sum_subtract(at.function, &check->b->address.start, &check->a->address.start, &difference)) {
    distance = compute_sum(at, &difference);
  } else {
    IrValue a = compute_resized(at, compute_sum(at, &check->a->address.start), word, IR_ZEXT);
    distance =
        compute_binary(at, IR_SUB, compute_resized(at, compute_sum(at, &check->b->address.start), word, IR_ZEXT), a);
  }
  distance =
      compute_advance(at, compute_with_constant(at, IR_SUB, distance, (uint64_t)check->low), -check->low_step, count);
  IrValue span = ir_integer(at.function, word, (uint64_t)(check->high - check->low));
  IrValue is_apart =
      compute_comparison(at, IR_UGT, distance, compute_advance(at, span, check->high_step - check->low_step, count));
  /* The address of a conditional access may be poison. */
  return IR_INSERT(at.function, at.anchor, IR_FREEZE, ir_type_of(at.function, is_apart), is_apart);
}

static IrValue emit_assumption(const MainLoop *main, const Assumption *assumption) {
  Cursor at = main_loop_cursor(main, main->block);
  const IrType *type = ir_type_of(at.function, assumption->value);
  IrValue value = IR_INSERT(at.function, at.anchor, IR_FREEZE, type, assumption->value);
  return compute_comparison(at, IR_EQ, value, ir_integer(at.function, type, assumption->word));
}

void plan_emit(Plan *plan, Regions *regions) {
  MainLoop main = main_loop_plan(regions, plan->loop, &plan->exits);
  main.may_finish &= !plan->reads_ahead;
  main_loop_begin(&main, plan->epilogue_width ? plan->epilogue_width : plan->width);
  for (const Assumption *stride = plan->strides; stride < plan->strides + plan->loop->assumption_count; stride++)
    main_loop_require(&main, emit_assumption(&main, stride));
  for (uint32_t i = 0; i < plan->check_count; i++) main_loop_require(&main, emit_check(&main, &plan->checks[i]));
  nest_forget_variables(plan->nest, plan->loop, main.block);
  LaneEmitter emitter = {plan, plan->function, &main,
                         .masks = ARENA_ARRAY(plan->nest->scratch, IrValue, plan->nest->body.insts.count)};
  emit_stage(&emitter, plan->width);
  if (plan->epilogue_width) emit_stage(&emitter, plan->epilogue_width);
  main_loop_end(&main);
}
