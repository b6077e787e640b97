/* Loops and block frequencies.
 *
 * Requires    Blocks with their edges, weights and flags; no instructions yet.
 * Guarantees  The function's `flow` and `order`, and each block's arrivals, rank, loop, chances and frequency.
 * Cost        Linear.
 */
#ifndef BELAY_SELECT_FREQUENCY_H
#define BELAY_SELECT_FREQUENCY_H

#include "mir/mir.h"

void frequency_estimate(MirFunction *function);

#endif
