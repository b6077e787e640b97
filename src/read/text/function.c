/* A function's body: its blocks, the names in it, and operands. */
#include "ir/print/print.h"
#include "read/text/parser.h"

/* A guess that is a little high, for clang's output. */
enum { BYTES_PER_VALUE = 40 };

/* Takes the name at `at`, and returns its entry among the locals. */
static inline __attribute__((always_inline)) uint32_t *enter_local(Parser *parser, const char *at, uint32_t *number) {
  Lexer *lexer = &parser->lexer;
  if (lex_is_digit(*at)) {
    const char *end = lex_short_number(at, number);
    if (*number < parser->locals.numbered.count && !lex_is(*end, CHAR_NAME)) {
      lex_advance(lexer, end);
      return &parser->locals.numbered.items[*number];
    }
  } else if (lex_is(*at, CHAR_NAME)) {
    size_t length = (size_t)(lex_name_end(at) - at);
    *number = NOT_NUMBERED;
    lex_advance(lexer, at + length);
    if (length <= SHORT_NAME_BYTES) return names_enter_short(&parser->locals, lexer->arena, at, length);
    return table_enter(&parser->locals.long_names, lexer->arena, (String){at, length});
  }
  Name name = lex_name(lexer, at);
  *number = name.number;
  return names_enter(&parser->locals, lexer->arena, name);
}

/* The name that starts at `at`, with its sigil if it has one, as it is written. */
static String spelling_at(const Parser *parser, const char *at) {
  const char *name = at + (*at == '%');
  const char *end = *name == '"' ? lex_string_end(&parser->lexer, name) : lex_name_end(name);
  return (String){at, (size_t)(end - at)};
}

static _Noreturn void reject_use(Parser *parser, const char *at, const IrType *actual, const IrType *expected) {
  Arena *arena = parser->lexer.arena;
  lex_reject_at(&parser->lexer, at, "'%.*s' has type '%s', but is used as '%s'", STRING_ARGS(spelling_at(parser, at)),
                ir_type_name(arena, actual), ir_type_name(arena, expected));
}

static const IrType *type_of_local(const Parser *parser, uint32_t local) {
  return local >> 30 == LOCAL_BLOCK >> 30 ? parser->reader->types.label : body_type_of(parser->body, local);
}

static inline uint32_t use_forward(Parser *parser, uint32_t *slot, const IrType *type, const char *at) {
  if (*slot == TABLE_ABSENT)
    *slot = body_add_forward(parser->body, type, (SourcePosition)(at - parser->lexer.start));
  else if (type_of_local(parser, *slot) != type)
    reject_use(parser, at, type_of_local(parser, *slot), type);
  return *slot;
}

IrValue parse_nonlocal(Parser *parser, const IrType *type) {
  const char *at = parser->lexer.at, *digits = at + (*at == '-');
  uint32_t number;
  const char *end = lex_short_number(digits, &number);
  if (end > digits && type->kind == IR_TYPE_INTEGER && type->bits <= 64 && lex_advance_quickly(&parser->lexer, end))
    return body_number(parser->body, type,
                       (digits > at ? -(uint64_t)number : number) & UINT64_MAX >> (64 - type->bits));
  return type->kind == IR_TYPE_METADATA ? parse_metadata_operand(parser) : parse_constant_operand(parser, type);
}

static inline bool is_value_of_type(const Parser *parser, uint32_t local, const IrType *type) {
  return local < LOCAL_BLOCK && ir_type_of(parser->body->function, local) == type;
}

static __attribute__((noinline)) IrValue parse_any_local(Parser *parser, const IrType *type) {
  const char *at = parser->lexer.at;
  uint32_t number, *slot = enter_local(parser, at + 1, &number);
  if (is_value_of_type(parser, *slot, type)) return *slot;
  if (type->kind == IR_TYPE_LABEL) lex_reject_at(&parser->lexer, at, "a label cannot be an operand here");
  parser->body->forward_uses++;
  return use_forward(parser, slot, type, at);
}

