/* Instructions, apart from calls. Each function here starts after the opcode and stops before any attachment. */
#include "read/text/parser.h"

uint32_t parse_flags(Parser *parser) {
  uint32_t flags = 0;
  while (!parser_at_common_type(parser) && *parser->lexer.at >= 'a') {
    const Keyword *keyword = lex_peek_keyword(&parser->lexer);
    if (keyword->kind != KEYWORD_FLAG) break;
    lex_take_keyword(&parser->lexer, keyword);
    flags |= keyword->value;
  }
  return flags;
}

IrPredicate parse_predicate(Parser *parser, IrOp op) {
  const Keyword *keyword = lex_peek_keyword(&parser->lexer);
  unsigned predicate = op == IR_ICMP ? keyword->value >> 8 : keyword->value & 0xff;
  if (keyword->kind != KEYWORD_PREDICATE || predicate == NO_PREDICATE)
    lex_expected(&parser->lexer,
                 op == IR_ICMP ? "an integer predicate, such as 'eq'" : "a float predicate, such as 'oeq'");
  lex_take_keyword(&parser->lexer, keyword);
  return predicate;
}

/* Takes a comma unless an attachment follows it. */
static inline bool accept_comma(Lexer *lexer) {
  const char *comma = lexer->at;
  if (!lex_accept(lexer, ',')) return false;
  if (*lexer->at != '!') return true;
  lexer->at = comma;
  return false;
}

const IrPath *parse_path(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  IndexVec indices = {0};
  while (accept_comma(lexer)) {
    uint32_t index = (uint32_t)lex_number(lexer, UINT32_MAX);
    VEC_PUSH(lexer->arena, &indices, index);
  }
  IrPath *path = arena_allocate(lexer->arena, sizeof *path + (uint64_t)indices.count * sizeof *path->indices);
  path->count = indices.count;
  for (uint32_t i = 0; i < indices.count; i++) path->indices[i] = indices.items[i];
  return path;
}

IrBlockId parse_label(Parser *parser) {
  if (LEX_MATCHES(parser->lexer.at, "labe") && LEX_MATCHES(parser->lexer.at + 3, "el %"))
    parser->lexer.at += 6;
  else
    LEX_EXPECT_WORD(&parser->lexer, "label");
  return parse_block_name(parser);
}

static inline IrValue parse_typed_operand(Parser *parser) { return parse_operand(parser, parse_type(parser)); }

static inline IrValue parse_next_operand(Parser *parser) {
  const char *at = parser->lexer.at;
  if (LEX_MATCHES(at, ", pt") && LEX_MATCHES(at + 3, "tr %")) { /* As for nearly every address. */
    parser->lexer.at = at + 6;
    return parse_local(parser, parser->reader->types.pointer);
  }
  lex_expect(&parser->lexer, ',');
  return parse_typed_operand(parser);
}

/* Pushes `count` typed operands, and returns the first one's type. */
static const IrType *push_operands(Parser *parser, uint32_t count) {
  const IrType *type = parse_type(parser);
  body_push(parser->body, parse_operand(parser, type));
  while (--count) {
    IrValue operand = parse_next_operand(parser);
    body_push(parser->body, operand);
  }
  return type;
}

static __attribute__((noinline)) IrInst *parse_binary(Parser *parser, IrOp op) {
  uint32_t flags = parse_flags(parser);
  const IrType *type = parse_type(parser);
  IrValue left = parse_operand(parser, type);
  lex_expect(&parser->lexer, ',');
  IrInst *inst = body_emit2(parser->body, op, type, left, parse_operand(parser, type));
  inst->flags = flags;
  return inst;
}

static IrInst *parse_compare(Parser *parser, IrOp op) {
  uint32_t flags = op == IR_FCMP || parser->lexer.at[1] == 'a' /* samesign */ ? parse_flags(parser) : 0;
  IrPredicate predicate = parse_predicate(parser, op);
  const IrType *type = parse_type(parser);
  IrValue left = parse_operand(parser, type);
  lex_expect(&parser->lexer, ',');
  IrValue right = parse_operand(parser, type);
  const IrType *result = parser->reader->types.i1;
  if (type->kind == IR_TYPE_VECTOR) result = reader_lanewise_type(parser->reader, result, type);
  IrInst *inst = body_emit2(parser->body, op, result, left, right);
  inst->flags = flags;
  inst->detail = (uint8_t)predicate;
  return inst;
}

