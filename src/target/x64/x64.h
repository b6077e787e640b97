/* x86-64: the registers and features that every file of the target speaks of. */
#ifndef BELAY_TARGET_X64_X64_H
#define BELAY_TARGET_X64_X64_H

#include "target/architecture.h"

/* The low four bits of a register are its number in the encoding. */
// clang-format off
enum {
  RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
  XMM0, XMM15 = XMM0 + 15,
  RIP, /* Only for unwind rules, where it stands for the return address. */
  ST0 = FIRST_SPECIAL_REGISTER, ST1,
};
// clang-format on

enum { X64_GENERAL_BANK, X64_VECTOR_BANK };
enum { X64_STACK_ALIGNMENT = 16 };

#define X64_GENERAL_REGISTERS ((RegisterSet)0xffff & ~BIT(RSP))
#define X64_VECTOR_REGISTERS ((RegisterSet)0xffff << XMM0)
#define X64_PRESERVED_BY_C (BIT(RBX) | BIT(RBP) | BIT(R12) | BIT(R13) | BIT(R14) | BIT(R15))

typedef enum X64Feature {
  FEATURE_BASE,
  FEATURE_SSE2,
  FEATURE_SSE3,
  FEATURE_SSSE3,
  FEATURE_SSE41,
  FEATURE_SSE42,
  FEATURE_AVX,
  FEATURE_AVX2,
  FEATURE_FMA,
  FEATURE_AVX512, /* Only changes how vectors are passed. */
  FEATURE_POPCNT,
  FEATURE_LZCNT,
  FEATURE_BMI,
  FEATURE_BMI2,
  FEATURE_CX16,
  FEATURE_CRC32,
  FEATURE_AES,
  FEATURE_PCLMUL,
  FEATURE_SHA,
  FEATURE_F16C,
  FEATURE_MOVBE,
  FEATURE_X87,
  FEATURE_SOFT_FLOAT,
} X64Feature;

/* The features' top bits are the set of general registers that are kept from allocation. */
enum { X64_RESERVED_SHIFT = 48 };

/* The relocation types, as the psABI numbers them. */
enum {
  X64_RELOCATE_64 = 1,
  X64_RELOCATE_PC32 = 2,
  X64_RELOCATE_PLT32 = 4,
  X64_RELOCATE_GOTPCREL = 9,
  X64_RELOCATE_32 = 10,
  X64_RELOCATE_32S = 11,
  X64_RELOCATE_DTPOFF64 = 17,
  X64_RELOCATE_TLSGD = 19,
  X64_RELOCATE_TLSLD = 20,
  X64_RELOCATE_DTPOFF32 = 21,
  X64_RELOCATE_GOTTPOFF = 22,
  X64_RELOCATE_TPOFF32 = 23,
  X64_RELOCATE_PC64 = 24,
  X64_RELOCATE_TLS_DESCRIPTOR = 34,
  X64_RELOCATE_GOTPCRELX = 41,
  X64_RELOCATE_REX_GOTPCRELX = 42,
  X64_RELOCATE_IMAGE32 = 254, /* These two are COFF's alone. */
  X64_RELOCATE_SECTION = 255,
};

static inline bool x64_has(const Dag *dag, X64Feature feature) { return dag->target->features & BIT(feature); }
static inline bool x64_is_vector_register(Register reg) { return reg >= XMM0; }

/* The small code model keeps every symbol this far from the ends of its 2 GiB, so the sum still fits a field. */
static inline bool x64_is_near_symbol(int64_t offset) { return fits_signed(offset, 25); }

extern const struct MachoMachine x64_macho;
extern const AsmTarget x64_assembly;
extern const IntrinsicTarget x64_intrinsic_target;

/* Each fills in its stage's part of a machine. */
void x64_configure_abi(DagTarget *target);
void x64_configure_lowering(DagTarget *target);
void x64_configure_selection(SelectTarget *target);
void x64_configure_emission(Machine *machine);
void x64_configure_frames(Machine *machine);

enum { X64_STUB_SIZE = 16 };
unsigned x64_relocation_traits(unsigned type);
bool x64_relocate(unsigned type, uint8_t *field, uint64_t address, uint64_t value);
void x64_write_stub(uint8_t *stub, uint64_t address);

#endif
