/* Exports metadata. The pipeline reads nodes straight from the graph, so they only need ids. */
#include "graph/export/exporter.h"
#include "ir/print/print.h"

MetadataId export_node(Exporter *exporter, Value *node) {
  if (!node) return 0;
  if (LIKELY(node->stamp == exporter->stamp && node->kind == KIND_NODE)) return node->number;
  if (node->kind != KIND_NODE)
    reader_reject(&exporter->reader, "only a node of metadata can be attached, or be a scope");
  if (graph_of(node) != exporter->module->graph)
    reader_reject(&exporter->reader, "metadata belongs to another context");
  VEC_PUSH(exporter->reader.arena, &exporter->nodes, node);
  node->stamp = exporter->stamp;
  return node->number = exporter->nodes.count;
}

MetadataValue export_metadata(Exporter *exporter, Value *metadata) {
  Value *value = graph_unwrap(metadata);
  if (!value) return (MetadataValue){0};
  if (value->kind == KIND_STRING) return (MetadataValue){VALUE_STRING, .string = graph_bytes(value)};
  if (value->kind == KIND_NODE) return (MetadataValue){VALUE_NODE, .node = export_node(exporter, value)};
  if (!graph_is_constant(value)) return (MetadataValue){0};
  return metadata_of_constant(expression_require_static(&exporter->reader, export_constant(exporter, value)));
}

const IrAttachment *export_attachments(Exporter *exporter, Value *list) {
  if (list->stamp == exporter->stamp) return list->exported;
  IrAttachment *attachments = ARENA_ARRAY(exporter->reader.arena, IrAttachment, list->operand_count);
  for (uint32_t i = 0; i < list->operand_count; i++) {
    String name = graph_attachment_name(exporter->module->graph, graph_attachment_kind_at(list, i));
    attachments[i] = (IrAttachment){ir_find_attachment_kind(name, IR_MD_OPERAND),
                                    export_node(exporter, graph_operand(list, i)), name};
  }
  list->stamp = exporter->stamp;
  return list->exported = attachments;
}

/* From one function, debug information leads to all of the module's. So the export of a function, which is never
 * compiled, goes on from a node only if a pass might: through tuples, locations and the scopes of those. */
static bool is_followed(const Exporter *exporter, const Value *node, uint32_t operand) {
  if (exporter->is_whole || node->op == METADATA_TUPLE || node->op == METADATA_LOCATION) return true;
  const SchemaField *scope = schema_find_field(node->op, FIELD_SCOPE);
  return scope && scope->operand == operand;
}

void export_finish_nodes(Exporter *exporter) {
  while (exporter->visited_nodes < exporter->nodes.count) {
    const Value *node = exporter->nodes.items[exporter->visited_nodes++];
    for (uint32_t i = 0; i < node->operand_count; i++)
      if (is_followed(exporter, node, i)) export_metadata(exporter, graph_operand(node, i));
  }
}

/* The source */

static void load_node(const IrModule *ir, MetadataId id, Arena *arena, Metadata *loaded) {
  Exporter *exporter = ir->loader;
  const Value *node = exporter->nodes.items[id - 1];
  const Schema *schema = &metadata_schemas[node->op];
  if (node->op >= METADATA_KIND_COUNT) return;
  loaded->kind = node->op;
  for (size_t i = 0; node->op == METADATA_EXPRESSION && i < node->size / sizeof(uint64_t); i++)
    VEC_PUSH(arena, &loaded->items, (MetadataValue){VALUE_NUMBER, .number = ((const uint64_t *)node->bytes)[i]});
  for (uint32_t i = schema->operand_count; i < node->operand_count; i++)
    VEC_PUSH(arena, &loaded->items, export_metadata(exporter, graph_operand(node, i)));
  for (unsigned i = 0; i < schema->field_count; i++) {
    NodeField field = graph_field_at(node, i);
    if (field.field >= FIELD_LIMIT) continue;
    if (field.is_number ||
        (schema->fields[i].presence == SHOWN_ALWAYS && !field.reference && schema->fields[i].form > HOLDS_TEXT))
      metadata_set(loaded, arena, field.field,
                   (MetadataValue){VALUE_NUMBER, .number = field.is_number ? field.number : 0});
    else if (field.reference && is_followed(exporter, node, schema->fields[i].operand))
      metadata_set(loaded, arena, field.field, export_metadata(exporter, field.reference));
  }
}

