/* Arithmetic on constants of KIND_NUMBER. That on floats is exact and then rounds to nearest, whatever the host has.
 * A ppc_fp128 counts as its first double. */
#ifndef BELAY_GRAPH_NUMBER_H
#define BELAY_GRAPH_NUMBER_H

#include "graph/constant.h"

/* Each may give poison. */
Value *number_binary(IrOp op, Value *left, Value *right);
Value *number_cast(IrOp op, Value *number, Type *type);
Value *number_negate(Value *real);

unsigned number_relate(Value *left, Value *right, bool is_signed); /* An IrRelation. */

Value *number_nan(Type *type);
Value *number_of_double(Type *type, double real);
double number_as_double(Value *real, bool *is_rounded);

/* NULL unless the whole text is a number. A float's is decimal or C's hexadecimal, "inf" or "nan". */
Value *number_parse_integer(Type *type, String text, uint32_t radix);
Value *number_parse_float(Type *type, String text);

#endif
