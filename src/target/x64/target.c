/* x86-64: its registers, its features, and the processors that have them. */
#include "object/coff/machine.h"
#include "support/words.h"
#include "target/x64/win64.h"
#include "target/x64/x64.h"

// clang-format off
static const RegisterInfo registers[REGISTER_LIMIT] = {
    {"rax", 0}, {"rcx", 2}, {"rdx", 1}, {"rbx", 3}, {"rsp", 7}, {"rbp", 6}, {"rsi", 4}, {"rdi", 5},
    {"r8", 8}, {"r9", 9}, {"r10", 10}, {"r11", 11}, {"r12", 12}, {"r13", 13}, {"r14", 14}, {"r15", 15},
    {"xmm0", 17}, {"xmm1", 18}, {"xmm2", 19}, {"xmm3", 20}, {"xmm4", 21}, {"xmm5", 22}, {"xmm6", 23}, {"xmm7", 24},
    {"xmm8", 25}, {"xmm9", 26}, {"xmm10", 27}, {"xmm11", 28}, {"xmm12", 29}, {"xmm13", 30}, {"xmm14", 31},
    {"xmm15", 32}, {"rip", 16},
};
// clang-format on

#define UP_TO(feature) (BIT((feature) + 1) - 1) /* Each of SSE2 to AVX2 implies those before it. */
#define LEVEL_1 UP_TO(FEATURE_SSE2)
#define LEVEL_2 (UP_TO(FEATURE_SSE42) | BIT(FEATURE_POPCNT) | BIT(FEATURE_CX16) | BIT(FEATURE_CRC32))
#define BIT_MANIPULATION (BIT(FEATURE_LZCNT) | BIT(FEATURE_BMI) | BIT(FEATURE_BMI2) | BIT(FEATURE_MOVBE))
#define LEVEL_3 (LEVEL_2 | UP_TO(FEATURE_FMA) | BIT(FEATURE_F16C) | BIT_MANIPULATION)
#define CRYPTOGRAPHY (BIT(FEATURE_AES) | BIT(FEATURE_PCLMUL))

/* Names are separated by spaces. */
static const struct {
  const char *names;
  uint64_t features;
} processors[] = {
    {"x86-64 generic k8 opteron athlon64 athlon-fx", LEVEL_1},
    {"nocona k8-sse3 opteron-sse3 athlon64-sse3", UP_TO(FEATURE_SSE3) | BIT(FEATURE_CX16)},
    {"amdfam10 barcelona", UP_TO(FEATURE_SSE3) | BIT(FEATURE_CX16) | BIT(FEATURE_POPCNT) | BIT(FEATURE_LZCNT)},
    {"core2 atom bonnell btver1", UP_TO(FEATURE_SSSE3) | BIT(FEATURE_CX16)},
    {"penryn", UP_TO(FEATURE_SSE41) | BIT(FEATURE_CX16)},
    {"x86-64-v2 nehalem corei7 silvermont slm", LEVEL_2},
    {"westmere goldmont goldmont-plus tremont", LEVEL_2 | CRYPTOGRAPHY},
    {"sandybridge corei7-avx ivybridge core-avx-i btver2 bdver1 bdver2 bdver3",
     LEVEL_2 | BIT(FEATURE_AVX) | CRYPTOGRAPHY},
    {"x86-64-v3", LEVEL_3},
    {"x86-64-v4", LEVEL_3 | BIT(FEATURE_AVX512)},
    {"haswell core-avx2 broadwell skylake bdver4", LEVEL_3 | CRYPTOGRAPHY},
    {"alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake pantherlake gracemont sierraforest grandridge "
     "clearwaterforest znver1 znver2 znver3",
     LEVEL_3 | CRYPTOGRAPHY | BIT(FEATURE_SHA)},
    {"skylake-avx512 skx cascadelake cooperlake knl knm", LEVEL_3 | CRYPTOGRAPHY | BIT(FEATURE_AVX512)},
    {"cannonlake icelake-client icelake-server rocketlake tigerlake sapphirerapids emeraldrapids graniterapids "
     "graniterapids-d diamondrapids znver4 znver5",
     LEVEL_3 | CRYPTOGRAPHY | BIT(FEATURE_SHA) | BIT(FEATURE_AVX512)},
};

