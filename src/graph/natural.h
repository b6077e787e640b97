/* Natural numbers of any size, for folding constants. Each result is new, and lies in the arena. */
#ifndef BELAY_GRAPH_NATURAL_H
#define BELAY_GRAPH_NATURAL_H

#include "support/arena.h"

/* Low limb first, with no zero at the top. Whole words can be read from it. */
typedef struct Natural {
  uint32_t *limbs;
  uint32_t count;
} Natural;

Natural natural_of_words(Arena *arena, const uint64_t *words, uint32_t count);
static inline Natural natural_of(Arena *arena, uint64_t word) { return natural_of_words(arena, &word, 1); }
const uint64_t *natural_words(Arena *arena, Natural number); /* (count + 1) / 2 of them */

static inline uint32_t natural_bits(Natural n) {
  return n.count ? 32 * n.count - 31 + highest_bit(n.limbs[n.count - 1]) : 0;
}
static inline bool natural_bit(Natural n, uint32_t bit) {
  return bit / 32 < n.count && n.limbs[bit / 32] >> bit % 32 & 1;
}
int natural_compare(Natural a, Natural b);

Natural natural_add(Arena *arena, Natural a, Natural b);
Natural natural_subtract(Arena *arena, Natural a, Natural b); /* `a` is not the less. */
Natural natural_multiply(Arena *arena, Natural a, Natural b);
Natural natural_divide(Arena *arena, Natural a, Natural b, Natural *remainder);
Natural natural_shift(Arena *arena, Natural number, int64_t left); /* Or right, if that is negative. */
Natural natural_truncate(Arena *arena, Natural number, uint32_t bits);
Natural natural_negate(Arena *arena, Natural number, uint32_t bits); /* In two's complement. */

/* Takes digits from the front of the text for as long as there are any, and appends them to `number`. */
Natural natural_parse(Arena *arena, Natural number, String *text, uint32_t radix);

#endif
