/* Finds the references in allocas whose types do not show them: unions, and locals declared as so many bytes or words.
 *
 * There is a reference wherever the function loads or stores one, wherever an `sret` or `byval` argument has one, and
 * wherever a copy between allocas takes one to or from. Such an alloca is given a type that says so, which is all that
 * promotion and the maps look at. */
#include "gc/locals.h"

#include "ir/edit.h"
#include "opt/scalar/split_access.h"
#include "support/bitset.h"
#include "support/sort.h"

enum { MAX_ADDRESS_STEPS = 16, MAX_FOUND = 1 << 16 };

typedef struct Spot {
  IrValue alloca; /* 0 if the pointer is not plainly into one. */
  uint32_t offset;
} Spot;
#define VARIABLE_OFFSET UINT32_MAX

typedef struct Copy {
  uint32_t offset, size;
  Spot other;
} Copy;

typedef struct Local {
  const IrType *type; /* With its count. */
  IndexVec found;     /* The offsets of references that its type lacks. */
  VEC(Copy) copies;
  const IrType *inferred;
  bool is_read;     /* The function loads a reference from it. */
  bool is_doubtful; /* No fixed set of places holds its references and nothing else. */
} Local;

typedef struct Inference {
  IrFunction *function;
  Arena *scratch;
  Local **locals; /* For each value. */
  Table seen;
  VEC(Spot) found;
  IndexVec unlocated[2]; /* Other pointers that references are stored, and loaded, through. */
} Inference;

static Spot locate(Inference *in, IrValue pointer) {
  IrFunction *function = in->function;
  uint64_t offset = 0, count;
  bool is_constant = true;
  for (unsigned steps = 0; steps < MAX_ADDRESS_STEPS; steps++) {
    const IrInst *inst = ir_inst(function, pointer);
    int64_t bytes = 0;
    if (inst->op != IR_GEP && inst->op != IR_BITCAST) break;
    is_constant &= inst->op == IR_BITCAST || ir_match_offset(function, inst, &bytes);
    offset += (uint64_t)bytes;
    pointer = inst->operands[0];
  }
  const IrInst *inst = ir_inst(function, pointer);
  if (inst->op != IR_ALLOCA) return (Spot){0};
  if (!in->locals[pointer]) {
    in->locals[pointer] = ARENA_NEW(in->scratch, Local);
    in->locals[pointer]->type = inst->element_type;
  }
  if (!ir_match_bits(function, inst->operands[0], &count) || !count || inst->element_type->size > INT32_MAX / count)
    return (Spot){pointer, VARIABLE_OFFSET};
  if (count > 1 && in->locals[pointer]->type == inst->element_type)
    in->locals[pointer]->type = ir_array_type(function->module, in->scratch->trap, inst->element_type, count);
  if (!is_constant) return (Spot){pointer, VARIABLE_OFFSET};
  return offset < in->locals[pointer]->type->size ? (Spot){pointer, (uint32_t)offset} : (Spot){0};
}

static void check_count(const Inference *in, uint32_t count) {
  if (count > MAX_FOUND)
    trap_reject(in->scratch->trap, in->function->global->position,
                "too many references in allocas whose types do not show them: the limit is %d", MAX_FOUND);
}

/* Recursion follows the type, whose depth is limited. */
static void append_references(Inference *in, IndexVec *offsets, const IrType *type, uint64_t at, uint64_t low,
                              uint64_t high) {
  if (!type->has_references || at >= high || at + type->size <= low) return;
  if (ir_is_reference(type)) {
    if (at >= low && at + type->size <= high) VEC_PUSH(in->scratch, offsets, (uint32_t)at);
    check_count(in, offsets->count);
    return;
  }
  uint64_t i = type->kind != IR_TYPE_STRUCT && low > at ? (low - at) / type->element->size : 0;
  for (; i < type->count && at + ir_member_offset(type, i) < high; i++)
    append_references(in, offsets, ir_member_type(type, i), at + ir_member_offset(type, i), low, high);
}

/* The offsets of a type's references that lie wholly in a range. */
static IndexVec list_references(Inference *in, const IrType *type, uint64_t offset, uint64_t size) {
  IndexVec offsets = {0};
  append_references(in, &offsets, type, 0, offset, MIN(offset + size, INT32_MAX));
  return offsets;
}

