/* The passes that take a verified body to the form that the DAG is built from: they place the polls, safepoints and
 * bases that the options ask for, and lower explicit statepoints to relocation in place. After all of them:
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

#include "gc/export.h"
#include "gc/gcroot.h"
#include "gc/pads.h"
#include "gc/passthrough.h"
#include "gc/plan.h"
#include "gc/polls.h"
#include "gc/references/safepoints.h"
#include "gc/rewrite.h"
#include "gc/shadow_stack.h"
#include "gc/verify.h"

#endif
