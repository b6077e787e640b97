/* Changes to an input that respect its form. One with a random byte in it seldom gets past its reader. */
#ifndef BELAY_TEST_FUZZ_MUTATE_H
#define BELAY_TEST_FUZZ_MUTATE_H

#include <stdint.h>
#include <stdlib.h>

typedef struct Input {
  uint8_t *bytes;
  size_t size, limit;
  unsigned seed;
} Input;

static inline size_t input_random(Input *input, size_t limit) { return (size_t)rand_r(&input->seed) % limit; }

/* Each returns 0 if it found nothing to change, and otherwise the new size. */
size_t mutate_text(Input *input);
size_t mutate_bitcode(Input *input);

#endif
