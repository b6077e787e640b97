/* The ARM-state instructions that belay uses: one table, read by the encoder, the printer and the emitter. */
#ifndef BELAY_TARGET_ARM_INSTRUCTIONS_H
#define BELAY_TARGET_ARM_INSTRUCTIONS_H

#include "target/arm/arm.h"
#include "target/neon/condition.h"

/* How an operand is written, and where its bits go. Each operand is one 32-bit value. */
typedef enum ArmField {
  FIELD__, /* None. */

  /* A Register, perhaps with ARM_UPPER. A core register is named for the bit that it starts at. The others are
   * single, double or quad, in the places that the manual calls d, n and m. */
  FIELD_R0,
  FIELD_R8,
  FIELD_R12,
  FIELD_R16,
  FIELD_SD,
  FIELD_SN,
  FIELD_SM,
  FIELD_DD,
  FIELD_DN,
  FIELD_DM,
  FIELD_QD,
  FIELD_QN,
  FIELD_QM,
  FIELD_LIST_D, /* A quad register, written as a list of two doubles. */
  FIELD_LIST_N, /* Likewise. */
  FIELD_LIST_1, /* A list of that many doubles, each the same half of the next quad register. */
  FIELD_LIST_2,
  FIELD_LIST_3,
  FIELD_LIST_4,
  FIELD_NEXT,   /* The register after the previous operand, which takes no bits. */
  FIELD_THREAD, /* At bit 12, written as a read of TPIDRURO. */
  FIELD_BASE,   /* [rn] */

  /* A Register combined with more. */
  FIELD_ROTATED, /* arm_rotation */
  FIELD_LANE_N,  /* arm_lane */
  FIELD_LANE_M,

  FIELD_SHIFTER, /* arm_immediate, arm_shift or arm_shift_by */

  /* From arm_at or arm_indexed. The number is the width of the offset; floats count theirs in words. */
  FIELD_ADDRESS12,
  FIELD_ADDRESS8,
  FIELD_FLOAT_ADDRESS,

  /* The base-2 logarithm of a lane's bytes. It comes first, and is written as part of the mnemonic. */
  FIELD_SIZE6,
  FIELD_SIZE18,
  FIELD_SIZE20,
  FIELD_SIZE_BIT, /* As one bit of a shift count. */
  FIELD_WIDE18,   /* Like the three above, but written as twice as much. */
  FIELD_WIDE20,
  FIELD_WIDE_BIT,
  FIELD_SIZE_TEXT,

  FIELD_NUMBER16,
  FIELD_BIT_WIDTH, /* arm_bit_range */
  FIELD_BIT_END,   /* Likewise, encoded by its last bit. */
  FIELD_BIT_COUNT,
  FIELD_LEFT_COUNT,
  FIELD_RIGHT_COUNT,
  FIELD_BYTE_COUNT,
  FIELD_VECTOR_BYTE, /* Perhaps shifted by whole bytes. */
  FIELD_FLOAT_BYTE,  /* arm_float_byte */
  FIELD_FLOAT_ZERO,
  FIELD_CORE_SET,   /* A RegisterSet. */
  FIELD_DOUBLE_SET, /* A RegisterSet with no holes. */
  FIELD_DISTANCE,   /* From the start of the instruction. */
} ArmField;

typedef enum ArmTrait {
  ARM_MAY_BE_PREDICATED = 1 << 0, /* If-conversion may give it a condition. */
  ARM_HAS_FLAG_FORM = 1 << 1,     /* Another row does the same, and sets the flags. */
  ARM_SETS_FLAGS = 1 << 2,
  ARM_READS_CARRY = 1 << 3,
  ARM_ONLY_TESTS = 1 << 4,
  ARM_HAS_ADDRESS = 1 << 5, /* A load or store that can add to its base. */
  ARM_STORES = 1 << 6,
  ARM_ACCESSES_FLOAT = 1 << 7,

  /* The sets of them that rows have. */
  KIND_FIXED = 0,
  KIND_PLAIN = ARM_MAY_BE_PREDICATED,
  KIND_ALU = KIND_PLAIN | ARM_HAS_FLAG_FORM,
  KIND_CARRY = KIND_ALU | ARM_READS_CARRY,
  KIND_ALU_S = ARM_SETS_FLAGS,
  KIND_CARRY_S = ARM_SETS_FLAGS | ARM_READS_CARRY,
  KIND_TEST = ARM_SETS_FLAGS | ARM_ONLY_TESTS,
  KIND_LOAD = KIND_PLAIN | ARM_HAS_ADDRESS,
  KIND_STORE = KIND_LOAD | ARM_STORES,
  KIND_FLOAT_LOAD = KIND_LOAD | ARM_ACCESSES_FLOAT,
  KIND_FLOAT_STORE = KIND_STORE | ARM_ACCESSES_FLOAT,
} ArmTrait;

/* Name, mnemonic, fixed bits, kind, operands. The condition is written before the mnemonic's first dot or space. Each
 * float instruction's double form directly follows its single one, and each unsigned form its signed one. */
