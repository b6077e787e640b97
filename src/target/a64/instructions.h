/* The instructions that belay uses: one table, read by the encoder and the printer. Each is also a MIR opcode,
 * whose operands fill the table's register fields in order. */
#ifndef BELAY_TARGET_A64_INSTRUCTIONS_H
#define BELAY_TARGET_A64_INSTRUCTIONS_H

#include "target/a64/a64.h"
#include "target/neon/condition.h"

/* How an instruction's types set its bits. */
typedef enum A64Sizing {
  SIZING_NONE,
  SIZING_WORD,     /* Bit 31 for I64. */
  SIZING_BITFIELD, /* Bits 31 and 22 for I64. */
  SIZING_FLOAT,    /* Bit 22 for F64, or lanes of it. */
  SIZING_CONVERT,  /* Both: `type` is the integer's, and `other` the float's. */
  SIZING_LANES,    /* The logarithm of a lane's size, at bit 22. */
  SIZING_WIDENING, /* The same, of lanes half as wide. */
  SIZING_ELEMENTS, /* The same at bit 10. If `mode` is A64_LOW_HALVES, clears bit 30. */
  SIZING_ACCESS,   /* The logarithm of the size, at bit 30. */
  SIZING_UMOV,     /* Bit 30 for lanes of 8 bytes. */
} A64Sizing;

/* How a register is written. */
typedef enum A64View {
  VIEW_TYPED = 1, /* As `type` says: w0, x0, s0, d0, q0 or v0.4s. */
  VIEW_OTHER,     /* As `other` says. */
  VIEW_SCALAR,    /* As the type of a lane says. */
  VIEW_W,
  VIEW_X,
  VIEW_Q,
  VIEW_BYTES,       /* v0.16b */
  VIEW_EIGHT_BYTES, /* v0.8b */
  VIEW_TABLE,       /* {v0.16b} */
  VIEW_LIST,        /* {v0.4s, v1.4s}: `amount` of them */
  VIEW_NARROW,      /* With lanes half as wide. */
  VIEW_NARROW_LOW,  /* The low half of those. */
  VIEW_LANE,        /* v0.s[immediate] */
  VIEW_SECOND_LANE, /* v0.s[amount] */
  VIEW_MOVED_LANE,  /* {v0.s}[immediate] */
  VIEW_FACTOR_LANE, /* v0.s[immediate], of a product */
  VIEW_BASE,        /* [x0] */
  VIEW_EXTENDED,    /* w0, sxtw #amount; `mode` is an A64Extension */
  VIEW_ADDRESS,     /* `mode` is an A64AddressMode; may take a second register */
  VIEW_PAIR_ADDRESS,
  VIEW_LIMIT,
} A64View;

/* A field is a view of a register and the bit where its number goes, or one of the others below. */
#define A64_REGISTER_FIELD(view, bit) ((view) << 5 | (bit))

// clang-format off
#define A64_VIEWS(X) \
  X(R, TYPED) X(O, OTHER) X(S, SCALAR) X(W, W) X(X, X) X(B, BYTES) X(T, TABLE) X(N, NARROW) X(H, NARROW_LOW) \
  X(L, LANE) X(K, SECOND_LANE) X(Q, Q) X(I, LIST) X(M, MOVED_LANE) X(F, FACTOR_LANE) X(E, EIGHT_BYTES)

typedef enum A64Field {
  FIELD__,
#define X(letter, view) \
  FIELD_##letter##D = A64_REGISTER_FIELD(VIEW_##view, 0), FIELD_##letter##N = A64_REGISTER_FIELD(VIEW_##view, 5), \
  FIELD_##letter##A = A64_REGISTER_FIELD(VIEW_##view, 10), FIELD_##letter##M = A64_REGISTER_FIELD(VIEW_##view, 16),
  A64_VIEWS(X)
#undef X
  FIELD_BASE = A64_REGISTER_FIELD(VIEW_BASE, 5),
  FIELD_EXTENDED = A64_REGISTER_FIELD(VIEW_EXTENDED, 16),
  FIELD_ADDRESS = A64_REGISTER_FIELD(VIEW_ADDRESS, 5),
  FIELD_PAIR_ADDRESS = A64_REGISTER_FIELD(VIEW_PAIR_ADDRESS, 5),

  FIELD_SHIFT = VIEW_LIMIT << 5, /* `mode` is an A64Shift, by `amount` */
  FIELD_ARITHMETIC, /* 12 bits, perhaps shifted by 12 */
  FIELD_LOGICAL,    /* A bit mask. */
  FIELD_HALFWORD,   /* 16 bits, shifted by `amount` */
  FIELD_LEFT, FIELD_RIGHT, FIELD_ROTATION, /* `amount` */
  FIELD_EXTRACTED, FIELD_INSERTED,         /* `immediate` bits from bit `amount` */
  FIELD_CONDITION, FIELD_FLAGS,            /* FLAGS is `amount` */
  FIELD_SMALL,                             /* 5 bits */
  FIELD_FLOAT, FIELD_FLOAT_ZERO,           /* FLOAT is the 8-bit form */
  FIELD_BYTE, FIELD_BYTE_INDEX,
  FIELD_SHIFTED_BYTE, FIELD_BYTE_MASK, FIELD_LANES_FLOAT, /* SHIFTED_BYTE by `amount`; a MASK has a bit for each byte */
  FIELD_LANES_LEFT, FIELD_LANES_RIGHT, FIELD_WIDENED, FIELD_NARROWED,
  FIELD_SYMBOL, FIELD_TESTED_BIT,
  FIELD_NEAR, FIELD_FAR, FIELD_VERY_NEAR,  /* Distances of 19, 26 and 14 bits. */
  FIELD_THREAD, FIELD_PREFETCH, FIELD_BARRIER, FIELD_HINT, FIELD_CAUSE,
} A64Field;

/* What an instruction does besides giving a result. */
typedef enum A64Effect {
  EFFECT_PURE,
  EFFECT_READS,  /* Reads the flags. */
  EFFECT_SETS,   /* Sets them, and may read them. */
  EFFECT_TEST,   /* Sets them from its operands alone, and has no result. */
  EFFECT_SINGLE, /* Loads or stores one register, in any address mode. */
  EFFECT_MEMORY, /* Another access whose `type` is what memory holds. */
  EFFECT_OTHER,  /* Any other that must keep its place among accesses. It leaves the flags alone. */
  EFFECT_ANY,    /* That of whatever has no row. */
} A64Effect;

/* Name, mnemonic, fixed bits, effect, sizing, fields. An operand that a result is tied to, and that has no field, comes
 * last. */
