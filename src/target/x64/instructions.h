/* The instructions of x86-64: one table, from which the encoder, the printer and selection all work. */
#ifndef BELAY_TARGET_X64_INSTRUCTIONS_H
#define BELAY_TARGET_X64_INSTRUCTIONS_H

#include "target/x64/x64.h"

/* Name, the operands in the order that AT&T syntax has them, and the immediate's field.
 *
 *   r  the register in ModRM's reg field     v  the register in VEX's vvvv field; absent without VEX
 *   m  ModRM's register or memory            o  the register in the opcode's low bits
 *   i  the immediate    c  %cl               s  a symbol, at a 32-bit distance
 *   x  the register in the immediate's upper four bits
 *
 * A shape with an m but no r has a digit of the opcode in the reg field. */
// clang-format off
#define X64_SHAPES(X) \
  X(NONE, "", NO_FIELD) X(SECOND_BYTE, "", NO_FIELD) /* the digit is a whole byte after the opcode */ \
  X(M, "m", NO_FIELD) X(M_IMMEDIATE, "im", FULL_FIELD) X(M_BYTE, "im", BYTE_FIELD) X(M_CL, "cm", NO_FIELD) \
  X(RM, "mr", NO_FIELD) X(RM_IMMEDIATE, "imr", FULL_FIELD) X(RM_BYTE, "imr", BYTE_FIELD) \
  X(MR, "rm", NO_FIELD) X(MR_BYTE, "irm", BYTE_FIELD) X(MR_CL, "crm", NO_FIELD) \
  X(RVM, "mvr", NO_FIELD) X(RVM_BYTE, "imvr", BYTE_FIELD) X(RMV, "vmr", NO_FIELD) \
  X(RVMX, "xmvr", BYTE_FIELD) X(MVR, "rvm", NO_FIELD) \
  X(VM, "mv", NO_FIELD) X(VM_BYTE, "imv", BYTE_FIELD) \
  X(O, "o", NO_FIELD) X(O_IMMEDIATE, "io", FULL_FIELD) X(SYMBOL, "s", NO_FIELD) X(WORD, "i", WORD_FIELD)
// clang-format on

typedef enum X64Shape {
#define X(name, operands, field) SHAPE_##name,
  X64_SHAPES(X)
#undef X
} X64Shape;

typedef enum X64Trait {
  SIZED = 1 << 0,       /* The operand size picks a suffix, and the 66 prefix or REX.W. */
  BYTE_FORM = 1 << 1,   /* On bytes, the opcode is one less. */
  WIDE = 1 << 2,        /* Always has REX.W. */
  REVERSIBLE = 1 << 3,  /* Between registers it is written the other way round, with an opcode two less. */
  SHORT_FORM = 1 << 4,  /* With an opcode two more, the immediate is a signed byte. */
  ACCUMULATOR = 1 << 5, /* Has a form for %rax with no ModRM. */
  BY_ONE = 1 << 6,      /* Has a form with no immediate, for 1. */
  CONDITIONAL = 1 << 7, /* Reads the flags: the condition is added to the opcode and the mnemonic. */
  CARRIES = 1 << 8,     /* Reads the carry flag. */
  SSE = 1 << 9,         /* With AVX, has a VEX form whose mnemonic starts with v. */
  VEX = 1 << 10,        /* Has only a VEX form. */
  COMMUTES = 1 << 11,
  PARTIAL = 1 << 12,  /* Keeps part of its result's register, and so waits for whatever wrote that last. */
  TESTS = 1 << 13,    /* Leaves the zero and sign flags as a test of its result would. */
  INDIRECT = 1 << 14, /* Its operand is printed with a star. */
  SUFFIXED = 1 << 15, /* Its VEX form needs an x or a y to say how much memory it reads. */
  /* An instruction of size 32 works on %ymm registers, and its m has twice the row's width, but for these: */
  ONLY_LONG = 1 << 16, /* Has no other size. */
  SHORT_M = 1 << 17,   /* Its m, or the index in it, stays as it is. */
  SHORT_R = 1 << 18,   /* Its r and v stay %xmm registers. */
  /* Instructions on vector registers are taken to leave the flags alone, and all others to change them, but for these:
   */
  KEEPS_FLAGS = 1 << 19,
  SETS_FLAGS = 1 << 20,
  NARROWS = SUFFIXED | SHORT_R,
  INTEGER = SIZED | BYTE_FORM,
} X64Trait;

