/* Iterated dominance frontiers: the blocks where definitions of one variable meet.
 *
 * Stored frontiers are quadratic for nested loops, and a walk of the dominator tree for each variable is quadratic
 * for long functions. Instead, note that an edge leads to the frontier of x when it starts in x's subtree and
 * its target's immediate dominator comes before x in preorder. With the edges sorted by their sources in preorder,
 * the first is a range and the second a bound on a key, so a tree of minima finds just those edges.
 * Only the range's first edge to each target is wanted, and the same key says that: it is the place of the source of
 * the previous edge to that target, which the dominator precedes.
 *
 * Cost  O(edges) once; then a logarithm for each block given and each block found in its frontier.
 */
#ifndef BELAY_ANALYSIS_FRONTIER_H
#define BELAY_ANALYSIS_FRONTIER_H

#include "support/flow.h"
#include "support/vec.h"

typedef struct Frontier Frontier;

/* The graph must have its dominators, and no edge to its entry. */
Frontier *frontier_create(const Flow *flow, Arena *arena);

/* Appends the iterated frontier of `blocks` to them, each block of it once, even if it was there already.
 * With `marks`, it keeps to the blocks b for which marks[b] is `mark`. */
void frontier_iterate(Frontier *frontier, IndexVec *blocks, const uint32_t *marks, uint32_t mark);

/* Likewise, but each block found costs its number of predecessors, or one if it is left out. Returns false, with only
 * some of them appended, as soon as the budget is overdrawn. */
bool frontier_iterate_within(Frontier *frontier, IndexVec *blocks, const uint32_t *marks, uint32_t mark,
                             int64_t *budget);

/* The reachable blocks in a preorder of the dominator tree. */
uint32_t *frontier_dominator_order(const Flow *flow, Arena *arena);

#endif
