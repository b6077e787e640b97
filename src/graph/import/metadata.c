/* Imports metadata. A node is made after those that it names, so that equal ones meet; where they form a cycle, a
 * temporary stands in until then. The walk keeps its own stack, since chains of types are long. */
#include "graph/export/export.h"
#include "graph/import/importer.h"

typedef struct Visit {
  MetadataId id; /* 0 for a nested node. */
  WholeNode node;
  NodeField *fields;
  uint32_t done;
} Visit;

/* Marks a node that the walk is inside. */
static Value *entered(const Importer *importer) { return (Value *)importer; }

static Value **entry_of(Importer *importer, MetadataId id) {
  return (Value **)import_entry(importer, &importer->nodes, id);
}

static Visit begin_visit(Importer *importer, MetadataId id, const WholeNode *nested) {
  Visit visit = {.id = id,
                 .node = nested ? *nested : metadata_load_whole(importer->request.ir, id, importer->body_arena)};
  visit.fields = ARENA_ARRAY(importer->body_arena, NodeField, visit.node.fields.count);
  if (id) *entry_of(importer, id) = entered(importer);
  return visit;
}

static Value *find_marked(const Importer *importer, const WholeNode *node) {
  const WholeField *items = node->fields.items;
  if (!importer->exported || node->kind != METADATA_TUPLE || node->fields.count != 2) return NULL;
  bool is_marked = items[0].value.kind == VALUE_STRING && string_equal(items[0].value.string, STRING(GRAPH_NODE_MARK));
  return is_marked ? graph_exported_node(importer->exported, (MetadataId)items[1].value.number) : NULL;
}

static Value *end_visit(Importer *importer, const Visit *visit) {
  const WholeNode *node = &visit->node;
  Value *made = find_marked(importer, node);
  if (node->kind == METADATA_EXPRESSION) {
    uint64_t *words = ARENA_ARRAY(importer->body_arena, uint64_t, node->fields.count);
    for (uint32_t i = 0; i < node->fields.count; i++) words[i] = visit->fields[i].number;
    made = graph_debug_expression(importer->graph, words, node->fields.count);
  }
  if (!made)
    made =
        graph_node(importer->graph, node->kind, node->is_distinct ? IS_DISTINCT : 0, visit->fields, node->fields.count);
  if (!visit->id) return made;
  Value *temporary = *entry_of(importer, visit->id);
  *entry_of(importer, visit->id) = made;
  if (temporary != entered(importer)) graph_replace_uses(temporary, made);
  return made;
}

/* Returns false for a node that is yet to be visited. */
static bool convert_field(Importer *importer, const WholeField *whole, NodeField *field) {
  MetadataValue value = whole->value;
  *field = (NodeField){whole->field, false, {.reference = NULL}};
  if (whole->nested) return false;
  if (value.kind == VALUE_STRING) {
    field->reference = graph_string(importer->graph, value.string);
  } else if (value.kind == VALUE_NODE) {
    Value **known = entry_of(importer, value.node);
    if (*known == entered(importer)) *known = graph_tuple(importer->graph, IS_TEMPORARY, NULL, 0);
    return (field->reference = *known) != NULL;
  } else if (value.constant) {
    field->reference = graph_wrap(import_constant(importer, value.constant));
  } else if (value.kind == VALUE_NUMBER) {
    *field = (NodeField){whole->field, true, {.number = value.number}};
  }
  return true;
}

Value *import_node(Importer *importer, MetadataId id) {
  Value *made = id ? *entry_of(importer, id) : NULL;
  if (made || !id) return made;
  VEC(Visit) stack = {0};
  Visit visit = begin_visit(importer, id, NULL);
  for (;;) {
    if (visit.done < visit.node.fields.count) {
      const WholeField *whole = &visit.node.fields.items[visit.done];
      if (convert_field(importer, whole, &visit.fields[visit.done++])) continue;
      VEC_PUSH(importer->body_arena, &stack, visit);
      visit = begin_visit(importer, metadata_as_node(whole->value), whole->nested);
      continue;
    }
    made = end_visit(importer, &visit);
    if (!stack.count) return made;
    visit = VEC_POP(&stack);
    visit.fields[visit.done - 1].reference = made;
  }
}

void import_attachments(Importer *importer, Value *owner, const IrAttachments *list) {
  for (uint32_t i = 0; list && i < list->count; i++) {
    uint32_t kind = graph_attachment_kind(importer->graph, ir_attachment_name(&list->items[i]));
    (owner->kind == KIND_GLOBAL ? graph_add_attachment
                                : graph_set_attachment)(owner, kind, import_node(importer, list->items[i].node));
  }
}
