#include "dag/call/abi.h"

const IrAttributes abi_hidden_result = {.flags = BIT(IR_SRET)};

static _Noreturn void refuse_convention(Dag *dag, uint32_t number) {
  const char *name = ir_convention_name(number);
  if (name) dag_reject(dag, "this target does not have the calling convention %s", name);
  dag_reject(dag, "this target does not have calling convention %u", number);
}

AbiConvention abi_convention(Dag *dag, uint32_t number, unsigned requests) {
  const DagTarget *target = dag->target;
  if (number == IR_CC_FAST && dag->options->guarantees_tail_calls) number = IR_CC_TAIL;
  AbiSupport support = number < ABI_CONVENTION_LIMIT ? target->conventions[number] : ABI_AS_C;
  if (support == ABI_REFUSED) refuse_convention(dag, number);
  AbiConvention convention = {.number = support == ABI_OWN ? number : target->c_convention};
  target->describe_convention(dag, &convention, requests);
  return convention;
}

void abi_place_arguments(Dag *dag, Passing *passing, uint32_t convention, bool is_variadic) {
  dag->target->place_arguments(dag, convention, is_variadic, passing->parts.items, passing->parts.count,
                               &passing->layout);
  if (LIKELY(!dag->target->reserved)) return;
  VEC_FOR_EACH (piece, &passing->layout.pieces)
    if (piece->reg < REGISTER_LIMIT && dag->target->reserved & BIT(piece->reg))
      dag_reject(dag, "the calling convention passes an argument in a register that is reserved");
}

/* The arguments and the return address together keep the stack aligned. */
uint32_t abi_popped_bytes(const Dag *dag, AbiConvention convention, const AbiLayout *arguments) {
  uint32_t pushed = dag->target->return_address_bytes;
  return convention.callee_pops
             ? (uint32_t)align_up(arguments->stack_bytes + pushed, dag->target->stack_alignment) - pushed
             : 0;
}

/* ---- Parts ---- */

const IrType *abi_variadic_type(Dag *dag, const IrType *type) {
  bool is_promoted = dag->target->promotes_variadic_floats && ir_is_float(type) && type->bits < 64;
  return is_promoted ? value_ir_type(dag, TYPE_F64) : type;
}

static DagOp extension_of(const IrAttributes *attributes) {
  return ir_has(attributes, IR_ZEROEXT)   ? DAG_ZERO_EXTEND
         : ir_has(attributes, IR_SIGNEXT) ? DAG_SIGN_EXTEND
                                          : DAG_ANY_EXTEND;
}

/* The type that a vector travels as in vector registers, or NULL if it goes element by element. This is LLVM's
 * choice, which follows from the types that its targets have. */
static const IrType *vector_carrier(Dag *dag, const IrType *type) {
  const DagTarget *target = dag->target;
  const IrType *element = type->element;
  uint32_t shortest = target->has_short_vectors ? 64 : 128, count = (uint32_t)type->count;
  uint32_t longest = dag_has_type(dag, TYPE_V8I32) ? 256 : 128;
  if (!dag_has_type(dag, TYPE_V4I32) || element->bits > 64) return NULL;
  bool is_standard = element->bits >= 8 && is_power_of_two(element->bits);
  if (count == 1) {
    bool is_wide = target->pointer_type == TYPE_I64;
    return target->has_short_vectors && is_standard && (is_wide || (element->bits == 64 && !ir_is_float(element)))
               ? type
               : NULL;
  }
  bool is_half = ir_is_float(element) && element->bits == 16;
  if (is_half && target->pointer_type != TYPE_I64) return NULL;
  if (!is_power_of_two(count))
    return is_standard && type->bits <= longest && (is_half || 2 * type->bits > shortest) ? type : NULL;
  if (ir_is_float(element) || (is_standard && (type->bits >= shortest || !target->has_short_vectors))) return type;
  uint32_t lane_bits = MAX(type_bits(type_integer_of(element->bits)), shortest / count);
  return lane_bits * count <= longest ? value_vector_type(dag, value_integer_type(dag, lane_bits), count) : NULL;
}

