/* The metadata that bodies and globals name: attachments, operands and debug records. */
#include "read/text/body/operands.h"

void attachments_prepare(TextModule *text) {
  text->attachment_kinds.expected_count = 2 * IR_MD_OPERAND;
  for (IrAttachmentKind kind = IR_MD_OTHER + 1; kind < IR_MD_OPERAND; kind++)
    names_add_word(&text->attachment_kinds, text->reader.arena, ir_attachment_name(&(IrAttachment){.kind = kind}),
                   kind);
}

static MetadataId parse_node(Parser *parser) { return parse_node_in(parser->text, &parser->lexer); }

/* Takes a kind and its node. */
SCAN_INLINE IrAttachment parse_attachment(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *at = lexer->at;
  if (*at != '!' || lex_is_digit(at[1])) lex_expected(lexer, "metadata, such as '!dbg !1'");
  const char *end = scan_to(at + 1, lex_ends_name);
  String name = {at + 1, (size_t)(end - at - 1)};
  if (LIKELY(LEX_MATCHES(end, " !")))
    lexer->at = end + 1;
  else
    name = lex_metadata_name(lexer, at + 1);
  uint32_t kind = names_find_text(&parser->text->attachment_kinds, name.bytes, name.length);
  return (IrAttachment){kind == TABLE_ABSENT ? IR_MD_OTHER : kind, parse_node(parser), name};
}

/* The place of a node among the body's locations. */
static inline uint32_t add_location(Parser *parser, MetadataId node) {
  if (!parser->body->function->debug) return 0;
  if (node != parser->last_location) {
    __builtin_prefetch(text_of_node(parser->text, node)); /* It is far from here, and in no cache. */
    body_add_location(parser->body, (DebugLocation){.scope = node});
  }
  parser->last_location = node;
  return parser->body->function->debug->locations.count;
}

static void attach_location(Parser *parser, IrInst *inst, MetadataId node) {
  uint32_t location = add_location(parser, node);
  if (inst)
    inst->debug_location = location;
  else if (parser->is_record_open)
    VEC_LAST(&parser->body->function->debug->records).location = location;
}

void parse_attachments(Parser *parser, IrInst *inst) {
  Lexer *lexer = &parser->lexer;
  bool keeps_hints = parser->reader->detail != IR_DETAIL_CODE;
  while (*lexer->at == ',') {
    IrAttachment attachment;
    bool is_location = LEX_MATCHES(lexer->at, ", !dbg !");
    if (is_location || (LEX_MATCHES(lexer->at, ", !tbaa ") && lexer->at[8] == '!')) { /* As most are. */
      lexer->at += is_location ? 7 : 8;
      attachment = (IrAttachment){is_location ? IR_MD_DBG : IR_MD_TBAA, .node = parse_node(parser)};
    } else {
      lex_take_comma(lexer);
      attachment = parse_attachment(parser);
    }
    if (attachment.kind == IR_MD_DBG)
      attach_location(parser, inst, attachment.node);
    else if (inst && (keeps_hints || !ir_is_hint_kind(attachment.kind)))
      body_attach(parser->body, inst, attachment);
  }
  if (inst) body_end_attachments(parser->body, inst);
}

void parse_global_attachment(Parser *parser, IrGlobal *global) {
  reader_attach_to_global(parser->reader, global, parse_attachment(parser));
}

/* A value that metadata wraps. It is no use of the value. To a pass, one that is yet to be defined is unknown. */
static DebugOperand parse_wrapped_value(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  if (lex_at_node(lexer)) {
    parse_node(parser);
    return (DebugOperand){0};
  }
  const IrType *type = parse_type(parser);
  if (*lexer->at != '%') return body_debug_constant(parser->body, parse_constant(parser, type));
  if (UNLIKELY(parser->reader->detail == IR_DETAIL_VERBATIM)) return (DebugOperand){.value = parse_local(parser, type)};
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
  } else if (lex_at_node(lexer)) {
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

SCAN_INLINE void begin_record_operand(Parser *parser, char separator, bool is_call) {
  separator == ',' ? lex_take_comma(&parser->lexer) : lex_expect(&parser->lexer, separator);
  if (is_call) LEX_EXPECT_WORD(&parser->lexer, "metadata");
}

/* Returns whether they were a list. */
static inline bool parse_record_values(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  if (*lexer->at != '!' || !LEX_ACCEPT_WORD(lexer, "!DIArgList")) {
    body_add_debug_operand(parser->body, parse_wrapped_value(parser));
    return false;
  }
  lex_expect(lexer, '(');
  if (*lexer->at != ')') do
      body_add_debug_operand(parser->body, parse_wrapped_value(parser));
    while (lex_accept(lexer, ','));
  lex_expect(lexer, ')');
  return true;
}

/* Expressions are written in place. Those of a body that are spelled alike are one node, as they are in bitcode. */
static MetadataId parse_expression(Parser *parser) {
  static const char empty[] = "!DIExpression()";
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  if (LEX_MATCHES(start, empty)) {
    lex_advance(lexer, start + sizeof empty - 1);
    return 0;
  }
  MetadataId node = parse_any_node(parser->text, lexer);
  uint32_t *first = names_enter_text(&parser->expressions, lexer->arena, start, (size_t)(lexer->at - start));
  return *first = MIN(*first, node);
}

/* Takes the operands that records have in common with the intrinsics before them, and adds the record. */
SCAN_INLINE void parse_record_operands(Parser *parser, DebugRecordKind kind, bool is_call) {
  Lexer *lexer = &parser->lexer;
  DebugRecord record = {.kind = (uint8_t)kind, .before = parser->body->function->insts.count};
  begin_record_operand(parser, '(', is_call);
  if (kind == DEBUG_LABEL) {
    record.variable = parse_node(parser);
    body_add_record(parser->body, record);
    return;
  }
  record.is_list = parse_record_values(parser);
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
  if (kind != DEBUG_ASSIGN) return;
  begin_record_operand(parser, ',', is_call);
  MetadataId assignment = parse_node(parser);
  begin_record_operand(parser, ',', is_call);
  IrValue home = parse_wrapped_value(parser).value;
  begin_record_operand(parser, ',', is_call);
  body_house_last_record(parser->body, assignment, home, parse_expression(parser));
}

void parse_debug_call(Parser *parser, IrIntrinsic intrinsic) {
  parser->is_record_open = body_keeps_record(parser->body, body_record_kind(intrinsic));
  if (parser->is_record_open)
    parse_record_operands(parser, body_record_kind(intrinsic), true);
  else
    lex_expect(&parser->lexer, '(');
  skip_rest_of_list(&parser->lexer);
  parse_function_attributes(parser);
}

void parse_debug_record(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  DebugBody *debug = parser->body->function->debug;
  lexer->at++;
  DebugRecordKind kind = LEX_ACCEPT_WORD(lexer, "dbg_value")
                             ? DEBUG_VALUE
                             : lex_choose(lexer, debug_record_names, COUNT_OF(debug_record_names), "a debug record");
  if (!body_keeps_record(parser->body, kind)) {
    lex_expect(lexer, '(');
    skip_rest_of_list(lexer);
    return;
  }
  parse_record_operands(parser, kind, false);
  lex_take_comma(lexer);
  VEC_LAST(&debug->records).location = add_location(parser, parse_node(parser));
  lex_expect(lexer, ')');
}
