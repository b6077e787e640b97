/* Frames, and where in a function the frame is up.
 *
 * One block opens the frame, and it is up in the blocks that this one dominates. So a function whose fast path needs
 * no stack runs that path with no prologue. Before allocation `in_frame` is a forecast, which the allocator tries
 * to make true by keeping preserved registers out of the other blocks.
 *
 * Cost  Linear.
 */
#ifndef BELAY_REGALLOC_FRAME_H
#define BELAY_REGALLOC_FRAME_H

#include "regalloc/target.h"

/* Before allocation: decides on the frame and base pointers. */
void frame_reserve_registers(MirFunction *function);

/* Allocation surveys the instructions for it: it counts `slot_uses`, sets `needs_frame`, and notes each call. */
uint32_t *frame_start_survey(MirFunction *function); /* Returns the counts. */
void frame_note_call(MirFunction *function, const MirInst *call);
void frame_forecast(MirFunction *function);

/* After it: places the slots, has the target shape the frame, and chooses the blocks that run inside it.
 * An edge that leaves those blocks then starts at a MIR_JUMP. */
void frame_lay_out(MirFunction *function, const FrameTarget *target, Arena *scratch);

#endif
