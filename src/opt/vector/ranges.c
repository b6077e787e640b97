/* Goes forwards from the loads. What starts as bytes stays small for a while, whatever type C gives it; and for that
 * long, it can be compared, shifted and divided in narrow lanes too. */
#include "analysis/range.h"
#include "opt/vector/plan.h"

typedef struct Measurer {
  Plan *plan;
  Known *knowns; /* By place. */
} Measurer;

static bool is_extension(const IrInst *inst) { return inst->op == IR_ZEXT || inst->op == IR_SEXT; }

static Known known_of(const Measurer *measurer, IrValue value) {
  const Plan *plan = measurer->plan;
  if (plan_lane(plan, value)) return measurer->knowns[plan->places[value]];
  const IrInst *inst = ir_inst(plan->function, value);
  uint64_t word;
  if (ir_match_bits(plan->function, value, &word)) return known_word(word, inst->type->bits);
  if (!is_extension(inst)) return known_nothing(inst->type->bits);
  unsigned source_bits = ir_type_of(plan->function, inst->operands[0])->bits;
  Known source = known_nothing(source_bits);
  return known_resize(inst->op, 0, &source, source_bits, inst->type->bits);
}

static Known derive(const Measurer *measurer, const IrInst *inst, const IrValue *operands, uint32_t count) {
  unsigned bits = inst->type->bits, first_bits = ir_type_of(measurer->plan->function, operands[0])->bits;
  Known first = known_of(measurer, operands[0]), last = known_of(measurer, operands[count - 1]);
  if (is_extension(inst) || inst->op == IR_TRUNC) return known_resize(inst->op, 0, &first, first_bits, bits);
  if (ir_is_binary(inst->op)) return known_binary(inst->op, 0, &first, &last, bits);
  if (ir_intrinsic_of(inst) == IR_INTRINSIC_ABS) {
    Known is_poison_at_least = known_word(false, 1);
    return known_intrinsic(IR_INTRINSIC_ABS, &first, &is_poison_at_least, bits);
  }
  if (inst->op == IR_CALL && count == 2) return known_intrinsic(inst->call->intrinsic, &first, &last, bits);
  if (inst->op != IR_PHI && inst->op != IR_SELECT) return known_nothing(bits);
  for (uint32_t i = inst->op == IR_SELECT; i + 1 < count; i++) {
    Known other = known_of(measurer, operands[i]);
    last = known_either(&last, &other, bits);
  }
  return last;
}

/* The narrowest lanes from which an extension gives it back. */
static unsigned fitting_bits(Range range, unsigned bits, IrOp extension) {
  unsigned narrow = 8;
  while (narrow < bits && !(extension == IR_ZEXT ? fits_unsigned(range_umax(range, bits), narrow)
                                                 : fits_signed(range_smin(range, bits), narrow) &&
                                                       fits_signed(range_smax(range, bits), narrow)))
    narrow *= 2;
  return narrow;
}

/* How an operation reads its operands: as unsigned, as signed, or with IR_TRUNC, from their low bits up. IR_NOP if it
 * must have them as they are. */
static IrOp reading_of(const IrInst *inst) {
  static const uint8_t readings[IR_OP_COUNT] = {
      [IR_ADD] = IR_TRUNC, [IR_SUB] = IR_TRUNC, [IR_MUL] = IR_TRUNC,    [IR_AND] = IR_TRUNC, [IR_OR] = IR_TRUNC,
      [IR_XOR] = IR_TRUNC, [IR_SHL] = IR_TRUNC, [IR_SELECT] = IR_TRUNC, [IR_PHI] = IR_TRUNC, [IR_LSHR] = IR_ZEXT,
      [IR_UDIV] = IR_ZEXT, [IR_UREM] = IR_ZEXT, [IR_ASHR] = IR_SEXT,    [IR_SDIV] = IR_SEXT, [IR_SREM] = IR_SEXT};
  if (inst->op == IR_ICMP) return ir_is_signed_predicate(inst->detail) ? IR_SEXT : IR_ZEXT;
  switch (ir_intrinsic_of(inst)) {
  case IR_INTRINSIC_UMIN:
  case IR_INTRINSIC_UMAX:
  case IR_INTRINSIC_USUB_SAT: return IR_ZEXT;
  case IR_INTRINSIC_SMIN:
  case IR_INTRINSIC_SMAX:
  case IR_INTRINSIC_ABS: return IR_SEXT;
  default: return readings[inst->op];
  }
}

