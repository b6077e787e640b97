#include "analysis/evolution.h"

#include "analysis/range.h"
#include "ir/edit.h"

enum { MOST_LINKS = 8, MOST_VISITS = 48, NO_WRAP = IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP };

static bool match_signed(const IrFunction *function, IrValue value, int64_t *number) {
  uint64_t word;
  if (!ir_match_bits(function, value, &word)) return false;
  *number = sign_extend(word, ir_type_of(function, value)->bits);
  return true;
}

/* An `or` of disjoint bits is a sum that cannot wrap. */
static uint32_t wrap_flags(const IrInst *inst) { return inst->op == IR_OR ? NO_WRAP : inst->flags & NO_WRAP; }
static bool is_sum(const IrInst *inst) {
  return inst->op == IR_ADD || (inst->op == IR_OR && inst->flags & IR_DISJOINT);
}

/* ---- Inductions ---- */

/* If an instruction adds a constant to a value, returns that value. */
static IrValue follow_link(const IrFunction *function, const IrInst *inst, int64_t *step, uint32_t *flags) {
  if (is_sum(inst) && match_signed(function, inst->operands[1], step)) {
    *flags &= wrap_flags(inst) & (*step < 0 ? IR_NO_SIGNED_WRAP : NO_WRAP);
    return inst->operands[0];
  }
  if (inst->op == IR_GEP && !(inst->flags & IR_IS_BASE) && ir_match_offset(function, inst, step)) {
    *flags &= inst->flags & IR_NO_UNSIGNED_SIGNED_WRAP ? IR_NO_UNSIGNED_WRAP : 0;
    return inst->operands[0];
  }
  if (inst->op != IR_EXTRACTVALUE || inst->path->indices[0]) return 0;
  const IrInst *call = ir_inst(function, inst->operands[0]);
  IrIntrinsic checked = ir_intrinsic_of(call);
  bool adds = checked == IR_INTRINSIC_SADD_WITH_OVERFLOW || checked == IR_INTRINSIC_UADD_WITH_OVERFLOW;
  bool subtracts = checked == IR_INTRINSIC_SSUB_WITH_OVERFLOW || checked == IR_INTRINSIC_USUB_WITH_OVERFLOW;
  if (!(adds || subtracts) || !match_signed(function, ir_arguments(call)[1], step)) return 0;
  *step = (int64_t)(subtracts ? -(uint64_t)*step : (uint64_t)*step);
  *flags = 0;
  return ir_arguments(call)[0];
}

bool evolution_find_induction(const Loop *loop, IrValue phi, Induction *induction) {
  const IrInst *inst = ir_inst(loop->function, phi);
  if (inst->op != IR_PHI || inst->block != loop->header || !is_tracked(inst->type)) return false;
  *induction = (Induction){phi, *loop_first_value(loop, phi), *loop_back_value(loop, phi), 0, NO_WRAP};
  IrValue at = induction->next;
  for (unsigned links = 0; at && at != phi && links < MOST_LINKS; links++) {
    int64_t step = 0;
    at = follow_link(loop->function, ir_inst(loop->function, at), &step, &induction->flags);
    if (!fits_signed(step, 48)) return false;
    induction->step += step;
  }
  return at == phi && induction->step && fits_signed(induction->step, inst->type->bits);
}

/* ---- Sums ---- */

static bool add_term(Sum *sum, Term term) {
  Term *at = sum->terms, *end = at + sum->term_count;
  while (at < end && (at->value != term.value || at->extension != term.extension)) at++;
  if (at == sum->terms + MOST_TERMS) return false;
  if (at == end) sum->terms[sum->term_count++] = (Term){term.value, term.extension, 0};
  at->weight = (uint64_t)sign_extend(at->weight + term.weight, sum->bits);
  if (!at->weight) *at = sum->terms[--sum->term_count];
  return true;
}

static void add_offset(Sum *sum, uint64_t offset) {
  sum->offset = sign_extend((uint64_t)sum->offset + offset, sum->bits);
}