// clang-format off
#define ARM_INSTRUCTIONS(X) \
  X(AND, "and", 0x00000000, ALU, R12, R16, SHIFTER, _) \
  X(EOR, "eor", 0x00200000, ALU, R12, R16, SHIFTER, _) \
  X(SUB, "sub", 0x00400000, ALU, R12, R16, SHIFTER, _) \
  X(RSB, "rsb", 0x00600000, ALU, R12, R16, SHIFTER, _) \
  X(ADD, "add", 0x00800000, ALU, R12, R16, SHIFTER, _) \
  X(ADC, "adc", 0x00a00000, CARRY, R12, R16, SHIFTER, _) \
  X(SBC, "sbc", 0x00c00000, CARRY, R12, R16, SHIFTER, _) \
  X(RSC, "rsc", 0x00e00000, CARRY, R12, R16, SHIFTER, _) \
  X(ORR, "orr", 0x01800000, ALU, R12, R16, SHIFTER, _) \
  X(BIC, "bic", 0x01c00000, ALU, R12, R16, SHIFTER, _) \
  X(MOV, "mov", 0x01a00000, ALU, R12, SHIFTER, _, _) \
  X(MVN, "mvn", 0x01e00000, ALU, R12, SHIFTER, _, _) \
  /* The same, in the same order, setting the flags. */ \
  X(ANDS, "ands", 0x00100000, ALU_S, R12, R16, SHIFTER, _) \
  X(EORS, "eors", 0x00300000, ALU_S, R12, R16, SHIFTER, _) \
  X(SUBS, "subs", 0x00500000, ALU_S, R12, R16, SHIFTER, _) \
  X(RSBS, "rsbs", 0x00700000, ALU_S, R12, R16, SHIFTER, _) \
  X(ADDS, "adds", 0x00900000, ALU_S, R12, R16, SHIFTER, _) \
  X(ADCS, "adcs", 0x00b00000, CARRY_S, R12, R16, SHIFTER, _) \
  X(SBCS, "sbcs", 0x00d00000, CARRY_S, R12, R16, SHIFTER, _) \
  X(RSCS, "rscs", 0x00f00000, CARRY_S, R12, R16, SHIFTER, _) \
  X(ORRS, "orrs", 0x01900000, ALU_S, R12, R16, SHIFTER, _) \
  X(BICS, "bics", 0x01d00000, ALU_S, R12, R16, SHIFTER, _) \
  X(MOVS, "movs", 0x01b00000, ALU_S, R12, SHIFTER, _, _) \
  X(MVNS, "mvns", 0x01f00000, ALU_S, R12, SHIFTER, _, _) \
  X(TST, "tst", 0x01100000, TEST, R16, SHIFTER, _, _) \
  X(TEQ, "teq", 0x01300000, TEST, R16, SHIFTER, _, _) \
  X(CMP, "cmp", 0x01500000, TEST, R16, SHIFTER, _, _) \
  X(CMN, "cmn", 0x01700000, TEST, R16, SHIFTER, _, _) \
  X(VMRS, "vmrs APSR_nzcv, fpscr", 0x0ef1fa10, ALU_S, _, _, _, _) \
  X(MOVW, "movw", 0x03000000, PLAIN, R12, NUMBER16, _, _) \
  X(MOVT, "movt", 0x03400000, PLAIN, R12, NUMBER16, _, _) \
  X(MUL, "mul", 0x00000090, PLAIN, R16, R0, R8, _) \
  X(MLA, "mla", 0x00200090, PLAIN, R16, R0, R8, R12) \
  X(MLS, "mls", 0x00600090, PLAIN, R16, R0, R8, R12) \
  X(SMULBB, "smulbb", 0x01600080, PLAIN, R16, R0, R8, _) \
  X(SMLABB, "smlabb", 0x01000080, PLAIN, R16, R0, R8, R12) \
  X(SMULTB, "smultb", 0x016000a0, PLAIN, R16, R0, R8, _) \
  X(SMLATB, "smlatb", 0x010000a0, PLAIN, R16, R0, R8, R12) \
  X(SMULTT, "smultt", 0x016000e0, PLAIN, R16, R0, R8, _) \
  X(SMLATT, "smlatt", 0x010000e0, PLAIN, R16, R0, R8, R12) \
  X(SMMUL, "smmul", 0x0750f010, PLAIN, R16, R0, R8, _) \
  X(SMULL, "smull", 0x00c00090, PLAIN, R12, R16, R0, R8) \
  X(UMULL, "umull", 0x00800090, PLAIN, R12, R16, R0, R8) \
  X(SMLAL, "smlal", 0x00e00090, PLAIN, R12, R16, R0, R8) \
  X(UMLAL, "umlal", 0x00a00090, PLAIN, R12, R16, R0, R8) \
  X(SDIV, "sdiv", 0x0710f010, PLAIN, R16, R0, R8, _) \
  X(UDIV, "udiv", 0x0730f010, PLAIN, R16, R0, R8, _) \
  X(QADD, "qadd", 0x01000050, PLAIN, R12, R0, R16, _) \
  X(QSUB, "qsub", 0x01200050, PLAIN, R12, R0, R16, _) \
  X(QADD8, "qadd8", 0x06200f90, PLAIN, R12, R16, R0, _) \
  X(UQADD8, "uqadd8", 0x06600f90, PLAIN, R12, R16, R0, _) \
  X(QADD16, "qadd16", 0x06200f10, PLAIN, R12, R16, R0, _) \
  X(UQADD16, "uqadd16", 0x06600f10, PLAIN, R12, R16, R0, _) \
  X(QSUB8, "qsub8", 0x06200ff0, PLAIN, R12, R16, R0, _) \
  X(UQSUB8, "uqsub8", 0x06600ff0, PLAIN, R12, R16, R0, _) \
  X(QSUB16, "qsub16", 0x06200f70, PLAIN, R12, R16, R0, _) \
  X(UQSUB16, "uqsub16", 0x06600f70, PLAIN, R12, R16, R0, _) \
  X(USAT, "usat", 0x06e00010, PLAIN, R12, BIT_COUNT, R0, _) \
  X(CLZ, "clz", 0x016f0f10, PLAIN, R12, R0, _, _) \
  X(RBIT, "rbit", 0x06ff0f30, PLAIN, R12, R0, _, _) \
  X(REV, "rev", 0x06bf0f30, PLAIN, R12, R0, _, _) \
  X(REV16, "rev16", 0x06bf0fb0, PLAIN, R12, R0, _, _) \
  X(SXTB, "sxtb", 0x06af0070, PLAIN, R12, ROTATED, _, _) \
  X(UXTB, "uxtb", 0x06ef0070, PLAIN, R12, ROTATED, _, _) \
  X(SXTH, "sxth", 0x06bf0070, PLAIN, R12, ROTATED, _, _) \
  X(UXTH, "uxth", 0x06ff0070, PLAIN, R12, ROTATED, _, _) \
  X(SXTAB, "sxtab", 0x06a00070, PLAIN, R12, R16, ROTATED, _) \
  X(UXTAB, "uxtab", 0x06e00070, PLAIN, R12, R16, ROTATED, _) \
  X(SXTAH, "sxtah", 0x06b00070, PLAIN, R12, R16, ROTATED, _) \
  X(UXTAH, "uxtah", 0x06f00070, PLAIN, R12, R16, ROTATED, _) \
  X(SBFX, "sbfx", 0x07a00050, PLAIN, R12, R0, BIT_WIDTH, _) \
  X(UBFX, "ubfx", 0x07e00050, PLAIN, R12, R0, BIT_WIDTH, _) \
  X(BFI, "bfi", 0x07c00010, PLAIN, R12, R0, BIT_END, _) \
  X(BFC, "bfc", 0x07c0001f, PLAIN, R12, BIT_END, _, _) \
  /* Memory. */ \
  X(LDR, "ldr", 0x04100000, LOAD, R12, ADDRESS12, _, _) \
  X(LDRB, "ldrb", 0x04500000, LOAD, R12, ADDRESS12, _, _) \
  X(LDRH, "ldrh", 0x001000b0, LOAD, R12, ADDRESS8, _, _) \
  X(LDRSB, "ldrsb", 0x001000d0, LOAD, R12, ADDRESS8, _, _) \
  X(LDRSH, "ldrsh", 0x001000f0, LOAD, R12, ADDRESS8, _, _) \
  X(LDRD, "ldrd", 0x000000d0, LOAD, R12, NEXT, ADDRESS8, _) \
  X(STR, "str", 0x04000000, STORE, R12, ADDRESS12, _, _) \
  X(STRB, "strb", 0x04400000, STORE, R12, ADDRESS12, _, _) \
  X(STRH, "strh", 0x000000b0, STORE, R12, ADDRESS8, _, _) \
  X(STRD, "strd", 0x000000f0, STORE, R12, NEXT, ADDRESS8, _) \
  X(LDM, "ldm", 0x08900000, PLAIN, R16, CORE_SET, _, _) \
  X(LDMIB, "ldmib", 0x09900000, PLAIN, R16, CORE_SET, _, _) \
  X(STM, "stm", 0x08800000, PLAIN, R16, CORE_SET, _, _) \
  X(STMIB, "stmib", 0x09800000, PLAIN, R16, CORE_SET, _, _) \
  X(PUSH, "push", 0x092d0000, PLAIN, CORE_SET, _, _, _) /* at least two */ \
  X(POP, "pop", 0x08bd0000, PLAIN, CORE_SET, _, _, _) \
  X(LDREXB, "ldrexb", 0x01d00f9f, FIXED, R12, BASE, _, _) \
  X(LDREXH, "ldrexh", 0x01f00f9f, FIXED, R12, BASE, _, _) \
  X(LDREX, "ldrex", 0x01900f9f, FIXED, R12, BASE, _, _) \
  X(LDREXD, "ldrexd", 0x01b00f9f, FIXED, R12, NEXT, BASE, _) \
  X(STREXB, "strexb", 0x01c00f90, FIXED, R12, R0, BASE, _) \
  X(STREXH, "strexh", 0x01e00f90, FIXED, R12, R0, BASE, _) \
  X(STREX, "strex", 0x01800f90, FIXED, R12, R0, BASE, _) \
  X(STREXD, "strexd", 0x01a00f90, FIXED, R12, R0, NEXT, BASE) \
  X(CLREX, "clrex", 0xf57ff01f, FIXED, _, _, _, _) \
  X(DMB, "dmb ish", 0xf57ff05b, FIXED, _, _, _, _) \
  X(DMB_SYSTEM, "dmb sy", 0xf57ff05f, FIXED, _, _, _, _) \
  X(DSB, "dsb sy", 0xf57ff04f, FIXED, _, _, _, _) \
  X(ISB, "isb sy", 0xf57ff06f, FIXED, _, _, _, _) \
  X(PLD, "pld", 0xf5d0f000, FIXED, BASE, _, _, _) \
  /* Control. */ \
  X(B, "b", 0x0a000000, FIXED, DISTANCE, _, _, _) \
  X(BL, "bl", 0x0b000000, FIXED, DISTANCE, _, _, _) \
  X(BX, "bx", 0x012fff10, FIXED, R0, _, _, _) \
  X(BLX, "blx", 0x012fff30, FIXED, R0, _, _, _) \
  X(NOP, "nop", 0x0320f000, FIXED, _, _, _, _) \
  X(YIELD, "yield", 0x0320f001, FIXED, _, _, _, _) \
  X(WFE, "wfe", 0x0320f002, FIXED, _, _, _, _) \
  X(WFI, "wfi", 0x0320f003, FIXED, _, _, _, _) \
  X(SEV, "sev", 0x0320f004, FIXED, _, _, _, _) \
  X(UDF, "udf #65006", 0xe7ffdefe, FIXED, _, _, _, _) \
  X(BKPT, "bkpt #0", 0xe1200070, FIXED, _, _, _, _) \
  X(MRC, "mrc", 0x0e1d0f70, FIXED, THREAD, _, _, _) \
  /* VFP. */ \
  X(VLDR_S, "vldr", 0x0c100a00, FLOAT_LOAD, SD, FLOAT_ADDRESS, _, _) \
  X(VLDR_D, "vldr", 0x0c100b00, FLOAT_LOAD, DD, FLOAT_ADDRESS, _, _) \
  X(VSTR_S, "vstr", 0x0c000a00, FLOAT_STORE, SD, FLOAT_ADDRESS, _, _) \
  X(VSTR_D, "vstr", 0x0c000b00, FLOAT_STORE, DD, FLOAT_ADDRESS, _, _) \
  X(VPUSH, "vpush", 0x0d2d0b00, PLAIN, DOUBLE_SET, _, _, _) \
  X(VPOP, "vpop", 0x0cbd0b00, PLAIN, DOUBLE_SET, _, _, _) \
  X(VMOV_S, "vmov.f32", 0x0eb00a40, PLAIN, SD, SM, _, _) \
  X(VMOV_D, "vmov.f64", 0x0eb00b40, PLAIN, DD, DM, _, _) \
  X(VMOV_CONSTANT_S, "vmov.f32", 0x0eb00a00, PLAIN, SD, FLOAT_BYTE, _, _) \
  X(VMOV_CONSTANT_D, "vmov.f64", 0x0eb00b00, PLAIN, DD, FLOAT_BYTE, _, _) \
  X(VMOV_TO_CORE_S, "vmov", 0x0e100a10, PLAIN, R12, SN, _, _) \
  X(VMOV_TO_CORE_D, "vmov", 0x0c500b10, PLAIN, R12, R16, DM, _) \
  X(VMOV_FROM_CORE_S, "vmov", 0x0e000a10, PLAIN, SN, R12, _, _) \
  X(VMOV_FROM_CORE_D, "vmov", 0x0c400b10, PLAIN, DM, R12, R16, _) \
  X(VADD_S, "vadd.f32", 0x0e300a00, PLAIN, SD, SN, SM, _) \
  X(VADD_D, "vadd.f64", 0x0e300b00, PLAIN, DD, DN, DM, _) \
  X(VSUB_S, "vsub.f32", 0x0e300a40, PLAIN, SD, SN, SM, _) \
  X(VSUB_D, "vsub.f64", 0x0e300b40, PLAIN, DD, DN, DM, _) \
  X(VMUL_S, "vmul.f32", 0x0e200a00, PLAIN, SD, SN, SM, _) \
  X(VMUL_D, "vmul.f64", 0x0e200b00, PLAIN, DD, DN, DM, _) \
  X(VDIV_S, "vdiv.f32", 0x0e800a00, PLAIN, SD, SN, SM, _) \
  X(VDIV_D, "vdiv.f64", 0x0e800b00, PLAIN, DD, DN, DM, _) \
  X(VMLA_S, "vmla.f32", 0x0e000a00, PLAIN, SD, SN, SM, _) \
  X(VMLA_D, "vmla.f64", 0x0e000b00, PLAIN, DD, DN, DM, _) \
  X(VMLS_S, "vmls.f32", 0x0e000a40, PLAIN, SD, SN, SM, _) \
  X(VMLS_D, "vmls.f64", 0x0e000b40, PLAIN, DD, DN, DM, _) \
  X(VNMLS_S, "vnmls.f32", 0x0e100a00, PLAIN, SD, SN, SM, _) \
  X(VNMLS_D, "vnmls.f64", 0x0e100b00, PLAIN, DD, DN, DM, _) \
  X(VNMUL_S, "vnmul.f32", 0x0e200a40, PLAIN, SD, SN, SM, _) \
  X(VNMUL_D, "vnmul.f64", 0x0e200b40, PLAIN, DD, DN, DM, _) \
  X(VFMS_S, "vfms.f32", 0x0ea00a40, PLAIN, SD, SN, SM, _) \
  X(VFMS_D, "vfms.f64", 0x0ea00b40, PLAIN, DD, DN, DM, _) \
  X(VFMA_S, "vfma.f32", 0x0ea00a00, PLAIN, SD, SN, SM, _) \
  X(VFMA_D, "vfma.f64", 0x0ea00b00, PLAIN, DD, DN, DM, _) \
  X(VNEG_S, "vneg.f32", 0x0eb10a40, PLAIN, SD, SM, _, _) \
  X(VNEG_D, "vneg.f64", 0x0eb10b40, PLAIN, DD, DM, _, _) \
  X(VABS_S, "vabs.f32", 0x0eb00ac0, PLAIN, SD, SM, _, _) \
  X(VABS_D, "vabs.f64", 0x0eb00bc0, PLAIN, DD, DM, _, _) \
  X(VSQRT_S, "vsqrt.f32", 0x0eb10ac0, PLAIN, SD, SM, _, _) \
  X(VSQRT_D, "vsqrt.f64", 0x0eb10bc0, PLAIN, DD, DM, _, _) \
  X(VCMP_S, "vcmp.f32", 0x0eb40a40, PLAIN, SD, SM, _, _) \
  X(VCMP_D, "vcmp.f64", 0x0eb40b40, PLAIN, DD, DM, _, _) \
  X(VCMP_ZERO_S, "vcmp.f32", 0x0eb50a40, PLAIN, SD, FLOAT_ZERO, _, _) \
  X(VCMP_ZERO_D, "vcmp.f64", 0x0eb50b40, PLAIN, DD, FLOAT_ZERO, _, _) \
  X(VCVT_FLOAT_S, "vcvt.f32.f64", 0x0eb70bc0, PLAIN, SD, DM, _, _) \
  X(VCVT_FLOAT_D, "vcvt.f64.f32", 0x0eb70ac0, PLAIN, DD, SM, _, _) \
  X(VCVT_FROM_HALF, "vcvtb.f32.f16", 0x0eb20a40, PLAIN, SD, SM, _, _) \
  X(VCVT_TO_HALF, "vcvtb.f16.f32", 0x0eb30a40, PLAIN, SD, SM, _, _) \
  X(VCVT_FROM_SIGNED_S, "vcvt.f32.s32", 0x0eb80ac0, PLAIN, SD, SM, _, _) \
  X(VCVT_FROM_SIGNED_D, "vcvt.f64.s32", 0x0eb80bc0, PLAIN, DD, SM, _, _) \
  X(VCVT_FROM_UNSIGNED_S, "vcvt.f32.u32", 0x0eb80a40, PLAIN, SD, SM, _, _) \
  X(VCVT_FROM_UNSIGNED_D, "vcvt.f64.u32", 0x0eb80b40, PLAIN, DD, SM, _, _) \
  X(VCVT_TO_SIGNED_S, "vcvt.s32.f32", 0x0ebd0ac0, PLAIN, SD, SM, _, _) \
  X(VCVT_TO_SIGNED_D, "vcvt.s32.f64", 0x0ebd0bc0, PLAIN, SD, DM, _, _) \
  X(VCVT_TO_UNSIGNED_S, "vcvt.u32.f32", 0x0ebc0ac0, PLAIN, SD, SM, _, _) \
  X(VCVT_TO_UNSIGNED_D, "vcvt.u32.f64", 0x0ebc0bc0, PLAIN, SD, DM, _, _) \
  /* NEON. */ \
  X(VLD1, "vld1.8", 0xf4200a0f, FIXED, LIST_D, BASE, _, _) \
  X(VST1, "vst1.8", 0xf4000a0f, FIXED, LIST_D, BASE, _, _) \
  X(VLD1_D, "vld1.8", 0xf420070f, FIXED, LIST_1, BASE, _, _) \
  X(VST1_D, "vst1.8", 0xf400070f, FIXED, LIST_1, BASE, _, _) \
  X(VLD2, "vld2.", 0xf420090f, FIXED, SIZE6, LIST_2, BASE, _) \
  X(VLD3, "vld3.", 0xf420050f, FIXED, SIZE6, LIST_3, BASE, _) \
  X(VLD4, "vld4.", 0xf420010f, FIXED, SIZE6, LIST_4, BASE, _) \
  X(VST2, "vst2.", 0xf400090f, FIXED, SIZE6, LIST_2, BASE, _) \
  X(VST3, "vst3.", 0xf400050f, FIXED, SIZE6, LIST_3, BASE, _) \
  X(VST4, "vst4.", 0xf400010f, FIXED, SIZE6, LIST_4, BASE, _) \
  X(VMOV_I8, "vmov.i8", 0xf2800e50, FIXED, QD, VECTOR_BYTE, _, _) \
  X(VMOV_I16, "vmov.i16", 0xf2800850, FIXED, QD, VECTOR_BYTE, _, _) \
  X(VMOV_I32, "vmov.i32", 0xf2800050, FIXED, QD, VECTOR_BYTE, _, _) \
  X(VMVN_I16, "vmvn.i16", 0xf2800870, FIXED, QD, VECTOR_BYTE, _, _) \
  X(VMVN_I32, "vmvn.i32", 0xf2800070, FIXED, QD, VECTOR_BYTE, _, _) \
  X(VSWP, "vswp", 0xf3b20040, FIXED, QD, QM, _, _) \
  X(VAND, "vand", 0xf2000150, FIXED, QD, QN, QM, _) \
  X(VBIC, "vbic", 0xf2100150, FIXED, QD, QN, QM, _) \
  X(VORR, "vorr", 0xf2200150, FIXED, QD, QN, QM, _) \
  X(VEOR, "veor", 0xf3000150, FIXED, QD, QN, QM, _) \
  X(VBSL, "vbsl", 0xf3100150, FIXED, QD, QN, QM, _) \
  X(VMVN, "vmvn", 0xf3b005c0, FIXED, QD, QM, _, _) \
  X(VADD_I, "vadd.i", 0xf2000840, FIXED, SIZE20, QD, QN, QM) \
  X(VSUB_I, "vsub.i", 0xf3000840, FIXED, SIZE20, QD, QN, QM) \
  X(VMUL_I, "vmul.i", 0xf2000950, FIXED, SIZE20, QD, QN, QM) \
  X(VMLA_I, "vmla.i", 0xf2000940, FIXED, SIZE20, QD, QN, QM) \
  X(VMLS_I, "vmls.i", 0xf3000940, FIXED, SIZE20, QD, QN, QM) \
  /* In the order of NeonWideningKind. */ \
  X(VADDL_SIGNED, "vaddl.s", 0xf2800000, FIXED, SIZE20, QD, DN, DM) \
  X(VADDL_UNSIGNED, "vaddl.u", 0xf3800000, FIXED, SIZE20, QD, DN, DM) \
  X(VSUBL_SIGNED, "vsubl.s", 0xf2800200, FIXED, SIZE20, QD, DN, DM) \
  X(VSUBL_UNSIGNED, "vsubl.u", 0xf3800200, FIXED, SIZE20, QD, DN, DM) \
  X(VADDW_SIGNED, "vaddw.s", 0xf2800100, FIXED, SIZE20, QD, QN, DM) \
  X(VADDW_UNSIGNED, "vaddw.u", 0xf3800100, FIXED, SIZE20, QD, QN, DM) \
  X(VSUBW_SIGNED, "vsubw.s", 0xf2800300, FIXED, SIZE20, QD, QN, DM) \
  X(VSUBW_UNSIGNED, "vsubw.u", 0xf3800300, FIXED, SIZE20, QD, QN, DM) \
  X(VMLAL_SIGNED, "vmlal.s", 0xf2800800, FIXED, SIZE20, QD, DN, DM) \
  X(VMLAL_UNSIGNED, "vmlal.u", 0xf3800800, FIXED, SIZE20, QD, DN, DM) \
  X(VMLSL_SIGNED, "vmlsl.s", 0xf2800a00, FIXED, SIZE20, QD, DN, DM) \
  X(VMLSL_UNSIGNED, "vmlsl.u", 0xf3800a00, FIXED, SIZE20, QD, DN, DM) \
  X(VMULL_SIGNED, "vmull.s", 0xf2800c00, FIXED, SIZE20, QD, DN, DM) \
  X(VMULL_UNSIGNED, "vmull.u", 0xf3800c00, FIXED, SIZE20, QD, DN, DM) \
  X(VQDMULL, "vqdmull.s", 0xf2800d00, FIXED, SIZE20, QD, DN, DM) \
  X(VQDMULH, "vqdmulh.s", 0xf2000b40, FIXED, SIZE20, QD, QN, QM) \
  X(VQRDMULH, "vqrdmulh.s", 0xf3000b40, FIXED, SIZE20, QD, QN, QM) \
  X(VMUL_P, "vmul.p8", 0xf3000950, FIXED, QD, QN, QM, _) \
  X(VMULL_P, "vmull.p8", 0xf2800e00, FIXED, QD, DN, DM, _) \
  X(VHADD_SIGNED, "vhadd.s", 0xf2000040, FIXED, SIZE20, QD, QN, QM) \
  X(VHADD_UNSIGNED, "vhadd.u", 0xf3000040, FIXED, SIZE20, QD, QN, QM) \
  X(VRHADD_SIGNED, "vrhadd.s", 0xf2000140, FIXED, SIZE20, QD, QN, QM) \
  X(VRHADD_UNSIGNED, "vrhadd.u", 0xf3000140, FIXED, SIZE20, QD, QN, QM) \
  X(VHSUB_SIGNED, "vhsub.s", 0xf2000240, FIXED, SIZE20, QD, QN, QM) \
  X(VHSUB_UNSIGNED, "vhsub.u", 0xf3000240, FIXED, SIZE20, QD, QN, QM) \
  X(VABD_SIGNED, "vabd.s", 0xf2000740, FIXED, SIZE20, QD, QN, QM) \
  X(VABD_UNSIGNED, "vabd.u", 0xf3000740, FIXED, SIZE20, QD, QN, QM) \
  X(VPADD_I, "vpadd.i", 0xf2000b10, FIXED, SIZE20, DD, DN, DM) \
  X(VPMAX_SIGNED, "vpmax.s", 0xf2000a00, FIXED, SIZE20, DD, DN, DM) \
  X(VPMAX_UNSIGNED, "vpmax.u", 0xf3000a00, FIXED, SIZE20, DD, DN, DM) \
  X(VPMIN_SIGNED, "vpmin.s", 0xf2000a10, FIXED, SIZE20, DD, DN, DM) \
  X(VPMIN_UNSIGNED, "vpmin.u", 0xf3000a10, FIXED, SIZE20, DD, DN, DM) \
  X(VMAX_SIGNED, "vmax.s", 0xf2000640, FIXED, SIZE20, QD, QN, QM) \
  X(VMAX_UNSIGNED, "vmax.u", 0xf3000640, FIXED, SIZE20, QD, QN, QM) \
  X(VMIN_SIGNED, "vmin.s", 0xf2000650, FIXED, SIZE20, QD, QN, QM) \
  X(VMIN_UNSIGNED, "vmin.u", 0xf3000650, FIXED, SIZE20, QD, QN, QM) \
  X(VQADD_SIGNED, "vqadd.s", 0xf2000050, FIXED, SIZE20, QD, QN, QM) \
  X(VQADD_UNSIGNED, "vqadd.u", 0xf3000050, FIXED, SIZE20, QD, QN, QM) \
  X(VQSUB_SIGNED, "vqsub.s", 0xf2000250, FIXED, SIZE20, QD, QN, QM) \
  X(VQSUB_UNSIGNED, "vqsub.u", 0xf3000250, FIXED, SIZE20, QD, QN, QM) \
  X(VCEQ_I, "vceq.i", 0xf3000850, FIXED, SIZE20, QD, QN, QM) \
  X(VCGT_SIGNED, "vcgt.s", 0xf2000340, FIXED, SIZE20, QD, QN, QM) \
  X(VCGT_UNSIGNED, "vcgt.u", 0xf3000340, FIXED, SIZE20, QD, QN, QM) \
  X(VCGE_SIGNED, "vcge.s", 0xf2000350, FIXED, SIZE20, QD, QN, QM) \
  X(VCGE_UNSIGNED, "vcge.u", 0xf3000350, FIXED, SIZE20, QD, QN, QM) \
  X(VSHL_SIGNED, "vshl.s", 0xf2000440, FIXED, SIZE20, QD, QM, QN) /* to the right, by a negative count */ \
  X(VSHL_UNSIGNED, "vshl.u", 0xf3000440, FIXED, SIZE20, QD, QM, QN) \
  X(VRSHL_SIGNED, "vrshl.s", 0xf2000540, FIXED, SIZE20, QD, QM, QN) \
  X(VRSHL_UNSIGNED, "vrshl.u", 0xf3000540, FIXED, SIZE20, QD, QM, QN) \
  X(VQSHL_SIGNED, "vqshl.s", 0xf2000450, FIXED, SIZE20, QD, QM, QN) \
  X(VQSHL_UNSIGNED, "vqshl.u", 0xf3000450, FIXED, SIZE20, QD, QM, QN) \
  X(VQRSHL_SIGNED, "vqrshl.s", 0xf2000550, FIXED, SIZE20, QD, QM, QN) \
  X(VQRSHL_UNSIGNED, "vqrshl.u", 0xf3000550, FIXED, SIZE20, QD, QM, QN) \
  X(VQSHLU, "vqshlu.s", 0xf3800650, FIXED, SIZE_BIT, QD, QM, LEFT_COUNT) \
  X(VSHL_I, "vshl.i", 0xf2800550, FIXED, SIZE_BIT, QD, QM, LEFT_COUNT) \
  X(VSHR_SIGNED, "vshr.s", 0xf2800050, FIXED, SIZE_BIT, QD, QM, RIGHT_COUNT) \
  X(VSHR_UNSIGNED, "vshr.u", 0xf3800050, FIXED, SIZE_BIT, QD, QM, RIGHT_COUNT) \
  X(VABS_I, "vabs.s", 0xf3b10340, FIXED, SIZE18, QD, QM, _) \
  X(VCLZ, "vclz.i", 0xf3b004c0, FIXED, SIZE18, QD, QM, _) \
  X(VCNT, "vcnt.8", 0xf3b00540, FIXED, QD, QM, _, _) \
  X(VCLS, "vcls.s", 0xf3b00440, FIXED, SIZE18, QD, QM, _) \
  X(VQABS, "vqabs.s", 0xf3b00740, FIXED, SIZE18, QD, QM, _) \
  X(VQNEG, "vqneg.s", 0xf3b007c0, FIXED, SIZE18, QD, QM, _) \
  X(VPADDL_SIGNED, "vpaddl.s", 0xf3b00240, FIXED, SIZE18, QD, QM, _) \
  X(VPADDL_UNSIGNED, "vpaddl.u", 0xf3b002c0, FIXED, SIZE18, QD, QM, _) \
  X(VPADAL_SIGNED, "vpadal.s", 0xf3b00640, FIXED, SIZE18, QD, QM, _) \
  X(VPADAL_UNSIGNED, "vpadal.u", 0xf3b006c0, FIXED, SIZE18, QD, QM, _) \
  X(VREV16, "vrev16.", 0xf3b00140, FIXED, SIZE18, QD, QM, _) \
  X(VREV32, "vrev32.", 0xf3b000c0, FIXED, SIZE18, QD, QM, _) \
  X(VREV64, "vrev64.", 0xf3b00040, FIXED, SIZE18, QD, QM, _) \
  X(VQMOVN_SIGNED, "vqmovn.s", 0xf3b20280, FIXED, WIDE18, DD, QM, _) \
  X(VQMOVN_UNSIGNED, "vqmovn.u", 0xf3b202c0, FIXED, WIDE18, DD, QM, _) \
  X(VQMOVUN, "vqmovun.s", 0xf3b20240, FIXED, WIDE18, DD, QM, _) \
  X(VRADDHN, "vraddhn.i", 0xf3800400, FIXED, WIDE20, DD, QN, QM) \
  X(VRSUBHN, "vrsubhn.i", 0xf3800600, FIXED, WIDE20, DD, QN, QM) \
  X(VRSHRN, "vrshrn.i", 0xf2800850, FIXED, WIDE_BIT, DD, QM, RIGHT_COUNT) \
  X(VQSHRN_SIGNED, "vqshrn.s", 0xf2800910, FIXED, WIDE_BIT, DD, QM, RIGHT_COUNT) \
  X(VQSHRN_UNSIGNED, "vqshrn.u", 0xf3800910, FIXED, WIDE_BIT, DD, QM, RIGHT_COUNT) \
  X(VQRSHRN_SIGNED, "vqrshrn.s", 0xf2800950, FIXED, WIDE_BIT, DD, QM, RIGHT_COUNT) \
  X(VQRSHRN_UNSIGNED, "vqrshrn.u", 0xf3800950, FIXED, WIDE_BIT, DD, QM, RIGHT_COUNT) \
  X(VQSHRUN, "vqshrun.s", 0xf3800810, FIXED, WIDE_BIT, DD, QM, RIGHT_COUNT) \
  X(VQRSHRUN, "vqrshrun.s", 0xf3800850, FIXED, WIDE_BIT, DD, QM, RIGHT_COUNT) \
  X(VMOVL_SIGNED, "vmovl.s", 0xf2800a10, FIXED, SIZE_BIT, QD, DM, _) \
  X(VMOVL_UNSIGNED, "vmovl.u", 0xf3800a10, FIXED, SIZE_BIT, QD, DM, _) \
  X(VUZP, "vuzp.", 0xf3b20140, FIXED, SIZE18, QD, QM, _) \
  X(VZIP, "vzip.", 0xf3b201c0, FIXED, SIZE18, QD, QM, _) \
  X(VTRN, "vtrn.", 0xf3b200c0, FIXED, SIZE18, QD, QM, _) \
  X(VEXT, "vext.8", 0xf2b00040, FIXED, QD, QN, QM, BYTE_COUNT) \
  X(VTBL, "vtbl.8", 0xf3b00900, FIXED, DD, LIST_N, DM, _) \
  X(VDUP8, "vdup.8", 0x0ee00b10, FIXED, QN, R12, _, _) \
  X(VDUP16, "vdup.16", 0x0ea00b30, FIXED, QN, R12, _, _) \
  X(VDUP32, "vdup.32", 0x0ea00b10, FIXED, QN, R12, _, _) \
  X(VDUP_LANE, "vdup.", 0xf3b00c40, FIXED, SIZE_TEXT, QD, LANE_M, _) \
  X(VDUP_LANE_D, "vdup.", 0xf3b00c00, FIXED, SIZE_TEXT, DD, LANE_M, _) \
  X(VMOV_TO_LANE8, "vmov.8", 0x0e400b10, FIXED, LANE_N, R12, _, _) \
  X(VMOV_TO_LANE16, "vmov.16", 0x0e000b30, FIXED, LANE_N, R12, _, _) \
  X(VMOV_TO_LANE32, "vmov.32", 0x0e000b10, FIXED, LANE_N, R12, _, _) \
  X(VMOV_FROM_LANE8, "vmov.u8", 0x0ed00b10, FIXED, R12, LANE_N, _, _) \
  X(VMOV_FROM_LANE16, "vmov.u16", 0x0e900b30, FIXED, R12, LANE_N, _, _) \
  X(VMOV_FROM_LANE32, "vmov.32", 0x0e100b10, FIXED, R12, LANE_N, _, _) \
  X(VADD_F, "vadd.f32", 0xf2000d40, FIXED, QD, QN, QM, _) \
  X(VSUB_F, "vsub.f32", 0xf2200d40, FIXED, QD, QN, QM, _) \
  X(VMUL_F, "vmul.f32", 0xf3000d50, FIXED, QD, QN, QM, _) \
  X(VABD_F, "vabd.f32", 0xf3200d40, FIXED, QD, QN, QM, _) \
  X(VMAX_F, "vmax.f32", 0xf2000f40, FIXED, QD, QN, QM, _) \
  X(VMIN_F, "vmin.f32", 0xf2200f40, FIXED, QD, QN, QM, _) \
  X(VPADD_F, "vpadd.f32", 0xf3000d00, FIXED, DD, DN, DM, _) \
  X(VPMAX_F, "vpmax.f32", 0xf3000f00, FIXED, DD, DN, DM, _) \
  X(VPMIN_F, "vpmin.f32", 0xf3200f00, FIXED, DD, DN, DM, _) \
  X(VRECPS, "vrecps.f32", 0xf2000f50, FIXED, QD, QN, QM, _) \
  X(VRSQRTS, "vrsqrts.f32", 0xf2200f50, FIXED, QD, QN, QM, _) \
  X(VRECPE, "vrecpe.f32", 0xf3bb0540, FIXED, QD, QM, _, _) \
  X(VRSQRTE, "vrsqrte.f32", 0xf3bb05c0, FIXED, QD, QM, _, _) \
  X(VABS_F, "vabs.f32", 0xf3b90740, FIXED, QD, QM, _, _) \
  X(VNEG_F, "vneg.f32", 0xf3b907c0, FIXED, QD, QM, _, _) \
  X(VCEQ_F, "vceq.f32", 0xf2000e40, FIXED, QD, QN, QM, _) \
  X(VCGE_F, "vcge.f32", 0xf3000e40, FIXED, QD, QN, QM, _) \
  X(VCGT_F, "vcgt.f32", 0xf3200e40, FIXED, QD, QN, QM, _) \
  X(VCVT_FROM_SIGNED, "vcvt.f32.s32", 0xf3bb0640, FIXED, QD, QM, _, _) \
  X(VCVT_FROM_UNSIGNED, "vcvt.f32.u32", 0xf3bb06c0, FIXED, QD, QM, _, _) \
  X(VCVT_TO_SIGNED, "vcvt.s32.f32", 0xf3bb0740, FIXED, QD, QM, _, _) \
  X(VCVT_TO_UNSIGNED, "vcvt.u32.f32", 0xf3bb07c0, FIXED, QD, QM, _, _)