IrValue parse_local(Parser *parser, const IrType *type) {
  const char *at = parser->lexer.at + 1;
  if (!lex_is_digit(*at)) return parse_any_local(parser, type);
  uint32_t number;
  const char *end = lex_short_number(at, &number);
  uint32_t local = number < parser->locals.numbered.count ? parser->locals.numbered.items[number] : TABLE_ABSENT;
  if (LIKELY(is_value_of_type(parser, local, type) && lex_advance_quickly(&parser->lexer, end))) return local;
  return parse_any_local(parser, type);
}

IrBlockId parse_block_name(Parser *parser) {
  const char *at = parser->lexer.at;
  if (*at != '%') lex_expected(&parser->lexer, "the name of a block");
  uint32_t number, *slot = enter_local(parser, at + 1, &number);
  if (*slot >> 30 == LOCAL_BLOCK >> 30) return *slot & ~LOCAL_BLOCK;
  return use_forward(parser, slot, parser->reader->types.label, at);
}

static void resolve_forward(Parser *parser, uint32_t earlier, uint32_t local, const char *at) {
  if (!(earlier & BODY_FORWARD))
    lex_reject_at(&parser->lexer, at, "redefinition of '%.*s'", STRING_ARGS(spelling_at(parser, at)));
  Forward *forward = &parser->body->forwards.items[earlier & ~BODY_FORWARD];
  const IrType *type = type_of_local(parser, local);
  if (forward->type != type) reject_use(parser, parser->lexer.start + forward->position, type, forward->type);
  forward->definition = local & ~LOCAL_BLOCK;
}

static inline void take_number(Parser *parser, uint32_t number, const char *at) {
  if (number < parser->next_number)
    lex_reject_at(&parser->lexer, at, "this must be numbered %%%u or higher", parser->next_number);
  parser->next_number = number + 1;
}

/* Takes the name at `at` as enter_local does, for a parameter or block that is being defined. */
static inline uint32_t *enter_definition(Parser *parser, const char *at) {
  uint32_t number, *slot = enter_local(parser, at + (*at == '%'), &number);
  if (number != NOT_NUMBERED) take_number(parser, number, at);
  return slot;
}

static inline void define(Parser *parser, uint32_t *slot, uint32_t local, const char *at) {
  if (*slot != TABLE_ABSENT) resolve_forward(parser, *slot, local, at);
  *slot = local;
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
    parse_type(parser);
    parse_value_attributes(parser);
    const char *at = lexer->at;
    define(parser, *at == '%' ? enter_definition(parser, at) : enter_nameless(parser), i + 1, at);
    if (parser->body->names && *at == '%') keep_name(parser, &parser->body->names->values, i + 1, at + 1);
  }
}

static bool at_label(const Lexer *lexer) {
  if (lex_is_digit(*lexer->at)) return true; /* No instruction starts so. */
  const char *end = *lexer->at == '"' ? lex_string_end(lexer, lexer->at) : lex_name_end(lexer->at);
  return end && end > lexer->at && *end == ':';
}

/* Returns whether a blockaddress names the block. */
static bool begin_block(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  Body *body = parser->body;
  const char *at = lexer->at;
  bool has_label = at_label(lexer);
  Name name = has_label ? (Name){0} : next_name(parser);
  body_begin_block(body);
  uint32_t *slot = has_label ? enter_definition(parser, at) : names_enter(&parser->locals, lexer->arena, name);
  define(parser, slot, body->block | LOCAL_BLOCK, at);
  if (has_label) lex_expect(lexer, ':');
  if (UNLIKELY(body->names) && has_label) keep_name(parser, &body->names->blocks, body->block, at);
  const IrGlobal *global = body->function->global;
  if (!global->block_address_count) return false;
  Lexer label = *lexer;
  if (has_label) name = lex_name(&label, at);
  uint32_t id = names_find(&((const TextBody *)global->body)->addressed_blocks, name);
  if (id != TABLE_ABSENT) ir_block(body->function, body->block)->address_id = id;
  return id != TABLE_ABSENT;
}

