/* The second pass over a module's text: parses the entities that outline.c found, all but bodies and metadata.
 *
 * Types and attribute groups go first, since the rest needs them. So that the earliest error in the file is still
 * the one reported, an error does not stop the pass; and if there was one, the bodies before it are parsed too. */
#include "read/text/parser.h"
#include "read/text/text.h"
#include "support/buffer.h"

static IrTlsModel parse_tls_model(Lexer *lexer) {
  static const char *const models[] = {"localdynamic", "initialexec", "localexec"};
  if (!lex_accept(lexer, '(')) return IR_TLS_GENERAL_DYNAMIC;
  IrTlsModel model = IR_TLS_LOCAL_DYNAMIC + lex_choose(lexer, models, COUNT_OF(models), "a TLS model");
  lex_expect(lexer, ')');
  return model;
}

/* Linkage, visibility and the like. Returns whether the linkage was given. */
static bool parse_properties(Parser *parser, IrGlobal *global) {
  const uint64_t kinds = BIT(KEYWORD_LINKAGE) | BIT(KEYWORD_VISIBILITY) | BIT(KEYWORD_PROPERTY) | BIT(KEYWORD_MARK);
  Lexer *lexer = &parser->lexer;
  for (bool has_linkage = false;;) {
    if (LEX_AT_WORD(lexer, "addrspace")) global->address_space = parse_address_space(parser);
    const Keyword *keyword = lex_peek_keyword(lexer);
    if (!(BIT(keyword->kind) & kinds)) return has_linkage;
    lex_take_keyword(lexer, keyword);
    has_linkage |= keyword->kind == KEYWORD_LINKAGE;
    if (keyword->kind == KEYWORD_LINKAGE)
      global->linkage = keyword->value;
    else if (keyword->kind == KEYWORD_VISIBILITY)
      global->visibility = keyword->value;
    else if (keyword->kind == KEYWORD_MARK)
      global->marks |= (uint8_t)BIT(keyword->value);
    else if (keyword->value == PROPERTY_THREAD_LOCAL)
      global->tls_model = parse_tls_model(lexer);
    global->is_dso_local |= keyword->kind == KEYWORD_PROPERTY && keyword->value == PROPERTY_DSO_LOCAL;
    global->has_unnamed_address |= keyword->kind == KEYWORD_PROPERTY && keyword->value == PROPERTY_UNNAMED_ADDRESS;
  }
}

static const IrComdat *parse_comdat_name(Parser *parser, const IrGlobal *global, const char *start) {
  Lexer *lexer = &parser->lexer;
  Name name = {global->name, NOT_NUMBERED};
  if (lex_accept(lexer, '(')) {
    if (*lexer->at != '$') lex_expected(lexer, "the name of a comdat");
    name = lex_name(lexer, lexer->at + 1);
    lex_expect(lexer, ')');
  }
  uint32_t index = names_find(&parser->text->comdat_names, name);
  if (index == TABLE_ABSENT) lex_reject_at(lexer, start, "use of undefined comdat '$%.*s'", STRING_ARGS(name.text));
  return parser->reader->module->comdats.items[index];
}

static uint32_t clamp_alignment(uint64_t alignment) { return (uint32_t)MIN(alignment, BIT(31)); }

static IrCodeModel parse_code_model(Lexer *lexer) {
  const char *start = lexer->at;
  String name = lex_string(lexer);
  for (IrCodeModel model = IR_MODEL_TINY; model <= IR_MODEL_LARGE; model++)
    if (string_equal(name, string_of(ir_code_model_names[model]))) return model;
  lex_reject_at(lexer, start, "unknown code model");
}

