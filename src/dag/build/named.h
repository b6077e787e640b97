/* A call of an intrinsic that the IR does not list. The verifier has not seen its signature. */
#ifndef BELAY_DAG_BUILD_NAMED_H
#define BELAY_DAG_BUILD_NAMED_H

#include "dag/legalize/value.h"

typedef struct NamedCall {
  const IrType *type;
  String name;
  Value *arguments; /* Those that are not metadata. */
  uint32_t count;
} NamedCall;

/* Raises an error unless the condition holds. */
void named_require(Dag *dag, const NamedCall *call, bool is_right);

#endif
