#include "support/sort.h"

/* No branch here depends on a word: half of those would be mispredicted. */
enum { SHORT_RUN = 8 };

static void sort_short_run(uint64_t *words, size_t count) {
  for (size_t end = 1; end < count; end++) {
    uint64_t carried = words[end];
    for (size_t i = 0; i < end; i++) {
      uint64_t word = words[i];
      words[i] = MIN(word, carried);
      carried = MAX(word, carried);
    }
    words[end] = carried;
  }
}

/* Merges [0, middle) with [middle, end), through a copy of the former. */
static void merge(uint64_t *words, size_t middle, size_t end, uint64_t *spare) {
  if (words[middle - 1] <= words[middle]) return;
  memcpy(spare, words, middle * sizeof *words);
  size_t left = 0, right = middle;
  while (left < middle && right < end) {
    bool is_right_less = words[right] < spare[left];
    words[left + right - middle] = MIN(words[right], spare[left]);
    right += is_right_less;
    left += !is_right_less;
  }
  memcpy(&words[left + right - middle], spare + left, (middle - left) * sizeof *words);
}

void sort_words(Arena *scratch, uint64_t *words, size_t count) {
  for (size_t start = 0; start < count; start += SHORT_RUN)
    sort_short_run(words + start, MIN(SHORT_RUN, count - start));
  if (count <= SHORT_RUN) return;
  uint64_t *spare = ARENA_ARRAY(scratch, uint64_t, count);
  for (size_t run = SHORT_RUN; run < count; run *= 2)
    for (size_t start = 0; start + run < count; start += 2 * run)
      merge(words + start, run, MIN(2 * run, count - start), spare);
}
