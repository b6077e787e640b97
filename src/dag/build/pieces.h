/* What became of an IR value, for those who describe it to a debugger. */
#ifndef BELAY_DAG_BUILD_PIECES_H
#define BELAY_DAG_BUILD_PIECES_H

#include "dag/node/dag.h"

/* The only part of an IR value; or 0 if it has several, or was never built. */
DagValue dag_value_of(const Dag *dag, IrValue value);

/* A part, and which bits it is of the value as that would lie in memory. */
typedef struct DagPiece {
  DagValue value;
  uint32_t first_bit, bits;
} DagPiece;

enum { DAG_MAX_PIECES = 8 };

/* Returns how many there are: 0 if the value was never built, has too many parts, or has them in another form. */
uint32_t dag_pieces_of(Dag *dag, IrValue value, DagPiece pieces[DAG_MAX_PIECES]);

#endif
