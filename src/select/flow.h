/* The graph of a DAG's blocks, with its dominators and loops.
 *
 * Guarantees  All of a Flow but its `preorder` and `parent`. Its `successors` lie in one array, as the DAG's edges do.
 * Cost        Linear.
 */
#ifndef BELAY_SELECT_FLOW_H
#define BELAY_SELECT_FLOW_H

#include "dag/node/dag.h"

Flow select_find_flow(const Dag *dag, Arena *arena);

#endif
