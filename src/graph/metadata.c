#include "graph/metadata.h"

#include "graph/constant.h"
#include "graph/instruction.h"
#include "graph/module.h"
#include "ir/print/print.h"

#include <inttypes.h>

static Value shape_of(Graph *graph, ValueKind kind, unsigned op, unsigned state, uint32_t operand_count) {
  return (Value){.kind = kind,
                 .op = (uint8_t)op,
                 .state = (uint8_t)state,
                 .operand_count = operand_count,
                 .type = graph_simple_type(graph, IR_TYPE_METADATA)};
}

Value *graph_wrap(Value *value) {
  if (!value || graph_is_metadata(value)) return value;
  Value shape = shape_of(graph_of(value), KIND_WRAPPER, 0, 0, 1);
  return graph_unique(&shape, &value);
}

/* Nodes */

enum { MOST_FIELDS = 32 };

Value *graph_node(Graph *graph, unsigned kind, unsigned state, const NodeField *fields, uint32_t count) {
  const Schema *schema = &metadata_schemas[kind];
  uint32_t operand_count = schema->operand_count, word_count = 1;
  Operands list;
  Value **operands = operands_begin(&list, graph, (uint64_t)operand_count + count);
  memset((void *)operands, 0, operand_count * sizeof(Value *));
  uint64_t numbers[MOST_FIELDS], words[1 + MOST_FIELDS];
  words[0] = 0;
  for (const NodeField *given = fields; given < fields + count; given++) {
    const SchemaField *field = given->field ? schema_find_field(kind, given->field) : NULL;
    if (field ? given->is_number ? field->form < HOLDS_SIZE : !schema_may_refer(field) : given->is_number) {
      if (given->is_number || given->reference)
        graph_reject(graph, "the field '%s' of a !%s has the wrong kind of value",
                     field ? schema_field_name(field->field) : "operands", schema_kind_name(kind));
    } else if (!field) {
      operands[operand_count++] = given->reference;
    } else if (!given->is_number) {
      bool is_empty = given->reference && field->form == HOLDS_TEXT && !given->reference->size;
      operands[field->operand] = is_empty && field->presence != SHOWN_IF_PRESENT ? NULL : given->reference;
    } else if (given->number || field->presence == SHOWN_IF_PRESENT) {
      words[0] |= BIT(field - schema->fields);
      numbers[field - schema->fields] = given->number;
    }
  }
  FOR_EACH_BIT (index, words[0]) words[word_count++] = numbers[index];
  Value shape = shape_of(graph, KIND_NODE, kind, state, operand_count);
  shape.bytes = words;
  shape.size = schema->field_count ? word_count * sizeof *words : 0;
  return operands_end(&list, graph_unique(&shape, operands));
}

Value *graph_tuple(Graph *graph, unsigned state, Value *const *items, uint32_t count) {
  Value shape = shape_of(graph, KIND_NODE, METADATA_TUPLE, state, count);
  return graph_unique(&shape, items);
}

Value *graph_argument_list(Graph *graph, Value *const *items, uint32_t count) {
  Value shape = shape_of(graph, KIND_NODE, METADATA_ARGUMENT_LIST, 0, count);
  return graph_unique(&shape, items);
}

Value *graph_debug_expression(Graph *graph, const uint64_t *words, size_t count) {
  Value shape = shape_of(graph, KIND_NODE, METADATA_EXPRESSION, 0, 0);
  shape.bytes = words;
  shape.size = count * sizeof *words;
  return graph_unique(&shape, NULL);
}

Value *graph_location(Graph *graph, DebugLocation location, Value *scope, Value *inlined_at) {
  enum { USUAL_FIELDS = 4 };
  const NodeField fields[] = {NUMBER_FIELD(LINE, location.line),
                              NUMBER_FIELD(COLUMN, location.column <= UINT16_MAX ? location.column : 0),
                              NODE_FIELD(SCOPE, scope),
                              NODE_FIELD(INLINED_AT, inlined_at),
                              NUMBER_FIELD(IS_IMPLICIT_CODE, location.marks & 1),
                              NUMBER_FIELD(ATOM_RANK, location.marks >> 1 & 7),
                              NUMBER_FIELD(ATOM_GROUP, location.marks >> 4)};
  return graph_node(graph, METADATA_LOCATION, 0, fields, location.marks ? COUNT_OF(fields) : USUAL_FIELDS);
}

