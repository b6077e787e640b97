/* Loads whole nodes. Every source of metadata can print a node in one plain spelling, so this reads what it prints. */
#include "ir/schema.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct Loader {
  const IrModule *module;
  MetadataId id; /* 0 for a nested node. */
  uint32_t depth;
  Arena *arena;
  const char *at; /* The text ends with a zero. */
  WholeNode node;
} Loader;

static _Noreturn void reject(const Loader *loader, const char *what, String text) {
  trap_reject(loader->arena->trap, NO_POSITION, "unsupported %s in metadata: '%.*s'", what, STRING_ARGS(text));
}

static bool accept(Loader *loader, const char *text) {
  while (*loader->at == ' ') loader->at++;
  size_t length = strlen(text);
  if (strncmp(loader->at, text, length) != 0) return false;
  loader->at += length;
  return true;
}

static String take_word(Loader *loader) {
  accept(loader, "");
  const char *start = loader->at;
  while (isalnum((unsigned char)*loader->at) || *loader->at == '_' || *loader->at == '-') loader->at++;
  return (String){start, (size_t)(loader->at - start)};
}

static MetadataValue number_value(uint64_t number) { return (MetadataValue){VALUE_NUMBER, .number = number}; }

static MetadataValue take_string(Loader *loader) {
  Buffer text = {.arena = loader->arena};
  for (; *loader->at && *loader->at != '"'; loader->at++) {
    bool is_escape = *loader->at == '\\' && loader->at[1] && loader->at[2];
    buffer_put8(&text, is_escape ? (uint8_t)strtoul((char[]){loader->at[1], loader->at[2], 0}, NULL, 16)
                                 : (uint8_t)*loader->at);
    if (is_escape) loader->at += 2;
  }
  accept(loader, "\"");
  return (MetadataValue){VALUE_STRING, .string = text.size ? buffer_string(&text) : STRING("")};
}

/* A decimal number, as a constant of `bits`; or if that is 0, as a plain number unless it needs more than 64. */
static MetadataValue convert_integer(const Loader *loader, String word, uint32_t bits) {
  bool is_negative = word.length && *word.bytes == '-';
  uint32_t count = 2 * (uint32_t)MAX(word.length / 19 + 2, (bits + 63) / 64), used = 0;
  uint32_t *limbs = ARENA_ZEROED(loader->arena, uint32_t, count);
  if (word.length > IR_MAX_INTEGER_BITS / 3) reject(loader, "number", (String){word.bytes, 20});
  for (size_t place = is_negative; place < word.length; place++) {
    uint64_t carry = (uint64_t)(word.bytes[place] - '0');
    if (carry > 9) reject(loader, "number", word);
    for (uint32_t i = 0; i < count; i++, carry >>= 32) limbs[i] = (uint32_t)(carry += 10 * (uint64_t)limbs[i]);
  }
  for (uint32_t i = 0, carry = 1; i < count; i++) {
    if (limbs[i]) used = 32 * i + highest_bit(limbs[i]) + 1;
    if (is_negative) carry &= !(limbs[i] = ~limbs[i] + carry);
  }
  uint64_t *words = arena_copy(loader->arena, limbs, count * sizeof *limbs);
  if (!bits && used <= 64 && (!is_negative || (int64_t)words[0] <= 0)) return number_value(words[0]);
  const IrType *type =
      ir_integer_type((IrModule *)loader->module, loader->arena->trap, bits ? bits : (uint32_t)align_up(used + 1, 64));
  return (MetadataValue){.constant = ir_constant_words(loader->arena, type, words)};
}

static bool is_numeral(String word) {
  return word.length && (isdigit((unsigned char)*word.bytes) || *word.bytes == '-');
}

static uint64_t convert_word(const Loader *loader, Vocabulary vocabulary, String word) {
  static const SchemaWord others[] = {{"true", 1},
                                      {"false", 0},
                                      {"DW_VIRTUALITY_none", 0},
                                      {"DW_VIRTUALITY_virtual", SP_VIRTUAL},
                                      {"DW_VIRTUALITY_pure_virtual", SP_PURE_VIRTUAL},
                                      {0}};
  if (is_numeral(word))
    return *word.bytes == '-' ? (uint64_t)strtoll(word.bytes, NULL, 10) : strtoull(word.bytes, NULL, 10);
  const SchemaWord *lists[] = {schema_words(vocabulary), others, schema_words(WORDS_ENCODINGS)};
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    for (const SchemaWord *known = lists[i]; known->spelling; known++)
      if (string_equal(word, string_of(known->spelling))) return known->number;
  reject(loader, "word", word);
}

/* The source knows how to read a constant of any type, but does so only in the fields that belay uses. */
static MetadataValue take_constant(Loader *loader, String type, unsigned field) {
  if (type.length > 1 && *type.bytes == 'i' && isdigit((unsigned char)type.bytes[1])) {
    const char *start = loader->at;
    String word = take_word(loader);
    if (is_numeral(word))
      return convert_integer(loader, word, (uint32_t)MIN(strtoul(type.bytes + 1, NULL, 10), 1 << 20));
    loader->at = start;
  }
  bool is_quoted = false;
  for (unsigned depth = 0; *loader->at && (is_quoted || depth || !strchr(",)", *loader->at)); loader->at++) {
    is_quoted ^= *loader->at == '"';
    if (!is_quoted) depth += !!strchr("([{<", *loader->at) - !!strchr(")]}>", *loader->at);
  }
  Metadata node = metadata_load(loader->module, loader->id, loader->arena);
  MetadataValue value = field < FIELD_LIMIT ? metadata_field(&node, field) : (MetadataValue){0};
  if (!value.kind) reject(loader, "constant", type);
  return value;
}