#define A64_INSTRUCTIONS(X) \
  X(ADD, "add", 0x0b000000, PURE, WORD, RD, RN, RM, SHIFT) \
  X(ADDS, "adds", 0x2b000000, SETS, WORD, RD, RN, RM, SHIFT) \
  X(SUB, "sub", 0x4b000000, PURE, WORD, RD, RN, RM, SHIFT) \
  X(SUBS, "subs", 0x6b000000, SETS, WORD, RD, RN, RM, SHIFT) \
  X(CMN, "cmn", 0x2b00001f, TEST, WORD, RN, RM, SHIFT, _) \
  X(CMP, "cmp", 0x6b00001f, TEST, WORD, RN, RM, SHIFT, _) \
  /* The same six in the same order, with an immediate, and with an extended register. */ \
  X(ADD_I, "add", 0x11000000, PURE, WORD, RD, RN, ARITHMETIC, _) \
  X(ADDS_I, "adds", 0x31000000, SETS, WORD, RD, RN, ARITHMETIC, _) \
  X(SUB_I, "sub", 0x51000000, PURE, WORD, RD, RN, ARITHMETIC, _) \
  X(SUBS_I, "subs", 0x71000000, SETS, WORD, RD, RN, ARITHMETIC, _) \
  X(CMN_I, "cmn", 0x3100001f, TEST, WORD, RN, ARITHMETIC, _, _) \
  X(CMP_I, "cmp", 0x7100001f, TEST, WORD, RN, ARITHMETIC, _, _) \
  X(ADD_E, "add", 0x0b200000, PURE, WORD, RD, RN, EXTENDED, _) \
  X(ADDS_E, "adds", 0x2b200000, SETS, WORD, RD, RN, EXTENDED, _) \
  X(SUB_E, "sub", 0x4b200000, PURE, WORD, RD, RN, EXTENDED, _) \
  X(SUBS_E, "subs", 0x6b200000, SETS, WORD, RD, RN, EXTENDED, _) \
  X(CMN_E, "cmn", 0x2b20001f, TEST, WORD, RN, EXTENDED, _, _) \
  X(CMP_E, "cmp", 0x6b20001f, TEST, WORD, RN, EXTENDED, _, _) \
  /* Logic: plain, with the second operand inverted, and with an immediate. */ \
  X(AND, "and", 0x0a000000, PURE, WORD, RD, RN, RM, SHIFT) \
  X(ORR, "orr", 0x2a000000, PURE, WORD, RD, RN, RM, SHIFT) \
  X(EOR, "eor", 0x4a000000, PURE, WORD, RD, RN, RM, SHIFT) \
  X(BIC, "bic", 0x0a200000, PURE, WORD, RD, RN, RM, SHIFT) \
  X(ORN, "orn", 0x2a200000, PURE, WORD, RD, RN, RM, SHIFT) \
  X(EON, "eon", 0x4a200000, PURE, WORD, RD, RN, RM, SHIFT) \
  X(AND_I, "and", 0x12000000, PURE, WORD, RD, RN, LOGICAL, _) \
  X(ORR_I, "orr", 0x32000000, PURE, WORD, RD, RN, LOGICAL, _) \
  X(EOR_I, "eor", 0x52000000, PURE, WORD, RD, RN, LOGICAL, _) \
  X(BICS, "bics", 0x6a200000, SETS, WORD, RD, RN, RM, SHIFT) \
  X(TST, "tst", 0x6a00001f, TEST, WORD, RN, RM, SHIFT, _) \
  X(TST_I, "tst", 0x7200001f, TEST, WORD, RN, LOGICAL, _, _) \
  X(MOV, "mov", 0x2a0003e0, PURE, WORD, RD, RM, _, _) \
  X(MVN, "mvn", 0x2a2003e0, PURE, WORD, RD, RM, SHIFT, _) \
  X(MOVZ, "movz", 0x52800000, PURE, WORD, RD, HALFWORD, _, _) \
  X(MOVN, "movn", 0x12800000, PURE, WORD, RD, HALFWORD, _, _) \
  X(MOVK, "movk", 0x72800000, PURE, WORD, RD, HALFWORD, _, _) \
  X(ADRP, "adrp", 0x90000000, PURE, NONE, XD, SYMBOL, _, _) \
  X(ADC, "adc", 0x1a000000, READS, WORD, RD, RN, RM, _) \
  X(ADCS, "adcs", 0x3a000000, SETS, WORD, RD, RN, RM, _) \
  X(SBC, "sbc", 0x5a000000, READS, WORD, RD, RN, RM, _) \
  X(SBCS, "sbcs", 0x7a000000, SETS, WORD, RD, RN, RM, _) \
  X(MUL, "mul", 0x1b007c00, PURE, WORD, RD, RN, RM, _) \
  X(MADD, "madd", 0x1b000000, PURE, WORD, RD, RN, RM, RA) \
  X(MSUB, "msub", 0x1b008000, PURE, WORD, RD, RN, RM, RA) \
  X(SMULL, "smull", 0x9b207c00, PURE, NONE, XD, WN, WM, _) \
  X(UMULL, "umull", 0x9ba07c00, PURE, NONE, XD, WN, WM, _) \
  X(SMADDL, "smaddl", 0x9b200000, PURE, NONE, XD, WN, WM, XA) \
  X(UMADDL, "umaddl", 0x9ba00000, PURE, NONE, XD, WN, WM, XA) \
  X(SMULH, "smulh", 0x9b407c00, PURE, NONE, XD, XN, XM, _) \
  X(UMULH, "umulh", 0x9bc07c00, PURE, NONE, XD, XN, XM, _) \
  X(UDIV, "udiv", 0x1ac00800, PURE, WORD, RD, RN, RM, _) \
  X(SDIV, "sdiv", 0x1ac00c00, PURE, WORD, RD, RN, RM, _) \
  X(LSLV, "lsl", 0x1ac02000, PURE, WORD, RD, RN, RM, _) \
  X(LSRV, "lsr", 0x1ac02400, PURE, WORD, RD, RN, RM, _) \
  X(ASRV, "asr", 0x1ac02800, PURE, WORD, RD, RN, RM, _) \
  X(RORV, "ror", 0x1ac02c00, PURE, WORD, RD, RN, RM, _) \
  X(LSL, "lsl", 0x53000000, PURE, BITFIELD, RD, RN, LEFT, _) \
  X(LSR, "lsr", 0x53000000, PURE, BITFIELD, RD, RN, RIGHT, _) \
  X(ASR, "asr", 0x13000000, PURE, BITFIELD, RD, RN, RIGHT, _) \
  X(EXTR, "extr", 0x13800000, PURE, BITFIELD, RD, RN, RM, ROTATION) \
  X(UBFX, "ubfx", 0x53000000, PURE, BITFIELD, RD, RN, EXTRACTED, _) \
  X(SBFX, "sbfx", 0x13000000, PURE, BITFIELD, RD, RN, EXTRACTED, _) \
  X(UBFIZ, "ubfiz", 0x53000000, PURE, BITFIELD, RD, RN, INSERTED, _) \
  X(SBFIZ, "sbfiz", 0x13000000, PURE, BITFIELD, RD, RN, INSERTED, _) \
  X(BFI, "bfi", 0x33000000, PURE, BITFIELD, RD, RN, INSERTED, _) \
  X(BFXIL, "bfxil", 0x33000000, PURE, BITFIELD, RD, RN, EXTRACTED, _) \
  X(CLZ, "clz", 0x5ac01000, PURE, WORD, RD, RN, _, _) \
  X(RBIT, "rbit", 0x5ac00000, PURE, WORD, RD, RN, _, _) \
  X(REV16, "rev16", 0x5ac00400, PURE, NONE, WD, WN, _, _) \
  X(REV_W, "rev", 0x5ac00800, PURE, NONE, WD, WN, _, _) \
  X(REV_X, "rev", 0xdac00c00, PURE, NONE, XD, XN, _, _) \
  X(CRC32B, "crc32b", 0x1ac04000, PURE, NONE, WD, WN, WM, _) \
  X(CRC32H, "crc32h", 0x1ac04400, PURE, NONE, WD, WN, WM, _) \
  X(CRC32W, "crc32w", 0x1ac04800, PURE, NONE, WD, WN, WM, _) \
  X(CRC32X, "crc32x", 0x9ac04c00, PURE, NONE, WD, WN, XM, _) \
  X(CRC32CB, "crc32cb", 0x1ac05000, PURE, NONE, WD, WN, WM, _) \
  X(CRC32CH, "crc32ch", 0x1ac05400, PURE, NONE, WD, WN, WM, _) \
  X(CRC32CW, "crc32cw", 0x1ac05800, PURE, NONE, WD, WN, WM, _) \
  X(CRC32CX, "crc32cx", 0x9ac05c00, PURE, NONE, WD, WN, XM, _) \
  X(CSEL, "csel", 0x1a800000, READS, WORD, RD, RN, RM, CONDITION) \
  X(CSINC, "csinc", 0x1a800400, READS, WORD, RD, RN, RM, CONDITION) \
  X(CSINV, "csinv", 0x5a800000, READS, WORD, RD, RN, RM, CONDITION) \
  X(CSNEG, "csneg", 0x5a800400, READS, WORD, RD, RN, RM, CONDITION) \
  X(CCMP, "ccmp", 0x7a400000, SETS, WORD, RN, RM, FLAGS, CONDITION) \
  X(CCMP_I, "ccmp", 0x7a400800, SETS, WORD, RN, SMALL, FLAGS, CONDITION) \
  X(CCMN_I, "ccmn", 0x3a400800, SETS, WORD, RN, SMALL, FLAGS, CONDITION) \
  /* Memory. `type` is what memory holds; the mnemonic gains a b or an h for a narrow one. */ \
  X(LDR, "ldr", 0x38400000, SINGLE, ACCESS, RD, ADDRESS, _, _) \
  X(STR, "str", 0x38000000, SINGLE, ACCESS, RD, ADDRESS, _, _) \
  X(LDRS_W, "ldrs", 0x38c00000, SINGLE, ACCESS, WD, ADDRESS, _, _) \
  X(LDRS_X, "ldrs", 0x38800000, SINGLE, ACCESS, XD, ADDRESS, _, _) \
  X(LDAR, "ldar", 0x08dffc00, MEMORY, ACCESS, RD, BASE, _, _) \
  X(STLR, "stlr", 0x089ffc00, MEMORY, ACCESS, RD, BASE, _, _) \
  X(LDXR, "ldxr", 0x085f7c00, MEMORY, ACCESS, RD, BASE, _, _) \
  X(LDAXR, "ldaxr", 0x085ffc00, MEMORY, ACCESS, RD, BASE, _, _) \
  X(STXR, "stxr", 0x08007c00, MEMORY, ACCESS, WM, RD, BASE, _) \
  X(STLXR, "stlxr", 0x0800fc00, MEMORY, ACCESS, WM, RD, BASE, _) \
  X(CASAL, "casal", 0x08e0fc00, MEMORY, ACCESS, RM, RD, BASE, _) \
  X(SWPAL, "swpal", 0x38e08000, MEMORY, ACCESS, RM, RD, BASE, _) \
  X(LDADDAL, "ldaddal", 0x38e00000, MEMORY, ACCESS, RM, RD, BASE, _) \
  X(LDCLRAL, "ldclral", 0x38e01000, MEMORY, ACCESS, RM, RD, BASE, _) \
  X(LDEORAL, "ldeoral", 0x38e02000, MEMORY, ACCESS, RM, RD, BASE, _) \
  X(LDSETAL, "ldsetal", 0x38e03000, MEMORY, ACCESS, RM, RD, BASE, _) \
  X(LDP, "ldp", 0x28400000, MEMORY, NONE, RD, RA, PAIR_ADDRESS, _) \
  X(STP, "stp", 0x28000000, MEMORY, NONE, RD, RA, PAIR_ADDRESS, _) \
  X(LDAXP, "ldaxp", 0xc87f8000, OTHER, NONE, XD, XA, BASE, _) \
  X(STLXP, "stlxp", 0xc8208000, OTHER, NONE, WM, XD, XA, BASE) \
  X(V_LD2, "ld2", 0x4c408000, OTHER, ELEMENTS, ID, BASE, _, _) \
  X(V_LD3, "ld3", 0x4c404000, OTHER, ELEMENTS, ID, BASE, _, _) \
  X(V_LD4, "ld4", 0x4c400000, OTHER, ELEMENTS, ID, BASE, _, _) \
  X(V_ST2, "st2", 0x4c008000, OTHER, ELEMENTS, ID, BASE, _, _) \
  X(V_ST3, "st3", 0x4c004000, OTHER, ELEMENTS, ID, BASE, _, _) \
  X(V_ST4, "st4", 0x4c000000, OTHER, ELEMENTS, ID, BASE, _, _) \
  X(V_LD1R, "ld1r", 0x4d40c000, OTHER, ELEMENTS, ID, BASE, _, _) \
  X(V_LOAD_LANE, "ld1", 0x0d400000, OTHER, NONE, MD, BASE, _, _) \
  X(V_STORE_LANE, "st1", 0x0d000000, OTHER, NONE, MD, BASE, _, _) \
  X(PRFM, "prfm", 0xf9800000, OTHER, NONE, PREFETCH, BASE, _, _) \
  X(DMB, "dmb", 0xd50330bf, OTHER, NONE, BARRIER, _, _, _) \
  X(DSB, "dsb", 0xd503309f, OTHER, NONE, BARRIER, _, _, _) \
  X(ISB, "isb", 0xd50330df, OTHER, NONE, BARRIER, _, _, _) \
  X(HINT, "hint", 0xd503201f, OTHER, NONE, HINT, _, _, _) \
  /* Control. */ \
  X(B, "b", 0x14000000, OTHER, NONE, FAR, _, _, _) \
  X(BL, "bl", 0x94000000, OTHER, NONE, FAR, _, _, _) \
  X(B_IF, "b.", 0x54000000, OTHER, NONE, NEAR, _, _, _) \
  X(CBZ, "cbz", 0x34000000, OTHER, WORD, RD, NEAR, _, _) \
  X(CBNZ, "cbnz", 0x35000000, OTHER, WORD, RD, NEAR, _, _) \
  X(TBZ, "tbz", 0x36000000, OTHER, NONE, XD, TESTED_BIT, VERY_NEAR, _) \
  X(TBNZ, "tbnz", 0x37000000, OTHER, NONE, XD, TESTED_BIT, VERY_NEAR, _) \
  X(BR, "br", 0xd61f0000, OTHER, NONE, XN, _, _, _) \
  X(BLR, "blr", 0xd63f0000, OTHER, NONE, XN, _, _, _) \
  X(RET, "ret", 0xd65f03c0, OTHER, NONE, _, _, _, _) \
  X(NOP, "nop", 0xd503201f, OTHER, NONE, _, _, _, _) \
  X(BRK, "brk", 0xd4200000, OTHER, NONE, CAUSE, _, _, _) \
  X(MRS, "mrs", 0xd53bd040, OTHER, NONE, XD, THREAD, _, _) \
  /* Floats. */ \
  X(FMOV, "fmov", 0x1e204000, PURE, FLOAT, RD, RN, _, _) \
  X(FMOV_I, "fmov", 0x1e201000, PURE, FLOAT, RD, FLOAT, _, _) \
  X(FMOV_TO_INTEGER, "fmov", 0x1e260000, PURE, CONVERT, RD, ON, _, _) \
  X(FMOV_TO_FLOAT, "fmov", 0x1e270000, PURE, CONVERT, OD, RN, _, _) \
  X(FCVTZS, "fcvtzs", 0x1e380000, PURE, CONVERT, RD, ON, _, _) \
  X(FCVTZU, "fcvtzu", 0x1e390000, PURE, CONVERT, RD, ON, _, _) \
  X(SCVTF, "scvtf", 0x1e220000, PURE, CONVERT, OD, RN, _, _) \
  X(UCVTF, "ucvtf", 0x1e230000, PURE, CONVERT, OD, RN, _, _) \
  X(FCVT_WIDEN, "fcvt", 0x1e22c000, PURE, NONE, RD, ON, _, _) \
  X(FCVT_NARROW, "fcvt", 0x1e624000, PURE, NONE, RD, ON, _, _) \
  X(FCVT_FROM_HALF, "fcvt", 0x1ee24000, PURE, NONE, RD, ON, _, _) \
  X(FCVT_TO_HALF, "fcvt", 0x1e23c000, PURE, NONE, OD, RN, _, _) \
  X(FADD, "fadd", 0x1e202800, PURE, FLOAT, RD, RN, RM, _) \
  X(FSUB, "fsub", 0x1e203800, PURE, FLOAT, RD, RN, RM, _) \
  X(FMUL, "fmul", 0x1e200800, PURE, FLOAT, RD, RN, RM, _) \
  X(FNMUL, "fnmul", 0x1e208800, PURE, FLOAT, RD, RN, RM, _) \
  X(FDIV, "fdiv", 0x1e201800, PURE, FLOAT, RD, RN, RM, _) \
  X(FMAX, "fmax", 0x1e204800, PURE, FLOAT, RD, RN, RM, _) \
  X(FMIN, "fmin", 0x1e205800, PURE, FLOAT, RD, RN, RM, _) \
  X(FMAXNM, "fmaxnm", 0x1e206800, PURE, FLOAT, RD, RN, RM, _) \
  X(FMINNM, "fminnm", 0x1e207800, PURE, FLOAT, RD, RN, RM, _) \
  X(FMADD, "fmadd", 0x1f000000, PURE, FLOAT, RD, RN, RM, RA) \
  X(FMSUB, "fmsub", 0x1f008000, PURE, FLOAT, RD, RN, RM, RA) \
  X(FNMADD, "fnmadd", 0x1f200000, PURE, FLOAT, RD, RN, RM, RA) \
  X(FNMSUB, "fnmsub", 0x1f208000, PURE, FLOAT, RD, RN, RM, RA) \
  X(FABS, "fabs", 0x1e20c000, PURE, FLOAT, RD, RN, _, _) \
  X(FNEG, "fneg", 0x1e214000, PURE, FLOAT, RD, RN, _, _) \
  X(FSQRT, "fsqrt", 0x1e21c000, PURE, FLOAT, RD, RN, _, _) \
  X(FRINTN, "frintn", 0x1e244000, PURE, FLOAT, RD, RN, _, _) \
  X(FRINTP, "frintp", 0x1e24c000, PURE, FLOAT, RD, RN, _, _) \
  X(FRINTM, "frintm", 0x1e254000, PURE, FLOAT, RD, RN, _, _) \
  X(FRINTZ, "frintz", 0x1e25c000, PURE, FLOAT, RD, RN, _, _) \
  X(FRINTA, "frinta", 0x1e264000, PURE, FLOAT, RD, RN, _, _) \
  X(FRINTX, "frintx", 0x1e274000, PURE, FLOAT, RD, RN, _, _) \
  X(FRINTI, "frinti", 0x1e27c000, PURE, FLOAT, RD, RN, _, _) \
  X(FCMP, "fcmp", 0x1e202000, TEST, FLOAT, RN, RM, _, _) \
  X(FCMP_ZERO, "fcmp", 0x1e202008, TEST, FLOAT, RN, FLOAT_ZERO, _, _) \
  X(FCCMP, "fccmp", 0x1e200400, SETS, FLOAT, RN, RM, FLAGS, CONDITION) \
  X(FCSEL, "fcsel", 0x1e200c00, READS, FLOAT, RD, RN, RM, CONDITION) \
  /* Vectors. */ \
  X(V_MOV, "mov", 0x4ea01c00, PURE, NONE, BD, BN, _, _) \
  X(V_MOVI, "movi", 0x4f00e400, PURE, NONE, BD, BYTE, _, _) \
  X(V_MOVI_SHIFTED, "movi", 0x4f000400, PURE, NONE, RD, SHIFTED_BYTE, _, _) \
  X(V_MVNI, "mvni", 0x6f000400, PURE, NONE, RD, SHIFTED_BYTE, _, _) \
  X(V_MOVI_MASK, "movi", 0x6f00e400, PURE, NONE, RD, BYTE_MASK, _, _) \
  X(V_AND, "and", 0x4e201c00, PURE, NONE, BD, BN, BM, _) \
  X(V_BIC, "bic", 0x4e601c00, PURE, NONE, BD, BN, BM, _) \
  X(V_ORR, "orr", 0x4ea01c00, PURE, NONE, BD, BN, BM, _) \
  X(V_ORN, "orn", 0x4ee01c00, PURE, NONE, BD, BN, BM, _) \
  X(V_EOR, "eor", 0x6e201c00, PURE, NONE, BD, BN, BM, _) \
  X(V_BSL, "bsl", 0x6e601c00, PURE, NONE, BD, BN, BM, _) \
  X(V_BIT, "bit", 0x6ea01c00, PURE, NONE, BD, BN, BM, _) \
  X(V_BIF, "bif", 0x6ee01c00, PURE, NONE, BD, BN, BM, _) \
  X(V_PMUL, "pmul", 0x6e209c00, PURE, NONE, BD, BN, BM, _) \
  X(V_AESE, "aese", 0x4e284800, PURE, NONE, BD, BN, _, _) \
  X(V_AESD, "aesd", 0x4e285800, PURE, NONE, BD, BN, _, _) \
  X(V_AESMC, "aesmc", 0x4e286800, PURE, NONE, BD, BN, _, _) \
  X(V_AESIMC, "aesimc", 0x4e287800, PURE, NONE, BD, BN, _, _) \
  X(V_NOT, "not", 0x6e205800, PURE, NONE, BD, BN, _, _) \
  X(V_CNT, "cnt", 0x4e205800, PURE, NONE, BD, BN, _, _) \
  X(V_RBIT, "rbit", 0x6e605800, PURE, NONE, BD, BN, _, _) \
  X(V_TBL, "tbl", 0x4e000000, PURE, NONE, BD, TN, BM, _) \
  X(V_TBX, "tbx", 0x4e001000, PURE, NONE, BD, TN, BM, _) \
  X(V_EXT, "ext", 0x6e000000, PURE, NONE, BD, BN, BM, BYTE_INDEX) \
  X(V_ADD, "add", 0x4e208400, PURE, LANES, RD, RN, RM, _) \
  X(V_SUB, "sub", 0x6e208400, PURE, LANES, RD, RN, RM, _) \
  X(V_MUL, "mul", 0x4e209c00, PURE, LANES, RD, RN, RM, _) \
  X(V_MLA, "mla", 0x4e209400, PURE, LANES, RD, RN, RM, _) \
  X(V_MLS, "mls", 0x6e209400, PURE, LANES, RD, RN, RM, _) \
  X(V_SQDMULH, "sqdmulh", 0x4e20b400, PURE, LANES, RD, RN, RM, _) \
  X(V_SQRDMULH, "sqrdmulh", 0x6e20b400, PURE, LANES, RD, RN, RM, _) \
  X(V_SHADD, "shadd", 0x4e200400, PURE, LANES, RD, RN, RM, _) \
  X(V_UHADD, "uhadd", 0x6e200400, PURE, LANES, RD, RN, RM, _) \
  X(V_SRHADD, "srhadd", 0x4e201400, PURE, LANES, RD, RN, RM, _) \
  X(V_URHADD, "urhadd", 0x6e201400, PURE, LANES, RD, RN, RM, _) \
  X(V_SHSUB, "shsub", 0x4e202400, PURE, LANES, RD, RN, RM, _) \
  X(V_UHSUB, "uhsub", 0x6e202400, PURE, LANES, RD, RN, RM, _) \
  X(V_SABD, "sabd", 0x4e207400, PURE, LANES, RD, RN, RM, _) \
  X(V_UABD, "uabd", 0x6e207400, PURE, LANES, RD, RN, RM, _) \
  X(V_SMAXP, "smaxp", 0x4e20a400, PURE, LANES, RD, RN, RM, _) \
  X(V_UMAXP, "umaxp", 0x6e20a400, PURE, LANES, RD, RN, RM, _) \
  X(V_SMINP, "sminp", 0x4e20ac00, PURE, LANES, RD, RN, RM, _) \
  X(V_UMINP, "uminp", 0x6e20ac00, PURE, LANES, RD, RN, RM, _) \
  X(V_CLS, "cls", 0x4e204800, PURE, LANES, RD, RN, _, _) \
  X(V_REV16, "rev16", 0x4e201800, PURE, LANES, RD, RN, _, _) \
  X(V_REV32, "rev32", 0x6e200800, PURE, LANES, RD, RN, _, _) \
  X(V_REV64, "rev64", 0x4e200800, PURE, LANES, RD, RN, _, _) \
  X(V_ADDV, "addv", 0x4e31b800, PURE, LANES, SD, RN, _, _) \
  X(V_ADDV_HALF, "addv", 0x0e31b800, PURE, NONE, SD, EN, _, _) \
  X(V_UMINV, "uminv", 0x6e31a800, PURE, LANES, SD, RN, _, _) \
  X(V_UMAXV, "umaxv", 0x6e30a800, PURE, LANES, SD, RN, _, _) \
  X(V_SMINV, "sminv", 0x4e31a800, PURE, LANES, SD, RN, _, _) \
  X(V_SMAXV, "smaxv", 0x4e30a800, PURE, LANES, SD, RN, _, _) \
  X(V_SMAX, "smax", 0x4e206400, PURE, LANES, RD, RN, RM, _) \
  X(V_SMIN, "smin", 0x4e206c00, PURE, LANES, RD, RN, RM, _) \
  X(V_UMAX, "umax", 0x6e206400, PURE, LANES, RD, RN, RM, _) \
  X(V_UMIN, "umin", 0x6e206c00, PURE, LANES, RD, RN, RM, _) \
  X(V_SQADD, "sqadd", 0x4e200c00, PURE, LANES, RD, RN, RM, _) \
  X(V_UQADD, "uqadd", 0x6e200c00, PURE, LANES, RD, RN, RM, _) \
  X(V_SQSUB, "sqsub", 0x4e202c00, PURE, LANES, RD, RN, RM, _) \
  X(V_UQSUB, "uqsub", 0x6e202c00, PURE, LANES, RD, RN, RM, _) \
  X(V_SSHL, "sshl", 0x4e204400, PURE, LANES, RD, RN, RM, _) \
  X(V_USHL, "ushl", 0x6e204400, PURE, LANES, RD, RN, RM, _) \
  X(V_SRSHL, "srshl", 0x4e205400, PURE, LANES, RD, RN, RM, _) \
  X(V_URSHL, "urshl", 0x6e205400, PURE, LANES, RD, RN, RM, _) \
  X(V_SQSHL, "sqshl", 0x4e204c00, PURE, LANES, RD, RN, RM, _) \
  X(V_UQSHL, "uqshl", 0x6e204c00, PURE, LANES, RD, RN, RM, _) \
  X(V_SQRSHL, "sqrshl", 0x4e205c00, PURE, LANES, RD, RN, RM, _) \
  X(V_UQRSHL, "uqrshl", 0x6e205c00, PURE, LANES, RD, RN, RM, _) \
  X(V_ADDP, "addp", 0x4e20bc00, PURE, LANES, RD, RN, RM, _) \
  X(V_CMTST, "cmtst", 0x4e208c00, PURE, LANES, RD, RN, RM, _) \
  X(V_CMEQ, "cmeq", 0x6e208c00, PURE, LANES, RD, RN, RM, _) \
  X(V_CMGT, "cmgt", 0x4e203400, PURE, LANES, RD, RN, RM, _) \
  X(V_CMGE, "cmge", 0x4e203c00, PURE, LANES, RD, RN, RM, _) \
  X(V_CMHI, "cmhi", 0x6e203400, PURE, LANES, RD, RN, RM, _) \
  X(V_CMHS, "cmhs", 0x6e203c00, PURE, LANES, RD, RN, RM, _) \
  X(V_UZP1, "uzp1", 0x4e001800, PURE, LANES, RD, RN, RM, _) \
  X(V_UZP2, "uzp2", 0x4e005800, PURE, LANES, RD, RN, RM, _) \
  X(V_TRN1, "trn1", 0x4e002800, PURE, LANES, RD, RN, RM, _) \
  X(V_TRN2, "trn2", 0x4e006800, PURE, LANES, RD, RN, RM, _) \
  X(V_ZIP1, "zip1", 0x4e003800, PURE, LANES, RD, RN, RM, _) \
  X(V_ZIP2, "zip2", 0x4e007800, PURE, LANES, RD, RN, RM, _) \
  X(V_SQABS, "sqabs", 0x4e207800, PURE, LANES, RD, RN, _, _) \
  X(V_SQNEG, "sqneg", 0x6e207800, PURE, LANES, RD, RN, _, _) \
  X(V_ABS, "abs", 0x4e20b800, PURE, LANES, RD, RN, _, _) \
  X(V_NEG, "neg", 0x6e20b800, PURE, LANES, RD, RN, _, _) \
  X(V_CLZ, "clz", 0x6e204800, PURE, LANES, RD, RN, _, _) \
  X(V_SHL, "shl", 0x4f005400, PURE, NONE, RD, RN, LANES_LEFT, _) \
  X(V_USHR, "ushr", 0x6f000400, PURE, NONE, RD, RN, LANES_RIGHT, _) \
  X(V_SSHR, "sshr", 0x4f000400, PURE, NONE, RD, RN, LANES_RIGHT, _) \
  X(V_USRA, "usra", 0x6f001400, PURE, NONE, RD, RN, LANES_RIGHT, _) \
  X(V_SSRA, "ssra", 0x4f001400, PURE, NONE, RD, RN, LANES_RIGHT, _) \
  X(V_SQSHLU, "sqshlu", 0x6f006400, PURE, NONE, RD, RN, LANES_LEFT, _) \
  X(V_SDOT, "sdot", 0x4e809400, PURE, NONE, RD, BN, BM, _) \
  X(V_UDOT, "udot", 0x6e809400, PURE, NONE, RD, BN, BM, _) \
  X(V_SHA256H, "sha256h", 0x5e004000, PURE, NONE, QD, QN, RM, _) \
  X(V_SHA256H2, "sha256h2", 0x5e005000, PURE, NONE, QD, QN, RM, _) \
  X(V_SHA256SU0, "sha256su0", 0x5e282800, PURE, NONE, RD, RN, _, _) \
  X(V_SHA256SU1, "sha256su1", 0x5e006000, PURE, NONE, RD, RN, RM, _) \
  /* Widening; `type` is the result's. Each form for the high half follows that for the low. */ \
  X(V_USHLL, "ushll", 0x2f00a400, PURE, NONE, RD, HN, WIDENED, _) \
  X(V_USHLL2, "ushll2", 0x6f00a400, PURE, NONE, RD, NN, WIDENED, _) \
  X(V_SSHLL, "sshll", 0x0f00a400, PURE, NONE, RD, HN, WIDENED, _) \
  X(V_SSHLL2, "sshll2", 0x4f00a400, PURE, NONE, RD, NN, WIDENED, _) \
  /* In the order of NeonWideningKind. */ \
  X(V_SADDL, "saddl", 0x0e200000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_SADDL2, "saddl2", 0x4e200000, PURE, WIDENING, RD, NN, NM, _) \
  X(V_UADDL, "uaddl", 0x2e200000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_UADDL2, "uaddl2", 0x6e200000, PURE, WIDENING, RD, NN, NM, _) \
  X(V_SSUBL, "ssubl", 0x0e202000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_SSUBL2, "ssubl2", 0x4e202000, PURE, WIDENING, RD, NN, NM, _) \
  X(V_USUBL, "usubl", 0x2e202000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_USUBL2, "usubl2", 0x6e202000, PURE, WIDENING, RD, NN, NM, _) \
  X(V_SADDW, "saddw", 0x0e201000, PURE, WIDENING, RD, RN, HM, _) \
  X(V_SADDW2, "saddw2", 0x4e201000, PURE, WIDENING, RD, RN, NM, _) \
  X(V_UADDW, "uaddw", 0x2e201000, PURE, WIDENING, RD, RN, HM, _) \
  X(V_UADDW2, "uaddw2", 0x6e201000, PURE, WIDENING, RD, RN, NM, _) \
  X(V_SSUBW, "ssubw", 0x0e203000, PURE, WIDENING, RD, RN, HM, _) \
  X(V_SSUBW2, "ssubw2", 0x4e203000, PURE, WIDENING, RD, RN, NM, _) \
  X(V_USUBW, "usubw", 0x2e203000, PURE, WIDENING, RD, RN, HM, _) \
  X(V_USUBW2, "usubw2", 0x6e203000, PURE, WIDENING, RD, RN, NM, _) \
  X(V_SMLAL, "smlal", 0x0e208000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_SMLAL2, "smlal2", 0x4e208000, PURE, WIDENING, RD, NN, NM, _) \
  X(V_UMLAL, "umlal", 0x2e208000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_UMLAL2, "umlal2", 0x6e208000, PURE, WIDENING, RD, NN, NM, _) \
  X(V_SMLSL, "smlsl", 0x0e20a000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_SMLSL2, "smlsl2", 0x4e20a000, PURE, WIDENING, RD, NN, NM, _) \
  X(V_UMLSL, "umlsl", 0x2e20a000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_UMLSL2, "umlsl2", 0x6e20a000, PURE, WIDENING, RD, NN, NM, _) \
  X(V_SMULL, "smull", 0x0e20c000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_SMULL2, "smull2", 0x4e20c000, PURE, WIDENING, RD, NN, NM, _) \
  X(V_UMULL, "umull", 0x2e20c000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_UMULL2, "umull2", 0x6e20c000, PURE, WIDENING, RD, NN, NM, _) \
  X(V_SQDMULL, "sqdmull", 0x0e20d000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_PMULL, "pmull", 0x0e20e000, PURE, WIDENING, RD, HN, HM, _) \
  X(V_SADDLP, "saddlp", 0x4e202800, PURE, WIDENING, RD, NN, _, _) \
  X(V_UADDLP, "uaddlp", 0x6e202800, PURE, WIDENING, RD, NN, _, _) \
  /* Narrowing; `type` is the operand's. */ \
  X(V_SQXTN, "sqxtn", 0x0e214800, PURE, WIDENING, HD, RN, _, _) \
  X(V_UQXTN, "uqxtn", 0x2e214800, PURE, WIDENING, HD, RN, _, _) \
  X(V_SQXTUN, "sqxtun", 0x2e212800, PURE, WIDENING, HD, RN, _, _) \
  X(V_RADDHN, "raddhn", 0x2e204000, PURE, WIDENING, HD, RN, RM, _) \
  X(V_RSUBHN, "rsubhn", 0x2e206000, PURE, WIDENING, HD, RN, RM, _) \
  X(V_RSHRN, "rshrn", 0x0f008c00, PURE, NONE, HD, RN, NARROWED, _) \
  X(V_SQSHRN, "sqshrn", 0x0f009400, PURE, NONE, HD, RN, NARROWED, _) \
  X(V_UQSHRN, "uqshrn", 0x2f009400, PURE, NONE, HD, RN, NARROWED, _) \
  X(V_SQRSHRN, "sqrshrn", 0x0f009c00, PURE, NONE, HD, RN, NARROWED, _) \
  X(V_UQRSHRN, "uqrshrn", 0x2f009c00, PURE, NONE, HD, RN, NARROWED, _) \
  X(V_SQSHRUN, "sqshrun", 0x2f008400, PURE, NONE, HD, RN, NARROWED, _) \
  X(V_SQRSHRUN, "sqrshrun", 0x2f008c00, PURE, NONE, HD, RN, NARROWED, _) \
  /* Lanes. */ \
  X(V_DUP, "dup", 0x4e000c00, PURE, NONE, RD, SN, _, _) \
  X(V_DUP_LANE, "dup", 0x4e000400, PURE, NONE, RD, LN, _, _) \
  X(V_DUP_SCALAR, "dup", 0x5e000400, PURE, NONE, SD, LN, _, _) \
  X(V_UMOV, "umov", 0x0e003c00, PURE, UMOV, SD, LN, _, _) \
  X(V_INS, "ins", 0x4e001c00, PURE, NONE, LD, SN, _, _) \
  X(V_INS_LANE, "ins", 0x6e000400, PURE, NONE, LD, KN, _, _) \
  /* Vectors of floats. */ \
  X(V_FADD, "fadd", 0x4e20d400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FSUB, "fsub", 0x4ea0d400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FMUL, "fmul", 0x6e20dc00, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FDIV, "fdiv", 0x6e20fc00, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FMAX, "fmax", 0x4e20f400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FMIN, "fmin", 0x4ea0f400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FMAXNM, "fmaxnm", 0x4e20c400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FMINNM, "fminnm", 0x4ea0c400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FMLA, "fmla", 0x4e20cc00, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FMLS, "fmls", 0x4ea0cc00, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FMUL_LANE, "fmul", 0x4f809000, PURE, FLOAT, RD, RN, FM, _) \
  X(V_FMLA_LANE, "fmla", 0x4f801000, PURE, FLOAT, RD, RN, FM, _) \
  X(V_FMLS_LANE, "fmls", 0x4f805000, PURE, FLOAT, RD, RN, FM, _) \
  X(V_FMOV_I, "fmov", 0x4f00f400, PURE, NONE, RD, LANES_FLOAT, _, _) \
  X(V_FABD, "fabd", 0x6ea0d400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FMULX, "fmulx", 0x4e20dc00, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FADDP, "faddp", 0x6e20d400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FMAXP, "fmaxp", 0x6e20f400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FMINP, "fminp", 0x6ea0f400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FRECPS, "frecps", 0x4e20fc00, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FRSQRTS, "frsqrts", 0x4ea0fc00, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FRECPE, "frecpe", 0x4ea1d800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FRSQRTE, "frsqrte", 0x6ea1d800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FCMEQ, "fcmeq", 0x4e20e400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FCMGE, "fcmge", 0x6e20e400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FCMGT, "fcmgt", 0x6ea0e400, PURE, FLOAT, RD, RN, RM, _) \
  X(V_FABS, "fabs", 0x4ea0f800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FNEG, "fneg", 0x6ea0f800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FSQRT, "fsqrt", 0x6ea1f800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FRINTN, "frintn", 0x4e218800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FRINTP, "frintp", 0x4ea18800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FRINTM, "frintm", 0x4e219800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FRINTZ, "frintz", 0x4ea19800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FRINTA, "frinta", 0x6e218800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FRINTX, "frintx", 0x6e219800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FRINTI, "frinti", 0x6ea19800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FCVTZS, "fcvtzs", 0x4ea1b800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FCVTZU, "fcvtzu", 0x6ea1b800, PURE, FLOAT, RD, RN, _, _) \
  X(V_FCVTL, "fcvtl", 0x0e617800, PURE, NONE, RD, HN, _, _) \
  X(V_FCVTL2, "fcvtl2", 0x4e617800, PURE, NONE, RD, NN, _, _) \
  X(V_FCVTN, "fcvtn", 0x0e616800, PURE, NONE, HD, RN, _, _) \
  X(V_SCVTF, "scvtf", 0x4e21d800, PURE, FLOAT, RD, RN, _, _) \
  X(V_UCVTF, "ucvtf", 0x6e21d800, PURE, FLOAT, RD, RN, _, _)

