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

static bool holds_only_floats(const IrType *type) {
  if (type->kind == IR_TYPE_STRUCT) {
    if (type->name.bytes || !type->count) return false;
    for (uint32_t i = 1; i < type->count; i++)
      if (type->members[i] != type->members[0]) return false;
    type = type->members[0];
  } else {
    while (type->kind == IR_TYPE_ARRAY) type = type->element;
  }
  return ir_is_float(ir_scalar_type(type));
}

uint32_t ir_allowed_flags(IrOp op, const IrType *type) {
  switch (op) {
  case IR_ADD:
  case IR_SUB:
  case IR_MUL:
  case IR_SHL:
  case IR_TRUNC: return IR_NO_UNSIGNED_WRAP | IR_NO_SIGNED_WRAP;
  case IR_UDIV:
  case IR_SDIV:
  case IR_LSHR:
  case IR_ASHR: return IR_EXACT;
  case IR_OR: return IR_DISJOINT;
  case IR_ZEXT:
  case IR_UITOFP: return IR_NON_NEGATIVE;
  case IR_ICMP: return IR_SAME_SIGN;
  case IR_GEP: return IR_IN_BOUNDS | IR_NO_UNSIGNED_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP;
  case IR_FNEG:
  case IR_FPTRUNC:
  case IR_FPEXT:
  case IR_FCMP: return IR_FAST_MATH;
  case IR_SELECT:
  case IR_PHI:
  case IR_CALL: return holds_only_floats(type) ? IR_FAST_MATH : 0;
  default: return ir_op_has(op, IR_OP_FLOAT_BINARY) ? IR_FAST_MATH : 0;
  }
}
