/* Casts that undo each other, and operations whose effect is on bits that nobody looks at. Integers of any width are
 * taken apart here, since that is how structures are passed and how promotion joins their members. */
#include "opt/scalar/combine/combiner.h"

enum { DEEPEST_SEARCH = 6 };

IrValue combine_cast(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value), *inner = inst_of(c, inst->operands[0]);
  const IrType *type = inst->type;
  if (inner->type == type) return inst->operands[0];
  if (!ir_is_cast(inner->op) || ir_is_reference_cast(c->function, inst) || ir_is_reference_cast(c->function, inner))
    return 0;
  IrValue source = inner->operands[0];
  const IrType *from = type_of(c, source);
  bool keeps_all = inner->type->bits == type->bits && from == type;
  switch (inst->op) {
  case IR_BITCAST: return inner->op == IR_BITCAST ? EMIT(c, IR_BITCAST, type, source) : 0;
  case IR_PTRTOINT: return inner->op == IR_INTTOPTR && keeps_all ? source : 0;
  case IR_INTTOPTR: return inner->op == IR_PTRTOINT && keeps_all && !(inner->flags & IR_ADDRESS_ONLY) ? source : 0;
  case IR_TRUNC: return from == type && (inner->op == IR_ZEXT || inner->op == IR_SEXT) ? source : 0;
  default:
    if (inner->op == IR_ZEXT) return EMIT(c, IR_ZEXT, type, source);
    if (inner->op != IR_TRUNC || from != type || !is_small_integer(type) || !has_one_use(c, inst->operands[0]))
      return 0;
    return EMIT(c, IR_AND, type, source, values_integer(c, type, low_bits(inner->type->bits)));
  }
}

/* ---- Fields ---- */

/* Some bits of an integer are those of another from `offset` on; or they are zeros, if there is no other. */
typedef struct Field {
  IrValue whole;
  uint32_t offset;
} Field;

static bool match_shift(const Combiner *c, const IrInst *shift, uint32_t *count) {
  const IrConstant *constant = ir_as_constant(c->function, shift->operands[1]);
  if (!constant || constant->kind != IR_CONSTANT_BITS || ir_constant_word(constant, 0) >= shift->type->bits)
    return false;
  *count = (uint32_t)ir_constant_word(constant, 0);
  return true;
}

static bool has_only(const IrConstant *constant, uint32_t offset, uint32_t width, bool bit) {
  if (!constant || constant->kind != IR_CONSTANT_BITS) return false;
  for (uint32_t end = offset + width; offset < end; offset = (offset | 63) + 1) {
    uint64_t word = ir_constant_word(constant, offset / 64);
    if ((bit ? ~word : word) >> offset % 64 & low_bits(MIN(end - offset, 64 - offset % 64))) return false;
  }
  return true;
}

static Field find_field(const Combiner *c, IrValue value, uint32_t offset, uint32_t width, unsigned depth) {
  const IrInst *inst = inst_of(c, value);
  const IrValue *operands = inst->operands;
  uint32_t bits = inst->type->bits, count;
  Field here = {value, offset}, zeros = {0};
  if (bits <= 64 ? !(~known_of(c, value).zeros >> offset & low_bits(width))
                 : has_only(ir_as_constant(c->function, value), offset, width, 0))
    return zeros;
  if (depth++ == DEEPEST_SEARCH) return here;
  switch (inst->op) {
  case IR_ZEXT:
    if (offset >= type_of(c, operands[0])->bits) return zeros;
    return offset + width <= type_of(c, operands[0])->bits ? find_field(c, operands[0], offset, width, depth) : here;
  case IR_TRUNC: return find_field(c, operands[0], offset, width, depth);
  case IR_SHL:
    if (!match_shift(c, inst, &count)) return here;
    return offset + width <= count ? zeros
           : offset >= count       ? find_field(c, operands[0], offset - count, width, depth)
                                   : here;
  case IR_LSHR:
    if (!match_shift(c, inst, &count)) return here;
    if (offset + count >= bits) return zeros;
    return offset + count + width <= bits ? find_field(c, operands[0], offset + count, width, depth) : here;
  case IR_AND:
    if (has_only(ir_as_constant(c->function, operands[1]), offset, width, 0)) return zeros;
    return has_only(ir_as_constant(c->function, operands[1]), offset, width, 1)
               ? find_field(c, operands[0], offset, width, depth)
               : here;
  case IR_OR: {
    Field left = find_field(c, operands[0], offset, width, depth),
          right = find_field(c, operands[1], offset, width, depth);
    return !left.whole ? right : !right.whole ? left : here;
  }
  default: return here;
  }
}

