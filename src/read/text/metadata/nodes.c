/* Metadata nodes. */
#include "ir/dwarf.h"
#include "ir/print/print.h"
#include "read/text/parser.h"

/* The names of kinds, of fields and of constants are spelled too differently to meet, so one table holds them all. */
// clang-format off
static const struct {
  const char *spelling;
  uint32_t value;
} words[] = {
#define X(name, spelling) {spelling, METADATA_##name},
  METADATA_KINDS(X)
#undef X
#define X(name, spelling) {spelling ":", FIELD_##name},
  METADATA_FIELDS(X)
#undef X
#define X(name, number) {"DW_" #name, number},
  DWARF_CONSTANTS(X)
#undef X
  {"true", 1}, {"false", 0},
  {"NoDebug", EMIT_NOTHING}, {"FullDebug", EMIT_FULL}, {"LineTablesOnly", EMIT_LINE_TABLES},
  {"DebugDirectivesOnly", EMIT_DIRECTIVES},
  {"DIFlagPrivate", DI_PRIVATE}, {"DIFlagProtected", DI_PROTECTED}, {"DIFlagPublic", DI_PUBLIC},
  {"DIFlagFwdDecl", DI_DECLARATION}, {"DIFlagVirtual", DI_VIRTUAL}, {"DIFlagArtificial", DI_ARTIFICIAL},
  {"DIFlagExplicit", DI_EXPLICIT}, {"DIFlagPrototyped", DI_PROTOTYPED}, {"DIFlagObjectPointer", DI_OBJECT_POINTER},
  {"DIFlagVector", DI_VECTOR}, {"DIFlagStaticMember", DI_STATIC_MEMBER}, {"DIFlagExportSymbols", DI_EXPORT_SYMBOLS},
  {"DIFlagBitField", DI_BIT_FIELD}, {"DIFlagNoReturn", DI_NO_RETURN}, {"DIFlagTypePassByValue", DI_PASS_BY_VALUE},
  {"DIFlagTypePassByReference", DI_PASS_BY_REFERENCE}, {"DIFlagEnumClass", DI_ENUM_CLASS},
  {"DISPFlagVirtual", SP_VIRTUAL}, {"DISPFlagPureVirtual", SP_PURE_VIRTUAL}, {"DISPFlagLocalToUnit", SP_LOCAL},
  {"DISPFlagDefinition", SP_DEFINITION}, {"DISPFlagMainSubprogram", SP_MAIN},
};
// clang-format on

void nodes_count(TextModule *text) {
  const IndexVec *nodes = &text->metadata.numbered;
  uint32_t count = nodes->count;
  while (count && nodes->items[count - 1] == TABLE_ABSENT) count--;
  while (text->defined_count < count && nodes->items[text->defined_count] != TABLE_ABSENT) text->defined_count++;
  text->source.dense_count = count;
  text->source.id_limit = text->source.first_dense_id + count;
}

void nodes_prepare(TextModule *text) {
  for (size_t i = 0; i < COUNT_OF(words); i++)
    keywords_add(&text->metadata_words, KEYWORD_METADATA, words[i].value, words[i].spelling);
}

/* Nodes are many and short, and only a constant in one needs a whole Parser. */
typedef struct NodeParser {
  Lexer lexer;
  TextModule *text;
  const char *node;
} NodeParser;

static NodeParser node_parser_create(const IrModule *module, MetadataId id, Arena *arena) {
  TextModule *text = module->loader;
  const char *node = text_of_node(text, id);
  return (NodeParser){{node, text->lexer.start, text->lexer.end, text->lexer.keywords, arena}, text, node};
}

SCAN_INLINE const Keyword *find_word(const NodeParser *parser, const char *end) {
  const KeywordTable *table = &parser->text->metadata_words;
  return &table->slots[keywords_find(table, parser->lexer.at, (size_t)(end - parser->lexer.at))];
}

/* Takes the word that ends at `end`. `unknown` if the table lacks it. */
static uint32_t take_word(NodeParser *parser, const char *end, uint32_t unknown) {
  if (end == parser->lexer.at) lex_expected(&parser->lexer, "a metadata field or value");
  const Keyword *word = find_word(parser, end);
  lex_advance(&parser->lexer, end);
  return word->kind ? word->value : unknown;
}

static uint32_t parse_word(NodeParser *parser, uint32_t unknown) {
  return take_word(parser, scan_to(parser->lexer.at, lex_ends_name), unknown);
}

