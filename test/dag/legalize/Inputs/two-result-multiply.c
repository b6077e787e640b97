#include <stdint.h>
#include <stdio.h>

static const uint64_t samples[] = {0,           1,         3,          0x7fffffff, 0x80000000,        0xffffffff,
                                   0x100000001, INT64_MAX, 1ull << 63, UINT64_MAX, 0x9e3779b97f4a7c15};
enum { SAMPLES = sizeof samples / sizeof *samples };

static uint32_t high_uint32_t(uint32_t a, uint32_t b) { return (uint64_t)a * b >> 32; }
static int32_t high_int32_t(int32_t a, int32_t b) { return (int64_t)a * b >> 32; }

static uint64_t high_uint64_t(uint64_t a, uint64_t b) {
  uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
  uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
  return a1 * b1 + (middle >> 32) + ((a0 * b1 + (uint32_t)middle) >> 32);
}

static int64_t high_int64_t(int64_t a, int64_t b) {
  return high_uint64_t(a, b) - (a < 0 ? (uint64_t)b : 0) - (b < 0 ? (uint64_t)a : 0);
}

#define CHECK(function, type, lanes)                                                                                   \
  for (int i = 0; i < SAMPLES * SAMPLES; i++) {                                                                        \
    void function(type *, type *, type *, type *, type *);                                                             \
    type a[lanes], b[lanes], low[lanes], high[lanes], overflow[lanes], product;                                        \
    for (int k = 0; k < lanes; k++) {                                                                                  \
      a[k] = samples[(i + k) % SAMPLES];                                                                               \
      b[k] = samples[(i / SAMPLES + 2 * k) % SAMPLES];                                                                 \
    }                                                                                                                  \
    function(a, b, low, high, overflow);                                                                               \
    for (int k = 0; k < lanes; k++) {                                                                                  \
      type flag = __builtin_mul_overflow(a[k], b[k], &product);                                                        \
      if (low[k] != product || overflow[k] != flag || high[k] != high_##type(a[k], b[k]))                              \
        return printf(#function ": sample %d, lane %d is wrong\n", i, k), 1;                                           \
    }                                                                                                                  \
  }

int main(void) {
  CHECK(umul_1x32, uint32_t, 1)
  CHECK(umul_1x64, uint64_t, 1)
  CHECK(umul_4x32, uint32_t, 4)
  CHECK(umul_3x32, uint32_t, 3)
  CHECK(umul_2x64, uint64_t, 2)
  CHECK(smul_1x32, int32_t, 1)
  CHECK(smul_1x64, int64_t, 1)
  CHECK(smul_4x32, int32_t, 4)
  CHECK(smul_3x32, int32_t, 3)
  CHECK(smul_2x64, int64_t, 2)
  return 0;
}
