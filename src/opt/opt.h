/* IR-to-IR passes. Each takes a verified body and leaves one. */
#ifndef BELAY_OPT_OPT_H
#define BELAY_OPT_OPT_H

#include "ir/edges.h"

/* Promotion: turns allocas of constant size into SSA values, splitting those that are accessed in parts.
 *
 * Guarantees  An alloca stays only if its address escapes or is computed at run time, an access is volatile or
 *             atomic, or its parts are too many. A reference stays a reference. Returns whether any went.
 * Cost        That of opt_build_ssa.
 */
bool opt_promote_allocas(IrFunction *function, Arena *scratch);
/* The same for a body that may have been optimized already. If next to nothing would go, it leaves the allocas that are
 * copied, whose pieces would only make more code, and returns false: there is nothing to clean up. */
bool opt_promote_if_raw(IrFunction *function, Arena *scratch);

/* Simplification: folds constants and branches, numbers values and loads, drops dead code, threads branches on
 * phis and skips empty blocks. It is meant for what a naive front end emits, once the allocas are promoted. It `merges`
 * blocks only if asked, since the DAG's builder does that for nothing.
 *
 * Requires    No listed safepoint, and no `bases`.
 * Guarantees  No two values are merged, and no cast or load is cancelled, across a call. So it does not matter
 *             which calls are, or will be, safepoints.
 * Cost        Linear.
 */
void opt_simplify(IrFunction *function, bool merges, Arena *scratch);

/* SSA construction: replaces variables with the values stored in them, and the phis that are needed and live.
 *
 * Requires    The graph from ir_prune_blocks. Each variable is an alloca, used only as the address of loads and
 *             stores of its element type.
 * Cost        Linear in the body, and nearly so in the phis that it considers.
 */
void opt_build_ssa(IrFunction *function, const Flow *flow, const IndexVec *variables, Arena *scratch);

/* The `detail` of a variable that would have needed too many phis. No later promotion pays to find that out again. */
enum { OPT_LEFT_IN_MEMORY = 1 };

/* For each node of a graph of values, the one nearest the root that all paths to it pass through, perhaps itself:
 * where everything that reaches it comes from. 0 if nothing reaches it. */
IrValue *opt_find_sources(const FlowEdges *successors, uint32_t node_count, Arena *scratch);

/* Adds to `replacements` each phi that, once they are applied, can only be one other value. It sees through cycles
 * of phis, irreducible ones too. The phis are not removed.
 *
 * Requires    No instructions in unreachable blocks.
 */
void opt_find_trivial_phis(const IrFunction *function, IrValue *replacements, Arena *scratch);

/* What a target's loads and stores can do beside adding an offset to a base. */
typedef enum OptAddressing {
  OPT_INDEX_OR_STEP,    /* Add an index instead, scaled by their size or not at all; or step the base. */
  OPT_INDEX_AND_OFFSET, /* Add an index as well, scaled by up to 8. */
} OptAddressing;

/* Strength reduction: rewrites the addresses and exit tests of small innermost loops to suit a target. Like the two
 * passes that follow, it takes the `headers` from opt_find_headers.
 *
 * Requires    No `bases`.
 * Guarantees  The blocks and edges stay as they are. No reference is made, or used anywhere new.
 * Cost        Linear in those loops, and in the body if one of them may gain.
 */
void opt_reduce_strength(IrFunction *function, const Flow *flow, IndexVec headers, OptAddressing addressing,
                         Arena *arena);

/* In loops of one block that build vectors lane by lane, computes each lane just before it is wanted.
 *
 * Requires    No `bases`.
 * Guarantees  Instructions only move, within their blocks, and past nothing that has an effect.
 * Cost        Linear in those loops.
 */
void opt_order_lanes(IrFunction *function, const Flow *flow, IndexVec headers, Arena *arena);

/* Makes branches of the selects that would keep the trips of small innermost loops from overlapping.
 *
 * Requires    No `bases`.
 * Guarantees  If there are any, it adds blocks.
 * Cost        Linear in those loops, and in the body if there are any.
 */
void opt_branch_for_selects(IrFunction *function, const Flow *flow, IndexVec headers, Arena *arena);

typedef struct OptCopy {
  IrValue original, copy;
} OptCopy;
typedef VEC(OptCopy) OptCopyList;

/* Closes the edges, and gives each use of an original outside its block whichever of it and its copies reaches there.
 * None of them may be a terminator. */
void opt_join_copies(IrEdges *edges, const OptCopyList *copies);

/* The instructions that have no effect, and that none with an effect depends on. On the way it applies a table of
 * replacements for all values to the others, unless that is NULL. */
IndexVec opt_find_dead_code(IrFunction *function, IrValue *replacements, Arena *scratch);

/* Removes what no instruction with an effect depends on. Returns whether there was any. */
bool opt_remove_dead_code(IrFunction *function, Arena *scratch);

#endif
