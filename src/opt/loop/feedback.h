/* Shift registers with feedback, as in a CRC that is computed a bit at a time. Each trip waits for the last, but
 * what eight bits feed back can be worked out side by side. */
#ifndef BELAY_OPT_LOOP_FEEDBACK_H
#define BELAY_OPT_LOOP_FEEDBACK_H

#include "opt/loop/nest.h"

/* Computes, before the loop at hand, what `next` is in the last of so many trips, if it is what a trip makes of such a
 * register. Otherwise returns 0. */
IrValue feedback_compute(Nest *nest, const Loop *loop, IrValue next, uint64_t trips);

#endif