SCAN_INLINE MetadataField parse_field_name(NodeParser *parser) {
  const char *at = parser->lexer.at,
             *end = at + lowest_bit(host_gather_flags(scan_load(at) == ':') | BIT(SCAN_BYTES - 1));
  const Keyword *field = find_word(parser, end + 1);
  if (LIKELY(field->kind && LEX_MATCHES(end, ": ") && !lex_is(end[2], CHAR_GAP))) {
    parser->lexer.at = end + 2;
    return field->value;
  }
  end = lex_name_end(at);
  if (*end != ':') lex_expected(&parser->lexer, "a field, such as 'name:'");
  return take_word(parser, end + 1, FIELD_NONE);
}

void skip_metadata(Lexer *lexer) {
  (void)LEX_ACCEPT_WORD(lexer, "distinct");
  if (*lexer->at != '!') lex_expected(lexer, "metadata");
  char first = lexer->at[1];
  lex_skip_token(lexer);
  if (lex_is_digit(first) || first == '"') return;
  if (*lexer->at != '(' && *lexer->at != '{') lex_expected(lexer, "'{' or '('");
  lex_skip_group(lexer);
}

MetadataId parse_any_node(const TextModule *text, Lexer *lexer) {
  const char *start = lexer->at;
  if (*start != '!' || !lex_is_digit(start[1])) {
    skip_metadata(lexer);
    return (MetadataId)(start - lexer->start);
  }
  Name name = lex_name(lexer, start + 1);
  uint32_t position = names_find(&text->metadata, name);
  if (position == TABLE_ABSENT)
    lex_reject_at(lexer, start, "use of undefined metadata '!%.*s'", STRING_ARGS(name.text));
  return name.number < text->metadata.dense_limit ? text->source.first_dense_id + name.number : position;
}

/* Numbers and named constants, joined by bars. An unknown name counts as `unknown`. */
static uint64_t parse_bits(NodeParser *parser, uint32_t unknown) {
  Lexer *lexer = &parser->lexer;
  uint64_t bits = 0;
  do {
    bool is_number =
        lex_is_digit(*lexer->at) || *lexer->at == '-' || LEX_MATCHES(lexer->at, "u0x") || LEX_MATCHES(lexer->at, "s0x");
    bits |= is_number ? parse_number(lexer, parser->text->reader.types.i64).word : parse_word(parser, unknown);
  } while (lex_accept(lexer, '|'));
  return bits;
}

static bool at_typed_constant(const Lexer *lexer) {
  char first = *lexer->at;
  return first == '%' || first == '<' || first == '[' || first == '{' || (first == 'i' && lex_is_digit(lexer->at[1])) ||
         (first >= 'a' && lex_peek_keyword(lexer)->kind == KEYWORD_TYPE);
}

static OUT_OF_LINE const IrConstant *parse_node_constant(NodeParser *outer, bool must_be_static) {
  Reader reader = outer->text->reader;
  reader.arena = outer->lexer.arena;
  reader.position = (SourcePosition)(outer->node - outer->lexer.start);
  Parser parser = parser_create(outer->text, &reader, lex_position(&outer->lexer));
  const IrConstant *constant = parse_typed_constant(&parser);
  outer->lexer.at = parser.lexer.at;
  return must_be_static ? expression_require_static(&reader, constant) : constant;
}

static void parse_any_value(NodeParser *parser, MetadataValue *value, uint32_t unknown) {
  Lexer *lexer = &parser->lexer;
  if (*lexer->at == '"' || LEX_MATCHES(lexer->at, "!\"")) {
    lexer->at += *lexer->at == '!';
    *value = (MetadataValue){.kind = VALUE_STRING, .string = lex_string(lexer)};
  } else if (lex_at_node(lexer)) {
    *value = (MetadataValue){.kind = VALUE_NODE, .node = parse_any_node(parser->text, lexer)};
  } else if (LEX_ACCEPT_WORD(lexer, "null")) {
    *value = (MetadataValue){0};
  } else if (at_typed_constant(lexer)) {
    *value = metadata_of_constant(parse_node_constant(parser, false));
  } else {
    *value = (MetadataValue){.kind = VALUE_NUMBER, .number = parse_bits(parser, unknown)};
  }
}

SCAN_INLINE void parse_value(NodeParser *parser, MetadataValue *value, uint32_t unknown) {
  Lexer *lexer = &parser->lexer;
  const char *at = lexer->at;
  if (*at == '!' && lex_is_digit(at[1])) {
    *value = (MetadataValue){.kind = VALUE_NODE, .node = parse_node_in(parser->text, lexer)};
    return;
  }
  if (lex_is_digit(*at)) {
    uint32_t number;
    const char *end = lex_short_number(at, &number);
    if (*end == ',' || *end == ')') {
      lexer->at = end;
      *value = (MetadataValue){.kind = VALUE_NUMBER, .number = number};
      return;
    }
  }
  parse_any_value(parser, value, unknown);
}

