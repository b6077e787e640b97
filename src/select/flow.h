/* The graph of a DAG's blocks, with its loops.
 *
 * Guarantees  A Flow with loops, but perhaps no `preorder` or `parent`. Its `successors` lie in one array, as the DAG's
 *             edges do.
 * Cost        Linear.
 */
#ifndef BELAY_SELECT_FLOW_H
#define BELAY_SELECT_FLOW_H

#include "dag/node/dag.h"

Flow select_find_flow(const Dag *dag, Arena *arena);

#endif