/* What both variables and functions may say about where they go. */
static bool accept_placement(Parser *parser, IrGlobal *global) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  if (LEX_ACCEPT_WORD(lexer, "align"))
    global->alignment = clamp_alignment(parse_alignment(parser));
  else if (LEX_ACCEPT_WORD(lexer, "section"))
    global->section = lex_string(lexer);
  else if (LEX_ACCEPT_WORD(lexer, "comdat"))
    global->comdat = parse_comdat_name(parser, global, start);
  else if (LEX_ACCEPT_WORD(lexer, "partition"))
    global->partition = lex_string(lexer);
  else if (LEX_ACCEPT_WORD(lexer, "code_model"))
    global->code_model = parse_code_model(lexer);
  else
    return false;
  return true;
}

static const IrConstant *parse_static_constant(Parser *parser) {
  return expression_require_static(parser->reader, parse_typed_constant(parser));
}

/* An aliasee that is a cast or a getelementptr is written without its type. */
static const IrConstant *parse_aliasee(Parser *parser) {
  if (lex_peek_keyword(&parser->lexer)->kind != KEYWORD_OP) return parse_static_constant(parser);
  return expression_require_static(parser->reader, parse_untyped_expression(parser));
}

static void parse_alias(Parser *parser, IrGlobal *global) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  global->value_type = lex_peek_keyword(lexer)->kind == KEYWORD_OP ? NULL : parse_type(parser);
  if (!global->value_type || !lex_accept(lexer, ',')) { /* LLVM 3.7 has only the pointer. */
    global->value_type = global->value_type && parser->pointee ? parser->pointee : parser->reader->types.i8;
    lexer->at = start;
  }
  global->initializer = parse_aliasee(parser);
  global->address_space = global->initializer->type->address_space;
  global->is_defined = true;
}

static void parse_global(Parser *parser, IrGlobal *global) {
  static const char *const kinds[] = {"global", "constant", "alias", "ifunc"};
  Lexer *lexer = &parser->lexer;
  bool has_linkage = parse_properties(parser, global);
  uint32_t kind = lex_choose(lexer, kinds, COUNT_OF(kinds), "'global', 'constant', 'alias' or 'ifunc'");
  if (kind >= 2) {
    global->kind = kind == 2 ? IR_GLOBAL_ALIAS : IR_GLOBAL_IFUNC;
    parse_alias(parser, global);
  } else {
    global->is_constant = kind == 1;
    global->value_type = parse_type(parser);
    global->is_defined =
        !has_linkage || (global->linkage != IR_LINK_EXTERNAL && global->linkage != IR_LINK_EXTERN_WEAK);
    if (global->is_defined)
      global->initializer = expression_require_static(parser->reader, parse_constant(parser, global->value_type));
  }
  while (lex_accept(lexer, ',')) {
    if (*lexer->at == '!')
      parse_global_attachment(parser, global);
    else if (!accept_placement(parser, global))
      global->marks |=
          (uint8_t)BIT(lex_choose(lexer, ir_global_marks, IR_GLOBAL_MARK_COUNT, "a property of the global"));
  }
  global->signature.function = parse_function_attributes(parser);
}

static void parse_parameters(Parser *parser, IrSignature *signature, const IrType *result) {
  Lexer *lexer = &parser->lexer;
  bool is_variadic = false, has_attributes = false;
  lex_expect(lexer, '(');
  if (*lexer->at != ')') do {
      is_variadic = LEX_ACCEPT_WORD(lexer, "...");
      if (is_variadic) break;
      SourcePosition start = lex_position(lexer);
      const Phrase *parameter = parse_argument_phrase(parser);
      if (!parameter->type->is_sized) parser->trap->context = start; /* The function's type may be refused for it. */
      has_attributes |= parameter->attributes != NULL;
      VEC_PUSH(lexer->arena, &parser->type_stack, parameter->type);
      VEC_PUSH(lexer->arena, &parser->attribute_stack, parameter->attributes);
      if (*lexer->at == '%') lex_skip_token(lexer);
    } while (lex_accept(lexer, ','));
  lex_expect(lexer, ')');
  uint32_t count = parser->type_stack.count;
  signature->type = ir_function_type(parser->reader->module, lexer->arena->trap, result, parser->type_stack.items,
                                     count, is_variadic);
  if (has_attributes)
    signature->parameters =
        arena_copy(lexer->arena, parser->attribute_stack.items, count * sizeof(const IrAttributes *));
}

