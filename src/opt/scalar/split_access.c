#include "opt/scalar/split_access.h"

#include "ir/calls.h"
#include "ir/edit.h"

enum {
  MAX_PLAIN_BYTES = 96,
  /* More is worth it here: an alloca that stays in memory cannot hold a derived pointer. */
  MAX_MANAGED_BYTES = 1024,
  MAX_DEPTH = 16, /* Of the types that are taken apart. */
};

bool opt_match_bulk_call(const IrFunction *function, const IrInst *inst, uint64_t *size) {
  if (inst->op != IR_CALL) return false;
  IrIntrinsic intrinsic = inst->call->intrinsic;
  uint64_t is_volatile = 1;
  return ir_intrinsic_has(intrinsic, IR_IS_BULK_ACCESS) && inst->operand_count == 5 &&
         ir_match_bits(function, ir_arguments(inst)[2], size) &&
         ir_match_bits(function, ir_arguments(inst)[3], &is_volatile) && !is_volatile;
}

static bool is_shallow(const IrType *type, unsigned depth) {
  if (!type->size || !ir_is_aggregate(type)) return true;
  if (depth == MAX_DEPTH) return false;
  for (uint64_t i = 0; i < (type->kind == IR_TYPE_STRUCT ? type->count : 1); i++)
    if (!is_shallow(ir_member_type(type, i), depth + 1)) return false;
  return true;
}

bool opt_can_expand(const IrType *type, uint64_t offset, uint64_t size) {
  if (size > MAX_MANAGED_BYTES || (size > MAX_PLAIN_BYTES && !opt_overlaps_reference(type, offset, size))) return false;
  return size < type->size || is_shallow(type, 0);
}

uint64_t opt_member_before(const IrType *type, uint64_t offset) {
  uint64_t low = 0, high = type->count;
  while (high - low > 1) {
    uint64_t middle = low + (high - low) / 2;
    *(type->offsets[middle] <= offset ? &low : &high) = middle;
  }
  return low;
}

static bool is_small_integer(const IrType *type) { return type->kind == IR_TYPE_INTEGER && type->size < 4; }

/* The scalar that holds the byte at `*offset`, which becomes an offset in that scalar; or NULL for padding, and for
 * arrays of small integers, which are better moved as words. Lowers `*size` to what is left of it. */
static const IrType *find_leaf(const IrType *type, uint64_t *offset, uint64_t *size) {
  for (;;) {
    if (*offset >= type->size) return NULL;
    *size = MIN(*size, type->size - *offset);
    if (!opt_is_bulk_type(type)) return type;
    if (type->kind == IR_TYPE_STRUCT) {
      uint64_t index = opt_member_before(type, *offset);
      if (index + 1 < type->count) *size = MIN(*size, type->offsets[index + 1] - *offset);
      *offset -= type->offsets[index];
      type = type->members[index];
    } else {
      if (is_small_integer(type->element) || *offset >= type->count * type->element->size) return NULL;
      type = type->element;
      *offset %= type->size;
    }
  }
}

const IrType *opt_find_reference(const IrType *type, uint64_t offset, uint64_t *start) {
  uint64_t inner = offset, size = 1;
  const IrType *leaf = type->has_references ? find_leaf(type, &inner, &size) : NULL;
  *start = offset - inner;
  return leaf && leaf->has_references ? leaf : NULL;
}

bool opt_overlaps_reference(const IrType *type, uint64_t offset, uint64_t size) {
  while (size && type->has_references) {
    uint64_t inner = offset, step = size;
    const IrType *leaf = find_leaf(type, &inner, &step);
    if (leaf && leaf->has_references) return true;
    offset += step;
    size -= step;
  }
  return false;
}

const IrType *opt_unit_at(IrFunction *function, const IrType *type, uint64_t offset, uint64_t size) {
  uint64_t aligned = BIT(lowest_bit(offset | function->module->layout.pointer_size));
  const IrType *leaf = find_leaf(type, &offset, &size);
  if (leaf && !offset && leaf->size == size && leaf->bits == 8 * size) return leaf;
  return ir_bits_type(function, 8U << highest_bit(MIN(size, aligned)));
}

