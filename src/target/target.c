#include "target/target.h"
#include "host/cpu.h"

extern const AsmTarget x64_assembly, a64_assembly, arm_assembly;
extern const IntrinsicTarget x64_intrinsic_target, a64_intrinsic_target, arm_intrinsic_target;

static const Target *const targets[] = {&x64_target, &a64_target, &arm_target};
static const AsmTarget *const assemblies[COUNT_OF(targets)] = {&x64_assembly, &a64_assembly, &arm_assembly};
static const IntrinsicTarget *const intrinsics[COUNT_OF(targets)] = {&x64_intrinsic_target, &a64_intrinsic_target,
                                                                     &arm_intrinsic_target};

static size_t index_of(const Target *target) {
  size_t index = 0;
  while (targets[index] != target) index++;
  return index;
}

const AsmTarget *target_assembly(const Target *target) { return assemblies[index_of(target)]; }
const IntrinsicTarget *target_intrinsics(const Target *target) { return intrinsics[index_of(target)]; }

/* A triple with one of these in it has another object format, byte order or calling convention than any of ours. */
static const char *const foreign_words[] = {"apple", "darwin", "macos", "-ios", "windows", "win32",    "win64",
                                            "mingw", "cygwin", "uefi",  "coff", "macho",   "gnux32",   "muslx32",
                                            "ilp32", "_be",    "armeb", "eb-",  "thumbeb", "arm64_32", "arm64e",
                                            "v7m",   "v7em",   "v7r",   "v8m",  "v8.1m"};

static bool contains(String text, String word) {
  for (; text.length >= word.length; text.bytes++, text.length--)
    if (string_starts_with(text, word)) return true;
  return false;
}

const Target *target_for_triple(String triple) {
  if (contains(triple, STRING("eabi")) && !contains(triple, STRING("eabihf")) && !contains(triple, STRING("64")))
    return NULL; /* Soft float. */
  for (size_t i = 0; i < COUNT_OF(foreign_words); i++)
    if (contains(triple, string_of(foreign_words[i]))) return NULL;
  for (size_t i = 0; i < COUNT_OF(targets); i++) {
    if (string_equal(triple, string_of(targets[i]->name))) return targets[i];
    for (const char *const *prefix = targets[i]->architectures; *prefix; prefix++)
      if (string_starts_with(triple, string_of(*prefix))) return targets[i];
  }
  return NULL;
}

const Target *target_for_host(void) { return target_for_triple(host_architecture()); }
