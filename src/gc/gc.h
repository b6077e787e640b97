/* The passes that take a verified body to the form that the DAG is built from: they place the polls, safepoints and
 * bases that the options ask for, and fold explicit statepoints to relocation in place. After all of them:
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

#include "gc/gcroot.h"
#include "gc/passes.h"
#include "gc/shadow_stack.h"
#include "support/options.h"

/* Comes before any body. Adds the globals that bodies will need, and checks what the options need of the module as a
 * whole, such as a gc.safepoint_poll. */
void gc_check_module(IrModule *module, const Options *options, Arena *scratch);

bool gc_is_collected(const IrGlobal *function); /* By statepoints. */

/* Raises an error at the first use of a reference that an explicit statepoint may have made stale. */
void gc_check_safepoints(IrFunction *function, Arena *scratch);

/* Which of the passes below a function needs. */
typedef enum GcNeed {
  GC_REWRITING = 1 << 0, /* Its plain calls become safepoints, */
  GC_EXPORTING = 1 << 1, /* and then explicit statepoints. */
  GC_LISTING = 1 << 2,   /* Its safepoints list their roots. */
  GC_TOKEN_PADS = 1 << 3,
  GC_PROMOTION = 1 << 4, /* Its allocas should become values. */
  GC_NEED_LIMIT = 1 << 8,
} GcNeed;

typedef struct GcPlan {
  unsigned needs;                  /* GcNeed */
  SourcePosition unrewritten_call; /* One that should have been a safepoint, if the function is never rewritten. */
  unsigned features;
  IndexVec doubtful; /* The allocas that must not stay in memory. */
} GcPlan;

/* One scan of the instructions, which for most functions is all that the collector costs. Lowers deoptimization. */
GcPlan gc_plan_function(IrFunction *function, const Options *options, bool optimizes, Arena *scratch);

/* Rewriting, in three steps with promotion after the first, which returns GC_PROMOTION if that may run. */
unsigned gc_type_allocas(IrFunction *function, GcPlan *plan, Arena *scratch);
void gc_settle_allocas(IrFunction *function, GcPlan *plan, bool any_promoted, Arena *scratch);
void gc_rewrite_calls(IrFunction *function, const GcPlan *plan, Arena *scratch);

/* Turns explicit statepoints, and the plain calls that need records, into listed safepoints. */
void gc_list_roots(IrFunction *function, const GcPlan *plan, Arena *scratch);

#endif
