#include "host/cpu.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#ifdef __APPLE__
#define SYSTEM "-apple-macosx"
#elif defined _WIN32
#define SYSTEM "-w64-windows-gnu"
#else
#define SYSTEM "" /* An architecture alone stands for Linux. */
#endif

String host_triple(void) {
#if defined __x86_64__
  return STRING("x86_64" SYSTEM);
#elif defined __aarch64__
  return STRING("aarch64" SYSTEM);
#elif defined __arm__
  return STRING("armv7" SYSTEM);
#else
  return STRING("");
#endif
}

String host_cpu_name(void) {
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