/* What MIR has besides: each stands for a sequence, or for something that only the frame's layout decides. */
#define ARM_PSEUDOS(X) \
  X(FLOAT_COMPARE)    /* one operand (against zero) or two; `immediate` is 1 if unordered is to count as equal */ \
  X(READ_REGISTER)    /* result; `immediate` is the stack or frame pointer */ \
  X(WRITE_STACK)      /* the new stack pointer, but for `offset` */ \
  X(PROBE)            /* two temporaries, bytes; touches each page of that many and `offset` more, below the stack */ \
  X(RETURN_ADDRESS)   /* result */ \
  X(THREAD_WORD)      /* result; for the variable `symbol`, what the IrTlsModel in `immediate` starts from */ \
  X(TABLE_JUMP)       /* temporary, table, index */ \
  X(ATOMIC_UPDATE)    /* old, new, status, address, value; `immediate` is the IrUpdate */ \
  X(COMPARE_EXCHANGE) /* old, matched, address, expected, new; in both, a value of 8 bytes is two operands */
// clang-format on

/* An instruction's number is its opcode in MIR too. There, its operands are the registers that its fields name, in
 * order, and then any tied use; `immediate` holds all other bits, `scale` a lane's size, and `form` ArmFormFlags. */
typedef enum ArmOp {
  ARM_BEFORE_FIRST_OP = MIR_FIRST_TARGET_OPCODE - 1,
#define X(name, ...) ARM_##name,
  ARM_INSTRUCTIONS(X) ARM_FIRST_PSEUDO,
  ARM_PSEUDOS(X)
#undef X
      ARM_OP_COUNT
} ArmOp;

