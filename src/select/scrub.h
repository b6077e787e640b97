/* Scrubbing: each return takes a zero in every register that is the function's to change and holds no result, so that
 * its caller finds nothing left there.
 *
 * Requires    Selected instructions, before allocation.
 * Guarantees  What IR_SCRUB_GENERAL and IR_SCRUB_OTHERS ask for.
 * Cost        Linear in the blocks.
 */
#ifndef BELAY_SELECT_SCRUB_H
#define BELAY_SELECT_SCRUB_H

#include "mir/mir.h"

void scrub_returns(MirFunction *function);

#endif