IrValue opt_reinterpret(IrFunction *function, IrValue anchor, IrValue value, const IrType *type) {
  const IrType *from = ir_type_of(function, value);
  if (from == type) return value;
  if (from->kind != IR_TYPE_POINTER && type->kind != IR_TYPE_POINTER && from->bits == type->bits)
    return ir_insert(function, anchor, IR_BITCAST, type, &value, 1);
  if (from->kind != IR_TYPE_INTEGER)
    value = ir_insert(function, anchor, from->kind == IR_TYPE_POINTER ? IR_PTRTOINT : IR_BITCAST,
                      ir_bits_type(function, from->bits), &value, 1);
  if (from->bits != type->bits)
    value = ir_insert(function, anchor, from->bits < type->bits ? IR_ZEXT : IR_TRUNC,
                      ir_bits_type(function, type->bits), &value, 1);
  if (type->kind == IR_TYPE_INTEGER) return value;
  return ir_insert(function, anchor, type->kind == IR_TYPE_POINTER ? IR_INTTOPTR : IR_BITCAST, type, &value, 1);
}

/* What is known of a pointer's alignment. */
typedef struct Address {
  IrValue pointer;
  unsigned log_alignment;
} Address;

/* A store of `value`, or a load if that is 0. */
static IrValue insert_access(IrFunction *function, IrValue anchor, Address address, uint64_t offset, const IrType *type,
                             IrValue value) {
  IrValue pointer = ir_insert_constant_offset(function, anchor, address.pointer, (int64_t)offset);
  IrValue access = value ? IR_INSERT(function, anchor, IR_STORE, ir_void_type(function), pointer, value)
                         : ir_insert(function, anchor, IR_LOAD, type, &pointer, 1);
  ir_inst(function, access)->log_alignment = (uint8_t)lowest_bit(offset | BIT(address.log_alignment));

  /* A part is of the type that the front end gave the whole. */
  IrInst *part = ir_inst(function, access);
  IrAttachment tag = {.kind = IR_MD_TBAA, .node = ir_attachment(ir_inst(function, anchor), IR_MD_TBAA)};
  if (tag.node) part->attachments = ir_make_attachments(function->arena, part->op, part->type, &tag, 1);
  return access;
}

static Address argument_address(const IrInst *call, uint32_t index) {
  const IrAttributes *attributes = ir_parameter_attributes(&call->call->signature, index);
  return (Address){ir_arguments(call)[index],
                   attributes && attributes->alignment ? lowest_bit(attributes->alignment) : 0};
}

static IrValue repeat_byte(IrFunction *function, IrValue anchor, IrValue byte, const IrType *type) {
  uint64_t known;
  if (ir_match_bits(function, byte, &known) && !known) return ir_zero(function, type);
  const IrType *integer = ir_bits_type(function, type->bits);
  IrValue bits = opt_reinterpret(function, anchor, byte, integer);
  for (uint32_t filled = 8; filled < type->bits; filled *= 2) {
    IrValue shifted = IR_INSERT(function, anchor, IR_SHL, integer, bits, ir_integer(function, integer, filled));
    bits = IR_INSERT(function, anchor, IR_OR, integer, bits, shifted);
  }
  return opt_reinterpret(function, anchor, bits, type);
}

