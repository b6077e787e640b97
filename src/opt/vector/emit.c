/* Writes a plan's main loops, each as one block. */
#include "opt/vector/plan.h"

typedef struct Emitter {
  Plan *plan;
  IrFunction *function;
  MainLoop *main;
  Stage stage;
  Cursor before, at; /* In the stage's preheader, and in its body. */
  IrValue *masks;    /* By the place of a block's last instruction; 0 if every lane runs the block. */
} Emitter;

/* ---- Values ---- */

static const IrType *vector_of(const Emitter *emitter, const IrType *scalar, unsigned bits) {
  return lanes_type(emitter->function, scalar->kind == IR_TYPE_INTEGER ? ir_bits_type(emitter->function, bits) : scalar,
                    emitter->stage.width);
}

static IrValue resized(const Emitter *emitter, Cursor at, IrValue vector, unsigned bits, IrOp extension) {
  const IrType *lane = ir_type_of(emitter->function, vector)->element;
  return lane->bits == bits ? vector : compute_resized(at, vector, vector_of(emitter, lane, bits), extension);
}

/* A value in lanes of some width. Where those are wider than its own, their upper bits are of no interest. */
static IrValue fetch(Emitter *emitter, IrValue value, unsigned bits) {
  const Lane *lane = plan_lane(emitter->plan, value);
  if (lane) return resized(emitter, lane->is_uniform ? emitter->before : emitter->at, lane->vector, bits, IR_ZEXT);
  const IrType *type = vector_of(emitter, ir_type_of(emitter->function, value), bits)->element;
  uint64_t word;
  if (type->kind == IR_TYPE_INTEGER && ir_match_bits(emitter->function, value, &word))
    value = ir_integer(emitter->function, type, word);
  return lanes_splat(emitter->before, compute_resized(emitter->before, value, type, IR_ZEXT), emitter->stage.width);
}

static IrValue fetch_whole(Emitter *emitter, IrValue value) {
  return fetch(emitter, value, ir_type_of(emitter->function, value)->bits);
}

/* ---- Masks ---- */

static IrValue *mask_of(const Emitter *emitter, IrBlockId block) {
  return &emitter->masks[emitter->plan->places[nest_end_of(emitter->plan->nest, block)]];
}

/* A condition may be poison in the lanes that do not come to it. */
static IrValue edge_mask(Emitter *emitter, IrBlockId from, IrBlockId to) {
  IrFunction *function = emitter->function;
  IrValue mask = *mask_of(emitter, from);
  const IrBlockId *successors = ir_block(function, from)->successors;
  IrValue all = lanes_splat(emitter->at, ir_integer(function, ir_bits_type(function, 1), 1), emitter->stage.width);
  if (!plan_forks(emitter->plan, from) || successors[0] == successors[1]) return mask ? mask : all;
  IrValue taken = fetch_whole(emitter, ir_terminator(function, from)->operands[0]);
  if (successors[0] != to) taken = compute_binary(emitter->at, IR_XOR, taken, all);
  return mask ? compute_selection(emitter->at, mask, taken, ir_zero(function, ir_type_of(function, mask))) : taken;
}

static void enter_block(Emitter *emitter, IrBlockId block) {
  FlowEdges edges = emitter->plan->nest->flow.predecessors[block];
  IrValue mask = 0;
  for (uint32_t i = 0; !loop_always_runs(emitter->plan->loop, block) && i < edges.count; i++) {
    IrValue edge = edge_mask(emitter, edges.nodes[i], block);
    mask = mask ? compute_binary(emitter->at, IR_OR, mask, edge) : edge;
  }
  *mask_of(emitter, block) = mask;
}

static IrValue emit_choice(Emitter *emitter, IrInst phi, unsigned bits) {
  IrValue chosen = fetch(emitter, phi.operands[0], bits);
  for (uint32_t i = 1; i < phi.operand_count; i++) {
    IrValue mask = edge_mask(emitter, phi.incoming[i], phi.block);
    chosen = compute_selection(emitter->at, mask, fetch(emitter, phi.operands[i], bits), chosen);
  }
  return chosen;
}

/* ---- Memory ---- */

static IrValue address_of_lane(Emitter *emitter, const Access *access, uint32_t lane) {
  Sum start = access->address.start;
  start.offset = 0;
  IrValue base =
      compute_advance(emitter->at, compute_sum(emitter->before, &start), access->address.step, emitter->stage.index);
  return ir_insert_constant_offset(emitter->function, emitter->at.anchor, base,
                                   access->address.start.offset + lane * access->address.step);
}