/* What each element travels as, of a vector that has no carrier. */
static const IrType *scattered_type(Dag *dag, const IrType *type) {
  uint32_t bits = type->element->bits;
  if (type->element->kind == IR_TYPE_INTEGER && bits > 64) return value_integer_type(dag, 2U << highest_bit(bits - 1));
  const IrType *single = type->count > 1 && type->element->bits == 64 ? value_vector_type(dag, type->element, 1) : NULL;
  return single && !ir_is_float(type->element) && vector_carrier(dag, single) ? single : type->element;
}

/* The type whose parts a scalar or a carrier's are. */
static const IrType *register_type(Dag *dag, const Passing *passing, const IrType *type, DagOp extension) {
  if (type->kind == IR_TYPE_VECTOR)
    return value_is_packed(dag, type)
               ? type
               : value_vector_type(dag, value_integer_type(dag, 32), align_up(type->bits, 128) / 32);
  if (ir_is_float(type)) return type->bits == 16 ? value_ir_type(dag, TYPE_F32) : type;
  if (extension == DAG_ANY_EXTEND || type->kind != IR_TYPE_INTEGER) return type;
  Shape shape = value_shape(dag, type);
  return value_integer_type(dag, MAX(shape.count * type_bits(shape.type), passing->extends ? 32 : 8));
}

void abi_describe_member(Dag *dag, Passing *passing, AbiPart part, const IrType *type) {
  const IrType *carrier = type->kind == IR_TYPE_VECTOR ? vector_carrier(dag, type) : type;
  if (!carrier) {
    uint32_t first = passing->parts.count;
    part.scattered = type;
    for (uint64_t i = 0; i < type->count; i++) abi_describe_member(dag, passing, part, scattered_type(dag, type));
    passing->parts.items[first].starts_scattered = true;
    return;
  }
  Shape shape = value_shape(dag, register_type(dag, passing, carrier, extension_of(part.attributes)));
  part.type = shape.type;
  part.size = type_size(shape.type);
  if (type->kind == IR_TYPE_VECTOR && carrier->size < 16)
    part.size = dag->target->has_short_vectors ? 8 : (uint32_t)carrier->size;
  if (ir_is_float(type) && type->bits == 16) part.size = 2;
  part.alignment = carrier->alignment;
  part.member = type;
  for (uint32_t i = 0; i < shape.count; i++) {
    part.member_parts = i ? 0 : shape.count;
    VEC_PUSH(dag->arena, &passing->parts, part);
  }
}

/* Whether a value of the type is passed as the one node that it is. */
static MachineType plain_type(const Dag *dag, const IrType *type) {
  MachineType exact = value_exact_type(dag, type);
  return type_is_narrow(exact) ? TYPE_VOID : exact;
}

/* The most that one argument may take of the stack. */
enum { BYVAL_LIMIT = 1 << 26 };

static OUT_OF_LINE void describe_members(Dag *dag, Passing *passing, const IrType *type, const IrAttributes *attributes,
                                         bool is_variadic) {
  AbiPart part = {.whole = type, .attributes = attributes, .is_variadic = is_variadic};
  uint32_t first = passing->parts.count;
  MemberVec members = value_members(dag, type);
  VEC_FOR_EACH (member, &members) abi_describe_member(dag, passing, part, member->type);
  if (passing->parts.count > first) passing->parts.items[first].value_parts = passing->parts.count - first;
}