/* Turning a feature on turns on what it implies; turning it off turns off what implies it. */
static const struct {
  const char *names;
  uint64_t own, implied;
} features_by_name[] = {
    {"sse", BIT(FEATURE_SSE2), 0},
    {"sse2", BIT(FEATURE_SSE2), 0},
    {"sse3", BIT(FEATURE_SSE3), UP_TO(FEATURE_SSE2)},
    {"ssse3", BIT(FEATURE_SSSE3), UP_TO(FEATURE_SSE3)},
    {"sse4.1", BIT(FEATURE_SSE41), UP_TO(FEATURE_SSSE3)},
    {"sse4.2", BIT(FEATURE_SSE42), UP_TO(FEATURE_SSE41)},
    {"avx", BIT(FEATURE_AVX), UP_TO(FEATURE_SSE42)},
    {"avx2", BIT(FEATURE_AVX2), UP_TO(FEATURE_AVX)},
    {"fma", BIT(FEATURE_FMA), UP_TO(FEATURE_AVX)},
    {"avx512f", BIT(FEATURE_AVX512), UP_TO(FEATURE_FMA) | BIT(FEATURE_F16C)},
    {"popcnt", BIT(FEATURE_POPCNT), 0},
    {"lzcnt", BIT(FEATURE_LZCNT), 0},
    {"bmi", BIT(FEATURE_BMI), 0},
    {"bmi2", BIT(FEATURE_BMI2), 0},
    {"cx16", BIT(FEATURE_CX16), 0},
    {"crc32", BIT(FEATURE_CRC32), 0},
    {"aes", BIT(FEATURE_AES), 0},
    {"pclmul", BIT(FEATURE_PCLMUL), 0},
    {"sha", BIT(FEATURE_SHA), 0},
    {"f16c", BIT(FEATURE_F16C), UP_TO(FEATURE_AVX)},
    {"movbe", BIT(FEATURE_MOVBE), 0},
    {"x87", BIT(FEATURE_X87), 0},
    {"soft-float", BIT(FEATURE_SOFT_FLOAT), 0},
    /* The rest only allow instructions that we do not use. */
    {"fma4 xop vaes vpclmulqdq", 0, UP_TO(FEATURE_AVX)},
    {"avxvnni avxifma avxneconvert avxvnniint8 avxvnniint16", 0, UP_TO(FEATURE_AVX2)},
    {"avx512bw avx512cd avx512dq avx512vl avx512vbmi avx512vbmi2 avx512ifma avx512vnni avx512bf16 avx512fp16 "
     "avx512bitalg avx512vpopcntdq avx512vp2intersect avx10.1 avx10.2",
     0, UP_TO(FEATURE_AVX512)},
    {"64bit mmx cmov cx8 fxsr sahf nopl sse4a adx sha512 sm3 sm4 gfni rdrnd rdseed rdpid rdpru prfchw "
     "prefetchi xsave xsavec xsaveopt xsaves fsgsbase clflushopt clwb clzero cldemote invpcid pku mwaitx wbnoinvd "
     "movdiri movdir64b waitpkg serialize tsxldtrk uintr ptwrite pconfig enqcmd shstk sgx rtm lwp tbm kl widekl "
     "hreset cmpccxadd raoint amx-tile amx-int8 amx-bf16 amx-fp16 amx-complex evex512 ermsb fsrm vzeroupper",
     0, 0},
};

static bool cpu_features(String cpu, uint64_t *features) {
  for (size_t i = 0; i < COUNT_OF(processors); i++) {
    if (cpu.length && !words_contain(processors[i].names, cpu)) continue;
    *features = processors[i].features | BIT(FEATURE_X87);
    return true;
  }
  return false;
}

/* Those that no instruction, and no argument of C's, needs. */
#define RESERVABLE (BIT(R10) | BIT(R12) | BIT(R13) | BIT(R14) | BIT(R15))

static bool change_feature(uint64_t *features, String name, bool enable) {
  int reserved = asm_register_number(name, "reserve-r", XMM0);
  if (reserved >= 0 && RESERVABLE & BIT(reserved)) {
    uint64_t bit = BIT(X64_RESERVED_SHIFT + reserved);
    *features = enable ? *features | bit : *features & ~bit;
    return true;
  }
  for (size_t i = 0; i < COUNT_OF(features_by_name); i++) {
    if (!words_contain(features_by_name[i].names, name)) continue;
    uint64_t own = features_by_name[i].own;
    if (enable) {
      *features |= own | features_by_name[i].implied;
      return true;
    }
    *features &= ~own;
    for (size_t j = 0; j < COUNT_OF(features_by_name); j++)
      if (features_by_name[j].implied & own) *features &= ~features_by_name[j].own;
    return true;
  }
  return false;
}