bool sum_subtract(const IrFunction *function, const Sum *a, const Sum *b, Sum *difference) {
  *difference = *a;
  difference->pointer = 0;
  add_offset(difference, -(uint64_t)b->offset);
  if (a->pointer != b->pointer) {
    const IrConstant *first = ir_as_constant(function, a->pointer), *second = ir_as_constant(function, b->pointer);
    if (!first || !second || first->kind != IR_CONSTANT_ADDRESS || second->kind != IR_CONSTANT_ADDRESS ||
        first->global != second->global)
      return false;
    add_offset(difference, (uint64_t)first->offset - (uint64_t)second->offset);
  }
  for (const Term *term = b->terms; term < b->terms + b->term_count; term++)
    if (!add_term(difference, (Term){term->value, term->extension, -term->weight})) return false;
  return a->bits == b->bits;
}

bool sum_distance(const IrFunction *function, const Sum *a, const Sum *b, int64_t *distance) {
  Sum difference;
  if (!sum_subtract(function, a, b, &difference)) return false;
  *distance = difference.offset;
  return !difference.term_count;
}

/* ---- Following a value ---- */

typedef struct Follower {
  const Loop *loop;
  Evolution *result;
  Assumption guess; /* Its `value` is 0 until an invariant factor is met, if one may be guessed at all. */
  bool may_guess;
  bool is_thorough, has_taken_apart; /* Invariant addresses and products are taken apart too. */
  unsigned visits;                   /* Which bound the recursion. */
} Follower;

static bool follow(Follower *follower, Term term);

static uint32_t flags_needed(IrOp extension) {
  return extension == IR_SEXT ? IR_NO_SIGNED_WRAP : extension == IR_ZEXT ? IR_NO_UNSIGNED_WRAP : 0;
}

static uint64_t extend(uint64_t word, unsigned bits, IrOp extension) {
  return extension == IR_ZEXT ? word : (uint64_t)sign_extend(word, bits);
}

/* Leaves the result as it was if it fails. */
static bool try_to_follow(Follower *follower, Term term) {
  Evolution before = *follower->result;
  if (follow(follower, term)) return true;
  *follower->result = before;
  return false;
}

static bool follow_address(Follower *follower, const IrInst *gep) {
  const IrFunction *function = follower->loop->function;
  const IrType *type = gep->element_type;
  for (uint32_t i = 1; i < gep->operand_count; i++) {
    if (i > 1 && type->kind == IR_TYPE_STRUCT) {
      uint64_t field = ir_as_constant(function, gep->operands[i])->word;
      add_offset(&follower->result->start, type->offsets[field]);
      type = type->members[field];
      continue;
    }
    if (i > 1) type = type->element;
    if (!follow(follower, (Term){gep->operands[i], IR_SEXT, type->size})) return false;
  }
  return follow(follower, (Term){gep->operands[0], IR_NOP, 1});
}

static bool follow_cast(Follower *follower, const IrInst *cast, Term term) {
  IrOp outer = term.extension;
  term.value = cast->operands[0];
  if (cast->op == IR_TRUNC) return !(flags_needed(outer) & ~cast->flags) && follow(follower, term);
  term.extension = IR_SEXT;
  if (cast->op == IR_SEXT) return outer != IR_ZEXT && follow(follower, term);
  if (cast->flags & IR_NON_NEGATIVE && try_to_follow(follower, term)) return true;
  term.extension = IR_ZEXT;
  return follow(follower, term);
}

static bool match_factor(Follower *follower, IrValue value, uint64_t *word) {
  const Loop *loop = follower->loop;
  if (ir_match_bits(loop->function, value, word)) return true;
  for (uint32_t i = 0; i < loop->assumption_count; i++) {
    *word = loop->assumptions[i].word;
    if (loop->assumptions[i].value == value) return true;
  }
  if (follower->may_guess && !follower->guess.value && loop_is_invariant(loop, value)) follower->guess.value = value;
  *word = 1;
  return follower->guess.value == value;
}

static bool follow_arithmetic(Follower *follower, const IrInst *inst, Term term) {
  if (flags_needed(term.extension) & ~wrap_flags(inst)) return false;
  Term left = {inst->operands[0], term.extension, term.weight},
       right = {inst->operands[1], term.extension, term.weight};
  if (inst->op == IR_SUB) right.weight = -right.weight;
  if (inst->op == IR_SUB || is_sum(inst)) return follow(follower, left) && follow(follower, right);
  uint64_t word;
  if (inst->op == IR_MUL && !loop_is_invariant(follower->loop, right.value)) {
    left.value = inst->operands[1];
    right.value = inst->operands[0];
  }
  if (inst->op == IR_MUL ? !match_factor(follower, right.value, &word)
                         : inst->op == IR_OR || !ir_match_bits(follower->loop->function, right.value, &word))
    return false;
  if (inst->op == IR_SHL && word >= inst->type->bits) return false;
  left.weight *= inst->op == IR_SHL ? BIT(word) : extend(word, inst->type->bits, term.extension);
  return follow(follower, left);
}

