/* What is known of a value, from what is known of its operands. */
#include "analysis/constant_fold.h"
#include "analysis/declared.h"
#include "opt/scalar/combine/combiner.h"

static Known non_null(const IrType *pointer) { return (Known){range_between(1, UINT64_MAX, pointer->bits), 0, 0}; }

static bool is_non_null(const Combiner *c, IrValue pointer) {
  return !range_contains(known_of(c, pointer).range, 0, type_of(c, pointer)->bits);
}

static uint32_t provable_flags(const Combiner *c, const IrInst *inst, const Known *left, const Known *right) {
  unsigned bits = inst->type->bits;
  uint32_t both = IR_NO_UNSIGNED_WRAP | IR_NO_SIGNED_WRAP, flags = inst->flags;
  switch (inst->op) {
  case IR_SUB:
    if (c->notes[inst->operands[0]].relation &&
        facts_decide(c, IR_UGE, inst->operands[0], inst->operands[1]) == TRUTH_TRUE)
      flags |= IR_NO_UNSIGNED_WRAP;
    return (flags & both) == both ? 0 : flags | range_wrap_flags(IR_SUB, left->range, right->range, bits);
  case IR_ADD:
  case IR_MUL:
  case IR_SHL: return (flags & both) == both ? 0 : range_wrap_flags(inst->op, left->range, right->range, bits);
  case IR_OR: return (left->zeros | right->zeros) == low_bits(bits) ? IR_DISJOINT : 0;
  case IR_LSHR:
  case IR_ASHR:
    return known_is_constant(right) && !(~left->zeros & low_bits((unsigned)MIN(right->ones, bits))) ? IR_EXACT : 0;
  default: return 0;
  }
}

void describe_binary(Combiner *c, IrValue value, Known *known) {
  IrInst *inst = inst_of(c, value);
  Known left = known_of(c, inst->operands[0]), right = known_of(c, inst->operands[1]);
  inst->flags |= provable_flags(c, inst, &left, &right);
  *known = known_binary(inst->op, inst->flags, &left, &right, inst->type->bits);
  if (UNLIKELY(inst->operands[0] == inst->operands[1]) && inst->op == IR_MUL && inst->flags & IR_NO_SIGNED_WRAP)
    known_settle(known, range_between(0, low_bits(inst->type->bits - 1), inst->type->bits), 0, 0, inst->type->bits);
}

static Known of_resize(const Combiner *c, IrInst *inst) {
  const IrType *from = type_of(c, inst->operands[0]);
  unsigned bits = inst->type->bits;
  if (!is_small_integer(from)) return known_nothing(bits);
  Known source = known_of(c, inst->operands[0]);
  if (inst->op == IR_ZEXT && source.zeros & BIT(from->bits - 1)) inst->flags |= IR_NON_NEGATIVE;
  if (inst->op == IR_TRUNC && fits_unsigned(range_umax(source.range, from->bits), bits))
    inst->flags |= IR_NO_UNSIGNED_WRAP;
  if (inst->op == IR_TRUNC && fits_signed(range_smin(source.range, from->bits), bits) &&
      fits_signed(range_smax(source.range, from->bits), bits))
    inst->flags |= IR_NO_SIGNED_WRAP;
  return known_resize(inst->op, inst->flags, &source, from->bits, bits);
}

void describe_resize(Combiner *c, IrValue value, Known *known) { *known = of_resize(c, inst_of(c, value)); }

void describe_select(Combiner *c, IrValue value, Known *known) {
  const IrInst *inst = inst_of(c, value);
  Known if_true = known_of(c, inst->operands[1]), if_false = known_of(c, inst->operands[2]);
  *known = known_either(&if_true, &if_false, inst->type->bits);
}

/* What a phi can be that starts as `start`, and is then only added to. */
static Known with_addition(Known start, uint64_t step, uint32_t flags, unsigned bits) {
  Range range = range_full(bits);
  if (flags & IR_NO_UNSIGNED_WRAP) range = range_between(range_umin(start.range, bits), UINT64_MAX, bits);
  if (flags & IR_NO_SIGNED_WRAP)
    range_intersect(&range,
                    sign_extend(step, bits) > 0
                        ? range_between((uint64_t)range_smin(start.range, bits), BIT(bits - 1) - 1, bits)
                        : range_between(BIT(bits - 1), (uint64_t)range_smax(start.range, bits), bits),
                    bits);
  uint64_t kept = low_bits(lowest_bit(step));
  return known_from(range, start.zeros & kept, start.ones & kept, bits);
}

