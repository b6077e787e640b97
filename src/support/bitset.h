/* Sets of small integers, as plain arrays of words. */
#ifndef BELAY_SUPPORT_BITSET_H
#define BELAY_SUPPORT_BITSET_H

#include "support/arena.h"

static inline uint64_t *bitset_new(Arena *arena, uint32_t size) { return ARENA_ZEROED(arena, uint64_t, size / 64 + 1); }
static inline bool bitset_has(const uint64_t *set, uint32_t member) { return set[member / 64] & BIT(member % 64); }
static inline void bitset_add(uint64_t *set, uint32_t member) { set[member / 64] |= BIT(member % 64); }

#endif
