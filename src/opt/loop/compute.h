/* Code that works out what analysis/ has found of a loop. It goes before an anchor, and promises nothing by flags. */
#ifndef BELAY_OPT_LOOP_COMPUTE_H
#define BELAY_OPT_LOOP_COMPUTE_H

#include "analysis/trips.h"

typedef struct Cursor {
  IrFunction *function;
  IrValue anchor;
} Cursor;

IrValue compute_binary(Cursor at, IrOp op, IrValue left, IrValue right);
IrValue compute_with_constant(Cursor at, IrOp op, IrValue left, uint64_t right);
IrValue compute_comparison(Cursor at, IrPredicate predicate, IrValue left, IrValue right);
IrValue compute_selection(Cursor at, IrValue condition, IrValue yes, IrValue no);

/* Truncates or extends an integer, or takes a pointer's address. */
IrValue compute_resized(Cursor at, IrValue value, const IrType *type, IrOp extension);

IrValue compute_sum(Cursor at, const Sum *sum);

/* start + step × trips, where `start` is an integer or a pointer, and `trips` is unsigned. */
IrValue compute_advance(Cursor at, IrValue start, int64_t step, IrValue trips);

/* An exit's count, in an integer as wide as what it tests. */
IrValue compute_count(Cursor at, const CountedExit *exit);

#endif
