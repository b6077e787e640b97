/* The instructions of DWARF's call frame information, which .eh_frame and .debug_frame have in common. */
#ifndef BELAY_DEBUG_CALL_FRAME_H
#define BELAY_DEBUG_CALL_FRAME_H

#include "section/target.h"

/* What a common entry says after its augmentation string: its factors and the register of the return address. */
void call_frame_put_factors(Buffer *out, const ObjectTarget *target);

/* What holds as any function starts. */
void call_frame_put_initial_rules(Buffer *out, const ObjectTarget *target);
void call_frame_put_rules(Buffer *out, const ObjectTarget *target, const UnwindRule *rules, uint32_t count);

#endif