static void configure(Machine *machine, uint64_t features, Trap *trap) {
  (void)trap;
  if (features & BIT(FEATURE_SOFT_FLOAT)) change_feature(&features, STRING("sse"), false);
  machine->dag.features = features;
  machine->dag.addressing = OPT_INDEX_AND_OFFSET;
  x64_configure_lowering(&machine->dag);
  x64_configure_abi(&machine->dag);

  MirTarget *mir = &machine->mir;
  machine->dag.reserved |= machine->dag.global_registers = features >> X64_RESERVED_SHIFT;
  RegisterSet general = X64_GENERAL_REGISTERS & ~machine->dag.reserved;
  mir->registers = registers;
  mir->banks[X64_GENERAL_BANK] = (RegisterBank){general, general & 0xff, TYPE_I64};
  if (features & BIT(FEATURE_SSE2))
    mir->banks[X64_VECTOR_BANK] = (RegisterBank){X64_VECTOR_REGISTERS, (RegisterSet)0xff << XMM0,
                                                 features & BIT(FEATURE_AVX) ? TYPE_V4I64 : TYPE_V2I64};
  mir->stack_pointer = RSP;
  mir->frame_pointer = RBP;
  /* %rbx is the last resort, since cmpxchg16b needs it. */
  mir->base_pointer = (Register)highest_bit(general & X64_PRESERVED_BY_C & ~BIT(RBP));
  bool is_windows = x64_is_windows(&machine->dag);
  mir->preserved_by_c = is_windows ? WIN64_PRESERVED : X64_PRESERVED_BY_C;
  mir->has_dwarf_unwind = !is_windows;
  mir->unwinds_by_prologue = is_windows;
  mir->half_preserved = is_windows ? X64_VECTOR_REGISTERS : 0;
  mir->half_bytes = SHORT_VECTOR_BYTES;
  machine->emit.function_alignment = machine->emit.loop_alignment = 16;
  machine->emit.fetched_line = 64;
  x64_configure_selection(&machine->select);
  x64_configure_frames(machine);
  x64_configure_emission(machine);
}

static const RegisterRun register_runs[] = {
    {0, 16, NULL,
     (const char *const[]){"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12",
                           "r13", "r14", "r15"}},
    {17, 16, "xmm", NULL},
    {0},
};

static const Thunk jump = {THUNK_CODE("\xe9\0\0\0\0"), "\t{disp32} jmp\t$0\n", {{X64_RELOCATE_PLT32, 1, 0, -4}}};

const Architecture x64_architecture = {
    .name = "x86-64",
    .triple_words = "x86_64 x86_64h amd64",
    .default_triple = "x86_64-unknown-linux-gnu",
    .thread_register = "fs",
    .graal_registers = BIT(R14) | BIT(R15),
    .layout = {8, "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"},
    .object =
        {
            .architecture = "x86-64",
            .absolute32 = X64_RELOCATE_32,
            .absolute64 = X64_RELOCATE_64,
            .relative32 = X64_RELOCATE_PC32,
            .relative64 = X64_RELOCATE_PC64,
            .call_relative32 = X64_RELOCATE_PLT32,
            .image_relative32 = X64_RELOCATE_IMAGE32,
            .section_relative32 = X64_RELOCATE_DTPOFF32,
            .section_number = X64_RELOCATE_SECTION,
            .tls_offset = X64_RELOCATE_DTPOFF64,
            .relocation_traits = x64_relocation_traits,
            .jump = &jump,
            .macho = &x64_macho,
            .coff = &x64_coff,
            .relocate = x64_relocate,
            .write_stub = x64_write_stub,
            .stub_size = X64_STUB_SIZE,
            .assembly_preamble = "",
            .padding_word = 0xcccccccc,
            .nop_word = 0x90909090,
            .nop_size = 1,
            .register_runs = register_runs,
            .dwarf_stack_pointer = 7,
            .dwarf_return_address = 16,
            .return_address_bytes = 8,
        },
    .assembly = &x64_assembly,
    .intrinsics = &x64_intrinsic_target,
    .refused_cpus = "",
    .refused_features = "retpoline* lvi-* seses harden-sls* tagged-globals",
    .cpu_features = cpu_features,
    .change_feature = change_feature,
    .configure = configure,
};
