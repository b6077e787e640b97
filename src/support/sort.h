/* Sorting. Callers pack a key above an index, so that no two words are equal and the result is the same everywhere. */
#ifndef BELAY_SUPPORT_SORT_H
#define BELAY_SUPPORT_SORT_H

#include "support/arena.h"

/* Ascending, in O(n log n), and in O(n) if the words are in order already. */
void sort_words(Arena *scratch, uint64_t *words, size_t count);

static inline uint64_t sort_word(uint32_t key, uint32_t index) { return (uint64_t)key << 32 | index; }

/* A key that puts the greater of two non-negative floats first. */
static inline uint32_t sort_key_descending(float weight) {
  uint32_t bits;
  memcpy(&bits, &weight, sizeof bits);
  return ~bits;
}

#endif