/* fneg, freeze and the casts. */
static IrInst *parse_unary(Parser *parser, IrOp op) {
  uint32_t flags = parse_flags(parser);
  const IrType *type = parse_type(parser);
  IrValue operand = parse_operand(parser, type);
  if (op != IR_FNEG && op != IR_FREEZE) {
    LEX_EXPECT_WORD(&parser->lexer, "to");
    type = parse_type(parser);
  }
  IrInst *inst = body_emit1(parser->body, op, type, operand);
  inst->flags = flags;
  return inst;
}

static IrInst *parse_select(Parser *parser, IrOp op) {
  uint32_t flags = parse_flags(parser);
  push_operands(parser, 3);
  IrInst *inst = body_emit(parser->body, op, body_type_of(parser->body, parser->body->operands.items[1]));
  inst->flags = flags;
  return inst;
}

static IrBlockId *take_labels(Parser *parser, IrBlockId *destination) {
  for (uint32_t i = 0; i < parser->labels.count; i++) destination[i] = parser->labels.items[i];
  parser->labels.count = 0;
  return destination;
}

static void push_label(Parser *parser, IrBlockId block) { VEC_PUSH(parser->lexer.arena, &parser->labels, block); }

static IrInst *parse_phi(Parser *parser, IrOp op) {
  Lexer *lexer = &parser->lexer;
  uint32_t flags = parse_flags(parser);
  const IrType *type = parse_type(parser);
  uint32_t forward_uses = parser->body->forward_uses;
  if (*lexer->at == '[') do {
      lex_expect(lexer, '[');
      IrValue operand = parse_operand(parser, type);
      body_push(parser->body, operand);
      lex_expect(lexer, ',');
      push_label(parser, parse_block_name(parser));
      lex_expect(lexer, ']');
    } while (accept_comma(lexer));
  body_note_phi(parser->body, forward_uses);
  IrInst *inst = body_emit(parser->body, op, type);
  inst->flags = flags;
  inst->incoming = take_labels(parser, ARENA_ARRAY(lexer->arena, IrBlockId, parser->labels.count));
  return inst;
}

static IrInst *parse_element_access(Parser *parser, IrOp op) {
  const IrType *vector = push_operands(parser, op == IR_EXTRACTELEMENT ? 2 : 3);
  return body_emit(parser->body, op, op == IR_EXTRACTELEMENT ? reader_element_type(parser->reader, vector) : vector);
}

static IrInst *parse_shuffle(Parser *parser, IrOp op) {
  const IrType *input = push_operands(parser, 2);
  lex_expect(&parser->lexer, ',');
  const IrConstant *mask = parse_typed_constant(parser);
  IrInst *inst = body_emit(parser->body, op, input);
  reader_shape_shuffle(parser->reader, inst, input, mask);
  return inst;
}

static IrInst *parse_member_access(Parser *parser, IrOp op) {
  const IrType *aggregate = push_operands(parser, op == IR_EXTRACTVALUE ? 1 : 2);
  const IrPath *path = parse_path(parser);
  const IrType *member = reader_path_type(parser->reader, aggregate, path);
  IrInst *inst = body_emit(parser->body, op, op == IR_EXTRACTVALUE ? member : aggregate);
  inst->path = path;
  return inst;
}

static IrInst *parse_gep(Parser *parser, IrOp op) {
  Lexer *lexer = &parser->lexer;
  bool is_usual = LEX_MATCHES(lexer->at, "inbounds nuw ");
  if (is_usual) lex_advance(lexer, lexer->at + 13);
  uint32_t flags =
      parse_flags(parser) | (is_usual ? IR_IN_BOUNDS | IR_NO_UNSIGNED_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP : 0);
  const IrType *element = parse_type(parser);
  IrValue base = parse_next_operand(parser);
  const IrType *type = body_type_of(parser->body, base);
  body_push(parser->body, base);
  while (accept_comma(lexer)) {
    const IrType *index = parse_type(parser);
    body_push(parser->body, parse_operand(parser, index));
    if (index->kind == IR_TYPE_VECTOR && type->kind == IR_TYPE_POINTER)
      type = reader_lanewise_type(parser->reader, type, index);
  }
  IrInst *inst = body_emit(parser->body, op, type);
  inst->flags = flags;
  inst->element_type = element;
  return inst;
}

