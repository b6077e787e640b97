/* The intrinsics whose names start with llvm.aarch64. */
#include "dag/node/make.h"
#include "target/a64/instructions.h"

// clang-format off
#define BOTH(name, signature, lanes, kind, op) \
  {"neon.s" name, signature, lanes, kind, A64_V_S##op}, {"neon.u" name, signature, lanes, kind, A64_V_U##op}
#define CONVERSION(letter, rounding) \
  {"neon.fcvt" letter "s", "IX", NEON_FLOATS, NEON_TO_SIGNED, rounding}, \
  {"neon.fcvt" letter "u", "IX", NEON_FLOATS, NEON_TO_UNSIGNED, rounding}
#define ACCESSES(name, access) \
  {"neon.ld" name, NULL, NEON_ANY, NEON_MEMORY, access}, {"neon.st" name, NULL, NEON_ANY, NEON_MEMORY, access}
#define STRUCTURES(count) \
  ACCESSES(count, NEON_INTERLEAVED), ACCESSES("1x" count, NEON_CONSECUTIVE), ACCESSES(count "lane", NEON_ONE_LANE), \
  {"neon.ld" count "r", NULL, NEON_ANY, NEON_MEMORY, NEON_EVERY_LANE}
#define LOOK_UPS(count) \
  {"neon.tbl" count, NULL, NEON_BYTES, NEON_LOOK_UP, A64_V_TBL}, {"neon.tbx" count, NULL, NEON_BYTES, NEON_LOOK_UP, A64_V_TBL}
#define CHECKSUMS(letter, size, signature) \
  {"crc32" letter, signature, 0, NEON_INSTRUCTION, A64_CRC32##size}, \
  {"crc32c" letter, signature, 0, NEON_INSTRUCTION, A64_CRC32C##size}

const NeonIntrinsic a64_intrinsics[] = {
  BOTH("hadd", "VVV", NEON_SHORT, NEON_INSTRUCTION, HADD),
  BOTH("rhadd", "VVV", NEON_SHORT, NEON_INSTRUCTION, RHADD),
  BOTH("hsub", "VVV", NEON_SHORT, NEON_INSTRUCTION, HSUB),
  BOTH("abd", "VVV", NEON_SHORT, NEON_INSTRUCTION, ABD),
  BOTH("shl", "VVV", NEON_INTEGERS, NEON_INSTRUCTION, SHL),
  BOTH("rshl", "VVV", NEON_INTEGERS, NEON_INSTRUCTION, RSHL),
  BOTH("qshl", "VVV", NEON_INTEGERS, NEON_INSTRUCTION, QSHL),
  BOTH("qrshl", "VVV", NEON_INTEGERS, NEON_INSTRUCTION, QRSHL),
  BOTH("maxp", "VVV", NEON_SHORT, NEON_PAIRWISE, MAXP),
  BOTH("minp", "VVV", NEON_SHORT, NEON_PAIRWISE, MINP),
  BOTH("addlp", "PV", NEON_SHORT, NEON_INSTRUCTION, ADDLP),
  BOTH("qxtn", "HW", NEON_SHORT, NEON_INSTRUCTION, QXTN),
  BOTH("qshrn", "HWc", NEON_SHORT, NEON_INSTRUCTION, QSHRN),
  BOTH("qrshrn", "HWc", NEON_SHORT, NEON_INSTRUCTION, QRSHRN),
  BOTH("dot", "DDVV", NEON_BYTES, NEON_ACCUMULATING, DOT),
  {"neon.addp", "VVV", NEON_INTEGERS, NEON_PAIRWISE, A64_V_ADDP},
  {"neon.sqdmulh", "VVV", NEON_MIDDLE, NEON_INSTRUCTION, A64_V_SQDMULH},
  {"neon.sqrdmulh", "VVV", NEON_MIDDLE, NEON_INSTRUCTION, A64_V_SQRDMULH},
  {"neon.sqdmull", "WHH", NEON_MIDDLE, NEON_INSTRUCTION, A64_V_SQDMULL},
  {"neon.pmul", "VVV", NEON_BYTES, NEON_INSTRUCTION, A64_V_PMUL},
  {"neon.pmull", "WHH", NEON_BYTES, NEON_INSTRUCTION, A64_V_PMULL},
  {"neon.cls", "VV", NEON_SHORT, NEON_INSTRUCTION, A64_V_CLS},
  {"neon.sqabs", "VV", NEON_INTEGERS, NEON_INSTRUCTION, A64_V_SQABS},
  {"neon.sqneg", "VV", NEON_INTEGERS, NEON_INSTRUCTION, A64_V_SQNEG},
  {"neon.sqshlu", "VVc", NEON_INTEGERS, NEON_INSTRUCTION, A64_V_SQSHLU},
  {"neon.sqxtun", "HW", NEON_SHORT, NEON_INSTRUCTION, A64_V_SQXTUN},
  {"neon.raddhn", "HWW", NEON_SHORT, NEON_INSTRUCTION, A64_V_RADDHN},
  {"neon.rsubhn", "HWW", NEON_SHORT, NEON_INSTRUCTION, A64_V_RSUBHN},
  {"neon.rshrn", "HWc", NEON_SHORT, NEON_INSTRUCTION, A64_V_RSHRN},
  {"neon.sqshrun", "HWc", NEON_SHORT, NEON_INSTRUCTION, A64_V_SQSHRUN},
  {"neon.sqrshrun", "HWc", NEON_SHORT, NEON_INSTRUCTION, A64_V_SQRSHRUN},
  {"neon.vsli", "VVVc", NEON_INTEGERS, NEON_INSERTION, DAG_SHL},
  {"neon.vsri", "VVVc", NEON_INTEGERS, NEON_INSERTION, DAG_LSHR},
  {"neon.smull", "WHH", NEON_SHORT, NEON_LONG_PRODUCT, DAG_SIGN_EXTEND},
  {"neon.umull", "WHH", NEON_SHORT, NEON_LONG_PRODUCT, DAG_ZERO_EXTEND},
  {"neon.sqadd", "XXX", NEON_INTEGERS, NEON_OPERATION, DAG_SADD_SAT},
  {"neon.uqadd", "XXX", NEON_INTEGERS, NEON_OPERATION, DAG_UADD_SAT},
  {"neon.sqsub", "XXX", NEON_INTEGERS, NEON_OPERATION, DAG_SSUB_SAT},
  {"neon.uqsub", "XXX", NEON_INTEGERS, NEON_OPERATION, DAG_USUB_SAT},
  {"neon.smax", "VVV", NEON_INTEGERS, NEON_OPERATION, DAG_SMAX},
  {"neon.umax", "VVV", NEON_INTEGERS, NEON_OPERATION, DAG_UMAX},
  {"neon.smin", "VVV", NEON_INTEGERS, NEON_OPERATION, DAG_SMIN},
  {"neon.umin", "VVV", NEON_INTEGERS, NEON_OPERATION, DAG_UMIN},
  {"neon.abs", "XX", NEON_INTEGERS, NEON_OPERATION, DAG_ABS},
  {"neon.saddv", "SV", NEON_INTEGERS, NEON_REDUCTION, DAG_ADD},
  {"neon.uaddv", "SV", NEON_INTEGERS, NEON_REDUCTION, DAG_ADD},
  {"neon.smaxv", "SV", NEON_SHORT, NEON_REDUCTION, DAG_SMAX},
  {"neon.umaxv", "SV", NEON_SHORT, NEON_REDUCTION, DAG_UMAX},
  {"neon.sminv", "SV", NEON_SHORT, NEON_REDUCTION, DAG_SMIN},
  {"neon.uminv", "SV", NEON_SHORT, NEON_REDUCTION, DAG_UMIN},
  {"neon.saddlv", "SV", NEON_SHORT, NEON_LONG_SUM, DAG_SIGN_EXTEND},
  {"neon.uaddlv", "SV", NEON_SHORT, NEON_LONG_SUM, DAG_ZERO_EXTEND},

  {"neon.fabd", "VVV", NEON_FLOATS, NEON_INSTRUCTION, A64_V_FABD},
  {"neon.fmulx", "VVV", NEON_FLOATS, NEON_INSTRUCTION, A64_V_FMULX},
  {"neon.frecpe", "VV", NEON_FLOATS, NEON_INSTRUCTION, A64_V_FRECPE},
  {"neon.frecps", "VVV", NEON_FLOATS, NEON_INSTRUCTION, A64_V_FRECPS},
  {"neon.frsqrte", "VV", NEON_FLOATS, NEON_INSTRUCTION, A64_V_FRSQRTE},
  {"neon.frsqrts", "VVV", NEON_FLOATS, NEON_INSTRUCTION, A64_V_FRSQRTS},
  {"neon.faddp", "VVV", NEON_FLOATS, NEON_PAIRWISE, A64_V_FADDP},
  {"neon.fmaxp", "VVV", NEON_FLOATS, NEON_PAIRWISE, A64_V_FMAXP},
  {"neon.fminp", "VVV", NEON_FLOATS, NEON_PAIRWISE, A64_V_FMINP},
  {"neon.fmax", "XXX", NEON_FLOATS, NEON_OPERATION, DAG_FMAXIMUM},
  {"neon.fmin", "XXX", NEON_FLOATS, NEON_OPERATION, DAG_FMINIMUM},
  {"neon.fmaxnm", "XXX", NEON_FLOATS, NEON_OPERATION, DAG_FMAXNUM},
  {"neon.fminnm", "XXX", NEON_FLOATS, NEON_OPERATION, DAG_FMINNUM},
  {"neon.faddv", "SV", NEON_FLOATS, NEON_REDUCTION, DAG_FADD},
  {"neon.fmaxv", "SV", NEON_FLOATS, NEON_REDUCTION, DAG_FMAXIMUM},
  {"neon.fminv", "SV", NEON_FLOATS, NEON_REDUCTION, DAG_FMINIMUM},
  {"neon.fmaxnmv", "SV", NEON_FLOATS, NEON_REDUCTION, DAG_FMAXNUM},
  {"neon.fminnmv", "SV", NEON_FLOATS, NEON_REDUCTION, DAG_FMINNUM},
  CONVERSION("z", 0), CONVERSION("n", DAG_ROUNDEVEN), CONVERSION("a", DAG_ROUND), CONVERSION("m", DAG_FLOOR),
  CONVERSION("p", DAG_CEIL),

  LOOK_UPS("1"), LOOK_UPS("2"), LOOK_UPS("3"), LOOK_UPS("4"),
  STRUCTURES("2"), STRUCTURES("3"), STRUCTURES("4"),

  CHECKSUMS("b", B, "www"), CHECKSUMS("h", H, "www"), CHECKSUMS("w", W, "www"), CHECKSUMS("x", X, "wwl"),
  {"crypto.aese", "QQQ", NEON_BYTES, NEON_ACCUMULATING, A64_V_AESE},
  {"crypto.aesd", "QQQ", NEON_BYTES, NEON_ACCUMULATING, A64_V_AESD},
  {"crypto.aesmc", "QQ", NEON_BYTES, NEON_INSTRUCTION, A64_V_AESMC},
  {"crypto.aesimc", "QQ", NEON_BYTES, NEON_INSTRUCTION, A64_V_AESIMC},
  {"crypto.sha256h", "QQQQ", BIT(TYPE_I32), NEON_ACCUMULATING, A64_V_SHA256H},
  {"crypto.sha256h2", "QQQQ", BIT(TYPE_I32), NEON_ACCUMULATING, A64_V_SHA256H2},
  {"crypto.sha256su0", "QQQ", BIT(TYPE_I32), NEON_ACCUMULATING, A64_V_SHA256SU0},
  {"crypto.sha256su1", "QQQQ", BIT(TYPE_I32), NEON_ACCUMULATING, A64_V_SHA256SU1},
};
// clang-format on

static bool build_system(Dag *dag, const NamedCall *call) {
  static const struct {
    const char *name;
    uint16_t opcode, limit;
  } known[] = {{"llvm.aarch64.dmb", A64_DMB, 16},
               {"llvm.aarch64.dsb", A64_DSB, 16},
               {"llvm.aarch64.isb", A64_ISB, 16},
               {"llvm.aarch64.hint", A64_HINT, 128}};
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    if (!string_equal(call->name, string_of(known[i].name))) continue;
    int64_t option;
    if (call->type->is_sized || call->count != 1 || call->arguments->count != 1 ||
        !dag_match_constant(dag, call->arguments->parts[0], &option) || (uint64_t)option >= known[i].limit)
      dag_reject(dag, "%s takes one constant below %u, and gives nothing", known[i].name, known[i].limit);
    dag_append(dag, (DagNode){.op = A64_NODE_SYSTEM, .flags = DAG_PINNED, .a = known[i].opcode, .b = (uint32_t)option},
               NULL, 0);
    return true;
  }
  return false;
}

bool a64_build_intrinsic(Dag *dag, const NamedCall *call, Value *result) {
  return build_system(dag, call) ||
         neon_build_intrinsic(dag, call, STRING("llvm.aarch64."), a64_intrinsics, COUNT_OF(a64_intrinsics), result);
}