/* What MIR has besides: each stands for a sequence, or for something that only the frame's layout decides. */
#define A64_PSEUDOS(X) \
  X(READ_REGISTER)    /* result; `immediate` is the stack or frame pointer, and `offset` is added */ \
  X(WRITE_STACK)      /* the new stack pointer, but for `offset` */ \
  X(PROBE)            /* bytes; touches each page of that many below the stack pointer */ \
  X(RETURN_ADDRESS)   /* result */ \
  X(THREAD_LOCAL)     /* result, then temporaries; the offset of `symbol` under the IrTlsModel in `immediate` */ \
  X(SELECT_BITS)      /* result, if set, if clear, mask; in place on whichever shares the result's register */ \
  X(TABLE_JUMP)       /* table, index */ \
  X(ATOMIC_UPDATE)    /* old, new, address, value; `immediate` is the IrUpdate and `form` the IrOrdering */ \
  X(COMPARE_EXCHANGE) /* old, address, expected, new; sets the flags as a comparison of the first and third */ \
  X(EXCHANGE_PAIR)    /* the same with pairs, 16 bytes in all; with no `expected`, a store */
// clang-format on

typedef enum A64Opcode {
  A64_BEFORE_FIRST_OPCODE = MIR_FIRST_TARGET_OPCODE - 1,
#define X(name, ...) A64_##name,
  A64_INSTRUCTIONS(X) A64_PSEUDOS(X)
#undef X
} A64Opcode;