/* Takes ", align N" if it is there, and gives the instruction that or `otherwise`. Returns whether it was. */
static inline bool parse_access_alignment(Parser *parser, IrInst *inst, uint64_t otherwise) {
  Lexer *lexer = &parser->lexer;
  const char *at = lexer->at;
  unsigned digit = (uint8_t)at[8] - (unsigned)'0';
  if (LEX_MATCHES(at, ", align ") && digit <= 8 && is_power_of_two(digit) && !lex_is_digit(at[9])) {
    lex_advance(lexer, at + 9);
    inst->log_alignment = (uint8_t)lowest_bit(digit);
  } else if (lex_accept(lexer, ',') && LEX_ACCEPT_WORD(lexer, "align")) {
    inst->log_alignment = body_log_alignment(parser->body, lowest_bit(parse_alignment(parser)));
  } else {
    lexer->at = at;
    inst->log_alignment = otherwise ? (uint8_t)highest_bit(otherwise) : 0;
    if (parser->reader->detail == IR_DETAIL_VERBATIM) inst->flags |= IR_ALIGNMENT_IMPLIED;
    return false;
  }
  return true;
}

static IrInst *parse_alloca(Parser *parser, IrOp op) {
  Lexer *lexer = &parser->lexer;
  if (LEX_AT_WORD(lexer, "inalloca")) lex_reject(lexer, "'inalloca' is not supported");
  uint32_t flags = LEX_ACCEPT_WORD(lexer, "swifterror") ? IR_HOLDS_ERROR : 0;
  const IrType *type = parse_type(parser);
  const char *comma = lexer->at;
  bool has_count = accept_comma(lexer) && *lexer->at != 'a' /* align, addrspace */;
  IrValue count = has_count ? parse_typed_operand(parser) : body_number(parser->body, parser->reader->types.i32, 1);
  if (!has_count) lexer->at = comma;
  IrInst *inst = body_emit1(parser->body, op, parser->reader->types.pointer, count);
  inst->flags = flags;
  inst->element_type = type;
  if (!parse_access_alignment(parser, inst, 0)) inst->log_alignment = (uint8_t)lowest_bit(ir_preferred_alignment(type));
  if (accept_comma(lexer)) inst->type = reader_pointer_type(parser->reader, parse_address_space(parser));
  return inst;
}

static uint8_t parse_ordering(Lexer *lexer) {
  const Keyword *keyword = lex_peek_keyword(lexer);
  if (keyword->kind != KEYWORD_ORDERING) lex_expected(lexer, "an ordering, such as 'seq_cst'");
  lex_take_keyword(lexer, keyword);
  return (uint8_t)keyword->value;
}

static void parse_scope_and_ordering(Parser *parser, IrInst *inst) {
  Lexer *lexer = &parser->lexer;
  if (LEX_ACCEPT_WORD(lexer, "singlethread")) inst->flags |= IR_SINGLE_THREAD;
  if (LEX_ACCEPT_WORD(lexer, "syncscope")) {
    lex_expect(lexer, '(');
    body_set_scope(parser->body, inst, lex_string(lexer));
    lex_expect(lexer, ')');
  }
  inst->ordering = parse_ordering(lexer);
}

static IrInst *parse_access(Parser *parser, IrOp op) {
  Lexer *lexer = &parser->lexer;
  bool is_atomic = *lexer->at == 'a' && LEX_ACCEPT_WORD(lexer, "atomic");
  bool is_volatile = *lexer->at == 'v' && LEX_ACCEPT_WORD(lexer, "volatile");
  const IrType *type = parse_type(parser);
  IrValue value = op == IR_STORE ? parse_operand(parser, type) : 0, address = parse_next_operand(parser);
  IrInst *inst = op == IR_STORE ? body_emit2(parser->body, op, parser->reader->types.none, address, value)
                                : body_emit1(parser->body, op, type, address);
  if (is_volatile) inst->flags = IR_VOLATILE;
  if (is_atomic) parse_scope_and_ordering(parser, inst);
  parse_access_alignment(parser, inst, type->alignment);
  return inst;
}

static IrInst *parse_fence(Parser *parser, IrOp op) {
  IrInst *inst = body_emit(parser->body, op, parser->reader->types.none);
  parse_scope_and_ordering(parser, inst);
  return inst;
}

static uint32_t parse_update(Lexer *lexer) {
  const char *names[IR_UPDATE_FMINIMUM + 1];
  for (IrUpdate update = 0; update < COUNT_OF(names); update++) names[update] = ir_update_name(update);
  return lex_choose(lexer, names, COUNT_OF(names), "an atomic operation");
}

