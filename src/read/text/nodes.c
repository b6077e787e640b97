/* Metadata nodes. A node's id is the position of its text. */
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

void nodes_prepare(TextModule *text) {
  text->metadata_words.expected_count = 2 * COUNT_OF(words);
  for (size_t i = 0; i < COUNT_OF(words); i++)
    names_add_word(&text->metadata_words, text->reader.arena, string_of(words[i].spelling), words[i].value);
}

/* Takes the word that ends at `end`. `unknown` if the table lacks it. */
static inline uint32_t take_word(Parser *parser, const char *end, uint32_t unknown) {
  const char *at = parser->lexer.at;
  if (end == at) lex_expected(&parser->lexer, "a metadata field or value");
  uint32_t value = names_find_text(&parser->text->metadata_words, at, (size_t)(end - at));
  lex_advance(&parser->lexer, end);
  return value == TABLE_ABSENT ? unknown : value;
}

static uint32_t parse_word(Parser *parser, uint32_t unknown) {
  return take_word(parser, lex_name_end(parser->lexer.at), unknown);
}

static inline Matches ends_field_name(const char *at) { return ~scan_within(scan_load(at), 'A', 'z'); }

static MetadataField parse_field_name(Parser *parser) {
  const char *at = parser->lexer.at, *end = scan_to(at, ends_field_name);
  if (*end == ':') {
    uint32_t field = names_find_text(&parser->text->metadata_words, at, (size_t)(end + 1 - at));
    if (field != TABLE_ABSENT) {
      lex_advance(&parser->lexer, end + 1);
      return field;
    }
  }
  end = lex_name_end(at);
  if (*end != ':') lex_expected(&parser->lexer, "a field, such as 'name:'");
  return take_word(parser, end + 1, FIELD_NONE);
}

void skip_metadata(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  (void)LEX_ACCEPT_WORD(lexer, "distinct");
  if (*lexer->at != '!') lex_expected(lexer, "metadata");
  char first = lexer->at[1];
  lex_skip_token(lexer);
  if (lex_is_digit(first) || first == '"') return;
  if (*lexer->at != '(' && *lexer->at != '{') lex_expected(lexer, "'{' or '('");
  lex_skip_group(lexer);
}

static OUT_OF_LINE MetadataId parse_any_node(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  if (*start != '!' || !lex_is_digit(start[1])) {
    skip_metadata(parser);
    return (MetadataId)(start - lexer->start);
  }
  Name name = lex_name(lexer, start + 1);
  uint32_t position = names_find(&parser->text->metadata, name);
  if (position == TABLE_ABSENT)
    lex_reject_at(lexer, start, "use of undefined metadata '!%.*s'", STRING_ARGS(name.text));
  return position;
}

MetadataId parse_node(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  const IndexVec *nodes = &parser->text->metadata.numbered;
  uint32_t number;
  const char *end = lex_short_number(start + 1, &number);
  if (*start != '!' || end == start + 1 || number >= nodes->count || nodes->items[number] == TABLE_ABSENT)
    return parse_any_node(parser);
  return lex_advance_quickly(lexer, end) || lex_advance_to_block(lexer, end) ? nodes->items[number]
                                                                             : parse_any_node(parser);
}

bool parser_at_node(const Parser *parser) {
  return *parser->lexer.at == '!' || LEX_AT_WORD(&parser->lexer, "distinct");
}

/* Numbers and named constants, joined by bars. An unknown name counts as `unknown`. */
static uint64_t parse_bits(Parser *parser, uint32_t unknown) {
  Lexer *lexer = &parser->lexer;
  uint64_t bits = 0;
  do {
    bool is_number =
        lex_is_digit(*lexer->at) || *lexer->at == '-' || LEX_MATCHES(lexer->at, "u0x") || LEX_MATCHES(lexer->at, "s0x");
    bits |= is_number ? parse_number(parser, parser->reader->types.i64).word : parse_word(parser, unknown);
  } while (lex_accept(lexer, '|'));
  return bits;
}

static bool at_typed_constant(const Parser *parser) {
  char first = *parser->lexer.at;
  return first == '%' || first == '<' || first == '[' || first == '{' || parser_at_common_type(parser) ||
         (first >= 'a' && lex_peek_keyword(&parser->lexer)->kind == KEYWORD_TYPE);
}

static MetadataValue parse_value(Parser *parser, uint32_t unknown) {
  Lexer *lexer = &parser->lexer;
  const char *at = lexer->at;
  if (lex_is_digit(*at)) {
    uint32_t number;
    const char *end = lex_short_number(at, &number);
    if (*end == ',' || *end == ')') {
      lexer->at = end;
      return (MetadataValue){.kind = VALUE_NUMBER, .number = number};
    }
  }
  if (*at == '!' && lex_is_digit(at[1])) return (MetadataValue){.kind = VALUE_NODE, .node = parse_node(parser)};
  if (*at == '"' || LEX_MATCHES(at, "!\"")) {
    lexer->at += *at == '!';
    return (MetadataValue){.kind = VALUE_STRING, .string = lex_string(lexer)};
  }
  if (parser_at_node(parser)) return (MetadataValue){.kind = VALUE_NODE, .node = parse_node(parser)};
  if (LEX_ACCEPT_WORD(lexer, "null")) return (MetadataValue){0};
  if (at_typed_constant(parser)) return metadata_of_constant(parse_typed_constant(parser));
  return (MetadataValue){.kind = VALUE_NUMBER, .number = parse_bits(parser, unknown)};
}

