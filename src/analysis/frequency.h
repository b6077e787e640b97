/* Guesses at how often a body's edges are taken and its blocks run, from branch weights, cold calls and loops.
 *
 * Cost        Linear.
 */
#ifndef BELAY_ANALYSIS_FREQUENCY_H
#define BELAY_ANALYSIS_FREQUENCY_H

#include "ir/function.h"

typedef struct Frequencies {
  float **chances; /* For each reachable block, that of each successor. They add up to 1. */
  float *of_block; /* The entry's is 1. */
} Frequencies;

/* The graph must have its loops. */
Frequencies frequency_guess(const IrFunction *function, const Flow *flow, Arena *arena);

#endif
