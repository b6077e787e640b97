/* A reduction is a phi from which only one kind of step leads round to itself, perhaps under conditions, and which
 * nothing else in the loop reads. Each lane can then keep a total of its own. */
#include "analysis/constant_fold.h"
#include "opt/vector/plan.h"

enum { MOST_REDUCTIONS = 16 };

typedef enum Identity { ZERO, ONE, NEGATIVE_ZERO, LEAST, ITSELF /* Taking a value twice changes nothing. */ } Identity;

typedef struct ReductionKind {
  IrOp op;
  IrIntrinsic step, total;
  Identity identity;
  uint32_t needed_flags;
} ReductionKind;

// clang-format off
static const ReductionKind kinds[] = {
  {IR_ADD,  IR_NO_INTRINSIC,     IR_INTRINSIC_REDUCE_ADD,  ZERO,          0},
  {IR_MUL,  IR_NO_INTRINSIC,     IR_INTRINSIC_REDUCE_MUL,  ONE,           0},
  {IR_XOR,  IR_NO_INTRINSIC,     IR_INTRINSIC_REDUCE_XOR,  ZERO,          0},
  {IR_AND,  IR_NO_INTRINSIC,     IR_INTRINSIC_REDUCE_AND,  ITSELF,        0},
  {IR_OR,   IR_NO_INTRINSIC,     IR_INTRINSIC_REDUCE_OR,   ITSELF,        0},
  {IR_CALL, IR_INTRINSIC_SMIN,   IR_INTRINSIC_REDUCE_SMIN, ITSELF,        0},
  {IR_CALL, IR_INTRINSIC_SMAX,   IR_INTRINSIC_REDUCE_SMAX, ITSELF,        0},
  {IR_CALL, IR_INTRINSIC_UMIN,   IR_INTRINSIC_REDUCE_UMIN, ITSELF,        0},
  {IR_CALL, IR_INTRINSIC_UMAX,   IR_INTRINSIC_REDUCE_UMAX, ITSELF,        0},
  {IR_FADD, IR_NO_INTRINSIC,     IR_INTRINSIC_REDUCE_FADD, NEGATIVE_ZERO, IR_REASSOCIATE},
  {IR_FMUL, IR_NO_INTRINSIC,     IR_INTRINSIC_REDUCE_FMUL, ONE,           IR_REASSOCIATE},
  {IR_CALL, IR_INTRINSIC_MINNUM, IR_INTRINSIC_REDUCE_FMIN, ITSELF,        0},
  {IR_CALL, IR_INTRINSIC_MAXNUM, IR_INTRINSIC_REDUCE_FMAX, ITSELF,        0},
};
static const ReductionKind marking = {IR_SELECT, IR_NO_INTRINSIC, IR_INTRINSIC_REDUCE_OR, ZERO, 0}; /* Its lanes are masks. */
static const ReductionKind finding = {IR_SELECT, IR_NO_INTRINSIC, IR_INTRINSIC_REDUCE_SMAX, LEAST, 0}; /* The last trip to pass a test. */
// clang-format on

/* Of an instruction that has the running total as that one of its operands; or NULL. */
static const ReductionKind *kind_of_step(const IrInst *inst, uint32_t operand) {
  IrOp op = inst->op;
  IrIntrinsic intrinsic = ir_intrinsic_of(inst);
  if (op == IR_SUB && !operand) op = IR_ADD;
  if ((op == IR_FSUB && !operand) || (intrinsic == IR_INTRINSIC_FMULADD && operand == 3)) {
    op = IR_FADD;
    intrinsic = IR_NO_INTRINSIC;
  }
  for (const ReductionKind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
    if (kind->op == op && kind->step == intrinsic) return kind;
  return NULL;
}

static uint8_t reduction_of(const Plan *plan, IrValue value) {
  const Lane *lane = plan_lane(plan, value);
  return lane ? lane->reduction : 0;
}

/* Whether a value grows with each trip until it is poison, and is never the least of its type. */
static bool only_rises(const Plan *plan, IrValue value) {
  const IrInst *inst = ir_inst(plan->function, value);
  unsigned bits = inst->type->bits;
  if (inst->op == IR_TRUNC && inst->flags & IR_NO_SIGNED_WRAP)
    inst = ir_inst(plan->function, value = inst->operands[0]);
  Induction induction;
  uint64_t first;
  return bits >= 8 && inst->op == IR_PHI && inst->block == plan->loop->header &&
         evolution_find_induction(plan->loop, value, &induction) && induction.flags & IR_NO_SIGNED_WRAP &&
         induction.step > 0 && ir_match_bits(plan->function, induction.first, &first) &&
         sign_extend(first, inst->type->bits) > sign_extend(BIT(bits - 1), bits);
}

static bool follow(Plan *plan, IrValue value) {
  const IrInst *inst = ir_inst(plan->function, value);
  uint32_t count = 0, operand = 0;
  uint8_t number = 0;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    uint8_t own = reduction_of(plan, inst->operands[i]);
    if (!own) continue;
    if (number && own != number) return false;
    number = own;
    operand = count++ ? operand : i;
  }
  if (!(plan_lane(plan, value)->reduction = number)) return true;
  if (inst->op == IR_PHI) return count == inst->operand_count;
  if (inst->op == IR_SELECT && (count != 1 || !operand)) return count == 2 && operand == 1;
  Reduction *reduction = &plan->reductions.items[number - 1];
  const ReductionKind *kind = count == 1 ? kind_of_step(inst, operand) : NULL;
  if (inst->op == IR_SELECT && inst->type->kind == IR_TYPE_INTEGER && !reduction->mark) {
    reduction->mark = inst->operands[3 - operand];
    kind = loop_is_invariant(plan->loop, reduction->mark) ? &marking
           : only_rises(plan, reduction->mark)            ? &finding
                                                          : NULL;
  }
  if (!kind || (reduction->kind && reduction->kind != kind)) return false;
  reduction->kind = kind;
  reduction->flags &= inst->flags;
  return true;
}

