/* There are many ways to write such a trip, so none is matched. It is run on symbols instead: each bit of a value must
 * be the exclusive or of some of the register's bits, and perhaps of 1. Flags can only make poison of that. */
#include "opt/loop/feedback.h"

#include "opt/loop/compute.h"

enum { MOST_INSTRUCTIONS = 24, MOST_TRIPS = 64, ALWAYS = 64, IMAGE_COUNT };

/* The exclusive or of the images of those bits that the register has set, and of the image of ALWAYS. */
typedef struct Affine {
  uint64_t images[IMAGE_COUNT];
} Affine;

typedef struct Tracer {
  const IrFunction *function;
  uint32_t count;
  IrValue values[MOST_INSTRUCTIONS];
  Affine *forms;
} Tracer;

/* ---- One trip ---- */

static bool find_form(const Tracer *tracer, IrValue value, Affine *form) {
  *form = (Affine){0};
  for (uint32_t i = 0; i < tracer->count; i++) {
    if (tracer->values[i] != value) continue;
    *form = tracer->forms[i];
    return true;
  }
  return ir_match_bits(tracer->function, value, &form->images[ALWAYS]);
}

static uint64_t varying_bits(const Affine *form) {
  uint64_t bits = 0;
  for (unsigned i = 0; i < ALWAYS; i++) bits |= form->images[i];
  return bits;
}

static uint64_t possible_bits(const Affine *form) { return varying_bits(form) | form->images[ALWAYS]; }

static Affine difference(Affine a, const Affine *b) {
  for (unsigned i = 0; i < IMAGE_COUNT; i++) a.images[i] ^= b->images[i];
  return a;
}

/* `word` if a bit of the form is set, and otherwise zero. */
static Affine spread(Affine form, uint64_t bit, uint64_t word) {
  for (unsigned i = 0; i < IMAGE_COUNT; i++) form.images[i] = form.images[i] & bit ? word : 0;
  return form;
}

static bool trace_comparison(IrPredicate predicate, unsigned bits, const Affine *left, uint64_t right, Affine *form) {
  bool tests_sign = (predicate == IR_SLT && !right) || (predicate == IR_SGT && right == low_bits(bits));
  uint64_t bit = tests_sign ? BIT(bits - 1) : possible_bits(left);
  *form = spread(*left, bit, 1);
  form->images[ALWAYS] ^= predicate == IR_SGT || predicate == IR_EQ;
  return tests_sign || (ir_is_equality(predicate) && !right && is_power_of_two(bit));
}

/* Of an operation that moves, copies or clears the bits of an operand that has so many. */
static uint64_t move_bits(IrOp op, unsigned bits, uint64_t word, uint64_t constant) {
  switch (op) {
  case IR_AND: return word & constant;
  case IR_SHL: return word << constant;
  case IR_LSHR: return word >> constant;
  case IR_ASHR: return (uint64_t)(sign_extend(word, bits) >> constant);
  case IR_SEXT: return (uint64_t)sign_extend(word, bits);
  default: return word;
  }
}

/* Leaves stray bits above the type's. */
static bool trace(const Tracer *tracer, const IrInst *inst, Affine *form) {
  Affine in[3] = {0};
  if (inst->type->kind != IR_TYPE_INTEGER || inst->type->bits > 64 || inst->operand_count - 1 >= COUNT_OF(in))
    return false;
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (!find_form(tracer, inst->operands[i], &in[i])) return false;
  unsigned bits = ir_type_of(tracer->function, inst->operands[0])->bits;
  uint64_t constant = in[1].images[ALWAYS];
  bool has_constant = !varying_bits(&in[1]);
  switch (inst->op) {
  case IR_OR:
  case IR_XOR: *form = difference(in[0], &in[1]); return inst->op == IR_XOR || inst->flags & IR_DISJOINT;
  case IR_SUB: *form = spread(in[1], 1, UINT64_MAX); return !possible_bits(&in[0]) && possible_bits(&in[1]) == 1;
  case IR_MUL: *form = spread(in[0], 1, constant); return has_constant && possible_bits(&in[0]) == 1;
  case IR_ICMP: return has_constant && trace_comparison(inst->detail, bits, &in[0], constant, form);
  case IR_SELECT: {
    Affine gap = difference(in[1], &in[2]);
    *form = difference(spread(in[0], 1, gap.images[ALWAYS]), &in[2]);
    return !varying_bits(&gap);
  }
  case IR_AND:
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR:
  case IR_TRUNC:
  case IR_ZEXT:
  case IR_SEXT:
    if (!has_constant || (inst->op != IR_AND && constant >= bits)) return false;
    for (unsigned i = 0; i < IMAGE_COUNT; i++) form->images[i] = move_bits(inst->op, bits, in[0].images[i], constant);
    return true;
  default: return false;
  }
}

