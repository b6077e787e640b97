/* What is known of the operations themselves, apart from any function. */
#include "ir/function.h"

const char *ir_op_name(IrOp op) {
  static const char *const names[] = {
#define X(name, spelling) spelling,
      IR_OPS(X)
#undef X
  };
  return names[op];
}

const char *ir_predicate_name(IrPredicate predicate) {
  static const char *const floats[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                       "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
  static const char *const integers[] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
  return predicate < IR_EQ ? floats[predicate] : integers[predicate - IR_EQ];
}

const char *ir_ordering_name(IrOrdering ordering) {
  static const char *const names[] = {"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"};
  return names[ordering];
}

const char *ir_update_name(IrUpdate update) {
  static const char *const names[] = {
      "xchg", "add",  "sub",  "and",  "nand",      "or",        "xor",       "max",      "min",      "umax",    "umin",
      "fadd", "fsub", "fmax", "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum"};
  return names[update];
}

IrPredicate ir_negate_predicate(IrPredicate predicate) {
  static const uint8_t negated[] = {IR_NE, IR_EQ, IR_ULE, IR_ULT, IR_UGE, IR_UGT, IR_SLE, IR_SLT, IR_SGE, IR_SGT};
  return predicate < IR_EQ ? predicate ^ IR_TRUE : negated[predicate - IR_EQ];
}

IrPredicate ir_swap_predicate(IrPredicate predicate) {
  static const uint8_t swapped[] = {IR_EQ, IR_NE, IR_ULT, IR_ULE, IR_UGT, IR_UGE, IR_SLT, IR_SLE, IR_SGT, IR_SGE};
  if (predicate >= IR_EQ) return swapped[predicate - IR_EQ];
  return (predicate & IR_FUEQ) | (predicate & IR_FOGT ? IR_FOLT : 0) | (predicate & IR_FOLT ? IR_FOGT : 0);
}

static bool is_valid_bitcast(const IrType *from, const IrType *to) {
  const IrType *source = ir_scalar_type(from), *target = ir_scalar_type(to);
  if (!from->bits || from->bits != to->bits) return false;
  return source == target || (source->kind != IR_TYPE_POINTER && target->kind != IR_TYPE_POINTER);
}

bool ir_is_valid_cast(IrOp op, const IrType *from, const IrType *to) {
  if (op == IR_BITCAST) return is_valid_bitcast(from, to);
  if (from->kind == IR_TYPE_VECTOR || to->kind == IR_TYPE_VECTOR) {
    if (from->kind != to->kind || from->count != to->count) return false;
    from = from->element;
    to = to->element;
  }
  bool from_integer = from->kind == IR_TYPE_INTEGER, to_integer = to->kind == IR_TYPE_INTEGER;
  switch (op) {
  case IR_TRUNC: return from_integer && to_integer && from->bits > to->bits;
  case IR_ZEXT:
  case IR_SEXT: return from_integer && to_integer && from->bits < to->bits;
  case IR_FPTRUNC: return ir_is_float(from) && ir_is_float(to) && from->bits > to->bits;
  case IR_FPEXT: return ir_is_float(from) && ir_is_float(to) && from->bits < to->bits;
  case IR_FPTOUI:
  case IR_FPTOSI: return ir_is_float(from) && to_integer;
  case IR_UITOFP:
  case IR_SITOFP: return from_integer && ir_is_float(to);
  case IR_PTRTOINT: return from->kind == IR_TYPE_POINTER && to_integer;
  case IR_INTTOPTR: return from_integer && to->kind == IR_TYPE_POINTER;
  case IR_ADDRSPACECAST:
    return from->kind == IR_TYPE_POINTER && to->kind == IR_TYPE_POINTER && from != to && from->bits == to->bits;
  default: return false;
  }
}
