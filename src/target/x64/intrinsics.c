/* The llvm.x86 intrinsics: those of SSE to AVX2, FMA, AES, SHA and BMI, and a few of the system's. Most are one
 * instruction. */
#include "dag/intrinsic/named.h"
#include "target/x64/lower.h"

typedef enum Kind {
  PLAIN,         /* The instruction, with the operands in order and then the immediate. */
  ON_ITSELF,     /* Its one operand is both of the instruction's. */
  SWAPPED,       /* Its two operands are the other way round. */
  SHIFT,         /* By an integer, which may be too large. */
  FLAG,          /* Condition `detail`, after the instruction. */
  COMPARE_FIRST, /* IrPredicate `detail`, of the first lanes. */
  BLEND,         /* By the top bit of each lane of `detail` bytes. */
  SEARCH,        /* The instruction's result, or condition `detail`. */
  EFFECT,
  COUNTER,
  CARRY, /* DagOp `detail`, with a carry. */
  UNALIGNED_LOAD,
  STORE_BYTES,
  MASKED, /* DagOp `detail`. */
  GATHER,
} Kind;

/* A signature has the results, a colon and the arguments: v for any vector, b, w, i and l for integers of 8 to 64
 * bits, and # for a constant. Either name may be NULL; the second is that of the form for long vectors. */
typedef struct Intrinsic {
  const char *name, *long_name, *signature;
  uint8_t kind;
  uint16_t opcode;
  uint8_t detail;
} Intrinsic;

