/* Loops and block frequencies.
 *
 * Requires    The function's `flow`, and a block with edges and flags for each of the DAG's.
 * Guarantees  The function's `order`, and each block's rank, loop, chances and frequency.
 * Cost        Linear.
 */
#ifndef BELAY_SELECT_FREQUENCY_H
#define BELAY_SELECT_FREQUENCY_H

#include "mir/mir.h"

void frequency_estimate(MirFunction *function, Arena *scratch);

#endif
