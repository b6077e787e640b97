/* Takes a verified body to the form that the DAG is built from: runs the optimizations, polls, safepoints and
 * bases that the options ask for, and folds explicit statepoints to relocation in place.
 *
 * Guarantees  No IR_STATEPOINT, IR_GC_RESULT, IR_GC_RELOCATE, gc.get.pointer.*, guard or deoptimize call is left
 *             in a reachable block, and nothing there has a token as an operand. A call that needs a statepoint
 *             record, one with only a "deopt" bundle included, is a listed or implied safepoint.
 *             What holds a reference and lives across a safepoint is a scalar reference, or IR_STALE.
 *             A reference in a deopt operand is a root of that safepoint, like one that lives across it.
 * Cost        Close to linear in the body. Only explicit output needs liveness.
 */
#ifndef BELAY_GC_GC_H
#define BELAY_GC_GC_H

#include "ir/function.h"
#include "support/options.h"

/* Comes before any body. Adds the globals that bodies will need, and checks what the options need of the module as a
 * whole, such as a gc.safepoint_poll. */
void gc_check_module(IrModule *module, const Options *options, Arena *scratch);

/* Comes first, since a poll may hold anything that a body may. Verifies the safepoints that are there and inlines
 * polls, if the options ask. Returns whether the body may have changed. */
bool gc_insert_polls(IrFunction *function, const Options *options, Arena *scratch);

/* With OUTPUT_LLVM it leaves explicit statepoints instead, ready to be printed. Returns the position of a call
 * that should have been a safepoint if the function was never rewritten, and otherwise NO_POSITION. */
SourcePosition gc_prepare_function(IrFunction *function, const Options *options, Arena *scratch);

#endif
