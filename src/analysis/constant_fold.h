/* What an instruction gives if its operands are constants. */
#ifndef BELAY_ANALYSIS_CONSTANT_FOLD_H
#define BELAY_ANALYSIS_CONSTANT_FOLD_H

#include "ir/function.h"

enum { MOST_FOLDED_OPERANDS = 8 };

/* `operands` has a constant for each of the instruction's, of which there are at most MOST_FOLDED_OPERANDS. NULL if the
 * result is not known before the program runs. */
const IrConstant *constant_fold(Arena *arena, const IrInst *inst, const IrConstant *const *operands);

/* Likewise, for a value in a body whose other values may have been found constant: `known` has one or NULL for each. */
const IrConstant *constant_fold_value(Arena *arena, const IrFunction *function, const IrInst *inst,
                                      const IrConstant *const *known);

/* What a load gives from an offset in a constant, or NULL. */
const IrConstant *constant_read(Arena *arena, const IrConstant *whole, uint64_t offset, const IrType *type);

/* What a variable holds for good, or NULL. */
const IrConstant *constant_contents(const IrGlobal *global);

/* The text at a constant address, up to its zero byte. Its `bytes` are NULL if it is not known. */
String constant_text(const IrConstant *address);

bool constant_is_never_null(const IrConstant *address);

/* Whether a constant is a float or a double, and which. */
bool constant_match_float(const IrConstant *constant, double *number);

/* NULL unless the type is float or double, and the number means the same in it under any denormal mode. */
const IrConstant *constant_of_float(Arena *arena, const IrType *type, double number);

/* Memory's bytes are poison one by one, and SROA joins them with `or`. There poison is taken for zero, as it may be. */
static inline bool constant_fold_spreads_poison(IrOp op) { return op != IR_OR; }

#endif