static void parse_function_suffix(Parser *parser, IrGlobal *function) {
  Lexer *lexer = &parser->lexer;
  parse_properties(parser, function);
  const IrAttributes *attributes = function->signature.function = parse_function_attributes(parser);
  if (attributes) function->alignment = attributes->alignment;
  for (;;) {
    if (LEX_ACCEPT_WORD(lexer, "gc")) {
      parser_locate(parser, lexer->at);
      function->collector = lex_string(lexer);
      if (function->body) function->strategy = reader_find_strategy(parser->reader, function->collector);
    } else if (LEX_ACCEPT_WORD(lexer, "prefix")) {
      function->prefix = parse_static_constant(parser);
    } else if (LEX_ACCEPT_WORD(lexer, "prologue")) {
      function->prologue = parse_static_constant(parser);
    } else if (LEX_ACCEPT_WORD(lexer, "personality")) {
      function->personality = parse_static_constant(parser);
    } else if (function->body && *lexer->at == '!') {
      parse_global_attachment(parser, function);
    } else if (!accept_placement(parser, function)) {
      return;
    }
  }
}

static void parse_function(Parser *parser, IrGlobal *function, SourcePosition after_name) {
  Lexer *lexer = &parser->lexer;
  TextBody *body = (TextBody *)function->body;
  lex_skip_token(lexer);
  while (*lexer->at == '!') parse_global_attachment(parser, function);
  parse_properties(parser, function);
  function->signature.convention = parse_convention(parser);
  function->signature.result = parse_value_attributes(parser, NULL);
  const IrType *result = parse_type(parser);
  if (lex_position(lexer) == function->position)
    lexer->at = lexer->start + after_name;
  else
    parse_global_name(parser);
  if (body) body->parameters = lex_position(lexer);
  parse_parameters(parser, &function->signature, result);
  parse_function_suffix(parser, function);
  if (!body) return;
  if (*lexer->at != '{') lex_expected(lexer, "'{' and the function's body");
  if (lex_position(lexer) != body->open) { /* Stray text follows the body, or a brace within it is one too many. */
    body->is_unbalanced = true;
    body->open = lex_position(lexer);
    body->close = MAX(body->close, body->open);
  }
  function->is_defined = true;
  if (body->is_unbalanced)
    lexer->at = lexer->start + text_check_body(parser->reader->module, function) - 1;
  else
    lexer->at = lexer->start + body->close;
  lex_advance(lexer, lexer->at + 1);
}

static void parse_comdat(Parser *parser, IrComdat *comdat) {
  Lexer *lexer = &parser->lexer;
  LEX_EXPECT_WORD(lexer, "comdat");
  comdat->deduplicates = !LEX_ACCEPT_WORD(lexer, "nodeduplicate") && !LEX_ACCEPT_WORD(lexer, "noduplicates");
  if (comdat->deduplicates)
    comdat->selection = lex_choose(lexer, ir_selection_names, COUNT_OF(ir_selection_names), "a kind of comdat");
}

static void parse_group(Parser *parser, uint32_t index) {
  Lexer *lexer = &parser->lexer;
  lex_skip_token(lexer);
  lex_expect(lexer, '#');
  if (index == TABLE_ABSENT) lex_expected(lexer, "a number");
  lex_number(lexer, UINT32_MAX - 1);
  lex_expect(lexer, '=');
  lex_expect(lexer, '{');
  parser->text->groups.items[index] = parse_function_attributes(parser);
  if (!lex_accept(lexer, '}')) lex_expected(lexer, "an attribute or '}'");
}