NodeField graph_field_at(const Value *node, unsigned index) {
  const SchemaField *field = &metadata_schemas[node->op].fields[index];
  const uint64_t *words = node->bytes;
  if (words[0] & BIT(index))
    return (NodeField){field->field, true, {.number = words[1 + count_bits(words[0] & low_bits(index))]}};
  return (NodeField){
      field->field, false, {.reference = schema_may_refer(field) ? graph_operand(node, field->operand) : NULL}};
}

static NodeField find_field(const Value *node, unsigned name) {
  const SchemaField *field = node && node->kind == KIND_NODE ? schema_find_field(node->op, name) : NULL;
  return field ? graph_field_at(node, (unsigned)(field - metadata_schemas[node->op].fields)) : (NodeField){0};
}

uint64_t graph_field_number(const Value *node, unsigned field) {
  NodeField found = find_field(node, field);
  return found.is_number ? found.number : 0;
}

Value *graph_field(const Value *node, unsigned field) {
  NodeField found = find_field(node, field);
  return found.is_number ? NULL : found.reference;
}

void graph_set_field(Value *node, unsigned field, Value *reference) {
  const SchemaField *place = node->kind == KIND_NODE ? schema_find_field(node->op, field) : NULL;
  if (!place) graph_reject(graph_of(node), "the node has no field '%s'", schema_field_name(field));
  graph_change_operand(node, place->operand, reference);
}

Value *graph_with_number(Value *node, unsigned field, uint64_t number) {
  NodeField fields[MOST_FIELDS];
  unsigned count = metadata_schemas[node->op].field_count;
  for (unsigned i = 0; i < count; i++) {
    fields[i] = graph_field_at(node, i);
    if (fields[i].field == field) fields[i] = (NodeField){(uint8_t)field, true, {.number = number}};
  }
  return graph_node(graph_of(node), node->op, 0, fields, count);
}

/* Printing */

static void print_number(Buffer *out, const SchemaField *field, uint64_t number, bool is_unsigned) {
  bool is_signed =
      field->form == HOLDS_SIGNED || field->form == HOLDS_BOUND || (field->form == HOLDS_INTEGER && !is_unsigned);
  if (field->form == HOLDS_BOOLEAN)
    buffer_print(out, number ? "true" : "false");
  else if (field->form == HOLDS_FLAGS)
    schema_print_flags(out, field->vocabulary, number);
  else if (is_signed)
    buffer_printf(out, "%" PRId64, (int64_t)number);
  else
    schema_print_word(out, field->vocabulary, number);
}

static bool is_shown(const SchemaField *field, NodeField held) {
  if (field->presence == SHOWN_ALWAYS) return true;
  if (!held.is_number) return held.reference || field->usual;
  return field->presence == SHOWN_IF_PRESENT || held.number != field->usual;
}

void graph_print_node(Buffer *out, const Value *node, ReferencePrinter *print_reference, void *user) {
  const Schema *schema = &metadata_schemas[node->op];
  bool is_tuple = node->op == METADATA_TUPLE, is_unsigned = graph_field_number(node, FIELD_IS_UNSIGNED);
  buffer_print(out, node->state & IS_DISTINCT ? "distinct !" : node->state & IS_TEMPORARY ? "<temporary!> !" : "!");
  is_tuple ? buffer_put8(out, '{') : buffer_printf(out, "%s(", schema_kind_name(node->op));
  if (node->op == METADATA_EXPRESSION) schema_print_expression(out, node->bytes, node->size / sizeof(uint64_t));
  const char *separator = "";
  for (unsigned i = 0; i < schema->field_count; i++) {
    const SchemaField *field = &schema->fields[i];
    NodeField held = graph_field_at(node, i);
    if (!is_shown(field, held)) continue;
    buffer_printf(out, "%s%s: ", separator, schema_field_name(field->field));
    separator = ", ";
    const Value *reference = held.is_number ? NULL : held.reference, *wide = graph_unwrap((Value *)reference);
    if (field->form == HOLDS_TEXT)
      ir_print_quoted(out, graph_bytes(reference));
    else if (!reference && field->form != HOLDS_NODE)
      print_number(out, field, held.is_number ? held.number : 0, is_unsigned);
    else if (field->form == HOLDS_INTEGER)
      ir_print_integer(out, graph_words(wide), wide->type->bits, !is_unsigned);
    else
      print_reference(user, out, reference);
  }
  bool has_operands = node->op == METADATA_GENERIC && node->operand_count > schema->operand_count;
  if (has_operands) buffer_print(out, ", operands: {");
  for (uint32_t i = schema->operand_count; i < node->operand_count; i++) {
    if (i > schema->operand_count) buffer_print(out, ", ");
    print_reference(user, out, graph_operand(node, i));
  }
  buffer_print(out, is_tuple ? "}" : has_operands ? "})" : ")");
}

