/* AArch64: what the target's files share. x16 is kept from allocation, as scratch within one MIR instruction. */
#ifndef BELAY_TARGET_A64_A64_H
#define BELAY_TARGET_A64_A64_H

#include "target/architecture.h"
#include "target/neon/neon.h"

enum {
  A64_X0 = 0,
  A64_X8 = 8,
  A64_SCRATCH = 16,
  A64_X17,
  A64_X18,
  A64_X19,
  A64_FP = 29,
  A64_LR,
  A64_SP,
  A64_V0,
  A64_V8 = A64_V0 + 8,
  A64_ZERO = FIRST_SPECIAL_REGISTER + 31, /* Encoded as the stack pointer is. */
};

#define A64_VECTOR_REGISTERS (low_bits(32) << A64_V0)
#define A64_HALF_PRESERVED (low_bits(8) << A64_V8)
#define A64_PRESERVED (low_bits(11) << A64_X19 | A64_HALF_PRESERVED)

typedef enum A64Feature {
  A64_HAS_NEON = 1 << 0,
  A64_HAS_LSE = 1 << 1,
  A64_ALIGNS_STRICTLY = 1 << 2,
  A64_HAS_FLOATS = 1 << 3,
  A64_HAS_LSE2 = 1 << 4, /* An aligned pair is loaded at once. */
} A64Feature;

/* The features' upper half is the set of registers that are kept from allocation. */
enum { A64_RESERVED_SHIFT = 32 };

/* Hints that older processors take for no-ops. */
enum { A64_STRIP_RETURN = 7, A64_SIGN_RETURN = 25, A64_CHECK_RETURN = 29, A64_CALL_TARGET = 34, A64_JUMP_TARGET = 36 };

/* The nodes besides NEON's. */
enum {
  A64_NODE_SYSTEM = NEON_NODE_END, /* A hint or a barrier, with its A64Opcode in `a` and its immediate in `b`. */
  A64_NODE_SUM_OF_HALF,            /* Of the low 8 bytes of a vector. */
};

static inline bool a64_is_apple(const Dag *dag) { return dag->target->family == FAMILY_APPLE; }

/* LLVM's assembler damages a Mach-O relocation whose addend is negative. */
static inline bool a64_is_addend(const Dag *dag, int32_t offset) { return offset >= 0 || !a64_is_apple(dag); }

extern const NeonIntrinsic a64_intrinsics[];
bool a64_build_intrinsic(Dag *dag, const NamedCall *call, Value *result);

extern const struct MachoMachine a64_macho;
extern const AsmTarget a64_assembly;
extern const IntrinsicTarget a64_intrinsic_target;

/* Each fills in the part of a machine that its file implements. */
void a64_configure_abi(DagTarget *target);
void a64_configure_lowering(DagTarget *target);
void a64_configure_emission(Machine *machine);
void a64_configure_frames(Machine *machine);
void a64_configure_selection(SelectTarget *target);

enum { A64_STUB_SIZE = 16 };
unsigned a64_relocation_traits(unsigned type);
bool a64_relocate(unsigned type, uint8_t *field, uint64_t address, uint64_t value);
void a64_write_stub(uint8_t *stub, uint64_t address);

#endif
