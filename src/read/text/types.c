/* Types. A typed pointer becomes an opaque one, and what it points to is left in `pointee` for the few who ask. */
#include "read/text/parser.h"

static uint32_t parse_space_name(Parser *parser) {
  const IrLayoutRules *rules = &parser->reader->module->rules;
  const char *start = parser->lexer.at;
  String name = lex_string(&parser->lexer);
  if (string_equal(name, STRING("A"))) return rules->alloca_space;
  if (string_equal(name, STRING("G"))) return rules->global_space;
  if (string_equal(name, STRING("P"))) return rules->program_space;
  lex_reject_at(&parser->lexer, start, "an address space is a number, or \"A\", \"G\" or \"P\"");
}

uint32_t parse_address_space(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  if (!LEX_ACCEPT_WORD(lexer, "addrspace")) return 0;
  lex_expect(lexer, '(');
  uint32_t space = *lexer->at == '"' ? parse_space_name(parser) : (uint32_t)lex_number(lexer, IR_MAX_ADDRESS_SPACE);
  lex_expect(lexer, ')');
  return space;
}

/* The trap on which to make the type that starts at `start`. */
static Trap *trap_at(const Parser *parser, const char *start) {
  Trap *trap = parser->lexer.arena->trap;
  trap->context = (SourcePosition)(start - parser->lexer.start);
  return trap;
}

/* A struct may point to itself, so a typed pointer among its members is taken without a look at what it points to.
 * NULL, with the cursor unmoved, if the type is not one. */
static const IrType *accept_typed_pointer(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  if (*start == '[' || *start == '{' || *start == '<')
    lex_skip_group(lexer);
  else if (*start == '%' || lex_is(*start, CHAR_NAME))
    lex_skip_token(lexer);
  for (const IrType *pointer = NULL;;) {
    uint32_t space = parse_address_space(parser);
    if (lex_accept(lexer, '*')) {
      pointer = reader_pointer_type(parser->reader, space);
    } else if (*lexer->at == '(') {
      lex_skip_group(lexer);
      pointer = NULL;
    } else {
      if (!pointer) lexer->at = start;
      return pointer;
    }
  }
}

static const IrType *parse_member(Parser *parser) {
  const IrType *pointer = parser->open_types.count ? accept_typed_pointer(parser) : NULL;
  return pointer ? pointer : parse_type(parser);
}

/* Pushes a struct's members, and returns how many. */
static uint32_t parse_members(Parser *parser, bool *packed) {
  Lexer *lexer = &parser->lexer;
  uint32_t base = parser->type_stack.count;
  *packed = lex_accept(lexer, '<');
  lex_expect(lexer, '{');
  if (*lexer->at != '}') do {
      const IrType *member = parse_member(parser);
      VEC_PUSH(lexer->arena, &parser->type_stack, member);
    } while (lex_accept(lexer, ','));
  lex_expect(lexer, '}');
  if (*packed) lex_expect(lexer, '>');
  return parser->type_stack.count - base;
}

/* The result holds until the next push. */
static const IrType *const *pop_types(Parser *parser, uint32_t count) {
  return count ? &parser->type_stack.items[parser->type_stack.count -= count] : NULL;
}

static bool at_struct(const Lexer *lexer) {
  return *lexer->at == '{' || (*lexer->at == '<' && *lex_skip_gap(lexer, lexer->at + 1) == '{');
}

static const IrType *parse_struct(Parser *parser) {
  const char *start = parser->lexer.at;
  bool packed;
  uint32_t count = parse_members(parser, &packed);
  return ir_struct_type(parser->reader->module, trap_at(parser, start), pop_types(parser, count), count, packed);
}

static const IrType *parse_sequence(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  lex_advance(lexer, start + 1);
  if (LEX_AT_WORD(lexer, "vscale")) lex_reject(lexer, "scalable vectors are not supported");
  uint64_t count = lex_number(lexer, UINT64_MAX);
  if (*lexer->at != 'x' || lex_is(lexer->at[1], CHAR_NAME)) lex_expected_char(lexer, 'x');
  lex_advance(lexer, lexer->at + 1);
  const IrType *element = parse_member(parser);
  lex_expect(lexer, *start == '[' ? ']' : '>');
  return (*start == '[' ? ir_array_type : ir_vector_type)(parser->reader->module, trap_at(parser, start), element,
                                                          count);
}

static const IrType *parse_function_type(Parser *parser, const IrType *result, const char *start) {
  Lexer *lexer = &parser->lexer;
  uint32_t count = 0;
  bool is_variadic = false;
  lex_expect(lexer, '(');
  if (*lexer->at != ')') do {
      is_variadic = LEX_ACCEPT_WORD(lexer, "...");
      if (is_variadic) break;
      const IrType *parameter = parse_member(parser);
      VEC_PUSH(lexer->arena, &parser->type_stack, parameter);
      count++;
    } while (lex_accept(lexer, ','));
  lex_expect(lexer, ')');
  return ir_function_type(parser->reader->module, trap_at(parser, start), result, pop_types(parser, count), count,
                          is_variadic);
}

static IrType *add_named_struct(Parser *parser, Name name, const char *start) {
  IrType *type = ir_named_struct(parser->reader->module, trap_at(parser, start), name.text);
  type->is_numbered = name.number != NOT_NUMBERED;
  return type;
}

