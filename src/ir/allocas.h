/* An alloca is static only while it is in the entry block, so that block must not be cut before one. */
#ifndef BELAY_IR_ALLOCAS_H
#define BELAY_IR_ALLOCAS_H

#include "ir/function.h"

/* Moves the static allocas to the start of the entry block, and returns what follows them. */
IrValue ir_gather_allocas(IrFunction *function);

#endif
