/* Runs the cases that exact.py writes. With an argument, the processor flushes subnormal floats meanwhile, and only
 * the operations on half are run, since no half is subnormal as a float. */
#include <fenv.h>
#include <stdio.h>
#include <string.h>

typedef void Function(const void *in, void *out);

typedef struct Operation {
  Function *function;
  const char *title;
} Operation;

typedef struct Case {
  unsigned short operation;
  unsigned char mode, flags, open_flags, length;
  char in[96], out[32];
} Case;

#include "cases.h"

static void flush_subnormals(void) {
#if defined __x86_64__
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined __aarch64__
  __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1 << 24);
#else
  __builtin_arm_set_fpscr(__builtin_arm_get_fpscr() | 1 << 24);
#endif
}

static void print_bytes(const char *title, const char *bytes, unsigned count) {
  printf(" %s ", title);
  while (count--) printf("%02x", (unsigned char)bytes[count]);
}

int main(int count, char **arguments) {
  static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  static const int exceptions[] = {FE_INVALID, FE_OVERFLOW, FE_UNDERFLOW, FE_INEXACT, FE_DIVBYZERO};
  (void)arguments;
  if (count > 1) flush_subnormals();
  int reported = -1;
  for (const Case *test = cases; test < cases + sizeof cases / sizeof *cases; test++) {
    const Operation *operation = &operations[test->operation];
    if (count > 1 && !strstr(operation->title, "half")) continue;
    char out[32] = {0};
    fesetround(modes[test->mode]);
    feclearexcept(FE_ALL_EXCEPT);
    operation->function(test->in, out);
    unsigned flags = 0;
    for (unsigned i = 0; i < 5; i++) flags |= (unsigned)!!fetestexcept(exceptions[i]) << i;
    fesetround(FE_TONEAREST);
    if (reported == test->operation ||
        (!memcmp(out, test->out, test->length) && !((flags ^ test->flags) & ~test->open_flags)))
      continue;
    reported = test->operation;
    printf("%s, mode %u:", operation->title, test->mode);
    print_bytes("of", test->in, 25);
    print_bytes("gives", out, test->length);
    print_bytes("not", test->out, test->length);
    printf(", flags %u not %u\n", flags, test->flags);
  }
  return reported >= 0;
}
