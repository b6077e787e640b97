/* The rearrangements of vectors, a lane at a time. */
#include "lower/intrinsics/lowering.h"

static uint32_t lane_count(const Lowering *self, const IrType *type) {
  lowering_require(self, type->kind == IR_TYPE_VECTOR, "needs a vector");
  return (uint32_t)type->count;
}

static uint32_t argument_lanes(const Lowering *self, uint32_t index) {
  return lane_count(self, lowering_type_of(self, self->arguments[index]));
}

static IrValue lane(const Lowering *self, uint32_t argument, uint64_t index) {
  lowering_require(self, index < argument_lanes(self, argument), "reaches past the end of a vector");
  return ir_insert_get_member(self->function, self->call, self->arguments[argument], (uint32_t)index);
}

static IrValue with_lane(const Lowering *self, IrValue vector, uint64_t index, IrValue value) {
  lowering_require(self, index < lane_count(self, lowering_type_of(self, vector)), "reaches past the end of a vector");
  return ir_insert_set_member(self->function, self->call, vector, (uint32_t)index, value);
}

/* Lanes `first`, `first + step` and so on of the first argument. */
static IrValue take(const Lowering *self, const IrType *type, uint64_t first, uint32_t step) {
  IrValue result = ir_undef(self->function, type);
  for (uint32_t i = 0; i < lane_count(self, type); i++)
    result = with_lane(self, result, i, lane(self, 0, first + (uint64_t)i * step));
  return result;
}

static IrValue insert(const Lowering *self) {
  IrValue result = self->arguments[0];
  for (uint32_t i = 0; i < argument_lanes(self, 1); i++)
    result = with_lane(self, result, lowering_immediate(self, 2) + i, lane(self, 1, i));
  return result;
}

static IrValue splice(const Lowering *self) {
  uint32_t count = argument_lanes(self, 0);
  int64_t offset = sign_extend(lowering_immediate(self, 2), 32);
  if (self->intrinsic == IR_INTRINSIC_SPLICE_RIGHT) offset = count - offset;
  if (self->intrinsic == IR_INTRINSIC_SPLICE && offset < 0) offset += count;
  lowering_require(self, offset >= 0 && offset <= count, "reaches past the end of a vector");
  IrValue result = ir_undef(self->function, self->type);
  for (uint32_t i = 0, from = (uint32_t)offset; i < count; i++, from++)
    result = with_lane(self, result, i, lane(self, from / count, from % count));
  return result;
}

static IrValue interleave(const Lowering *self) {
  uint32_t ways = self->argument_count, count = lane_count(self, self->type);
  lowering_require(self, count == ways * argument_lanes(self, 0), "must give all of its operands' lanes");
  IrValue result = ir_undef(self->function, self->type);
  for (uint32_t i = 0; i < count; i++) result = with_lane(self, result, i, lane(self, i % ways, i / ways));
  return result;
}

static IrValue deinterleave(const Lowering *self) {
  uint32_t ways = (uint32_t)(ir_intrinsic_stem(self->intrinsic)[strlen("vector.deinterleave")] - '0');
  lowering_require(self, self->type->kind == IR_TYPE_STRUCT && self->type->count == ways,
                   "must give a struct of vectors");
  IrValue result = ir_undef(self->function, self->type);
  for (uint32_t i = 0; i < ways; i++)
    result = ir_insert_set_member(self->function, self->call, result, i, take(self, self->type->members[i], i, ways));
  return result;
}

static IrValue reduce_partly(const Lowering *self) {
  uint32_t count = argument_lanes(self, 0);
  IrValue result = self->arguments[0];
  for (uint32_t i = 0; i < argument_lanes(self, 1); i++) {
    IrValue sum = ir_insert_get_member(self->function, self->call, result, i % count);
    result = with_lane(self, result, i % count, lowering_binary(self, IR_ADD, sum, lane(self, 1, i)));
  }
  return result;
}

