#include "debug/nodes.h"

uint32_t nodes_add_summary(DebugNodes *nodes, MetadataId id) {
  Metadata node = metadata_load(nodes->module, id, nodes->scratch);
  VEC_PUSH(nodes->keep, &nodes->summaries,
           (NodeSummary){node.kind, metadata_node(&node, FIELD_SCOPE), metadata_node(&node, FIELD_FILE),
                         (uint32_t)metadata_number(&node, FIELD_ARG)});
  return nodes->summaries.count - 1;
}

const Formula *nodes_find_formula(DebugNodes *nodes, MetadataId id) {
  if (!id) return &expression_identity;
  uint32_t *index = pair_map_enter(&nodes->formula_indices, nodes->keep, id, 0);
  if (*index == TABLE_ABSENT) {
    Formula *formula = ARENA_ARRAY(nodes->keep, Formula, 1);
    *formula = expression_read(nodes->module, id, nodes->scratch);
    formula->operations = arena_copy_string(nodes->keep, formula->operations);
    VEC_PUSH(nodes->keep, &nodes->formulas, formula);
    *index = nodes->formulas.count - 1;
  }
  return nodes->formulas.items[*index];
}
