/* A function's body: its parameters, blocks and statements. */
#include "read/text/body/operands.h"

/* A guess that is a little high, for clang's output. */
enum { BYTES_PER_VALUE = 40 };

/* Finds the name at `at`, after any sigil, of something that is being defined. */
SCAN_INLINE Local enter_definition(Parser *parser, const char *at, const char *name) {
  Local local = locals_enter(parser, name);
  if (local.number == NOT_NUMBERED) return local;
  if (local.number < parser->next_number)
    lex_reject_at(&parser->lexer, at, "this must be numbered %%%u or higher", parser->next_number);
  parser->next_number = local.number + 1;
  return local;
}

/* The name of a value or block that is written without one. */
static Name next_name(Parser *parser) {
  if (parser->next_number == NOT_NUMBERED) lex_reject(&parser->lexer, "no number is left for this value");
  Buffer digits = {.arena = parser->lexer.arena};
  if (parser->next_number >= parser->locals.dense_limit || parser->body->function->global->block_address_count)
    buffer_printf(&digits, "%u", parser->next_number);
  return (Name){buffer_string(&digits), parser->next_number++};
}

static uint32_t *enter_nameless(Parser *parser) {
  return names_enter(&parser->locals, parser->lexer.arena, next_name(parser));
}

/* Keeps the name that starts at `at`, unless it is only a number. */
static void keep_name(Parser *parser, IrStringList *list, uint32_t index, const char *at) {
  Lexer lexer = parser->lexer;
  Name name = lex_name(&lexer, at);
  if (name.number == NOT_NUMBERED) body_name(parser->body, list, index, name.text);
}

/* An instruction's position is that of its name, so the search for them can wait until they are known to be wanted. */
static void keep_result_names(Parser *parser) {
  const IrFunction *function = parser->body->function;
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->block != IR_NO_BLOCK && parser->lexer.start[inst->position] == '%')
      keep_name(parser, &parser->body->names->values, value, parser->lexer.start + inst->position + 1);
  }
}

static void parse_parameters(Parser *parser, uint32_t count) {
  Lexer *lexer = &parser->lexer;
  for (uint32_t i = 0; i < count; i++) {
    lex_advance(lexer, lexer->at + 1);
    parse_argument_phrase(parser);
    const char *at = lexer->at;
    Local local = *at == '%' ? enter_definition(parser, at, at + 1) : (Local){enter_nameless(parser), at, 0};
    lex_advance(lexer, local.end);
    locals_define(parser, local.slot, i + 1, at);
    if (parser->body->names && *at == '%') keep_name(parser, &parser->body->names->values, i + 1, at + 1);
  }
}

/* Returns whether a blockaddress names the block. */
static bool begin_block(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  Body *body = parser->body;
  const char *at = lexer->at;
  bool has_label = lex_is_digit(*at) || lex_at_label(lexer);
  Name name = has_label ? (Name){0} : next_name(parser);
  body_begin_block(body);
  Local label =
      has_label ? enter_definition(parser, at, at) : (Local){names_enter(&parser->locals, lexer->arena, name), at, 0};
  locals_define(parser, label.slot, body->block | LOCAL_BLOCK, at);
  if (has_label) {
    lex_advance(lexer, label.end);
    lex_expect(lexer, ':');
  }
  if (UNLIKELY(body->names) && has_label) keep_name(parser, &body->names->blocks, body->block, at);
  const IrGlobal *global = body->function->global;
  if (!global->block_address_count) return false;
  Lexer again = *lexer;
  if (has_label) name = lex_name(&again, at);
  uint32_t id = names_find(&((const TextBody *)global->body)->addressed_blocks, name);
  if (id != TABLE_ABSENT) ir_block(body->function, body->block)->address_id = id;
  return id != TABLE_ABSENT;
}

static inline IrInst *parse_instruction(Parser *parser) {
  const Phrase *opening = parse_opening(parser);
  return opening->parse_rest(parser, opening);
}

