#include "support/sort.h"

enum { SHORT_RUN = 16 };

static void sort_short_run(uint64_t *words, size_t count) {
  for (size_t i = 1; i < count; i++) {
    uint64_t word = words[i];
    size_t place = i;
    for (; place && words[place - 1] > word; place--) words[place] = words[place - 1];
    words[place] = word;
  }
}

/* Merges [0, middle) with [middle, end), through a copy of the former. */
static void merge(uint64_t *words, size_t middle, size_t end, uint64_t *spare) {
  if (words[middle - 1] <= words[middle]) return;
  memcpy(spare, words, middle * sizeof *words);
  for (size_t left = 0, right = middle, out = 0; left < middle; out++)
    words[out] = right < end && words[right] < spare[left] ? words[right++] : spare[left++];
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