static void parse_directive(Parser *parser, Buffer *assembly) {
  Lexer *lexer = &parser->lexer;
  IrModule *module = parser->reader->module;
  if (LEX_ACCEPT_WORD(lexer, "module")) {
    LEX_EXPECT_WORD(lexer, "asm");
    String line = lex_string(lexer);
    buffer_put_string(assembly, line);
    if (assembly->size && assembly->bytes[assembly->size - 1] != '\n') buffer_put8(assembly, '\n');
    module->assembly = buffer_string(assembly);
  } else if (LEX_ACCEPT_WORD(lexer, "source_filename")) {
    lex_expect(lexer, '=');
    module->source_filename = lex_string(lexer);
  } else if (LEX_ACCEPT_WORD(lexer, "target")) {
    static const char *const subjects[] = {"triple", "datalayout"};
    bool is_triple = !lex_choose(lexer, subjects, COUNT_OF(subjects), "'triple' or 'datalayout'");
    lex_expect(lexer, '=');
    String value = lex_string(lexer);
    if (is_triple) module->triple = value; /* The outline has seen to the layout. */
  } else if (LEX_ACCEPT_WORD(lexer, "deplibs")) {
    lex_expect(lexer, '=');
    if (*lexer->at != '[') lex_expected_char(lexer, '[');
    lex_skip_group(lexer);
  }
}

/* An entity that is wrong may cost a scan of the whole file, so the search for the earliest error is given up early. */
enum { MAX_FAILURES = 20 };
enum { FETCHED_AHEAD = 3 };

typedef struct ModulePass {
  Parser parser;
  Buffer assembly;
  uint32_t round, next; /* The step to come. */
  uint32_t failures;
  Error earliest;
} ModulePass;

static void parse_entity(ModulePass *pass, const Entity *entity, SourcePosition end) {
  Parser *parser = &pass->parser;
  Lexer *lexer = &parser->lexer;
  IrModule *module = parser->reader->module;
  lexer->at = lexer->start + entity->start;
  parser_locate(parser, lexer->at);
  if (entity->kind == ENTITY_GLOBAL || entity->kind == ENTITY_COMDAT) lexer->at = lexer->start + entity->rest;
  switch (entity->kind) {
  case ENTITY_TYPE: {
    NamedType *named = &parser->text->types.items[entity->index];
    if (named->state == TYPE_UNREAD) parse_named_type(parser, named);
    if (named->state != TYPE_READ) return;
    lexer->at = lexer->start + named->end;
    break;
  }
  case ENTITY_ATTRIBUTES: parse_group(parser, entity->index); break;
  case ENTITY_GLOBAL:
  case ENTITY_FUNCTION: {
    if (entity->index == TABLE_ABSENT) lex_reject(lexer, "this function has no name");
    IrGlobal *global = module->globals.items[entity->index];
    if (entity->kind == ENTITY_GLOBAL)
      parse_global(parser, global);
    else
      parse_function(parser, global, entity->rest);
    reader_finish_global(parser->reader, global);
    break;
  }
  case ENTITY_COMDAT: parse_comdat(parser, module->comdats.items[entity->index]); break;
  case ENTITY_DIRECTIVE:
    if (entity->start < end) parse_directive(parser, &pass->assembly);
    break;
  case ENTITY_METADATA: return;
  case ENTITY_DUPLICATE: lex_reject(lexer, "redefinition of '%.*s'", (int)strcspn(lexer->at, "=(\r\n "), lexer->at);
  }
  if (lex_position(lexer) < end) lex_expected(lexer, "a definition or a declaration");
}

/* The outline's scan has driven all but the end of the file out of the caches. */
static void fetch_entity(const TextModule *text, const Entity *entity) {
  enum { LINE = 64 };
  const char *start = text->lexer.start + entity->start, *rest = text->lexer.start + entity->rest;
  __builtin_prefetch(start - MIN(entity->start, LINE));
  __builtin_prefetch(start);
  __builtin_prefetch(rest);
  __builtin_prefetch(rest + LINE);
}

