/* Metadata. Nodes are parsed only when something needs them. */
#include "read/text/parser.h"

/* A node, a reference to one, or a string. */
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

/* Takes a node or a reference to one, and returns where the node is. */
static SourcePosition parse_node(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  if (*start != '!' || !lex_is_digit(start[1])) {
    skip_metadata(parser);
    return (SourcePosition)(start - lexer->start);
  }
  Name name = lex_name(lexer, start + 1);
  uint32_t position = names_find(&parser->text->metadata, name);
  if (position == TABLE_ABSENT)
    lex_reject_at(lexer, start, "use of undefined metadata '!%.*s'", STRING_ARGS(name.text));
  return position;
}

/* Moves into the node at `position`, if it is a tuple. */
static bool enter_tuple(Lexer *lexer, SourcePosition position) {
  lexer->at = lexer->start + position;
  (void)LEX_ACCEPT_WORD(lexer, "distinct");
  return lex_accept(lexer, '!') && lex_accept(lexer, '{');
}

static bool accept_string(Lexer *lexer, String *string) {
  if (!LEX_MATCHES(lexer->at, "!\"")) return false;
  lexer->at++;
  *string = lex_string(lexer);
  return true;
}

static bool accept_integer(Parser *parser, uint64_t *number) {
  if (*parser->lexer.at != 'i') return false;
  const IrType *type = parse_type(parser);
  IrConstant constant = parse_number(parser, type);
  *number = ir_constant_word(&constant, 0);
  return true;
}

static void parse_weights(Parser *parser, IrInst *inst, SourcePosition node) {
  Lexer *lexer = &parser->lexer;
  const char *resume = lexer->at;
  String tag;
  IndexVec weights = {0};
  if (enter_tuple(lexer, node) && accept_string(lexer, &tag) && string_equal(tag, STRING("branch_weights"))) {
    for (uint64_t weight; lex_accept(lexer, ',');)
      if (!accept_string(lexer, &tag) && accept_integer(parser, &weight))
        VEC_PUSH(lexer->arena, &weights, (uint32_t)MIN(weight, UINT32_MAX));
    body_set_weights(parser->body, inst, weights.items, weights.count);
  }
  lexer->at = resume;
}

static String parse_kind(Lexer *lexer) {
  if (*lexer->at != '!' || lex_is_digit(lexer->at[1])) lex_expected(lexer, "metadata, such as '!dbg !1'");
  const char *start = lexer->at + 1, *end = lex_name_end(start);
  while (*end == '\\') end = lex_name_end(end + 1);
  lex_advance(lexer, end);
  return (String){start, (size_t)(end - start)};
}

static void parse_attachment(Parser *parser, IrInst *inst) {
  String kind = parse_kind(&parser->lexer);
  SourcePosition node = parse_node(parser);
  if (!inst) return;
  if (string_equal(kind, STRING("prof")))
    parse_weights(parser, inst, node);
  else if (string_equal(kind, STRING("unpredictable")))
    inst->flags |= IR_UNPREDICTABLE;
  else if (string_equal(kind, STRING("is_base_value")))
    inst->flags |= IR_IS_BASE;
  else if (string_equal(kind, STRING("belay.rooted")) && inst->op == IR_ALLOCA)
    inst->flags |= IR_ROOTED;
}

/* Passes over an attachment that most loads and stores have. */
static bool skip_tbaa(Parser *parser) {
  const char *at = parser->lexer.at;
  if (!LEX_MATCHES(at, ", !tbaa ") || at[8] != '!') return false;
  uint32_t number;
  const char *end = lex_short_number(at + 9, &number);
  const IndexVec *nodes = &parser->text->metadata.numbered;
  return end > at + 9 && number < nodes->count && nodes->items[number] != TABLE_ABSENT &&
         lex_advance_quickly(&parser->lexer, end);
}

void parse_attachments(Parser *parser, IrInst *inst) {
  while (*parser->lexer.at == ',') {
    if (skip_tbaa(parser)) continue;
    lex_expect(&parser->lexer, ',');
    parse_attachment(parser, inst);
  }
}

void parse_global_attachment(Parser *parser, IrGlobal *global) {
  (void)global;
  parse_kind(&parser->lexer);
  parse_node(parser);
}

IrValue parse_metadata_operand(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  String *text = ARENA_NEW(lexer->arena, String);
  if (*lexer->at != '!' && !LEX_AT_WORD(lexer, "distinct")) {
    const IrType *type = parse_type(parser);
    if (type->kind == IR_TYPE_METADATA) lex_expected(lexer, "a value");
    parse_operand(parser, type);
    return body_metadata(parser->body, NULL);
  }
  if (accept_string(lexer, text)) return body_metadata(parser->body, text);
  SourcePosition node = parse_node(parser); /* A register is named by a node that holds a string. */
  const char *resume = lexer->at;
  bool has_text = enter_tuple(lexer, node) && accept_string(lexer, text);
  lexer->at = resume;
  return body_metadata(parser->body, has_text ? text : NULL);
}

void parse_debug_call(Parser *parser, IrIntrinsic intrinsic) {
  (void)intrinsic;
  if (*parser->lexer.at != '(') lex_expected_char(&parser->lexer, '(');
  lex_skip_group(&parser->lexer);
  parse_function_attributes(parser);
}

void parse_debug_record(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  if (!LEX_MATCHES(lexer->at, "#dbg_")) lex_expected(lexer, "an instruction");
  lex_advance(lexer, lex_name_end(lexer->at + 1));
  if (*lexer->at != '(') lex_expected_char(lexer, '(');
  lex_skip_group(lexer);
}

void parse_module_flags(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  if (!enter_tuple(lexer, parser->text->module_flags) || *lexer->at == '}') return;
  do {
    SourcePosition flag = parse_node(parser);
    const char *resume = lexer->at;
    uint64_t number;
    String key;
    if (enter_tuple(lexer, flag) && accept_integer(parser, &number) && lex_accept(lexer, ',') &&
        accept_string(lexer, &key) && lex_accept(lexer, ',') && accept_integer(parser, &number) &&
        string_equal(key, STRING("PIE Level")))
      parser->reader->module->is_pie = number != 0;
    lexer->at = resume;
  } while (lex_accept(lexer, ','));
}