void parse_named_type(Parser *parser, NamedType *named) {
  Lexer *lexer = &parser->lexer;
  IrModule *module = parser->reader->module;
  const char *resume = lexer->at, *start = lexer->start + named->start;
  VEC_PUSH(lexer->arena, &parser->open_types, named);
  named->state = TYPE_BEING_READ;
  lexer->at = start;
  LEX_EXPECT_WORD(lexer, "type");
  if (LEX_ACCEPT_WORD(lexer, "opaque")) {
    named->type = add_named_struct(parser, named->name, start);
  } else if (at_struct(lexer)) {
    bool packed;
    uint32_t count = parse_members(parser, &packed);
    IrType *type = add_named_struct(parser, named->name, start);
    ir_complete_struct(module, lexer->arena->trap, type, pop_types(parser, count), count, packed);
    named->type = type;
  } else {
    named->type = parse_type(parser);
    named->pointee = parser->pointee;
  }
  named->state = TYPE_READ;
  named->end = lex_position(lexer);
  parser->open_types.count--;
  lexer->at = resume;
}

static const IrType *parse_type_name(Parser *parser, const IrType **pointee) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  Name name = lex_name(lexer, start + 1);
  uint32_t index = names_find(&parser->text->type_names, name);
  if (index == TABLE_ABSENT) lex_reject_at(lexer, start, "use of undefined type '%%%.*s'", STRING_ARGS(name.text));
  NamedType *named = &parser->text->types.items[index];
  if (named->state == TYPE_BEING_READ) lex_reject_at(lexer, start, "'%%%.*s' contains itself", STRING_ARGS(name.text));
  if (named->state == TYPE_WRONG) trap_reject(lexer->arena->trap, POSITION_OF_CONSEQUENCE, "this type is wrong");
  if (named->state == TYPE_UNREAD) parse_named_type(parser, named);
  *pointee = named->pointee;
  return named->type;
}

static const IrType *parse_type_word(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  Reader *reader = parser->reader;
  const char *start = lexer->at;
  if (start[0] == 'i' && lex_is_digit(start[1])) {
    lexer->at++;
    uint32_t bits = (uint32_t)lex_number(lexer, UINT32_MAX);
    return ir_integer_type(reader->module, trap_at(parser, start), bits);
  }
  const Keyword *keyword = lex_peek_keyword(lexer);
  if (keyword->kind == KEYWORD_UNSUPPORTED)
    lex_reject(lexer, "the type '%.*s' is not supported", keyword->length, lexer->at);
  if (keyword->kind != KEYWORD_TYPE) lex_expected(lexer, "a type");
  lex_take_keyword(lexer, keyword);
  if (keyword->value == IR_TYPE_POINTER) return reader_pointer_type(reader, parse_address_space(parser));
  if (keyword->value == IR_TYPE_VECTOR)
    return ir_vector_type(reader->module, trap_at(parser, start), reader->types.i64, 1);
  return ir_simple_type(reader->module, keyword->value);
}

const IrType *parse_any_type(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  const IrType *type, *pointee = NULL;
  reader_descend(parser->reader);
  if (*start == '%')
    type = parse_type_name(parser, &pointee);
  else if (at_struct(lexer))
    type = parse_struct(parser);
  else
    type = *start == '[' || *start == '<' ? parse_sequence(parser) : parse_type_word(parser);
  for (;;) {
    if (*lexer->at == '(') {
      type = parse_function_type(parser, type, start);
      pointee = NULL;
    } else if (*lexer->at == '*' || LEX_AT_WORD(lexer, "addrspace")) {
      pointee = type;
      type = reader_pointer_type(parser->reader, parse_address_space(parser));
      lex_expect(lexer, '*');
    } else {
      break;
    }
  }
  reader_ascend(parser->reader);
  parser->pointee = pointee;
  return type;
}

void parse_new_type(Parser *parser, Phrase *phrase) {
  phrase->type = parse_any_type(parser);
  phrase->pointee = parser->pointee;
}

/* Tells the simple types apart. */
static size_t simple_slot(const char *at) { return (size_t)(at[0] + at[1] + (at[2] == '6')) % 16; }

void types_prepare(TextModule *text) {
  const CommonTypes *common = &text->reader.types;
  const struct {
    char spelling[sizeof(uint64_t)];
    const IrType *type;
  } simple[] = {
      {"ptr", common->pointer}, {"i1", common->i1},      {"i8", common->i8},
      {"i16", common->i16},     {"i32", common->i32},    {"i64", common->i64},
      {"void", common->none},   {"double", common->f64}, {"float", ir_simple_type(text->reader.module, IR_TYPE_FLOAT)},
  };
  for (size_t i = 0; i < COUNT_OF(text->simple_types); i++) text->simple_types[i].spelling = 1; /* Matches nothing. */
  for (size_t i = 0; i < COUNT_OF(simple); i++) {
    size_t length = strlen(simple[i].spelling);
    text->simple_types[simple_slot(simple[i].spelling)] =
        (SimpleType){scan_word(simple[i].spelling), low_bits(8 * (unsigned)length), length, simple[i].type};
  }
}

static OUT_OF_LINE const IrType *parse_compound_type(Parser *parser) {
  if (!parser->body || parser->reader->depth) return parse_any_type(parser);
  const Phrase *phrase = parse_type_phrase(parser);
  parser->pointee = phrase->pointee;
  return phrase->type;
}

const IrType *parse_type(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *at = lexer->at;
  const SimpleType *simple = &parser->text->simple_types[simple_slot(at)];
  if (LIKELY((scan_word(at) & simple->mask) == simple->spelling && lex_advance_quickly(lexer, at + simple->length) &&
             !lex_is(*lexer->at, CHAR_IN_TYPE) && *lexer->at != ':')) {
    parser->pointee = NULL;
    return simple->type;
  }
  lexer->at = at;
  return parse_compound_type(parser);
}
