/* Moves allocas to the entry block, where a frame can have a slot for each.
 *
 * One in a loop makes a new object each time round. A single slot will do if no two of them are ever in use together:
 * because each is released before the next is made, or because its address does not last that long.
 *
 * Guarantees  Each alloca is static, or there is an error at one that cannot be.
 * Cost        Linear in the body, and in a bounded number of callees. What it cannot prove by then is an error.
 */
#ifndef BELAY_GC_FRAME_HOIST_H
#define BELAY_GC_FRAME_HOIST_H

#include "ir/function.h"

void gc_hoist_allocas(IrFunction *function, const IndexVec *allocas, Arena *scratch);

#endif
