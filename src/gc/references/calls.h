/* What the passes of this folder ask of calls, and the calls that they add. */
#ifndef BELAY_GC_REFERENCES_CALLS_H
#define BELAY_GC_REFERENCES_CALLS_H

#include "ir/function.h"

/* The attributes that the call, or else its callee, gives an argument, if they have any of some; otherwise NULL. */
const IrAttributes *gc_argument_attributes(const IrFunction *function, const IrInst *call, uint32_t index,
                                           uint64_t wanted);

/* Makes a call one of a runtime function, with other arguments. It keeps its bundles and function attributes. */
void gc_redirect_call(IrFunction *function, IrValue call, const char *name, const IrType *result,
                      const IrValue *arguments, uint32_t count);

void gc_insert_copy(IrFunction *function, IrValue anchor, IrValue to, IrValue from, uint64_t size);
void gc_insert_clearing(IrFunction *function, IrValue anchor, IrValue address, uint64_t size);

#endif
