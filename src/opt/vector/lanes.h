/* What both vectorizers do with a scalar instruction: price it in lanes, and make it so. Costs are in instructions. */
#ifndef BELAY_OPT_VECTOR_LANES_H
#define BELAY_OPT_VECTOR_LANES_H

#include "opt/loop/compute.h"
#include "opt/optimizer.h"

enum { MOST_LANE_OPERANDS = 3, NO_VECTOR_FORM = 1 << 16 };

/* NULL if the function is to have no vectors that it did not ask for. */
const VectorTarget *lanes_target(const Optimizer *optimizer);

/* Whether vectors of a type are worth having. Those of i1 are, but not in memory. */
bool lanes_can_hold(const IrType *type);

/* The operands that become vectors: not a callee, or an intrinsic's flag. NULL if it has no such form. */
const IrValue *lanes_operands(const IrFunction *function, const IrInst *inst, uint32_t *count);

static inline unsigned lanes_registers(const VectorTarget *target, unsigned bits, unsigned count) {
  return (MAX(bits, 8) * count - 1) / target->register_bits + 1;
}

unsigned lanes_scalar_cost(const IrInst *inst);

/* Of `count` lanes of an instruction, which are `bits` wide if it is an integer operation. It is NO_VECTOR_FORM or more
 * if the target would do them one by one. */
unsigned lanes_cost(const VectorTarget *target, const IrFunction *function, const IrInst *inst, unsigned bits,
                    unsigned count, bool has_one_count);
unsigned lanes_resizing_cost(const VectorTarget *target, unsigned from_bits, unsigned to_bits, unsigned count);

const IrType *lanes_type(IrFunction *function, const IrType *lane, uint32_t count);

/* The instruction on vectors, with no promises about integers. */
IrValue lanes_insert_like(Cursor at, IrValue scalar, const IrType *type, const IrValue *operands);

/* A constant if the scalars are. One that is 0 is poison. */
IrValue lanes_gather(Cursor at, const IrValue *scalars, uint32_t count);
IrValue lanes_splat(Cursor at, IrValue scalar, uint32_t count);

/* Takes over `lanes`, which is in the function's arena. `b` may be 0. */
IrValue lanes_shuffle(Cursor at, IrValue a, IrValue b, const int32_t *lanes, uint32_t count);

/* Lanes first, first + step, and so on. */
IrValue lanes_pick(Cursor at, IrValue a, IrValue b, int32_t first, int32_t step, uint32_t count);

#endif