static _Noreturn void reject_statement(Parser *parser, const Keyword *keyword, bool has_name) {
  Lexer *lexer = &parser->lexer;
  if (keyword->kind == KEYWORD_UNSUPPORTED)
    lex_reject(lexer, "'%.*s' is not supported", keyword->length, keyword->spelling);
  if (!has_name && (at_label(lexer) || *lexer->at == '}'))
    lex_reject(lexer, "the block before this has no terminator, such as 'br' or 'ret'");
  lex_expected(lexer, "an instruction");
}

/* The name before an instruction's "=". It is entered only after the operands, which may move the entries. */
static inline Name parse_result_name(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at, *at = start + 1;
  Name name = {.number = NOT_NUMBERED};
  const char *end = lex_is_digit(*at) ? lex_short_number(at, &name.number) : lex_name_end(at);
  if (LIKELY(LEX_MATCHES(end, " =") && end > at)) {
    name.text = (String){at, (size_t)(end - at)};
    lex_advance(lexer, end + 2);
  } else {
    name = lex_name(lexer, at);
    lex_expect(lexer, '=');
  }
  if (name.number != NOT_NUMBERED) take_number(parser, name.number, start);
  return name;
}

static inline uint32_t *enter_result(Parser *parser, Name name, const char *at) {
  if (name.number < parser->locals.numbered.count) return &parser->locals.numbered.items[name.number];
  if (name.number == NOT_NUMBERED && name.text.length <= SHORT_NAME_BYTES && name.text.bytes == at + 1)
    return names_enter_short(&parser->locals, parser->lexer.arena, name.text.bytes, name.text.length);
  return names_enter(&parser->locals, parser->lexer.arena, name);
}

static inline IrInst *parse_statement(Parser *parser, bool has_name) {
  const Keyword *keyword = lex_peek_keyword(&parser->lexer);
  if (keyword->kind != KEYWORD_OP && keyword->kind != KEYWORD_TAIL) reject_statement(parser, keyword, has_name);
  lex_take_keyword(&parser->lexer, keyword);
  return parse_instruction(parser, keyword);
}

static void parse_instructions(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  for (;;) {
    const char *at = lexer->at;
    parser_locate(parser, at);
    IrInst *inst;
    if (*at == '%') {
      Name name = parse_result_name(parser);
      inst = parse_statement(parser, true);
      if (!inst || inst->type->kind == IR_TYPE_VOID) lex_reject_at(lexer, at, "this instruction has no result to name");
      define(parser, enter_result(parser, name, at), parser->body->last, at);
    } else if (*at == '#') {
      parse_debug_record(parser);
      continue;
    } else {
      inst = parse_statement(parser, false);
      if (inst && inst->type->kind != IR_TYPE_VOID) define(parser, enter_nameless(parser), parser->body->last, at);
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

static void check_forwards(Parser *parser) {
  VEC_FOR_EACH (forward, &parser->body->forwards) {
    if (forward->definition != BODY_UNDEFINED) continue;
    const char *at = parser->lexer.start + forward->position;
    lex_reject_at(&parser->lexer, at, "use of undefined %s '%.*s'",
                  forward->type->kind == IR_TYPE_LABEL ? "block" : "value", STRING_ARGS(spelling_at(parser, at)));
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
  parse_parameters(&parser, parameter_count);

  uint32_t addressed = 0;
  lex_advance(lexer, lexer->start + source->open + 1);
  if (*lexer->at == '}') lex_reject(lexer, "a function's body needs at least one block");
  do {
    addressed += begin_block(&parser);
    parse_instructions(&parser);
    if (*lexer->at == 'u') skip_use_list_orders(lexer);
  } while (*lexer->at != '}');
  check_forwards(&parser);
  if (addressed < global->block_address_count)
    trap_reject(arena->trap, global->position, "a blockaddress names a block that this function does not have");
  *end = lex_position(lexer) + 1;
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
