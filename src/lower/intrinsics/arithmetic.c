/* Constrained floating point, fixed point and carry-less products. */
#include "lower/intrinsics/call.h"

/* A constrained operation must run where it is written, between whatever sets the rounding mode and whatever reads the
 * flags. So its operands and its result each pass through volatile memory, which nothing folds, merges or moves. */
static IrValue pin(const CallSite *site, IrValue value) {
  IrFunction *function = site->function;
  const IrType *type = site_type_of(site, value);
  site_require(site, type->bits && !type->has_references, "works only on numbers");
  IrValue slot = ir_insert_alloca(function, type);
  IrValue accesses[2];
  accesses[0] = IR_INSERT(function, site->call, IR_STORE, ir_void_type(function), slot, value);
  accesses[1] = IR_INSERT(function, site->call, IR_LOAD, type, slot);
  for (size_t i = 0; i < COUNT_OF(accesses); i++) {
    ir_inst(function, accesses[i])->flags = IR_VOLATILE;
    ir_inst(function, accesses[i])->log_alignment = (uint8_t)lowest_bit(type->alignment);
  }
  return accesses[1];
}

/* The word after "llvm.experimental.constrained.". */
static String operation_name(const CallSite *site) {
  String name = ir_direct_callee(site->function, ir_inst(site->function, site->call))->name;
  size_t start = MIN(sizeof "llvm.experimental.constrained", name.length), end = start;
  while (end < name.length && name.bytes[end] != '.') end++;
  return (String){name.bytes + start, end - start};
}

static IrValue unconstrained(const CallSite *site, String name, const IrValue *operands, uint32_t count) {
  if (count == 2 && (string_equal(name, STRING("fcmp")) || string_equal(name, STRING("fcmps"))))
    return site_compare(site, site_predicate(site, 2, true), operands[0], operands[1]);
  for (IrOp op = IR_FADD; op <= IR_SITOFP; op++) {
    bool is_on_floats = op <= IR_FREM || op >= IR_FPTRUNC;
    if (is_on_floats && count == (ir_is_cast(op) ? 1 : 2) && string_equal(name, string_of(ir_op_name(op))))
      return ir_insert(site->function, site->call, op, site->type, operands, count);
  }
  IrIntrinsic intrinsic = IR_INTRINSIC_SQRT;
  while (intrinsic <= IR_INTRINSIC_LDEXP && !string_equal(name, string_of(ir_intrinsic_stem(intrinsic)))) intrinsic++;
  site_require(site, intrinsic <= IR_INTRINSIC_LDEXP, "has no such operation on these operands");
  return site_intrinsic(site, intrinsic, site->type, operands, count);
}

IrValue expand_constrained(const CallSite *site) {
  IrValue operands[3];
  uint32_t count = 0;
  for (; count < MIN(site->argument_count, COUNT_OF(operands)); count++) {
    if (site_type_of(site, site->arguments[count])->kind == IR_TYPE_METADATA) break;
    operands[count] = pin(site, site->arguments[count]);
  }
  return pin(site, unconstrained(site, operation_name(site), operands, count));
}

static IrValue floor_quotient(const CallSite *site, IrValue dividend, IrValue divisor) {
  const IrType *type = site_type_of(site, dividend);
  IrValue zero = site_integer(site, type, 0);
  IrValue is_inexact = site_compare(site, IR_NE, site_binary(site, IR_SREM, dividend, divisor), zero);
  IrValue is_negative = site_compare(site, IR_SLT, site_binary(site, IR_XOR, dividend, divisor), zero);
  IrValue excess = site_cast(site, IR_ZEXT, site_binary(site, IR_AND, is_inexact, is_negative), type);
  return site_binary(site, IR_SUB, site_binary(site, IR_SDIV, dividend, divisor), excess);
}

static IrValue clamp(const CallSite *site, IrValue value, uint32_t bits, bool is_signed) {
  const IrType *type = site_type_of(site, value);
  IrValue one = site_integer(site, type, 1), beyond = site_binary_constant(site, IR_SHL, one, bits - is_signed);
  IrValue most = site_binary(site, IR_SUB, beyond, one);
  value = site_select(site, site_compare(site, is_signed ? IR_SGT : IR_UGT, value, most), most, value);
  if (!is_signed) return value;
  IrValue least = site_binary(site, IR_SUB, site_integer(site, type, 0), beyond);
  return site_select(site, site_compare(site, IR_SLT, value, least), least, value);
}

/* At twice the width nothing overflows. Results round down. */
IrValue expand_fixed_point(const CallSite *site) {
  unsigned variant = site->intrinsic - IR_INTRINSIC_SMUL_FIX;
  bool saturates = variant & 1, is_signed = !(variant & 2), divides = variant & 4;
  uint32_t bits = ir_scalar_type(site->type)->bits;
  uint64_t scale = site_immediate(site, 2);
  site_require(site, scale <= bits - is_signed, "has a scale that is too large for its type");

  const IrType *wide = site_integer_type(site, site->type, 2 * bits);
  IrValue left = site_cast(site, is_signed ? IR_SEXT : IR_ZEXT, site->arguments[0], wide);
  IrValue right = site_cast(site, is_signed ? IR_SEXT : IR_ZEXT, site->arguments[1], wide), result;
  if (divides) {
    left = site_binary_constant(site, IR_SHL, left, scale);
    result = is_signed ? floor_quotient(site, left, right) : site_binary(site, IR_UDIV, left, right);
  } else {
    result = site_binary_constant(site, is_signed ? IR_ASHR : IR_LSHR, site_binary(site, IR_MUL, left, right), scale);
  }
  return site_cast(site, IR_TRUNC, saturates ? clamp(site, result, bits, is_signed) : result, site->type);
}

IrValue expand_carryless_product(const CallSite *site) {
  enum { MOST_BITS = 1024 }; /* The code grows with the square of the width. */
  site_require(site, site->type->bits <= MOST_BITS, "is not supported on more than 1024 bits");
  IrValue zero = site_integer(site, site->type, 0), result = zero;
  for (uint32_t bit = 0; bit < ir_scalar_type(site->type)->bits; bit++) {
    IrValue digit = site_binary_constant(site, IR_AND, site_binary_constant(site, IR_LSHR, site->arguments[1], bit), 1);
    IrValue term = site_binary_constant(site, IR_SHL, site->arguments[0], bit);
    result = site_binary(site, IR_XOR, result, site_binary(site, IR_AND, term, site_binary(site, IR_SUB, zero, digit)));
  }
  return result;
}
