/* A coroutine's frame: its layout, and the code that reads and writes it.
 *
 * A value is stored where it is defined, and loaded at the entrances where it is live. So nothing touches the frame
 * once the coroutine has said that it is suspended, when another thread may have it, nor after it has been freed. */
#include "lower/coroutines/splitter.h"
#include "support/pairs.h"
#include "support/sort.h"

/* ---- Layout ---- */

static uint64_t reserve(Splitter *splitter, uint64_t size, uint32_t alignment) {
  uint64_t offset = align_up(splitter->size, alignment);
  splitter->size = offset + size;
  splitter->alignment = MAX(splitter->alignment, alignment);
  return offset;
}

static uint32_t possible_alignment(const Splitter *splitter, uint32_t wanted) {
  return MAX(MIN(wanted, splitter->given_alignment), 1);
}

static uint32_t alignment_of(const Splitter *splitter, IrValue value) {
  return possible_alignment(splitter, ir_type_of(splitter->function, value)->alignment);
}

static bool is_realigned(const Splitter *splitter, const Local *local) {
  return local->alignment > splitter->given_alignment && local->address != splitter->promise;
}

/* The most aligned come first, so that there are few gaps. Locals are numbered before spills. */
void split_lay_out_frame(Splitter *splitter) {
  uint32_t local_count = splitter->locals.count, count = 0;
  uint64_t *order = ARENA_ARRAY(splitter->scratch, uint64_t, local_count + splitter->spills.count);
  reserve(splitter, COROUTINE_RAMP * splitter->pointer->size, splitter->pointer->alignment);
  for (uint32_t i = 0; i < local_count; i++) {
    Local *local = &splitter->locals.items[i];
    if (local->address == splitter->promise)
      local->offset = reserve(splitter, local->size, local->alignment);
    else if (local->is_in_frame)
      order[count++] = sort_word(~local->alignment, i);
  }
  for (uint32_t i = 0; i < splitter->spills.count; i++)
    order[count++] = sort_word(~alignment_of(splitter, splitter->spills.items[i].value), local_count + i);
  sort_words(splitter->scratch, order, count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t index = (uint32_t)order[i];
    if (index < local_count) {
      Local *local = &splitter->locals.items[index];
      uint32_t slack = is_realigned(splitter, local) ? local->alignment - splitter->given_alignment : 0;
      local->offset = reserve(splitter, MAX(local->size, 1) + slack, possible_alignment(splitter, local->alignment));
    } else {
      Spill *spill = &splitter->spills.items[index - local_count];
      spill->offset =
          reserve(splitter, ir_type_of(splitter->function, spill->value)->size, alignment_of(splitter, spill->value));
    }
  }
  const IrType *index = ir_type_of(splitter->function, splitter->index);
  splitter->index_offset = reserve(splitter, index->size, alignment_of(splitter, splitter->index));
  splitter->size = align_up(splitter->size, splitter->alignment);
  if (splitter->size > INT32_MAX)
    split_reject(splitter->function, splitter->id, "the coroutine's frame is too large: the limit is 2 GiB");
}

/* ---- Accesses ---- */

static IrValue address_of(const Splitter *splitter, IrValue anchor, uint64_t offset) {
  return ir_insert_constant_offset(splitter->function, anchor, splitter->frame, (int64_t)offset);
}

static void store(const Splitter *splitter, IrValue anchor, uint64_t offset, IrValue value) {
  ir_insert_store(splitter->function, anchor, address_of(splitter, anchor, offset), value,
                  highest_bit(alignment_of(splitter, value)));
}

static IrValue load(const Splitter *splitter, IrValue anchor, uint64_t offset, IrValue like) {
  return ir_insert_load(splitter->function, anchor, ir_type_of(splitter->function, like),
                        address_of(splitter, anchor, offset), highest_bit(alignment_of(splitter, like)));
}

static void store_state(const Splitter *splitter, IrValue anchor, uint32_t index, bool is_done) {
  IrFunction *function = splitter->function;
  if (is_done)
    store(splitter, anchor, COROUTINE_RESUME * splitter->pointer->size, ir_zero(function, splitter->pointer));
  if (splitter->suspensions.count > 1 && index != UINT32_MAX)
    store(splitter, anchor, splitter->index_offset, ir_integer(function, ir_type_of(function, splitter->index), index));
}

