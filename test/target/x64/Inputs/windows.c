/* Compiled twice, by gcc and by belay, and each half calls the other in Windows' convention. */
#include <stdio.h>

#define WINDOWS __attribute__((ms_abi, noinline))
#ifdef __clang__
#define OWN(name) name##_ours
#define OTHER(name) name##_theirs
#else
#define OWN(name) name##_theirs
#define OTHER(name) name##_ours
#endif

WINDOWS double OTHER(mix)(char a, double b, long c, float d, short e, double f);
WINDOWS double OTHER(sum)(int count, ...);

/* The call makes it save what System V's callees may change. */
WINDOWS double OWN(mix)(char a, double b, long c, float d, short e, double f) {
  char text[32];
  return snprintf(text, sizeof text, "%g", b) + a + 10 * b + 100 * (double)c + 1000 * d + 10000 * e + 100000 * f;
}

WINDOWS double OWN(sum)(int count, ...) {
  __builtin_ms_va_list list;
  __builtin_ms_va_start(list, count);
  double sum = 0;
  while (count--) sum = 10 * sum + (count % 2 ? __builtin_va_arg(list, double) : __builtin_va_arg(list, int));
  __builtin_ms_va_end(list);
  return sum;
}

void OWN(call)(double kept, long also) {
  double mixed = OTHER(mix)(1, 2, 3, 4, 5, 6), sum = OTHER(sum)(6, 1.0, 2, 3.0, 4, 5.0, 6);
  printf("%g %g %g %ld\n", mixed, sum, kept, also);
}

#ifndef __clang__
void call_ours(double kept, long also);

int main(void) {
  call_ours(1.5, 7);
  call_theirs(2.5, 8);
}
#endif