static bool trace_trip(Nest *nest, const Loop *loop, IrValue phi, Affine *trip) {
  Tracer tracer = {nest->function, 1, {phi}, ARENA_ZEROED(nest->scratch, Affine, nest->body.insts.count)};
  for (unsigned i = 0; i < ir_type_of(nest->function, phi)->bits; i++) tracer.forms->images[i] = BIT(i);
  VEC_FOR_EACH (value, &nest->body.insts) {
    const IrInst *inst = ir_inst(nest->function, *value);
    Affine form;
    if (!trace(&tracer, inst, &form)) continue;
    for (unsigned i = 0; i < IMAGE_COUNT; i++) form.images[i] &= low_bits(inst->type->bits);
    tracer.values[tracer.count] = *value;
    tracer.forms[tracer.count++] = form;
  }
  return find_form(&tracer, *loop_back_value(loop, phi), trip);
}

/* ---- Eight trips ---- */

/* Without the image of ALWAYS. */
static uint64_t image_of(const Affine *form, uint64_t word) {
  uint64_t image = 0;
  FOR_EACH_BIT (bit, word) image ^= form->images[bit];
  return image;
}

static Affine repeat_for_byte(const Affine *trip) {
  Affine all = *trip;
  for (unsigned done = 1; done < 8; done++) {
    for (unsigned i = 0; i < IMAGE_COUNT; i++) all.images[i] = image_of(trip, all.images[i]);
    all.images[ALWAYS] ^= trip->images[ALWAYS];
  }
  return all;
}

/* One byte of the register is fed back. The rest is shifted by eight, and masked. */
typedef struct Split {
  unsigned position; /* Of the byte's lowest bit. */
  IrOp shift;
  uint64_t mask;
} Split;

/* Fills in the mask. Without feedback, there is nothing to gain. */
static bool suits_split(const Affine *all, unsigned bits, Split *split) {
  bool has_feedback = false;
  for (unsigned i = 0; i < bits; i++) {
    uint64_t image = all->images[i];
    if (i - split->position < 8)
      has_feedback |= count_bits(image) > 1;
    else if (image & ~move_bits(split->shift, bits, BIT(i), 8))
      return false;
    else
      split->mask |= image;
  }
  return has_feedback;
}

static bool find_split(const Affine *all, unsigned bits, Split *split) {
  for (unsigned position = 0; position + 8 <= bits; position++)
    for (unsigned goes_left = 0; goes_left < 2; goes_left++) {
      *split = (Split){position, goes_left ? IR_SHL : IR_LSHR, 0};
      if (suits_split(all, bits, split)) return true;
    }
  return false;
}

/* The images of those of `count` bits that are set, put together as a tree, so that none waits for another. */
static IrValue sum_images(Cursor at, const Affine *all, IrValue state, unsigned first, unsigned count) {
  if (count > 1) {
    IrValue low = sum_images(at, all, state, first, count / 2);
    return compute_binary(at, IR_XOR, low, sum_images(at, all, state, first + count / 2, count / 2));
  }
  unsigned last = ir_type_of(at.function, state)->bits - 1;
  IrValue mask = compute_with_constant(at, IR_ASHR, compute_with_constant(at, IR_SHL, state, last - first), last);
  return compute_with_constant(at, IR_AND, mask, all->images[first]);
}

static IrValue advance_by_byte(Cursor at, const Affine *all, Split split, IrValue state) {
  IrValue fed = compute_with_constant(at, IR_XOR, sum_images(at, all, state, split.position, 8), all->images[ALWAYS]);
  if (!split.mask) return fed;
  IrValue rest = compute_with_constant(at, IR_AND, compute_with_constant(at, split.shift, state, 8), split.mask);
  return compute_binary(at, IR_XOR, rest, fed);
}

IrValue feedback_compute(Nest *nest, const Loop *loop, IrValue next, uint64_t trips) {
  const IrInst *last = ir_inst(nest->function, next);
  const IrType *type = last->type;
  if (!trips || trips % 8 || trips > MOST_TRIPS || loop_is_invariant(loop, next) ||
      nest->body.insts.count > MOST_INSTRUCTIONS || type->kind != IR_TYPE_INTEGER || type->bits > 64 ||
      !is_power_of_two(type->bits) || nest_favours_size(nest, loop))
    return 0;
  IR_FOR_EACH_PHI (phi, nest->function, loop->header) {
    Affine trip;
    Split split;
    if (*loop_back_value(loop, phi) != next || !trace_trip(nest, loop, phi, &trip)) continue;
    Affine all = repeat_for_byte(&trip);
    if (!find_split(&all, type->bits, &split)) continue;
    LOOP_REMARK(nest, loop, "eight shifts are made at once");
    Cursor at = {nest->function, nest_end_of(nest, loop->entry)};
    IrValue state = *loop_first_value(loop, phi);
    for (; trips; trips -= 8) state = advance_by_byte(at, &all, split, state);
    return state;
  }
  return 0;
}