/* The bits from `offset` on as an integer of `type`, if they are there to be had. */
static IrValue take_field(Combiner *c, IrValue whole, uint32_t offset, uint32_t width, const IrType *type) {
  Field field = find_field(c, whole, offset, width, 0);
  if (!field.whole) return ir_zero(c->function, type);
  const IrType *own = type_of(c, field.whole);
  if (field.offset || field.whole == whole) return 0;
  if (own->bits == width) return own == type ? field.whole : EMIT(c, IR_ZEXT, type, field.whole);
  return width == type->bits ? EMIT(c, IR_TRUNC, type, field.whole) : 0;
}

/* (x & low) | (x & high), as promotion writes it with shifts and casts, is x. */
static IrValue rejoin(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  uint32_t bits = inst->type->bits, count;
  for (uint32_t i = 0; i < 2; i++) {
    const IrInst *upper = inst_of(c, inst->operands[i]);
    uint64_t mask;
    if (upper->op == IR_AND && match_word(c, upper->operands[1], &mask) && mask >> (bits - 1))
      count = lowest_bit(mask);
    else if (upper->op != IR_SHL || !match_shift(c, upper, &count))
      continue;
    if (!count) continue;
    Field low = find_field(c, value, 0, count, 0), high = find_field(c, value, count, bits - count, 0);
    if (low.whole == high.whole && low.whole && low.whole != value && type_of(c, low.whole) == inst->type)
      return high.offset == count && !low.offset ? low.whole : 0;
  }
  return 0;
}

/* ---- Bits that are not demanded ---- */

/* A value that is there already and agrees with another in some bits. */
static IrValue agreeing_value(const Combiner *c, IrValue value, uint64_t demanded) {
  for (unsigned depth = 0; depth < DEEPEST_SEARCH; depth++) {
    const IrInst *inst = inst_of(c, value);
    const IrValue *operands = inst->operands;
    if (inst->op == IR_ZEXT || inst->op == IR_SEXT) {
      const IrInst *inner = inst_of(c, operands[0]);
      if (inner->op != IR_TRUNC || type_of(c, inner->operands[0]) != inst->type ||
          demanded > low_bits(inner->type->bits))
        break;
      value = inner->operands[0];
      continue;
    }
    if (inst->op != IR_AND && inst->op != IR_OR && inst->op != IR_XOR && inst->op != IR_ADD) break;
    uint64_t needed = inst->op == IR_ADD ? low_bits(highest_bit(demanded) + 1) : demanded;
    Known left = known_of(c, operands[0]), right = known_of(c, operands[1]);
    if (!(needed & ~(inst->op == IR_AND ? right.ones : right.zeros)))
      value = operands[0];
    else if (!(needed & ~(inst->op == IR_AND ? left.ones : left.zeros)))
      value = operands[1];
    else
      break;
  }
  return value;
}

static IrValue demand(Combiner *c, IrValue value, uint64_t demanded) {
  IrValue operand = inst_of(c, value)->operands[0];
  if (!demanded || !is_small_integer(type_of(c, operand))) return 0;
  IrValue simpler = agreeing_value(c, operand, demanded);
  const IrInst *inner = inst_of(c, operand);
  if (simpler == operand && inner->op == IR_SEXT && has_one_use(c, operand) &&
      demanded <= low_bits(type_of(c, inner->operands[0])->bits))
    simpler = EMIT(c, IR_ZEXT, inner->type, inner->operands[0]);
  if (simpler == operand) return 0;
  const IrInst *inst = inst_of(c, value);
  return ir_insert(c->function, c->at, inst->op, inst->type,
                   (IrValue[]){simpler, inst->operands[inst->operand_count - 1]}, inst->operand_count);
}

IrValue combine_bits(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  const IrType *type = inst->type;
  uint32_t count;
  uint64_t mask;
  IrValue field;
  if (type->kind != IR_TYPE_INTEGER) return 0;
  switch (inst->op) {
  case IR_TRUNC:
    field = take_field(c, inst->operands[0], 0, type->bits, type);
    return field ? field : demand(c, value, low_bits(type->bits));
  case IR_LSHR:
    if (!match_shift(c, inst, &count)) return 0;
    field = take_field(c, inst->operands[0], count, type->bits - count, type);
    return field || type->bits > 64 ? field : demand(c, value, low_bits(type->bits) & ~low_bits(count));
  case IR_SHL: return match_shift(c, inst, &count) ? demand(c, value, low_bits(type->bits - count)) : 0;
  case IR_AND: return match_word(c, inst->operands[1], &mask) ? demand(c, value, mask) : 0;
  default:
    if (type->bits > 64 && has_only(ir_as_constant(c->function, inst->operands[1]), 0, type->bits, 0))
      return inst->operands[0];
    return rejoin(c, value);
  }
}
