/* The target's registers, processors and features, and what its objects say about themselves. */
#include "target/arm/arm.h"

// clang-format off
#define DOUBLE(number) {"d" #number, 256 + (number)}
#define QUAD(number) {"q" #number, 256 + 2 * (number)}
const RegisterInfo arm_registers[ARM_REGISTER_COUNT] = {
  {"r0", 0}, {"r1", 1}, {"r2", 2}, {"r3", 3}, {"r4", 4}, {"r5", 5}, {"r6", 6}, {"r7", 7},
  {"r8", 8}, {"r9", 9}, {"r10", 10}, {"r11", 11}, {"r12", 12}, {"sp", 13}, {"lr", 14}, {"pc", 15},
  DOUBLE(0), DOUBLE(1), DOUBLE(2), DOUBLE(3), DOUBLE(4), DOUBLE(5), DOUBLE(6), DOUBLE(7),
  DOUBLE(8), DOUBLE(9), DOUBLE(10), DOUBLE(11), DOUBLE(12), DOUBLE(13), DOUBLE(14), DOUBLE(15),
  QUAD(8), QUAD(9), QUAD(10), QUAD(11), QUAD(12), QUAD(13), QUAD(14), QUAD(15),
};

enum {
  WITH_NEON = ARM_HAS_VFP | ARM_HAS_NEON,
  WITH_VFP4 = ARM_HAS_VFP | ARM_HAS_VFP4,
  WITH_ALL = WITH_NEON | WITH_VFP4 | ARM_HAS_DIVIDE,
};

static const struct {
  const char *name;
  uint8_t features;
} cpus[] = {
  {"", ARM_HAS_VFP}, {"generic", ARM_HAS_VFP},
  {"cortex-a5", WITH_NEON | WITH_VFP4}, {"cortex-a8", WITH_NEON}, {"cortex-a9", WITH_NEON},
  {"cortex-a7", WITH_ALL}, {"cortex-a12", WITH_ALL}, {"cortex-a15", WITH_ALL}, {"cortex-a17", WITH_ALL},
  {"krait", WITH_ALL}, {"cortex-a32", WITH_ALL}, {"cortex-a35", WITH_ALL}, {"cortex-a53", WITH_ALL},
  {"cortex-a55", WITH_ALL}, {"cortex-a57", WITH_ALL}, {"cortex-a72", WITH_ALL}, {"cortex-a73", WITH_ALL},
  {"cortex-a75", WITH_ALL}, {"cortex-a76", WITH_ALL}, {"cortex-a76ae", WITH_ALL}, {"cortex-a77", WITH_ALL},
  {"cortex-a78", WITH_ALL}, {"cortex-a78ae", WITH_ALL}, {"cortex-a78c", WITH_ALL}, {"cortex-a510", WITH_ALL},
  {"cortex-a710", WITH_ALL}, {"cortex-x1", WITH_ALL}, {"cortex-x1c", WITH_ALL}, {"neoverse-n1", WITH_ALL},
  {"neoverse-n2", WITH_ALL}, {"neoverse-v1", WITH_ALL}, {"exynos-m3", WITH_ALL}, {"exynos-m4", WITH_ALL},
  {"exynos-m5", WITH_ALL}, {"kryo", WITH_ALL}, {"swift", WITH_ALL}, {"cyclone", WITH_ALL},
};

/* What "+name" brings, and what "-name" takes away. d16-d31 hold only vectors, so they count only with NEON. */
static const struct {
  const char *name;
  uint8_t brings, takes;
} feature_names[] = {
  {"neon", WITH_NEON, ARM_HAS_NEON}, {"d32", 0, ARM_HAS_NEON},
  {"fpregs", 0, WITH_NEON | WITH_VFP4}, {"fp64", ARM_HAS_VFP, WITH_NEON | WITH_VFP4},
  {"vfp2", ARM_HAS_VFP, WITH_NEON | WITH_VFP4}, {"vfp2sp", 0, WITH_NEON | WITH_VFP4},
  {"vfp3", ARM_HAS_VFP, ARM_HAS_NEON}, {"vfp3sp", 0, ARM_HAS_NEON},
  {"vfp3d16", ARM_HAS_VFP, WITH_NEON | WITH_VFP4}, {"vfp3d16sp", 0, WITH_NEON | WITH_VFP4},
  {"vfp4", WITH_VFP4, 0}, {"vfp4sp", 0, 0}, {"vfp4d16", WITH_VFP4, ARM_HAS_VFP4}, {"vfp4d16sp", 0, ARM_HAS_VFP4},
  {"fp-armv8", WITH_VFP4, 0}, {"fp-armv8d16", WITH_VFP4, 0}, {"fp16", 0, ARM_HAS_VFP4},
  {"hwdiv-arm", ARM_HAS_DIVIDE, ARM_HAS_DIVIDE}, {"armv7ve", ARM_HAS_DIVIDE, 0}, {"virtualization", ARM_HAS_DIVIDE, 0},
  {"aeabi-alignment", ARM_HEEDS_ALIGNSTACK, ARM_HEEDS_ALIGNSTACK},
  {"reserve-r9", ARM_RESERVES_R9, ARM_RESERVES_R9},
  {"soft-float", ARM_WANTS_SOFT_FLOAT, ARM_WANTS_SOFT_FLOAT},
  {"strict-align", ARM_WANTS_STRICT_ALIGNMENT, ARM_WANTS_STRICT_ALIGNMENT},
  {"armv7-a", 0, 0}, {"v7", 0, 0}, {"dsp", 0, 0}, {"thumb2", 0, 0}, {"thumb-mode", 0, 0}, {"hwdiv", 0, 0},
};
// clang-format on

