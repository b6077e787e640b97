/* Which operations x86-64 has, at which types and with which features. Whatever is not here is expanded. */
#include "target/x64/lower.h"

#define WORDS (BIT(TYPE_I32) | BIT(TYPE_I64))
#define NARROW (BIT(TYPE_I8) | BIT(TYPE_I16))
#define INTEGERS (WORDS | NARROW)
#define SSE_FLOATS (BIT(TYPE_F32) | BIT(TYPE_F64))
#define FLOATS (SSE_FLOATS | BIT(TYPE_F80))
#define WORD_VECTORS (BIT(TYPE_V4I32) | BIT(TYPE_V2I64))
#define INTEGER_VECTORS (BIT(TYPE_V16I8) | BIT(TYPE_V8I16) | WORD_VECTORS)
#define FLOAT_VECTORS (BIT(TYPE_V4F32) | BIT(TYPE_V2F64))
#define VECTORS (INTEGER_VECTORS | FLOAT_VECTORS)
#define ANY_TYPE (BIT(TYPE_COUNT) - 1)

/* A later row overrides an earlier one, and a direct instruction overrides all but the shifts by one count. */
// clang-format off
#define ROW(action, feature, types, ...) {DAG_##action, FEATURE_##feature, types, {__VA_ARGS__}}
static const struct Row {
  uint8_t action, feature;
  uint32_t types;
  uint8_t ops[16]; /* Ends with a zero, which is DAG_UNDEF. */
} rows[] = {
  ROW(LEGAL, BASE, INTEGERS, DAG_ADD, DAG_SUB, DAG_MUL, DAG_AND, DAG_OR, DAG_XOR, DAG_SHL, DAG_LSHR, DAG_ASHR, DAG_ROTL,
      DAG_ROTR),
  ROW(LEGAL, BASE, INTEGERS, DAG_UADD_OVERFLOW, DAG_SADD_OVERFLOW, DAG_USUB_OVERFLOW, DAG_SSUB_OVERFLOW,
      DAG_COMPARE_EXCHANGE),
  ROW(LEGAL, BASE, WORDS, DAG_UDIV, DAG_SDIV, DAG_UREM, DAG_SREM, DAG_UDIVREM, DAG_SDIVREM, DAG_UMUL_OVERFLOW,
      DAG_SMUL_OVERFLOW, DAG_ABS, DAG_FSHL, DAG_FSHR, DAG_BSWAP, DAG_CTLZ, DAG_CTTZ),
  ROW(PROMOTE, BASE, NARROW, DAG_UDIV, DAG_SDIV, DAG_UREM, DAG_SREM, DAG_ABS, DAG_CTLZ, DAG_CTTZ),
  ROW(LEGAL, BASE, BIT(TYPE_I64), DAG_UMULH, DAG_SMULH, DAG_UMUL_WIDE, DAG_SMUL_WIDE, DAG_ADD_PAIR, DAG_SUB_PAIR,
      DAG_COMPARE_PAIR),
  ROW(CUSTOM, BASE, BIT(TYPE_I64), DAG_MUL, DAG_UADD_OVERFLOW, DAG_USUB_OVERFLOW),
  ROW(CUSTOM, BASE, BIT(TYPE_I32), DAG_UMULH, DAG_SMULH),
  ROW(CUSTOM, BASE, BIT(TYPE_I16), DAG_BSWAP),
  ROW(CUSTOM, BASE, BIT(TYPE_I8), DAG_OR),
  ROW(LEGAL, POPCNT, WORDS, DAG_CTPOP),
  ROW(PROMOTE, POPCNT, NARROW, DAG_CTPOP),
  ROW(CUSTOM, BASE, INTEGERS, DAG_ATOMIC_UPDATE),
  ROW(CUSTOM, CX16, BIT(TYPE_I64), DAG_LOAD_PAIR, DAG_STORE_PAIR),

  ROW(LEGAL, BASE, INTEGERS | FLOATS, DAG_COMPARE),
  ROW(LEGAL, BASE, WORDS | SSE_FLOATS, DAG_BITCAST),
  ROW(LEGAL, BASE, ANY_TYPE, DAG_SELECT, DAG_FENCE, DAG_PREFETCH, DAG_TRAP),
  ROW(LEGAL, BASE, BIT(TYPE_I64), DAG_THREAD_LOCAL, DAG_THREAD_POINTER),

  ROW(LEGAL, BASE, BIT(TYPE_F80), DAG_FADD, DAG_FSUB, DAG_FMUL, DAG_FDIV, DAG_FSQRT),
  ROW(CUSTOM, BASE, FLOATS | BIT(TYPE_F128) | FLOAT_VECTORS, DAG_FNEG, DAG_FABS, DAG_COPYSIGN),
  ROW(CUSTOM, BASE, SSE_FLOATS | FLOAT_VECTORS, DAG_FMINNUM, DAG_FMAXNUM),
  ROW(CUSTOM, SSE41, SSE_FLOATS | FLOAT_VECTORS, DAG_ROUND),
  ROW(LEGAL, BASE, FLOATS, DAG_FLOAT_TO_FLOAT, DAG_SIGNED_TO_FLOAT),
  ROW(LEGAL, F16C, BIT(TYPE_I16), DAG_FLOAT_TO_FLOAT),
  ROW(LEGAL, BASE, WORDS, DAG_FLOAT_TO_SIGNED, DAG_ROUND_TO_SIGNED),
  ROW(CUSTOM, BASE, FLOATS | FLOAT_VECTORS, DAG_UNSIGNED_TO_FLOAT),
  ROW(CUSTOM, BASE, WORDS | BIT(TYPE_V4I32), DAG_FLOAT_TO_UNSIGNED),
  ROW(CUSTOM, BASE, FLOAT_VECTORS, DAG_SIGNED_TO_FLOAT, DAG_SPLAT),
  ROW(CUSTOM, BASE, BIT(TYPE_V4I32), DAG_FLOAT_TO_SIGNED),
  ROW(CUSTOM, BASE, BIT(TYPE_V4I32) | BIT(TYPE_V4F32), DAG_FROM_DOUBLES),
  ROW(CUSTOM, BASE, BIT(TYPE_V2F64), DAG_TO_DOUBLES),

  ROW(CUSTOM, BASE, VECTORS, DAG_COMPARE, DAG_SELECT_LANES, DAG_SCALAR_TO_VECTOR, DAG_EXTRACT_LANE, DAG_INSERT_LANE,
      DAG_SHUFFLE, DAG_SIGN_BITS),
  ROW(CUSTOM, BASE, INTEGER_VECTORS, DAG_MUL, DAG_BSWAP, DAG_CTPOP, DAG_SHL_LANES, DAG_LSHR_LANES, DAG_ASHR_LANES,
      DAG_NARROW),
  ROW(CUSTOM, BASE, BIT(TYPE_V8I16) | BIT(TYPE_V4I32), DAG_UMUL_WIDE, DAG_SMUL_WIDE, DAG_SHL, DAG_ABS),
  ROW(CUSTOM, SSSE3, BIT(TYPE_V16I8), DAG_ABS),
  ROW(CUSTOM, SSSE3, INTEGER_VECTORS, DAG_BITREVERSE),
  ROW(CUSTOM, BASE, BIT(TYPE_V8I16), DAG_UMIN, DAG_UMAX),
  ROW(CUSTOM, BASE, BIT(TYPE_V4I32), DAG_LSHR, DAG_ASHR, DAG_UMULH, DAG_SMULH, DAG_SUM_PRODUCTS),
  ROW(CUSTOM, BASE, WORD_VECTORS, DAG_SUM_DISTANCES),
  ROW(CUSTOM, AVX2, BIT(TYPE_V2I64), DAG_ASHR),
  ROW(LEGAL, AVX, WORD_VECTORS | FLOAT_VECTORS, DAG_MASKED_LOAD, DAG_MASKED_STORE),
  /* These may take several instructions, but stay whole until selection so that idioms can recognize them. */
  ROW(LEGAL, BASE, INTEGER_VECTORS, DAG_SPLAT, DAG_ZERO_EXTEND_HALF, DAG_SIGN_EXTEND_HALF),
  ROW(LEGAL, BASE, BIT(TYPE_V4I32), DAG_MUL, DAG_UMIN, DAG_UMAX, DAG_SMIN, DAG_SMAX),
};

