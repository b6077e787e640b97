/* Gives each address one spelling: a chain of getelementptrs with one index each, and any constant last, in bytes. So
 * equal addresses get one number, and neighbours share all but their last step. */
#include "opt/scalar/combine/combiner.h"

static IrValue emit_step(Combiner *c, IrValue pointer, const IrType *element, IrValue index, uint32_t flags) {
  IrValue step = EMIT(c, IR_GEP, type_of(c, pointer), pointer, index);
  inst_of(c, step)->element_type = element;
  return with_flags(c, step, flags);
}

static IrValue emit_offset(Combiner *c, IrValue pointer, uint64_t bytes, uint32_t flags) {
  return bytes ? emit_step(c, pointer, c->byte, values_integer(c, c->word, bytes), flags) : pointer;
}

/* Makes the address at hand a pointer plus a constant. That is the commonest rewrite of all, so it is done in place. */
static IrValue become_offset(Combiner *c, IrValue pointer, uint64_t bytes, uint32_t flags) {
  if (!(bytes &= low_bits(c->word->bits))) return pointer;
  IrValue offset = values_integer(c, c->word, bytes);
  values_set_operand(c, c->at, 0, pointer);
  for (uint32_t i = 1; i < inst_of(c, c->at)->operand_count; i++) values_set_operand(c, c->at, i, offset);
  IrInst *gep = inst_of(c, c->at);
  gep->operand_count = 2;
  gep->element_type = c->byte;
  return with_flags(c, c->at, flags);
}

static bool match_offset(const Combiner *c, const IrInst *inst, uint64_t *bytes) {
  return inst->op == IR_GEP && inst->operand_count == 2 && inst->element_type == c->byte &&
         !(inst->flags & IR_IS_BASE) && type_of(c, inst->operands[1]) == c->word &&
         match_word(c, inst->operands[1], bytes);
}

static IrValue as_word(Combiner *c, IrValue index) {
  const IrType *type = type_of(c, index);
  return type == c->word ? index : EMIT(c, type->bits < c->word->bits ? IR_SEXT : IR_TRUNC, c->word, index);
}

/* The steps are taken in the same order, so each keeps the promises of the whole. */
static IrValue take_apart(Combiner *c, IrInst gep) {
  IrValue pointer = gep.operands[0];
  const IrType *type = gep.element_type;
  uint64_t bytes = 0, index = 0;
  for (uint32_t i = 1; i < gep.operand_count; i++) {
    bool is_known = match_word(c, gep.operands[i], &index);
    if (i > 1 && type->kind == IR_TYPE_STRUCT) {
      bytes += type->offsets[index];
      type = type->members[index];
      continue;
    }
    if (i > 1) type = type->element;
    if (is_known) {
      bytes += (uint64_t)sign_extend(index, type_of(c, gep.operands[i])->bits) * type->size;
    } else if (type->size) {
      pointer = emit_offset(c, pointer, bytes, gep.flags);
      pointer = emit_step(c, pointer, type, as_word(c, gep.operands[i]), gep.flags);
      bytes = 0;
    }
  }
  return become_offset(c, pointer, bytes, gep.flags);
}

/* Sets `*constant` to what is added to an index last, and returns the rest; or returns 0. */
static IrValue split_index(Combiner *c, IrValue index, uint64_t *constant) {
  const IrInst *inst = inst_of(c, index);
  if (!has_one_use(c, index)) return 0;
  if (inst->op == IR_ADD) return match_word(c, inst->operands[1], constant) ? inst->operands[0] : 0;
  if (inst->op != IR_SEXT && inst->op != IR_ZEXT) return 0;
  const IrInst *sum = inst_of(c, inst->operands[0]);
  if (sum->op != IR_ADD || !has_one_use(c, inst->operands[0]) || !match_word(c, sum->operands[1], constant)) return 0;
  if (inst->op == IR_ZEXT && sum->flags & IR_NO_UNSIGNED_WRAP) return EMIT(c, IR_ZEXT, c->word, sum->operands[0]);
  if (!(sum->flags & IR_NO_SIGNED_WRAP) || (inst->op == IR_ZEXT && !(inst->flags & IR_NON_NEGATIVE))) return 0;
  *constant = (uint64_t)sign_extend(*constant, sum->type->bits);
  return EMIT(c, IR_SEXT, c->word, sum->operands[0]);
}

IrValue combine_address(Combiner *c, IrValue value) {
  enum { LARGEST_OFFSET_BITS = 24 };
  IrInst gep = *inst_of(c, value);
  if (gep.type->kind != IR_TYPE_POINTER || gep.type->bits != c->word->bits) return 0;
  if (gep.operand_count != 2) return take_apart(c, gep);
  IrValue index = gep.operands[1];
  const IrInst *inner = inst_of(c, gep.operands[0]);
  uint64_t bytes = 0, inner_bytes, size = gep.element_type->size;
  bool is_offset = match_word(c, index, &bytes);
  if (type_of(c, index) != c->word || !size || (is_offset && (gep.element_type != c->byte || !bytes)))
    return take_apart(c, gep);
  if (gep.flags & IR_IN_BOUNDS && is_non_negative(c, index))
    inst_of(c, value)->flags = gep.flags |= IR_NO_UNSIGNED_WRAP;

  if (match_offset(c, inner, &inner_bytes)) {
    uint32_t flags = gep.flags & inner->flags;
    if (is_offset) return become_offset(c, inner->operands[0], bytes + inner_bytes, flags & IR_IN_BOUNDS ? flags : 0);
    if (!(flags & IR_NO_UNSIGNED_WRAP)) flags = 0;
    return become_offset(c, emit_step(c, inner->operands[0], gep.element_type, index, flags), inner_bytes, flags);
  }
  IrValue rest = is_offset ? 0 : split_index(c, index, &bytes);
  if (!rest || !fits_signed(sign_extend(bytes, c->word->bits), LARGEST_OFFSET_BITS)) return 0;
  return become_offset(c, emit_step(c, gep.operands[0], gep.element_type, rest, 0), bytes * size, 0);
}

/* The bytes from one pointer to another that is computed from it; or 0. */
static IrValue emit_distance(Combiner *c, IrValue from, IrValue to) {
  IrInst gep = *inst_of(c, to);
  if (gep.op != IR_GEP || gep.operand_count != 2 || gep.operands[0] != from || type_of(c, gep.operands[1]) != c->word)
    return 0;
  IrValue bytes = EMIT(c, IR_MUL, c->word, gep.operands[1], values_integer(c, c->word, gep.element_type->size));
  return with_flags(c, bytes, (gep.flags & IR_IN_BOUNDS ? IR_NO_SIGNED_WRAP : 0) | (gep.flags & IR_NO_UNSIGNED_WRAP));
}

IrValue combine_distance(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value), *end = inst_of(c, inst->operands[0]), *start = inst_of(c, inst->operands[1]);
  if (end->op != IR_PTRTOINT || start->op != IR_PTRTOINT || inst->type != c->word) return 0;
  IrValue to = end->operands[0], from = start->operands[0];
  const IrType *pointer = type_of(c, to);
  if (pointer != type_of(c, from) || pointer->has_references || pointer->bits != c->word->bits) return 0;
  Location a = alias_locate(&c->aliases, from, 0), b = alias_locate(&c->aliases, to, 0);
  if (alias_same_base(&a, &b)) return values_integer(c, c->word, (uint64_t)(b.offset - a.offset));
  return emit_distance(c, from, to);
}
