/* Loops that clang vectorizes into what SSE or AVX has an idiom for, and near misses that must not be taken for one. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 512 };

union Numbers {
  uint8_t u8[8 * COUNT];
  int8_t i8[COUNT];
  uint16_t u16[COUNT];
  int16_t i16[2 * COUNT];
  uint32_t u32[COUNT];
  int32_t i32[COUNT];
  uint64_t u64[COUNT];
} a, b, c;

#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))

// clang-format off
#define LOOPS(X) \
  X(average_bytes, u8, (a.u8[i] + b.u8[i] + 1) >> 1) \
  X(average_words, u16, (a.u16[i] + b.u16[i] + 1) >> 1) \
  X(average_down, u8, (a.u8[i] + b.u8[i]) >> 1) \
  X(average_signed, i8, (a.i8[i] + b.i8[i] + 1) >> 1) \
  X(average_biased, u8, (a.u8[i] + b.u8[i] + 2) >> 1) \
  X(high_signed, i16, a.i16[i] * b.i16[i] >> 16) \
  X(high_unsigned, u16, (uint32_t)a.u16[i] * b.u16[i] >> 16) \
  X(high_mixed, i16, a.i16[i] * b.u16[i] >> 16) \
  X(high_constant, i16, a.i16[i] * -12345 >> 16) \
  X(high_large_constant, i16, a.i16[i] * 40000 >> 16) \
  X(middle, i16, a.i16[i] * b.i16[i] >> 15) \
  X(short_product, i32, a.i16[i] * b.i16[i]) \
  X(byte_product, i32, a.u8[i] * b.i8[i]) \
  X(word_product, u32, a.u32[i] * 77777) \
  X(long_product, u64, (uint64_t)a.u32[i] * b.u32[i] + a.u64[i] * 3000000001U) \
  X(clamp_to_byte, u8, CLAMP(a.i32[i] >> 22, 0, 255)) \
  X(clamp_word_to_byte, u8, CLAMP(a.i16[i] >> 6, 0, 255)) \
  X(clamp_to_signed_byte, i8, CLAMP(a.i32[i] >> 22, -128, 127)) \
  X(clamp_to_video, u8, CLAMP(a.i32[i] >> 22, 16, 235)) \
  X(clamp_to_short, i16, CLAMP(a.i32[i] >> 15, -32768, 32767)) \
  X(clamp_past_short, u16, CLAMP(a.i32[i] >> 14, 0, 65535)) \
  X(unsigned_extremes, u32, (a.u32[i] < b.u32[i] ? a.u32[i] : b.u32[i]) ^ (a.u32[i] > 99999 ? a.u32[i] : 99999)) \
  X(upper_case, u8, a.u8[i] >= 'a' && a.u8[i] <= 'z' ? a.u8[i] - 32 : a.u8[i]) \
  X(mask_to_long, u64, a.i8[i] > b.i8[i] ? -1 : 0) \
  X(gray, u8, (a.u8[4 * i] * 77 + a.u8[4 * i + 1] * 150 + a.u8[4 * i + 2] * 29) >> 8) \
  X(reverse, u8, a.u8[COUNT - 1 - i]) \
  X(swap_and_rotate, u32, __builtin_bswap32(a.u32[i]) ^ (b.u32[i] << 7 | b.u32[i] >> 25)) \
  X(count_words, u32, __builtin_popcount(a.u32[i])) \
  X(count_longs, u64, __builtin_popcountll(a.u64[i])) \
  X(paired_products, u32, (uint32_t)(a.i16[2 * i] * b.i16[2 * i]) + (uint32_t)(a.i16[2 * i + 1] * b.i16[2 * i + 1])) \
  X(crossed_products, u32, (uint32_t)(a.i16[2 * i] * b.i16[2 * i + 1]) + (uint32_t)(a.i16[2 * i + 1] * b.i16[2 * i])) \
  X(signed_long_product, u64, (int64_t)a.i32[i] * b.i32[i] >> 7) \
  X(near_powers, u32, (a.u32[i] * 31) ^ (b.u32[i] * 9)) \
  X(byte_distance, u8, abs(a.u8[i] - b.u8[i])) \
  X(word_distance, i32, abs(a.u16[i] - b.u16[i]) + abs(a.u16[i] - b.u8[i]) + abs(a.i16[i] - b.i16[i])) \
  X(rotate_words, u32, (a.u32[i] << 16 | a.u32[i] >> 16) + (b.u32[i] << 8 | b.u32[i] >> 24)) \
  X(rotate_longs, u64, (a.u64[i] << 32 | a.u64[i] >> 32) + (b.u64[i] << 40 | b.u64[i] >> 24)) \
  X(own_counts, i32, (a.i32[i] >> (b.u32[i] & 31)) ^ (a.u32[i] >> (b.u32[i] >> 27))) \
  X(float_to_byte, u8, CLAMP(a.i16[i] * 0.01F, 0.0F, 255.0F)) \
  X(float_to_short, i16, a.i32[i] * 0.00001F) \
  X(float_to_unsigned, u32, a.u32[i] * 0.999F) \
  X(longs_to_double, u64, (int64_t)(a.u64[i] * 0.25 + (int64_t)b.u64[i] * 0.125 + a.u32[i])) \
  X(through_double, i32, (float)(a.i32[i] * 0.25 + (float)b.i16[i]) * 0.75)
// clang-format on

#define DEFINE(name, type, value)                                                                                      \
  __attribute__((noinline)) void name(void) {                                                                          \
    for (long i = 0; i < COUNT; i++) c.type[i] = value;                                                                \
  }
LOOPS(DEFINE)

static void show(const char *name) {
  uint64_t hash = 0;
  for (int i = 0; i < COUNT; i++) hash = (hash ^ hash >> 29) * 6364136223846793005U + c.u64[i];
  printf("%s %lx\n", name, hash);
}

int main(void) {
  uint64_t state = 1;
  for (int i = 0; i < COUNT; i++) {
    a.u64[i] = state = state * 6364136223846793005U + 1442695040888963407U;
    b.u64[i] = state >> 32 | state << 32;
  }
  a.u64[1] = b.u64[1] = UINT64_MAX;
  a.u64[2] = b.u64[2] = 0x8000800080008000;
#define RUN(name, type, value) name(), show(#name);
  LOOPS(RUN)
}
