/* The rearrangements of vectors, a lane at a time. */
#include "lower/intrinsics/call.h"

static uint32_t lane_count(const CallSite *site, const IrType *type) {
  site_require(site, type->kind == IR_TYPE_VECTOR, "needs a vector");
  return (uint32_t)type->count;
}

static uint32_t argument_lanes(const CallSite *site, uint32_t index) {
  return lane_count(site, site_type_of(site, site->arguments[index]));
}

static IrValue lane(const CallSite *site, uint32_t argument, uint64_t index) {
  site_require(site, index < argument_lanes(site, argument), "reaches past the end of a vector");
  return ir_insert_get_member(site->function, site->call, site->arguments[argument], (uint32_t)index);
}

static IrValue with_lane(const CallSite *site, IrValue vector, uint64_t index, IrValue value) {
  site_require(site, index < lane_count(site, site_type_of(site, vector)), "reaches past the end of a vector");
  return ir_insert_set_member(site->function, site->call, vector, (uint32_t)index, value);
}

/* Lanes `first`, `first + step` and so on of the first argument. */
static IrValue take(const CallSite *site, const IrType *type, uint64_t first, uint32_t step) {
  IrValue result = ir_undef(site->function, type);
  for (uint32_t i = 0; i < lane_count(site, type); i++)
    result = with_lane(site, result, i, lane(site, 0, first + (uint64_t)i * step));
  return result;
}

static IrValue insert(const CallSite *site) {
  IrValue result = site->arguments[0];
  for (uint32_t i = 0; i < argument_lanes(site, 1); i++)
    result = with_lane(site, result, site_immediate(site, 2) + i, lane(site, 1, i));
  return result;
}

static IrValue splice(const CallSite *site) {
  uint32_t count = argument_lanes(site, 0);
  int64_t offset = sign_extend(site_immediate(site, 2), 32);
  if (site->intrinsic == IR_INTRINSIC_SPLICE_RIGHT) offset = count - offset;
  if (site->intrinsic == IR_INTRINSIC_SPLICE && offset < 0) offset += count;
  site_require(site, offset >= 0 && offset <= count, "reaches past the end of a vector");
  IrValue result = ir_undef(site->function, site->type);
  for (uint32_t i = 0, from = (uint32_t)offset; i < count; i++, from++)
    result = with_lane(site, result, i, lane(site, from / count, from % count));
  return result;
}

static IrValue interleave(const CallSite *site) {
  uint32_t ways = site->argument_count, count = lane_count(site, site->type);
  site_require(site, count == ways * argument_lanes(site, 0), "must give all of its operands' lanes");
  IrValue result = ir_undef(site->function, site->type);
  for (uint32_t i = 0; i < count; i++) result = with_lane(site, result, i, lane(site, i % ways, i / ways));
  return result;
}

static IrValue deinterleave(const CallSite *site) {
  uint32_t ways = site->intrinsic - IR_INTRINSIC_DEINTERLEAVE2 + 2;
  site_require(site, site->type->kind == IR_TYPE_STRUCT && site->type->count == ways, "must give a struct of vectors");
  IrValue result = ir_undef(site->function, site->type);
  for (uint32_t i = 0; i < ways; i++)
    result = ir_insert_set_member(site->function, site->call, result, i, take(site, site->type->members[i], i, ways));
  return result;
}

static IrValue reduce_partly(const CallSite *site) {
  uint32_t count = argument_lanes(site, 0);
  IrValue result = site->arguments[0];
  for (uint32_t i = 0; i < argument_lanes(site, 1); i++) {
    IrValue sum = ir_insert_get_member(site->function, site->call, result, i % count);
    result = with_lane(site, result, i % count, site_binary(site, IR_ADD, sum, lane(site, 1, i)));
  }
  return result;
}

static IrValue compress(const CallSite *site) {
  const IrType *word = ir_word_type(site->function);
  IrValue result = site->arguments[2], next = site_integer(site, word, 0);
  for (uint32_t i = 0; i < argument_lanes(site, 0); i++) {
    IrValue is_active = lane(site, 1, i), value = lane(site, 0, i);
    IrValue added = IR_INSERT(site->function, site->call, IR_INSERTELEMENT, site->type, result, value, next);
    result = site_select(site, is_active, added, result);
    next = site_binary(site, IR_ADD, next, site_cast(site, IR_ZEXT, is_active, word));
  }
  return result;
}

static IrValue last_active(const CallSite *site) {
  IrValue result = site->arguments[2];
  for (uint32_t i = 0; i < argument_lanes(site, 0); i++) {
    IrValue is_active = lane(site, 1, i);
    result = site_select(site, is_active, lane(site, 0, i), result);
  }
  return result;
}

static IrValue active_lane_mask(const CallSite *site) {
  const IrType *type = site_type_of(site, site->arguments[0]);
  IrValue left =
      site_intrinsic(site, IR_INTRINSIC_USUB_SAT, type, (IrValue[]){site->arguments[1], site->arguments[0]}, 2);
  IrValue result = ir_zero(site->function, site->type);
  for (uint32_t i = 0; i < lane_count(site, site->type) && fits_unsigned(i, type->bits); i++)
    result = with_lane(site, result, i, site_compare(site, IR_UGT, left, site_integer(site, type, i)));
  return result;
}

static IrValue count_zero_lanes(const CallSite *site) {
  IrValue zero = ir_zero(site->function, site_type_of(site, site->arguments[0])->element);
  IrValue result = site_integer(site, site->type, argument_lanes(site, 0));
  for (uint32_t i = argument_lanes(site, 0); i--;) {
    IrValue is_set = site_compare(site, IR_NE, lane(site, 0, i), zero);
    result = site_select(site, is_set, site_integer(site, site->type, i), result);
  }
  return result;
}

IrValue expand_vector(const CallSite *site) {
  switch (site->intrinsic) {
  case IR_INTRINSIC_VECTOR_EXTRACT: return take(site, site->type, site_immediate(site, 1), 1);
  case IR_INTRINSIC_VECTOR_INSERT: return insert(site);
  case IR_INTRINSIC_SPLICE ... IR_INTRINSIC_SPLICE_RIGHT: return splice(site);
  case IR_INTRINSIC_INTERLEAVE2 ... IR_INTRINSIC_INTERLEAVE8: return interleave(site);
  case IR_INTRINSIC_DEINTERLEAVE2 ... IR_INTRINSIC_DEINTERLEAVE8: return deinterleave(site);
  case IR_INTRINSIC_PARTIAL_REDUCE_ADD: return reduce_partly(site);
  case IR_INTRINSIC_COMPRESS: return compress(site);
  case IR_INTRINSIC_LAST_ACTIVE: return last_active(site);
  case IR_INTRINSIC_ACTIVE_LANE_MASK: return active_lane_mask(site);
  default: return count_zero_lanes(site);
  }
}
