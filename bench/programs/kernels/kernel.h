/* A kernel reads `a` and `b`, which have 256 KiB each, and writes to `out`, which has 1 MiB. `n` is 4096.
 * The first word of its name says what the inputs hold: random bits, text, or floats between -1 and 1. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8; typedef uint16_t u16; typedef uint32_t u32; typedef uint64_t u64; typedef unsigned __int128 u128;
typedef int8_t i8; typedef int16_t i16; typedef int32_t i32; typedef int64_t i64; typedef __int128 i128;

#ifdef __cplusplus
#define EXPORT extern "C"
#else
#define EXPORT
#endif
#define KERNEL(name, In, Out) EXPORT u64 name(const In *a, const In *b, Out *out, int n)
#define BITS(name, In, Out)   KERNEL(bits_##name, In, Out)
#define TEXT(name, Out)       KERNEL(text_##name, char, Out)
#define F32(name, Out)        KERNEL(f32_##name, float, Out)
#define F64(name, Out)        KERNEL(f64_##name, double, Out)
#define FOR(i, n)             for (int i = 0; i < (n); i++)
#define MIN(x, y)             ((x) < (y) ? (x) : (y))
#define MAX(x, y)             ((x) > (y) ? (x) : (y))
#define SWAP(T, x, y)         do { T swapped = x; x = y; y = swapped; } while (0)
#define NOINLINE              __attribute__((noinline))
static inline u64 bits_of(double x) { u64 bits; memcpy(&bits, &x, 8); return bits; }