static void keep_state(Splitter *splitter, IrValue ramp_anchor) {
  IrFunction *function = splitter->function;
  for (CoroutinePart part = 0; part < COROUTINE_RAMP; part++) {
    const IrConstant *address =
        ir_constant_address(function->arena, splitter->pointer, splitter->coroutine->parts[part], 0);
    store(splitter, ramp_anchor, part * splitter->pointer->size, ir_add_constant(function, address));
  }
  uint32_t final = UINT32_MAX;
  for (uint32_t i = 0; i < splitter->suspensions.count; i++) {
    const Suspension *suspension = &splitter->suspensions.items[i];
    if (suspension->is_final) final = i;
    if (ir_inst(function, suspension->save)->op != IR_NOP)
      store_state(splitter, suspension->save, i, suspension->is_final);
  }
  VEC_FOR_EACH (end, &splitter->unwinding_ends)
    if (ir_inst(function, *end)->op != IR_NOP && ir_inst(function, *end)->op != IR_UNREACHABLE)
      store_state(splitter, *end, final, true);
  IrInst *choice = ir_inst(function, ir_block(function, splitter->dispatch)->last);
  IrValue *operands = choice->operands;
  if (!choice->operand_count) return;
  operands[0] = choice->operand_count > 1 ? load(splitter, ir_block(function, splitter->dispatch)->last,
                                                 splitter->index_offset, splitter->index)
                                          : ir_zero(function, ir_type_of(function, splitter->index));
}

/* ---- Values that have several definitions ---- */

typedef struct Variables {
  IrValue *of;       /* For each value that there was, the alloca that stands for it; or 0. */
  uint64_t *offsets; /* Or, of a local, its place in the frame; or 0. */
  uint32_t count;
  IndexVec allocas;
} Variables;

static IrValue add_variable(const Splitter *splitter, Variables *variables, IrValue value) {
  IrValue alloca = variables->of[value] = ir_insert_alloca(splitter->function, ir_type_of(splitter->function, value));
  VEC_PUSH(splitter->scratch, &variables->allocas, alloca);
  return alloca;
}

static void assign(IrFunction *function, IrValue anchor, IrValue variable, IrValue value) {
  ir_insert_store(function, anchor, variable, value, ir_inst(function, variable)->log_alignment);
}

static IrValue read_at(const Splitter *splitter, const Variables *variables, IrValue value, IrValue anchor) {
  IrFunction *function = splitter->function;
  IrValue variable = variables->of[value];
  if (!variable) return address_of(splitter, anchor, variables->offsets[value]);
  return ir_insert_load(function, anchor, ir_type_of(function, value), variable,
                        ir_inst(function, variable)->log_alignment);
}

static void rewrite_uses(const Splitter *splitter, const Variables *variables) {
  IrFunction *function = splitter->function;
  PairMap reads = {0}; /* For phis, by the value and the block that it comes from. */
  for (IrValue user = 1; user < variables->count; user++)
    for (uint32_t i = 0; i < ir_inst(function, user)->operand_count; i++) {
      IrValue value = ir_inst(function, user)->operands[i];
      if (value >= variables->count || !(variables->of[value] || variables->offsets[value])) continue;
      IrValue reader = split_reader(function, user, i), own = TABLE_ABSENT;
      IrValue *known =
          reader == user ? &own : pair_map_enter(&reads, splitter->scratch, value, ir_inst(function, reader)->block);
      if (*known == TABLE_ABSENT) *known = read_at(splitter, variables, value, reader);
      ir_inst(function, user)->operands[i] = *known;
    }
}

/* The first place where a value is known and there is a frame. */
static IrValue after_definition(const Splitter *splitter, IrValue value, IrValue ramp_anchor) {
  const IrFunction *function = splitter->function;
  const IrInst *inst = ir_inst(function, value);
  if (inst->op == IR_ARGUMENT || !split_has_frame(splitter, inst->block)) return ramp_anchor;
  if (inst->op == IR_PHI) return ir_block_start(function, inst->block);
  return inst->next ? inst->next : ir_block_start(function, ir_block(function, inst->block)->successors[0]);
}