enum { A64_FIRST_PSEUDO = A64_READ_REGISTER, A64_FIELD_LIMIT = 4 };

typedef struct A64Description {
  const char *mnemonic;
  uint32_t bits;
  uint8_t sizing;
  uint16_t fields[A64_FIELD_LIMIT];
} A64Description;

const A64Description *a64_describe(A64Opcode opcode);

/* Of any MIR opcode. */
extern const uint8_t a64_effects[A64_FIRST_PSEUDO];
static inline A64Effect a64_effect(unsigned opcode) {
  return opcode >= MIR_FIRST_TARGET_OPCODE && opcode < A64_FIRST_PSEUDO ? a64_effects[opcode] : EFFECT_ANY;
}

typedef enum A64Shift { A64_SHIFT_LSL, A64_SHIFT_LSR, A64_SHIFT_ASR, A64_SHIFT_ROR } A64Shift;
typedef enum A64Extension { A64_UXTB, A64_UXTH, A64_UXTW, A64_UXTX, A64_SXTB, A64_SXTH, A64_SXTW } A64Extension;

enum { A64_LOW_HALVES = 1 };

/* The indexed modes have the numbers of their extensions, and shift the index by `amount`. */
typedef enum A64AddressMode {
  A64_OFFSET,
  A64_INDEX_UXTW = A64_UXTW,
  A64_INDEX = A64_UXTX,
  A64_INDEX_SXTW = A64_SXTW,
  A64_BEFORE, /* Adds the offset to the base, and then accesses. */
  A64_AFTER,
} A64AddressMode;