#define BY_WIDTH(b, w, d, q) {[TYPE_V16I8] = X64_##b, X64_##w, X64_##d, X64_##q}
#define BY_PRECISION(name) \
  {[TYPE_F32] = X64_##name##SS, X64_##name##SD, [TYPE_V4F32] = X64_##name##PS, X64_##name##PD}
#define BITWISE(integer, real) {[TYPE_V16I8] = integer, integer, integer, integer, real, real}
#define X64_NONE X64_NO_INSTRUCTION

static const uint16_t direct_instructions[DAG_FIRST_TARGET_OP][TYPE_V32I8] = {
    [DAG_ADD] = BY_WIDTH(PADDB, PADDW, PADDD, PADDQ),
    [DAG_SUB] = BY_WIDTH(PSUBB, PSUBW, PSUBD, PSUBQ),
    [DAG_MUL] = BY_WIDTH(NONE, PMULLW, PMULLD, NONE),
    [DAG_UMULH] = BY_WIDTH(NONE, PMULHUW, NONE, NONE),
    [DAG_SMULH] = BY_WIDTH(NONE, PMULHW, NONE, NONE),
    [DAG_AND] = BITWISE(X64_PAND, X64_ANDPS),
    [DAG_OR] = BITWISE(X64_POR, X64_ORPS),
    [DAG_XOR] = BITWISE(X64_PXOR, X64_XORPS),
    [DAG_SHL] = BY_WIDTH(NONE, NONE, VPSLLVD, VPSLLVQ),
    [DAG_LSHR] = BY_WIDTH(NONE, NONE, VPSRLVD, VPSRLVQ),
    [DAG_ASHR] = BY_WIDTH(NONE, NONE, VPSRAVD, NONE),
    [DAG_SHL_LANES] = BY_WIDTH(NONE, PSLLW, PSLLD, PSLLQ),
    [DAG_LSHR_LANES] = BY_WIDTH(NONE, PSRLW, PSRLD, PSRLQ),
    [DAG_ASHR_LANES] = BY_WIDTH(NONE, PSRAW, PSRAD, NONE),
    [DAG_UMIN] = BY_WIDTH(PMINUB, PMINUW, PMINUD, NONE),
    [DAG_UMAX] = BY_WIDTH(PMAXUB, PMAXUW, PMAXUD, NONE),
    [DAG_SMIN] = BY_WIDTH(PMINSB, PMINSW, PMINSD, NONE),
    [DAG_SMAX] = BY_WIDTH(PMAXSB, PMAXSW, PMAXSD, NONE),
    [DAG_UADD_SAT] = BY_WIDTH(PADDUSB, PADDUSW, NONE, NONE),
    [DAG_SADD_SAT] = BY_WIDTH(PADDSB, PADDSW, NONE, NONE),
    [DAG_USUB_SAT] = BY_WIDTH(PSUBUSB, PSUBUSW, NONE, NONE),
    [DAG_SSUB_SAT] = BY_WIDTH(PSUBSB, PSUBSW, NONE, NONE),
    [DAG_FADD] = BY_PRECISION(ADD),
    [DAG_FSUB] = BY_PRECISION(SUB),
    [DAG_FMUL] = BY_PRECISION(MUL),
    [DAG_FDIV] = BY_PRECISION(DIV),
    [DAG_FSQRT] = BY_PRECISION(SQRT),
    [DAG_FMA] = BY_PRECISION(VFMADD231),
    [DAG_FLOOR] = BY_PRECISION(ROUND),
    [DAG_CEIL] = BY_PRECISION(ROUND),
    [DAG_FTRUNC] = BY_PRECISION(ROUND),
    [DAG_RINT] = BY_PRECISION(ROUND),
    [DAG_NEARBYINT] = BY_PRECISION(ROUND),
    [DAG_ROUNDEVEN] = BY_PRECISION(ROUND),
};
// clang-format on

X64Opcode x64_direct_instruction(uint64_t features, DagOp op, MachineType type) {
  X64Opcode opcode =
      dag_is_target_op(op) ? X64_NO_INSTRUCTION : (X64Opcode)direct_instructions[op][type_shortened(type)];
  return features & BIT(x64_descriptions[opcode].feature) ? opcode : X64_NO_INSTRUCTION;
}

/* A long vector has what a short one has: in one piece if the processor can, and otherwise by halves. AVX can for
 * arithmetic on floats, and AVX2 for nearly everything. */
static void set_long_actions(DagTarget *target) {
  for (unsigned type = TYPE_V32I8; type < TYPE_COUNT; type++) {
    for (unsigned op = 0; op < DAG_FIRST_TARGET_OP; op++) {
      DagAction action = (DagAction)target->actions[op][type_shortened(type)];
      bool is_arithmetic = !dag_op_has(op, DAG_OP_CROSSES_LANES) && type_is_float(type_lane(type));
      bool is_whole =
          is_arithmetic || target->features & BIT(FEATURE_AVX2) || op == DAG_SELECT || dag_op_has(op, DAG_OP_MEMORY);
      bool names_lane = op == DAG_EXTRACT_LANE || op == DAG_INSERT_LANE;
      target->actions[op][type] = action == DAG_EXPAND || (is_whole && !names_lane) ? action : DAG_HALVE;
    }
    target->actions[DAG_HALF][type] = target->actions[DAG_JOIN][type] = DAG_LEGAL;
  }
}

void x64_set_actions(DagTarget *target) {
  for (const struct Row *row = rows; row < rows + COUNT_OF(rows); row++)
    for (const uint8_t *op = row->ops; *op && target->features & BIT(row->feature); op++)
      FOR_EACH_BIT (type, row->types) target->actions[*op][type] = row->action;
  for (unsigned op = 0; op < DAG_FIRST_TARGET_OP; op++) {
    if (!dag_op_has(op, DAG_OP_INTEGER | DAG_OP_FLOAT) || dag_op_has(op, DAG_OP_LANE_SHIFT)) continue;
    if (memcmp(direct_instructions[op], (uint16_t[TYPE_V32I8]){0}, sizeof *direct_instructions) == 0) continue;
    for (unsigned type = TYPE_F32; type < TYPE_V32I8; type++)
      if (x64_direct_instruction(target->features, (DagOp)op, (MachineType)type)) target->actions[op][type] = DAG_LEGAL;
  }
  target->shuffles_bytes = target->features & BIT(FEATURE_SSSE3);
  if (target->features & BIT(FEATURE_AVX)) set_long_actions(target);
}