/* Loads unless there is a value to store. */
static IrValue insert_access(Emitter *emitter, Cursor at, const Access *access, const IrType *type, IrValue address,
                             IrValue stored) {
  IrFunction *function = emitter->function;
  IrInst scalar = *ir_inst(function, access->inst);
  /* What a conditional load says of its address holds only where it runs. */
  bool is_trusted = loop_always_runs(emitter->plan->loop, scalar.block);
  unsigned log_alignment = is_trusted ? MIN(scalar.log_alignment, lowest_bit(access->type->size)) : 0;
  IrValue made = stored ? ir_insert_store(function, at.anchor, address, stored, log_alignment)
                        : ir_insert_load(function, at.anchor, type, address, log_alignment);
  ir_inst(function, made)->debug_location = scalar.debug_location;
  return made;
}

static IrValue in_memory_order(Emitter *emitter, const Access *access, IrValue vector) {
  uint32_t width = emitter->stage.width;
  return access->address.step < 0 ? lanes_pick(emitter->at, vector, 0, (int32_t)width - 1, -1, width) : vector;
}

static IrValue access_contiguous(Emitter *emitter, const Access *access, IrValue stored) {
  IrFunction *function = emitter->function;
  const IrType *type = vector_of(emitter, access->type, access->type->bits);
  IrValue address = address_of_lane(emitter, access, access->address.step < 0 ? emitter->stage.width - 1 : 0), made;
  if (stored) stored = in_memory_order(emitter, access, stored);
  if (access->is_masked) {
    IrValue mask = in_memory_order(emitter, access, *mask_of(emitter, ir_inst(function, access->inst)->block));
    made = stored ? IR_INSERT_INTRINSIC(function, emitter->at.anchor, IR_INTRINSIC_MASKED_STORE, ir_void_type(function),
                                        stored, address, mask)
                  : IR_INSERT_INTRINSIC(function, emitter->at.anchor, IR_INTRINSIC_MASKED_LOAD, type, address, mask,
                                        ir_zero(function, type));
  } else {
    made = insert_access(emitter, emitter->at, access, type, address, stored);
  }
  return stored ? 0 : in_memory_order(emitter, access, made);
}

static IrValue load_uniform(Emitter *emitter, const Access *access, bool is_hoisted) {
  IrFunction *function = emitter->function;
  Cursor at = is_hoisted ? emitter->before : emitter->at;
  IrValue address = compute_sum(emitter->before, &access->address.start);
  if (access->is_masked) {
    IrValue mask = *mask_of(emitter, ir_inst(function, access->inst)->block);
    IrValue is_wanted =
        IR_INSERT_INTRINSIC(function, at.anchor, IR_INTRINSIC_REDUCE_OR, ir_bits_type(function, 1), mask);
    address = compute_selection(at, is_wanted, address, ir_insert_alloca(function, access->type));
  }
  return lanes_splat(at, insert_access(emitter, at, access, access->type, address, 0), emitter->stage.width);
}

static IrValue table_address(Emitter *emitter, IrValue gep, uint32_t operand, IrValue indices, uint32_t lane) {
  IrValue index = ir_insert_get_member(emitter->function, emitter->at.anchor, indices, lane);
  IrValue address = ir_add_copy(emitter->function, ir_inst(emitter->function, gep));
  ir_inst(emitter->function, address)->operands[operand] = index;
  ir_link_before(emitter->function, emitter->at.anchor, address);
  return address;
}

static IrValue access_each_lane(Emitter *emitter, const Access *access, IrValue stored) {
  IrValue gep = ir_inst(emitter->function, access->inst)->operands[0], loaded[MOST_WIDTH];
  uint32_t operand = access->form == ACCESS_INDEXED ? plan_table_index(emitter->plan, gep) : 0;
  IrValue indices = operand ? fetch_whole(emitter, ir_inst(emitter->function, gep)->operands[operand]) : 0;
  for (uint32_t lane = 0; lane < emitter->stage.width; lane++) {
    IrValue address =
        operand ? table_address(emitter, gep, operand, indices, lane) : address_of_lane(emitter, access, lane);
    IrValue scalar = stored ? ir_insert_get_member(emitter->function, emitter->at.anchor, stored, lane) : 0;
    loaded[lane] = insert_access(emitter, emitter->at, access, access->type, address, scalar);
  }
  return stored ? 0 : lanes_gather(emitter->at, loaded, emitter->stage.width);
}