/* Attachments */

static bool is_location(const Value *owner, uint32_t kind) { return kind == GRAPH_DBG && owner->kind != KIND_GLOBAL; }

Value *graph_attachment(const Value *owner, uint32_t kind) {
  if (is_location(owner, kind)) return owner->location;
  for (uint32_t i = 0; i < graph_attachment_count(owner); i++)
    if (graph_attachment_kind_at(owner->attachments, i) == kind) return graph_operand(owner->attachments, i);
  return NULL;
}

static void attach(Value *owner, uint32_t kind, Value *node, bool replaces) {
  Graph *graph = graph_of(owner);
  uint32_t old_count = graph_attachment_count(owner), count = 0;
  Operands list;
  Value **nodes = operands_begin(&list, graph, old_count + 1);
  uint32_t *kinds = graph_allocate(graph, list.count * sizeof *kinds);
  for (uint32_t i = 0; i <= old_count; i++) {
    uint64_t other = i < old_count ? graph_attachment_kind_at(owner->attachments, i) : UINT64_MAX;
    if (node && other > kind) {
      kinds[count] = kind;
      nodes[count++] = node;
      node = NULL;
    }
    if (i == old_count || (replaces && other == kind)) continue;
    kinds[count] = (uint32_t)other;
    nodes[count++] = graph_operand(owner->attachments, i);
  }
  owner->attachments = graph_list(graph, nodes, count, kinds, count * sizeof *kinds);
  graph_free(graph, kinds, list.count * sizeof *kinds);
  operands_end(&list, NULL);
}

void graph_set_attachment(Value *owner, uint32_t kind, Value *node) {
  if (is_location(owner, kind))
    owner->location = node;
  else
    attach(owner, kind, node, true);
}

void graph_add_attachment(Value *owner, uint32_t kind, Value *node) { attach(owner, kind, node, false); }

/* Debug information */

Value *graph_create_record(Graph *graph, DebugRecordKind kind, Value *const *operands, Value *location) {
  uint32_t last = kind == DEBUG_LABEL    ? RECORD_VARIABLE
                  : kind == DEBUG_ASSIGN ? RECORD_HOME_EXPRESSION
                                         : RECORD_EXPRESSION;
  Value *record = graph_create_value(KIND_RECORD, kind, graph_simple_type(graph, IR_TYPE_VOID), operands, last + 1);
  record->location = location;
  return record;
}

static void strip_loop(Value *instruction, uint32_t kind) {
  Value *loop = graph_attachment(instruction, kind);
  if (!loop || !(loop->state & IS_DISTINCT)) return;
  Value *stripped = graph_tuple(graph_of(loop), IS_DISTINCT, NULL, 0);
  for (uint32_t i = 0; i < loop->operand_count; i++) {
    Value *item = graph_operand(loop, i);
    if (!graph_is_node(item, METADATA_LOCATION)) graph_append_operand(stripped, item == loop ? stripped : item);
  }
  if (stripped->operand_count < loop->operand_count)
    graph_set_attachment(instruction, kind, stripped->operand_count > 1 ? stripped : NULL);
}

static bool strip_body(Value *function) {
  Graph *graph = graph_of(function);
  bool had_any = false;
  GRAPH_FOR_EACH (block, function->global->blocks) {
    for (Value *instruction = block->instructions.first, *next; instruction; instruction = next) {
      next = instruction->next;
      had_any |= instruction->location != NULL;
      instruction->location = NULL;
      if (instruction->kind == KIND_RECORD) {
        graph_delete(instruction);
      } else if (instruction->attachments) {
        strip_loop(instruction, graph_attachment_kind(graph, STRING("llvm.loop")));
        graph_set_attachment(instruction, graph_attachment_kind(graph, STRING("DIAssignID")), NULL);
        graph_set_attachment(instruction, graph_attachment_kind(graph, STRING("heapallocsite")), NULL);
      }
    }
  }
  return had_any;
}

bool graph_strip_debug_information(Module *module) {
  bool had_any = false;
  for (NamedMetadata *named = module->first_named, *next; named; named = next) {
    next = named->next;
    if (!string_starts_with(graph_bytes(named->name), STRING("llvm.dbg."))) continue;
    graph_delete_named(module, named);
    had_any = true;
  }
  GRAPH_FOR_EACH_GLOBAL (global, module) {
    had_any |= graph_attachment(global, GRAPH_DBG) != NULL;
    graph_set_attachment(global, GRAPH_DBG, NULL);
    had_any |= strip_body(global);
  }
  return had_any;
}
