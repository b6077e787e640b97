/* Constants. Scalars are returned by value, so that operands and the elements of data cost no memory. */
#include "ir/print/print.h"
#include "read/text/parser.h"

static _Noreturn void reject_type(Parser *parser, const char *at, const char *what, const IrType *type) {
  lex_reject_at(&parser->lexer, at, "%s cannot have type '%s'", what, ir_type_name(parser->lexer.arena, type));
}

static _Noreturn void reject_mismatch(Parser *parser, const char *at, const IrType *found, const IrType *wanted) {
  Arena *arena = parser->lexer.arena;
  lex_reject_at(&parser->lexer, at, "expected a constant of type '%s', not '%s'", ir_type_name(arena, wanted),
                ir_type_name(arena, found));
}

const IrGlobal *parse_global_name(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  if (*start != '@') lex_expected(lexer, "the name of a global");
  Name name = lex_name(lexer, start + 1);
  const IrGlobal *global = parser_find_global(parser, name);
  if (!global) lex_reject_at(lexer, start, "use of undefined global '@%.*s'", STRING_ARGS(name.text));
  return global;
}

static IrConstant parse_address(Parser *parser, const IrType *type) {
  const char *start = parser->lexer.at;
  const IrGlobal *global = parse_global_name(parser);
  bool is_known = parser->body || global->position < parser->reader->position; /* Its address space has been read. */
  if (type->kind != IR_TYPE_POINTER || (is_known && type->address_space != global->address_space))
    reject_mismatch(parser, start, reader_pointer_type(parser->reader, global->address_space), type);
  return (IrConstant){.kind = IR_CONSTANT_ADDRESS, .type = type, .global = global};
}

static bool accept_scalar_word(Parser *parser, const IrType *type, IrConstant *out) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  bool is_valid;
  *out = (IrConstant){.kind = IR_CONSTANT_BITS, .type = type};
  if (LEX_ACCEPT_WORD(lexer, "null")) {
    is_valid = type->kind == IR_TYPE_POINTER;
  } else if (LEX_ACCEPT_WORD(lexer, "true") || LEX_ACCEPT_WORD(lexer, "false")) {
    is_valid = type == parser->reader->types.i1;
    out->word = *start == 't';
  } else if (LEX_ACCEPT_WORD(lexer, "undef") || LEX_ACCEPT_WORD(lexer, "poison")) {
    is_valid = type->is_sized || ir_is_aggregate(type) || type->kind == IR_TYPE_TOKEN;
    out->kind = IR_CONSTANT_UNDEF;
    out->is_poison = *start == 'p';
  } else if (LEX_ACCEPT_WORD(lexer, "none")) {
    is_valid = type->kind == IR_TYPE_TOKEN;
    out->kind = IR_CONSTANT_ZERO;
  } else if (LEX_ACCEPT_WORD(lexer, "zeroinitializer")) {
    is_valid = type->is_sized || type->kind == IR_TYPE_TOKEN;
    if (is_valid) *out = *ir_constant_zero(lexer->arena, type);
  } else {
    return false;
  }
  if (!is_valid) reject_type(parser, start, "this constant", type);
  return true;
}

static bool accept_scalar(Parser *parser, const IrType *type, IrConstant *out) {
  Lexer *lexer = &parser->lexer;
  const char *at = lexer->at;
  if (lex_is_digit(*at) || *at == '-' || *at == '+' || ((*at == 'u' || *at == 's') && LEX_MATCHES(at + 1, "0x")))
    *out = parse_number(lexer, type);
  else if (*at == '@')
    *out = parse_address(parser, type);
  else
    return accept_scalar_word(parser, type, out);
  return true;
}

static const IrConstant *keep(Parser *parser, IrConstant constant) {
  IrConstant *copy = ARENA_ARRAY(parser->lexer.arena, IrConstant, 1);
  *copy = constant;
  return copy;
}

/* Takes the comma and the type before an aggregate's member. */
static void begin_member(Parser *parser, const IrType *aggregate, uint64_t index) {
  Lexer *lexer = &parser->lexer;
  if (*lexer->at == ']' || *lexer->at == '}' || *lexer->at == '>')
    lex_reject(lexer, "too few members for '%s'", ir_type_name(lexer->arena, aggregate));
  if (index) lex_expect(lexer, ',');
  const char *start = lexer->at;
  const IrType *type = parse_type(parser);
  if (type != ir_member_type(aggregate, index)) reject_mismatch(parser, start, type, ir_member_type(aggregate, index));
}

