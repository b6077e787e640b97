/* What attributes, marks and well-known names promise of a call. */
#ifndef BELAY_ANALYSIS_DECLARED_H
#define BELAY_ANALYSIS_DECLARED_H

#include "analysis/range.h"
#include "ir/function.h"

/* By a function's own declaration or definition, its name aside. */
IrPromises declared_of_function(const IrGlobal *function);

/* Sets a call's promises from its own attributes and bundles, and from what is known of its callee. */
void declared_settle_call(const IrFunction *function, IrInst *call, IrPromises of_callee,
                          bool guarantees_fast_tail_calls);

/* What the attributes or the attachments of an argument, a call or a load say of an integer or a pointer. */
Known declared_known(const IrFunction *function, IrValue value, Arena *scratch);
/* The same of a load, in place. If they say nothing, `*known` is left alone. */
void declared_narrow_load(const IrFunction *function, const IrInst *load, Known *known, Arena *scratch);

/* How many bytes can be read from a pointer that is an argument or is loaded, anywhere in the function; or 0. */
uint64_t declared_dereferenceable(const IrFunction *function, IrValue value);

static inline bool null_is_invalid(const IrFunction *function, const IrType *pointer) {
  return !pointer->address_space && !ir_has(function->global->signature.function, IR_NULL_POINTER_IS_VALID);
}

#endif