DebugLocation export_location(Exporter *exporter, const Value *node) {
  enum { LINE, COLUMN, SCOPE = 0, INLINED_AT, USUAL_NUMBERS = 1 << LINE | 1 << COLUMN };
  if (!graph_is_node(node, METADATA_LOCATION)) return (DebugLocation){0};
  const uint64_t *words = node->bytes;
  DebugLocation location = {.line = words[0] & BIT(LINE) ? (uint32_t)words[1] : 0,
                            .column = words[0] & BIT(COLUMN) ? (uint32_t)words[1 + (words[0] & BIT(LINE))] : 0,
                            .scope = export_node(exporter, graph_operand(node, SCOPE)),
                            .inlined_at = export_node(exporter, graph_operand(node, INLINED_AT))};
  if (words[0] & ~(uint64_t)USUAL_NUMBERS)
    location.marks = debug_marks(graph_field_number(node, FIELD_IS_IMPLICIT_CODE),
                                 graph_field_number(node, FIELD_ATOM_RANK), graph_field_number(node, FIELD_ATOM_GROUP));
  return location;
}

static DebugLocation load_location(const IrModule *ir, MetadataId id, Arena *arena) {
  (void)arena;
  Exporter *exporter = ir->loader;
  return export_location(exporter, exporter->nodes.items[id - 1]);
}

static void print_reference(void *exporter, Buffer *out, const Value *metadata) {
  MetadataValue value = export_metadata(exporter, (Value *)metadata);
  if (value.kind == VALUE_NODE) {
    buffer_printf(out, "!%u", value.node);
  } else if (value.kind == VALUE_STRING) {
    buffer_put8(out, '!');
    ir_print_quoted(out, value.string);
  } else {
    value.constant ? ir_print_typed_constant(out, value.constant) : buffer_print(out, "null");
  }
}

/* Passes may drop a global that only metadata names. */
static bool may_name_global(const Value *node) {
  for (uint32_t i = 0; i < node->operand_count; i++) {
    const Value *item = graph_unwrap(graph_operand(node, i));
    if (item && graph_is_constant(item) && item->kind < KIND_NUMBER) return true;
  }
  return false;
}

static void print_node(const IrModule *ir, MetadataId id, Buffer *out) {
  Exporter *exporter = ir->loader;
  const Value *node = exporter->nodes.items[id - 1];
  bool is_named = id <= ir->named_metadata.count;
  bool is_plain = node->op == METADATA_TUPLE || node->op == METADATA_LOCATION || node->op == METADATA_EXPRESSION;
  if (exporter->purpose != EXPORT_TO_COMPILE && !is_named &&
      (!is_plain || node->state & (IS_DISTINCT | IS_TEMPORARY) || may_name_global(node))) {
    buffer_printf(out, "!{!\"" GRAPH_NODE_MARK "\", i32 %u}", id);
    return;
  }
  Value plain;
  memcpy(&plain, node, UNIQUED_VALUE_SIZE);
  plain.state = !is_named && node->state & (IS_DISTINCT | IS_TEMPORARY) ? IS_DISTINCT : 0;
  graph_print_node(out, &plain, print_reference, exporter);
}

/* The named lists take the first ids. */
void export_named_metadata(Exporter *exporter) {
  IrModule *ir = exporter->reader.module;
  exporter->source = (MetadataSource){.load = load_node, .load_location = load_location, .print = print_node};
  ir->metadata = &exporter->source;
  for (const NamedMetadata *named = exporter->module->first_named; named; named = named->next) {
    String name = graph_bytes(named->name);
    if (exporter->is_whole || string_equal(name, STRING("llvm.dbg.cu")))
      VEC_PUSH(exporter->reader.arena, &ir->named_metadata,
               (IrNamedMetadata){name, export_node(exporter, named->tuple)});
  }
}
