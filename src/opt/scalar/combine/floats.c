/* The few identities that hold of floats, whatever the sign of a zero and whether or not a value is a NaN. */
#include "analysis/constant_fold.h"
#include "opt/scalar/combine/combiner.h"

#include <math.h>

static bool match_float(const Combiner *c, IrValue value, double *number) {
  return constant_match_float(ir_as_constant(c->function, value), number);
}

/* The float that a double is an extension of, or 0. */
static IrValue as_single(Combiner *c, IrValue value) {
  const IrType *single = ir_simple_type(c->function->module, IR_TYPE_FLOAT);
  const IrInst *inst = inst_of(c, value);
  double number;
  if (inst->type->kind != IR_TYPE_DOUBLE) return 0;
  if (inst->op == IR_FPEXT) return type_of(c, inst->operands[0]) == single ? inst->operands[0] : 0;
  if (!match_float(c, value, &number) || fabs(number) > 0x1.fffffep127 || (float)number != number) return 0;
  const IrConstant *constant = constant_of_float(c->function->arena, single, number);
  return constant ? ir_add_constant(c->function, constant) : 0;
}

/* A double has room enough that rounding its result again gives the float's. */
static IrValue narrow(Combiner *c, IrInst inst) {
  IrInst inner = *inst_of(c, inst.operands[0]);
  if (inner.op == IR_FPEXT && type_of(c, inner.operands[0]) == inst.type) return inner.operands[0];
  if (inst.type->kind != IR_TYPE_FLOAT || !ir_op_has(inner.op, IR_OP_FLOAT_BINARY) || !has_one_use(c, inst.operands[0]))
    return 0;
  IrValue left = as_single(c, inner.operands[0]), right = left ? as_single(c, inner.operands[1]) : 0;
  return right ? with_flags(c, EMIT(c, inner.op, inst.type, left, right), inner.flags & ~IR_NO_INFINITIES) : 0;
}

static IrValue with_constant(Combiner *c, IrInst inst, double number) {
  IrValue left = inst.operands[0];
  int exponent;
  bool leaves_zeros = inst.flags & IR_NO_SIGNED_ZEROS || (signbit(number) != 0) == (inst.op == IR_FADD);
  if (inst.op == IR_FADD || inst.op == IR_FSUB) return number == 0 && leaves_zeros ? left : 0;
  if (number == 1) return left;
  if (inst.op != IR_FDIV || !isnormal(number) ||
      (fabs(frexp(number, &exponent)) != 0.5 && !(inst.flags & IR_RECIPROCAL)))
    return 0;
  const IrConstant *inverse = constant_of_float(c->function->arena, inst.type, 1 / number);
  double rounded;
  if (!constant_match_float(inverse, &rounded) || !isnormal(rounded)) return 0;
  return with_flags(c, EMIT(c, IR_FMUL, inst.type, left, ir_add_constant(c->function, inverse)), inst.flags);
}

IrValue combine_float(Combiner *c, IrValue value) {
  IrInst inst = *inst_of(c, value);
  const IrInst *first = inst_of(c, inst.operands[0]), *last = inst_of(c, inst.operands[inst.operand_count - 1]);
  IrValue left, right;
  double number;
  switch (inst.op) {
  case IR_FNEG: return first->op == IR_FNEG ? first->operands[0] : 0;
  case IR_FPEXT: return first->op == IR_FPEXT ? EMIT(c, IR_FPEXT, inst.type, first->operands[0]) : 0;
  case IR_FPTRUNC: return narrow(c, inst);
  case IR_UITOFP: /* Every target converts signed integers at least as quickly. */
    return is_small_integer(first->type) && is_non_negative(c, inst.operands[0])
               ? EMIT(c, IR_SITOFP, inst.type, inst.operands[0])
               : 0;
  case IR_SITOFP:
    return first->op == IR_SEXT && ir_scalar_type(type_of(c, first->operands[0]))->bits >= 32
               ? EMIT(c, IR_SITOFP, inst.type, first->operands[0])
               : 0;
  case IR_FCMP:
    if (first->op != IR_FPEXT || !(left = as_single(c, inst.operands[0])) || !(right = as_single(c, inst.operands[1])))
      return 0;
    return with_flags(c, emit_compare(c, inst.detail, left, right), inst.flags);
  default:
    if (last->op == IR_FNEG && (inst.op == IR_FADD || inst.op == IR_FSUB))
      return with_flags(c,
                        EMIT(c, inst.op == IR_FADD ? IR_FSUB : IR_FADD, inst.type, inst.operands[0], last->operands[0]),
                        inst.flags);
    return match_float(c, inst.operands[1], &number) ? with_constant(c, inst, number) : 0;
  }
}
