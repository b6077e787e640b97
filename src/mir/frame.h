/* Frames. */
#ifndef BELAY_MIR_FRAME_H
#define BELAY_MIR_FRAME_H

#include "mir/mir.h"

/* Before allocation: decides on the frame and base pointers. */
void frame_reserve_registers(MirFunction *function);

/* After it: places the slots, has the target shape the frame, and chooses the blocks that run inside it. */
void frame_lay_out(MirFunction *function, Arena *scratch);

#endif
