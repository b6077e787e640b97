/* AArch64: registers, processors and features. */
#include "target/a64/instructions.h"

#define FIRST_31(X)                                                                                                    \
  X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15), X(16), X(17),  \
      X(18), X(19), X(20), X(21), X(22), X(23), X(24), X(25), X(26), X(27), X(28), X(29), X(30)
#define INTEGER(number)                                                                                                \
  { "x" #number, number }
#define VECTOR(number)                                                                                                 \
  { "v" #number, 64 + (number) }

static const RegisterInfo registers[] = {FIRST_31(INTEGER), {"sp", 31}, FIRST_31(VECTOR), VECTOR(31)};

/* The processors of ARMv8.0; every other that LLVM knows has the atomic instructions. */
static const char *const first_processors[] = {"generic",    "cortex-a34", "cortex-a35",  "cortex-a53",  "cortex-a57",
                                               "cortex-a72", "cortex-a73", "cyclone",     "exynos-m3",   "falkor",
                                               "kryo",       "thunderx",   "thunderxt81", "thunderxt83", "thunderxt88",
                                               "apple-a7",   "apple-a8",   "apple-a9",    "apple-a10"};
static const char *const later_families[] = {
    "cortex-a", "cortex-x", "cortex-r8", "neoverse-", "apple-",  "exynos-",  "thunderx", "ampere", "a64fx", "carmel",
    "saphira",  "tsv110",   "oryon-",    "grace",     "cobalt-", "fujitsu-", "olympus",  "c1-",    "gb10"};

/* Of those, the ones that came before LSE2. */
static const char *const before_lse2[] = {
    "a64fx",        "apple-a11",    "apple-a12",    "apple-s4",      "apple-s5",     "carmel",     "cortex-a55",
    "cortex-a65",   "cortex-a65ae", "cortex-a75",   "cortex-a76",    "cortex-a76ae", "cortex-a77", "cortex-a78",
    "cortex-a78ae", "cortex-a78c",  "cortex-r82",   "cortex-r82ae",  "cortex-x1",    "exynos-m4",  "exynos-m5",
    "neoverse-e1",  "neoverse-n1",  "thunderx2t99", "thunderx3t110", "tsv110"};

static bool cpu_features(String cpu, uint64_t *features) {
  *features = A64_HAS_FLOATS | A64_HAS_NEON;
  bool is_known = !cpu.length;
  for (size_t i = 0; i < COUNT_OF(first_processors); i++) is_known |= string_equal(cpu, string_of(first_processors[i]));
  if (is_known) return true;
  *features |= A64_HAS_LSE | A64_HAS_LSE2;
  for (size_t i = 0; i < COUNT_OF(before_lse2); i++)
    if (string_equal(cpu, string_of(before_lse2[i]))) *features &= ~(uint64_t)A64_HAS_LSE2;
  for (size_t i = 0; i < COUNT_OF(later_families); i++)
    is_known |= string_starts_with(cpu, string_of(later_families[i]));
  return is_known;
}

/* Those that the C convention and the frame have no use for: x9 to x15, x18, and x20 to x28. */
#define RESERVABLE (low_bits(7) << 9 | BIT(A64_X18) | low_bits(9) << 20)

/* Extensions that only permit instructions, which belay has no use for, are accepted. */
static bool change_feature(uint64_t *features, String name, bool enable) {
  static const struct {
    const char *name;
    uint64_t bits;
  } known[] = {{"neon", A64_HAS_NEON},
               {"fp-armv8", A64_HAS_FLOATS | A64_HAS_NEON},
               {"lse2", A64_HAS_LSE2},
               {"lse", A64_HAS_LSE},
               {"strict-align", A64_ALIGNS_STRICTLY}};
  uint64_t bits = 0;
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (string_equal(name, string_of(known[i].name))) bits = known[i].bits;
  int reserved = asm_register_number(name, "reserve-x", A64_FP);
  if (reserved >= 0 && RESERVABLE & BIT(reserved)) bits = BIT(A64_RESERVED_SHIFT + reserved);
  if (enable && bits == A64_HAS_NEON) bits |= A64_HAS_FLOATS;
  if (enable && (string_starts_with(name, STRING("v8.")) || string_starts_with(name, STRING("v9"))))
    bits = A64_HAS_LSE | (name.bytes[1] == '9' || (name.length > 3 && name.bytes[3] >= '4') ? A64_HAS_LSE2 : 0);
  *features = enable ? *features | bits : *features & ~bits;
  return bits || !enable || !string_starts_with(name, STRING("reserve-"));
}

static void configure(Machine *machine, uint64_t features, Trap *trap) {
  if (features & A64_ALIGNS_STRICTLY) trap_reject(trap, NO_POSITION, "the feature 'strict-align' is not supported");
  machine->dag.features = features;
  a64_configure_abi(&machine->dag);
  a64_configure_lowering(&machine->dag);

  machine->dag.reserved |= machine->dag.global_registers = features >> A64_RESERVED_SHIFT;
  RegisterSet reserved = BIT(A64_SCRATCH) | machine->dag.reserved;
  machine->mir = (MirTarget){
      .registers = registers,
      /* Temporaries keep out of the way of arguments. */
      .banks = {{low_bits(31) & ~reserved, low_bits(8) << A64_X8, TYPE_I64},
                {features & A64_HAS_NEON ? A64_VECTOR_REGISTERS : 0, 0, TYPE_V2I64}},
      .stack_pointer = A64_SP,
      .frame_pointer = A64_FP,
      .base_pointer = A64_X19,
      .preserved_by_c = A64_PRESERVED,
      .half_preserved = A64_HALF_PRESERVED,
      .half_bytes = 8,
      .link = BIT(A64_LR),
      .patch_scratch = BIT(A64_X17) | BIT(A64_LR),
      .has_dwarf_unwind = true,
  };
  machine->emit.function_alignment = 4;
  a64_configure_selection(&machine->select);
  a64_configure_emission(machine);
  a64_configure_frames(machine);
}

static const RegisterRun register_runs[] = {
    {0, 31, "x", NULL},
    {31, 1, NULL, (const char *const[]){"sp"}},
    {64, 32, "v", NULL},
    {0},
};

static const Thunk jump = {THUNK_CODE("\0\0\0\x14"), "\tb\t$0\n", {{A64_RELOCATE_JUMP, 0, 0, 0}}};

const Architecture a64_architecture = {
    .name = "aarch64",
    .triple_words = "arm64",
    .default_triple = "aarch64-unknown-linux-gnu",
    .thread_register = "tpidr_el0",
    .graal_registers = BIT(27) | BIT(28),
    .layout = {8, "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"},
    .object = {.architecture = "aarch64",
               .absolute32 = A64_RELOCATE_ABS32,
               .absolute64 = A64_RELOCATE_ABS64,
               .relative32 = A64_RELOCATE_PREL32,
               .relative64 = A64_RELOCATE_PREL64,
               .jump = &jump,
               .macho = &a64_macho,
               .relocation_traits = a64_relocation_traits,
               .relocate = a64_relocate,
               .write_stub = a64_write_stub,
               .stub_size = A64_STUB_SIZE,
               .code_mapping_symbol = "$x",
               .assembly_preamble = "\t.arch armv8.2-a+crypto+dotprod\n",
               .padding_word = 0xd503201f,
               .nop_word = 0xd503201f,
               .nop_size = 4,
               .variant_convention = IR_CC_AARCH64_VECTOR,
               .register_runs = register_runs,
               .dwarf_stack_pointer = 31,
               .dwarf_return_address = 30},
    .assembly = &a64_assembly,
    .intrinsics = &a64_intrinsic_target,
    .refused_cpus = "",
    .refused_features = "harden-sls* soft-float call-saved-* execute-only tagged-globals tpidr-*",
    .cpu_features = cpu_features,
    .change_feature = change_feature,
    .configure = configure,
};