/* The work comes in steps, any of which may fail: each entity has two, and each function a third. */
static bool take_step(ModulePass *pass) {
  Parser *parser = &pass->parser;
  TextModule *text = parser->text;
  IrModule *module = parser->reader->module;
  uint32_t count = text->entities.count, index = pass->next, round = pass->round;
  pass->next = index + 1 < count ? index + 1 : 0;
  pass->round += !pass->next;
  const Entity *entity = &text->entities.items[index];
  if (round < 2 && (round == 0) == (entity->kind == ENTITY_TYPE || entity->kind == ENTITY_ATTRIBUTES)) {
    parser->type_stack.count = parser->attribute_stack.count = parser->reader->depth = 0;
    parser->reader->attachments.count = 0;
    if (count - index > FETCHED_AHEAD) fetch_entity(text, entity + FETCHED_AHEAD);
    parse_entity(pass, entity, index + 1 < count ? entity[1].start : (SourcePosition)module->source.length);
  } else if (round == 2 && pass->failures && entity->kind == ENTITY_FUNCTION && entity->index != TABLE_ABSENT) {
    const IrGlobal *function = module->globals.items[entity->index];
    if (function->is_defined && entity->start < pass->earliest.position) text_check_body(module, function);
  }
  return round < 2 || (round == 2 && pass->failures);
}

static void note_failure(ModulePass *pass, const Error *error) {
  if (!pass->failures || error->position < pass->earliest.position || error->kind != ERROR_INPUT)
    pass->earliest = *error;
  pass->failures++;
  Parser *parser = &pass->parser;
  while (parser->open_types.count) VEC_POP(&parser->open_types)->state = TYPE_WRONG;
}

static void parse_entities(ModulePass *pass, Arena *arena) {
  Trap *outer = arena->trap, trap = {.context = NO_POSITION};
  Arena *scratch = &pass->parser.text->scratch;
  arena->trap = scratch->trap = pass->parser.trap = &trap;
  if (TRAP_CAUGHT(&trap)) note_failure(pass, &trap.error);
  while (pass->failures < MAX_FAILURES && pass->earliest.kind == ERROR_INPUT && take_step(pass)) continue;
  arena->trap = pass->parser.trap = outer;
  arena_release(scratch);
  if (pass->failures) trap_raise(outer, pass->earliest.kind, pass->earliest.position, "%s", pass->earliest.message);
}

void text_read_module(IrModule *module, String source) {
  Arena *arena = &module->arena;
  if (source.length >= DEBUG_FIRST_SITE) trap_reject(arena->trap, NO_POSITION, "a module's text is limited to 4 GiB");
  TextModule *text = ARENA_NEW(arena, TextModule);
  module->source = source;
  module->loader = text;
  module->load_body = text_load_body;
  module->metadata = &text->source;
  text->source.load = text_load_node;
  text->source.load_kind = text_load_kind;
  text->source.load_location = text_load_location;
  text->source.print = text_print_node;
  text->source.first_dense_id = (uint32_t)source.length + 1;
  keywords_fill(&text->keywords);
  text->reader = reader_create(module);
  text->lexer =
      (Lexer){.start = source.bytes, .end = source.bytes + source.length, .keywords = &text->keywords, .arena = arena};
  lex_advance(&text->lexer, source.bytes + (LEX_MATCHES(source.bytes, "\xef\xbb\xbf") ? 3 : 0));
  text->global_names.dense_limit = text->group_names.dense_limit = (uint32_t)(source.length / 8);
  text->metadata.dense_limit = MIN(text->global_names.dense_limit, DEBUG_FIRST_SITE - text->source.first_dense_id);
  text->phrases = phrasebook_create(module);
  types_prepare(text);
  attachments_prepare(text);
  outline_module(text);
  nodes_count(text);

  ModulePass *pass = ARENA_NEW(arena, ModulePass);
  *pass = (ModulePass){.parser = parser_create(text, &text->reader, 0), .assembly = {.arena = arena}};
  parse_entities(pass, arena);
  if (reader_find_units(module)) nodes_prepare(text);
  reader_read_lists(module, &text->source);
  reader_finish_module(&text->reader);
  arena->trap->context = NO_POSITION;
}
