/* What the laying out of frames asks of a target. Allocation itself needs only its registers. */
#ifndef BELAY_REGALLOC_TARGET_H
#define BELAY_REGALLOC_TARGET_H

#include "mir/target.h"

typedef struct FrameTarget {
  /* Decides the shape of `function->frame`. It is called even if the function needs none. */
  void (*plan_frame)(MirFunction *function);
} FrameTarget;

#endif