static bool cpu_features(String cpu, uint64_t *features) {
  for (size_t i = 0; i < COUNT_OF(cpus); i++) {
    if (!string_equal(cpu, string_of(cpus[i].name))) continue;
    *features = cpus[i].features;
    return true;
  }
  return false;
}

static bool change_feature(uint64_t *features, String name, bool enable) {
  for (size_t i = 0; i < COUNT_OF(feature_names); i++) {
    if (!string_equal(name, string_of(feature_names[i].name))) continue;
    *features = enable ? *features | feature_names[i].brings : *features & ~(uint64_t)feature_names[i].takes;
    return true;
  }
  return false;
}

static void configure(Machine *machine, uint64_t features, Trap *trap) {
  if (!(features & ARM_HAS_VFP) || features & ARM_WANTS_SOFT_FLOAT) features &= ~(uint64_t)(WITH_NEON | WITH_VFP4);
  if (features & ARM_WANTS_STRICT_ALIGNMENT)
    trap_reject(trap, NO_POSITION, "'+strict-align' is not supported: ARM code relies on unaligned loads and stores");

  machine->dag.features = features;
  arm_configure_lowering(&machine->dag);
  arm_configure_abi(&machine->dag);
  if (features & ARM_HAS_NEON) arm_configure_vectors(&machine->dag);

  MirTarget *mir = &machine->mir;
  machine->dag.reserved |= machine->dag.global_registers = features & ARM_RESERVES_R9 ? BIT(ARM_R9) : 0;
  RegisterSet core = ARM_CORE_REGISTERS & ~machine->dag.reserved;
  mir->registers = arm_registers;
  mir->banks[0] = (RegisterBank){core, core & ~BIT(ARM_LR), TYPE_I32};
  if (features & ARM_HAS_VFP) mir->banks[1] = (RegisterBank){ARM_DOUBLE_REGISTERS, ARM_DOUBLE_REGISTERS, TYPE_F64};
  if (features & ARM_HAS_NEON) mir->banks[2] = (RegisterBank){ARM_QUAD_REGISTERS, ARM_QUAD_REGISTERS, TYPE_V16I8};
  mir->stack_pointer = ARM_SP;
  mir->frame_pointer = ARM_FP;
  mir->base_pointer = ARM_R6;
  mir->link = BIT(ARM_LR);
  mir->patch_scratch = BIT(ARM_IP) | BIT(ARM_LR);
  mir->preserved_by_c = ARM_PRESERVED;
  machine->emit.function_alignment = machine->emit.loop_alignment = 4;
  arm_configure_selection(&machine->select);
  arm_configure_emission(machine);
  arm_configure_frames(machine);
}

/* The tags of build attributes. */
enum {
  TAG_FILE = 1,
  TAG_ARCHITECTURE = 6,
  TAG_PROFILE,
  TAG_ARM_STATE,
  TAG_THUMB_STATE,
  TAG_FLOAT_UNIT,
  TAG_NEON = 12,
  TAG_DENORMALS = 20,
  TAG_FLOAT_EXCEPTIONS,
  TAG_FLOAT_MODEL = 23,
  TAG_ALIGNMENT_NEEDED,
  TAG_ALIGNMENT_KEPT,
  TAG_FLOAT_ARGUMENTS = 28,
  TAG_UNALIGNED_ACCESS = 34,
  TAG_DIVIDE = 44,
};

