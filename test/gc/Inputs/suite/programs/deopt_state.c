// Deopt bundles in several frames at once, read back by the runtime (see deopt_state.ll).
// sizes: stress=50
#include "managed.h"

uint64_t nest(Box outer, int64_t depth, double real);

#ifndef MANAGED // What deopt_state.ll computes.
uint64_t nest(Box outer, int64_t depth, double real) {
  union {
    float real;
    uint32_t bits;
  } single = {real};
  union {
    double real;
    uint64_t bits;
  } twice = {real};
  int64_t product = outer->value * -77;
  uint64_t digest = depth ? nest(box(outer->value + depth), depth - 1, real * -1.5) : 0;
  if (!depth) return mix(mix(mix(digest, outer->value), 0), 0x400921fb54442d18);
  uint64_t values[] = {
      (uint8_t)product, (uint16_t)product,    (uint32_t)product, product, single.bits,       twice.bits,
      outer->value,     outer->value + depth, (uint32_t)-5,      -6,      0x123456789abcdef, depth};
  for (int i = 0; i < 12; i++) digest = mix(digest, values[i]);
  return digest;
}
#endif

void managed_main(int64_t rounds) {
  Box seed = box(1000);
  uint64_t digest = 0;
  for (int64_t round = 0; round < rounds; round++) {
    digest = mix(digest, nest(seed, round % 5, round + 0.25));
    seed->value += round;
  }
  report("digest", digest);
}
