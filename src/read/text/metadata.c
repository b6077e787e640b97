/* The metadata that bodies and globals name: attachments, operands and debug records. */
#include "read/text/parser.h"

static String parse_kind(Lexer *lexer) {
  if (*lexer->at != '!' || lex_is_digit(lexer->at[1])) lex_expected(lexer, "metadata, such as '!dbg !1'");
  const char *start = lexer->at + 1, *end = lex_name_end(start);
  while (*end == '\\') end = lex_name_end(end + 1);
  lex_advance(lexer, end);
  return (String){start, (size_t)(end - start)};
}

/* Takes a node, and returns its place among the body's locations. */
static uint32_t parse_debug_location(Parser *parser) {
  MetadataId node = parse_node(parser);
  if (!parser->body->function->debug) return 0;
  if (node != parser->last_location)
    body_add_location(parser->body, text_load_location(parser->reader->module, node, parser->lexer.arena));
  parser->last_location = node;
  return parser->body->function->debug->locations.count;
}

void parse_attachments(Parser *parser, IrInst *inst) {
  Lexer *lexer = &parser->lexer;
  while (*lexer->at == ',') {
    if (LEX_MATCHES(lexer->at, ", !tbaa ") && lexer->at[8] == '!') { /* Most loads and stores have one. */
      lexer->at += 8;
      parse_node(parser);
      continue;
    }
    lex_expect(lexer, ',');
    if (LEX_ACCEPT_WORD(lexer, "!dbg")) {
      uint32_t location = parse_debug_location(parser);
      if (inst)
        inst->debug_location = location;
      else if (parser->is_record_open)
        VEC_LAST(&parser->body->function->debug->records).location = location;
      continue;
    }
    Attachment attachment = body_find_attachment(parse_kind(lexer));
    MetadataId node = parse_node(parser);
    if (inst && attachment) body_attach(parser->body, inst, attachment, node);
  }
}

void parse_global_attachment(Parser *parser, IrGlobal *global) {
  String kind = parse_kind(&parser->lexer);
  MetadataId node = parse_node(parser);
  if (string_equal(kind, STRING("dbg")) && !global->debug_node) global->debug_node = node;
  reader_attach_to_global(global, body_find_attachment(kind), node);
}

/* A value that metadata wraps. It is no use of the value, and one that is yet to be defined counts as unknown. */
static DebugOperand parse_wrapped_value(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  if (parser_at_node(parser)) {
    parse_node(parser);
    return (DebugOperand){0};
  }
  const IrType *type = parse_type(parser);
  if (*lexer->at != '%') return metadata_as_operand(parse_constant(parser, type));
  uint32_t number;
  const char *end = lex_short_number(lexer->at + 1, &number);
  const IndexVec *numbered = &parser->locals.numbered;
  bool is_quick = end != lexer->at + 1 && number < numbered->count && lex_advance_quickly(lexer, end);
  uint32_t local = is_quick ? numbered->items[number] : names_find(&parser->locals, lex_name(lexer, lexer->at + 1));
  return (DebugOperand){.value = local < LOCAL_BLOCK ? local : 0};
}

IrValue parse_metadata_operand(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  MetadataValue value = {0};
  if (LEX_MATCHES(lexer->at, "!\"")) {
    lexer->at++;
    value = (MetadataValue){.kind = VALUE_STRING, .string = lex_string(lexer)};
  } else if (parser_at_node(parser)) {
    value = (MetadataValue){.kind = VALUE_NODE, .node = parse_node(parser)};
  } else {
    parse_wrapped_value(parser);
  }
  return body_metadata(parser->body, value);
}

static void skip_rest_of_list(Lexer *lexer) {
  while (!lex_accept(lexer, ')')) {
    if (*lexer->at == '}') lex_expected_char(lexer, ')');
    *lexer->at == '(' || *lexer->at == '{' ? lex_skip_group(lexer) : lex_skip_token(lexer);
  }
}