static void note_reference(Inference *in, IrValue alloca, uint64_t offset) {
  Local *local = in->locals[alloca];
  uint32_t size = in->function->module->layout.pointer_size;
  if (offset + size > local->type->size || list_references(in, local->type, offset, size).count) return;
  Spot spot = {alloca, (uint32_t)offset};
  uint32_t *entry =
      table_enter(&in->seen, in->scratch, (String){arena_copy(in->scratch, &spot, sizeof spot), sizeof spot});
  if (*entry != TABLE_ABSENT) return;
  *entry = 0;
  VEC_PUSH(in->scratch, &in->found, spot);
  VEC_PUSH(in->scratch, &local->found, spot.offset);
  check_count(in, in->found.count);
}

static void note_access(Inference *in, IrValue pointer, const IrType *type, bool reads) {
  if (!type->has_references) return;
  const IrInst *direct = ir_inst(in->function, pointer);
  if (direct->op == IR_ALLOCA && direct->element_type == type) return;
  Spot spot = locate(in, pointer);
  if (!spot.alloca) {
    if (!ir_type_of(in->function, pointer)->has_references) VEC_PUSH(in->scratch, &in->unlocated[reads], pointer);
    return;
  }
  Local *local = in->locals[spot.alloca];
  local->is_read |= reads;
  if (spot.offset == VARIABLE_OFFSET) {
    local->is_doubtful |= !local->type->has_references;
    return;
  }
  IndexVec offsets = list_references(in, type, 0, type->size);
  VEC_FOR_EACH (offset, &offsets) note_reference(in, spot.alloca, (uint64_t)spot.offset + *offset);
}

static void note_copy(Inference *in, Spot from, Spot to, uint32_t size) {
  Local *local = in->locals[from.alloca];
  VEC_PUSH(in->scratch, &local->copies, (Copy){from.offset, size, to});
  if (local->type == in->locals[to.alloca]->type && from.offset == to.offset) return;
  IndexVec offsets = list_references(in, local->type, from.offset, size);
  VEC_FOR_EACH (offset, &offsets) note_reference(in, to.alloca, (uint64_t)*offset - from.offset + to.offset);
}

static void note_call(Inference *in, const IrInst *call) {
  const IrValue *arguments = ir_arguments(call);
  uint64_t size;
  if (opt_match_bulk_call(in->function, call, &size) &&
      ir_type_of(in->function, arguments[1])->kind == IR_TYPE_POINTER) {
    Spot to = locate(in, arguments[0]), from = locate(in, arguments[1]);
    if (!to.alloca || !from.alloca || MAX(to.offset, from.offset) == VARIABLE_OFFSET || size > INT32_MAX) return;
    note_copy(in, from, to, (uint32_t)size);
    note_copy(in, to, from, (uint32_t)size);
    return;
  }
  for (uint32_t i = 0; call->call->signature.parameters && i < call->call->argument_count; i++) {
    const IrAttributes *attributes = ir_parameter_attributes(&call->call->signature, i);
    if (ir_has(attributes, IR_SRET) || ir_has(attributes, IR_BYVAL))
      note_access(in, arguments[i], attributes->type, false);
  }
}

static void follow_copies(Inference *in) {
  uint32_t size = in->function->module->layout.pointer_size;
  for (uint32_t i = 0; i < in->found.count; i++) {
    Spot spot = in->found.items[i];
    VEC_FOR_EACH (copy, &in->locals[spot.alloca]->copies)
      if (spot.offset >= copy->offset && spot.offset - copy->offset + size <= copy->size)
        note_reference(in, copy->other.alloca, (uint64_t)spot.offset - copy->offset + copy->other.offset);
  }
}

/* Through a phi or a select, there is no telling where in which alloca a reference goes. */
static void doubt_merged_pointers(Inference *in, bool reads) {
  IndexVec *pending = &in->unlocated[reads];
  uint64_t *seen = pending->count ? bitset_new(in->scratch, in->function->insts.count) : NULL;
  while (pending->count) {
    IrValue pointer = VEC_POP(pending);
    if (bitset_has(seen, pointer)) continue;
    bitset_add(seen, pointer);
    const IrInst *inst = ir_inst(in->function, pointer);
    uint32_t sources = inst->op == IR_PHI || inst->op == IR_SELECT ? inst->operand_count
                                                                   : inst->op == IR_GEP || inst->op == IR_BITCAST;
    for (uint32_t i = inst->op == IR_SELECT; i < sources; i++) VEC_PUSH(in->scratch, pending, inst->operands[i]);
    if (inst->op != IR_ALLOCA || inst->element_type->has_references) continue;
    locate(in, pointer);
    Local *local = in->locals[pointer];
    local->is_doubtful |= !local->found.count;
    local->is_read |= reads;
  }
}

