/* Finding the next byte of some kind, sixteen at a time. The zero bytes after the source must be of that kind. */
#ifndef BELAY_READ_TEXT_SCAN_H
#define BELAY_READ_TEXT_SCAN_H

#include "support/base.h"

typedef uint8_t Bytes __attribute__((vector_size(16)));
typedef int8_t Matches __attribute__((vector_size(16))); /* All ones for each byte that is of the kind. */
typedef uint64_t Halves __attribute__((vector_size(16)));

static inline Bytes scan_load(const char *at) {
  Bytes bytes;
  memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

/* The comparison is signed since every processor has that one. */
static inline Matches scan_within(Bytes bytes, uint8_t low, uint8_t high) {
  return (Matches)(bytes + (uint8_t)(127 - high)) > (int8_t)(126 - (high - low));
}

static inline __attribute__((always_inline)) const char *scan_to(const char *at, Matches (*match)(const char *at)) {
  for (;; at += sizeof(Bytes)) {
    Halves found = (Halves)match(at);
    if (!(found[0] | found[1])) continue;
    unsigned is_late = !found[0];
    return at + 8 * is_late + lowest_bit(is_late ? found[1] : found[0]) / 8;
  }
}

#endif
