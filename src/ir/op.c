#include "ir/op.h"

const uint32_t ir_op_properties[IR_OP_COUNT] = {
#define X(name, spelling, properties) properties,
    IR_OPS(X)
#undef X
};

const char *ir_op_name(IrOp op) {
  static const char *const names[] = {
#define X(name, spelling, properties) spelling,
      IR_OPS(X)
#undef X
  };
  return names[op];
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