static bool follow_phi(Follower *follower, Term term) {
  Induction induction;
  if (!evolution_find_induction(follower->loop, term.value, &induction)) return false;
  if (flags_needed(term.extension) & ~induction.flags) return false;
  Evolution *result = follower->result;
  result->step = sign_extend((uint64_t)result->step + (uint64_t)induction.step * term.weight, result->start.bits);
  term.value = induction.first;
  return follow(follower, term);
}

/* An invariant is taken apart to find the constants in it, which lets neighbouring addresses be seen as such. */
static bool follow_invariant(Follower *follower, const IrInst *inst, Term term) {
  const IrFunction *function = follower->loop->function;
  Sum *sum = &follower->result->start;
  int64_t offset;
  if (inst->op == IR_GEP && !(inst->flags & IR_IS_BASE)) {
    bool is_constant = ir_match_offset(function, inst, &offset);
    follower->has_taken_apart |= !is_constant;
    if (is_constant || follower->is_thorough) return follow_address(follower, inst);
  }
  if (inst->type->kind == IR_TYPE_POINTER) {
    sum->pointer = term.value;
    return true;
  }
  if ((inst->op == IR_SEXT || inst->op == IR_ZEXT) && term.extension != IR_ZEXT)
    return follow_cast(follower, inst, term);
  bool scales = inst->op == IR_MUL || inst->op == IR_SHL;
  if ((is_sum(inst) || (scales && follower->is_thorough)) && match_signed(function, inst->operands[1], &offset) &&
      !(flags_needed(term.extension) & ~wrap_flags(inst))) {
    follower->has_taken_apart |= scales;
    return follow_arithmetic(follower, inst, term);
  }
  return add_term(sum, term);
}

static bool follow(Follower *follower, Term term) {
  const IrFunction *function = follower->loop->function;
  const IrInst *inst = ir_inst(function, term.value);
  if (++follower->visits > MOST_VISITS || !is_tracked(inst->type)) return false;
  if (inst->type->bits >= follower->result->start.bits) term.extension = IR_NOP;
  uint64_t word;
  if (inst->type->kind == IR_TYPE_INTEGER && ir_match_bits(function, term.value, &word)) {
    add_offset(&follower->result->start, term.weight * extend(word, inst->type->bits, term.extension));
    return true;
  }
  if (loop_is_invariant(follower->loop, term.value)) return follow_invariant(follower, inst, term);
  switch (inst->op) {
  case IR_PHI: return follow_phi(follower, term);
  case IR_GEP: return !(inst->flags & IR_IS_BASE) && follow_address(follower, inst);
  case IR_TRUNC:
  case IR_ZEXT:
  case IR_SEXT: return follow_cast(follower, inst, term);
  case IR_ADD:
  case IR_SUB:
  case IR_OR:
  case IR_MUL:
  case IR_SHL: return follow_arithmetic(follower, inst, term);
  default: return false;
  }
}

/* A thorough search may run out of terms where a plain one would not. */
bool evolution_find(const Loop *loop, IrValue value, Evolution *evolution) {
  for (Follower follower = {.loop = loop, .result = evolution, .is_thorough = true};; follower.is_thorough = false) {
    *evolution = (Evolution){.start.bits = ir_type_of(loop->function, value)->bits};
    follower.visits = 0;
    if (follow(&follower, (Term){value, IR_NOP, 1})) return true;
    if (!follower.is_thorough || !follower.has_taken_apart) return false;
  }
}

bool evolution_guess_stride(const Loop *loop, IrValue address, uint64_t step, Assumption *guess) {
  Evolution at_one = {.start.bits = ir_type_of(loop->function, address)->bits};
  Follower follower = {.loop = loop, .result = &at_one, .may_guess = true};
  if (!follow(&follower, (Term){address, IR_NOP, 1}) || at_one.step <= 0 || step % (uint64_t)at_one.step) return false;
  *guess = (Assumption){follower.guess.value, step / (uint64_t)at_one.step};
  return guess->value && ir_type_of(loop->function, guess->value)->bits >= 8;
}
