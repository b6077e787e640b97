/* Writes the loads and stores of a main loop, each in the form that accesses.c chose. */
#include "opt/vector/emitter.h"

static IrValue address_of_lane(LaneEmitter *emitter, const Access *access, uint32_t lane) {
  Sum start = access->address.start;
  start.offset = 0;
  IrValue base =
      compute_advance(emitter->at, compute_sum(emitter->before, &start), access->address.step, emitter->stage.index);
  return ir_insert_constant_offset(emitter->function, emitter->at.anchor, base,
                                   access->address.start.offset + lane * access->address.step);
}

/* Loads unless there is a value to store. */
static IrValue insert_access(LaneEmitter *emitter, Cursor at, const Access *access, const IrType *type, IrValue address,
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

static IrValue in_memory_order(LaneEmitter *emitter, const Access *access, IrValue vector) {
  uint32_t width = emitter->stage.width;
  return access->address.step < 0 ? lanes_pick(emitter->at, vector, 0, (int32_t)width - 1, -1, width) : vector;
}

static IrValue access_contiguous(LaneEmitter *emitter, const Access *access, IrValue stored) {
  IrFunction *function = emitter->function;
  const IrType *type = emitter_vector_of(emitter, access->type, access->type->bits);
  IrValue address = address_of_lane(emitter, access, access->address.step < 0 ? emitter->stage.width - 1 : 0), made;
  if (stored) stored = in_memory_order(emitter, access, stored);
  if (access->is_masked) {
    IrValue mask = in_memory_order(emitter, access, *emitter_mask_of(emitter, ir_inst(function, access->inst)->block));
    made = stored ? IR_INSERT_INTRINSIC(function, emitter->at.anchor, IR_INTRINSIC_MASKED_STORE, ir_void_type(function),
                                        stored, address, mask)
                  : IR_INSERT_INTRINSIC(function, emitter->at.anchor, IR_INTRINSIC_MASKED_LOAD, type, address, mask,
                                        ir_zero(function, type));
  } else {
    made = insert_access(emitter, emitter->at, access, type, address, stored);
  }
  return stored ? 0 : in_memory_order(emitter, access, made);
}

static IrValue load_uniform(LaneEmitter *emitter, const Access *access, bool is_hoisted) {
  IrFunction *function = emitter->function;
  Cursor at = is_hoisted ? emitter->before : emitter->at;
  IrValue address = compute_sum(emitter->before, &access->address.start);
  if (access->is_masked) {
    IrValue mask = *emitter_mask_of(emitter, ir_inst(function, access->inst)->block);
    IrValue is_wanted =
        IR_INSERT_INTRINSIC(function, at.anchor, IR_INTRINSIC_REDUCE_OR, ir_bits_type(function, 1), mask);
    address = compute_selection(at, is_wanted, address, ir_insert_alloca(function, access->type));
  }
  return lanes_splat(at, insert_access(emitter, at, access, access->type, address, 0), emitter->stage.width);
}

static IrValue table_address(LaneEmitter *emitter, IrValue gep, uint32_t operand, IrValue indices, uint32_t lane) {
  IrValue index = ir_insert_get_member(emitter->function, emitter->at.anchor, indices, lane);
  IrValue address = ir_add_copy(emitter->function, ir_inst(emitter->function, gep));
  ir_inst(emitter->function, address)->operands[operand] = index;
  ir_link_before(emitter->function, emitter->at.anchor, address);
  return address;
}

static IrValue access_each_lane(LaneEmitter *emitter, const Access *access, IrValue stored) {
  IrValue gep = ir_inst(emitter->function, access->inst)->operands[0], loaded[MOST_WIDTH];
  uint32_t operand = access->form == ACCESS_INDEXED ? plan_table_index(emitter->plan, gep) : 0;
  IrValue indices = operand ? emitter_fetch_whole(emitter, ir_inst(emitter->function, gep)->operands[operand]) : 0;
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

static IrValue load_structures(LaneEmitter *emitter, const Access *first) {
  uint32_t width = emitter->stage.width;
  const IrType *type = first->word_bits ? emitter_vector_of(emitter, first->type, first->word_bits)
                                        : lanes_type(emitter->function, first->type, count_fields(first) * width);
  if (first->word_bits <= 8 * first->address.step)
    return insert_access(emitter, emitter->at, first, type, address_of_lane(emitter, first, 0), 0);
  IrValue words[MOST_WIDTH];
  for (uint32_t lane = 0; lane < width; lane++)
    words[lane] = insert_access(emitter, emitter->at, first, type->element, address_of_lane(emitter, first, lane), 0);
  return lanes_gather(emitter->at, words, width);
}

static IrValue load_field(LaneEmitter *emitter, const Access *access) {
  Access *first = access->partner;
  uint32_t field = 0;
  if (access->place == emitter->plan->places[access->inst]) first->whole = load_structures(emitter, first);
  while (first->fields[field] != access) field++;
  if (first->word_bits)
    return emitter_with_constant(emitter, IR_LSHR, first->whole, (uint64_t)field * first->type->bits);
  return lanes_pick(emitter->at, first->whole, 0, (int32_t)field, (int32_t)count_fields(first), emitter->stage.width);
}

static void store_words(LaneEmitter *emitter, const Access *first) {
  uint32_t count = count_fields(first), bits = first->type->bits;
  IrValue words = 0;
  for (uint32_t i = 0; i < count; i++) {
    IrValue field =
        emitter_fetch(emitter, ir_inst(emitter->function, first->fields[i]->inst)->operands[1], count * bits);
    field = emitter_with_constant(emitter, IR_AND, field, i + 1 < count ? low_bits(bits) : 0);
    field = emitter_with_constant(emitter, IR_SHL, field, (uint64_t)i * bits);
    words = words ? compute_binary(emitter->at, IR_OR, words, field) : field;
  }
  insert_access(emitter, emitter->at, first, NULL, address_of_lane(emitter, first, 0), words);
}

static void store_fields(LaneEmitter *emitter, const Access *first) {
  uint32_t count = count_fields(first), width = emitter->stage.width;
  IrValue parts[MOST_FIELDS] = {0};
  for (uint32_t i = 0; i < count; i++)
    parts[i] = emitter_fetch_whole(emitter, ir_inst(emitter->function, first->fields[i]->inst)->operands[1]);
  if (count > 2) {
    parts[0] = lanes_pick(emitter->at, parts[0], parts[1], 0, 1, 2 * width);
    parts[1] = lanes_pick(emitter->at, parts[2], parts[3], 0, 1, 2 * width);
  }
  int32_t *lanes = ARENA_ARRAY(emitter->function->arena, int32_t, count * width);
  for (uint32_t i = 0; i < count * width; i++) lanes[i] = (int32_t)(i % count * width + i / count);
  IrValue whole = lanes_shuffle(emitter->at, parts[0], parts[1], lanes, count * width);
  insert_access(emitter, emitter->at, first, NULL, address_of_lane(emitter, first, 0), whole);
}

void emitter_store(LaneEmitter *emitter, const Access *access) {
  IrInst store = *ir_inst(emitter->function, access->inst);
  if (access->place != emitter->plan->places[access->inst]) return;
  if (access->form == ACCESS_INTERLEAVED) {
    (access->word_bits ? store_words : store_fields)(emitter, access->partner);
    return;
  }
  IrValue stored = emitter_fetch_whole(emitter, store.operands[1]);
  if (access->partner) {
    IrValue other = emitter_fetch_whole(emitter, ir_inst(emitter->function, access->partner->inst)->operands[1]);
    stored = compute_selection(emitter->at, *emitter_mask_of(emitter, store.block), stored, other);
  }
  (access->form == ACCESS_CONTIGUOUS ? access_contiguous : access_each_lane)(emitter, access, stored);
}

IrValue emitter_load(LaneEmitter *emitter, const Lane *lane) {
  switch (lane->access->form) {
  case ACCESS_UNIFORM: return load_uniform(emitter, lane->access, lane->is_uniform);
  case ACCESS_CONTIGUOUS: return access_contiguous(emitter, lane->access, 0);
  case ACCESS_INTERLEAVED: return load_field(emitter, lane->access);
  default: return access_each_lane(emitter, lane->access, 0);
  }
}