void abi_describe(Dag *dag, Passing *passing, const IrType *type, const IrAttributes *attributes, bool is_variadic) {
  MachineType plain = plain_type(dag, type);
  if (UNLIKELY(plain == TYPE_VOID)) {
    describe_members(dag, passing, type, attributes, is_variadic);
    return;
  }
  VEC_RESERVE(dag->arena, &passing->parts, 1);
  AbiPart *part = &passing->parts.items[passing->parts.count++];
  *part = (AbiPart){.type = plain,
                    .size = type_size(plain),
                    .alignment = type->alignment,
                    .member_parts = 1,
                    .value_parts = 1,
                    .member = type,
                    .whole = type,
                    .attributes = attributes,
                    .is_variadic = is_variadic};
  if (LIKELY(!ir_has(attributes, IR_BYVAL))) return;
  if (attributes->type->size > BYVAL_LIMIT) dag_reject(dag, "a byval argument may have at most %d bytes", BYVAL_LIMIT);
  part->size = (uint32_t)attributes->type->size;
  uint32_t stated = attributes->stack_alignment ? attributes->stack_alignment : attributes->alignment;
  part->alignment = stated ? stated : attributes->type->alignment;
}

bool abi_place_result(Dag *dag, Passing *passing, uint32_t convention, const IrSignature *signature,
                      const IrType *type) {
  *passing = (Passing){0};
  if (!type || !type->is_sized) return true;
  passing->extends = dag->target->extends_results && !(dag->target->returns_bits_as_bytes && type->bits == 1);
  if (UNLIKELY(ir_is_large(type))) return false;
  VEC_START(dag->arena, &passing->parts, 1);
  VEC_START(dag->arena, &passing->layout.pieces, 1);
  abi_describe(dag, passing, type, signature->result, false);
  bool is_variadic = signature->type && signature->type->is_variadic;
  if (dag->target->place_results(dag, convention, is_variadic, passing->parts.items, passing->parts.count,
                                 &passing->layout))
    return true;
  *passing = (Passing){0};
  return false;
}

/* Changes a value's type, keeping its low bits. */
static Value recast(Dag *dag, Value value, const IrType *type, DagOp extension) {
  if (value.type == type) return value;
  if (value.type->bits == type->bits) return value_bitcast(dag, value, type);
  value = value_bitcast(dag, value, value_integer_type(dag, value.type->bits));
  return value_bitcast(dag, value_resize(dag, value, value_integer_type(dag, type->bits), extension), type);
}

static OUT_OF_LINE void split_member(Dag *dag, Passing *passing, Value value, DagOp extension) {
  if (value.type->kind == IR_TYPE_VECTOR) {
    const IrType *carrier = vector_carrier(dag, value.type);
    if (!carrier) {
      for (uint32_t i = 0; i < value.type->count; i++) {
        Value lane = value_lane(dag, value, i);
        split_member(dag, passing, recast(dag, lane, scattered_type(dag, value.type), DAG_ANY_EXTEND), extension);
      }
      return;
    }
    if (carrier != value.type) value = value_resize(dag, value, carrier, extension);
  }
  value = recast(dag, value, register_type(dag, passing, value.type, extension), extension);
  for (uint32_t i = 0; i < value.count; i++) VEC_PUSH(dag->arena, &passing->values, dag_newest(dag, value.parts[i]));
}

void abi_split(Dag *dag, Passing *passing, Value value, const IrAttributes *attributes) {
  if (LIKELY(plain_type(dag, value.type) != TYPE_VOID)) {
    VEC_PUSH(dag->arena, &passing->values, value.parts[0]);
    return;
  }
  if (!ir_is_aggregate(value.type)) {
    if (value.count) split_member(dag, passing, value, extension_of(attributes));
    return;
  }
  MemberVec members = value_members(dag, value.type);
  VEC_FOR_EACH (member, &members) {
    uint32_t count = value_shape(dag, member->type).count;
    split_member(dag, passing, (Value){member->type, value.parts, count}, extension_of(attributes));
    value.parts += count;
  }
}