static void begin_record_operand(Parser *parser, char separator, bool is_call) {
  lex_expect(&parser->lexer, separator);
  if (is_call) LEX_EXPECT_WORD(&parser->lexer, "metadata");
}

static void parse_record_values(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  if (!LEX_ACCEPT_WORD(lexer, "!DIArgList")) {
    body_add_debug_operand(parser->body, parse_wrapped_value(parser));
    return;
  }
  lex_expect(lexer, '(');
  if (*lexer->at != ')') do
      body_add_debug_operand(parser->body, parse_wrapped_value(parser));
    while (lex_accept(lexer, ','));
  lex_expect(lexer, ')');
}

static MetadataId parse_expression(Parser *parser) {
  static const char empty[] = "!DIExpression()";
  if (!LEX_MATCHES(parser->lexer.at, empty)) return parse_node(parser);
  lex_advance(&parser->lexer, parser->lexer.at + sizeof empty - 1);
  return 0;
}

/* Takes the operands that records have in common with the intrinsics before them, and adds the record. */
static void parse_record_operands(Parser *parser, IrIntrinsic intrinsic, bool is_call) {
  Lexer *lexer = &parser->lexer;
  DebugRecord record = {.is_declaration = intrinsic == IR_INTRINSIC_DBG_DECLARE,
                        .before = parser->body->function->insts.count};
  begin_record_operand(parser, '(', is_call);
  parse_record_values(parser);
  const char *comma = lexer->at;
  if (is_call && lex_accept(lexer, ',') && parser_at_common_type(parser))
    parse_typed_constant(parser); /* Until LLVM 6, an offset that was always 0. */
  else
    lexer->at = comma;
  begin_record_operand(parser, ',', is_call);
  record.variable = parse_node(parser);
  begin_record_operand(parser, ',', is_call);
  record.expression = parse_expression(parser);
  body_add_record(parser->body, record);
  if (intrinsic != IR_INTRINSIC_DBG_ASSIGN) return;
  begin_record_operand(parser, ',', is_call);
  parse_node(parser);
  begin_record_operand(parser, ',', is_call);
  IrValue home = parse_wrapped_value(parser).value;
  begin_record_operand(parser, ',', is_call);
  body_house_last_record(parser->body, home, parse_expression(parser));
}

void parse_debug_call(Parser *parser, IrIntrinsic intrinsic) {
  parser->is_record_open = parser->body->function->debug && intrinsic != IR_INTRINSIC_DBG_LABEL;
  if (parser->is_record_open)
    parse_record_operands(parser, intrinsic, true);
  else
    lex_expect(&parser->lexer, '(');
  skip_rest_of_list(&parser->lexer);
  parse_function_attributes(parser);
}

void parse_debug_record(Parser *parser) {
  static const char *const kinds[] = {"dbg_value", "dbg_declare", "dbg_assign", "dbg_declare_value", "dbg_label"};
  static const IrIntrinsic intrinsics[] = {IR_INTRINSIC_DBG_VALUE, IR_INTRINSIC_DBG_DECLARE, IR_INTRINSIC_DBG_ASSIGN,
                                           IR_INTRINSIC_DBG_VALUE, IR_INTRINSIC_DBG_LABEL};
  Lexer *lexer = &parser->lexer;
  DebugBody *debug = parser->body->function->debug;
  lexer->at++;
  IrIntrinsic intrinsic = LEX_ACCEPT_WORD(lexer, "dbg_value")
                              ? IR_INTRINSIC_DBG_VALUE
                              : intrinsics[lex_choose(lexer, kinds, COUNT_OF(kinds), "a debug record")];
  if (!debug || intrinsic == IR_INTRINSIC_DBG_LABEL) {
    lex_expect(lexer, '(');
    skip_rest_of_list(lexer);
    return;
  }
  parse_record_operands(parser, intrinsic, false);
  lex_expect(lexer, ',');
  VEC_LAST(&debug->records).location = parse_debug_location(parser);
  lex_expect(lexer, ')');
}
