/* Keeps large aggregates in memory. Taken apart as other values are, each would cost its size at every use.
 *
 * A large value lives in a buffer, an alloca that it shares with values of its type that live at other times. One that
 * is used at once needs none, and an insertion into a value that is finished with takes over its buffer.
 *
 * Requires    Polls have been placed, and allocas are yet to be rooted.
 * Guarantees  No large value is a phi, a select or a freeze, or is taken apart or put together. None is live across
 *             a call, or a write to what it was loaded from, so its address can stand for it. The loads and stores
 *             are volatile, which keeps later passes from undoing that.
 * Cost        That of sorting the large values, whatever their size.
 */
#ifndef BELAY_LOWER_AGGREGATES_H
#define BELAY_LOWER_AGGREGATES_H

#include "ir/function.h"

void lower_large_aggregates(IrFunction *function, Arena *scratch);

#endif