static Value join_member(Dag *dag, const Passing *passing, uint32_t *next, const IrType *type, DagOp extension) {
  const IrType *carrier = type->kind == IR_TYPE_VECTOR ? vector_carrier(dag, type) : type;
  if (!carrier) {
    Value *lanes = ARENA_ARRAY(dag->arena, Value, type->count);
    for (uint64_t i = 0; i < type->count; i++)
      lanes[i] = recast(dag, join_member(dag, passing, next, scattered_type(dag, type), DAG_ANY_EXTEND), type->element,
                        DAG_ANY_EXTEND);
    return value_from_lanes(dag, type, lanes);
  }
  const IrType *held = register_type(dag, passing, carrier, extension);
  Value value = {held, passing->values.items + *next, value_shape(dag, held).count};
  *next += value.count;
  if (type->kind == IR_TYPE_INTEGER && value.count == 1) {
    if (extension != DAG_ANY_EXTEND) dag_assume_extended(dag, value.parts[0], type->bits, extension);
    if (type->bits == 1 && held == type) value.type = value_integer_type(dag, 8);
  }
  value = recast(dag, value, carrier, DAG_ANY_EXTEND);
  return carrier == type ? value : value_in_shape(dag, value_resize(dag, value, type, DAG_ANY_EXTEND));
}

ValueHandle abi_join(Dag *dag, const Passing *passing, uint32_t *next, const IrType *type,
                     const IrAttributes *attributes) {
  if (LIKELY(plain_type(dag, type) != TYPE_VOID)) return passing->values.items[(*next)++];
  if (ir_is_scalar(type)) return dag_pack(dag, join_member(dag, passing, next, type, extension_of(attributes)));
  Value value = value_new(dag, type, value_part_count(dag, type));
  DagValue *parts = value.parts;
  MemberVec members = value_members(dag, type);
  VEC_FOR_EACH (member, &members) {
    Value joined = join_member(dag, passing, next, member->type, extension_of(attributes));
    memcpy(parts, joined.parts, joined.count * sizeof *parts);
    parts += joined.count;
  }
  return dag_pack(dag, value);
}

/* ---- Pieces ---- */

static bool is_byval(const AbiPart *part) { return ir_has(part->attributes, IR_BYVAL); }
static MachineType half_of(MachineType type, MachineType piece) {
  return type_size(type) == 2 * type_size(piece) ? piece : TYPE_F64;
}

static DagValue cut_piece(Dag *dag, DagValue whole, uint32_t offset, MachineType type) {
  MachineType from = dag_type(dag, whole);
  if (type_is_integer(from) && type_is_integer(type)) return dag_resize(dag, whole, type, DAG_ANY_EXTEND);
  if (type == TYPE_I16) return dag_resize(dag, dag_bitcast(dag, TYPE_I32, whole), type, DAG_ANY_EXTEND); /* A half. */
  if (type_size(from) <= type_size(type)) return dag_bitcast(dag, type, whole);
  uint32_t half = type_size(from) / 2;
  return cut_piece(dag, dag_half(dag, half_of(from, type), whole, offset / half), offset % half, type);
}

static OUT_OF_LINE DagValue piece_to_send(Dag *dag, const Passing *passing, const AbiPiece *piece) {
  const AbiPart *part = &passing->parts.items[piece->part];
  DagValue whole = passing->values.items[piece->part];
  if (piece->is_by_address) return whole;
  if (LIKELY(!is_byval(part)))
    return piece->type == part->type ? whole : cut_piece(dag, whole, piece->offset, piece->type);
  uint32_t size = MIN(type_size(piece->type), part->size - piece->offset);
  Value bytes = value_load(dag, value_integer_type(dag, 8 * size), dag_offset(dag, whole, piece->offset), 1, 0);
  return dag_resize(dag, bytes.parts[0], piece->type, DAG_ANY_EXTEND);
}

/* What a piece is on the stack, where a short vector has only 8 bytes. */
static MachineType stacked_type(const Dag *dag, const AbiPart *part, const AbiPiece *piece) {
  return dag->target->has_short_vectors && type_is_vector(piece->type) && part->size == 8 ? TYPE_F64 : piece->type;
}

