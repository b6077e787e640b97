#include "dag/call/large.h"

#include "ir/print/print.h"

enum {
  MOST_REGISTERS = 32, /* That any convention has for arguments of one type. */
  /* Elements are left out this many at a time, so that what follows them keeps its alignment. */
  GRANULE = 16,
  MOST_PARTS = 1 << 18, /* Of an abridged value. */
  MOST_STACK_BYTES = 1 << 30,
};

/* One step of carrying a value between memory and its parts: a member, or a loop over the steps that follow. */
typedef struct Step {
  const IrType *member; /* NULL for a loop. */
  uint64_t offset;      /* In memory, on the first trip of each loop around it. */
  uint32_t first_part, part_count;
  uint32_t first_piece, piece_count; /* In `stacked`. It has none if any is in a register. */
  uint32_t gap, body_end;            /* Of a loop. */
} Step;

/* Where elements were left out: after the one that a loop's body describes. */
typedef struct Gap {
  uint64_t trips, left_out, size;
  uint32_t end_of_previous, end; /* In parts: of the element before that one, and of that one. */
  uint32_t stack_stride;
} Gap;

typedef struct LargeArgument {
  IrValue name;
  uint32_t first_step, end_step;
} LargeArgument;

typedef struct LargeArguments {
  VEC(LargeArgument) arguments;
  VEC(Step) steps;
  VEC(Gap) gaps; /* In the order of their ends. */
  VEC(AbiPiece) stacked;
  Table counts; /* Of the members so far, by the bytes of their type's address. */
} LargeArguments;

/* ---- Abridging ---- */

typedef struct Abridger {
  Dag *dag;
  Passing *passing;
  AbiPart part;
  uint32_t first_part;
} Abridger;

static bool abridge(Abridger *abridger, const IrType *type, uint64_t offset, uint64_t count);

static bool add_member(Abridger *abridger, const IrType *type, uint64_t offset) {
  Dag *dag = abridger->dag;
  Passing *passing = abridger->passing;
  Step step = {.member = type, .offset = offset, .first_part = passing->parts.count};
  abi_describe_member(dag, passing, abridger->part, type);
  step.part_count = passing->parts.count - step.first_part;
  if (passing->parts.count - abridger->first_part > MOST_PARTS)
    dag_reject(dag, "an argument of type %s is too large and irregular to pass by value",
               ir_type_name(dag->arena, abridger->part.whole));
  VEC_PUSH(dag->arena, &passing->large->steps, step);
  String key = {arena_copy(dag->arena, (const void *)&type, sizeof(const IrType *)), sizeof(const IrType *)};
  uint32_t *count = table_enter(&passing->large->counts, dag->arena, key);
  *count = *count == TABLE_ABSENT ? 1 : *count + 1;
  return *count > MOST_REGISTERS;
}

/* A run of like members is as good as an array. */
static bool add_element(Abridger *abridger, const IrType *type, uint64_t offset) {
  if (type->kind != IR_TYPE_STRUCT) return add_member(abridger, type, offset);
  bool is_stacked = true;
  for (uint64_t i = 0, end = 0; i < type->count; i = end) {
    while (end < type->count && type->members[end] == type->members[i]) end++;
    is_stacked &= abridge(abridger, type->members[i], offset + type->offsets[i], end - i);
  }
  return is_stacked;
}

/* The element before these was wholly on the stack, so each of them starts with the same alignment. */
static void add_loop(Abridger *abridger, const IrType *type, uint64_t offset, uint64_t count) {
  Passing *passing = abridger->passing;
  LargeArguments *large = passing->large;
  uint32_t loop = large->steps.count;
  Gap gap = {.trips = count, .size = type->size, .end_of_previous = passing->parts.count};
  VEC_PUSH(abridger->dag->arena, &large->steps, (Step){0});
  add_element(abridger, type, offset);
  gap.end = passing->parts.count;
  gap.left_out = (count - 1) / GRANULE * GRANULE;
  uint32_t body_end = large->steps.count;
  large->steps.items[loop] = (Step){.gap = large->gaps.count, .body_end = body_end};
  VEC_PUSH(abridger->dag->arena, &large->gaps, gap);
  for (uint64_t shown = 1 + gap.left_out; shown < count; shown++) { /* These only hold places. */
    add_element(abridger, type, 0);
    large->steps.count = body_end;
  }
}

