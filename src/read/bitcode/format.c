#include "read/bitcode/format.h"

// clang-format off
const GlobalLayout bitcode_global_layouts[4] = {
  {MODULE_VARIABLE, IR_GLOBAL_VARIABLE, {GLOBAL_TYPE, GLOBAL_VARIABLE_FLAGS, GLOBAL_INITIALIZER, GLOBAL_LINKAGE, GLOBAL_ALIGNMENT, GLOBAL_SECTION, GLOBAL_VISIBILITY,
    GLOBAL_TLS_MODEL, GLOBAL_UNNAMED_ADDRESS, GLOBAL_IS_INITIALIZED_OUTSIDE, GLOBAL_DLL_STORAGE, GLOBAL_COMDAT, GLOBAL_ATTRIBUTES, GLOBAL_DSO_LOCAL, GLOBAL_PARTITION,
    GLOBAL_PARTITION_LENGTH, GLOBAL_SANITIZERS, GLOBAL_CODE_MODEL}},
  {MODULE_ALIAS, IR_GLOBAL_ALIAS, {GLOBAL_TYPE, GLOBAL_ADDRESS_SPACE, GLOBAL_TARGET, GLOBAL_LINKAGE, GLOBAL_VISIBILITY, GLOBAL_DLL_STORAGE, GLOBAL_TLS_MODEL,
    GLOBAL_UNNAMED_ADDRESS, GLOBAL_DSO_LOCAL, GLOBAL_PARTITION, GLOBAL_PARTITION_LENGTH}},
  {MODULE_IFUNC, IR_GLOBAL_IFUNC, {GLOBAL_TYPE, GLOBAL_ADDRESS_SPACE, GLOBAL_TARGET, GLOBAL_LINKAGE, GLOBAL_VISIBILITY, GLOBAL_DSO_LOCAL, GLOBAL_PARTITION,
    GLOBAL_PARTITION_LENGTH}},
  {MODULE_FUNCTION, IR_GLOBAL_FUNCTION, {GLOBAL_TYPE, GLOBAL_CONVENTION, GLOBAL_IS_DECLARATION, GLOBAL_LINKAGE, GLOBAL_ATTRIBUTES, GLOBAL_ALIGNMENT, GLOBAL_SECTION,
    GLOBAL_VISIBILITY, GLOBAL_COLLECTOR, GLOBAL_UNNAMED_ADDRESS, GLOBAL_PROLOGUE, GLOBAL_DLL_STORAGE, GLOBAL_COMDAT, GLOBAL_PREFIX, GLOBAL_PERSONALITY, GLOBAL_DSO_LOCAL, GLOBAL_ADDRESS_SPACE,
    GLOBAL_PARTITION, GLOBAL_PARTITION_LENGTH}},
};

const uint8_t bitcode_binary_ops[13][2] = {
  {IR_ADD, IR_FADD}, {IR_SUB, IR_FSUB}, {IR_MUL, IR_FMUL}, {IR_UDIV, IR_UDIV}, {IR_SDIV, IR_FDIV}, {IR_UREM, IR_UREM},
  {IR_SREM, IR_FREM}, {IR_SHL, IR_SHL}, {IR_LSHR, IR_LSHR}, {IR_ASHR, IR_ASHR}, {IR_AND, IR_AND}, {IR_OR, IR_OR},
  {IR_XOR, IR_XOR},
};

const uint8_t bitcode_cast_ops[CAST_TO_ADDRESS + 1] = {
  IR_TRUNC, IR_ZEXT, IR_SEXT, IR_FPTOUI, IR_FPTOSI, IR_UITOFP, IR_SITOFP, IR_FPTRUNC, IR_FPEXT, IR_PTRTOINT, IR_INTTOPTR,
  IR_BITCAST, IR_ADDRSPACECAST, IR_PTRTOINT,
};
// clang-format on

uint32_t bitcode_encode_op(IrOp op, uint32_t flags) {
  if (op == IR_PTRTOINT && (flags & IR_ADDRESS_ONLY)) return CAST_TO_ADDRESS;
  uint32_t number = 0;
  if (ir_is_cast(op))
    while (bitcode_cast_ops[number] != op) number++;
  else
    while (bitcode_binary_ops[number][ir_op_has(op, IR_OP_FLOAT_BINARY)] != op) number++;
  return number;
}

uint32_t bitcode_decode_flags(IrOp op, uint64_t encoded) {
  enum { IN_BOUNDS = IR_IN_BOUNDS | IR_NO_UNSIGNED_SIGNED_WRAP };
  static const uint32_t float_flags[] = {IR_FAST_MATH,  IR_NO_NANS,  IR_NO_INFINITIES, IR_NO_SIGNED_ZEROS,
                                         IR_RECIPROCAL, IR_CONTRACT, IR_APPROXIMATE,   IR_REASSOCIATE};
  uint32_t flags = 0;
  switch (op) {
  case IR_ADD:
  case IR_SUB:
  case IR_MUL:
  case IR_SHL:
  case IR_TRUNC: return (encoded & 1 ? IR_NO_UNSIGNED_WRAP : 0) | (encoded & 2 ? IR_NO_SIGNED_WRAP : 0);
  case IR_GEP:
    return (encoded & 1 ? IN_BOUNDS : 0) | (encoded & 2 ? IR_NO_UNSIGNED_SIGNED_WRAP : 0) |
           (encoded & 4 ? IR_NO_UNSIGNED_WRAP : 0);
  case IR_UDIV:
  case IR_SDIV:
  case IR_LSHR:
  case IR_ASHR: return encoded & 1 ? IR_EXACT : 0;
  case IR_OR: return encoded & 1 ? IR_DISJOINT : 0;
  case IR_ZEXT:
  case IR_UITOFP: return encoded & 1 ? IR_NON_NEGATIVE : 0;
  case IR_ICMP: return encoded & 1 ? IR_SAME_SIGN : 0;
  default:
    FOR_EACH_BIT (bit, encoded & low_bits(COUNT_OF(float_flags))) flags |= float_flags[bit];
    return flags;
  }
}

uint64_t bitcode_encode_flags(IrOp op, const IrType *type, uint32_t flags) {
  uint64_t encoded = 0;
  if (flags) flags &= ir_allowed_flags(op, type);
  for (unsigned bit = 0; flags && bit < 8; bit++) {
    uint32_t meaning = bitcode_decode_flags(op, BIT(bit));
    if (meaning && (flags & meaning) == meaning) encoded |= BIT(bit);
  }
  return encoded;
}