/* cmpxchg and atomicrmw. */
static IrInst *parse_atomic_update(Parser *parser, IrOp op) {
  Lexer *lexer = &parser->lexer;
  uint32_t flags = op == IR_CMPXCHG && LEX_ACCEPT_WORD(lexer, "weak") ? IR_WEAK : 0;
  if (LEX_ACCEPT_WORD(lexer, "volatile")) flags |= IR_VOLATILE;
  uint32_t update = op == IR_CMPXCHG ? 0 : parse_update(lexer);
  push_operands(parser, op == IR_CMPXCHG ? 3 : 2);
  const IrType *type = body_type_of(parser->body, parser->body->operands.items[1]);
  IrInst *inst = body_emit(parser->body, op, op == IR_CMPXCHG ? reader_cmpxchg_type(parser->reader, type) : type);
  inst->flags = flags;
  parse_scope_and_ordering(parser, inst);
  inst->detail = op == IR_CMPXCHG ? parse_ordering(lexer) : (uint8_t)update;
  parse_access_alignment(parser, inst, type->size);
  return inst;
}

static IrInst *parse_va_arg(Parser *parser, IrOp op) {
  IrValue list = parse_typed_operand(parser);
  lex_expect(&parser->lexer, ',');
  return body_emit1(parser->body, op, parse_type(parser), list);
}

static IrInst *parse_landing_pad(Parser *parser, IrOp op) {
  Lexer *lexer = &parser->lexer;
  const IrType *type = parse_type(parser);
  bool is_cleanup = LEX_ACCEPT_WORD(lexer, "cleanup");
  for (const char *start = lexer->at; LEX_ACCEPT_WORD(lexer, "catch") || LEX_ACCEPT_WORD(lexer, "filter");
       start = lexer->at) {
    const IrConstant *clause = expression_require_static(parser->reader, parse_typed_constant(parser));
    if ((*start == 'f') != (clause->type->kind == IR_TYPE_ARRAY))
      lex_reject_at(lexer, start, "a filter clause takes an array, and a catch clause does not");
    body_push(parser->body, body_constant(parser->body, clause));
  }
  IrInst *inst = body_emit(parser->body, op, type);
  if (is_cleanup) inst->flags = IR_CLEANUP;
  return inst;
}

static IrInst *parse_plain_call(Parser *parser, IrOp op) { return parse_call(parser, op, IR_NO_TAIL_MARK); }

/* ret and resume. */
static IrInst *parse_exit(Parser *parser, IrOp op) {
  const IrType *type = parse_type(parser), *none = parser->reader->types.none;
  if (type == none && op == IR_RET) return body_emit(parser->body, op, none);
  return body_emit1(parser->body, op, none, parse_operand(parser, type));
}

static IrInst *parse_branch(Parser *parser, IrOp op) {
  Body *body = parser->body;
  if (*parser->lexer.at == 'l') {
    *body_successors(body, 1) = parse_label(parser);
    return body_append(body, op, parser->reader->types.none, 0);
  }
  IrValue condition = parse_typed_operand(parser);
  IrBlockId *successors = body_successors(body, 2);
  for (int i = 0; i < 2; i++) {
    lex_expect(&parser->lexer, ',');
    successors[i] = parse_label(parser);
  }
  return body_emit1(body, op, parser->reader->types.none, condition);
}

static IrInst *emit_multiway(Parser *parser, IrOp op) {
  take_labels(parser, body_successors(parser->body, parser->labels.count));
  return body_emit(parser->body, op, parser->reader->types.none);
}

static IrInst *parse_switch(Parser *parser, IrOp op) {
  Lexer *lexer = &parser->lexer;
  push_operands(parser, 1);
  lex_expect(lexer, ',');
  push_label(parser, parse_label(parser));
  lex_expect(lexer, '[');
  while (!lex_accept(lexer, ']')) {
    push_operands(parser, 1);
    lex_expect(lexer, ',');
    push_label(parser, parse_label(parser));
  }
  return emit_multiway(parser, op);
}

void parse_label_list(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  lex_expect(lexer, '[');
  if (*lexer->at != ']') do
      push_label(parser, parse_label(parser));
    while (lex_accept(lexer, ','));
  lex_expect(lexer, ']');
}

static IrInst *parse_indirect_branch(Parser *parser, IrOp op) {
  push_operands(parser, 1);
  lex_expect(&parser->lexer, ',');
  parse_label_list(parser);
  return emit_multiway(parser, op);
}

static IrValue parse_token(Parser *parser) { return parse_operand(parser, parser->reader->types.token); }