/* Takes an array's elements as bytes for as long as they are numbers, and returns how many were. */
static uint64_t parse_data(Parser *parser, const IrType *type, uint8_t *data) {
  size_t stride = (size_t)type->element->size;
  for (uint64_t i = 0; i < type->count; i++) {
    const char *start = parser->lexer.at;
    begin_member(parser, type, i);
    IrConstant element;
    if (!accept_scalar(parser, type->element, &element) || element.kind != IR_CONSTANT_BITS) {
      parser->lexer.at = start;
      return i;
    }
    memcpy(data + i * stride, &element.word, stride);
  }
  return type->count;
}

static const IrConstant *parse_elements(Parser *parser, const IrType *type) {
  Lexer *lexer = &parser->lexer;
  if (type->count > (uint64_t)(lexer->end - lexer->at))
    lex_reject(lexer, "too few members for '%s'", ir_type_name(lexer->arena, type));
  IrConstant data = {.kind = IR_CONSTANT_DATA, .type = type};
  uint64_t data_count = 0;
  if (type->count && expression_fits_data(type)) {
    uint8_t *bytes = arena_allocate(lexer->arena, type->size);
    data.data = bytes;
    data_count = parse_data(parser, type, bytes);
    if (data_count == type->count) return expression_data(parser->reader, type, bytes);
  }
  const IrConstant **elements = ARENA_ARRAY(lexer->arena, const IrConstant *, type->count);
  for (uint64_t i = 0; i < data_count; i++) elements[i] = ir_constant_member(lexer->arena, &data, i);
  for (uint64_t i = data_count; i < type->count; i++) {
    begin_member(parser, type, i);
    elements[i] = parse_constant(parser, ir_member_type(type, i));
  }
  return expression_aggregate(parser->reader, type, elements);
}

static const IrConstant *parse_aggregate(Parser *parser, const IrType *type) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  lex_advance(lexer, start + 1);
  bool is_packed = *start == '<' && lex_accept(lexer, '{');
  IrTypeKind kind = *start == '[' ? IR_TYPE_ARRAY : *start == '{' || is_packed ? IR_TYPE_STRUCT : IR_TYPE_VECTOR;
  if (type->kind != kind || type->is_packed != is_packed || !type->is_sized)
    reject_type(parser, start, "a constant in these brackets", type);
  const IrConstant *constant = parse_elements(parser, type);
  if (*lexer->at == ',') lex_reject(lexer, "too many members for '%s'", ir_type_name(lexer->arena, type));
  if (kind != IR_TYPE_VECTOR) lex_expect(lexer, kind == IR_TYPE_ARRAY ? ']' : '}');
  if (*start == '<') lex_expect(lexer, '>');
  return constant;
}

static const IrConstant *parse_string(Parser *parser, const IrType *type) {
  const char *start = parser->lexer.at++;
  String text = lex_string(&parser->lexer);
  if (type->kind != IR_TYPE_ARRAY || type->element != parser->reader->types.i8 || type->count != text.length)
    lex_reject_at(&parser->lexer, start, "a string of %zu bytes cannot have type '%s'", text.length,
                  ir_type_name(parser->lexer.arena, type));
  return expression_data(parser->reader, type, text.bytes);
}

static const IrConstant *parse_splat(Parser *parser, const IrType *type) {
  if (type->kind != IR_TYPE_VECTOR) reject_type(parser, parser->lexer.at, "a splat", type);
  lex_expect(&parser->lexer, '(');
  begin_member(parser, type, 0);
  const IrConstant *element = parse_constant(parser, type->element);
  lex_expect(&parser->lexer, ')');
  return expression_splat(parser->reader, type, element);
}

static const IrConstant *parse_block_address(Parser *parser, const IrType *type) {
  Lexer *lexer = &parser->lexer;
  if (type->kind != IR_TYPE_POINTER) reject_type(parser, lexer->at, "a blockaddress", type);
  lex_expect(lexer, '(');
  const char *start = lexer->at;
  const IrGlobal *function = parse_global_name(parser);
  lex_expect(lexer, ',');
  if (*lexer->at != '%') lex_expected(lexer, "the name of a block");
  Name block = lex_name(lexer, lexer->at + 1);
  const TextBody *body = function->body;
  uint32_t id = body ? names_find(&body->addressed_blocks, block) : TABLE_ABSENT;
  if (id == TABLE_ABSENT) lex_reject_at(lexer, start, "a blockaddress must name a function that is defined here");
  lex_expect(lexer, ')');
  return keep(parser, (IrConstant){.kind = IR_CONSTANT_BLOCK_ADDRESS, .type = type, .global = function, .offset = id});
}

/* 0 for an op that no release allowed in a constant. */
static uint32_t operand_count_of(IrOp op) {
  static const uint8_t counts[IR_OP_COUNT] = {
      [IR_FNEG] = 1,           [IR_EXTRACTVALUE] = 1, [IR_GEP] = 1,    [IR_ICMP] = 2,          [IR_FCMP] = 2,
      [IR_EXTRACTELEMENT] = 2, [IR_INSERTVALUE] = 2,  [IR_SELECT] = 3, [IR_INSERTELEMENT] = 3, [IR_SHUFFLEVECTOR] = 3};
  return ir_is_cast(op) ? 1 : ir_is_binary(op) ? 2 : counts[op];
}

