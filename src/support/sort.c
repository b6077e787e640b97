#include "support/sort.h"

/* Once the words prove out of order, no branch depends on one: half of those would be mispredicted. */
enum { SHORT_RUN = 8 };

static ALWAYS_INLINE void order(uint64_t *low, uint64_t *high) {
  uint64_t least = MIN(*low, *high);
  *high ^= *low ^ least;
  *low = least;
}

/* Batcher's network, on a run that is made up to eight with words that sort last. `to` may be `from`. */
static void sort_short_run(const uint64_t *from, uint64_t *to, size_t count) {
#define WITHIN(i) (-(((uint64_t)(i)-count) >> 63)) /* All ones, or else none. */
#define LOAD(i) (from[(i)&WITHIN(i)] | ~WITHIN(i))
#define ORDER(a, b) order(&run[a], &run[b])
#define STORE(i) (to[(i)&WITHIN(i)] = run[i])
  uint64_t run[SHORT_RUN] = {from[0], LOAD(1), LOAD(2), LOAD(3), LOAD(4), LOAD(5), LOAD(6), LOAD(7)};
  ORDER(0, 1), ORDER(2, 3), ORDER(4, 5), ORDER(6, 7);
  ORDER(0, 2), ORDER(1, 3), ORDER(4, 6), ORDER(5, 7);
  ORDER(1, 2), ORDER(5, 6);
  ORDER(0, 4), ORDER(1, 5), ORDER(2, 6), ORDER(3, 7);
  ORDER(2, 4), ORDER(3, 5);
  ORDER(1, 2), ORDER(3, 4), ORDER(5, 6);
  STORE(7), STORE(6), STORE(5), STORE(4), STORE(3), STORE(2), STORE(1), to[0] = run[0];
#undef WITHIN
#undef LOAD
#undef ORDER
#undef STORE
}

/* Merges the halves of `from`, working inwards from both ends at once. Neither end can exhaust a half. */
static void merge(const uint64_t *from, uint64_t *to, size_t count) {
  size_t half = count / 2;
  const uint64_t *left = from, *right = from + half, *left_end = right, *right_end = from + count;
  for (size_t i = 0; i < half; i++) {
    bool is_right_first = *right < *left, is_left_last = right_end[-1] < left_end[-1];
    to[i] = MIN(*left, *right);
    to[count - 1 - i] = MAX(left_end[-1], right_end[-1]);
    right += is_right_first;
    left += !is_right_first;
    left_end -= is_left_last;
    right_end -= !is_left_last;
  }
  if (count % 2) to[half] = *(left < left_end ? left : right);
}

/* `words` is either `to` or `spare`. */
static void sort_into(const uint64_t *words, uint64_t *to, uint64_t *spare, size_t count) {
  if (count <= SHORT_RUN) {
    sort_short_run(words, to, count);
    return;
  }
  size_t half = count / 2;
  sort_into(words, spare, to, half);
  sort_into(words + half, spare + half, to + half, count - half);
  merge(spare, to, count);
}

void sort_words(Arena *scratch, uint64_t *words, size_t count) {
  size_t in_order = 1;
  while (in_order < count && words[in_order - 1] <= words[in_order]) in_order++;
  if (in_order < count) sort_into(words, words, ARENA_ARRAY(scratch, uint64_t, count), count);
}