static DagValue stack_address(Dag *dag, const Passing *passing, SlotId area, int32_t offset) {
  DagValue address = dag_slot(dag, area, offset);
  return passing->stack_shift ? dag_binary(dag, DAG_ADD, address, passing->stack_shift) : address;
}

/* They lie above all that the callee may pop. From here on, such a part's value is the address of its copy. */
static void make_copies(Dag *dag, const Passing *passing) {
  uint32_t usual = dag->target->stack_alignment;
  uint64_t end = (uint64_t)passing->layout.stack_bytes + usual;
  VEC_FOR_EACH (piece, &passing->layout.pieces) {
    if (!piece->is_by_address) continue;
    const AbiPart *part = &passing->parts.items[piece->part];
    uint32_t size = is_byval(part) ? part->size : type_size(part->type),
             alignment = MAX(usual, is_byval(part) ? part->alignment : size);
    end = align_up(end, alignment) + size;
    if (end > INT32_MAX / 2) dag_reject(dag, "more than 1 GiB of stack arguments");
    DagValue copy = dag_slot(dag, OUTGOING_SLOT, (int32_t)(end - size)), *value = &passing->values.items[piece->part];
    if (is_byval(part))
      dag_copy_bytes(dag, copy, *value, size);
    else
      dag_store(dag, copy, *value, DAG_ALIGNED);
    *value = copy;
    dag->slots.items[OUTGOING_SLOT].alignment = MAX(dag->slots.items[OUTGOING_SLOT].alignment, alignment);
  }
  dag->frame.outgoing_bytes = MAX(dag->frame.outgoing_bytes, (uint32_t)align_up(end, usual));
}

void abi_store_pieces(Dag *dag, const Passing *passing, SlotId area, int32_t offset) {
  if (UNLIKELY(passing->layout.has_copies)) make_copies(dag, passing);
  /* Copies come first, since they may call the library. */
  for (unsigned copying = 2; passing->layout.stack_bytes && copying--;) {
    for (uint32_t i = 0; i < passing->layout.pieces.count; i++) {
      const AbiPiece *piece = &passing->layout.pieces.items[i];
      const AbiPart *part = &passing->parts.items[piece->part];
      if (piece->reg != NO_REGISTER || (piece->type == TYPE_VOID) != copying) continue;
      DagValue address = stack_address(dag, passing, area, offset + (int32_t)piece->stack_offset);
      if (copying) {
        dag_copy_bytes(dag, address, dag_offset(dag, passing->values.items[piece->part], piece->offset),
                       part->size - piece->offset);
        continue;
      }
      DagValue value = piece_to_send(dag, passing, piece);
      if (stacked_type(dag, part, piece) != piece->type)
        value = dag_extract_lane(dag, dag_bitcast(dag, TYPE_V2F64, value), 0);
      if (dag_op(dag, value) != DAG_UNDEF) dag_store(dag, address, value, 0);
    }
  }
}

/* The registers that hold two floats. */
static RegisterSet shared_registers(const Passing *passing) {
  RegisterSet shared = 0;
  for (uint32_t i = 0; i < passing->layout.pieces.count; i++)
    if (UNLIKELY(passing->layout.pieces.items[i].in_upper_half)) shared |= BIT(passing->layout.pieces.items[i].reg);
  return shared;
}

static bool is_among(RegisterSet set, Register reg) { return reg < REGISTER_LIMIT && set >> reg & 1; }

