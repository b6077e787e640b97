/* What the passes of this folder share: the body at hand, and which of its uses lie across a safepoint. */
#ifndef BELAY_GC_BODY_H
#define BELAY_GC_BODY_H

#include "analysis/epochs.h"
#include "ir/edit.h"

#define GC_DEOPT_BUNDLE_ID 0xabcdef0fU /* Of a call that is recorded only because it has deopt state. */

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

/* Anchors: for what must come just after a value is defined, and just before it is used. */
IrValue gc_after_definition(const GcBody *body, IrValue value);
IrValue gc_before_use(const GcBody *body, GcUse use);

/* Makes a use see the bits that its value had when it was defined. `copies` has an item for each value. */
void gc_make_stale(const GcBody *body, GcUse use, IrValue *copies);

static inline IrValue *gc_operand(const GcBody *body, GcUse use) {
  return &ir_inst(body->function, use.user)->operands[use.index];
}

static inline bool gc_is_safepoint(const IrInst *inst) {
  return ir_is_call(inst->op) && inst->call->safepoint != IR_NO_SAFEPOINT;
}

static inline bool gc_is_deopt_operand(const IrInst *user, uint32_t index) {
  return gc_is_safepoint(user) && user->operands + index >= ir_deopt_operands(user) &&
         user->operands + index < ir_live_operands(user);
}

/* Holds references, but is not one. */
static inline bool gc_is_composite(const IrType *type) { return type->has_references && !ir_is_reference(type); }

/* Gives a call room for `count` live operands in place of those that it has. */
IrValue *gc_resize_live_operands(IrFunction *function, IrValue call, uint32_t count);

#endif
