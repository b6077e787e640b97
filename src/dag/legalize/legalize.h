/* The legalizer: Promote, Halve and Expand, for the nodes that the target lacks.
 *
 * A node is expanded as a value of one part (value.h), so each formula is written once, and serves machine types, odd
 * widths and vectors alike.
 */
#ifndef BELAY_DAG_LEGALIZE_LEGALIZE_H
#define BELAY_DAG_LEGALIZE_LEGALIZE_H

#include "dag/legalize/value.h"
#include "dag/node/maker.h"

/* Makes what value_call asks for. Conventions are applied to values, so they come after this folder. */
typedef Value LibraryCaller(Dag *dag, const char *name, const Value *arguments, unsigned count, const IrType *result);

typedef struct DagLegalizer {
  LibraryCaller *call_library;
  const IrType *ir_types[TYPE_COUNT], *truth_type; /* Filled in on demand. */
} DagLegalizer;

/* From now on, every node that the DAG's maker makes is legal. */
void dag_start_legalizing(Dag *dag, LibraryCaller *call_library);

/* The three DagRewrites. */
bool dag_promote(Dag *dag, DagNode node, MachineType narrow, DagValue results[]);
void dag_halve(Dag *dag, DagNode node, DagValue results[]);
void dag_expand(Dag *dag, const DagNode *node, DagValue results[]);

/* How the operands of an operation must be extended for a wider one to give the same low bits; DAG_UNDEF if no way. */
DagOp dag_promotion(DagOp op, IrPredicate predicate);

static inline bool dag_converts_integer(DagOp conversion) {
  return conversion == DAG_SIGNED_TO_FLOAT || conversion == DAG_UNSIGNED_TO_FLOAT;
}

/* Each lane of the result is the lane of that number in the vector beside it, or any if that is 0. */
DagValue dag_gather_lanes(Dag *dag, MachineType type, DagValue *vectors, const uint8_t *lanes, unsigned count);

#endif
