/* The module's metadata: strings, then constants, then nodes, which may name later ones. */
#include "read/bitcode/nodes.h"
#include "write/writer.h"

uint32_t write_string_number(Writer *writer, String text) {
  return catalog_enter(&writer->strings, writer->arena, text);
}

static uint32_t first_node(const Writer *writer) {
  return writer->strings.keys.count + writer->wrapped_constants.keys.count;
}

uint32_t write_metadata_count(const Writer *writer) { return first_node(writer) + writer->nodes.count; }

static uint32_t wrapped_number(Writer *writer, const IrConstant *constant) {
  uint32_t start = write_begin(writer, NODE_VALUE);
  write_word(writer, write_type_number(writer, constant->type));
  write_word(writer, write_constant_number(writer, constant));
  return writer->strings.keys.count +
         catalog_enter(&writer->wrapped_constants, writer->arena, write_take(writer, start));
}

/* A node is known by its id or, if it has none, by its address. */
static uint32_t node_number(Writer *writer, MetadataId id, const WholeNode *node) {
  String key = node ? (String){(const char *)&node, sizeof(const WholeNode *)} : (String){(const char *)&id, sizeof id};
  uint32_t place = catalog_enter(&writer->node_keys, writer->arena, key);
  if (place == writer->nodes.count) {
    if (!node) {
      WholeNode loaded = metadata_load_whole(writer->module, id, writer->arena);
      node = arena_copy(writer->arena, &loaded, sizeof loaded);
    }
    VEC_PUSH(writer->arena, &writer->nodes, node);
  }
  return first_node(writer) + place;
}

uint32_t write_node_number(Writer *writer, MetadataId id) { return node_number(writer, id, NULL); }

uint32_t write_empty_node_number(Writer *writer, MetadataKind kind) {
  static const WholeNode tuple = {.kind = METADATA_TUPLE}, expression = {.kind = METADATA_EXPRESSION};
  return node_number(writer, 0, kind == METADATA_TUPLE ? &tuple : &expression);
}

/* A number plus 1, or 0 for null. */
static uint64_t reference_to(Writer *writer, const WholeField *field) {
  if (!field) return 0;
  MetadataValue value = field->value;
  if (field->nested || value.kind == VALUE_NODE) return node_number(writer, value.node, field->nested) + 1;
  if (value.kind == VALUE_STRING) return write_string_number(writer, value.string) + 1;
  if (!value.constant && value.kind == VALUE_NUMBER)
    value.constant =
        ir_constant_bits(writer->arena, ir_integer_type(writer->module, writer->arena->trap, 64), value.number);
  return value.constant ? wrapped_number(writer, value.constant) + 1 : 0;
}

static const WholeField *find_field(const WholeNode *node, unsigned name) {
  VEC_FOR_EACH (field, &node->fields)
    if (field->field == name) return field;
  return NULL;
}

static uint64_t number_in(const WholeNode *node, unsigned name) {
  const WholeField *field = find_field(node, name);
  return field ? field->value.number : 0;
}

static void write_items(Writer *writer, const WholeNode *node) {
  VEC_FOR_EACH (item, &node->fields)
    if (!item->field)
      write_word(writer, node->kind == METADATA_EXPRESSION ? item->value.number : reference_to(writer, item));
}

/* ---- Nodes with fields ---- */

typedef struct Integer {
  uint32_t bits;
  const uint64_t *words;
} Integer;

static Integer integer_in(const WholeNode *node, unsigned name) {
  static const uint64_t zero = 0;
  const WholeField *field = find_field(node, name);
  const IrConstant *wide = field && field->value.kind != VALUE_NUMBER ? field->value.constant : NULL;
  if (wide) return (Integer){wide->type->bits, wide->type->bits > 64 ? wide->words : &wide->word};
  return (Integer){64, field ? &field->value.number : &zero};
}

