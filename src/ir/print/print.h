/* Prints IR in the syntax of LLVM 22. Values are named %vN and blocks %bN, by their indices. What the readers drop,
 * and debug information, is not printed; nor are the declarations of known intrinsics, which LLVM 22 infers.
 *
 * Three things that LLVM cannot say are written in the obvious way, and belay reads them back: a gc.relocate whose
 * first operand is a typed landing pad, a gc.statepoint around a variadic function that has a result, and an
 * IR_ROOTED alloca, which is marked `!belay.rooted !{}`. */
#ifndef BELAY_IR_PRINT_PRINT_H
#define BELAY_IR_PRINT_PRINT_H

#include "ir/function.h"
#include "support/buffer.h"

void ir_print_type(Buffer *out, const IrType *type);
void ir_print_constant(Buffer *out, const IrConstant *constant); /* Without its type. */
void ir_print_function(Buffer *out, const IrFunction *function);

/* Everything but the definitions of functions. Its text comes first, but make it last: it declares the runtime
 * symbols that have been asked for so far. */
void ir_print_module(Buffer *out, IrModule *module);

/* After its sigil, and quoted if need be. */
void ir_print_name(Buffer *out, char sigil, String name);

/* For messages: a long one is cut short. */
const char *ir_type_name(Arena *arena, const IrType *type) __attribute__((cold));

#endif
