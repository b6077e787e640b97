/* The walk over a body, which hands each instruction to the folder that knows it. Each calls only those before it:
 *
 *   node/       operations on machine types, folded and numbered as they are made
 *   legalize/   what the target lacks, and operations on any IR type, as lists of legal parts
 *   build/      the IR's values, blocks and plain instructions
 *   call/       calls, arguments and returns
 *   intrinsic/  intrinsics
 *
 * Two hooks lead the other way: a node that is not legal goes to the legalizer, and that may call the runtime library.
 */
#ifndef BELAY_DAG_WALK_H
#define BELAY_DAG_WALK_H

#include "dag/node/dag.h"

/* Builds the legal DAG of a body.
 *
 * Requires    What gc/gc.h guarantees. `flow` is the body's graph, or has no nodes.
 * Guarantees  The form that dag.h describes, or a located error for what is not supported. No reference is made to
 *             live across a safepoint that it did not live across in the IR.
 * Cost        Linear in the nodes made.
 */
Dag *dag_build(IrFunction *function, const Flow *flow, const DagTarget *target, const Options *options, Arena *arena);

#endif
