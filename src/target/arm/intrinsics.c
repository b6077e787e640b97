/* The intrinsics whose names start with llvm.arm. */
#include "dag/node/make.h"
#include "target/arm/instructions.h"

// clang-format off
#define BOTH(name, signature, lanes, kind, op) \
  {name "s", signature, lanes, kind, ARM_##op##_SIGNED}, {name "u", signature, lanes, kind, ARM_##op##_UNSIGNED}
#define ACCESSES(name, access) \
  {"vld" name, NULL, NEON_ANY, NEON_MEMORY, access}, {"vst" name, NULL, NEON_ANY, NEON_MEMORY, access}
#define STRUCTURES(count) \
  ACCESSES(count, NEON_INTERLEAVED), ACCESSES("1x" count, NEON_CONSECUTIVE), ACCESSES(count "lane", NEON_ONE_LANE), \
  {"vld" count "dup", NULL, NEON_ANY, NEON_MEMORY, NEON_EVERY_LANE}
#define LOOK_UPS(count) \
  {"vtbl" count, NULL, NEON_BYTES, NEON_LOOK_UP, ARM_VTBL}, {"vtbx" count, NULL, NEON_BYTES, NEON_LOOK_UP, ARM_VTBL}

const NeonIntrinsic arm_intrinsics[] = {
  BOTH("vhadd", "VVV", NEON_SHORT, NEON_INSTRUCTION, VHADD),
  BOTH("vrhadd", "VVV", NEON_SHORT, NEON_INSTRUCTION, VRHADD),
  BOTH("vhsub", "VVV", NEON_SHORT, NEON_INSTRUCTION, VHSUB),
  BOTH("vabd", "VVV", NEON_SHORT, NEON_INSTRUCTION, VABD),
  BOTH("vmax", "VVV", NEON_SHORT, NEON_INSTRUCTION, VMAX),
  BOTH("vmin", "VVV", NEON_SHORT, NEON_INSTRUCTION, VMIN),
  BOTH("vshift", "VVV", NEON_INTEGERS, NEON_INSTRUCTION, VSHL),
  BOTH("vrshift", "VVV", NEON_INTEGERS, NEON_INSTRUCTION, VRSHL),
  BOTH("vqshift", "VVV", NEON_INTEGERS, NEON_INSTRUCTION, VQSHL),
  BOTH("vqrshift", "VVV", NEON_INTEGERS, NEON_INSTRUCTION, VQRSHL),
  BOTH("vpmax", "HHH", NEON_SHORT, NEON_INSTRUCTION, VPMAX),
  BOTH("vpmin", "HHH", NEON_SHORT, NEON_INSTRUCTION, VPMIN),
  BOTH("vpaddl", "PV", NEON_SHORT, NEON_INSTRUCTION, VPADDL),
  BOTH("vpadal", "PPV", NEON_SHORT, NEON_ACCUMULATING, VPADAL),
  BOTH("vqmovn", "HW", NEON_SHORT, NEON_INSTRUCTION, VQMOVN),
  BOTH("vqshiftn", "HWc", NEON_SHORT, NEON_INSTRUCTION, VQSHRN),
  BOTH("vqrshiftn", "HWc", NEON_SHORT, NEON_INSTRUCTION, VQRSHRN),
  {"vbsl", "VVVV", NEON_ANY, NEON_ACCUMULATING, ARM_VBSL},
  {"vpadd", "HHH", NEON_SHORT, NEON_INSTRUCTION, ARM_VPADD_I},
  {"vqdmulh", "VVV", NEON_MIDDLE, NEON_INSTRUCTION, ARM_VQDMULH},
  {"vqrdmulh", "VVV", NEON_MIDDLE, NEON_INSTRUCTION, ARM_VQRDMULH},
  {"vqdmull", "WHH", NEON_MIDDLE, NEON_INSTRUCTION, ARM_VQDMULL},
  {"vmulp", "VVV", NEON_BYTES, NEON_INSTRUCTION, ARM_VMUL_P},
  {"vmullp", "WHH", NEON_BYTES, NEON_INSTRUCTION, ARM_VMULL_P},
  {"vcls", "VV", NEON_SHORT, NEON_INSTRUCTION, ARM_VCLS},
  {"vqabs", "VV", NEON_SHORT, NEON_INSTRUCTION, ARM_VQABS},
  {"vqneg", "VV", NEON_SHORT, NEON_INSTRUCTION, ARM_VQNEG},
  {"vqshiftsu", "VVc", NEON_INTEGERS, NEON_INSTRUCTION, ARM_VQSHLU},
  {"vqmovnsu", "HW", NEON_SHORT, NEON_INSTRUCTION, ARM_VQMOVUN},
  {"vraddhn", "HWW", NEON_SHORT, NEON_INSTRUCTION, ARM_VRADDHN},
  {"vrsubhn", "HWW", NEON_SHORT, NEON_INSTRUCTION, ARM_VRSUBHN},
  {"vrshiftn", "HWc", NEON_SHORT, NEON_INSTRUCTION, ARM_VRSHRN},
  {"vqshiftnsu", "HWc", NEON_SHORT, NEON_INSTRUCTION, ARM_VQSHRUN},
  {"vqrshiftnsu", "HWc", NEON_SHORT, NEON_INSTRUCTION, ARM_VQRSHRUN},
  {"vshiftins", "VVVc", NEON_INTEGERS, NEON_INSERTION, DAG_SHL},
  BOTH("vmull", "WHH", BIT(TYPE_I32), NEON_INSTRUCTION, VMULL),
  {"vmulls", "WHH", NEON_SHORT, NEON_LONG_PRODUCT, DAG_SIGN_EXTEND},
  {"vmullu", "WHH", NEON_SHORT, NEON_LONG_PRODUCT, DAG_ZERO_EXTEND},
  {"vabs", "VV", NEON_SHORT, NEON_OPERATION, DAG_ABS},

  {"vabds", "VVV", NEON_SINGLES, NEON_INSTRUCTION, ARM_VABD_F},
  {"vmaxs", "VVV", NEON_SINGLES, NEON_INSTRUCTION, ARM_VMAX_F},
  {"vmins", "VVV", NEON_SINGLES, NEON_INSTRUCTION, ARM_VMIN_F},
  {"vpadd", "HHH", NEON_SINGLES, NEON_INSTRUCTION, ARM_VPADD_F},
  {"vpmaxs", "HHH", NEON_SINGLES, NEON_INSTRUCTION, ARM_VPMAX_F},
  {"vpmins", "HHH", NEON_SINGLES, NEON_INSTRUCTION, ARM_VPMIN_F},
  {"vrecpe", "VV", NEON_SINGLES, NEON_INSTRUCTION, ARM_VRECPE},
  {"vrecps", "VVV", NEON_SINGLES, NEON_INSTRUCTION, ARM_VRECPS},
  {"vrsqrte", "VV", NEON_SINGLES, NEON_INSTRUCTION, ARM_VRSQRTE},
  {"vrsqrts", "VVV", NEON_SINGLES, NEON_INSTRUCTION, ARM_VRSQRTS},

  LOOK_UPS("1"), LOOK_UPS("2"), LOOK_UPS("3"), LOOK_UPS("4"),
  ACCESSES("1", NEON_CONSECUTIVE), STRUCTURES("2"), STRUCTURES("3"), STRUCTURES("4"),
};
// clang-format on

/* A barrier of any kind becomes the strongest. */
static bool build_bare(Dag *dag, const NamedCall *call) {
  static const struct {
    const char *name;
    ArmOp op;
  } bare[] = {{"llvm.arm.hint", ARM_NOP},
              {"llvm.arm.dmb", ARM_DMB_SYSTEM},
              {"llvm.arm.dsb", ARM_DSB},
              {"llvm.arm.isb", ARM_ISB}};
  int64_t option;
  if (call->type->is_sized || call->count != 1 || call->arguments->count != 1 ||
      !dag_match_constant(dag, call->arguments->parts[0], &option))
    return false;
  for (size_t i = 0; i < COUNT_OF(bare); i++) {
    if (!string_equal(call->name, string_of(bare[i].name))) continue;
    bool is_hint = bare[i].op == ARM_NOP;
    if (is_hint && (uint64_t)option > ARM_SEV - ARM_NOP) return false;
    dag_make(dag,
             (DagNode){.op = ARM_NODE_BARE, .flags = DAG_PINNED, .a = bare[i].op + (is_hint ? (uint32_t)option : 0)});
    return true;
  }
  return false;
}

bool arm_build_intrinsic(Dag *dag, const NamedCall *call, Value *result) {
  return build_bare(dag, call) ||
         (dag->target->features & ARM_HAS_NEON &&
          neon_build_intrinsic(dag, call, STRING("llvm.arm.neon."), arm_intrinsics, COUNT_OF(arm_intrinsics), result));
}