/* Adds `count` values of a type that lie in a row. Returns whether it is certain that none is in a register. Recursion
 * follows the type, whose depth is limited. */
static bool abridge(Abridger *abridger, const IrType *type, uint64_t offset, uint64_t count) {
  if (!type->size) return true;
  for (; type->kind == IR_TYPE_ARRAY; type = type->element) count *= type->count;
  bool are_stacked = true;
  for (uint64_t i = 0; i < count; i++) {
    bool is_stacked = add_element(abridger, type, offset + i * type->size);
    are_stacked &= is_stacked;
    if (!is_stacked || count - i <= 2) continue;
    add_loop(abridger, type, offset + (i + 1) * type->size, count - i - 1);
    break;
  }
  return are_stacked;
}

uint32_t large_describe(Dag *dag, Passing *passing, IrValue name, const IrAttributes *attributes, bool is_variadic) {
  const IrType *type = ir_type_of(dag->source, name);
  if (!passing->large) passing->large = ARENA_NEW(dag->arena, LargeArguments);
  Abridger abridger = {
      dag, passing, {.whole = type, .attributes = attributes, .is_variadic = is_variadic}, passing->parts.count};
  LargeArgument argument = {.name = name, .first_step = passing->large->steps.count};
  passing->large->counts = (Table){0};
  abridge(&abridger, type, 0, 1);
  argument.end_step = passing->large->steps.count;
  VEC_PUSH(dag->arena, &passing->large->arguments, argument);
  return passing->parts.items[abridger.first_part].value_parts = passing->parts.count - abridger.first_part;
}

/* ---- Making room ---- */

static void open_gaps(Dag *dag, Passing *passing) {
  AbiLayout *layout = &passing->layout;
  uint32_t *offsets = ARENA_ZEROED(dag->arena, uint32_t, passing->parts.count); /* Of each part's last piece. */
  uint64_t shift = 0;
  for (uint32_t i = 0, next_gap = 0; i <= layout->pieces.count; i++) {
    uint32_t part = i < layout->pieces.count ? layout->pieces.items[i].part : UINT32_MAX;
    for (; next_gap < passing->large->gaps.count && passing->large->gaps.items[next_gap].end <= part; next_gap++) {
      Gap *gap = &passing->large->gaps.items[next_gap];
      gap->stack_stride = offsets[gap->end - 1] - offsets[gap->end_of_previous - 1];
      shift += MIN(gap->left_out, MOST_STACK_BYTES) * gap->stack_stride;
      if (shift + layout->stack_bytes > MOST_STACK_BYTES) dag_reject(dag, "more than 1 GiB of stack arguments");
    }
    if (part == UINT32_MAX || layout->pieces.items[i].reg != NO_REGISTER) continue;
    if (layout->pieces.items[i].type == TYPE_VOID && shift % passing->parts.items[part].alignment)
      dag_reject(dag, "a byval argument that follows a large aggregate cannot be aligned so strictly");
    offsets[part] = layout->pieces.items[i].stack_offset += (uint32_t)shift;
  }
  layout->stack_bytes += (uint32_t)shift;
}

