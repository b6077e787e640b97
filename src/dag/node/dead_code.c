/* Counts uses, leaving dead nodes and dead cycles of phis at 0.
 *
 * Requires    A complete DAG whose counts are 0.
 * Guarantees  Each count is the number of operands that name the value, in nodes that are pinned or counted.
 * Cost        One walk from the last node to the first; what only a later edge keeps alive is visited out of turn.
 */
#include "dag/node/maker.h"

/* `revived` gets the nodes past the cursor that have just got their first use. */
static OUT_OF_LINE void use_any_operands(Dag *dag, const DagNode *node, DagValue cursor, IndexVec *revived) {
  const DagCall *call = node->op == DAG_CALL || node->op == DAG_RETURN ? dag->calls.items[node->a] : NULL;
  const DagValue *operands = NULL;
  for (uint32_t i = call ? call->operands.count : dag_operands(dag, node, &operands); i--;) {
    DagValue value = call ? call->operands.items[i].value : operands[i];
    if (!dag->info[value].uses++ && value > cursor && !(dag->nodes[value].flags & DAG_PINNED))
      VEC_PUSH(dag->arena, revived, value);
  }
}

void dag_count_uses(Dag *dag) {
  DagInfo *info = dag->info;
  const DagNode *nodes = dag->nodes;
  IndexVec revived = {0};
  for (DagValue cursor = dag->node_count - 1; cursor; cursor--) {
    const DagNode *node = &nodes[cursor];
    if (dag_is_leaf(node->op) || (!info[cursor].uses && !(node->flags & DAG_PINNED))) continue;
    unsigned count = dag_is_target_op(node->op) ? 0 : dag_operand_counts[node->op];
    if (count) { /* Operands that are in place were made before the node. */
      info[node->a].uses++;
      if (count > 1) info[node->b].uses++;
      if (count > 2) info[node->c].uses++;
    } else if (node->op != DAG_JUMP) {
      use_any_operands(dag, node, cursor, &revived);
      while (revived.count) use_any_operands(dag, &nodes[VEC_POP(&revived)], cursor, &revived);
    }
  }
}