static IrValue compress(const Lowering *self) {
  const IrType *word = ir_word_type(self->function);
  IrValue result = self->arguments[2], next = lowering_integer(self, word, 0);
  for (uint32_t i = 0; i < argument_lanes(self, 0); i++) {
    IrValue is_active = lane(self, 1, i), value = lane(self, 0, i);
    IrValue added = IR_INSERT(self->function, self->call, IR_INSERTELEMENT, self->type, result, value, next);
    result = lowering_select(self, is_active, added, result);
    next = lowering_binary(self, IR_ADD, next, lowering_cast(self, IR_ZEXT, is_active, word));
  }
  return result;
}

static IrValue last_active(const Lowering *self) {
  IrValue result = self->arguments[2];
  for (uint32_t i = 0; i < argument_lanes(self, 0); i++) {
    IrValue is_active = lane(self, 1, i);
    result = lowering_select(self, is_active, lane(self, 0, i), result);
  }
  return result;
}

static IrValue active_lane_mask(const Lowering *self) {
  const IrType *type = lowering_type_of(self, self->arguments[0]);
  IrValue left =
      lowering_intrinsic(self, IR_INTRINSIC_USUB_SAT, type, (IrValue[]){self->arguments[1], self->arguments[0]}, 2);
  IrValue result = ir_zero(self->function, self->type);
  for (uint32_t i = 0; i < lane_count(self, self->type) && fits_unsigned(i, type->bits); i++)
    result = with_lane(self, result, i, lowering_compare(self, IR_UGT, left, lowering_integer(self, type, i)));
  return result;
}

static IrValue count_zero_lanes(const Lowering *self) {
  IrValue zero = ir_zero(self->function, lowering_type_of(self, self->arguments[0])->element);
  IrValue result = lowering_integer(self, self->type, argument_lanes(self, 0));
  for (uint32_t i = argument_lanes(self, 0); i--;) {
    IrValue is_set = lowering_compare(self, IR_NE, lane(self, 0, i), zero);
    result = lowering_select(self, is_set, lowering_integer(self, self->type, i), result);
  }
  return result;
}

IrValue lower_vector(const Lowering *self) {
  switch (self->intrinsic) {
  case IR_INTRINSIC_VECTOR_EXTRACT: return take(self, self->type, lowering_immediate(self, 1), 1);
  case IR_INTRINSIC_VECTOR_INSERT: return insert(self);
  case IR_INTRINSIC_SPLICE:
  case IR_INTRINSIC_SPLICE_LEFT:
  case IR_INTRINSIC_SPLICE_RIGHT: return splice(self);
  case IR_INTRINSIC_INTERLEAVE2:
  case IR_INTRINSIC_INTERLEAVE3:
  case IR_INTRINSIC_INTERLEAVE4:
  case IR_INTRINSIC_INTERLEAVE5:
  case IR_INTRINSIC_INTERLEAVE6:
  case IR_INTRINSIC_INTERLEAVE7:
  case IR_INTRINSIC_INTERLEAVE8: return interleave(self);
  case IR_INTRINSIC_DEINTERLEAVE2:
  case IR_INTRINSIC_DEINTERLEAVE3:
  case IR_INTRINSIC_DEINTERLEAVE4:
  case IR_INTRINSIC_DEINTERLEAVE5:
  case IR_INTRINSIC_DEINTERLEAVE6:
  case IR_INTRINSIC_DEINTERLEAVE7:
  case IR_INTRINSIC_DEINTERLEAVE8: return deinterleave(self);
  case IR_INTRINSIC_PARTIAL_REDUCE_ADD: return reduce_partly(self);
  case IR_INTRINSIC_COMPRESS: return compress(self);
  case IR_INTRINSIC_LAST_ACTIVE: return last_active(self);
  case IR_INTRINSIC_ACTIVE_LANE_MASK: return active_lane_mask(self);
  case IR_INTRINSIC_CTTZ_ELTS: return count_zero_lanes(self);
  default: lowering_require(self, false, "is not supported"); return 0;
  }
}
