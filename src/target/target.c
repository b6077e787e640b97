#include "target/target.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

extern const AsmTarget x64_assembly, a64_assembly, arm_assembly;
extern const ExpandTarget x64_expansion, a64_expansion, arm_expansion;

static const Target *const targets[] = {&x64_target, &a64_target, &arm_target};
static const AsmTarget *const assemblies[COUNT_OF(targets)] = {&x64_assembly, &a64_assembly, &arm_assembly};
static const ExpandTarget *const expansions[COUNT_OF(targets)] = {&x64_expansion, &a64_expansion, &arm_expansion};

static size_t index_of(const Target *target) {
  size_t index = 0;
  while (targets[index] != target) index++;
  return index;
}

const AsmTarget *target_assembly(const Target *target) { return assemblies[index_of(target)]; }
const ExpandTarget *target_expansion(const Target *target) { return expansions[index_of(target)]; }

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

const Target *target_for_host(void) {
#if defined __x86_64__
  return &x64_target;
#elif defined __aarch64__
  return &a64_target;
#elif defined __arm__
  return &arm_target;
#else
  return NULL;
#endif
}

String target_host_cpu(void) {
#ifdef __x86_64__
  enum {
    LEVEL2 = bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B,
    LEVEL3 = bit_AVX | bit_FMA | bit_F16C | bit_MOVBE | bit_OSXSAVE,
    LEVEL3_EXTENDED = bit_AVX2 | bit_BMI | bit_BMI2,
    SAVES_VECTORS = 6, /* In XCR0: the system keeps both halves of the AVX registers. */
  };
  unsigned a, b, c, d;
  if (!__get_cpuid(1, &a, &b, &c, &d) || (c & LEVEL2) != LEVEL2) return STRING("x86-64");
  if ((c & LEVEL3) != LEVEL3 || !__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & LEVEL3_EXTENDED) != LEVEL3_EXTENDED)
    return STRING("x86-64-v2");
  __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  return (a & SAVES_VECTORS) == SAVES_VECTORS ? STRING("x86-64-v3") : STRING("x86-64-v2");
#else
  return STRING("");
#endif
}
