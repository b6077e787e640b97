/* What a loop's !llvm.loop asks of the optimizer. */
#ifndef BELAY_OPT_LOOP_HINTS_H
#define BELAY_OPT_LOOP_HINTS_H

#include "analysis/loops.h"

typedef enum LoopHint {
  HINT_MUST_PROGRESS = 1 << 0,
  HINT_NO_HOISTING = 1 << 1,
  HINT_NO_UNSWITCHING = 1 << 2,
  HINT_NO_UNROLLING = 1 << 3,
  HINT_NO_REMAINDER = 1 << 4, /* It may be unrolled only if its trips are known. */
  HINT_NO_VECTORS = 1 << 5,
  HINT_UNROLL = 1 << 6,
  HINT_UNROLL_FULLY = 1 << 7,
  HINT_VECTORIZE = 1 << 8,
} LoopHint;

typedef struct LoopHints {
  uint32_t flags;
  uint32_t unroll_count, vector_width, interleave_count; /* 0 if it does not say. */
} LoopHints;

LoopHints hints_of_loop(const Loop *loop, Arena *scratch);

#endif