/* Returns whether there was one. Until LLVM 19 the word marked an index instead. */
static bool accept_range(Parser *parser, int64_t range[2]) {
  Lexer *lexer = &parser->lexer;
  if (!LEX_ACCEPT_WORD(lexer, "inrange")) return false;
  for (int side = 0; side < 2; side++) {
    lex_expect(lexer, side ? ',' : '(');
    range[side] = (int64_t)parse_number(lexer, parser->reader->types.i64).word;
  }
  lex_expect(lexer, ')');
  return true;
}

static const IrConstant *parse_expression(Parser *parser, IrOp op, uint32_t flags) {
  Lexer *lexer = &parser->lexer;
  IrInst shape = {.op = (uint8_t)op, .flags = flags | parse_flags(parser), .operand_count = operand_count_of(op)};
  if (op == IR_ICMP || op == IR_FCMP) shape.detail = (uint8_t)parse_predicate(parser, op);
  int64_t range[2];
  bool has_range = op == IR_GEP && accept_range(parser, range);
  lex_expect(lexer, '(');
  if (op == IR_GEP) {
    shape.element_type = parse_type(parser);
    lex_expect(lexer, ',');
  }
  VEC(const IrConstant *) operands = {0};
  while (operands.count < shape.operand_count) {
    if (operands.count) lex_expect(lexer, ',');
    if (op == IR_GEP) (void)LEX_ACCEPT_WORD(lexer, "inrange");
    const IrConstant *operand = parse_typed_constant(parser);
    VEC_PUSH(lexer->arena, &operands, operand);
    shape.operand_count += op == IR_GEP && *lexer->at == ',';
  }
  if (ir_is_cast(op)) {
    LEX_EXPECT_WORD(lexer, "to");
    shape.type = parse_type(parser);
  } else if (op == IR_EXTRACTVALUE || op == IR_INSERTVALUE) {
    shape.path = parse_path(parser);
  } else if (op == IR_SHUFFLEVECTOR) {
    reader_shape_shuffle(parser->reader, &shape, operands.items[0]->type, operands.items[--shape.operand_count]);
  }
  lex_expect(lexer, ')');
  return expression_apply(parser->reader, &shape, operands.items, has_range ? range : NULL);
}

const IrConstant *parse_untyped_expression(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const Keyword *keyword = lex_peek_keyword(lexer);
  if (keyword->kind == KEYWORD_UNSUPPORTED) lex_reject(lexer, "'%.*s' is not supported", keyword->length, lexer->at);
  if (keyword->kind != KEYWORD_OP || !operand_count_of(keyword->value))
    lex_expected(lexer, parser->body && parser->reader->depth == 1 ? "a value" : "a constant");
  lex_take_keyword(lexer, keyword);
  return parse_expression(parser, keyword->value, parser_implied_flags(keyword));
}

static const IrConstant *parse_composite(Parser *parser, const IrType *type) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  if (*start == '[' || *start == '{' || *start == '<') return parse_aggregate(parser, type);
  if (LEX_MATCHES(start, "c\"")) return parse_string(parser, type);
  if (LEX_ACCEPT_WORD(lexer, "splat")) return parse_splat(parser, type);
  if (LEX_ACCEPT_WORD(lexer, "blockaddress")) return parse_block_address(parser, type);
  if (LEX_ACCEPT_WORD(lexer, "dso_local_equivalent") || LEX_ACCEPT_WORD(lexer, "no_cfi"))
    return expression_qualify(parser->reader, *start == 'n' ? "no_cfi" : "dso_local_equivalent",
                              keep(parser, parse_address(parser, type)));
  const IrConstant *constant = parse_untyped_expression(parser);
  if (constant->type != type) reject_mismatch(parser, start, constant->type, type);
  return constant;
}

const IrConstant *parse_constant(Parser *parser, const IrType *type) {
  IrConstant scalar;
  if (accept_scalar(parser, type, &scalar)) return keep(parser, scalar);
  reader_descend(parser->reader);
  const IrConstant *constant = parse_composite(parser, type);
  reader_ascend(parser->reader);
  return constant;
}

const IrConstant *parse_typed_constant(Parser *parser) { return parse_constant(parser, parse_type(parser)); }

IrValue parse_constant_operand(Parser *parser, const IrType *type) {
  if (*parser->lexer.at == '@') return body_address(parser->body, type, parse_address(parser, type).global);
  IrConstant scalar;
  if (type->bits <= 64 && accept_scalar(parser, type, &scalar)) return body_constant(parser->body, &scalar);
  return body_constant(parser->body, parse_constant(parser, type));
}