/* Name, ELF number, and how assembly text asks for it: before the symbol for GNU, and after it for Apple. */
// clang-format off
#define A64_RELOCATIONS(X) \
  X(ABS64, 257, "", "") X(ABS32, 258, "", "") X(PREL64, 260, "", "") X(PREL32, 261, "", "") \
  X(HALFWORD0, 264, "#:abs_g0_nc:", "") X(HALFWORD1, 266, "#:abs_g1_nc:", "") X(HALFWORD2, 268, "#:abs_g2_nc:", "") \
  X(HALFWORD3, 269, "#:abs_g3:", "") X(JUMP, 282, "", "") X(CALL, 283, "", "") \
  X(PAGE, 275, "", "@PAGE") X(ADD_LOW, 277, ":lo12:", "@PAGEOFF") X(ACCESS8_LOW, 278, ":lo12:", "@PAGEOFF") \
  X(ACCESS16_LOW, 284, ":lo12:", "@PAGEOFF") X(ACCESS32_LOW, 285, ":lo12:", "@PAGEOFF") \
  X(ACCESS64_LOW, 286, ":lo12:", "@PAGEOFF") X(ACCESS128_LOW, 299, ":lo12:", "@PAGEOFF") \
  X(LITERAL, 273, "", "") X(NEAR_ADDRESS, 274, "", "") X(TEST_BRANCH, 279, "", "") X(SHORT_BRANCH, 280, "", "") \
  X(GOT_PAGE, 311, ":got:", "@GOTPAGE") X(GOT_LOW, 312, ":got_lo12:", "@GOTPAGEOFF") \
  X(INITIAL_PAGE, 541, ":gottprel:", "") X(INITIAL_LOW, 542, ":gottprel_lo12:", "") \
  X(LOCAL_HIGH, 549, ":tprel_hi12:", "") X(LOCAL_LOW, 551, ":tprel_lo12_nc:", "") \
  X(DESCRIPTOR_PAGE, 562, ":tlsdesc:", "@TLVPPAGE") X(DESCRIPTOR_LOAD, 563, ":tlsdesc_lo12:", "@TLVPPAGEOFF") \
  X(DESCRIPTOR_ADD, 564, ":tlsdesc_lo12:", "") X(DESCRIPTOR_CALL, 569, "", "")
