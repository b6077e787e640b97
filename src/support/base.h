/* Small things that every file uses: integer helpers and counted strings. */
#ifndef BELAY_SUPPORT_BASE_H
#define BELAY_SUPPORT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#if defined __MINGW32__ && !defined __clang__ /* There "printf" means Microsoft's. */
#define PRINTF_DIALECT gnu_printf
#else
#define PRINTF_DIALECT printf
#endif
#define PRINTF_LIKE(format_index) __attribute__((format(PRINTF_DIALECT, format_index, (format_index) + 1)))

/* Keeps a rare path from making the common one save registers. */
#define OUT_OF_LINE __attribute__((noinline))

/* For a function whose copies are to be specialized. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

#define BIT(index) ((uint64_t)1 << (index))

/* Runs the body with `index` at each set bit of `mask`, lowest first. The mask is read once. */
#define FOR_EACH_BIT(index, mask)                                                                                      \
  for (uint64_t index##_rest = (mask), index; index##_rest && (index = lowest_bit(index##_rest), true);                \
       index##_rest &= index##_rest - 1)

static inline unsigned lowest_bit(uint64_t nonzero) { return (unsigned)__builtin_ctzll(nonzero); }
static inline unsigned highest_bit(uint64_t nonzero) { return 63 - (unsigned)__builtin_clzll(nonzero); }

/* Compilers make one instruction of this where there is one, and otherwise it beats their library call. */
static inline unsigned count_bits(uint64_t word) {
  word -= word >> 1 & 0x5555555555555555U;
  word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
  return (unsigned)(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
}

static inline bool is_power_of_two(uint64_t word) { return word && !(word & (word - 1)); }
static inline uint64_t low_bits(unsigned count) { return (BIT(count & 63) - 1) | -(uint64_t)(count >= 64); }
static inline uint64_t align_up(uint64_t size, uint64_t alignment) { return (size + alignment - 1) & -alignment; }

/* `bits` is 1 to 64. */
static inline int64_t sign_extend(uint64_t word, unsigned bits) {
  return (int64_t)(word << (64 - bits)) >> (64 - bits);
}
static inline bool fits_signed(int64_t value, unsigned bits) { return sign_extend((uint64_t)value, bits) == value; }
static inline bool fits_unsigned(uint64_t value, unsigned bits) { return value <= low_bits(bits); }

/* Bytes that someone else owns. They may hold anything, and need not end in a zero. */
typedef struct String {
  const char *bytes;
  size_t length;
} String;

#define STRING(literal) ((String){literal, sizeof(literal) - 1})
#define STRING_ARGS(string) (int)(string).length, (string).bytes /* for "%.*s" */

static inline String string_of(const char *text) { return (String){text, strlen(text)}; }

static inline bool string_equal(String a, String b) {
  return a.length == b.length && (!a.length || memcmp(a.bytes, b.bytes, a.length) == 0);
}

/* Where a part first occurs, or NULL. */
static inline const char *string_find(String string, String part) {
  for (size_t i = 0; i + part.length <= string.length; i++)
    if (string_equal((String){string.bytes + i, part.length}, part)) return string.bytes + i;
  return NULL;
}

static inline bool string_starts_with(String string, String prefix) {
  return string.length >= prefix.length && string_equal((String){string.bytes, prefix.length}, prefix);
}

#endif