/* Three rows in a fixed order: into a register, into memory, and with an immediate. */
enum { X64_TO_MEMORY = 1, X64_WITH_IMMEDIATE = 2 };
// clang-format off
#define X64_ARITHMETIC(X, name, mnemonic, load, store, digit, traits) \
  X(name, mnemonic, RM, NP, 1, load, 0, 0, INTEGER | REVERSIBLE | (traits), BASE) \
  X(name##_TO, mnemonic, MR, NP, 1, store, 0, 0, INTEGER | (traits), BASE) \
  X(name##_IMMEDIATE, mnemonic, M_IMMEDIATE, NP, 1, 81, digit, 0, INTEGER | SHORT_FORM | ACCUMULATOR | (traits), BASE)

/* Two rows: by a constant, and by a register. */
enum { X64_BY_REGISTER = 1 };
#define X64_SHIFT(X, name, mnemonic, digit) \
  X(name, mnemonic, M_BYTE, NP, 1, C1, digit, 0, INTEGER | BY_ONE, BASE) \
  X(name##_CL, mnemonic, M_CL, NP, 1, D3, digit, 0, INTEGER, BASE)
#define X64_LANE_SHIFT(X, name, mnemonic, by_constant, digit, by_register) \
  X(name, mnemonic, VM_BYTE, 66, 0F, by_constant, digit, 16, SSE, SSE2) \
  X(name##_BY, mnemonic, RVM, 66, 0F, by_register, 0, 16, SSE | SHORT_M, SSE2)

/* Four rows: packed and scalar, single and double. */
#define X64_FLOAT(X, name, mnemonic, opcode, traits) \
  X(name##PS, mnemonic "ps", RVM, NP, 0F, opcode, 0, 16, SSE | (traits), SSE2) \
  X(name##PD, mnemonic "pd", RVM, 66, 0F, opcode, 0, 16, SSE | (traits), SSE2) \
  X(name##SS, mnemonic "ss", RVM, F3, 0F, opcode, 0, 4, SSE | (traits), SSE2) \
  X(name##SD, mnemonic "sd", RVM, F2, 0F, opcode, 0, 8, SSE | (traits), SSE2)

/* r = r × m + v, r = v × r + m and r = v × m + r; each with either or both of its terms negated. */
enum { X64_NEGATED_ADDEND = 4, X64_NEGATED_PRODUCT = 8 };
#define X64_FUSED_FLOAT(X, name, mnemonic, packed, scalar) \
  X(name##PS, mnemonic "ps", RVM, 66, 0F38, packed, 0, 16, VEX, FMA) \
  X(name##PD, mnemonic "pd", RVM, 66, 0F38, packed, 0, 16, VEX | WIDE, FMA) \
  X(name##SS, mnemonic "ss", RVM, 66, 0F38, scalar, 0, 4, VEX, FMA) \
  X(name##SD, mnemonic "sd", RVM, 66, 0F38, scalar, 0, 8, VEX | WIDE, FMA)
#define X64_FUSED(X, order, row) \
  X64_FUSED_FLOAT(X, VFMADD##order, "vfmadd" #order, row##8, row##9) \
  X64_FUSED_FLOAT(X, VFMSUB##order, "vfmsub" #order, row##A, row##B) \
  X64_FUSED_FLOAT(X, VFNMADD##order, "vfnmadd" #order, row##C, row##D) \
  X64_FUSED_FLOAT(X, VFNMSUB##order, "vfnmsub" #order, row##E, row##F)

/* Six rows: from bytes to three wider lanes, from words to two, and from double words. */
#define X64_EXTENSION(X, name, mnemonic, row, feature) \
  X(name##BW, mnemonic "bw", RM, 66, 0F38, row##0, 0, 8, SSE, feature) \
  X(name##BD, mnemonic "bd", RM, 66, 0F38, row##1, 0, 4, SSE, feature) \
  X(name##BQ, mnemonic "bq", RM, 66, 0F38, row##2, 0, 2, SSE, feature) \
  X(name##WD, mnemonic "wd", RM, 66, 0F38, row##3, 0, 8, SSE, feature) \
  X(name##WQ, mnemonic "wq", RM, 66, 0F38, row##4, 0, 4, SSE, feature) \
  X(name##DQ, mnemonic "dq", RM, 66, 0F38, row##5, 0, 8, SSE, feature)

#define X64_PACKED(X, name, mnemonic, map, opcode, traits, feature) \
  X(name, mnemonic, RVM, 66, map, opcode, 0, 16, SSE | (traits), feature)

/* Name, mnemonic, shape; mandatory prefix, opcode map, opcode, digit; the bytes of the m operand, where they are
 * not the operand size; traits; and the feature that it needs. */
#define X64_INSTRUCTIONS(X) \
  /* Moves. */ \
  X(MOV, "mov", RM, NP, 1, 8B, 0, 0, INTEGER | REVERSIBLE | KEEPS_FLAGS, BASE) \
  X(MOV_TO, "mov", MR, NP, 1, 89, 0, 0, INTEGER | KEEPS_FLAGS, BASE) \
  X(MOV_IMMEDIATE, "mov", M_IMMEDIATE, NP, 1, C7, 0, 0, INTEGER | KEEPS_FLAGS, BASE) \
  X(MOV_CONSTANT, "movl", O_IMMEDIATE, NP, 1, B8, 0, 0, KEEPS_FLAGS, BASE) \
  X(MOVABS, "movabsq", O_IMMEDIATE, NP, 1, B8, 0, 0, WIDE | KEEPS_FLAGS, BASE) \
  X(MOVZB, "movzb", RM, NP, 0F, B6, 0, 1, SIZED | KEEPS_FLAGS, BASE) \
  X(MOVZW, "movzw", RM, NP, 0F, B7, 0, 2, SIZED | KEEPS_FLAGS, BASE) \
  X(MOVSB, "movsb", RM, NP, 0F, BE, 0, 1, SIZED | KEEPS_FLAGS, BASE) \
  X(MOVSW, "movsw", RM, NP, 0F, BF, 0, 2, SIZED | KEEPS_FLAGS, BASE) \
  X(MOVSL, "movslq", RM, NP, 1, 63, 0, 4, WIDE | KEEPS_FLAGS, BASE) \
  X(MOVBE, "movbe", RM, NP, 0F38, F0, 0, 0, SIZED | KEEPS_FLAGS, MOVBE) \
  X(MOVBE_TO, "movbe", MR, NP, 0F38, F1, 0, 0, SIZED | KEEPS_FLAGS, MOVBE) \
  X(LEA, "lea", RM, NP, 1, 8D, 0, 0, SIZED, BASE) \
  X(CMOV, "cmov", RM, NP, 0F, 40, 0, 0, SIZED | CONDITIONAL | KEEPS_FLAGS, BASE) \
  X(SET, "set", M, NP, 0F, 90, 0, 1, CONDITIONAL | KEEPS_FLAGS, BASE) \
  X(XCHG, "xchg", MR, NP, 1, 87, 0, 0, INTEGER, BASE) \
  X(XCHG_RAX, "xchgq %rax,", O, NP, 1, 90, 0, 0, WIDE, BASE) \
  X(PUSH, "pushq", O, NP, 1, 50, 0, 0, 0, BASE) \
  X(POP, "popq", O, NP, 1, 58, 0, 0, 0, BASE) \
  X(PUSH_MEMORY, "pushq", M, NP, 1, FF, 6, 0, 0, BASE) \
  X(POP_MEMORY, "popq", M, NP, 1, 8F, 0, 0, 0, BASE) \
  /* Integers. */ \
  X64_ARITHMETIC(X, ADD, "add", 03, 01, 0, COMMUTES | TESTS) \
  X64_ARITHMETIC(X, OR, "or", 0B, 09, 1, COMMUTES | TESTS) \
  X64_ARITHMETIC(X, ADC, "adc", 13, 11, 2, COMMUTES | CARRIES) \
  X64_ARITHMETIC(X, SBB, "sbb", 1B, 19, 3, CARRIES) \
  X64_ARITHMETIC(X, AND, "and", 23, 21, 4, COMMUTES | TESTS) \
  X64_ARITHMETIC(X, SUB, "sub", 2B, 29, 5, TESTS) \
  X64_ARITHMETIC(X, XOR, "xor", 33, 31, 6, COMMUTES | TESTS) \
  X64_ARITHMETIC(X, CMP, "cmp", 3B, 39, 7, 0) \
  X(TEST, "test", MR, NP, 1, 85, 0, 0, INTEGER, BASE) \
  X(TEST_IMMEDIATE, "test", M_IMMEDIATE, NP, 1, F7, 0, 0, INTEGER | ACCUMULATOR, BASE) \
  X(INC, "inc", M, NP, 1, FF, 0, 0, INTEGER | TESTS, BASE) \
  X(DEC, "dec", M, NP, 1, FF, 1, 0, INTEGER | TESTS, BASE) \
  X(NOT, "not", M, NP, 1, F7, 2, 0, INTEGER | KEEPS_FLAGS, BASE) \
  X(NEG, "neg", M, NP, 1, F7, 3, 0, INTEGER | TESTS, BASE) \
  X(MUL_WIDE, "mul", M, NP, 1, F7, 4, 0, INTEGER, BASE) \
  X(IMUL_WIDE, "imul", M, NP, 1, F7, 5, 0, INTEGER, BASE) \
  X(DIV, "div", M, NP, 1, F7, 6, 0, INTEGER, BASE) \
  X(IDIV, "idiv", M, NP, 1, F7, 7, 0, INTEGER, BASE) \
  X(IMUL, "imul", RM, NP, 0F, AF, 0, 0, SIZED | COMMUTES, BASE) \
  X(IMUL_IMMEDIATE, "imul", RM_IMMEDIATE, NP, 1, 69, 0, 0, SIZED | SHORT_FORM, BASE) \
  X(CLTD, "cltd", NONE, NP, 1, 99, 0, 0, 0, BASE) \
  X(CQTO, "cqto", NONE, NP, 1, 99, 0, 0, WIDE, BASE) \
  X(CLTQ, "cltq", NONE, NP, 1, 98, 0, 0, WIDE, BASE) \
  X64_SHIFT(X, ROL, "rol", 0) \
  X64_SHIFT(X, ROR, "ror", 1) \
  X64_SHIFT(X, SHL, "shl", 4) \
  X64_SHIFT(X, SHR, "shr", 5) \
  X64_SHIFT(X, SAR, "sar", 7) \
  X(SHLD, "shld", MR_BYTE, NP, 0F, A4, 0, 0, SIZED, BASE) \
  X(SHLD_CL, "shld", MR_CL, NP, 0F, A5, 0, 0, SIZED, BASE) \
  X(SHRD, "shrd", MR_BYTE, NP, 0F, AC, 0, 0, SIZED, BASE) \
  X(SHRD_CL, "shrd", MR_CL, NP, 0F, AD, 0, 0, SIZED, BASE) \
  X(BT, "bt", MR, NP, 0F, A3, 0, 0, SIZED, BASE) \
  X(BTS, "bts", MR, NP, 0F, AB, 0, 0, SIZED, BASE) \
  X(BTR, "btr", MR, NP, 0F, B3, 0, 0, SIZED, BASE) \
  X(BT_IMMEDIATE, "bt", M_BYTE, NP, 0F, BA, 4, 0, SIZED, BASE) \
  X(BSR, "bsr", RM, NP, 0F, BD, 0, 0, SIZED, BASE) \
  X(BSF, "bsf", RM, NP, 0F, BC, 0, 0, SIZED, BASE) \
  X(BSWAP, "bswap", O, NP, 0F, C8, 0, 0, SIZED | KEEPS_FLAGS, BASE) \
  X(POPCNT, "popcnt", RM, F3, 0F, B8, 0, 0, SIZED, POPCNT) \
  X(LZCNT, "lzcnt", RM, F3, 0F, BD, 0, 0, SIZED, LZCNT) \
  X(TZCNT, "tzcnt", RM, F3, 0F, BC, 0, 0, SIZED, BMI) \
  X(ANDN, "andn", RVM, NP, 0F38, F2, 0, 0, SIZED | VEX | TESTS, BMI) \
  X(BLSR, "blsr", VM, NP, 0F38, F3, 1, 0, SIZED | VEX | TESTS, BMI) \
  X(BLSI, "blsi", VM, NP, 0F38, F3, 3, 0, SIZED | VEX | TESTS, BMI) \
  X(BLSMSK, "blsmsk", VM, NP, 0F38, F3, 2, 0, SIZED | VEX, BMI) \
  X(BEXTR, "bextr", RMV, NP, 0F38, F7, 0, 0, SIZED | VEX, BMI) \
  X(SHLX, "shlx", RMV, 66, 0F38, F7, 0, 0, SIZED | VEX | KEEPS_FLAGS, BMI2) \
  X(SHRX, "shrx", RMV, F2, 0F38, F7, 0, 0, SIZED | VEX | KEEPS_FLAGS, BMI2) \
  X(SARX, "sarx", RMV, F3, 0F38, F7, 0, 0, SIZED | VEX | KEEPS_FLAGS, BMI2) \
  X(BZHI, "bzhi", RMV, NP, 0F38, F5, 0, 0, SIZED | VEX, BMI2) \
  X(PDEP, "pdep", RVM, F2, 0F38, F5, 0, 0, SIZED | VEX, BMI2) \
  X(PEXT, "pext", RVM, F3, 0F38, F5, 0, 0, SIZED | VEX, BMI2) \
  X(MULX, "mulx", RVM, F2, 0F38, F6, 0, 0, SIZED | VEX, BMI2) \
  X(RORX, "rorx", RM_BYTE, F2, 0F3A, F0, 0, 0, SIZED | VEX, BMI2) \
  X(CRC32B, "crc32b", RM, F2, 0F38, F0, 0, 1, 0, CRC32) \
  X(CRC32, "crc32", RM, F2, 0F38, F1, 0, 0, SIZED, CRC32) \
  /* Control, atomics and the system. */ \
  X(CALL, "callq", SYMBOL, NP, 1, E8, 0, 0, 0, BASE) \
  X(CALL_INDIRECT, "callq", M, NP, 1, FF, 2, 8, INDIRECT, BASE) \
  X(JMP, "jmp", SYMBOL, NP, 1, E9, 0, 0, 0, BASE) \
  X(JMP_INDIRECT, "jmpq", M, NP, 1, FF, 4, 8, INDIRECT, BASE) \
  X(RET, "retq", NONE, NP, 1, C3, 0, 0, 0, BASE) \
  X(RET_POPPING, "retq", WORD, NP, 1, C2, 0, 0, 0, BASE) \
  X(UD2, "ud2", NONE, NP, 0F, 0B, 0, 0, 0, BASE) \
  X(INT3, "int3", NONE, NP, 1, CC, 0, 0, 0, BASE) \
  X(XADD, "xadd", MR, NP, 0F, C1, 0, 0, INTEGER, BASE) \
  X(CMPXCHG, "cmpxchg", MR, NP, 0F, B1, 0, 0, INTEGER, BASE) \
  X(CMPXCHG16B, "cmpxchg16b", M, NP, 0F, C7, 1, 16, WIDE, CX16) \
  X(LFENCE, "lfence", SECOND_BYTE, NP, 0F, AE, 0xe8, 0, 0, BASE) \
  X(MFENCE, "mfence", SECOND_BYTE, NP, 0F, AE, 0xf0, 0, 0, BASE) \
  X(SFENCE, "sfence", SECOND_BYTE, NP, 0F, AE, 0xf8, 0, 0, BASE) \
  X(PAUSE, "pause", NONE, F3, 1, 90, 0, 0, 0, BASE) \
  X(XGETBV, "xgetbv", SECOND_BYTE, NP, 0F, 01, 0xd0, 0, 0, BASE) \
  X(EMMS, "emms", NONE, NP, 0F, 77, 0, 0, 0, BASE) \
  X(RDTSC, "rdtsc", NONE, NP, 0F, 31, 0, 0, 0, BASE) \
  X(VZEROUPPER, "vzeroupper", NONE, NP, 0F, 77, 0, 0, VEX, AVX) \
  X(VZEROALL, "vzeroall", NONE, NP, 0F, 77, 0, 0, VEX | ONLY_LONG, AVX) \
  X(PREFETCHNTA, "prefetchnta", M, NP, 0F, 18, 0, 1, 0, BASE) \
  X(PREFETCHT0, "prefetcht0", M, NP, 0F, 18, 1, 1, 0, BASE) \
  X(PREFETCHT1, "prefetcht1", M, NP, 0F, 18, 2, 1, 0, BASE) \
  X(PREFETCHT2, "prefetcht2", M, NP, 0F, 18, 3, 1, 0, BASE) \
  X(CLFLUSH, "clflush", M, NP, 0F, AE, 7, 1, 0, BASE) \
  X(LDMXCSR, "ldmxcsr", M, NP, 0F, AE, 2, 4, SSE, SSE2) \
  X(STMXCSR, "stmxcsr", M, NP, 0F, AE, 3, 4, SSE, SSE2) \
  /* x87. */ \
  X(FLDS, "flds", M, NP, 1, D9, 0, 4, 0, BASE) \
  X(FLDL, "fldl", M, NP, 1, DD, 0, 8, 0, BASE) \
  X(FLDT, "fldt", M, NP, 1, DB, 5, 10, 0, BASE) \
  X(FSTPS, "fstps", M, NP, 1, D9, 3, 4, 0, BASE) \
  X(FSTPL, "fstpl", M, NP, 1, DD, 3, 8, 0, BASE) \
  X(FSTPT, "fstpt", M, NP, 1, DB, 7, 10, 0, BASE) \
  X(FILDLL, "fildll", M, NP, 1, DF, 5, 8, 0, BASE) \
  X(FISTPLL, "fistpll", M, NP, 1, DF, 7, 8, 0, BASE) \
  X(FLDCW, "fldcw", M, NP, 1, D9, 5, 2, 0, BASE) \
  X(FNSTCW, "fnstcw", M, NP, 1, D9, 7, 2, 0, BASE) \
  X(FADDP, "faddp %st, %st(1)", SECOND_BYTE, NP, 1, DE, 0xc1, 0, 0, BASE) \
  X(FMULP, "fmulp %st, %st(1)", SECOND_BYTE, NP, 1, DE, 0xc9, 0, 0, BASE) \
  X(FSUBP, "fsubrp %st, %st(1)", SECOND_BYTE, NP, 1, DE, 0xe9, 0, 0, BASE) \
  X(FDIVP, "fdivrp %st, %st(1)", SECOND_BYTE, NP, 1, DE, 0xf9, 0, 0, BASE) \
  X(FSQRT, "fsqrt", SECOND_BYTE, NP, 1, D9, 0xfa, 0, 0, BASE) \
  X(FUCOMIP, "fucomip %st(1), %st", SECOND_BYTE, NP, 1, DF, 0xe9, 0, 0, BASE) \
  X(FPOP, "fstp %st(0)", SECOND_BYTE, NP, 1, DD, 0xd8, 0, KEEPS_FLAGS, BASE) \
  /* Vector moves. */ \
  X(MOVAPS, "movaps", RM, NP, 0F, 28, 0, 16, SSE, SSE2) \
  X(MOVAPS_TO, "movaps", MR, NP, 0F, 29, 0, 16, SSE, SSE2) \
  X(MOVUPS, "movups", RM, NP, 0F, 10, 0, 16, SSE, SSE2) \
  X(MOVUPS_TO, "movups", MR, NP, 0F, 11, 0, 16, SSE, SSE2) \
  X(MOVSS, "movss", RM, F3, 0F, 10, 0, 4, SSE, SSE2) \
  X(MOVSS_TO, "movss", MR, F3, 0F, 11, 0, 4, SSE, SSE2) \
  X(MOVSD, "movsd", RM, F2, 0F, 10, 0, 8, SSE, SSE2) \
  X(MOVSD_TO, "movsd", MR, F2, 0F, 11, 0, 8, SSE, SSE2) \
  X(MOVSS_INTO, "movss", RVM, F3, 0F, 10, 0, 4, SSE, SSE2) \
  X(MOVSD_INTO, "movsd", RVM, F2, 0F, 10, 0, 8, SSE, SSE2) \
  X(MOVD, "movd", RM, 66, 0F, 6E, 0, 4, SSE, SSE2) \
  X(MOVD_TO, "movd", MR, 66, 0F, 7E, 0, 4, SSE, SSE2) \
  X(MOVQ_GENERAL, "movq", RM, 66, 0F, 6E, 0, 8, SSE | WIDE, SSE2) \
  X(MOVQ_TO_GENERAL, "movq", MR, 66, 0F, 7E, 0, 8, SSE | WIDE, SSE2) \
  X(MOVQ, "movq", RM, F3, 0F, 7E, 0, 8, SSE, SSE2) \
  X(MOVHPS, "movhps", RVM, NP, 0F, 16, 0, 8, SSE, SSE2) \
  X(MOVHPS_TO, "movhps", MR, NP, 0F, 17, 0, 8, SSE, SSE2) \
  X(PINSRB, "pinsrb", RVM_BYTE, 66, 0F3A, 20, 0, 1, SSE, SSE41) \
  X(PINSRW, "pinsrw", RVM_BYTE, 66, 0F, C4, 0, 2, SSE, SSE2) \
  X(PINSRD, "pinsrd", RVM_BYTE, 66, 0F3A, 22, 0, 4, SSE, SSE41) \
  X(PINSRQ, "pinsrq", RVM_BYTE, 66, 0F3A, 22, 0, 8, SSE | WIDE, SSE41) \
  X(PEXTRB, "pextrb", MR_BYTE, 66, 0F3A, 14, 0, 1, SSE, SSE41) \
  X(PEXTRW, "pextrw", RM_BYTE, 66, 0F, C5, 0, 16, SSE, SSE2) \
  X(PEXTRD, "pextrd", MR_BYTE, 66, 0F3A, 16, 0, 4, SSE, SSE41) \
  X(PEXTRQ, "pextrq", MR_BYTE, 66, 0F3A, 16, 0, 8, SSE | WIDE, SSE41) \
  X(PMOVMSKB, "pmovmskb", RM, 66, 0F, D7, 0, 16, SSE, SSE2) \
  X(MOVMSKPS, "movmskps", RM, NP, 0F, 50, 0, 16, SSE, SSE2) \
  X(MOVMSKPD, "movmskpd", RM, 66, 0F, 50, 0, 16, SSE, SSE2) \
  X64_EXTENSION(X, PMOVSX, "pmovsx", 2, SSE41) \
  X64_EXTENSION(X, PMOVZX, "pmovzx", 3, SSE41) \
  X(VPBROADCASTB, "vpbroadcastb", RM, 66, 0F38, 78, 0, 1, VEX | SHORT_M, AVX2) \
  X(VPBROADCASTW, "vpbroadcastw", RM, 66, 0F38, 79, 0, 2, VEX | SHORT_M, AVX2) \
  X(VPBROADCASTD, "vpbroadcastd", RM, 66, 0F38, 58, 0, 4, VEX | SHORT_M, AVX2) \
  X(VPBROADCASTQ, "vpbroadcastq", RM, 66, 0F38, 59, 0, 8, VEX | SHORT_M, AVX2) \
  X(VINSERTF128, "vinsertf128", RVM_BYTE, 66, 0F3A, 18, 0, 16, VEX | ONLY_LONG | SHORT_M, AVX) \
  X(VEXTRACTF128, "vextractf128", MR_BYTE, 66, 0F3A, 19, 0, 16, VEX | ONLY_LONG | SHORT_M, AVX) \
  X(VMASKMOVPS, "vmaskmovps", RVM, 66, 0F38, 2C, 0, 16, VEX, AVX) \
  X(VMASKMOVPD, "vmaskmovpd", RVM, 66, 0F38, 2D, 0, 16, VEX, AVX) \
  X(VMASKMOVPS_TO, "vmaskmovps", MVR, 66, 0F38, 2E, 0, 16, VEX, AVX) \
  X(VMASKMOVPD_TO, "vmaskmovpd", MVR, 66, 0F38, 2F, 0, 16, VEX, AVX) \
  X(VPGATHERDD, "vpgatherdd", RMV, 66, 0F38, 90, 0, 16, VEX, AVX2) \
  X(VPGATHERDQ, "vpgatherdq", RMV, 66, 0F38, 90, 0, 16, VEX | WIDE | SHORT_M, AVX2) \
  X(VPGATHERQD, "vpgatherqd", RMV, 66, 0F38, 91, 0, 16, VEX | SHORT_R, AVX2) \
  X(VPGATHERQQ, "vpgatherqq", RMV, 66, 0F38, 91, 0, 16, VEX | WIDE, AVX2) \
  X(MASKMOVDQU, "maskmovdqu", RM, 66, 0F, F7, 0, 16, SSE, SSE2) \
  /* Floats. */ \
  X64_FLOAT(X, ADD, "add", 58, COMMUTES) \
  X64_FLOAT(X, MUL, "mul", 59, COMMUTES) \
  X64_FLOAT(X, SUB, "sub", 5C, 0) \
  X64_FLOAT(X, MIN, "min", 5D, 0) \
  X64_FLOAT(X, DIV, "div", 5E, 0) \
  X64_FLOAT(X, MAX, "max", 5F, 0) \
  X(ANDPS, "andps", RVM, NP, 0F, 54, 0, 16, SSE | COMMUTES, SSE2) \
  X(ANDNPS, "andnps", RVM, NP, 0F, 55, 0, 16, SSE, SSE2) \
  X(ORPS, "orps", RVM, NP, 0F, 56, 0, 16, SSE | COMMUTES, SSE2) \
  X(XORPS, "xorps", RVM, NP, 0F, 57, 0, 16, SSE | COMMUTES, SSE2) \
  X(CMPPS, "cmpps", RVM_BYTE, NP, 0F, C2, 0, 16, SSE, SSE2) \
  X(CMPPD, "cmppd", RVM_BYTE, 66, 0F, C2, 0, 16, SSE, SSE2) \
  X(CMPSS, "cmpss", RVM_BYTE, F3, 0F, C2, 0, 4, SSE, SSE2) \
  X(CMPSD, "cmpsd", RVM_BYTE, F2, 0F, C2, 0, 8, SSE, SSE2) \
  X(SQRTPS, "sqrtps", RM, NP, 0F, 51, 0, 16, SSE, SSE2) \
  X(SQRTPD, "sqrtpd", RM, 66, 0F, 51, 0, 16, SSE, SSE2) \
  X(SQRTSS, "sqrtss", RVM, F3, 0F, 51, 0, 4, SSE | PARTIAL, SSE2) \
  X(SQRTSD, "sqrtsd", RVM, F2, 0F, 51, 0, 8, SSE | PARTIAL, SSE2) \
  X(RSQRTPS, "rsqrtps", RM, NP, 0F, 52, 0, 16, SSE, SSE2) \
  X(RSQRTSS, "rsqrtss", RVM, F3, 0F, 52, 0, 4, SSE | PARTIAL, SSE2) \
  X(RCPPS, "rcpps", RM, NP, 0F, 53, 0, 16, SSE, SSE2) \
  X(RCPSS, "rcpss", RVM, F3, 0F, 53, 0, 4, SSE | PARTIAL, SSE2) \
  X(ROUNDPS, "roundps", RM_BYTE, 66, 0F3A, 08, 0, 16, SSE, SSE41) \
  X(ROUNDPD, "roundpd", RM_BYTE, 66, 0F3A, 09, 0, 16, SSE, SSE41) \
  X(ROUNDSS, "roundss", RVM_BYTE, 66, 0F3A, 0A, 0, 4, SSE | PARTIAL, SSE41) \
  X(ROUNDSD, "roundsd", RVM_BYTE, 66, 0F3A, 0B, 0, 8, SSE | PARTIAL, SSE41) \
  X64_FUSED(X, 132, 9) X64_FUSED(X, 213, A) X64_FUSED(X, 231, B) \
  X(VFMADDSUB213PS, "vfmaddsub213ps", RVM, 66, 0F38, A6, 0, 16, VEX, FMA) \
  X(VFMADDSUB213PD, "vfmaddsub213pd", RVM, 66, 0F38, A6, 0, 16, VEX | WIDE, FMA) \
  X(VTESTPS, "vtestps", RM, 66, 0F38, 0E, 0, 16, VEX | SETS_FLAGS, AVX) \
  X(VTESTPD, "vtestpd", RM, 66, 0F38, 0F, 0, 16, VEX | SETS_FLAGS, AVX) \
  X(UCOMISS, "ucomiss", RM, NP, 0F, 2E, 0, 4, SSE | SETS_FLAGS, SSE2) \
  X(UCOMISD, "ucomisd", RM, 66, 0F, 2E, 0, 8, SSE | SETS_FLAGS, SSE2) \
  X(CVTSS2SD, "cvtss2sd", RVM, F3, 0F, 5A, 0, 4, SSE | PARTIAL, SSE2) \
  X(CVTSD2SS, "cvtsd2ss", RVM, F2, 0F, 5A, 0, 8, SSE | PARTIAL, SSE2) \
  X(CVTSI2SS, "cvtsi2ss", RVM, F3, 0F, 2A, 0, 0, SSE | SIZED | PARTIAL, SSE2) \
  X(CVTSI2SD, "cvtsi2sd", RVM, F2, 0F, 2A, 0, 0, SSE | SIZED | PARTIAL, SSE2) \
  X(CVTTSS2SI, "cvttss2si", RM, F3, 0F, 2C, 0, 4, SSE | SIZED, SSE2) \
  X(CVTTSD2SI, "cvttsd2si", RM, F2, 0F, 2C, 0, 8, SSE | SIZED, SSE2) \
  X(CVTSS2SI, "cvtss2si", RM, F3, 0F, 2D, 0, 4, SSE | SIZED, SSE2) \
  X(CVTSD2SI, "cvtsd2si", RM, F2, 0F, 2D, 0, 8, SSE | SIZED, SSE2) \
  X(CVTDQ2PS, "cvtdq2ps", RM, NP, 0F, 5B, 0, 16, SSE, SSE2) \
  X(CVTPS2DQ, "cvtps2dq", RM, 66, 0F, 5B, 0, 16, SSE, SSE2) \
  X(CVTTPS2DQ, "cvttps2dq", RM, F3, 0F, 5B, 0, 16, SSE, SSE2) \
  X(CVTDQ2PD, "cvtdq2pd", RM, F3, 0F, E6, 0, 8, SSE, SSE2) \
  X(CVTPS2PD, "cvtps2pd", RM, NP, 0F, 5A, 0, 8, SSE, SSE2) \
  X(CVTPD2PS, "cvtpd2ps", RM, 66, 0F, 5A, 0, 16, SSE | NARROWS, SSE2) \
  X(CVTPD2DQ, "cvtpd2dq", RM, F2, 0F, E6, 0, 16, SSE | NARROWS, SSE2) \
  X(CVTTPD2DQ, "cvttpd2dq", RM, 66, 0F, E6, 0, 16, SSE | NARROWS, SSE2) \
  X(VCVTPH2PS, "vcvtph2ps", RM, 66, 0F38, 13, 0, 8, VEX, F16C) \
  X(VCVTPS2PH, "vcvtps2ph", MR_BYTE, 66, 0F3A, 1D, 0, 8, VEX, F16C) \
  X(ADDSUBPS, "addsubps", RVM, F2, 0F, D0, 0, 16, SSE, SSE3) \
  X(ADDSUBPD, "addsubpd", RVM, 66, 0F, D0, 0, 16, SSE, SSE3) \
  X(HADDPS, "haddps", RVM, F2, 0F, 7C, 0, 16, SSE, SSE3) \
  X(HADDPD, "haddpd", RVM, 66, 0F, 7C, 0, 16, SSE, SSE3) \
  X(HSUBPS, "hsubps", RVM, F2, 0F, 7D, 0, 16, SSE, SSE3) \
  X(HSUBPD, "hsubpd", RVM, 66, 0F, 7D, 0, 16, SSE, SSE3) \
  /* Shuffles. */ \
  X(PSHUFD, "pshufd", RM_BYTE, 66, 0F, 70, 0, 16, SSE, SSE2) \
  X(PSHUFLW, "pshuflw", RM_BYTE, F2, 0F, 70, 0, 16, SSE, SSE2) \
  X(PSHUFHW, "pshufhw", RM_BYTE, F3, 0F, 70, 0, 16, SSE, SSE2) \
  X(SHUFPS, "shufps", RVM_BYTE, NP, 0F, C6, 0, 16, SSE, SSE2) \
  X(PALIGNR, "palignr", RVM_BYTE, 66, 0F3A, 0F, 0, 16, SSE, SSSE3) \
  X(PBLENDW, "pblendw", RVM_BYTE, 66, 0F3A, 0E, 0, 16, SSE, SSE41) \
  X(BLENDPS, "blendps", RVM_BYTE, 66, 0F3A, 0C, 0, 16, SSE, SSE41) \
  X(VBLENDVPS, "vblendvps", RVMX, 66, 0F3A, 4A, 0, 16, VEX, AVX) \
  X(VBLENDVPD, "vblendvpd", RVMX, 66, 0F3A, 4B, 0, 16, VEX, AVX) \
  X(VPBLENDVB, "vpblendvb", RVMX, 66, 0F3A, 4C, 0, 16, VEX, AVX) \
  X(VPERMILPS, "vpermilps", RVM, 66, 0F38, 0C, 0, 16, VEX, AVX) \
  X(VPERMILPD, "vpermilpd", RVM, 66, 0F38, 0D, 0, 16, VEX, AVX) \
  X(VPERMD, "vpermd", RVM, 66, 0F38, 36, 0, 16, VEX | ONLY_LONG, AVX2) \
  X(VPERMQ, "vpermq", RM_BYTE, 66, 0F3A, 00, 0, 16, VEX | WIDE | ONLY_LONG, AVX2) \
  X(VPERM2F128, "vperm2f128", RVM_BYTE, 66, 0F3A, 06, 0, 16, VEX | ONLY_LONG, AVX) \
  X(DPPS, "dpps", RVM_BYTE, 66, 0F3A, 40, 0, 16, SSE, SSE41) \
  X(DPPD, "dppd", RVM_BYTE, 66, 0F3A, 41, 0, 16, SSE, SSE41) \
  X(MPSADBW, "mpsadbw", RVM_BYTE, 66, 0F3A, 42, 0, 16, SSE, SSE41) \
  X(INSERTPS, "insertps", RVM_BYTE, 66, 0F3A, 21, 0, 4, SSE, SSE41) \
  X(PSLLDQ, "pslldq", VM_BYTE, 66, 0F, 73, 7, 16, SSE, SSE2) \
  X(PSRLDQ, "psrldq", VM_BYTE, 66, 0F, 73, 3, 16, SSE, SSE2) \
  X64_PACKED(X, PUNPCKLBW, "punpcklbw", 0F, 60, 0, SSE2) \
  X64_PACKED(X, PUNPCKLWD, "punpcklwd", 0F, 61, 0, SSE2) \
  X64_PACKED(X, PUNPCKLDQ, "punpckldq", 0F, 62, 0, SSE2) \
  X64_PACKED(X, PUNPCKLQDQ, "punpcklqdq", 0F, 6C, 0, SSE2) \
  X64_PACKED(X, PUNPCKHBW, "punpckhbw", 0F, 68, 0, SSE2) \
  X64_PACKED(X, PUNPCKHWD, "punpckhwd", 0F, 69, 0, SSE2) \
  X64_PACKED(X, PUNPCKHDQ, "punpckhdq", 0F, 6A, 0, SSE2) \
  X64_PACKED(X, PUNPCKHQDQ, "punpckhqdq", 0F, 6D, 0, SSE2) \
  X64_PACKED(X, PACKSSWB, "packsswb", 0F, 63, 0, SSE2) \
  X64_PACKED(X, PACKUSWB, "packuswb", 0F, 67, 0, SSE2) \
  X64_PACKED(X, PACKSSDW, "packssdw", 0F, 6B, 0, SSE2) \
  X64_PACKED(X, PACKUSDW, "packusdw", 0F38, 2B, 0, SSE41) \
  X64_PACKED(X, PSHUFB, "pshufb", 0F38, 00, 0, SSSE3) \
  /* Integer vectors. */ \
  X64_PACKED(X, PADDB, "paddb", 0F, FC, COMMUTES, SSE2) \
  X64_PACKED(X, PADDW, "paddw", 0F, FD, COMMUTES, SSE2) \
  X64_PACKED(X, PADDD, "paddd", 0F, FE, COMMUTES, SSE2) \
  X64_PACKED(X, PADDQ, "paddq", 0F, D4, COMMUTES, SSE2) \
  X64_PACKED(X, PSUBB, "psubb", 0F, F8, 0, SSE2) \
  X64_PACKED(X, PSUBW, "psubw", 0F, F9, 0, SSE2) \
  X64_PACKED(X, PSUBD, "psubd", 0F, FA, 0, SSE2) \
  X64_PACKED(X, PSUBQ, "psubq", 0F, FB, 0, SSE2) \
  X64_PACKED(X, PADDSB, "paddsb", 0F, EC, COMMUTES, SSE2) \
  X64_PACKED(X, PADDSW, "paddsw", 0F, ED, COMMUTES, SSE2) \
  X64_PACKED(X, PADDUSB, "paddusb", 0F, DC, COMMUTES, SSE2) \
  X64_PACKED(X, PADDUSW, "paddusw", 0F, DD, COMMUTES, SSE2) \
  X64_PACKED(X, PSUBSB, "psubsb", 0F, E8, 0, SSE2) \
  X64_PACKED(X, PSUBSW, "psubsw", 0F, E9, 0, SSE2) \
  X64_PACKED(X, PSUBUSB, "psubusb", 0F, D8, 0, SSE2) \
  X64_PACKED(X, PSUBUSW, "psubusw", 0F, D9, 0, SSE2) \
  X64_PACKED(X, PAND, "pand", 0F, DB, COMMUTES, SSE2) \
  X64_PACKED(X, PANDN, "pandn", 0F, DF, 0, SSE2) \
  X64_PACKED(X, POR, "por", 0F, EB, COMMUTES, SSE2) \
  X64_PACKED(X, PXOR, "pxor", 0F, EF, COMMUTES, SSE2) \
  X64_PACKED(X, PCMPEQB, "pcmpeqb", 0F, 74, COMMUTES, SSE2) \
  X64_PACKED(X, PCMPEQW, "pcmpeqw", 0F, 75, COMMUTES, SSE2) \
  X64_PACKED(X, PCMPEQD, "pcmpeqd", 0F, 76, COMMUTES, SSE2) \
  X64_PACKED(X, PCMPGTB, "pcmpgtb", 0F, 64, 0, SSE2) \
  X64_PACKED(X, PCMPGTW, "pcmpgtw", 0F, 65, 0, SSE2) \
  X64_PACKED(X, PCMPGTD, "pcmpgtd", 0F, 66, 0, SSE2) \
  X64_PACKED(X, PMULLW, "pmullw", 0F, D5, COMMUTES, SSE2) \
  X64_PACKED(X, PMULHW, "pmulhw", 0F, E5, COMMUTES, SSE2) \
  X64_PACKED(X, PMULHUW, "pmulhuw", 0F, E4, COMMUTES, SSE2) \
  X64_PACKED(X, PMULUDQ, "pmuludq", 0F, F4, COMMUTES, SSE2) \
  X64_PACKED(X, PMADDWD, "pmaddwd", 0F, F5, COMMUTES, SSE2) \
  X64_PACKED(X, PSADBW, "psadbw", 0F, F6, COMMUTES, SSE2) \
  X64_PACKED(X, PAVGB, "pavgb", 0F, E0, COMMUTES, SSE2) \
  X64_PACKED(X, PAVGW, "pavgw", 0F, E3, COMMUTES, SSE2) \
  X64_PACKED(X, PMINUB, "pminub", 0F, DA, COMMUTES, SSE2) \
  X64_PACKED(X, PMAXUB, "pmaxub", 0F, DE, COMMUTES, SSE2) \
  X64_PACKED(X, PMINSW, "pminsw", 0F, EA, COMMUTES, SSE2) \
  X64_PACKED(X, PMAXSW, "pmaxsw", 0F, EE, COMMUTES, SSE2) \
  X64_LANE_SHIFT(X, PSLLW, "psllw", 71, 6, F1) \
  X64_LANE_SHIFT(X, PSLLD, "pslld", 72, 6, F2) \
  X64_LANE_SHIFT(X, PSLLQ, "psllq", 73, 6, F3) \
  X64_LANE_SHIFT(X, PSRLW, "psrlw", 71, 2, D1) \
  X64_LANE_SHIFT(X, PSRLD, "psrld", 72, 2, D2) \
  X64_LANE_SHIFT(X, PSRLQ, "psrlq", 73, 2, D3) \
  X64_LANE_SHIFT(X, PSRAW, "psraw", 71, 4, E1) \
  X64_LANE_SHIFT(X, PSRAD, "psrad", 72, 4, E2) \
  X64_PACKED(X, PHADDW, "phaddw", 0F38, 01, 0, SSSE3) \
  X64_PACKED(X, PHADDD, "phaddd", 0F38, 02, 0, SSSE3) \
  X64_PACKED(X, PHADDSW, "phaddsw", 0F38, 03, 0, SSSE3) \
  X64_PACKED(X, PMADDUBSW, "pmaddubsw", 0F38, 04, 0, SSSE3) \
  X64_PACKED(X, PHSUBW, "phsubw", 0F38, 05, 0, SSSE3) \
  X64_PACKED(X, PHSUBD, "phsubd", 0F38, 06, 0, SSSE3) \
  X64_PACKED(X, PHSUBSW, "phsubsw", 0F38, 07, 0, SSSE3) \
  X64_PACKED(X, PSIGNB, "psignb", 0F38, 08, 0, SSSE3) \
  X64_PACKED(X, PSIGNW, "psignw", 0F38, 09, 0, SSSE3) \
  X64_PACKED(X, PSIGND, "psignd", 0F38, 0A, 0, SSSE3) \
  X64_PACKED(X, PMULHRSW, "pmulhrsw", 0F38, 0B, COMMUTES, SSSE3) \
  X(PABSB, "pabsb", RM, 66, 0F38, 1C, 0, 16, SSE, SSSE3) \
  X(PABSW, "pabsw", RM, 66, 0F38, 1D, 0, 16, SSE, SSSE3) \
  X(PABSD, "pabsd", RM, 66, 0F38, 1E, 0, 16, SSE, SSSE3) \
  X64_PACKED(X, PMULDQ, "pmuldq", 0F38, 28, COMMUTES, SSE41) \
  X64_PACKED(X, PCMPEQQ, "pcmpeqq", 0F38, 29, COMMUTES, SSE41) \
  X64_PACKED(X, PMINSB, "pminsb", 0F38, 38, COMMUTES, SSE41) \
  X64_PACKED(X, PMINSD, "pminsd", 0F38, 39, COMMUTES, SSE41) \
  X64_PACKED(X, PMINUW, "pminuw", 0F38, 3A, COMMUTES, SSE41) \
  X64_PACKED(X, PMINUD, "pminud", 0F38, 3B, COMMUTES, SSE41) \
  X64_PACKED(X, PMAXSB, "pmaxsb", 0F38, 3C, COMMUTES, SSE41) \
  X64_PACKED(X, PMAXSD, "pmaxsd", 0F38, 3D, COMMUTES, SSE41) \
  X64_PACKED(X, PMAXUW, "pmaxuw", 0F38, 3E, COMMUTES, SSE41) \
  X64_PACKED(X, PMAXUD, "pmaxud", 0F38, 3F, COMMUTES, SSE41) \
  X64_PACKED(X, PMULLD, "pmulld", 0F38, 40, COMMUTES, SSE41) \
  X64_PACKED(X, PCMPGTQ, "pcmpgtq", 0F38, 37, 0, SSE42) \
  X(PTEST, "ptest", RM, 66, 0F38, 17, 0, 16, SSE | SETS_FLAGS, SSE41) \
  X(PHMINPOSUW, "phminposuw", RM, 66, 0F38, 41, 0, 16, SSE, SSE41) \
  X(PCMPESTRM, "pcmpestrm", RM_BYTE, 66, 0F3A, 60, 0, 16, SSE | SETS_FLAGS, SSE42) \
  X(PCMPESTRI, "pcmpestri", RM_BYTE, 66, 0F3A, 61, 0, 16, SSE | SETS_FLAGS, SSE42) \
  X(PCMPISTRM, "pcmpistrm", RM_BYTE, 66, 0F3A, 62, 0, 16, SSE | SETS_FLAGS, SSE42) \
  X(PCMPISTRI, "pcmpistri", RM_BYTE, 66, 0F3A, 63, 0, 16, SSE | SETS_FLAGS, SSE42) \
  X(VPSRLVD, "vpsrlvd", RVM, 66, 0F38, 45, 0, 16, VEX, AVX2) \
  X(VPSRLVQ, "vpsrlvq", RVM, 66, 0F38, 45, 0, 16, VEX | WIDE, AVX2) \
  X(VPSRAVD, "vpsravd", RVM, 66, 0F38, 46, 0, 16, VEX, AVX2) \
  X(VPSLLVD, "vpsllvd", RVM, 66, 0F38, 47, 0, 16, VEX, AVX2) \
  X(VPSLLVQ, "vpsllvq", RVM, 66, 0F38, 47, 0, 16, VEX | WIDE, AVX2) \
  X64_PACKED(X, AESENC, "aesenc", 0F38, DC, 0, AES) \
  X64_PACKED(X, AESENCLAST, "aesenclast", 0F38, DD, 0, AES) \
  X64_PACKED(X, AESDEC, "aesdec", 0F38, DE, 0, AES) \
  X64_PACKED(X, AESDECLAST, "aesdeclast", 0F38, DF, 0, AES) \
  X(AESIMC, "aesimc", RM, 66, 0F38, DB, 0, 16, SSE, AES) \
  X(AESKEYGENASSIST, "aeskeygenassist", RM_BYTE, 66, 0F3A, DF, 0, 16, SSE, AES) \
  X(PCLMULQDQ, "pclmulqdq", RVM_BYTE, 66, 0F3A, 44, 0, 16, SSE, PCLMUL) \
  X(SHA1RNDS4, "sha1rnds4", RVM_BYTE, NP, 0F3A, CC, 0, 16, 0, SHA) \
  X(SHA1NEXTE, "sha1nexte", RVM, NP, 0F38, C8, 0, 16, 0, SHA) \
  X(SHA1MSG1, "sha1msg1", RVM, NP, 0F38, C9, 0, 16, 0, SHA) \
  X(SHA1MSG2, "sha1msg2", RVM, NP, 0F38, CA, 0, 16, 0, SHA) \
  X(SHA256RNDS2, "sha256rnds2", RVM, NP, 0F38, CB, 0, 16, 0, SHA) \
  X(SHA256MSG1, "sha256msg1", RVM, NP, 0F38, CC, 0, 16, 0, SHA) \
  X(SHA256MSG2, "sha256msg2", RVM, NP, 0F38, CD, 0, 16, 0, SHA)
// clang-format on

/* What selection asks for that becomes several instructions, or depends on the registers or the frame. */
// clang-format off
#define X64_PSEUDO_INSTRUCTIONS(X) \
  X(CHOOSE)         /* result, if not `condition`, if so: what cmov is for general registers */ \
  X(ATOMIC_LOOP)    /* old value, operand, address, temporary; `immediate` is the instruction that combines them */ \
  X(WIDE_STORE)     /* address: repeats cmpxchg16b until it succeeds */ \
  X(THREAD_LOCAL)   /* result; `condition` is the IrTlsModel */ \
  X(THREAD_POINTER) \
  X(FAILED_CHECK)   /* traps; `immediate` is the kind */ \
  X(ALLOCATE)       /* result, bytes; `immediate` is the alignment */ \
  X(STACK_SAVE) X(STACK_RESTORE) X(FRAME_ADDRESS) X(RETURN_ADDRESS)
// clang-format on

/* These are MIR opcodes too. */
typedef enum X64Opcode {
  X64_NO_INSTRUCTION = 0,
  X64_BEFORE_FIRST = MIR_FIRST_TARGET_OPCODE - 1,
#define X(name, ...) X64_##name,
  X64_INSTRUCTIONS(X) X64_FIRST_PSEUDO,
  X64_BEFORE_PSEUDO = X64_FIRST_PSEUDO - 1,
  X64_PSEUDO_INSTRUCTIONS(X)
#undef X
      X64_OPCODE_END
} X64Opcode;

/* As VEX numbers them. NP is no prefix, and map 1 holds the opcodes of one byte. */
typedef enum X64Prefix { PREFIX_NP, PREFIX_66, PREFIX_F3, PREFIX_F2 } X64Prefix;
typedef enum X64Map { MAP_1, MAP_0F, MAP_0F38, MAP_0F3A } X64Map;

typedef struct X64Description {
  const char *mnemonic;
  uint32_t traits;                                           /* X64Trait */
  uint8_t shape, prefix, map, opcode, digit, width, feature; /* See the table. */
} X64Description;

extern const X64Description x64_descriptions[X64_OPCODE_END];

/* Whether an instruction leaves the flags as they were, however it is emitted. */
bool x64_keeps_flags(const MirInst *inst);

/* The flags may be read after this many such instructions, not counting what allocation adds. */
enum { X64_FLAGS_REACH = 8 };

/* How many bytes an instruction's m has, at an operand size. */
static inline unsigned x64_width(X64Opcode opcode, unsigned size) {
  const X64Description *row = &x64_descriptions[opcode];
  if (!row->width) return size;
  return size == LONG_VECTOR_BYTES && !(row->traits & SHORT_M) ? 2 * row->width : row->width;
}

/* A load of a narrow integer zero-extends it. An F80 moves with its padding. A long vector is never taken to be
 * aligned, since spill slots are not, and nothing would be gained. */
static inline X64Opcode x64_load_instruction(MachineType type, bool is_aligned) {
  static const uint16_t scalars[] = {[TYPE_I8] = X64_MOVZB, [TYPE_I16] = X64_MOVZW, [TYPE_I32] = X64_MOV,
                                     [TYPE_I64] = X64_MOV,  [TYPE_F32] = X64_MOVSS, [TYPE_F64] = X64_MOVSD};
  return type_fits_word(type) ? (X64Opcode)scalars[type] : is_aligned && !type_is_long(type) ? X64_MOVAPS : X64_MOVUPS;
}

static inline X64Opcode x64_store_instruction(MachineType type, bool is_aligned) {
  return type_is_integer(type) ? X64_MOV_TO : (X64Opcode)(x64_load_instruction(type, is_aligned) + X64_TO_MEMORY);
}

/* The encoding's numbers, and two that take a pair of tests. Flipping the lowest bit negates one. */
// clang-format off
typedef enum X64Condition {
  IF_OVERFLOW, IF_NO_OVERFLOW, IF_BELOW, IF_ABOVE_OR_EQUAL, IF_EQUAL, IF_NOT_EQUAL, IF_BELOW_OR_EQUAL, IF_ABOVE,
  IF_SIGN, IF_NO_SIGN, IF_PARITY, IF_NO_PARITY, IF_LESS, IF_GREATER_OR_EQUAL, IF_LESS_OR_EQUAL, IF_GREATER,
  IF_ORDERED_EQUAL, IF_UNORDERED_OR_UNEQUAL,
  X64_ALWAYS,
} X64Condition;
// clang-format on

static inline bool x64_takes_two_tests(X64Condition condition) {
  return condition == IF_ORDERED_EQUAL || condition == IF_UNORDERED_OR_UNEQUAL;
}

static inline X64Condition x64_negate(X64Condition condition) { return (X64Condition)(condition ^ 1); }

/* A MIR instruction's `form` says which of these it has. Its operands come in this order, and any after them only
 * tell the allocator what else it reads and writes. With neither a value nor memory, m is the result. */
typedef enum X64Form {
  FORM_RESULT = 1 << 0,
  FORM_SOURCE = 1 << 1, /* A register: v if there is a result for r, and otherwise r. */
  FORM_VALUE = 1 << 2,  /* m is a register or its spill slot. */
  FORM_MEMORY = 1 << 3, /* m is at the symbol plus the offset, plus these: */
  FORM_BASE = 1 << 4,
  FORM_INDEX = 1 << 5, /* Shifted left by `scale`. */
  FORM_LOCKED = 1 << 6,
} X64Form;

#endif