void large_spread(Dag *dag, Passing *passing) {
  VEC_FOR_EACH (piece, &passing->layout.pieces)
    if (piece->is_by_address && ir_is_large(passing->parts.items[piece->part].whole))
      dag_reject(dag,
                 "in this convention, a large aggregate that holds vectors or long floats must be passed by address");
  open_gaps(dag, passing);
  LargeArguments *large = passing->large;
  AbiPiece *pieces = passing->layout.pieces.items;
  uint32_t count = passing->layout.pieces.count, next = 0, kept = 0;
  VEC_FOR_EACH (argument, &large->arguments) {
    uint32_t first_part = large->steps.items[argument->first_step].first_part;
    uint32_t end_part = first_part + passing->parts.items[first_part].value_parts;
    while (pieces[next].part < first_part) pieces[kept++] = pieces[next++];
    for (Step *step = &large->steps.items[argument->first_step]; step < &large->steps.items[argument->end_step];
         step++) {
      if (!step->member) continue;
      while (pieces[next].part < step->first_part) next++;
      uint32_t first = next;
      bool is_stacked = true;
      for (; next < count && pieces[next].part < step->first_part + step->part_count; next++)
        is_stacked &= pieces[next].reg == NO_REGISTER;
      step->first_piece = large->stacked.count;
      step->piece_count = is_stacked ? next - first : 0;
      for (uint32_t i = first; i < next; i++) {
        if (is_stacked) pieces[i].part -= step->first_part;
        if (is_stacked) VEC_PUSH(dag->arena, &large->stacked, pieces[i]);
        if (!is_stacked) pieces[kept++] = pieces[i];
      }
    }
    while (next < count && pieces[next].part < end_part) next++;
  }
  while (next < count) pieces[kept++] = pieces[next++];
  passing->layout.pieces.count = kept;
}

/* ---- Carrying ---- */

typedef struct Carrier {
  Dag *dag;
  Passing *passing;
  bool sends;
  SlotId area; /* These two are for sending. */
  int32_t offset;
} Carrier;

static void carry_member(const Carrier *carrier, const Step *step, DagValue memory, DagValue shift) {
  Dag *dag = carrier->dag;
  Passing *whole = carrier->passing;
  Passing own = {.parts = {whole->parts.items + step->first_part, step->part_count, step->part_count},
                 .layout.pieces = {whole->large->stacked.items, step->piece_count, step->piece_count},
                 .layout.stack_bytes = whole->layout.stack_bytes,
                 .extends = whole->extends,
                 .stack_shift = shift};
  if (step->piece_count) own.layout.pieces.items += step->first_piece;
  DagValue address = dag_offset(dag, memory, (int64_t)step->offset);
  if (carrier->sends) {
    abi_split(dag, &own, value_load(dag, step->member, address, 1, 0), NULL);
    abi_store_pieces(dag, &own, carrier->area, carrier->offset);
    memcpy(whole->values.items + step->first_part, own.values.items, own.values.count * sizeof(DagValue));
    return;
  }
  uint32_t next = step->piece_count ? 0 : step->first_part;
  if (step->piece_count) abi_gather(dag, &own, (ArrivalVec){0}, 0);
  ValueHandle member = abi_join(dag, step->piece_count ? &own : whole, &next, step->member, NULL);
  value_store(dag, address, dag_unpack(dag, member, step->member), 1, 0);
}

/* `shift` is how far the loops around these steps have gone on the stack, as `memory` has in memory. Recursion follows
 * the type. */
static void carry(const Carrier *carrier, uint32_t first, uint32_t end, DagValue memory, DagValue shift) {
  Dag *dag = carrier->dag;
  MachineType word = dag->target->pointer_type;
  for (uint32_t i = first; i < end;) {
    const Step *step = &carrier->passing->large->steps.items[i++];
    if (step->member) {
      carry_member(carrier, step, memory, shift);
      continue;
    }
    const Gap *gap = &carrier->passing->large->gaps.items[step->gap];
    DagValue start = shift ? shift : dag_constant(dag, word, 0);
    DagValue stop = dag_offset(dag, start, (int64_t)(gap->trips * gap->stack_stride));
    DagBlockId loop = dag_add_block(dag), after = dag_add_block(dag);
    dag_jump(dag, loop);
    dag_begin_block(dag, loop);
    DagValue at = dag_phi(dag, word), moved = dag_phi(dag, word);
    carry(carrier, i, step->body_end, at, moved);
    DagValue next_at = dag_offset(dag, at, (int64_t)gap->size), next_moved = dag_offset(dag, moved, gap->stack_stride);
    dag_fill_phi(dag, at, (DagValue[]){memory, next_at}, 2);
    dag_fill_phi(dag, moved, (DagValue[]){start, next_moved}, 2);
    dag_branch(dag, dag_compare(dag, IR_NE, next_moved, stop), loop, after, NULL);
    dag_begin_block(dag, after);
    i = step->body_end;
  }
}

