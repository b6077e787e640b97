/* Rewriting: makes an implied safepoint of each call that may collect.
 *
 * Requires    A plan with GC_REWRITING.
 * Guarantees  Only scalar references live across a safepoint, each a base or in the function's `bases`. An alloca that
 *             holds references is rooted.
 * Cost        Nearly linear.
 */
#ifndef BELAY_GC_REWRITE_H
#define BELAY_GC_REWRITE_H

#include "gc/plan.h"

/* Three steps, with promotion after the first, which returns GcNeeds about that. */
unsigned gc_type_allocas(IrFunction *function, GcPlan *plan, Arena *scratch);
void gc_settle_allocas(IrFunction *function, const GcPlan *plan, Arena *scratch);
void gc_rewrite_calls(IrFunction *function, const GcPlan *plan, Arena *scratch);

#endif