static MetadataValue take_value(Loader *loader, const SchemaField *field) {
  if (accept(loader, "\"") || accept(loader, "!\"")) return take_string(loader);
  if (accept(loader, "!"))
    return (MetadataValue){VALUE_NODE, .node = (MetadataId)convert_word(loader, 0, take_word(loader))};
  if (accept(loader, "null")) return (MetadataValue){0};
  String word = take_word(loader);
  if (field->form == HOLDS_INTEGER) return convert_integer(loader, word, 0);
  if (schema_may_refer(field) && !is_numeral(word)) {
    MetadataValue value = take_constant(loader, word, field->field);
    bool is_count = field->form != HOLDS_NODE && value.constant->kind == IR_CONSTANT_BITS;
    return is_count ? number_value(metadata_of_constant(value.constant).number) : value;
  }
  uint64_t number = convert_word(loader, field->vocabulary, word);
  while (accept(loader, "|")) number |= convert_word(loader, field->vocabulary, take_word(loader));
  return number_value(number);
}

static void add_field(Loader *loader, unsigned field, MetadataValue value) {
  VEC_PUSH(loader->arena, &loader->node.fields, (WholeField){(uint8_t)field, value, NULL});
}

static void take_node(Loader *loader);

static void take_field(Loader *loader, const SchemaField *field) {
  accept(loader, "");
  bool is_nested = (*loader->at == '!' && (loader->at[1] == '{' || isalpha((unsigned char)loader->at[1]))) ||
                   strncmp(loader->at, "distinct ", strlen("distinct ")) == 0;
  add_field(loader, field->field, is_nested ? (MetadataValue){0} : take_value(loader, field));
  if (!is_nested) return;
  if (loader->depth == IR_MAX_NESTING) reject(loader, "depth", (String){loader->at, 2});
  Loader inner = {.module = loader->module, .depth = loader->depth + 1, .arena = loader->arena, .at = loader->at};
  take_node(&inner);
  loader->at = inner.at;
  VEC_LAST(&loader->node.fields).nested = arena_copy(loader->arena, &inner.node, sizeof inner.node);
}

static void take_items(Loader *loader, SchemaField form, const char *end) {
  for (; *loader->at && !accept(loader, end); accept(loader, ",")) take_field(loader, &form);
}

/* Until LLVM 8, each of a subprogram's own flags had a field. */
static bool take_old_flag(Loader *loader, String name, uint64_t *flags) {
  static const SchemaWord fields[] = {{"isLocal", SP_LOCAL},
                                      {"isDefinition", SP_DEFINITION},
                                      {"isOptimized", SP_OPTIMIZED},
                                      {"virtuality", SP_VIRTUALITY}};
  for (size_t i = 0; loader->node.kind == METADATA_SUBPROGRAM && i < COUNT_OF(fields); i++) {
    if (!string_equal(name, string_of(fields[i].spelling))) continue;
    uint64_t mask = fields[i].number;
    *flags = (*flags & ~mask) | (convert_word(loader, WORDS_NONE, take_word(loader)) << lowest_bit(mask) & mask);
    return true;
  }
  return false;
}

static void take_fields(Loader *loader) {
  const Schema *schema = &metadata_schemas[loader->node.kind];
  uint64_t seen = 0, old_flags = SP_DEFINITION;
  for (; *loader->at && !accept(loader, ")"); accept(loader, ",")) {
    String name = take_word(loader);
    accept(loader, ":");
    unsigned index = 0;
    while (index < schema->field_count &&
           !string_equal(name, string_of(schema_field_name(schema->fields[index].field))))
      index++;
    if (index < schema->field_count) {
      take_field(loader, &schema->fields[index]);
      seen |= BIT(index);
    } else if (loader->node.kind == METADATA_GENERIC && accept(loader, "{")) {
      take_items(loader, (SchemaField){0}, "}");
    } else if (!take_old_flag(loader, name, &old_flags)) {
      reject(loader, "field", name);
    }
  }
  FOR_EACH_BIT (index, ~seen & low_bits(schema->field_count)) {
    const SchemaField *field = &schema->fields[index];
    if (field->usual) add_field(loader, field->field, number_value(field->usual));
    if (field->field == FIELD_SP_FLAGS) add_field(loader, FIELD_SP_FLAGS, number_value(old_flags));
  }
}

static void take_tuple(Loader *loader) {
  if (!loader->id) {
    take_items(loader, (SchemaField){0}, "}");
    return;
  }
  Metadata tuple = metadata_load_tuple(loader->module, loader->id, loader->arena);
  VEC_FOR_EACH (item, &tuple.items) add_field(loader, FIELD_NONE, *item);
}

static void take_node(Loader *loader) {
  WholeNode *node = &loader->node;
  node->is_distinct = accept(loader, "distinct");
  node->kind = METADATA_TUPLE;
  if (accept(loader, "!{")) {
    take_tuple(loader);
    return;
  }
  accept(loader, "!");
  String name = take_word(loader);
  do
    if (++node->kind == METADATA_KIND_LIMIT) reject(loader, "kind of node", name);
  while (!string_equal(name, string_of(schema_kind_name(node->kind))));
  accept(loader, "(");
  if (node->kind == METADATA_EXPRESSION)
    take_items(loader, (SchemaField){.form = HOLDS_WORD, .vocabulary = WORDS_OPERATIONS}, ")");
  else
    take_fields(loader);
}

WholeNode metadata_load_whole(const IrModule *module, MetadataId id, Arena *arena) {
  Buffer text = {.arena = arena};
  module->metadata->print(module, id, &text);
  buffer_put8(&text, 0);
  Loader loader = {.module = module, .id = id, .arena = arena, .at = (const char *)text.bytes};
  take_node(&loader);
  return loader.node;
}
