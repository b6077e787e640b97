/* Targets, target machines, and emitting code. */
#include "host/cpu.h"
#include "support/words.h"
#include "llvm/compile/job.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct TargetName {
  const char *name, *description;
  const Architecture *architecture;
} TargetName;

static const TargetName names[] = {
    {"x86-64", "64-bit X86: EM64T and AMD64", &x64_architecture},
    {"aarch64", "AArch64 (little endian)", &a64_architecture},
    {"arm64", "ARM64 (little endian)", &a64_architecture},
    {"arm", "ARM", &arm_architecture},
};

/* belay's targets are always there, and no call can add one of the others: asking for it is what fails. */
// clang-format off
#define INITIALIZER(Name) API void LLVMInitialize##Name(void) {}
#define INITIALIZERS(Name) \
  INITIALIZER(Name##TargetInfo) INITIALIZER(Name##Target) INITIALIZER(Name##TargetMC) INITIALIZER(Name##AsmPrinter) \
  INITIALIZER(Name##AsmParser) INITIALIZER(Name##Disassembler)
INITIALIZERS(X86) INITIALIZERS(AArch64) INITIALIZERS(ARM)
INITIALIZERS(AMDGPU) INITIALIZERS(AVR) INITIALIZERS(BPF) INITIALIZERS(Hexagon) INITIALIZERS(Lanai) INITIALIZERS(LoongArch)
INITIALIZERS(M68k) INITIALIZERS(Mips) INITIALIZERS(MSP430) INITIALIZERS(NVPTX) INITIALIZERS(PowerPC) INITIALIZERS(RISCV)
INITIALIZERS(Sparc) INITIALIZERS(SPIRV) INITIALIZERS(SystemZ) INITIALIZERS(VE) INITIALIZERS(WebAssembly) INITIALIZERS(XCore)
INITIALIZERS(Xtensa)

API const TargetName *LLVMGetFirstTarget(void) { return names; }
// clang-format on
API const TargetName *LLVMGetNextTarget(const TargetName *target) {
  return target + 1 < names + COUNT_OF(names) ? target + 1 : NULL;
}
API const char *LLVMGetTargetName(const TargetName *target) { return target->name; }
API const char *LLVMGetTargetDescription(const TargetName *target) { return target->description; }
API Bool LLVMTargetHasJIT(const TargetName *target) { return target != NULL; }
API Bool LLVMTargetHasTargetMachine(const TargetName *target) { return target != NULL; }
API Bool LLVMTargetHasAsmBackend(const TargetName *target) { return target != NULL; }

API const TargetName *LLVMGetTargetFromName(const char *name) {
  const TargetName *target = names;
  while (target && strcmp(target->name, name) != 0) target = LLVMGetNextTarget(target);
  return target;
}

/* Triples */

static const TargetName *name_for(String triple, Target *target) {
  const TargetName *name = triple.length && triple_read(triple, false, target) == TRIPLE_ACCEPTED ? names : NULL;
  while (name && name->architecture != target->architecture) name = LLVMGetNextTarget(name);
  return name;
}

API Bool LLVMGetTargetFromTriple(const char *triple, const TargetName **name, char **message) {
  return !(*name = name_for(text_of(triple), &(Target){0})) &&
         llvm_fail(message, "No available targets are compatible with triple \"%s\"", triple);
}

/* Puts an architecture, a vendor, a system and an environment in their places. */
API char *LLVMNormalizeTargetTriple(const char *triple) {
  enum { VENDOR = 1, SYSTEM, ENVIRONMENT, PLACES };
  static const char *const words[PLACES] = {
      [VENDOR] = "pc apple ibm nvidia amd suse",
      [SYSTEM] = "linux* darwin* macos* ios* tvos* watchos* windows win32 mingw* freebsd* netbsd* openbsd* dragonfly* "
                 "fuchsia solaris* "
                 "haiku wasi* emscripten uefi",
      [ENVIRONMENT] = "gnu* musl* eabi* android* msvc* itanium cygnus elf macho coff simulator"};
  String rest = text_of(triple), parts[PLACES] = {words_take(&rest, '-')};
  unsigned count = 1;
  for (; rest.length && count < PLACES; count++) {
    String word = words_take(&rest, '-');
    for (unsigned place = count; place < PLACES; place++)
      if (words_contain(words[place], word)) count = place;
    parts[count] = word;
  }
  if (words_contain("windows win32 mingw*", parts[SYSTEM])) {
    if (count == ENVIRONMENT) parts[count++] = *parts[SYSTEM].bytes == 'm' ? STRING("gnu") : STRING("msvc");
    parts[SYSTEM] = STRING("windows");
  }
  char *text = llvm_allocate(text_of(triple).length + sizeof "unknown-unknown-windows-msvc"), *end = text;
  for (unsigned i = 0; i <= count && (i < count || rest.length); i++) {
    String part = i == count ? rest : parts[i].length ? parts[i] : STRING("unknown");
    if (i) *end++ = '-';
    end = (char *)memcpy(end, part.bytes, part.length) + part.length;
  }
  return text;
}

API char *LLVMGetDefaultTargetTriple(void) { return llvm_message(STRING(BELAY_HOST_TRIPLE)); }
API char *LLVMGetHostCPUName(void) { return llvm_message(host_cpu_name()); }

/* Those of the features that belay uses which the host's processor has. */
API char *LLVMGetHostCPUFeatures(void) {
  Target target;
  uint64_t features = 0;
  if (!name_for(STRING(BELAY_HOST_TRIPLE), &target) || !target.architecture->cpu_features(host_cpu_name(), &features))
    return llvm_message(STRING(""));
  String all = STRING(
      "sse sse2 sse3 ssse3 sse4.1 sse4.2 popcnt cx16 avx avx2 fma f16c bmi bmi2 lzcnt movbe neon fp-armv8 lse crc");
  char *text = llvm_allocate(2 * all.length), *end = text;
  while (all.length) {
    String name = words_take(&all, ' ');
    uint64_t changed = features;
    if (target.architecture->change_feature(&changed, name, true) && changed == features)
      end += snprintf(end, name.length + 3, "%s+%.*s", end == text ? "" : ",", STRING_ARGS(name));
  }
  return text;
}

/* Machines */

typedef struct MachineOptions {
  char *cpu, *features, *abi;
  unsigned level, relocation, code_model;
} MachineOptions;

static void replace_text(char **text, const char *given) {
  free(*text);
  *text = llvm_message(text_of(given));
}

API MachineOptions *LLVMCreateTargetMachineOptions(void) {
  MachineOptions *options = llvm_allocate(sizeof *options);
  options->level = 2;
  return options;
}

API void LLVMDisposeTargetMachineOptions(MachineOptions *options) {
  free(options->cpu);
  free(options->features);
  free(options->abi);
  free(options);
}

API void LLVMTargetMachineOptionsSetCPU(MachineOptions *options, const char *cpu) { replace_text(&options->cpu, cpu); }
API void LLVMTargetMachineOptionsSetFeatures(MachineOptions *options, const char *features) {
  replace_text(&options->features, features);
}
API void LLVMTargetMachineOptionsSetABI(MachineOptions *options, const char *abi) { replace_text(&options->abi, abi); }
API void LLVMTargetMachineOptionsSetCodeGenOptLevel(MachineOptions *options, unsigned level) { options->level = level; }
API void LLVMTargetMachineOptionsSetRelocMode(MachineOptions *options, unsigned relocation) {
  options->relocation = relocation;
}
API void LLVMTargetMachineOptionsSetCodeModel(MachineOptions *options, unsigned model) { options->code_model = model; }

/* NULL for what belay has no code for. */
TargetMachine *LLVMCreateTargetMachine(const TargetName *name, const char *triple, const char *cpu,
                                       const char *features, unsigned level, unsigned relocation, unsigned code_model) {
  enum { RELOCATION_PIC = 2, RELOCATION_DYNAMIC = 3 };
  static const uint8_t models[] = {CODE_MODEL_UNSTATED, CODE_MODEL_UNSTATED, CODE_MODEL_SMALL, CODE_MODEL_SMALL,
                                   CODE_MODEL_KERNEL,   CODE_MODEL_MEDIUM,   CODE_MODEL_LARGE};
  Target target;
  const TargetName *found = name_for(text_of(triple), &target);
  if (!found || !name || found->architecture != name->architecture || relocation > RELOCATION_DYNAMIC ||
      code_model >= COUNT_OF(models))
    return NULL;
  TargetMachine *machine = llvm_allocate(sizeof *machine);
  *machine = (TargetMachine){name,
                             target.layout.text,
                             llvm_message(text_of(triple)),
                             llvm_message(text_of(cpu)),
                             llvm_message(text_of(features)),
                             settings_default()};
  Options *options = &machine->settings.options;
  options->triple = string_of(machine->triple);
  options->cpu = string_of(machine->cpu);
  options->features = string_of(machine->features);
  options->level = MIN(level, 3);
  options->position_independent = relocation == RELOCATION_PIC;
  options->code_model = models[code_model];
  return machine;
}

API TargetMachine *LLVMCreateTargetMachineWithOptions(const TargetName *name, const char *triple,
                                                      MachineOptions *options) {
  if (options->abi && *options->abi && !words_contain("aapcs aapcs-linux darwinpcs", string_of(options->abi)))
    return NULL;
  return LLVMCreateTargetMachine(name, triple, options->cpu, options->features, options->level, options->relocation,
                                 options->code_model);
}

TargetMachine *machine_for_host(unsigned level) {
  String triple = STRING(BELAY_HOST_TRIPLE);
  return LLVMCreateTargetMachine(name_for(triple, &(Target){0}), triple.bytes, NULL, NULL, level, 0, 0);
}

void LLVMDisposeTargetMachine(TargetMachine *machine) {
  if (!machine) return;
  free(machine->triple);
  free(machine->cpu);
  free(machine->features);
  free(machine);
}

API const TargetName *LLVMGetTargetMachineTarget(TargetMachine *machine) { return machine->name; }
API char *LLVMGetTargetMachineTriple(TargetMachine *machine) { return llvm_message(string_of(machine->triple)); }
API char *LLVMGetTargetMachineCPU(TargetMachine *machine) { return llvm_message(string_of(machine->cpu)); }
API char *LLVMGetTargetMachineFeatureString(TargetMachine *machine) {
  return llvm_message(string_of(machine->features));
}

/* These choose among ways of arriving at the same program, of which belay has one. */
// clang-format off
#define CHOICE(Name) API void LLVMSetTargetMachine##Name(TargetMachine *machine, unsigned choice) { (void)machine, (void)choice; }
CHOICE(AsmVerbosity) CHOICE(FastISel) CHOICE(GlobalISel) CHOICE(GlobalISelAbort) CHOICE(MachineOutliner)
    // clang-format on

    /* Emitting. As in LLVM, the module takes on the machine's layout. */

    static void emit(Job *job) {
  graph_set_layout(job->module, string_of(job->machine->layout));
  job_choose_settings(job);
  job->settings.options.output = *(const unsigned *)job->request ? OUTPUT_OBJECT : OUTPUT_ASSEMBLY;
  job_export(job, EXPORT_TO_COMPILE);
  job_compile(job);
  job_write(job);
}

API Bool LLVMTargetMachineEmitToFile(TargetMachine *machine, Module *module, const char *path, unsigned is_object,
                                     char **message) {
  Job job = {.module = module, .machine = machine, .request = &is_object};
  Bool has_failed = job_run(&job, emit) ? llvm_write_file(path, buffer_string(&job.output), message)
                                        : llvm_fail(message, "%s", job_error(&job));
  job_release(&job);
  return has_failed;
}

API Bool LLVMTargetMachineEmitToMemoryBuffer(TargetMachine *machine, Module *module, unsigned is_object, char **message,
                                             MemoryBuffer **buffer) {
  Job job = {.module = module, .machine = machine, .request = &is_object};
  Bool has_failed = !job_run(&job, emit) && llvm_fail(message, "%s", job_error(&job));
  *buffer = llvm_buffer(has_failed ? STRING("") : buffer_string(&job.output), "");
  job_release(&job);
  return has_failed;
}