typedef enum ArmFormFlag {
  ARM_UPPER_0 = 1 << 0, /* Operand 0 means the upper half of its register. */
  ARM_UPPER_1 = 1 << 1,
  ARM_UPPER_2 = 1 << 2,
  ARM_ELSE_OPERAND = 1 << 4,     /* If the condition fails, the result is the last operand, */
  ARM_ELSE_CONSTANT = 1 << 5,    /* or `offset`. */
  ARM_FOR_SIGN_OR_ZERO = 1 << 6, /* Of a comparison: only the N and Z flags are read. */
  ARM_IS_PAIRABLE = 1 << 7,      /* Of a load or store: it is aligned, and neither volatile nor atomic. */
} ArmFormFlag;

typedef struct ArmInstruction {
  const char *mnemonic;
  uint32_t bits;
  uint8_t fields[4]; /* ArmField */
} ArmInstruction;

extern const ArmInstruction arm_instructions[ARM_FIRST_PSEUDO];

/* Whether any MIR opcode has any of some ArmTraits. A pseudo-instruction is taken to set the flags. */
extern const uint8_t arm_traits[ARM_OP_COUNT];
static inline bool arm_is_pseudo(unsigned op) { return op > ARM_FIRST_PSEUDO; }
static inline bool arm_op_has(unsigned op, unsigned traits) { return arm_traits[op] & traits; }

