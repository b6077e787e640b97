/* The one evaluator of operations on integers of 1 to 64 bits. Constants, the optimizer and the DAG all fold with it,
 * and the optimizer's rules are tested against it. Operands may hold anything above their width; results hold zeros. */
#ifndef BELAY_IR_EVALUATE_H
#define BELAY_IR_EVALUATE_H

#include "ir/intrinsics.h"
#include "ir/op.h"

typedef enum IrOutcome { IR_GIVES_VALUE, IR_GIVES_POISON, IR_IS_UNDEFINED, IR_NOT_EVALUATED } IrOutcome;

/* Without a value, `word` is still what a machine might give: a sum wraps, a shift takes its count modulo the width,
 * and a division by zero gives zero. */
typedef struct IrResult {
  uint64_t word;
  IrOutcome outcome;
  bool overflows; /* The second result of an intrinsic "with.overflow". */
} IrResult;

/* An IR_OP_INTEGER_BINARY, with its IrFlags. */
IrResult ir_evaluate(IrOp op, uint32_t flags, unsigned bits, uint64_t left, uint64_t right);

/* A trunc, zext or sext. */
IrResult ir_evaluate_resize(IrOp op, uint32_t flags, unsigned from_bits, unsigned to_bits, uint64_t word);

/* `bits` is the first argument's width. The result of scmp and ucmp is sign-extended to 64 bits. */
IrResult ir_evaluate_intrinsic(IrIntrinsic intrinsic, unsigned bits, const uint64_t arguments[3]);

#endif
