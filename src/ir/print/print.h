/* Prints IR in the syntax of LLVM 22: all that the module's `detail` has kept. A value or a block that has no name is
 * numbered. At IR_DETAIL_VERBATIM the text says to LLVM exactly what the source said. At any other, passes may have
 * run, and what they may have made untrue or invalid is left out.
 *
 * Three things that LLVM cannot say are written in the obvious way, and belay reads them back: a gc.relocate whose
 * first operand is a typed landing pad, a gc.statepoint around a variadic function that has a result, and an
 * IR_ROOTED alloca, which is marked `!belay.rooted !{}`. */
#ifndef BELAY_IR_PRINT_PRINT_H
#define BELAY_IR_PRINT_PRINT_H

#include "ir/metadata.h"

/* Sets the module's detail to IR_DETAIL_VERBATIM. `arena` must last for as long as it stays so. */
void ir_print_verbatim(IrModule *module, Arena *arena);

/* On any thread. Nodes of metadata are named by their ids. */
void ir_print_function(Buffer *out, const IrFunction *function);

/* `definitions` has an item for each global: what ir_print_function made of it, or nothing to leave a body out.
 * The nodes that all this names are numbered afresh, and follow it. */
void ir_print_module(Buffer *out, IrModule *module, const String *definitions);

void ir_print_type(Buffer *out, const IrType *type);
void ir_print_constant(Buffer *out, const IrConstant *constant); /* Without its type. */
void ir_print_typed_constant(Buffer *out, const IrConstant *constant);
void ir_print_global_reference(Buffer *out, const IrGlobal *global);
void ir_print_metadata_value(Buffer *out, MetadataValue value); /* As an item of a tuple. */
void ir_print_integer(Buffer *out, const uint64_t *words, uint32_t bits, bool is_signed);
void ir_print_location(Buffer *out, DebugLocation location);
void ir_print_flags(Buffer *out, uint32_t flags);             /* Nothing, or starts with a space; */
void ir_print_attribute(Buffer *out, IrAttributeValue value); /* likewise. It is as written, and takes no type. */
void ir_print_linkage(Buffer *out, const IrGlobal *global);   /* With its visibility and the like. */
void ir_print_quoted(Buffer *out, String text);

/* After its sigil if that is not 0, and quoted if need be. */
void ir_print_name(Buffer *out, char sigil, String name);

/* For messages: a long one is cut short. */
const char *ir_type_name(Arena *arena, const IrType *type) __attribute__((cold));

#endif