void abi_add_operands(Dag *dag, const Passing *passing, DagCall *call) {
  RegisterSet shared = shared_registers(passing);
  DagValue halves[REGISTER_LIMIT][2];
  FOR_EACH_BIT (reg, shared) halves[reg][0] = halves[reg][1] = dag_undef(dag, TYPE_F32);
  for (uint32_t i = 0; i < passing->layout.pieces.count; i++) {
    const AbiPiece *piece = &passing->layout.pieces.items[i];
    if (piece->reg == NO_REGISTER) continue;
    const AbiPart *part = &passing->parts.items[piece->part];
    bool is_whole = piece->type == part->type && !is_byval(part);
    CallOperand operand = {is_whole ? passing->values.items[piece->part] : piece_to_send(dag, passing, piece),
                           piece->reg};
    if (is_among(shared, piece->reg))
      halves[piece->reg][piece->in_upper_half] = operand.value;
    else
      VEC_PUSH(dag->arena, &call->operands, operand);
  }
  FOR_EACH_BIT (reg, shared) {
    CallOperand operand = {dag_join(dag, TYPE_F64, halves[reg][0], halves[reg][1]), (Register)reg};
    VEC_PUSH(dag->arena, &call->operands, operand);
  }
}

ArrivalVec abi_arrivals(Dag *dag, const Passing *passing) {
  ArrivalVec arrivals = {0};
  VEC_START(dag->arena, &arrivals, passing->layout.pieces.count);
  RegisterSet shared = shared_registers(passing);
  for (uint32_t i = 0; i < passing->layout.pieces.count; i++) {
    const AbiPiece *piece = &passing->layout.pieces.items[i];
    if (piece->reg == NO_REGISTER || (is_among(shared, piece->reg) && !piece->in_upper_half)) continue;
    VEC_PUSH(dag->arena, &arrivals, (Arrival){piece->reg, piece->in_upper_half ? TYPE_F64 : piece->type});
  }
  return arrivals;
}

static DagValue received_piece(Dag *dag, const Passing *passing, const AbiPiece *piece, ArrivalVec arrivals,
                               DagValue first) {
  if (piece->reg == NO_REGISTER) {
    const AbiPart *part = &passing->parts.items[piece->part];
    /* Not every caller extends a narrow integer on the stack. */
    bool is_narrow = part->member->kind == IR_TYPE_INTEGER && part->member->bits <= 16;
    MachineType stacked = is_narrow ? type_integer_of(part->member->bits) : stacked_type(dag, part, piece);
    DagValue value =
        dag_load(dag, stacked, stack_address(dag, passing, INCOMING_SLOT, (int32_t)piece->stack_offset), 0);
    if (is_narrow) return dag_resize(dag, value, piece->type, extension_of(part->attributes));
    return stacked == piece->type
               ? value
               : dag_bitcast(dag, piece->type, dag_unary(dag, DAG_SCALAR_TO_VECTOR, TYPE_V2F64, value));
  }
  uint32_t index = 0;
  while (arrivals.items[index].reg != piece->reg) index++;
  return arrivals.items[index].type == piece->type ? first + index
                                                   : dag_half(dag, piece->type, first + index, piece->in_upper_half);
}

/* `pieces` has one for each 4 bytes: the piece that starts there, or 0. */
static DagValue join_pieces(Dag *dag, MachineType type, const DagValue *pieces) {
  if (!pieces[0]) return dag_undef(dag, type);
  MachineType first = dag_type(dag, pieces[0]);

  if (type_is_integer(first) && type_is_integer(type)) return dag_resize(dag, pieces[0], type, DAG_ANY_EXTEND);
  if (first == TYPE_I16) return dag_bitcast(dag, type, dag_resize(dag, pieces[0], TYPE_I32, DAG_ANY_EXTEND));
  if (type_size(first) >= type_size(type)) return dag_bitcast(dag, type, pieces[0]);
  DagValue low = join_pieces(dag, half_of(type, first), pieces);
  DagValue high = join_pieces(dag, half_of(type, first), pieces + type_size(type) / 8);
  return dag_join(dag, type, low, high);
}