static uint64_t operand_word(Writer *writer, const WholeNode *node, NodeOperand operand) {
  const WholeField *field = find_field(node, operand.field);
  switch (operand.form) {
  case FORM_SKIPPED: return 0;
  case FORM_TEXT:
    return field && (field->value.string.length || operand.field == FIELD_SOURCE) ? reference_to(writer, field) : 0;
  case FORM_SIZE:
  case FORM_REFERENCE: return reference_to(writer, field);
  case FORM_OPTIONAL: return field ? field->value.number : operand.field == FIELD_ENUM_KIND ? UINT32_MAX : UINT64_MAX;
  default:
    if (operand.field == FIELD_LANGUAGE && find_field(node, FIELD_LANGUAGE_NAME))
      return number_in(node, FIELD_LANGUAGE_NAME) | BIT(63);
    return field ? field->value.number : 0;
  }
}

/* What a layout has no form for. The record has the operands that it does have, from `start` on. */
static void write_oddities(Writer *writer, const WholeNode *node, uint32_t start) {
  uint64_t *words = &writer->words.items[start + 1];
  switch (node->kind) {
  case METADATA_GENERIC: write_items(writer, node); break;
  case METADATA_NAMESPACE: words[0] |= number_in(node, FIELD_EXPORT_SYMBOLS) << 1; break;
  case METADATA_LABEL: words[0] |= number_in(node, FIELD_IS_ARTIFICIAL) << 1; break;
  case METADATA_FILE:
    words[NODE_CHECKSUM_KIND] = number_in(node, FIELD_CHECKSUM_KIND);
    writer->words.count -= !find_field(node, FIELD_SOURCE);
    break;
  case METADATA_ENUMERATOR: {
    Integer value = integer_in(node, FIELD_VALUE);
    words[0] |= number_in(node, FIELD_IS_UNSIGNED) << 1;
    words[1] = value.bits;
    write_wide(writer, value.words, value.bits);
    break;
  }
  case METADATA_FIXED_POINT_TYPE:
    for (int i = 0; i < 2; i++) {
      Integer term = integer_in(node, i ? FIELD_DENOMINATOR : FIELD_NUMERATOR);
      write_word(writer, (uint64_t)((term.bits + 63) / 64) << 32 | term.bits);
      write_wide(writer, term.words, term.bits);
    }
    break;
  case METADATA_DERIVED_TYPE:
    if (find_field(node, FIELD_ADDRESS_SPACE)) words[NODE_ADDRESS_SPACE] = number_in(node, FIELD_ADDRESS_SPACE) + 1;
    write_word(writer, number_in(node, FIELD_SIGNING_KEY) | number_in(node, FIELD_SIGNS_ADDRESS) << 4 |
                           number_in(node, FIELD_SIGNING_DISCRIMINATOR) << 5 | number_in(node, FIELD_SIGNS_ISA) << 21 |
                           number_in(node, FIELD_SIGNS_NULL) << 22);
    break;
  default: break;
  }
}

static void write_location_node(Writer *writer, const WholeNode *node) {
  uint32_t start = write_begin(writer, NODE_LOCATION);
  write_word(writer, node->is_distinct);
  write_word(writer, number_in(node, FIELD_LINE));
  write_word(writer, number_in(node, FIELD_COLUMN));
  write_word(writer, reference_to(writer, find_field(node, FIELD_SCOPE)) - 1);
  write_word(writer, reference_to(writer, find_field(node, FIELD_INLINED_AT)));
  write_word(writer, number_in(node, FIELD_IS_IMPLICIT_CODE));
  write_word(writer, number_in(node, FIELD_ATOM_GROUP));
  write_word(writer, number_in(node, FIELD_ATOM_RANK));
  write_end(writer, start);
}