/* A packed struct of references and the bytes between them. */
static const IrType *make_type(Inference *in, IrValue alloca) {
  IrModule *module = in->function->module;
  Trap *trap = in->scratch->trap;
  Local *local = in->locals[alloca];
  const IrType *byte = ir_bits_type(in->function, 8), *reference = ir_pointer_type(module, trap, IR_MANAGED_SPACE);
  IndexVec declared = list_references(in, local->type, 0, local->type->size);
  uint32_t count = declared.count + local->found.count;
  uint64_t *offsets = ARENA_ARRAY(in->scratch, uint64_t, count), end = 0;
  for (uint32_t i = 0; i < count; i++)
    offsets[i] = i < declared.count ? declared.items[i] : local->found.items[i - declared.count];
  sort_words(in->scratch, offsets, count);

  VEC(const IrType *) members = {0};
  for (uint32_t i = 0; i < count; i++) {
    if (offsets[i] < end) {
      local->is_doubtful = true;
      continue;
    }
    if (offsets[i] > end) VEC_PUSH(in->scratch, &members, ir_array_type(module, trap, byte, offsets[i] - end));
    VEC_PUSH(in->scratch, &members, reference);
    end = offsets[i] + reference->size;
  }
  if (local->type->size > end)
    VEC_PUSH(in->scratch, &members, ir_array_type(module, trap, byte, local->type->size - end));
  return ir_struct_type(module, trap, members.items, members.count, true);
}

/* Clearing a reference, or reading its bits, does not make it something else. Storing other data there does. */
static void check_store(Inference *in, const IrInst *store) {
  const IrConstant *constant = ir_as_constant(in->function, store->operands[1]);
  const IrType *type = ir_type_of(in->function, store->operands[1]);
  if (type->has_references || (constant && (constant->kind == IR_CONSTANT_UNDEF || ir_constant_is_zero(constant))))
    return;
  Spot spot = locate(in, store->operands[0]);
  Local *local = in->locals[spot.alloca];
  if (!local || !local->inferred || spot.offset == VARIABLE_OFFSET) return;
  local->is_doubtful |= opt_overlaps_reference(local->inferred, spot.offset, ir_store_size(type)) &&
                        !opt_overlaps_reference(local->type, spot.offset, ir_store_size(type));
}

void gc_infer_alloca_types(IrFunction *function, IndexVec *doubtful, Arena *scratch) {
  uint32_t count = function->insts.count;
  Inference in = {.function = function, .scratch = scratch, .locals = ARENA_ZEROED(scratch, Local *, count)};
  VEC_FOR_EACH (inst, &function->insts) {
    if (inst->op == IR_LOAD) note_access(&in, inst->operands[0], inst->type, true);
    if (inst->op == IR_STORE || inst->op == IR_CMPXCHG || inst->op == IR_ATOMICRMW)
      note_access(&in, inst->operands[0], ir_type_of(function, inst->operands[1]), inst->op != IR_STORE);
    if (ir_is_call(inst->op)) note_call(&in, inst);
  }
  if (in.found.count) {
    follow_copies(&in);
    VEC_FOR_EACH (spot, &in.found)
      if (!in.locals[spot->alloca]->inferred) in.locals[spot->alloca]->inferred = make_type(&in, spot->alloca);
    VEC_FOR_EACH (inst, &function->insts)
      if (inst->op == IR_STORE) check_store(&in, inst);
  }
  doubt_merged_pointers(&in, false);
  doubt_merged_pointers(&in, true);

  for (IrValue value = 1; value < count; value++) {
    const Local *local = in.locals[value];
    /* A buffer that is only ever filled, now with this and now with that, is the business of whoever reads it. */
    if (!local || (local->is_doubtful && !local->is_read && !local->copies.count)) continue;
    if (local->is_doubtful) VEC_PUSH(scratch, doubtful, value);
    if (!local->inferred) continue;
    IrValue one = ir_integer(function, ir_bits_type(function, 32), 1);
    ir_inst(function, value)->element_type = local->inferred;
    ir_inst(function, value)->operands[0] = one;
  }
}
