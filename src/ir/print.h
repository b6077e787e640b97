/* Prints IR in the syntax of LLVM 22. */
#ifndef BELAY_IR_PRINT_H
#define BELAY_IR_PRINT_H

#include "ir/function.h"
#include "support/buffer.h"

void ir_print_type(Buffer *out, const IrType *type);
void ir_print_constant(Buffer *out, const IrConstant *constant); /* Without its type. */
void ir_print_module(Buffer *out, IrModule *module);             /* Everything but the definitions of functions. */
void ir_print_function(Buffer *out, const IrFunction *function);

/* For messages. */
const char *ir_type_name(Arena *arena, const IrType *type);

#endif
