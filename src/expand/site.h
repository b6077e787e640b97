/* A call that is being expanded, and the means to write IR before it. Private to this folder. */
#ifndef BELAY_EXPAND_SITE_H
#define BELAY_EXPAND_SITE_H

#include "opt/edit.h"

typedef struct Site {
  IrFunction *function;
  IrValue call;
  IrIntrinsic intrinsic;
  const IrType *type;
  const IrValue *arguments;
  uint32_t argument_count;
} Site;

/* Each gives the call's value. */
IrValue expand_constrained(const Site *site);
IrValue expand_fixed_point(const Site *site);
IrValue expand_carryless_product(const Site *site);
IrValue expand_vector(const Site *site);

/* Raises an error at the call unless the condition holds. */
void site_require(const Site *site, bool condition, const char *complaint);

static inline const IrType *site_type_of(const Site *site, IrValue value) { return ir_type_of(site->function, value); }
static inline uint64_t site_immediate(const Site *site, uint32_t index) {
  return ir_as_constant(site->function, site->arguments[index])->word;
}

/* Integers of that width, as many as `shape` has lanes. */
const IrType *site_integer_type(const Site *site, const IrType *shape, uint32_t bits);
IrValue site_integer(const Site *site, const IrType *type, uint64_t word); /* In every lane. */

IrValue site_binary(const Site *site, IrOp op, IrValue left, IrValue right);
IrValue site_binary_constant(const Site *site, IrOp op, IrValue left, uint64_t right);
IrValue site_cast(const Site *site, IrOp op, IrValue value, const IrType *type);
IrValue site_compare(const Site *site, IrPredicate predicate, IrValue left, IrValue right);
IrValue site_select(const Site *site, IrValue condition, IrValue yes, IrValue no);
IrValue site_intrinsic(const Site *site, IrIntrinsic intrinsic, const IrType *type, const IrValue *arguments,
                       uint32_t count);

#endif