void large_send(Dag *dag, Passing *passing, SlotId area, int32_t offset) {
  VEC_FOR_EACH (argument, &passing->large->arguments)
    carry(&(Carrier){dag, passing, true, area, offset}, argument->first_step, argument->end_step,
          dag_large_address(dag, argument->name), 0);
}

static void receive(Dag *dag, DagValue to, IrValue name) {
  Passing *passing = dag->entry->large_arguments;
  const LargeArgument *low = passing->large->arguments.items;
  for (uint32_t count = passing->large->arguments.count; count > 1; count -= count / 2)
    if (low[count / 2].name <= name) low += count / 2;
  carry(&(Carrier){.dag = dag, .passing = passing}, low->first_step, low->end_step, to, 0);
}

/* ---- Stores ---- */

static void store_nonzero_bytes(Dag *dag, DagValue to, const uint8_t *bytes, uint64_t size) {
  for (uint64_t done = 0; done < size;) {
    MachineType type = type_integer_of(8U << highest_bit(MIN(size - done, type_size(dag->target->pointer_type))));
    uint64_t word = 0;
    for (unsigned i = type_size(type); i--;) word = word << 8 | bytes[done + i];
    DagValue address = dag_offset(dag, to, (int64_t)done);
    if (word) dag_store(dag, address, dag_constant(dag, type, (int64_t)word), 0);
    done += type_size(type);
  }
}

/* Into memory that has been cleared. Recursion follows the type. */
static void store_nonzero(Dag *dag, DagValue to, const IrConstant *constant) {
  const IrType *type = constant->type;
  if (!ir_is_aggregate(type)) {
    if (!ir_constant_is_zero(constant)) value_store(dag, to, value_of_constant(dag, constant), 1, 0);
  } else if (constant->kind == IR_CONSTANT_DATA) {
    store_nonzero_bytes(dag, to, constant->data, type->size);
  } else if (constant->kind == IR_CONSTANT_AGGREGATE) {
    for (uint64_t i = 0; i < type->count; i++)
      store_nonzero(dag, dag_offset(dag, to, (int64_t)ir_member_offset(type, i)), constant->elements[i]);
  }
}

void large_store(Dag *dag, DagValue to, IrValue name) {
  const IrInst *stored = ir_inst(dag->source, name);
  if (!fits_unsigned(stored->type->size, dag_word_bits(dag) - 1))
    dag_reject(dag, "a value of type %s is too large for this target", ir_type_name(dag->arena, stored->type));
  if (stored->op == IR_ARGUMENT) {
    receive(dag, to, name);
  } else if (stored->op == IR_CONSTANT) {
    dag_clear_bytes(dag, to, stored->type->size, 0);
    store_nonzero(dag, to, stored->constant);
  } else {
    DagValue size = dag_constant(dag, dag->target->pointer_type, (int64_t)stored->type->size);
    dag_copy_memory(dag, to, dag_large_address(dag, name), size, true, 0);
  }
}

DagValue large_result_slot(Dag *dag, uint64_t size, uint32_t alignment) {
  if (!dag->entry->large_result) dag->entry->large_result = dag_add_slot(dag, size, alignment);
  Slot *slot = &dag->slots.items[dag->entry->large_result];
  slot->size = MAX(slot->size, size);
  slot->alignment = MAX(slot->alignment, alignment);
  return dag_slot(dag, dag->entry->large_result, 0);
}