/* Few targets multiply or shift bytes. */
static unsigned least_bits(const Plan *plan, const IrInst *inst) {
  uint64_t count;
  if (inst->op != IR_SHL && inst->op != IR_LSHR && inst->op != IR_ASHR)
    return inst->op == IR_MUL || (inst->op != IR_CALL && ir_op_has(inst->op, IR_TRAPS)) ? 16 : 8;
  return !ir_match_bits(plan->function, inst->operands[1], &count) || count >= 32 ? 64 : count >= 16 ? 32 : 16;
}

/* Nothing is made narrower than its operands, since narrowing them would cost more than it saved. */
static void measure(const Measurer *measurer, const IrInst *inst, const IrValue *operands, uint32_t count, Lane *lane) {
  const Plan *plan = measurer->plan;
  Range own = measurer->knowns[lane - plan->lanes].range;
  unsigned type_bits = ir_type_of(plan->function, operands[count - 1])->bits, bits = least_bits(plan, inst);
  IrOp reading = reading_of(inst);
  if (!reading) return;
  for (uint32_t i = 0; i < count; i++) {
    const Lane *source = plan_lane(plan, operands[i]);
    if (source) bits = MAX(bits, source->exact_bits);
    if (reading != IR_TRUNC) bits = MAX(bits, fitting_bits(known_of(measurer, operands[i]).range, type_bits, reading));
  }
  if (inst->type->bits > 1) {
    bool is_signed = reading == IR_TRUNC ? fitting_bits(own, type_bits, IR_SEXT) < fitting_bits(own, type_bits, IR_ZEXT)
                                         : reading == IR_SEXT && range_smin(own, type_bits) < 0;
    lane->extension = is_signed ? IR_SEXT : IR_ZEXT;
    bits = MAX(bits, fitting_bits(own, type_bits, reading == IR_TRUNC ? lane->extension : reading));
  }
  lane->exact_bits = (uint8_t)(type_bits > 1 ? MIN(bits, type_bits) : bits);
}

static bool has_only_integers(const Plan *plan, const IrValue *values, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    const IrType *type = ir_type_of(plan->function, values[i]);
    if (type->kind != IR_TYPE_INTEGER || !lanes_can_hold(type)) return false;
  }
  return true;
}

void plan_ranges(Plan *plan) {
  const IndexVec *insts = &plan->nest->body.insts;
  Measurer measurer = {plan, ARENA_ARRAY(plan->nest->scratch, Known, insts->count)};
  for (uint32_t place = 0; place < insts->count; place++) {
    if (!has_only_integers(plan, &insts->items[place], 1)) continue;
    const IrInst *inst = ir_inst(plan->function, insts->items[place]);
    Lane *lane = &plan->lanes[place];
    uint32_t count = inst->operand_count;
    bool is_choice = inst->op == IR_PHI && inst->block != plan->loop->header;
    const IrValue *operands = is_choice ? inst->operands : lanes_operands(plan->function, inst, &count);
    measurer.knowns[place] = known_nothing(inst->type->bits);
    bool compares = inst->op == IR_ICMP || inst->op == IR_FCMP;
    lane->exact_bits = (uint8_t)MIN((compares ? ir_type_of(plan->function, inst->operands[0]) : inst->type)->bits, 64);
    if (!operands || lane->reduction || !has_only_integers(plan, operands, count)) continue;
    measurer.knowns[place] = derive(&measurer, inst, operands, count);
    const Lane *source = is_extension(inst) ? plan_lane(plan, operands[0]) : NULL;
    if (source)
      lane->exact_bits = MIN(source->exact_bits, lane->exact_bits);
    else
      measure(&measurer, inst, operands, count, lane);
  }
}
