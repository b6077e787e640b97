/* Whether two instructions do the same. */
#ifndef BELAY_IR_EQUAL_H
#define BELAY_IR_EQUAL_H

#include "ir/function.h"

/* Given the same operands, and but for their attachments and the flags that only promise something. An alloca, or a
 * call that has a record or must not be merged, is like no other. The comparison's predicate is left to the caller. */
bool ir_are_same_kind(const IrFunction *function, const IrInst *a, const IrInst *b);

#endif