/* Whether every edge that brings a phi the result of a checked operation comes after the check has passed. */
static bool is_checked_on_the_way(const Combiner *c, IrValue phi, IrValue result, IrValue call) {
  IrBlockId block = inst_of(c, call)->block;
  const IrInst *branch = ir_terminator(c->function, block), *inst = inst_of(c, phi);
  if (branch->op != IR_BR || !branch->operand_count) return false;
  const IrInst *overflow = inst_of(c, branch->operands[0]);
  IrBlockId passed = ir_block(c->function, block)->successors[1];
  if (overflow->op != IR_EXTRACTVALUE || overflow->operands[0] != call || !overflow->path->indices[0] ||
      c->flow.predecessors[passed].count != 1)
    return false;
  const IrBlockId *sources = ir_junction(&c->edges, c->block)->sources;
  for (uint32_t column = 0; column < inst->operand_count; column++)
    if (inst->operands[column] == result && !flow_dominates(&c->flow, passed, sources[column])) return false;
  return true;
}

static Known with_checked_step(const Combiner *c, IrValue phi, Known start, IrValue next) {
  IrValue call = inst_of(c, next)->operands[0];
  unsigned bits = type_of(c, phi)->bits;
  IrOp op;
  uint32_t flag;
  uint64_t step;
  if (!match_checked_arithmetic(c, call, &op, &flag) || op != IR_ADD || inst_of(c, next)->path->indices[0])
    return known_nothing(bits);
  const IrValue *arguments = ir_arguments(inst_of(c, call));
  bool is_induction = resolved(c, arguments[0]) == phi && match_word(c, arguments[1], &step) && step;
  return is_induction && is_checked_on_the_way(c, phi, next, call) ? with_addition(start, step, flag, bits)
                                                                   : known_nothing(bits);
}

/* What a phi can be, if it starts as `start` and on an edge that is still to come is `next`. */
static Known with_step(const Combiner *c, IrValue phi, Known start, IrValue next) {
  const IrInst *inst = inst_of(c, next);
  unsigned bits = inst->type->bits;
  uint64_t step;
  if (next == phi) return start;
  if (inst->op == IR_CONSTANT) {
    Known known = known_of(c, next);
    return known_either(&start, &known, bits);
  }
  if (inst->op == IR_ZEXT && type_of(c, inst->operands[0])->bits < 64) {
    Known known = known_from(range_between(0, low_bits(type_of(c, inst->operands[0])->bits), bits), 0, 0, bits);
    return known_either(&start, &known, bits);
  }
  if (inst->op == IR_EXTRACTVALUE) return with_checked_step(c, phi, start, next);
  if (inst->operand_count != 2 || resolved(c, inst->operands[0]) != phi) return known_nothing(bits);
  if (inst->op == IR_GEP && inst->flags & IR_IN_BOUNDS && null_is_invalid(c->function, inst->type) &&
      !range_contains(start.range, 0, bits))
    return non_null(inst->type);
  if (inst->op == IR_LSHR || inst->op == IR_UDIV || inst->op == IR_AND)
    return known_from(range_between(0, range_umax(start.range, bits), bits), 0, 0, bits);
  if (inst->op != IR_ADD) return known_nothing(bits);
  IrValue stride = resolved(c, inst->operands[1]);
  if (match_word(c, stride, &step)) return step ? with_addition(start, step, inst->flags, bits) : known_nothing(bits);
  /* What is known here of an invariant holds on every trip. */
  IrBlockId home = inst_of(c, stride)->block;
  bool is_invariant = home == IR_NO_BLOCK || (home != c->block && flow_dominates(&c->flow, home, c->block));
  return is_invariant && is_non_negative(c, stride) ? with_addition(start, 1, inst->flags, bits) : known_nothing(bits);
}

/* What a phi starts as may be in a block that was skipped. A pointer's origin then soon tells that it is not null. */
static Known of_incoming(Combiner *c, IrValue incoming) {
  enum { MOST_STEPS = 3 };
  const IrType *type = type_of(c, incoming);
  if (!c->skips_blocks || type->kind != IR_TYPE_POINTER || is_non_null(c, incoming)) return known_of(c, incoming);
  IrValue value = incoming;
  for (unsigned steps = 0; steps < MOST_STEPS && null_is_invalid(c->function, type); steps++) {
    const IrInst *inst = inst_of(c, value);
    if (inst->op != IR_GEP || (inst->flags & (IR_IN_BOUNDS | IR_IS_BASE)) != IR_IN_BOUNDS) break;
    value = resolved(c, inst->operands[0]);
  }
  Known origin = known_of(c, value);
  if (inst_of(c, value)->op == IR_LOAD) describe_load(c, value, &origin);
  bool is_object = inst_of(c, value)->op == IR_ALLOCA || !range_contains(origin.range, 0, type->bits);
  return is_object ? non_null(type) : known_of(c, incoming);
}

