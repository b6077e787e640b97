/* The one operation on a vector of bytes that compilers have no portable spelling for. */
#ifndef BELAY_HOST_LANES_H
#define BELAY_HOST_LANES_H

#include <stdint.h>

typedef int8_t LaneFlags __attribute__((vector_size(16))); /* Each is all ones or all zeros. */

/* A bit for each lane, with the first lowest. */
static inline uint32_t host_gather_flags(LaneFlags flags) {
#ifdef __SSE2__
  typedef char Chars __attribute__((vector_size(16)));
  return (uint32_t)__builtin_ia32_pmovmskb128((Chars)flags);
#else /* Leaves each byte of a half its own bit, and sums them in the highest byte. */
  typedef uint64_t Halves __attribute__((vector_size(16)));
  Halves bits = (Halves)flags & 0x8040201008040201U;
  return (uint32_t)(bits[0] * 0x0101010101010101U >> 56 | bits[1] * 0x0101010101010101U >> 56 << 8);
#endif
}

#endif