/* Takes the comma before another item, or else stops at the bracket that ends them. */
SCAN_INLINE bool has_more(Lexer *lexer, char close) {
  if (*lexer->at == close) return false;
  if (*lexer->at != ',') lex_expected_char(lexer, close);
  lex_take_comma(lexer);
  return true;
}

static void parse_fields(NodeParser *parser, Metadata *node) {
  do {
    MetadataField field = parse_field_name(parser);
    parse_value(parser, metadata_next_item(node, parser->lexer.arena), 0); /* An unknown flag can be ignored. */
    metadata_keep_field(node, field);
  } while (has_more(&parser->lexer, ')'));
}

static void parse_items(NodeParser *parser, Metadata *node, char close) {
  do {
    parse_value(parser, metadata_next_item(node, parser->lexer.arena), UINT32_MAX); /* It must spoil an expression. */
    const MetadataValue *item = &node->items.items[node->items.count++];
    if (item->kind == VALUE_NODE) __builtin_prefetch(text_of_node(parser->text, item->node)); /* It is wanted next. */
  } while (has_more(&parser->lexer, close));
}

/* Takes all before a node's first item. */
SCAN_INLINE MetadataKind parse_kind(NodeParser *parser) {
  Lexer *lexer = &parser->lexer;
  if (*lexer->at != '!') (void)LEX_ACCEPT_WORD(lexer, "distinct");
  lex_expect(lexer, '!');
  if (lex_accept(lexer, '{')) return METADATA_TUPLE;
  if (!LEX_MATCHES(lexer->at, "DI") || LEX_MATCHES(lexer->at + 2, "Flag") || LEX_MATCHES(lexer->at + 2, "SPFlag"))
    return METADATA_OTHER;
  MetadataKind kind = parse_word(parser, METADATA_OTHER);
  lex_expect(lexer, '(');
  return kind;
}

MetadataKind text_load_kind(const IrModule *module, MetadataId id, Arena *arena) {
  NodeParser parser = node_parser_create(module, id, arena);
  return parse_kind(&parser);
}

void text_load_node(const IrModule *module, MetadataId id, Arena *arena, Metadata *node) {
  NodeParser parser = node_parser_create(module, id, arena);
  node->kind = parse_kind(&parser);
  char close = node->kind == METADATA_TUPLE ? '}' : ')';
  if (node->kind == METADATA_OTHER || *parser.lexer.at == close) return;
  if (node->kind == METADATA_TUPLE || node->kind == METADATA_EXPRESSION)
    parse_items(&parser, node, close);
  else
    parse_fields(&parser, node);
}

/* Copies the tokens, so that fields which belay knows nothing of survive. Only what names something is parsed. */
void text_print_node(const IrModule *module, MetadataId id, Buffer *out) {
  NodeParser parser = node_parser_create(module, id, out->arena);
  Lexer *lexer = &parser.lexer;
  uint32_t depth = 0;
  for (bool is_whole = false; !is_whole;) {
    const char *at = lexer->at;
    if (*at == '!' && lex_is_digit(at[1])) {
      buffer_printf(out, "!%u", parse_any_node(parser.text, lexer));
    } else if (*at == '"') {
      ir_print_quoted(out, lex_string(lexer));
    } else if (*at == '!' && *lex_skip_gap(lexer, at + 1) == '{') {
      lex_advance(lexer, lex_skip_gap(lexer, at + 1) + 1);
      buffer_print(out, "!{");
      depth++;
    } else if (at_typed_constant(lexer)) {
      ir_print_typed_constant(out, parse_node_constant(&parser, true));
    } else {
      bool is_word = lex_is(*at, CHAR_NAME), closes = *at == ')' || *at == '}';
      if (!is_word && (!*at || !strchr(depth ? "!(),:|}" : "!(", *at))) lex_expected(lexer, "metadata");
      char last = is_word && out->size ? (char)out->bytes[out->size - 1] : 0;
      if (lex_is_digit(*at) && (last == '!' || lex_is_digit(last)))
        lex_expected(lexer, "metadata"); /* It would join an id. */
      const char *end = is_word ? lex_name_end(at) : at + 1;
      buffer_put(out, at, (size_t)(end - at));
      lex_advance(lexer, end);
      if (*at == ',' || *at == ':' || *at == '|' || (is_word && !strchr("(),:}", *lexer->at))) buffer_put8(out, ' ');
      depth += (*at == '(') - closes;
      is_whole = closes && !depth;
    }
  }
}