static uint32_t count_fields(const Access *access) {
  return (uint32_t)((uint64_t)access->address.step / access->type->size);
}

static IrValue with_constant(Emitter *emitter, IrOp op, IrValue vector, uint64_t word) {
  IrValue constant = ir_integer(emitter->function, ir_type_of(emitter->function, vector)->element, word);
  return word ? compute_binary(emitter->at, op, vector, lanes_splat(emitter->at, constant, emitter->stage.width))
              : vector;
}

static IrValue load_field(Emitter *emitter, const Access *access) {
  Access *first = access->partner;
  uint32_t count = count_fields(first), width = emitter->stage.width, bits = first->type->bits, field = 0;
  const IrType *type = first->is_in_word ? vector_of(emitter, first->type, count * bits)
                                         : lanes_type(emitter->function, first->type, count * width);
  if (access->place == emitter->plan->places[access->inst])
    first->whole = insert_access(emitter, emitter->at, first, type, address_of_lane(emitter, first, 0), 0);
  while (first->fields[field] != access) field++;
  if (first->is_in_word) return with_constant(emitter, IR_LSHR, first->whole, (uint64_t)field * bits);
  return lanes_pick(emitter->at, first->whole, 0, (int32_t)field, (int32_t)count, width);
}

static void store_words(Emitter *emitter, const Access *first) {
  uint32_t count = count_fields(first), bits = first->type->bits;
  IrValue words = 0;
  for (uint32_t i = 0; i < count; i++) {
    IrValue field = fetch(emitter, ir_inst(emitter->function, first->fields[i]->inst)->operands[1], count * bits);
    field = with_constant(emitter, IR_AND, field, i + 1 < count ? low_bits(bits) : 0);
    field = with_constant(emitter, IR_SHL, field, (uint64_t)i * bits);
    words = words ? compute_binary(emitter->at, IR_OR, words, field) : field;
  }
  insert_access(emitter, emitter->at, first, NULL, address_of_lane(emitter, first, 0), words);
}

static void store_fields(Emitter *emitter, const Access *first) {
  uint32_t count = count_fields(first), width = emitter->stage.width;
  IrValue parts[MOST_FIELDS] = {0};
  for (uint32_t i = 0; i < count; i++)
    parts[i] = fetch_whole(emitter, ir_inst(emitter->function, first->fields[i]->inst)->operands[1]);
  if (count > 2) {
    parts[0] = lanes_pick(emitter->at, parts[0], parts[1], 0, 1, 2 * width);
    parts[1] = lanes_pick(emitter->at, parts[2], parts[3], 0, 1, 2 * width);
  }
  int32_t *lanes = ARENA_ARRAY(emitter->function->arena, int32_t, count * width);
  for (uint32_t i = 0; i < count * width; i++) lanes[i] = (int32_t)(i % count * width + i / count);
  IrValue whole = lanes_shuffle(emitter->at, parts[0], parts[1], lanes, count * width);
  insert_access(emitter, emitter->at, first, NULL, address_of_lane(emitter, first, 0), whole);
}

static void emit_store(Emitter *emitter, const Access *access) {
  IrInst store = *ir_inst(emitter->function, access->inst);
  if (access->place != emitter->plan->places[access->inst]) return;
  if (access->form == ACCESS_INTERLEAVED) {
    (access->is_in_word ? store_words : store_fields)(emitter, access->partner);
    return;
  }
  IrValue stored = fetch_whole(emitter, store.operands[1]);
  if (access->partner) {
    IrValue other = fetch_whole(emitter, ir_inst(emitter->function, access->partner->inst)->operands[1]);
    stored = compute_selection(emitter->at, *mask_of(emitter, store.block), stored, other);
  }
  (access->form == ACCESS_CONTIGUOUS ? access_contiguous : access_each_lane)(emitter, access, stored);
}

static IrValue emit_load(Emitter *emitter, const Lane *lane) {
  switch (lane->access->form) {
  case ACCESS_UNIFORM: return load_uniform(emitter, lane->access, lane->is_uniform);
  case ACCESS_CONTIGUOUS: return access_contiguous(emitter, lane->access, 0);
  case ACCESS_INTERLEAVED: return load_field(emitter, lane->access);
  default: return access_each_lane(emitter, lane->access, 0);
  }
}

/* ---- Instructions ---- */