/* Whether a phi's next value is ready before anything uses this one. */
static bool is_recurrence(const Plan *plan, IrValue phi) {
  IrValue next = *loop_back_value(plan->loop, phi);
  if (loop_is_invariant(plan->loop, next) || ir_inst(plan->function, next)->op == IR_PHI) return false;
  for (uint32_t place = 0; place <= plan->places[next]; place++) {
    const IrInst *user = ir_inst(plan->function, plan->nest->body.insts.items[place]);
    for (uint32_t i = 0; i < user->operand_count; i++)
      if (user->operands[i] == phi) return false;
  }
  return true;
}

bool plan_reductions(Plan *plan) {
  static const char carried[] = "a value is carried from one trip to the next";
  const Loop *loop = plan->loop;
  plan->reductions.count = 0;
  VEC_FOR_EACH (value, &plan->nest->body.insts) {
    const IrInst *inst = ir_inst(plan->function, *value);
    Induction induction;
    if (inst->op != IR_PHI || inst->block != loop->header) {
      if (!follow(plan, *value)) return plan_give_up(plan, carried);
    } else if (!evolution_find_induction(loop, *value, &induction)) {
      if (!lanes_can_hold(inst->type) || plan->reductions.count == MOST_REDUCTIONS) return plan_give_up(plan, carried);
      VEC_PUSH(plan->nest->scratch, &plan->reductions, (Reduction){.phi = *value, .flags = IR_FAST_MATH});
      if (!is_recurrence(plan, *value)) plan_lane(plan, *value)->reduction = (uint8_t)plan->reductions.count;
    }
  }
  VEC_FOR_EACH (reduction, &plan->reductions) {
    uint8_t number = reduction_of(plan, reduction->phi);
    if ((number && !reduction->kind) || reduction_of(plan, *loop_back_value(loop, reduction->phi)) != number)
      return plan_give_up(plan, carried);
    if (number && reduction->kind->needed_flags & ~reduction->flags)
      return plan_give_up(plan, "its floats may not be reordered");
  }
  return true;
}

static IrValue identity_of(const Reduction *reduction, IrFunction *function) {
  const IrType *type = ir_type_of(function, reduction->phi);
  if (reduction->kind->identity == NEGATIVE_ZERO || reduction->kind->identity == LEAST)
    return ir_integer(function, type, BIT(type->bits - 1));
  if (reduction->kind->identity == ZERO) return ir_zero(function, type);
  return ir_is_float(type) ? ir_add_constant(function, constant_of_float(function->arena, type, 1))
                           : ir_integer(function, type, 1);
}

/* Whether what it starts as is taken in only at the end. The lanes then need not wait for that. */
static bool starts_afresh(const Reduction *reduction) {
  return reduction->kind && (reduction->kind->op == IR_SELECT || reduction->kind->op == IR_ADD);
}

IrValue reduction_begin(const Reduction *reduction, Cursor at, IrValue first, uint32_t width) {
  if (starts_afresh(reduction)) return lanes_splat(at, identity_of(reduction, at.function), width);
  if (!reduction->kind || reduction->kind->identity == ITSELF) return lanes_splat(at, first, width);
  return ir_insert_set_member(at.function, at.anchor, lanes_splat(at, identity_of(reduction, at.function), width), 0,
                              first);
}

IrValue reduction_end(const Reduction *reduction, Cursor at, IrValue first, IrValue vector) {
  const IrType *type = ir_type_of(at.function, reduction->phi);
  uint32_t width = (uint32_t)ir_type_of(at.function, vector)->count;
  if (!reduction->kind) return ir_insert_get_member(at.function, at.anchor, vector, width - 1);
  if (starts_afresh(reduction)) {
    IrValue total = IR_INSERT_INTRINSIC(at.function, at.anchor, reduction->kind->total, type, vector);
    if (reduction->kind->op == IR_ADD) return compute_binary(at, IR_ADD, total, first);
    IrValue is_set = compute_comparison(at, IR_NE, total, identity_of(reduction, at.function));
    return compute_selection(at, is_set, reduction->kind == &marking ? reduction->mark : total, first);
  }
  bool has_start = reduction->kind->needed_flags == IR_REASSOCIATE;
  IrValue arguments[2] = {has_start ? identity_of(reduction, at.function) : 0, vector};
  IrValue total =
      ir_insert_intrinsic(at.function, at.anchor, reduction->kind->total, type, arguments + !has_start, 1 + has_start);
  ir_inst(at.function, total)->flags = ir_is_float(type) ? reduction->flags : 0;
  return total;
}
