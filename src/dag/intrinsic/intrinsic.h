/* The intrinsics that reach the DAG. Most need no help from the target; named.h has the rest. */
#ifndef BELAY_DAG_INTRINSIC_INTRINSIC_H
#define BELAY_DAG_INTRINSIC_INTRINSIC_H

#include "dag/node/dag.h"

void dag_build_intrinsic(Dag *dag, IrValue name);

/* The one operation that an intrinsic is, or DAG_UNDEF. */
DagOp dag_operation_of(IrIntrinsic intrinsic);

#endif