/* Added to a double or quad register, names its upper half where a field takes half of it. */
enum { ARM_UPPER = 0x40 };

/* Operands with several parts are held as `add` and `ldr` encode them. A plain register is a shifter operand. */
typedef enum ArmShift { ARM_LSL, ARM_LSR, ARM_ASR, ARM_ROR } ArmShift;
enum {
  ARM_SHIFTS_BY_REGISTER = 1 << 4,
  ARM_IS_IMMEDIATE = 1 << 25,
  ARM_HAS_INDEX = 1 << 25,
  ARM_ADDS_FIRST = 1 << 24, /* Otherwise the base is used as it is, and then advanced. */
  ARM_GOES_UP = 1 << 23,
  ARM_WRITES_BACK = 1 << 21,
};

/* The shifter operand for a constant, or 0 if it is not 8 bits rotated by an even count. */
uint32_t arm_immediate(uint32_t value);

static inline uint32_t arm_immediate_value(uint32_t operand) {
  uint32_t byte = operand & 0xff, rotation = operand >> 7 & 30;
  return rotation ? byte >> rotation | byte << (32 - rotation) : byte;
}

/* The one instruction that makes a constant, and its operand; or ARM_MOVT if it takes two. */
ArmOp arm_move_constant(uint32_t value, uint32_t *operand);

