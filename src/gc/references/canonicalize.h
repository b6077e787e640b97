/* Removes the many ways of saying the same thing about a reference, so that later passes need know only one.
 *
 * Guarantees  No reference is undefined. Only a getelementptr, a phi, a select or an operation on the members of a
 *             composite makes one reference from another.
 * Cost        Linear.
 */
#ifndef BELAY_GC_REFERENCES_CANONICALIZE_H
#define BELAY_GC_REFERENCES_CANONICALIZE_H

#include "ir/function.h"

/* Whether an intrinsic gives back its first argument. */
bool gc_is_identity(IrIntrinsic intrinsic);

static inline bool gc_is_masked_load(IrIntrinsic intrinsic) {
  return intrinsic == IR_INTRINSIC_MASKED_LOAD || intrinsic == IR_INTRINSIC_MASKED_GATHER ||
         intrinsic == IR_INTRINSIC_MASKED_EXPANDLOAD;
}

/* Whether the references in an instruction's value are those of its operands, or derived from them. */
bool gc_carries_references(const IrInst *inst);

void gc_canonicalize_references(IrFunction *function, Arena *scratch);

/* Passes fold a bitcast or a freeze away, so its `!is_base_value` goes on an offset of zero, which they keep. */
void gc_keep_marked_bases(IrFunction *function);

#endif