static void parse_items(Parser *parser, Metadata *node, char close) {
  Lexer *lexer = &parser->lexer;
  bool has_fields = node->kind != METADATA_TUPLE && node->kind != METADATA_EXPRESSION;
  if (*lexer->at != close) do {
      MetadataField field = has_fields ? parse_field_name(parser) : FIELD_NONE;
      /* An unknown flag can be ignored, but an unknown operation must spoil its expression. */
      MetadataValue value = parse_value(parser, has_fields ? 0 : UINT32_MAX);
      if (has_fields)
        metadata_set(node, lexer->arena, field, value);
      else
        VEC_PUSH(lexer->arena, &node->items, value);
    } while (lex_accept(lexer, ','));
  lex_expect(lexer, close);
}

/* `reader` is room for the parser's own. */
static Parser parser_at(const IrModule *module, MetadataId id, Arena *arena, Reader *reader) {
  TextModule *text = module->loader;
  *reader = text->reader;
  reader->arena = arena;
  reader->position = id;
  return parser_create(text, reader, id);
}

void text_load_node(const IrModule *module, MetadataId id, Arena *arena, Metadata *node) {
  Reader reader;
  Parser parser = parser_at(module, id, arena, &reader);
  Lexer *lexer = &parser.lexer;
  (void)LEX_ACCEPT_WORD(lexer, "distinct");
  lex_expect(lexer, '!');
  if (lex_accept(lexer, '{')) {
    node->kind = METADATA_TUPLE;
    parse_items(&parser, node, '}');
  } else if (LEX_MATCHES(lexer->at, "DI") && !LEX_MATCHES(lexer->at + 2, "Flag") &&
             !LEX_MATCHES(lexer->at + 2, "SPFlag")) {
    node->kind = parse_word(&parser, METADATA_OTHER);
    lex_expect(lexer, '(');
    if (node->kind != METADATA_OTHER) parse_items(&parser, node, ')');
  }
}

/* Copies the tokens, so that fields which belay knows nothing of survive. Only what names something is parsed. */
void text_print_node(const IrModule *module, MetadataId id, Buffer *out) {
  Reader reader;
  Parser parser = parser_at(module, id, out->arena, &reader);
  Lexer *lexer = &parser.lexer;
  uint32_t depth = 0;
  for (bool is_whole = false; !is_whole;) {
    const char *at = lexer->at;
    if (*at == '!' && lex_is_digit(at[1])) {
      buffer_printf(out, "!%u", parse_node(&parser));
    } else if (*at == '"') {
      ir_print_quoted(out, lex_string(lexer));
    } else if (*at == '!' && *lex_skip_gap(lexer, at + 1) == '{') {
      lex_advance(lexer, lex_skip_gap(lexer, at + 1) + 1);
      buffer_print(out, "!{");
      depth++;
    } else if (at_typed_constant(&parser)) {
      ir_print_typed_constant(out, expression_require_static(&reader, parse_typed_constant(&parser)));
    } else {
      bool is_word = lex_is(*at, CHAR_NAME), closes = *at == ')' || *at == '}';
      if (!is_word && (!*at || !strchr(depth ? "!(),:|}" : "!(", *at))) lex_expected(lexer, "metadata");
      const char *end = is_word ? lex_name_end(at) : at + 1;
      buffer_put(out, at, (size_t)(end - at));
      lex_advance(lexer, end);
      if (*at == ',' || *at == ':' || *at == '|' || (is_word && !strchr("(),:}", *lexer->at))) buffer_put8(out, ' ');
      depth += (*at == '(') - closes;
      is_whole = closes && !depth;
    }
  }
}

/* Takes `label` and the number after it, if they are at `*at`. */
static inline bool take_field(const char **at, const char *label, size_t length, uint32_t *number) {
  if (memcmp(*at, label, length) != 0 || !lex_is_digit((*at)[length])) return false;
  *at = lex_short_number(*at + length, number);
  return true;
}
#define TAKE_FIELD(at, label, number) take_field(at, label, sizeof(label) - 1, number)

/* There is a location for nearly every instruction, so the form that LLVM prints is matched whole. */
DebugLocation text_load_location(const IrModule *module, MetadataId id, Arena *arena) {
  const IndexVec *nodes = &((const TextModule *)module->loader)->metadata.numbered;
  const char *at = module->source.bytes + id;
  if (LEX_MATCHES(at, "distinct ")) at += sizeof "distinct";
  uint32_t line = 0, column = 0, scope = NOT_NUMBERED, site = NOT_NUMBERED;
  if (TAKE_FIELD(&at, "!DILocation(line: ", &line)) {
    TAKE_FIELD(&at, ", column: ", &column);
    TAKE_FIELD(&at, ", scope: !", &scope);
    bool is_inlined = TAKE_FIELD(&at, ", inlinedAt: !", &site);
    uint32_t group, rank = 0, marks = 0;
    if (TAKE_FIELD(&at, ", atomGroup: ", &group)) {
      TAKE_FIELD(&at, ", atomRank: ", &rank);
      marks = debug_marks(false, rank, group);
    }
    if (*at == ')' && scope < nodes->count && (!is_inlined || site < nodes->count)) {
      DebugLocation location = {line, column, nodes->items[scope], is_inlined ? nodes->items[site] : 0, marks};
      if (location.scope != TABLE_ABSENT && location.inlined_at != TABLE_ABSENT) return location;
    }
  }
  Metadata node = metadata_load(module, id, arena);
  if (node.kind != METADATA_LOCATION) return (DebugLocation){0};
  return (DebugLocation){(uint32_t)metadata_number(&node, FIELD_LINE), (uint32_t)metadata_number(&node, FIELD_COLUMN),
                         metadata_node(&node, FIELD_SCOPE), metadata_node(&node, FIELD_INLINED_AT),
                         debug_marks(metadata_number(&node, FIELD_IS_IMPLICIT_CODE),
                                     metadata_number(&node, FIELD_ATOM_RANK),
                                     metadata_number(&node, FIELD_ATOM_GROUP))};
}