static void keep_spills(Splitter *splitter, Variables *variables, IrValue ramp_anchor) {
  IrFunction *function = splitter->function;
  VEC_FOR_EACH (spill, &splitter->spills) {
    IrValue anchor = after_definition(splitter, spill->value, ramp_anchor);
    store(splitter, anchor, spill->offset, spill->value);
    if (splitter->part == COROUTINE_RAMP) continue;
    IrValue variable = add_variable(splitter, variables, spill->value);
    assign(function, anchor, variable, spill->value);
    VEC_FOR_EACH (entrance, &spill->entrances) {
      IrValue end = ir_block(function, *entrance)->last;
      assign(function, end, variable, load(splitter, end, spill->offset, spill->value));
    }
  }
}

/* ---- Locals ---- */

static IrValue locate(const Splitter *splitter, const Local *local, IrValue anchor) {
  IrFunction *function = splitter->function;
  IrValue address = address_of(splitter, anchor, local->offset);
  if (!is_realigned(splitter, local)) return address;
  const IrType *word = ir_word_type(function);
  IrValue bits = IR_INSERT(function, anchor, IR_PTRTOINT, word, address);
  IrValue negated = IR_INSERT(function, anchor, IR_SUB, word, ir_zero(function, word), bits);
  IrValue gap = IR_INSERT(function, anchor, IR_AND, word, negated, ir_integer(function, word, local->alignment - 1));
  return ir_insert_offset(function, anchor, address, gap);
}

/* One that the ramp uses before there is a frame starts on the stack, and moves. */
static void move_local(Splitter *splitter, const Local *local, Variables *variables, IrValue ramp_anchor) {
  IrFunction *function = splitter->function;
  IrValue anchor = splitter->part == COROUTINE_RAMP ? ramp_anchor : ir_block(function, splitter->dispatch)->last;
  IrValue address = locate(splitter, local, anchor);
  if (splitter->part != COROUTINE_RAMP || !local->is_used_early) {
    splitter->replacements[local->address] = address; /* For debuggers: each use computes its own, if that is cheap. */
    if (!is_realigned(splitter, local)) variables->offsets[local->address] = local->offset;
    return;
  }
  if (ir_inst(function, local->address)->op == IR_ALLOCA)
    ir_move_before(function, ir_block(function, 0)->first, local->address);
  IrValue variable = add_variable(splitter, variables, local->address);
  assign(function, ir_block(function, 0)->last, variable, local->address);
  assign(function, anchor, variable, address);
  ir_insert_bulk_access(function, anchor, IR_INTRINSIC_MEMCPY, address, local->address,
                        ir_integer(function, ir_word_type(function), local->size));
}

static void remove_markers(const Splitter *splitter, const bool *is_in_frame) {
  IrFunction *function = splitter->function;
  for (IrValue value = 1; value < function->insts.count; value++) {
    IrIntrinsic intrinsic = ir_intrinsic_of(ir_inst(function, value));
    if (intrinsic != IR_INTRINSIC_LIFETIME_START && intrinsic != IR_INTRINSIC_LIFETIME_END) continue;
    IrValue address = ir_arguments(ir_inst(function, value))[0];
    if (is_in_frame[address] || ir_inst(function, address)->op != IR_ALLOCA) ir_remove(function, value);
  }
}

IndexVec split_use_frame(Splitter *splitter) {
  IrFunction *function = splitter->function;
  Variables variables = {.of = ARENA_ZEROED(splitter->scratch, IrValue, function->insts.count),
                         .offsets = ARENA_ZEROED(splitter->scratch, uint64_t, function->insts.count),
                         .count = function->insts.count};
  bool *is_in_frame = ARENA_ZEROED(splitter->scratch, bool, function->insts.count);
  VEC_FOR_EACH (local, &splitter->locals) is_in_frame[local->address] = local->is_in_frame;
  remove_markers(splitter, is_in_frame);
  IrValue ramp_anchor = ir_block(function, splitter->framed)->first;
  VEC_FOR_EACH (local, &splitter->locals)
    if (local->is_in_frame) move_local(splitter, local, &variables, ramp_anchor);
  keep_spills(splitter, &variables, ramp_anchor);
  rewrite_uses(splitter, &variables);
  keep_state(splitter, ramp_anchor);
  return variables.allocas;
}
