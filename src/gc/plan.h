/* Decides what a function needs of the collector's passes.
 *
 * Guarantees  No guard or deoptimize call is left in a function that is to be compiled or rewritten.
 * Cost        One scan of the instructions; none if there is no collector, and the verifier saw nothing of one.
 */
#ifndef BELAY_GC_PLAN_H
#define BELAY_GC_PLAN_H

#include "ir/verify/verify.h"
#include "support/options.h"

typedef enum GcFeature {
  GC_HAS_ALLOCA = 1 << 0,
  GC_HAS_RETURNS_TWICE = 1 << 1,
  GC_HAS_STATEPOINT = 1 << 2, /* Or a projection of one. */
  GC_HAS_DEOPT_STATE = 1 << 3,
  GC_HAS_DEOPTIMIZATION = 1 << 4,
  GC_HAS_BASE_QUERY = 1 << 5,
  GC_HAS_TOKEN_RESUME = 1 << 6,
  GC_HAS_COLLECTING_CALL = 1 << 7,
} GcFeature;

/* Which of the later passes a function needs. */
typedef enum GcNeed {
  GC_REWRITING = 1 << 0, /* Its plain calls become safepoints, */
  GC_EXPORTING = 1 << 1, /* and then explicit statepoints. */
  GC_LISTING = 1 << 2,   /* Its safepoints list their roots. */
  GC_TOKEN_PADS = 1 << 3,
  GC_PROMOTION = 1 << 4, /* Its allocas should become values. */
  GC_PROMOTED = 1 << 5,  /* Some have already. */
  GC_NEED_LIMIT = 1 << 6,
} GcNeed;

typedef struct GcPlan {
  unsigned needs;    /* GcNeed */
  unsigned features; /* GcFeature */
} GcPlan;

/* As far as can be told without its body. */
bool gc_may_be_rewritten(const IrGlobal *function, const Options *options);

/* For the optimizer: turns explicit statepoints into calls that will be rewritten, with the same records. The plain
 * calls that were leaves beside them are marked so. Requires gc_may_be_rewritten. */
void gc_dissolve_statepoints(IrFunction *function, const Options *options, Arena *scratch);

/* `sightings` is NULL if the body may have changed since it was verified. */
GcPlan gc_plan_function(IrFunction *function, const IrSightings *sightings, const Options *options, bool optimizes,
                        Arena *scratch);

/* For GC_LISTING: turns explicit statepoints, and the plain calls that need records, into listed safepoints. */
void gc_list_roots(IrFunction *function, const GcPlan *plan, Arena *scratch);

#endif
