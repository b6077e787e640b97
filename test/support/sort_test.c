/* sort_words must agree with qsort, whichever way a length splits into runs. */
#include "support/sort.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { LONGEST = 150 };

static int compare(const void *a, const void *b) {
  uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

/* With few bits that vary, many words are equal, and some are the greatest there is. */
static void check_length(Arena *arena, size_t count, unsigned varying_bits, uint64_t *seed) {
  uint64_t words[LONGEST + 1] = {0}, expected[LONGEST + 1] = {0};
  for (size_t i = 0; i < count; i++) {
    *seed = *seed * 6364136223846793005U + 1;
    words[i] = expected[i] = ~(*seed >> (64 - varying_bits));
  }
  qsort(expected, count, sizeof *expected, compare);
  sort_words(arena, words, count);
  assert_memory_equal(words, expected, sizeof words);
}

static void order_matches_libc(void **state) {
  (void)state;
  Trap trap = {.context = NO_POSITION};
  Arena arena = {.trap = &trap};
  if (TRAP_CAUGHT(&trap)) fail();
  uint64_t seed = 1;
  for (size_t count = 0; count <= LONGEST; count++)
    for (unsigned bits = 1; bits <= 64; bits++) check_length(&arena, count, bits, &seed);
  arena_release(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(order_matches_libc)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