// clang-format on

typedef enum A64Relocation {
#define X(name, number, ...) A64_RELOCATE_##name = (number),
  A64_RELOCATIONS(X)
#undef X
} A64Relocation;

/* A real instruction. In MIR, `mode` and `other` are kept in `form`, and `amount` in `scale`. */
typedef struct A64Inst {
  uint16_t opcode;
  uint8_t type, other; /* MachineType */
  Register registers[A64_FIELD_LIMIT];
  uint8_t condition, mode, amount;
  uint8_t symbol;      /* MirSymbolKind; with one, `immediate` is the addend or the address_id. */
  uint16_t relocation; /* A64Relocation */
  uint32_t index;      /* Of the symbol; of a branch, the label plus 1, or 0 if it has only a distance. */
  int64_t immediate;
} A64Inst;

uint32_t a64_encode(const A64Inst *inst);
void a64_print(Emitter *emitter, const A64Inst *inst);

/* Whether a constant has a short form. For a bit mask and a float, the form's bits, or -1. */
bool a64_is_arithmetic(uint64_t value);
int a64_logical_bits(uint64_t value, MachineType type);
int a64_float_bits(uint64_t bits, MachineType type);
bool a64_is_offset(int64_t offset, MachineType type);

static inline unsigned a64_log_size(MachineType type) { return lowest_bit(type_size(type)); }
static inline unsigned a64_width(MachineType type) { return type == TYPE_I64 ? 64 : 32; }

enum { A64_PLAIN_TRAP = 1 }; /* Among brk's causes. */

#endif
