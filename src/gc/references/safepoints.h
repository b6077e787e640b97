/* Which calls are safepoints, and of what kind. */
#ifndef BELAY_GC_REFERENCES_SAFEPOINTS_H
#define BELAY_GC_REFERENCES_SAFEPOINTS_H

#include "ir/edit.h"

/* By statepoints. */
static inline bool gc_is_collected(const IrGlobal *function) {
  return function->strategy == IR_GC_STATEPOINT_EXAMPLE || function->strategy == IR_GC_CORECLR;
}

static inline bool gc_is_safepoint(const IrInst *inst) {
  return ir_is_call(inst->op) && inst->call->safepoint != IR_NO_SAFEPOINT;
}

static inline bool gc_is_deopt_operand(const IrInst *user, uint32_t index) {
  return gc_is_safepoint(user) && user->operands + index >= ir_deopt_operands(user) &&
         user->operands + index < ir_live_operands(user);
}

static inline bool gc_is_base_query(IrIntrinsic intrinsic) {
  return intrinsic == IR_INTRINSIC_GC_GET_POINTER_BASE || intrinsic == IR_INTRINSIC_GC_GET_POINTER_OFFSET;
}

/* Base queries do, and so do the copies that may collect. */
static inline bool gc_asks_for_base(const IrInst *inst) {
  IrIntrinsic intrinsic = ir_intrinsic_of(inst);
  if (intrinsic == IR_INTRINSIC_MEMCPY_ATOMIC || intrinsic == IR_INTRINSIC_MEMMOVE_ATOMIC) return gc_is_safepoint(inst);
  return gc_is_base_query(intrinsic);
}

/* Whether a plain call in a collected function may collect, and so must become a safepoint. */
bool gc_needs_safepoint(const IrFunction *function, const IrInst *call);

/* Whether an instruction is a safepoint, or will be one once its function has been rewritten. */
bool gc_may_collect(const IrFunction *function, const IrInst *inst);

/* Whether a plain call has deopt state that must be recorded. */
bool gc_has_plain_deopt_state(const IrFunction *function, const IrInst *call);

/* Makes safepoints of the plain calls that need records, with the IDs, patch bytes and flags that their attributes and
 * bundles ask for. Only those with deopt state are listed, unless the strategy has frame tables. */
void gc_mark_safepoints(IrFunction *function, IrSafepointKind kind);

/* Gives a call room for `count` live operands in place of those that it has. */
IrValue *gc_resize_live_operands(IrFunction *function, IrValue call, uint32_t count);

#endif
