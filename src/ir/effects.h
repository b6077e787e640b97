/* What one instruction may do. Passes ask this, and not which operation it is. */
#ifndef BELAY_IR_EFFECTS_H
#define BELAY_IR_EFFECTS_H

#include "ir/function.h"

/* Whether a load or a store is neither volatile nor ordered with any other. */
static inline bool ir_is_plain_access(const IrInst *inst) {
  return !(inst->flags & IR_VOLATILE) && inst->ordering == IR_NOT_ATOMIC;
}

static inline uint32_t ir_call_effects(const IrCall *call) {
  const IrPromises *promises = &call->promises;
  uint32_t effects = IR_ANY_EFFECT & ~promises->lacks;
  if (promises->unread != IR_ALL_ARGUMENTS) effects |= IR_READS;
  if (promises->unwritten != IR_ALL_ARGUMENTS) effects |= IR_WRITES;
  return effects & ir_intrinsic_properties[call->intrinsic];
}

/* Its IrEffects. An access that orders others counts as reading and writing. */
static inline uint32_t ir_effects(const IrInst *inst) {
  uint32_t properties = ir_op_properties[inst->op];
  if (LIKELY(!(properties & (IR_READS | IR_WRITES)))) return properties & IR_ANY_EFFECT;
  if (properties & IR_OP_CALL) return ir_call_effects(inst->call) | (properties & IR_OP_ENDS_BLOCK ? IR_PINNED : 0);
  if (LIKELY(ir_is_plain_access(inst))) return properties & IR_ANY_EFFECT;
  if (inst->flags & IR_VOLATILE) properties |= IR_PINNED | IR_DIVERGES;
  if (inst->ordering != IR_NOT_ATOMIC && inst->ordering != IR_UNORDERED) properties |= IR_READS | IR_WRITES | IR_PINNED;
  return properties & IR_ANY_EFFECT;
}

/* Whether it may go if nothing uses its value. */
static inline bool ir_is_removable(const IrInst *inst) {
  if (inst->op == IR_ALLOCA) return !(inst->flags & IR_ROOTED);
  if (!(ir_effects(inst) & (IR_WRITES | IR_PINNED | IR_UNWINDS | IR_DIVERGES))) return true;
  return inst->op == IR_CALL &&
         (inst->call->promises.role == IR_ROLE_ALLOCATOR || inst->call->promises.role == IR_ROLE_GC_ALLOCATOR);
}

/* Whether the next instruction is sure to run after it. */
static inline bool ir_always_continues(const IrInst *inst) { return !(ir_effects(inst) & (IR_UNWINDS | IR_DIVERGES)); }

/* Whether it makes bits of a reference, or a reference of bits. What such a cast gives depends on when it runs. */
static inline bool ir_is_reference_cast(const IrFunction *function, const IrInst *inst) {
  return ir_is_cast(inst->op) && inst->type->has_references != ir_type_of(function, inst->operands[0])->has_references;
}

/* Whether it asks which of two references comes first. A collection may change that too. */
static inline bool ir_orders_references(const IrFunction *function, const IrInst *inst) {
  return inst->op == IR_ICMP && ir_type_of(function, inst->operands[0])->has_references && inst->detail != IR_EQ &&
         inst->detail != IR_NE;
}

/* Whether it takes or gives any. */
bool ir_passes_references(const IrFunction *function, const IrInst *inst);

/* Whether this function may have computed a reference, or one in an aggregate, as an offset from another. */
bool ir_is_plainly_derived(const IrFunction *function, IrValue value);

/* Whether its value depends on its operands alone, wherever and whenever it is computed. A callee may look at a
 * reference's bits, or give an interior pointer that must not be held across a safepoint. */
static inline bool ir_is_pure(const IrFunction *function, const IrInst *inst) {
  if (inst->op != IR_CALL)
    return ir_op_has(inst->op, IR_OP_COMPUTES) && !(inst->flags & IR_IS_BASE) &&
           !ir_is_reference_cast(function, inst) && !ir_orders_references(function, inst);
  if (inst->call->intrinsic) return ir_intrinsic_has(inst->call->intrinsic, IR_OP_COMPUTES);
  return !(ir_call_effects(inst->call) & ~IR_TRAPS) && inst->call->promises.marks & IR_IS_STATELESS &&
         !ir_passes_references(function, inst);
}

/* Whether it is pure, and may also run where the program would not have run it. */
bool ir_is_speculatable(const IrFunction *function, const IrInst *inst);

/* Whether there may be two of it where the program has one. */
bool ir_is_duplicable(const IrFunction *function, const IrInst *inst);

/* Whether it is a call that says something of the program, and makes no code. */
static inline bool ir_is_annotation(const IrInst *inst) {
  return inst->op == IR_CALL && ir_intrinsic_has(inst->call->intrinsic, IR_IS_ANNOTATION);
}

/* What the table of intrinsics lets one promise. */
IrPromises ir_intrinsic_promises(IrIntrinsic intrinsic);

static inline bool ir_is_gc_allocation(const IrInst *inst) {
  return ir_is_call(inst->op) && inst->call->promises.role == IR_ROLE_GC_ALLOCATOR;
}

/* Whether it stands for a poll, whose body is copied in after the optimizer. */
static inline bool ir_is_poll(const IrInst *inst) {
  return inst->op == IR_CALL && inst->call->promises.role == IR_ROLE_GC_POLL;
}

/* Whether a call must keep its callee, its arguments, its place and the uses of its result. */
static inline bool ir_is_fixed_call(const IrInst *call) { return call->call->promises.marks & IR_IS_FIXED; }

#endif