static Known of_phi(Combiner *c, IrValue phi) {
  const IrInst *inst = inst_of(c, phi);
  const IrBlockId *sources = ir_junction(&c->edges, c->block)->sources;
  unsigned bits = inst->type->bits, step_count = 0;
  bool has_arrivals = c->notes[phi].has_arrivals && !c->blocks[c->block].lacks_arrivals, is_started = has_arrivals;
  Known known = c->knowns[phi];
  IrValue next = 0;
  for (uint32_t column = 0; column < inst->operand_count; column++) {
    IrValue operand = inst->operands[column];
    if (!is_live_column(c, c->block, column) || operand == phi) continue;
    bool is_to_come = !c->blocks[sources[column]].is_visited || sources[column] == c->block;
    if (is_to_come && !is_constant(c, operand)) {
      step_count += operand != next;
      next = operand;
    } else if (is_to_come || !has_arrivals) {
      Known more = of_incoming(c, operand);
      known = is_started ? known_either(&known, &more, bits) : more;
      is_started = true;
    }
  }
  if (!is_started || step_count > 1) return known_nothing(bits);
  if (!next) return known_from(known.range, known.zeros, known.ones, bits);
  if (inst_of(c, next)->flags & IR_PROMISES) c->notes[next].leans_on_flags = true;
  return with_step(c, phi, known, next);
}

/* With all its arrivals in, a phi outside a header needs no look at its operands. */
void describe_phi(Combiner *c, IrValue value, Known *known) {
  if (c->notes[value].has_arrivals && !c->blocks[c->block].is_header && !c->blocks[c->block].lacks_arrivals)
    known_settle(known, known->range, known->zeros, known->ones, type_of(c, value)->bits);
  else
    *known = of_phi(c, value);
}

static Known of_call(const Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  const IrValue *arguments = ir_arguments(inst);
  IrIntrinsic intrinsic = inst->call->intrinsic;
  unsigned bits = inst->type->bits;
  if (!ir_intrinsic_has(intrinsic, IR_OP_COMPUTES)) return declared_known(c->function, value, c->scratch);
  if (intrinsic == IR_INTRINSIC_SCMP || intrinsic == IR_INTRINSIC_UCMP)
    return bits > 1 ? (Known){range_between(UINT64_MAX, 1, bits), 0, 0} : known_nothing(bits);
  if (inst->type->kind != IR_TYPE_INTEGER || type_of(c, arguments[0]) != inst->type) return known_nothing(bits);
  Known left = known_of(c, arguments[0]), right = inst->call->argument_count > 1 ? known_of(c, arguments[1]) : left;
  return known_intrinsic(intrinsic, &left, &right, bits);
}

void describe_call(Combiner *c, IrValue value, Known *known) { *known = of_call(c, value); }

void describe_argument(Combiner *c, IrValue value, Known *known) {
  *known = declared_known(c->function, value, c->scratch);
}

void describe_load(Combiner *c, IrValue value, Known *known) {
  const IrInst *inst = inst_of(c, value);
  *known = known_nothing(inst->type->bits);
  if (inst->attachments) declared_narrow_load(c->function, inst, known, c->scratch);
}

/* A collector keeps an object's alignment, and so its tag. */
static Known lasting_bits(Known known, const IrType *type) {
  uint64_t mask = type->bits / 8 - 1;
  return known_from(range_full(type->bits), known.zeros & mask, known.ones & mask, type->bits);
}

static Known of_tagging(const Combiner *c, const IrInst *inst) {
  int64_t bytes;
  if (!ir_match_offset(c->function, inst, &bytes)) return known_nothing(inst->type->bits);
  Known object = known_of(c, inst->operands[0]), tag = known_word((uint64_t)bytes, inst->type->bits);
  return lasting_bits(known_binary(IR_ADD, 0, &object, &tag, inst->type->bits), inst->type);
}

void describe_alloca(Combiner *c, IrValue value, Known *known) { *known = non_null(type_of(c, value)); }

void describe_address(Combiner *c, IrValue value, Known *known) {
  const IrInst *inst = inst_of(c, value);
  bool is_in_object = inst->flags & IR_IN_BOUNDS && null_is_invalid(c->function, inst->type);
  if (UNLIKELY(inst->flags & IR_IS_BASE))
    *known = of_tagging(c, inst);
  else
    *known =
        (Known){range_between(is_in_object & is_non_null(c, inst->operands[0]), UINT64_MAX, inst->type->bits), 0, 0};
}

void describe_pointer_cast(Combiner *c, IrValue value, Known *known) {
  const IrInst *inst = inst_of(c, value);
  bool keeps_width = type_of(c, inst->operands[0])->bits == inst->type->bits;
  *known = keeps_width ? known_of(c, inst->operands[0]) : known_nothing(inst->type->bits);
  if (keeps_width && ir_is_reference_cast(c->function, inst)) *known = lasting_bits(*known, inst->type);
}
