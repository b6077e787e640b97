/* Counts uses, leaving dead nodes and dead cycles of phis at 0.
 *
 * Requires    A complete DAG whose counts are 0.
 * Guarantees  Each count is the number of operands that name the value, in nodes that are pinned or counted.
 * Cost        One walk from the last node to the first; what only a later edge keeps alive is visited out of turn.
 */
#include "dag/builder.h"

typedef struct Sweep {
  Dag *dag;
  DagValue cursor;
  IndexVec revived; /* Nodes past the cursor that have just got their first use. */
} Sweep;

static inline void add_use(Sweep *sweep, DagValue value) {
  Dag *dag = sweep->dag;
  if (!dag->info[value].uses++ && UNLIKELY(value > sweep->cursor) && !(dag->nodes[value].flags & DAG_PINNED))
    VEC_PUSH(dag->arena, &sweep->revived, value);
}

static inline void use_operands(Sweep *sweep, const DagNode *node) {
  if (node->op == DAG_CALL || node->op == DAG_RETURN) {
    VEC_FOR_EACH (operand, &sweep->dag->calls.items[node->a]->operands) add_use(sweep, operand->value);
    return;
  }
  const DagValue *operands;
  for (uint32_t i = dag_operands(sweep->dag, node, &operands); i--;) add_use(sweep, operands[i]);
}

void dag_count_uses(Dag *dag) {
  Sweep sweep = {.dag = dag};
  for (sweep.cursor = dag->node_count - 1; sweep.cursor; sweep.cursor--) {
    const DagNode *node = dag_node(dag, sweep.cursor);
    if (dag_is_leaf(node->op) || (!dag->info[sweep.cursor].uses && !(node->flags & DAG_PINNED))) continue;
    use_operands(&sweep, node);
    while (sweep.revived.count) use_operands(&sweep, dag_node(dag, VEC_POP(&sweep.revived)));
  }
}
