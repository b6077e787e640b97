/* The IR keeps no lists of uses. A pass that wants to know how many a value has counts them. */
#ifndef BELAY_ANALYSIS_USES_H
#define BELAY_ANALYSIS_USES_H

#include "ir/function.h"

/* For each value, how many operands name it. */
uint32_t *uses_count(const IrFunction *function, Arena *arena);

#endif