/* The byte that stands for a float of the type, or -1 if there is none. */
int arm_float_byte(MachineType type, uint64_t bits);

/* The count is from 1 to 31, or 0 for ARM_LSL. */
static inline uint32_t arm_shift(Register reg, ArmShift shift, unsigned count) { return count << 7 | shift << 5 | reg; }
static inline uint32_t arm_shift_by(Register reg, ArmShift shift, Register count) {
  return (uint32_t)count << 8 | shift << 5 | ARM_SHIFTS_BY_REGISTER | reg;
}
static inline uint32_t arm_at(Register base, int32_t offset) {
  return ARM_ADDS_FIRST | (uint32_t)base << 16 | (offset < 0 ? (uint32_t)-offset : ARM_GOES_UP | (uint32_t)offset);
}
static inline uint32_t arm_indexed(Register base, uint32_t shifter) {
  return arm_at(base, 0) | ARM_HAS_INDEX | shifter;
}
static inline uint32_t arm_rotation(unsigned bytes) { return bytes << 10; }
static inline uint32_t arm_lane(unsigned lane, unsigned lane_bytes) {
  return lane * lane_bytes << 8 | lane_bytes << 12;
}
static inline uint32_t arm_bit_range(unsigned first, unsigned width) { return first | width << 8; }

