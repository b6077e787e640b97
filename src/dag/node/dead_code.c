/* Counts uses, leaving dead nodes and dead cycles of phis at 0.
 *
 * Requires    A complete DAG whose counts are those of the operands of its calls and returns.
 * Guarantees  Each count is the number of operands that name the value, in nodes that are pinned or counted.
 * Cost        One walk from the last node to the first; what only a later edge keeps alive is visited out of turn.
 */
#include "dag/node/maker.h"
#include "support/padded.h"

/* Goes on to the nodes past the cursor that get their first use. `revived` is empty before and after. */
static OUT_OF_LINE void use_any_operands(Dag *dag, DagValue cursor, IndexVec *revived) {
  for (DagValue user = cursor;; user = VEC_POP(revived)) {
    const DagValue *operands;
    uint32_t count = dag_operands(dag, dag_node(dag, user), &operands);
    VEC_RESERVE(dag->arena, revived, count);
    for (uint32_t i = 0; i < count; i++) {
      DagValue value = revived->items[revived->count] = operands[i];
      const DagNode *node = dag_node(dag, value);
      revived->count +=
          !dag->info[value].uses++ & (value > cursor) & !(node->flags & DAG_PINNED) & !dag_is_leaf(node->op);
    }
    if (!revived->count) return;
  }
}

/* How many operands a node has is too hard to predict to be branched on, so a field that is no operand adds 0 to the
 * node's own count. Few that have any are dead, and to branch on that spares each node a wait for the one before.
 * Operands that are in place were made before their node. */
void dag_count_uses(Dag *dag) {
  DagInfo *info = dag->info;
  const DagNode *nodes = dag->nodes;
  IndexVec revived = {0};
  for (DagValue cursor = dag->node_count - 1; cursor; cursor--) {
    const DagNode *node = &nodes[cursor];
    bool is_live = info[cursor].uses | (node->flags & DAG_PINNED);
    if (UNLIKELY((node->flags & DAG_LISTED) | dag_is_target_op(node->op))) {
      if (is_live) use_any_operands(dag, cursor, &revived);
      continue;
    }
    unsigned count = dag_operand_counts[node->op];
    if (UNLIKELY(!is_live & (count > 0))) continue;
    info[either(count > 0, node->a, cursor)].uses += count > 0;
    info[either(count > 1, node->b, cursor)].uses += count > 1;
    if (UNLIKELY(count > 2)) info[node->c].uses++;
  }
}
