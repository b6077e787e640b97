/* ARMv7-A with hard float: what the target's files share.
 *
 * ARM's float registers overlap, and allocation wants none that do. So d0-d15 hold floats and doubles, one each,
 * and q8-q15 hold vectors. No register is kept back as scratch: the rare sequence that needs one borrows it. */
#ifndef BELAY_TARGET_ARM_ARM_H
#define BELAY_TARGET_ARM_ARM_H

#include "target/architecture.h"
#include "target/neon/neon.h"

enum {
  ARM_R0 = 0,
  ARM_R1,
  ARM_R2,
  ARM_R3,
  ARM_R4,
  ARM_R6 = 6,
  ARM_R8 = 8,
  ARM_R9,
  ARM_R10,
  ARM_FP,
  ARM_IP,
  ARM_SP,
  ARM_LR,
  ARM_PC,
  ARM_D0,
  ARM_D8 = ARM_D0 + 8,
  ARM_Q8 = ARM_D0 + 16,
  ARM_REGISTER_COUNT = ARM_Q8 + 8,
};

#define ARM_CORE_REGISTERS (low_bits(16) & ~(BIT(ARM_SP) | BIT(ARM_PC)))
#define ARM_DOUBLE_REGISTERS (low_bits(16) << ARM_D0)
#define ARM_QUAD_REGISTERS (low_bits(8) << ARM_Q8)
#define ARM_PRESERVED (low_bits(8) << ARM_R4 | low_bits(8) << ARM_D8)

typedef enum ArmFeature {
  ARM_HAS_VFP = 1 << 0, /* With doubles. */
  ARM_HAS_NEON = 1 << 1,
  ARM_HAS_VFP4 = 1 << 2,
  ARM_HAS_DIVIDE = 1 << 3,
  ARM_RESERVES_R9 = 1 << 4,
  ARM_WANTS_SOFT_FLOAT = 1 << 5,
  ARM_WANTS_STRICT_ALIGNMENT = 1 << 6,
  ARM_HEEDS_ALIGNSTACK = 1 << 7, /* Of an aggregate argument. llc does so only on bare metal. */
} ArmFeature;

/* Name, number of operands. */
// clang-format off
#define ARM_NODES(X) \
  X(LSL, 2) X(LSR, 2) X(ASR, 2) /* by the count's low byte, which may pass the width */ \
  X(SMULL, 2) X(UMULL, 2)       /* low half, high half */ \
  X(USAT, 1)                    /* clamps a signed value to what `detail` unsigned bits hold */ \
  X(BARE, 0)                    /* a: an instruction with no operands, such as a hint */ \
  X(THREAD_WORD, 0)             /* a: index in `globals`; detail: IrTlsModel */ \
  /* NEON. Operands may be vectors of any type. */ \
  X(VSHL_SIGNED, 2) X(VSHL_UNSIGNED, 2)   /* each lane by its count's low byte; to the right if that is negative */ \
  X(VPADDL, 1)                  /* adds neighbouring lanes into ones twice as wide */ \
  X(VUZP, 2)                    /* the even lanes of both, the odd lanes */ \
  X(VZIP, 2)                    /* the low lanes of both in turn, the high lanes */ \
  X(VTRN, 2)                    /* the even lanes of both in turn, the odd lanes */ \
  X(HALVES, 2)                  /* a half of each; detail: a bit for each that is the high one */ \
  X(VEXT, 2)                    /* detail: the byte that it starts from */ \
  X(VDUP, 1)                    /* detail: the lane */ \
  X(VREV, 1)                    /* reverses each group of lanes; detail: the logarithm of its bytes */ \
  X(VTBL, 2)                    /* bytes, indices; an index out of range gives 0 */
// clang-format on

typedef enum ArmNode {
  ARM_BEFORE_FIRST_NODE = NEON_NODE_END - 1,
#define X(name, operands) ARM_NODE_##name,
  ARM_NODES(X)
#undef X
} ArmNode;

/* The relocation types. The last two are belay's own, and mark where data in the code starts and ends. */
typedef enum ArmRelocation {
  ARM_RELOCATE_NONE = 0,
  ARM_RELOCATE_ABS32 = 2,
  ARM_RELOCATE_REL32 = 3,
  ARM_RELOCATE_THUMB_CALL = 10,
  ARM_RELOCATE_CALL = 28,
  ARM_RELOCATE_JUMP24 = 29,
  ARM_RELOCATE_THUMB_JUMP24 = 30,
  ARM_RELOCATE_TARGET1 = 38,
  ARM_RELOCATE_TARGET2 = 41,
  ARM_RELOCATE_PREL31 = 42,
  ARM_RELOCATE_MOVW_ABS = 43,
  ARM_RELOCATE_MOVT_ABS = 44,
  ARM_RELOCATE_MOVW_PREL = 45,
  ARM_RELOCATE_MOVT_PREL = 46,
  ARM_RELOCATE_THUMB_MOVW_ABS = 47,
  ARM_RELOCATE_THUMB_MOVT_ABS = 48,
  ARM_RELOCATE_THUMB_MOVW_PREL = 49,
  ARM_RELOCATE_THUMB_MOVT_PREL = 50,
  ARM_RELOCATE_THUMB_JUMP19 = 51,
  ARM_RELOCATE_GOT_PREL = 96,
  ARM_RELOCATE_TLS_GD32 = 104,
  ARM_RELOCATE_TLS_LDO32 = 106,
  ARM_RELOCATE_TLS_IE32 = 107,
  ARM_RELOCATE_TLS_LE32 = 108,
  ARM_DATA_MARKER = 256,
  ARM_CODE_MARKER,
} ArmRelocation;

extern const RegisterInfo arm_registers[ARM_REGISTER_COUNT];

extern const AsmTarget arm_assembly;
extern const IntrinsicTarget arm_intrinsic_target;

/* Each fills in the part of a machine that its file implements. */
void arm_configure_abi(DagTarget *target);
void arm_configure_lowering(DagTarget *target);
void arm_configure_vectors(DagTarget *target);
void arm_configure_selection(SelectTarget *target);
void arm_configure_emission(Machine *machine);
void arm_configure_frames(Machine *machine);

extern const NeonIntrinsic arm_intrinsics[];
bool arm_build_intrinsic(Dag *dag, const NamedCall *call, Value *result);
bool arm_lower_vector(Dag *dag, const DagNode *node, DagValue results[]);

/* Sets the action of each operation at each type of a set. */
void arm_set_actions(DagTarget *target, DagAction action, uint32_t types, const uint8_t *ops, size_t count);
#define ARM_SET_ACTIONS(target, action, types, ...)                                                                    \
  arm_set_actions(target, action, types, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

/* Sets `halves` to those of the whole product of two vectors. */
void arm_multiply_vectors(Dag *dag, bool is_signed, DagValue a, DagValue b, DagValue halves[2]);
void arm_lower_multiply(Dag *dag, const DagNode *node, DagValue results[]);

void arm_describe_frame(Buffer *opcodes, const MirFunction *function);

enum { ARM_STUB_SIZE = 8 };
unsigned arm_relocation_traits(unsigned type);
bool arm_relocate(unsigned type, uint8_t *field, uint64_t address, uint64_t value);
bool arm_store_addend(unsigned type, uint8_t *field, int64_t addend);
int64_t arm_load_addend(unsigned type, const uint8_t *field);
void arm_write_stub(uint8_t *stub, uint64_t address);

#endif
