/* Crossings: the uses of references that a safepoint may separate from their definitions. Most passes of this folder
 * need to know no more than that, and so compute no liveness.
 *
 * Cost        Nearly linear in the body.
 */
#ifndef BELAY_GC_REFERENCES_CROSSINGS_H
#define BELAY_GC_REFERENCES_CROSSINGS_H

#include "analysis/epochs.h"
#include "gc/references/safepoints.h"
#include "ir/edit.h"

typedef struct GcBody {
  IrFunction *function;
  Arena *scratch;
  Flow flow;
  EpochEventTest *is_event; /* Which calls count as safepoints. */
  Epochs blocks;

  /* As of the last gc_find_crossings. */
  uint32_t *epochs;     /* For each value that a collector may change, that of its definition; otherwise 0. */
  IrValue *header_ends; /* For each block, its last phi or its landing pad, or 0. */
} GcBody;

/* A use of something that holds references. */
typedef struct GcUse {
  IrValue user;
  uint32_t index;
} GcUse;
typedef VEC(GcUse) GcUses;

/* Prunes and isolates blocks as ir/edit.h describes, and finds the epochs. From then on, the blocks and the
 * safepoints must stay as they are. */
GcBody gc_analyze_body(IrFunction *function, Arena *scratch);

/* Likewise, with other calls in place of the safepoints. */
GcBody gc_analyze_events(IrFunction *function, EpochEventTest *is_event, Arena *scratch);

/* The uses that can come after a safepoint that comes after the definition, in reverse postorder but with those of
 * phis last. With `deopt_too`, deopt operands count as used after their own safepoint. */
GcUses gc_find_crossings(GcBody *body, bool deopt_too);

/* For each instruction that can be reached, the epoch that it starts in; otherwise 0. The graph has its dominators. */
const uint32_t *gc_find_epochs(const IrFunction *function, const Flow *flow, EpochEventTest *is_event, Arena *scratch);

/* Anchors: for what must come just after a value is defined, and just before it is used. */
IrValue gc_after_definition(const GcBody *body, IrValue value);
IrValue gc_before_use(const GcBody *body, GcUse use);

/* Makes a use see the bits that its value had when it was defined. `copies` has an item for each value. */
void gc_make_stale(const GcBody *body, GcUse use, IrValue *copies);

static inline IrValue *gc_operand(const GcBody *body, GcUse use) {
  return &ir_inst(body->function, use.user)->operands[use.index];
}

/* Holds references, but is not one. */
static inline bool gc_is_composite(const IrType *type) { return type->has_references && !ir_is_reference(type); }

#endif