static IrValue emit_induction(Emitter *emitter, IrValue phi, unsigned bits) {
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
static IrValue emit_resizing(Emitter *emitter, Cursor at, const IrInst *inst, unsigned bits) {
  const Lane *source = plan_lane(emitter->plan, inst->operands[0]);
  unsigned own_bits = ir_type_of(emitter->function, inst->operands[0])->bits;
  bool is_in_word = source && source->bits > own_bits && bits > own_bits;
  unsigned held = MIN(is_in_word ? source->bits : own_bits, bits);
  IrValue vector = fetch(emitter, inst->operands[0], held);
  if (is_in_word && inst->op == IR_ZEXT) vector = with_constant(emitter, IR_AND, vector, low_bits(own_bits));
  if (is_in_word && inst->op == IR_SEXT)
    vector = with_constant(emitter, IR_ASHR, with_constant(emitter, IR_SHL, vector, held - own_bits), held - own_bits);
  return resized(emitter, at, vector, bits, inst->op);
}

static IrValue emit_value(Emitter *emitter, IrValue value, const Lane *lane) {
  IrInst inst = *ir_inst(emitter->function, value);
  Cursor at = lane->is_uniform ? emitter->before : emitter->at;
  if (inst.op == IR_LOAD) return emit_load(emitter, lane);
  if (inst.op == IR_PHI && inst.block != emitter->plan->loop->header) return emit_choice(emitter, inst, lane->bits);
  if (inst.op == IR_PHI) return lane->vector ? lane->vector : emit_induction(emitter, value, lane->bits);
  if (inst.op == IR_TRUNC || inst.op == IR_ZEXT || inst.op == IR_SEXT)
    return emit_resizing(emitter, at, &inst, lane->bits);
  uint32_t count;
  const IrValue *scalars = lanes_operands(emitter->function, &inst, &count);
  IrValue operands[MOST_LANE_OPERANDS];
  for (uint32_t i = 0; i < count; i++)
    operands[i] = ir_type_of(emitter->function, scalars[i]) == inst.type ? fetch(emitter, scalars[i], lane->bits)
                                                                         : fetch_whole(emitter, scalars[i]);
  return lanes_insert_like(at, value, vector_of(emitter, inst.type, lane->bits), operands);
}

/* A first value may be poison, and then one lane's mark must still count. */
static void begin_reductions(Emitter *emitter) {
  Plan *plan = emitter->plan;
  for (uint32_t place = 0; place < plan->nest->body.insts.count; place++) plan->lanes[place].vector = 0;
  for (uint32_t i = 0; i < plan->reductions.count; i++) {
    Reduction *reduction = &plan->reductions.items[i];
    IrValue *first = &emitter->main->carried.items[i].value;
    if (reduction->mark)
      *first = IR_INSERT(emitter->function, emitter->before.anchor, IR_FREEZE, ir_type_of(emitter->function, *first),
                         *first);
    IrValue start = reduction_begin(reduction, emitter->before, *first, emitter->stage.width);
    plan_lane(plan, reduction->phi)->vector = reduction->vector =
        main_loop_add_phi(emitter->main, &emitter->stage, start);
  }
}

/* Each lane of a recurrence has what the lane before it computed. */
static void pass_to_recurrences(Emitter *emitter, IrValue value) {
  uint32_t width = emitter->stage.width;
  VEC_FOR_EACH (reduction, &emitter->plan->reductions)
    if (!reduction->kind && *loop_back_value(emitter->plan->loop, reduction->phi) == value)
      plan_lane(emitter->plan, reduction->phi)->vector =
          lanes_pick(emitter->at, reduction->vector, fetch_whole(emitter, value), (int32_t)width - 1, 1, width);
}

static void end_stage(Emitter *emitter) {
  Plan *plan = emitter->plan;
  MainLoop *main = emitter->main;
  VEC_FOR_EACH (reduction, &plan->reductions)
    main_loop_complete_phi(main, reduction->vector, fetch_whole(emitter, *loop_back_value(plan->loop, reduction->phi)));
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

static void emit_stage(Emitter *emitter, uint32_t width) {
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
      emit_store(emitter, lane->access);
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
  Emitter emitter = {plan, plan->function, &main,
                     .masks = ARENA_ARRAY(plan->nest->scratch, IrValue, plan->nest->body.insts.count)};
  emit_stage(&emitter, plan->width);
  if (plan->epilogue_width) emit_stage(&emitter, plan->epilogue_width);
  main_loop_end(&main);
}