// clang-format off
#define UNARY(name, long_name, opcode) {name, long_name, "v:v", PLAIN, X64_##opcode, 0}
#define BINARY(name, long_name, opcode) {name, long_name, "v:vv", PLAIN, X64_##opcode, 0}
#define WITH_IMMEDIATE(name, long_name, opcode) {name, long_name, "v:vv#", PLAIN, X64_##opcode, 0}
#define TO_INTEGER(name, opcode) \
  {name, NULL, "i:v", PLAIN, X64_##opcode, 0}, {name "64", NULL, "l:v", PLAIN, X64_##opcode, 0}
#define SHIFTS(operation, width, opcode) \
  BINARY("sse2." operation "." width, "avx2." operation "." width, opcode##_BY), \
  {"sse2." operation "i." width, "avx2." operation "i." width, "v:vi", SHIFT, X64_##opcode, 0}
#define COMPARISON(name, predicate) \
  {"sse.comi" name ".ss", NULL, "i:vv", COMPARE_FIRST, X64_UCOMISS, predicate}, \
  {"sse.ucomi" name ".ss", NULL, "i:vv", COMPARE_FIRST, X64_UCOMISS, predicate}, \
  {"sse2.comi" name ".sd", NULL, "i:vv", COMPARE_FIRST, X64_UCOMISD, predicate}, \
  {"sse2.ucomi" name ".sd", NULL, "i:vv", COMPARE_FIRST, X64_UCOMISD, predicate}
#define SEARCHES(name, result, opcode, condition) \
  {"sse42.pcmpistr" name "128", NULL, result ":vv#", SEARCH, X64_PCMPISTR##opcode, condition}, \
  {"sse42.pcmpestr" name "128", NULL, result ":vivi#", SEARCH, X64_PCMPESTR##opcode, condition}
#define TESTS(stem, suffix, long_stem, long_suffix, opcode) \
  {stem "z" suffix, long_stem "z" long_suffix, "i:vv", FLAG, X64_##opcode, IF_EQUAL}, \
  {stem "c" suffix, long_stem "c" long_suffix, "i:vv", FLAG, X64_##opcode, IF_BELOW}, \
  {stem "nzc" suffix, long_stem "nzc" long_suffix, "i:vv", FLAG, X64_##opcode, IF_ABOVE}
#define BOTH(name, signature, kind, opcode, detail) {name, name ".256", signature, kind, X64_##opcode, detail}
#define MASKED_ACCESS(set, lane) \
  BOTH(set ".maskload." lane, "v:lv", MASKED, VMASKMOVPS, DAG_MASKED_LOAD), \
  BOTH(set ".maskstore." lane, ":lvv", MASKED, VMASKMOVPS, DAG_MASKED_STORE)
#define GATHERS(integers, floats, opcode) \
  BOTH("avx2.gather." integers, "v:vlvv#", GATHER, opcode, 0), BOTH("avx2.gather." floats, "v:vlvv#", GATHER, opcode, 0)
#define BITS(name, kind, opcode) \
  {name ".32", NULL, "i:ii", kind, X64_##opcode, 0}, {name ".64", NULL, "l:ll", kind, X64_##opcode, 0}

static const Intrinsic intrinsics[] = {
    WITH_IMMEDIATE("sse.cmp.ps", "avx.cmp.ps.256", CMPPS), WITH_IMMEDIATE("sse.cmp.ss", NULL, CMPSS),
    WITH_IMMEDIATE("sse2.cmp.pd", "avx.cmp.pd.256", CMPPD), WITH_IMMEDIATE("sse2.cmp.sd", NULL, CMPSD),
    COMPARISON("eq", IR_FOEQ), COMPARISON("neq", IR_FUNE), COMPARISON("lt", IR_FOLT), COMPARISON("le", IR_FOLE),
    COMPARISON("gt", IR_FOGT), COMPARISON("ge", IR_FOGE),
    BINARY("sse.min.ps", "avx.min.ps.256", MINPS), BINARY("sse.min.ss", NULL, MINSS),
    BINARY("sse.max.ps", "avx.max.ps.256", MAXPS), BINARY("sse.max.ss", NULL, MAXSS),
    BINARY("sse2.min.pd", "avx.min.pd.256", MINPD), BINARY("sse2.min.sd", NULL, MINSD),
    BINARY("sse2.max.pd", "avx.max.pd.256", MAXPD), BINARY("sse2.max.sd", NULL, MAXSD),
    UNARY("sse.rcp.ps", "avx.rcp.ps.256", RCPPS), {"sse.rcp.ss", NULL, "v:v", ON_ITSELF, X64_RCPSS, 0},
    UNARY("sse.rsqrt.ps", "avx.rsqrt.ps.256", RSQRTPS), {"sse.rsqrt.ss", NULL, "v:v", ON_ITSELF, X64_RSQRTSS, 0},
    TO_INTEGER("sse.cvtss2si", CVTSS2SI), TO_INTEGER("sse.cvttss2si", CVTTSS2SI),
    TO_INTEGER("sse2.cvtsd2si", CVTSD2SI), TO_INTEGER("sse2.cvttsd2si", CVTTSD2SI),
    UNARY("sse2.cvtpd2dq", "avx.cvt.pd2dq.256", CVTPD2DQ), UNARY("sse2.cvttpd2dq", "avx.cvtt.pd2dq.256", CVTTPD2DQ),
    UNARY("sse2.cvtpd2ps", "avx.cvt.pd2.ps.256", CVTPD2PS),
    UNARY("sse2.cvtps2dq", "avx.cvt.ps2dq.256", CVTPS2DQ), UNARY("sse2.cvttps2dq", "avx.cvtt.ps2dq.256", CVTTPS2DQ),
    BINARY("sse2.cvtsd2ss", NULL, CVTSD2SS),
    {"sse.movmsk.ps", "avx.movmsk.ps.256", "i:v", PLAIN, X64_MOVMSKPS, 0},
    {"sse2.movmsk.pd", "avx.movmsk.pd.256", "i:v", PLAIN, X64_MOVMSKPD, 0},
    {"sse2.pmovmskb.128", "avx2.pmovmskb", "i:v", PLAIN, X64_PMOVMSKB, 0},
    BINARY("sse2.packssdw.128", "avx2.packssdw", PACKSSDW), BINARY("sse2.packsswb.128", "avx2.packsswb", PACKSSWB),
    BINARY("sse2.packuswb.128", "avx2.packuswb", PACKUSWB), BINARY("sse41.packusdw", "avx2.packusdw", PACKUSDW),
    BINARY("sse2.pavg.b", "avx2.pavg.b", PAVGB), BINARY("sse2.pavg.w", "avx2.pavg.w", PAVGW),
    BINARY("sse2.pmulh.w", "avx2.pmulh.w", PMULHW), BINARY("sse2.pmulhu.w", "avx2.pmulhu.w", PMULHUW),
    BINARY("sse2.pmadd.wd", "avx2.pmadd.wd", PMADDWD), BINARY("sse2.psad.bw", "avx2.psad.bw", PSADBW),
    SHIFTS("psll", "w", PSLLW), SHIFTS("psll", "d", PSLLD), SHIFTS("psll", "q", PSLLQ),
    SHIFTS("psrl", "w", PSRLW), SHIFTS("psrl", "d", PSRLD), SHIFTS("psrl", "q", PSRLQ),
    SHIFTS("psra", "w", PSRAW), SHIFTS("psra", "d", PSRAD),

    BINARY("sse3.addsub.ps", "avx.addsub.ps.256", ADDSUBPS), BINARY("sse3.addsub.pd", "avx.addsub.pd.256", ADDSUBPD),
    BINARY("sse3.hadd.ps", "avx.hadd.ps.256", HADDPS), BINARY("sse3.hadd.pd", "avx.hadd.pd.256", HADDPD),
    BINARY("sse3.hsub.ps", "avx.hsub.ps.256", HSUBPS), BINARY("sse3.hsub.pd", "avx.hsub.pd.256", HSUBPD),
    {"sse2.maskmov.dqu", NULL, ":vvl", STORE_BYTES, X64_MASKMOVDQU, 0},
    {"sse3.ldu.dq", "avx.ldu.dq.256", "v:l", UNALIGNED_LOAD, X64_MOVUPS, 0},
    BINARY("ssse3.phadd.w.128", "avx2.phadd.w", PHADDW), BINARY("ssse3.phsub.w.128", "avx2.phsub.w", PHSUBW),
    BINARY("ssse3.phadd.d.128", "avx2.phadd.d", PHADDD), BINARY("ssse3.phsub.d.128", "avx2.phsub.d", PHSUBD),
    BINARY("ssse3.phadd.sw.128", "avx2.phadd.sw", PHADDSW), BINARY("ssse3.phsub.sw.128", "avx2.phsub.sw", PHSUBSW),
    BINARY("ssse3.psign.b.128", "avx2.psign.b", PSIGNB), BINARY("ssse3.psign.w.128", "avx2.psign.w", PSIGNW),
    BINARY("ssse3.psign.d.128", "avx2.psign.d", PSIGND), BINARY("ssse3.pshuf.b.128", "avx2.pshuf.b", PSHUFB),
    BINARY("ssse3.pmadd.ub.sw.128", "avx2.pmadd.ub.sw", PMADDUBSW),
    BINARY("ssse3.pmul.hr.sw.128", "avx2.pmul.hr.sw", PMULHRSW),

    {"sse41.pblendvb", "avx2.pblendvb", "v:vvv", BLEND, X64_PBLENDW, 1},
    {"sse41.blendvps", "avx.blendv.ps.256", "v:vvv", BLEND, X64_PBLENDW, 4},
    {"sse41.blendvpd", "avx.blendv.pd.256", "v:vvv", BLEND, X64_PBLENDW, 8},
    WITH_IMMEDIATE("sse41.dpps", "avx.dp.ps.256", DPPS), WITH_IMMEDIATE("sse41.dppd", NULL, DPPD),
    WITH_IMMEDIATE("sse41.mpsadbw", "avx2.mpsadbw", MPSADBW),
    WITH_IMMEDIATE("sse41.insertps", NULL, INSERTPS), UNARY("sse41.phminposuw", NULL, PHMINPOSUW),
    WITH_IMMEDIATE("sse41.round.ss", NULL, ROUNDSS), WITH_IMMEDIATE("sse41.round.sd", NULL, ROUNDSD),
    {"sse41.round.ps", "avx.round.ps.256", "v:v#", PLAIN, X64_ROUNDPS, 0},
    {"sse41.round.pd", "avx.round.pd.256", "v:v#", PLAIN, X64_ROUNDPD, 0},
    TESTS("sse41.ptest", "", "avx.ptest", ".256", PTEST),
    SEARCHES("m", "v", M, X64_ALWAYS), SEARCHES("i", "i", I, X64_ALWAYS), SEARCHES("ia", "i", I, IF_ABOVE),
    SEARCHES("ic", "i", I, IF_BELOW), SEARCHES("io", "i", I, IF_OVERFLOW), SEARCHES("is", "i", I, IF_SIGN),
    SEARCHES("iz", "i", I, IF_EQUAL),
    {"sse42.crc32.32.8", NULL, "i:ib", PLAIN, X64_CRC32B, 0}, {"sse42.crc32.32.16", NULL, "i:iw", PLAIN, X64_CRC32, 0},
    {"sse42.crc32.32.32", NULL, "i:ii", PLAIN, X64_CRC32, 0}, {"sse42.crc32.64.64", NULL, "l:ll", PLAIN, X64_CRC32, 0},

    TESTS("avx.vtest", ".ps", "avx.vtest", ".ps.256", VTESTPS),
    TESTS("avx.vtest", ".pd", "avx.vtest", ".pd.256", VTESTPD),
    BOTH("avx.vpermilvar.ps", "v:vv", PLAIN, VPERMILPS, 0), BOTH("avx.vpermilvar.pd", "v:vv", PLAIN, VPERMILPD, 0),
    MASKED_ACCESS("avx", "ps"), MASKED_ACCESS("avx", "pd"), MASKED_ACCESS("avx2", "d"), MASKED_ACCESS("avx2", "q"),
    {NULL, "avx2.permd", "v:vv", SWAPPED, X64_VPERMD, 0}, {NULL, "avx2.permps", "v:vv", SWAPPED, X64_VPERMD, 0},
    BOTH("avx2.psllv.d", "v:vv", PLAIN, VPSLLVD, 0), BOTH("avx2.psllv.q", "v:vv", PLAIN, VPSLLVQ, 0),
    BOTH("avx2.psrlv.d", "v:vv", PLAIN, VPSRLVD, 0), BOTH("avx2.psrlv.q", "v:vv", PLAIN, VPSRLVQ, 0),
    BOTH("avx2.psrav.d", "v:vv", PLAIN, VPSRAVD, 0),
    GATHERS("d.d", "d.ps", VPGATHERDD), GATHERS("d.q", "d.pd", VPGATHERDQ),
    GATHERS("q.d", "q.ps", VPGATHERQD), GATHERS("q.q", "q.pd", VPGATHERQQ),
    BOTH("fma.vfmaddsub.ps", "v:vvv", PLAIN, VFMADDSUB213PS, 0),
    BOTH("fma.vfmaddsub.pd", "v:vvv", PLAIN, VFMADDSUB213PD, 0),
    {"vcvtps2ph.128", "vcvtps2ph.256", "v:v#", PLAIN, X64_VCVTPS2PH, 0},

    WITH_IMMEDIATE("sha1rnds4", NULL, SHA1RNDS4), BINARY("sha1nexte", NULL, SHA1NEXTE),
    BINARY("sha1msg1", NULL, SHA1MSG1), BINARY("sha1msg2", NULL, SHA1MSG2), BINARY("sha256msg1", NULL, SHA256MSG1),
    BINARY("sha256msg2", NULL, SHA256MSG2), {"sha256rnds2", NULL, "v:vvv", PLAIN, X64_SHA256RNDS2, 0},
    BINARY("aesni.aesenc", "aesni.aesenc.256", AESENC), BINARY("aesni.aesenclast", "aesni.aesenclast.256", AESENCLAST),
    UNARY("aesni.aesimc", NULL, AESIMC),
    BINARY("aesni.aesdec", "aesni.aesdec.256", AESDEC), BINARY("aesni.aesdeclast", "aesni.aesdeclast.256", AESDECLAST),
    {"aesni.aeskeygenassist", NULL, "v:v#", PLAIN, X64_AESKEYGENASSIST, 0},
    WITH_IMMEDIATE("pclmulqdq", "pclmulqdq.256", PCLMULQDQ),
    BITS("bmi.bextr", SWAPPED, BEXTR), BITS("bmi.bzhi", SWAPPED, BZHI),
    BITS("bmi.pdep", PLAIN, PDEP), BITS("bmi.pext", PLAIN, PEXT),
    {"addcarry.32", NULL, "bi:bii", CARRY, X64_ADC, DAG_UADD_OVERFLOW},
    {"addcarry.64", NULL, "bl:bll", CARRY, X64_ADC, DAG_UADD_OVERFLOW},
    {"subborrow.32", NULL, "bi:bii", CARRY, X64_SBB, DAG_USUB_OVERFLOW},
    {"subborrow.64", NULL, "bl:bll", CARRY, X64_SBB, DAG_USUB_OVERFLOW},

    {"sse.sfence", NULL, ":", EFFECT, X64_SFENCE, 0}, {"sse2.lfence", NULL, ":", EFFECT, X64_LFENCE, 0},
    {"sse2.mfence", NULL, ":", EFFECT, X64_MFENCE, 0}, {"sse2.pause", NULL, ":", EFFECT, X64_PAUSE, 0},
    {"sse.ldmxcsr", NULL, ":l", EFFECT, X64_LDMXCSR, 0}, {"sse.stmxcsr", NULL, ":l", EFFECT, X64_STMXCSR, 0},
    {"sse2.clflush", NULL, ":l", EFFECT, X64_CLFLUSH, 0}, {"avx.vzeroupper", NULL, ":", EFFECT, X64_VZEROUPPER, 0},
    {"avx.vzeroall", NULL, ":", EFFECT, X64_VZEROALL, 0}, {"mmx.emms", NULL, ":", EFFECT, X64_EMMS, 0},
    {"xgetbv", NULL, "l:i", COUNTER, X64_XGETBV, 0}, {"rdtsc", NULL, "l:", COUNTER, X64_RDTSC, 0},
};
// clang-format on

enum { MOST_ARGUMENTS = 5 };

static bool fits(char letter, MachineType type) {
  if (letter == 'v') return type_is_vector(type);
  return type_is_integer(type) && (letter == '#' || letter == "bwil"[type - TYPE_I8]);
}

static bool has_signature(const Dag *dag, const char *signature, bool is_long, const DagValue *arguments,
                          unsigned count, const MachineType *result_types) {
  bool has_long = false;
  for (; *signature != ':'; signature++) {
    has_long |= type_is_long(*result_types);
    if (!fits(*signature, *result_types++)) return false;
  }
  if (*result_types != TYPE_VOID || strlen(++signature) != count) return false;
  for (unsigned i = 0; i < count; i++) {
    has_long |= type_is_long(dag_type(dag, arguments[i]));
    if (!fits(signature[i], dag_type(dag, arguments[i]))) return false;
    if (signature[i] == '#' && dag_op(dag, arguments[i]) != DAG_CONSTANT) return false;
  }
  return has_long == is_long;
}

static DagValue widen(Dag *dag, DagValue value, MachineType type) {
  return dag_resize(dag, value, type, DAG_ZERO_EXTEND);
}

static DagValue lower_plain(Dag *dag, const Intrinsic *intrinsic, MachineType type, const DagValue *arguments) {
  const char *letters = strchr(intrinsic->signature, ':') + 1;
  size_t count = strcspn(letters, "#");
  unsigned immediate = letters[count] ? (unsigned)dag_integer(dag_node(dag, arguments[count])) : 0;
  X64Opcode opcode = (X64Opcode)intrinsic->opcode;
  if (count == 1) return x64_unary(dag, opcode, type, arguments[0], immediate);
  if (count == 3) return x64_ternary(dag, opcode, type, arguments[0], arguments[1], arguments[2]);
  return x64_binary_immediate(dag, opcode, type, arguments[0], arguments[1], immediate);
}

static DagValue lower_shift(Dag *dag, X64Opcode opcode, MachineType type, const DagValue *arguments) {
  int64_t count;
  if (dag_match_constant(dag, arguments[1], &count))
    return x64_unary(dag, opcode, type, arguments[0], MIN((uint32_t)count, UINT8_MAX));
  return x64_binary(dag, opcode + X64_BY_REGISTER, type, arguments[0],
                    x64_unary(dag, X64_MOVD, TYPE_V4I32, arguments[1], 0));
}

static DagValue lower_compare_first(Dag *dag, const Intrinsic *intrinsic, const DagValue *arguments) {
  MachineType type = intrinsic->opcode == X64_UCOMISS ? TYPE_F32 : TYPE_F64;
  DagValue a = dag_unary(dag, DAG_REINTERPRET, type, arguments[0]),
           b = dag_unary(dag, DAG_REINTERPRET, type, arguments[1]);
  return widen(dag, dag_compare(dag, (IrPredicate)intrinsic->detail, a, b), TYPE_I32);
}

static DagValue lower_blend(Dag *dag, unsigned lane_size, MachineType type, const DagValue *arguments) {
  X64Opcode by_signs = lane_size == 1 ? X64_VPBLENDVB : lane_size == 4 ? X64_VBLENDVPS : X64_VBLENDVPD;
  if (x64_has(dag, FEATURE_AVX)) return x64_ternary(dag, by_signs, type, arguments[0], arguments[1], arguments[2]);
  DagValue zero = dag_constant(dag, TYPE_V4I32, 0);
  DagValue mask = x64_binary(dag, lane_size == 1 ? X64_PCMPGTB : X64_PCMPGTD, type, zero, arguments[2]);
  if (lane_size == 8) mask = x64_unary(dag, X64_PSHUFD, type, mask, 0xf5);
  return x64_blend(dag, type, mask, arguments[1], arguments[0]);
}

static DagValue lower_search(Dag *dag, const Intrinsic *intrinsic, MachineType type, const DagValue *arguments) {
  uint32_t count = intrinsic->opcode == X64_PCMPESTRM || intrinsic->opcode == X64_PCMPESTRI ? 4 : 2;
  DagNode node = {.op = X64_NODE_SEARCH_STRING, .type = type, .flags = DAG_LISTED, .b = count};
  node.detail = (uint8_t)dag_integer(dag_node(dag, arguments[count]));
  node.a = dag_list(dag, arguments, count);
  node.c = intrinsic->opcode | (uint32_t)intrinsic->detail << 16;
  DagValue search = dag_append(dag, node, (MachineType[]){TYPE_I8}, 1);
  return intrinsic->detail == X64_ALWAYS ? search : widen(dag, search + 1, TYPE_I32);
}

static DagValue lower_counter(Dag *dag, X64Opcode opcode, DagValue number) {
  DagNode node = {.op = X64_NODE_READ_COUNTER, .type = TYPE_I64, .flags = DAG_PINNED, .c = opcode};
  node.a = number ? number : dag_undef(dag, TYPE_I32);
  DagValue low = dag_append(dag, node, (MachineType[]){TYPE_I64}, 1);
  return dag_binary(dag, DAG_OR, low, dag_binary_constant(dag, DAG_SHL, low + 1, 32));
}

static DagValue lower_carry(Dag *dag, DagOp op, const DagValue *arguments, DagValue *sum) {
  DagValue carry = dag_compare(dag, IR_NE, arguments[0], dag_constant(dag, TYPE_I8, 0)), results[2];
  DagNode node = {.op = op, .type = dag_type(dag, arguments[1]), .a = arguments[1], .b = arguments[2]};
  if (dag_known_zeros(dag, carry) == UINT8_MAX) {
    dag_make_results(dag, node, results);
  } else {
    results[0] = x64_with_carry(dag, op, node.a, node.b, carry);
    results[1] = results[0] + 1;
  }
  *sum = results[0];
  return results[1];
}

static DagValue lower_masked(Dag *dag, DagOp op, MachineType type, const DagValue *arguments) {
  /* The instruction goes by the top bit of each lane, as the intrinsic does, so any mask will serve as truth values. */
  DagNode load = {.op = op, .type = type, .a = arguments[0], .b = arguments[1]};
  DagNode store = {.op = op, .operands = {arguments[2], arguments[1], arguments[0]}};
  return x64_keep(dag, op == DAG_MASKED_LOAD ? &load : &store);
}

static DagValue lower_gather(Dag *dag, X64Opcode opcode, MachineType type, const DagValue *arguments) {
  uint64_t scale = (uint64_t)dag_integer(dag_node(dag, arguments[4]));
  if (!is_power_of_two(scale) || scale > 8) dag_reject(dag, "the scale of a gather must be 1, 2, 4 or 8");
  DagNode node = {.op = X64_NODE_GATHER, .type = type, .flags = DAG_LISTED | DAG_READS, .b = 4, .c = opcode};
  node.detail = (uint8_t)lowest_bit(scale);
  node.a = dag_list(dag, arguments, 4);
  return x64_keep(dag, &node);
}

/* Returns the first result, if there is one. */
static DagValue lower(Dag *dag, const Intrinsic *intrinsic, MachineType type, const DagValue *arguments,
                      DagValue results[]) {
  X64Opcode opcode = (X64Opcode)intrinsic->opcode;
  DagValue a = arguments[0], b = arguments[1];
  switch ((Kind)intrinsic->kind) {
  case PLAIN: return lower_plain(dag, intrinsic, type, arguments);
  case ON_ITSELF: return x64_binary(dag, opcode, type, a, a);
  case SWAPPED: return x64_binary(dag, opcode, type, b, a);
  case SHIFT: return lower_shift(dag, opcode, type, arguments);
  case FLAG: {
    DagNode node = {.op = X64_NODE_FLAG_OF, .type = TYPE_I8, .detail = intrinsic->detail, .a = a, .b = b, .c = opcode};
    DagValue truth = x64_keep(dag, &node);
    dag_assume_extended(dag, truth, 1, DAG_ZERO_EXTEND);
    return widen(dag, truth, type);
  }
  case COMPARE_FIRST: return lower_compare_first(dag, intrinsic, arguments);
  case BLEND: return lower_blend(dag, intrinsic->detail, type, arguments);
  case SEARCH: return lower_search(dag, intrinsic, type, arguments);
  case EFFECT:
    return x64_keep(
        dag, &(DagNode){.op = a ? X64_NODE_TO_MEMORY : X64_NODE_NULLARY, .flags = DAG_PINNED, .a = a, .c = opcode});
  case COUNTER: return lower_counter(dag, opcode, a);
  case CARRY: return lower_carry(dag, (DagOp)intrinsic->detail, arguments, &results[1]);
  case STORE_BYTES:
    return x64_keep(dag,
                    &(DagNode){.op = X64_NODE_STORE_BYTES, .flags = DAG_PINNED, .a = a, .b = b, .c = arguments[2]});
  case MASKED: return lower_masked(dag, (DagOp)intrinsic->detail, type, arguments);
  case GATHER: return lower_gather(dag, opcode, type, arguments);
  default: return dag_load(dag, type, a, 0);
  }
}

static bool is_named(String name, const char *candidate) {
  return candidate && string_equal(name, string_of(candidate));
}

static bool lower_parts(Dag *dag, String name, const DagValue *arguments, unsigned argument_count,
                        const MachineType *result_types, DagValue results[]) {
  String prefix = STRING("llvm.x86.");
  if (string_equal(name, STRING("llvm.readcyclecounter"))) name = STRING("llvm.x86.rdtsc");
  if (!string_starts_with(name, prefix)) return false;
  String rest = {name.bytes + prefix.length, name.length - prefix.length};
  for (const Intrinsic *intrinsic = intrinsics; intrinsic < intrinsics + COUNT_OF(intrinsics); intrinsic++) {
    bool is_long = is_named(rest, intrinsic->long_name);
    if (!is_long && !is_named(rest, intrinsic->name)) continue;
    X64Feature of_length = string_starts_with(rest, STRING("avx2.")) ? FEATURE_AVX2
                           : is_long                                 ? FEATURE_AVX
                                                                     : FEATURE_BASE;
    if (!x64_has(dag, (X64Feature)x64_descriptions[intrinsic->opcode].feature) || !x64_has(dag, of_length))
      dag_reject(dag, "%.*s needs a target feature that this function does not have", STRING_ARGS(name));
    if (!has_signature(dag, intrinsic->signature, is_long, arguments, argument_count, result_types))
      dag_reject(dag, "%.*s is called with the wrong type, or without a constant", STRING_ARGS(name));
    DagValue padded[MOST_ARGUMENTS] = {0};
    for (unsigned i = 0; i < argument_count; i++) padded[i] = arguments[i];
    DagValue first = lower(dag, intrinsic, result_types[0], padded, results);
    if (result_types[0] != TYPE_VOID) results[0] = first;
    return true;
  }
  return false;
}

/* The signatures speak of machine types, so the arguments and the result are taken apart. */
bool x64_build_intrinsic(Dag *dag, const NamedCall *call, Value *result) {
  VEC(DagValue) parts = {0};
  for (const Value *argument = call->arguments; argument < call->arguments + call->count; argument++)
    for (uint32_t i = 0; i < argument->count; i++) VEC_PUSH(dag->arena, &parts, argument->parts[i]);
  Value like = value_undef(dag, call->type);
  MachineType *types = ARENA_ZEROED(dag->arena, MachineType, like.count + 1);
  for (uint32_t i = 0; i < like.count; i++) types[i] = dag_type(dag, like.parts[i]);
  *result = value_new(dag, call->type, like.count);
  return lower_parts(dag, call->name, parts.items, parts.count, types, result->parts);
}