static void write_node(Writer *writer, const WholeNode *node) {
  enum { EXPRESSION_VERSION = 3 << 1 };
  if (node->kind == METADATA_LOCATION) {
    write_location_node(writer, node);
    return;
  }
  uint32_t start = write_begin(writer, node->kind == METADATA_EXPRESSION ? NODE_EXPRESSION
                                       : node->kind != METADATA_TUPLE    ? node_code(node->kind)
                                       : node->is_distinct               ? NODE_DISTINCT_TUPLE
                                                                         : NODE_TUPLE);
  uint32_t code = (uint32_t)writer->words.items[start];
  const NodeLayout *layout = node_layout(code);
  if (!code) trap_reject(writer->arena->trap, NO_POSITION, "a %s cannot stand here", schema_kind_name(node->kind));
  if (code == NODE_EXPRESSION) write_word(writer, EXPRESSION_VERSION | node->is_distinct);
  if (layout) {
    write_word(writer, layout->version | layout->size_flag | node->is_distinct);
    for (uint32_t i = 0; i < layout->count; i++) write_word(writer, operand_word(writer, node, layout->operands[i]));
    write_oddities(writer, node, start);
  } else {
    write_items(writer, node);
  }
  write_end(writer, start);
}

/* ---- What names nodes ---- */

void write_location_words(Writer *writer, DebugLocation location, bool is_node) {
  write_word(writer, location.line);
  write_word(writer, location.column);
  write_word(writer, write_node_number(writer, location.scope) + !is_node);
  write_word(writer, location.inlined_at ? write_node_number(writer, location.inlined_at) + 1 : 0);
  write_word(writer, location.marks & 1);
  write_word(writer, location.marks >> 4);
  write_word(writer, location.marks >> 1 & 7);
}

void write_attachment_words(Writer *writer, const IrAttachments *list) {
  for (const IrAttachment *item = list->items; item < list->items + list->count; item++) {
    write_word(writer, catalog_enter(&writer->attachment_kinds, writer->arena, ir_attachment_name(item)));
    write_word(writer, write_node_number(writer, item->node));
  }
}

/* The blob holds the lengths, as a stream of bits, and then the bytes. */
static void write_strings(Writer *writer) {
  const IrStringList *strings = &writer->strings.keys;
  if (!strings->count) return;
  Buffer blob = {.arena = writer->arena};
  BitWriter lengths = {.out = &blob};
  VEC_FOR_EACH (string, strings) bits_put_vbr(&lengths, string->length, 6);
  bits_align(&lengths);
  const uint64_t operands[] = {strings->count, blob.size};
  VEC_FOR_EACH (string, strings) buffer_put_string(&blob, *string);
  bits_put_blob(&writer->bits, NODE_STRINGS, operands, COUNT_OF(operands), buffer_string(&blob));
}

static void write_roots(Writer *writer) {
  IrModule *module = writer->module;
  VEC_FOR_EACH (named, &module->named_metadata) {
    Metadata list = metadata_load_tuple(module, named->tuple, writer->arena);
    write_text(writer, NODE_NAME, named->name);
    uint32_t start = write_begin(writer, NODE_NAMED_TUPLE);
    VEC_FOR_EACH (item, &list.items)
      if (item->kind == VALUE_NODE) write_word(writer, write_node_number(writer, item->node));
    write_end(writer, start);
  }
  VEC_FOR_EACH (item, &module->globals) {
    const IrGlobal *global = *item;
    if (!global->attachments || writer->bodies[global->index].function) continue;
    uint32_t start = write_begin(writer, NODE_GLOBAL_ATTACHMENT);
    write_word(writer, global->index);
    write_attachment_words(writer, global->attachments);
    write_end(writer, start);
  }
}

void write_metadata(Writer *writer) {
  if (!writer->bits.out) write_roots(writer);
  if (!write_metadata_count(writer) && !writer->module->named_metadata.count) return;
  bits_enter_block(&writer->bits, BLOCK_METADATA);
  write_strings(writer);
  VEC_FOR_EACH (record, &writer->wrapped_constants.keys) write_taken(writer, *record);
  for (uint32_t i = 0; i < writer->nodes.count; i++) write_node(writer, writer->nodes.items[i]); /* Which finds more. */
  write_roots(writer);
  bits_leave_block(&writer->bits);
}
