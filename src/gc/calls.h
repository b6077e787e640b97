/* The calls that the passes of this folder add. */
#ifndef BELAY_GC_CALLS_H
#define BELAY_GC_CALLS_H

#include "ir/function.h"

/* Makes a call one of a runtime function, with other arguments. It keeps its bundles and function attributes. */
void gc_redirect_call(IrFunction *function, IrValue call, const char *name, const IrType *result,
                      const IrValue *arguments, uint32_t count);

void gc_insert_copy(IrFunction *function, IrValue anchor, IrValue to, IrValue from, uint64_t size);
void gc_insert_clearing(IrFunction *function, IrValue anchor, IrValue address, uint64_t size);

#endif