/* Pushes the label, if there is one. */
static bool parse_unwind_label(Parser *parser) {
  LEX_EXPECT_WORD(&parser->lexer, "unwind");
  if (!LEX_ACCEPT_WORD(&parser->lexer, "to")) {
    push_label(parser, parse_label(parser));
    return true;
  }
  LEX_EXPECT_WORD(&parser->lexer, "caller");
  return false;
}

static IrInst *parse_catch_switch(Parser *parser, IrOp op) {
  LEX_EXPECT_WORD(&parser->lexer, "within");
  body_push(parser->body, parse_token(parser));
  parse_label_list(parser);
  bool unwinds_here = parse_unwind_label(parser);
  IrInst *inst = emit_multiway(parser, op);
  inst->type = parser->reader->types.token;
  inst->detail = unwinds_here;
  return inst;
}

static IrInst *parse_funclet_pad(Parser *parser, IrOp op) {
  Lexer *lexer = &parser->lexer;
  LEX_EXPECT_WORD(lexer, "within");
  body_push(parser->body, parse_token(parser));
  lex_expect(lexer, '[');
  if (*lexer->at != ']') do
      body_push(parser->body, parse_typed_operand(parser));
    while (lex_accept(lexer, ','));
  lex_expect(lexer, ']');
  return body_emit(parser->body, op, parser->reader->types.token);
}

static IrInst *parse_funclet_return(Parser *parser, IrOp op) {
  LEX_EXPECT_WORD(&parser->lexer, "from");
  body_push(parser->body, parse_token(parser));
  if (op == IR_CLEANUPRET) {
    parse_unwind_label(parser);
  } else {
    LEX_EXPECT_WORD(&parser->lexer, "to");
    push_label(parser, parse_label(parser));
  }
  return emit_multiway(parser, op);
}

static IrInst *parse_unreachable(Parser *parser, IrOp op) {
  return body_emit(parser->body, op, parser->reader->types.none);
}

static __attribute__((noinline)) IrInst *parse_tail_call(Parser *parser, IrTailKind tail) {
  LEX_EXPECT_WORD(&parser->lexer, "call");
  return parse_call(parser, IR_CALL, tail);
}

IrInst *parse_instruction(Parser *parser, const Keyword *keyword) {
  // clang-format off
  static IrInst *(*const parsers[IR_OP_COUNT])(Parser *, IrOp) = {
    [IR_ICMP] = parse_compare, [IR_FCMP] = parse_compare, [IR_SELECT] = parse_select, [IR_FREEZE] = parse_unary,
    [IR_PHI] = parse_phi, [IR_EXTRACTELEMENT] = parse_element_access, [IR_INSERTELEMENT] = parse_element_access,
    [IR_SHUFFLEVECTOR] = parse_shuffle, [IR_EXTRACTVALUE] = parse_member_access, [IR_INSERTVALUE] = parse_member_access,
    [IR_GEP] = parse_gep, [IR_ALLOCA] = parse_alloca, [IR_LOAD] = parse_access, [IR_STORE] = parse_access,
    [IR_FENCE] = parse_fence, [IR_CMPXCHG] = parse_atomic_update, [IR_ATOMICRMW] = parse_atomic_update,
    [IR_VA_ARG] = parse_va_arg, [IR_LANDINGPAD] = parse_landing_pad, [IR_CALL] = parse_plain_call,
    [IR_INVOKE] = parse_plain_call, [IR_CALLBR] = parse_plain_call, [IR_RET] = parse_exit, [IR_RESUME] = parse_exit,
    [IR_BR] = parse_branch, [IR_SWITCH] = parse_switch, [IR_INDIRECTBR] = parse_indirect_branch,
    [IR_UNREACHABLE] = parse_unreachable, [IR_CATCHSWITCH] = parse_catch_switch, [IR_CATCHPAD] = parse_funclet_pad,
    [IR_CLEANUPPAD] = parse_funclet_pad, [IR_CATCHRET] = parse_funclet_return, [IR_CLEANUPRET] = parse_funclet_return,
  };
  // clang-format on
  if (keyword->kind == KEYWORD_TAIL) return parse_tail_call(parser, keyword->value);
  IrOp op = keyword->value;
  if (parsers[op]) return parsers[op](parser, op);
  if (ir_is_binary(op)) return parse_binary(parser, op);
  IrInst *inst = parse_unary(parser, op);
  inst->flags |= parser_implied_flags(keyword);
  return inst;
}