static OUT_OF_LINE uint32_t *enter_again(Parser *parser, const char *name) {
  Lexer lexer = parser->lexer;
  return names_enter(&parser->locals, lexer.arena, lex_name(&lexer, name));
}

static inline IrInst *parse_named_instruction(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *at = lexer->at;
  Local result = enter_definition(parser, at, at + 1);
  if (LIKELY(LEX_MATCHES(result.end, " =") && result.end[2] == ' ' && !lex_is(result.end[3], CHAR_GAP))) {
    lexer->at = result.end + 3;
  } else {
    lex_advance(lexer, result.end);
    lex_expect(lexer, '=');
  }
  uint32_t moves = parser->locals.moves;
  IrInst *inst = parse_instruction(parser);
  if (!inst || inst->type->kind == IR_TYPE_VOID) lex_reject_at(lexer, at, "this instruction has no result to name");
  if (UNLIKELY(parser->locals.moves != moves)) result.slot = enter_again(parser, at + 1);
  locals_define(parser, result.slot, parser->body->last, at);
  return inst;
}

static void parse_instructions(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  for (;;) {
    const char *at = lexer->at;
    parser_locate(parser, at);
    IrInst *inst;
    if (*at == '%') {
      inst = parse_named_instruction(parser);
    } else if (*at == '#') {
      parse_debug_record(parser);
      continue;
    } else {
      inst = parse_instruction(parser);
      if (inst && inst->type->kind != IR_TYPE_VOID)
        locals_define(parser, enter_nameless(parser), parser->body->last, at);
    }
    if (*lexer->at == ',') parse_attachments(parser, inst);
    if (inst && ir_is_terminator(inst->op)) return;
  }
}

static void skip_use_list_orders(Lexer *lexer) {
  while (LEX_AT_WORD(lexer, "uselistorder")) {
    while (*lexer->at != ',') strchr("([{<", *lexer->at) ? lex_skip_group(lexer) : lex_skip_token(lexer);
    lex_expect(lexer, ',');
    if (*lexer->at != '{') lex_expected_char(lexer, '{');
    lex_skip_group(lexer);
  }
}

static IrFunction *parse_body(TextModule *text, const IrGlobal *global, Arena *arena, SourcePosition *end) {
  const TextBody *source = global->body;
  uint32_t length = source->close - source->parameters, parameter_count = (uint32_t)global->signature.type->count;
  SourcePosition context = arena->trap->context;
  Body body;
  body_begin(&body, &text->reader, global, arena, length / BYTES_PER_VALUE + 4);
  Parser parser = parser_create(text, &body.reader, source->parameters);
  Lexer *lexer = &parser.lexer;
  parser.body = &body;
  parser.locals.dense_limit = length;
  parser.locals.expected_count = length / BYTES_PER_VALUE;
  VEC_START(arena, &parser.type_stack, 16);
  VEC_START(arena, &parser.attribute_stack, 16);
  parse_parameters(&parser, parameter_count);

  uint32_t addressed = 0;
  lex_advance(lexer, lexer->start + source->open + 1);
  if (*lexer->at == '}') lex_reject(lexer, "a function's body needs at least one block");
  do {
    addressed += begin_block(&parser);
    parse_instructions(&parser);
    if (*lexer->at == 'u') skip_use_list_orders(lexer);
  } while (*lexer->at != '}');
  locals_require_defined(&parser);
  if (addressed < global->block_address_count)
    trap_reject(arena->trap, global->position, "a blockaddress names a block that this function does not have");
  *end = lex_position(lexer) + 1;
  if (body.function->debug) load_locations(&parser);
  if (body.names) keep_result_names(&parser);
  IrFunction *function = body_finish(&body);
  arena->trap->context = context;
  return function;
}

IrFunction *text_load_body(IrModule *module, const IrGlobal *function, Arena *arena) {
  SourcePosition end;
  return parse_body(module->loader, function, arena, &end);
}

SourcePosition text_check_body(IrModule *module, const IrGlobal *function) {
  TextModule *text = module->loader;
  SourcePosition end;
  arena_reset(&text->scratch);
  parse_body(text, function, &text->scratch, &end);
  return end;
}