/* The greatest offset that a load or store can add to its base or take from it. It is also the mask of one. */
static inline int32_t arm_reach(ArmOp op) {
  if (arm_op_has(op, ARM_ACCESSES_FLOAT)) return 1020;
  return arm_instructions[op].fields[1] == FIELD_ADDRESS12 ? 4095 : 255;
}

/* The number of the double register that is a Register, or half of one. */
static inline unsigned arm_double_number(uint32_t operand) {
  unsigned reg = operand & (ARM_UPPER - 1), upper = (operand & ARM_UPPER) != 0;
  return reg >= ARM_Q8 ? 16 + 2 * (reg - ARM_Q8) + upper : reg - ARM_D0;
}
static inline unsigned arm_single_number(uint32_t operand) {
  return 2 * ((operand & (ARM_UPPER - 1)) - ARM_D0) + ((operand & ARM_UPPER) != 0);
}

uint32_t arm_encode(ArmOp op, ArmCondition condition, const uint32_t operands[4]);
void arm_print(Buffer *out, ArmOp op, ArmCondition condition, const uint32_t operands[4]);
void arm_print_mnemonic(Buffer *out, ArmOp op, ArmCondition condition); /* Starts a line. */

/* Appends an instruction to the code, and to the listing if there is one. */
void arm_put(Emitter *emitter, ArmOp op, ArmCondition condition, const uint32_t operands[4]);
#define ARM_PUT_IF(emitter, condition, op, ...) arm_put(emitter, op, condition, (const uint32_t[4]){__VA_ARGS__})
#define ARM_PUT(emitter, op, ...) ARM_PUT_IF(emitter, ARM_ALWAYS, op, __VA_ARGS__)

#endif
