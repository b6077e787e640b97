// Results of several values: {ref, i64}, {ref, ref} and {double, ref} in registers (in
// multiple_returns.ll, as clang returns them in integers on AArch64) and five through memory.
// sizes: stress=100 bench=15000000
#include "managed.h"

typedef struct {
  Box low;
  int64_t sum;
  Box middle;
  double mean;
  Box high;
} Summary;

Box exchange(Box a, Box b);

#ifndef MANAGED // What multiple_returns.ll computes.
Box exchange(Box a, Box b) {
  int64_t quotient = a->value >> 3, remainder = a->value & 7;
  int64_t sum = quotient + b->value, scaled = (int64_t)(sum * 1.5);
  return box(((sum ^ 21) + scaled + remainder + quotient + a->value) & 0xfffff);
}
#endif

// The result's memory is not a root: it is written after the last safepoint and read at once.
NOINLINE Summary summarize(Box a, Box b) {
  Box middle = exchange(a, b), high = box(a->value | b->value);
  int64_t sum = a->value + b->value + middle->value;
  return (Summary){a->value < b->value ? a : b, sum, middle, sum / 4.0, high};
}

void managed_main(int64_t rounds) {
  Box a = box(12345), b = box(678);
  uint64_t digest = 0;
  for (int64_t round = 0; round < rounds; round++) {
    Summary summary = summarize(a, b);
    Box low = summary.low, middle = summary.middle, high = summary.high;
    a = box((summary.sum + round) & 0xfffff);
    b = middle;
    digest = mix(digest, low->value + 3 * middle->value + 5 * high->value + (int64_t)summary.mean);
  }
  report("digest", digest);
}
