/* Native functions that managed code calls with no entry, and that call it back. */
#include <stdint.h>

int32_t descend(int32_t depth);

/* It has values of its own in the registers that managed code keeps roots in. */
int32_t busy_relay(int32_t depth) {
  static volatile int32_t source;
  int32_t a = source, b = source, c = source, d = source, e = source, f = source;
  int32_t result = descend(depth);
  return result + (a ^ source) + (b ^ source) + (c ^ source) + (d ^ source) + (e ^ source) + (f ^ source);
}

/* GCC describes a frame that is both realigned and of varying size by expressions. */
int32_t realigned_relay(int32_t depth) {
  _Alignas(64) volatile int32_t aligned = 0;
  volatile int32_t varying[depth + 1];
  varying[depth] = 0;
  return busy_relay(depth) + aligned + varying[depth];
}
