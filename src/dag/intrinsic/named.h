/* A call of an intrinsic that the IR does not list. The verifier has not seen its signature. */
#ifndef BELAY_DAG_INTRINSIC_NAMED_H
#define BELAY_DAG_INTRINSIC_NAMED_H

#include "dag/legalize/value.h"

typedef struct NamedCall {
  const IrType *type;
  String name;
  Value *arguments; /* Those that are not metadata. */
  uint32_t count;
} NamedCall;

Value dag_build_named_intrinsic(Dag *dag, const IrInst *inst);

/* Raises an error unless the condition holds. */
void named_require(Dag *dag, const NamedCall *call, bool is_right);

#endif
