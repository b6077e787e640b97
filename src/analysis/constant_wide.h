/* Folding of integers that are wider than the evaluator's words. Flags are ignored: any value will do for poison. */
#ifndef BELAY_ANALYSIS_CONSTANT_WIDE_H
#define BELAY_ANALYSIS_CONSTANT_WIDE_H

#include "ir/constant.h"
#include "ir/op.h"
#include "ir/predicate.h"

/* Of two BITS constants. NULL for a division, and for what is too wide to be worth it. */
const IrConstant *constant_fold_wide(Arena *arena, IrOp op, const IrConstant *a, const IrConstant *b);

bool constant_compare_wide(IrPredicate predicate, const IrConstant *a, const IrConstant *b);

#endif