void opt_expand_bulk_call(IrFunction *function, IrValue call, const IrType *type, uint64_t offset) {
  const IrInst *inst = ir_inst(function, call);
  Address to = argument_address(inst, 0), from = argument_address(inst, 1);
  bool fills = !ir_intrinsic_has(inst->call->intrinsic, IR_READS);
  uint64_t size = 0;
  opt_match_bulk_call(function, inst, &size);

  /* The two sides may overlap, so every load comes before the stores. */
  IrValue units[MAX_MANAGED_BYTES];
  uint32_t count = 0;
  for (uint64_t done = 0; done < size; count++) {
    const IrType *unit = opt_unit_at(function, type, offset + done, size - done);
    if (unit->kind == IR_TYPE_VECTOR && unit->element->kind == IR_TYPE_POINTER) unit = unit->element;
    units[count] =
        fills ? repeat_byte(function, call, from.pointer, unit) : insert_access(function, call, from, done, unit, 0);
    done += unit->size;
  }
  for (uint32_t i = 0, done = 0; i < count; i++) {
    const IrType *unit = ir_type_of(function, units[i]);
    insert_access(function, call, to, done, unit, units[i]);
    done += (uint32_t)unit->size;
  }
  ir_remove(function, call);
}

static IrValue load_members(IrFunction *function, IrValue anchor, Address address, uint64_t offset,
                            const IrType *type) {
  if (!opt_is_bulk_type(type)) return insert_access(function, anchor, address, offset, type, 0);
  IrValue whole = ir_zero(function, type);
  for (uint32_t i = 0; type->size && i < type->count; i++) {
    IrValue member =
        load_members(function, anchor, address, offset + ir_member_offset(type, i), ir_member_type(type, i));
    whole = ir_insert_set_member(function, anchor, whole, i, member);
  }
  return whole;
}

static void store_members(IrFunction *function, IrValue anchor, Address address, uint64_t offset, IrValue value) {
  const IrType *type = ir_type_of(function, value);
  if (!opt_is_bulk_type(type)) {
    insert_access(function, anchor, address, offset, type, value);
    return;
  }
  for (uint32_t i = 0; type->size && i < type->count; i++)
    store_members(function, anchor, address, offset + ir_member_offset(type, i),
                  ir_insert_get_member(function, anchor, value, i));
}

IrValue opt_expand_access(IrFunction *function, IrValue access) {
  const IrInst *inst = ir_inst(function, access);
  Address address = {inst->operands[0], inst->log_alignment};
  IrValue result = 0;
  if (inst->op == IR_LOAD)
    result = load_members(function, access, address, 0, inst->type);
  else
    store_members(function, access, address, 0, inst->operands[1]);
  ir_remove(function, access);
  return result;
}

/* LLVM would let poison in one lane spread to those that come to share a wider one. */
static IrValue regroup_lanes(IrFunction *function, IrValue anchor, IrValue vector, const IrType *type) {
  const IrType *old = ir_type_of(function, vector);
  if (old != type && function->module->detail >= IR_DETAIL_NAMES)
    vector = IR_INSERT(function, anchor, IR_FREEZE, old, vector);
  return opt_reinterpret(function, anchor, vector, type);
}

IrValue opt_access_lane(IrFunction *function, IrValue access, IrValue variable, uint64_t offset) {
  const IrInst *inst = ir_inst(function, access);
  IrValue stored = inst->op == IR_STORE ? inst->operands[1] : 0, result = 0;
  const IrType *type = ir_type_of(function, stored ? stored : access),
               *whole = ir_inst(function, variable)->element_type;
  const IrType *lane = whole->element->bits == type->bits ? whole->element : ir_bits_type(function, type->bits);
  const IrType *lanes = ir_vector_type(function->module, function->arena->trap, lane, whole->size / type->size);
  uint32_t index = (uint32_t)(offset / type->size);
  IrValue vector = regroup_lanes(function, access, ir_insert_load(function, access, whole, variable, 0), lanes);
  if (stored) {
    vector = ir_insert_set_member(function, access, vector, index, opt_reinterpret(function, access, stored, lane));
    ir_insert_store(function, access, variable, regroup_lanes(function, access, vector, whole), 0);
  } else {
    result = opt_reinterpret(function, access, ir_insert_get_member(function, access, vector, index), type);
  }
  ir_remove(function, access);
  return result;
}