/* A byval argument that starts in registers is put together again in a slot. */
static DagValue gather_byval(Dag *dag, const Passing *passing, const AbiPiece *pieces, uint32_t count,
                             ArrivalVec arrivals, DagValue first) {
  const AbiPart *part = &passing->parts.items[pieces->part];
  if (count == 1 && pieces->type == TYPE_VOID) return dag_slot(dag, INCOMING_SLOT, (int32_t)pieces->stack_offset);
  SlotId slot = dag_add_slot(dag, align_up(part->size, 8), MAX(MAX(part->alignment, part->attributes->alignment), 4));
  for (const AbiPiece *piece = pieces; piece < pieces + count; piece++) {
    DagValue address = dag_slot(dag, slot, (int32_t)piece->offset);
    if (piece->type == TYPE_VOID)
      dag_copy_bytes(dag, address, dag_slot(dag, INCOMING_SLOT, (int32_t)piece->stack_offset),
                     part->size - piece->offset);
    else
      dag_store(dag, address, received_piece(dag, passing, piece, arrivals, first), 0);
  }
  return dag_slot(dag, slot, 0);
}

void abi_gather(Dag *dag, Passing *passing, ArrivalVec arrivals, DagValue first) {
  const AbiPiece *pieces = passing->layout.pieces.items;
  VEC_START(dag->arena, &passing->values, passing->parts.count);
  for (uint32_t index = 0, start = 0, end = 0; index < passing->parts.count; index++, start = end) {
    const AbiPart *part = &passing->parts.items[index];
    while (end < passing->layout.pieces.count && pieces[end].part == index) end++;
    DagValue value, received[4] = {0};
    if (UNLIKELY(passing->layout.has_copies) && start < end && pieces[start].is_by_address) {
      value = received_piece(dag, passing, &pieces[start], arrivals, first);
      if (!is_byval(part)) value = dag_load(dag, part->type, value, 0);
    } else if (UNLIKELY(is_byval(part))) {
      value = gather_byval(dag, passing, pieces + start, end - start, arrivals, first);
    } else {
      for (uint32_t i = start; i < end; i++)
        received[pieces[i].offset / 4] = received_piece(dag, passing, &pieces[i], arrivals, first);
      value = join_pieces(dag, part->type, received);
    }
    passing->values.items[passing->values.count++] = value;
  }
}

Register abi_error_register(Dag *dag, const Passing *arguments) {
  for (uint32_t i = 0; i < arguments->layout.pieces.count; i++) {
    const AbiPiece *piece = &arguments->layout.pieces.items[i];
    if (ir_has(arguments->parts.items[piece->part].attributes, IR_SWIFTERROR) &&
        is_among(abi_convention(dag, IR_CC_C, 0).preserved, piece->reg))
      return piece->reg;
  }
  dag_reject(dag, "this convention has no register for a swifterror argument");
}

DagCall *abi_new_call(Dag *dag) {
  DagCall *call = ARENA_NEW(dag->arena, DagCall);
  call->returned_operand = -1;
  return call;
}

DagValue abi_append_call(Dag *dag, DagOp op, DagCall *call, ArrivalVec arrivals) {
  MachineType type = arrivals.count ? arrivals.items->type : TYPE_VOID;
  DagValue value = dag_append_control(dag, dag_head(op, type, 0, DAG_PINNED), dag->calls.count);
  dag_clobber_memory(dag);
  VEC_PUSH(dag->arena, &dag->calls, call);
  VEC_FOR_EACH (operand, &call->operands) {
    dag->info[operand->value].uses++;
    call->has_special_places |= is_special_place(operand->place);
  }
  VEC_START(dag->arena, &call->results, arrivals.count);
  for (uint32_t i = 0; i < arrivals.count; i++) {
    Register reg = call->results.items[call->results.count++] = arrivals.items[i].reg;
    if (reg < REGISTER_LIMIT) call->clobbers |= BIT(reg);
    call->has_special_places |= is_special_place(reg);
    if (i) dag_append_control(dag, dag_head(DAG_RESULT, arrivals.items[i].type, 0, 0), value);
  }
  return value;
}