static void write_attributes(Buffer *out, uint64_t features) {
  static const char vendor[] = "aeabi";
  bool has_neon = features & ARM_HAS_NEON, has_vfp4 = features & ARM_HAS_VFP4;
  const uint8_t attributes[][2] = {
      {TAG_ARCHITECTURE, 10}, /* v7 */
      {TAG_PROFILE, 'A'},
      {TAG_ARM_STATE, 1},
      {TAG_THUMB_STATE, 2},                             /* So that the linker may use Thumb-2 in veneers. */
      {TAG_FLOAT_UNIT, (has_vfp4 ? 5 : 3) + !has_neon}, /* VFPv4 or VFPv3, each followed by its D16 form */
      {TAG_NEON, has_neon * (1 + has_vfp4)},
      {TAG_DENORMALS, 1},
      {TAG_FLOAT_EXCEPTIONS, 1},
      {TAG_FLOAT_MODEL, 3}, /* IEEE 754 */
      {TAG_ALIGNMENT_NEEDED, 1},
      {TAG_ALIGNMENT_KEPT, 1},
      {TAG_FLOAT_ARGUMENTS, 1}, /* In VFP registers. */
      {TAG_UNALIGNED_ACCESS, 1},
      {TAG_DIVIDE, features & ARM_HAS_DIVIDE ? 2 : 0},
  };
  uint32_t file_size = 1 + 4 + sizeof attributes;
  buffer_put8(out, 'A');
  buffer_put32(out, 4 + sizeof vendor + file_size);
  buffer_put(out, vendor, sizeof vendor);
  buffer_put8(out, TAG_FILE);
  buffer_put32(out, file_size);
  buffer_put(out, attributes, sizeof attributes);
}

/* Features differ between functions, so the text enables every instruction, and then claims only the baseline. */
static const char assembly_preamble[] = "\t.syntax\tunified\n"
                                        "\t.arch\tarmv7-a\n"
                                        "\t.arch_extension\tidiv\n"
                                        "\t.fpu\tneon-vfpv4\n"
                                        "\t.eabi_attribute\tTag_FP_arch, 4\n"
                                        "\t.eabi_attribute\tTag_Advanced_SIMD_arch, 0\n"
                                        "\t.eabi_attribute\tTag_DIV_use, 0\n"
                                        "\t.eabi_attribute\tTag_ABI_align_needed, 1\n"
                                        "\t.eabi_attribute\tTag_ABI_align_preserved, 1\n"
                                        "\t.eabi_attribute\tTag_ABI_VFP_args, 1\n"
                                        "\t.arm\n";

static const RegisterRun register_runs[] = {
    {0, 13, "r", NULL},
    {13, 3, NULL, (const char *const[]){"sp", "lr", "pc"}},
    {256, 32, "d", NULL},
    {0},
};

/* Those with the A profile. */
// clang-format off
#define VERSIONS(is) \
  is "v7 " is "v7a " is "v7l " is "v7hl " is "v7ve " is "v7s " is "v7k " is "v8 " is "v8a " is "v8l " is "v8.1a " \
  is "v8.2a " is "v8.3a " is "v8.4a " is "v8.5a " is "v8.6a " is "v8.7a " is "v8.8a " is "v8.9a " is "v9 " is "v9a " is "v9.*"
// clang-format on

static const Thunk jump = {THUNK_CODE("\0\0\0\xea"), "\tb\t$0\n", {{ARM_RELOCATE_JUMP24, 0, 0, -8}}};

const Architecture arm_architecture = {
    .name = "arm",
    .triple_words = VERSIONS("arm") " " VERSIONS("thumb"),
    .default_triple = "armv7-unknown-linux-gnueabihf",
    .has_soft_float_abi = true,
    .thread_register = "tpidruro",
    .layout = {4, "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"},
    .object =
        {
            .architecture = "arm",
            .absolute32 = ARM_RELOCATE_ABS32,
            .relative32 = ARM_RELOCATE_REL32,
            .relative31 = ARM_RELOCATE_PREL31,
            .type_info = ARM_RELOCATE_TARGET2,
            .jump = &jump,
            .tls_offset = ARM_RELOCATE_TLS_LDO32,
            .relocation_traits = arm_relocation_traits,
            .relocate = arm_relocate,
            .store_addend = arm_store_addend,
            .load_addend = arm_load_addend,
            .write_stub = arm_write_stub,
            .stub_size = ARM_STUB_SIZE,
            .code_mapping_symbol = "$a",
            .data_marker = ARM_DATA_MARKER,
            .code_marker = ARM_CODE_MARKER,
            .assembly_preamble = assembly_preamble,
            .padding_word = 0xe320f000, /* nop */
            .nop_word = 0xe320f000,
            .nop_size = 4,
            .register_runs = register_runs,
            .dwarf_stack_pointer = ARM_SP,
            .dwarf_return_address = ARM_LR,
            .describe_frame = arm_describe_frame,
            .write_attributes = write_attributes,
        },
    .assembly = &arm_assembly,
    .intrinsics = &arm_intrinsic_target,
    .refused_cpus = "arm* strongarm* xscale iwmmxt mpcore* ep9312 cortex-m* cortex-r* sc000 sc300 star-mc*",
    .refused_features =
        "harden-sls* soft-float-abi execute-only read-tp-tpidrurw read-tp-tpidrprw mclass rclass noarm armv4* "
        "armv5* armv6* armv7-m armv7e-m armv7-r armv8-m* armv8.1-m* armv8-r",
    .cpu_features = cpu_features,
    .change_feature = change_feature,
    .configure = configure,
};
