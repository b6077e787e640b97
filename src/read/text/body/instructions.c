/* Instructions, apart from calls. Each function here starts after the opening and stops before any attachment. */
#include "read/text/body/instructions.h"

/* Takes a comma unless an attachment follows it. */
static inline bool accept_comma(Lexer *lexer) {
  const char *comma = lexer->at;
  if (*comma != ',') return false;
  lex_take_comma(lexer);
  if (*lexer->at != '!') return true;
  lexer->at = comma;
  return false;
}

const IrPath *parse_path(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  IndexVec *indices = &parser->labels;
  uint32_t base = indices->count;
  while (accept_comma(lexer)) {
    uint32_t index = (uint32_t)lex_number(lexer, UINT32_MAX);
    VEC_PUSH(lexer->arena, indices, index);
  }
  uint32_t count = indices->count - base;
  IrPath *path = arena_allocate(lexer->arena, sizeof *path + (uint64_t)count * sizeof *path->indices);
  path->count = count;
  for (uint32_t i = 0; i < count; i++) path->indices[i] = indices->items[base + i];
  indices->count = base;
  return path;
}

IrBlockId parse_label(Parser *parser) {
  if (LEX_MATCHES(parser->lexer.at, "labe") && LEX_MATCHES(parser->lexer.at + 3, "el %"))
    parser->lexer.at += 6;
  else
    LEX_EXPECT_WORD(&parser->lexer, "label");
  return parse_block_name(parser);
}

static inline IrBlockId parse_next_label(Parser *parser) {
  if (LEX_MATCHES(parser->lexer.at, ", label ") && parser->lexer.at[8] == '%') {
    parser->lexer.at += 8;
    return parse_block_name(parser);
  }
  lex_take_comma(&parser->lexer);
  return parse_label(parser);
}

static inline IrValue parse_typed_operand(Parser *parser) { return parse_operand(parser, parse_type(parser)); }

static inline IrValue parse_next_operand(Parser *parser) {
  lex_take_comma(&parser->lexer);
  return parse_typed_operand(parser);
}

/* Pushes the operand whose type ended the opening, and the typed ones that make up `count`. */
static void push_operands(Parser *parser, const Phrase *opening, uint32_t count) {
  body_push(parser->body, parse_operand(parser, opening->type));
  while (--count) body_push(parser->body, parse_next_operand(parser));
}

static inline IrInst *with_flags(IrInst *inst, const Phrase *opening) {
  inst->flags = opening->flags;
  return inst;
}

/* Emits an instruction that has two operands of the opening's type. */
SCAN_INLINE IrInst *parse_pair(Parser *parser, const Phrase *opening, const IrType *result) {
  IrValue left = parse_operand(parser, opening->type);
  lex_take_comma(&parser->lexer);
  IrValue right = parse_operand(parser, opening->type);
  return with_flags(body_emit2(parser->body, opening->op, result, left, right), opening);
}

IrInst *parse_binary(Parser *parser, const Phrase *opening) { return parse_pair(parser, opening, opening->type); }

IrInst *parse_compare(Parser *parser, const Phrase *opening) {
  IrInst *inst = parse_pair(parser, opening, parser->reader->types.i1);
  if (opening->type->kind == IR_TYPE_VECTOR)
    inst->type = reader_lanewise_type(parser->reader, inst->type, opening->type);
  inst->detail = opening->detail;
  return inst;
}

IrInst *parse_unary(Parser *parser, const Phrase *opening) {
  return with_flags(body_emit1(parser->body, opening->op, opening->type, parse_operand(parser, opening->type)),
                    opening);
}

IrInst *parse_cast(Parser *parser, const Phrase *opening) {
  IrValue operand = parse_operand(parser, opening->type);
  LEX_EXPECT_WORD(&parser->lexer, "to");
  return with_flags(body_emit1(parser->body, opening->op, parse_type(parser), operand), opening);
}

IrInst *parse_select(Parser *parser, const Phrase *opening) {
  Body *body = parser->body;
  push_operands(parser, opening, 3);
  return with_flags(body_emit(body, IR_SELECT, body_type_of(body, body->operands.items[1])), opening);
}

IrInst *parse_phi(Parser *parser, const Phrase *opening) {
  Lexer *lexer = &parser->lexer;
  Body *body = parser->body;
  uint32_t earlier_users = body->forward_users.count;
  for (bool has_more = opening->detail; has_more;) {
    body_push(body, parse_operand(parser, opening->type));
    lex_take_comma(lexer);
    body_push(body, parse_block_name(parser));
    if (LEX_MATCHES(lexer->at, "], [")) {
      lex_advance(lexer, lexer->at + 4);
      continue;
    }
    lex_expect(lexer, ']');
    has_more = accept_comma(lexer);
    if (has_more) lex_expect(lexer, '[');
  }
  return with_flags(body_emit_phi(body, opening->type, earlier_users), opening);
}

IrInst *parse_element_access(Parser *parser, const Phrase *opening) {
  bool extracts = opening->op == IR_EXTRACTELEMENT;
  push_operands(parser, opening, extracts ? 2 : 3);
  return body_emit(parser->body, opening->op,
                   extracts ? reader_element_type(parser->reader, opening->type) : opening->type);
}

IrInst *parse_shuffle(Parser *parser, const Phrase *opening) {
  push_operands(parser, opening, 2);
  lex_take_comma(&parser->lexer);
  const IrConstant *mask = parse_typed_constant(parser);
  IrInst *inst = body_emit(parser->body, IR_SHUFFLEVECTOR, opening->type);
  reader_shape_shuffle(parser->reader, inst, opening->type, mask);
  return inst;
}

IrInst *parse_member_access(Parser *parser, const Phrase *opening) {
  bool extracts = opening->op == IR_EXTRACTVALUE;
  push_operands(parser, opening, extracts ? 1 : 2);
  const IrPath *path = parse_path(parser);
  const IrType *member = reader_path_type(parser->reader, opening->type, path);
  IrInst *inst = body_emit(parser->body, opening->op, extracts ? member : opening->type);
  inst->path = path;
  return inst;
}

IrInst *parse_gep(Parser *parser, const Phrase *opening) {
  const IrType *type = opening->address;
  body_push(parser->body, parse_operand(parser, type));
  while (accept_comma(&parser->lexer)) {
    const IrType *index = parse_type(parser);
    body_push(parser->body, parse_operand(parser, index));
    if (UNLIKELY(index->kind == IR_TYPE_VECTOR) && type->kind == IR_TYPE_POINTER)
      type = reader_lanewise_type(parser->reader, type, index);
  }
  IrInst *inst = body_emit(parser->body, IR_GEP, type);
  inst->element_type = opening->type;
  return with_flags(inst, opening);
}

static OUT_OF_LINE bool parse_any_alignment(Parser *parser, IrInst *inst, uint64_t otherwise) {
  Lexer *lexer = &parser->lexer;
  const char *at = lexer->at;
  if (lex_accept(lexer, ',') && LEX_ACCEPT_WORD(lexer, "align")) {
    inst->log_alignment = body_log_alignment(parser->body, lowest_bit(parse_alignment(parser)));
    return true;
  }
  lexer->at = at;
  inst->log_alignment = otherwise ? (uint8_t)highest_bit(otherwise) : 0;
  if (parser->reader->detail == IR_DETAIL_VERBATIM) inst->flags |= IR_ALIGNMENT_IMPLIED;
  return false;
}

/* Takes ", align N" if it is there, and gives the instruction that or `otherwise`. Returns whether it was. */
SCAN_INLINE bool parse_access_alignment(Parser *parser, IrInst *inst, uint64_t otherwise) {
  const char *at = parser->lexer.at;
  unsigned digit = (uint8_t)at[8] - (unsigned)'0';
  if (!LEX_MATCHES(at, ", align ") || digit > 8 || !is_power_of_two(digit) ||
      !lex_advance_quickly(&parser->lexer, at + 9))
    return parse_any_alignment(parser, inst, otherwise);
  inst->log_alignment = (uint8_t)lowest_bit(digit);
  return true;
}

IrInst *parse_alloca(Parser *parser, const Phrase *opening) {
  Lexer *lexer = &parser->lexer;
  const char *comma = lexer->at;
  bool has_count = accept_comma(lexer) && *lexer->at != 'a' /* align, addrspace */;
  IrValue count = has_count ? parse_typed_operand(parser) : body_number(parser->body, parser->reader->types.i32, 1);
  if (!has_count) lexer->at = comma;
  IrInst *inst = with_flags(body_emit1(parser->body, IR_ALLOCA, parser->reader->types.pointer, count), opening);
  inst->element_type = opening->type;
  if (!parse_access_alignment(parser, inst, 0))
    inst->log_alignment = (uint8_t)lowest_bit(ir_preferred_alignment(opening->type));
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

SCAN_INLINE IrInst *finish_access(Parser *parser, const Phrase *opening, IrInst *inst) {
  inst->flags = opening->flags;
  if (UNLIKELY(opening->detail)) parse_scope_and_ordering(parser, inst);
  parse_access_alignment(parser, inst, opening->type->alignment);
  return inst;
}

IrInst *parse_load(Parser *parser, const Phrase *opening) {
  IrValue address = parse_operand(parser, opening->address);
  return finish_access(parser, opening, body_emit1(parser->body, IR_LOAD, opening->type, address));
}

IrInst *parse_store(Parser *parser, const Phrase *opening) {
  IrValue value = parse_operand(parser, opening->type), address = parse_next_operand(parser);
  return finish_access(parser, opening, body_emit2(parser->body, IR_STORE, parser->reader->types.none, address, value));
}

IrInst *parse_fence(Parser *parser, const Phrase *opening) {
  IrInst *inst = body_emit(parser->body, IR_FENCE, opening->type);
  parse_scope_and_ordering(parser, inst);
  return inst;
}

/* cmpxchg and atomicrmw. */
IrInst *parse_atomic_update(Parser *parser, const Phrase *opening) {
  bool exchanges = opening->op == IR_CMPXCHG;
  push_operands(parser, opening, exchanges ? 3 : 2);
  const IrType *type = body_type_of(parser->body, parser->body->operands.items[1]);
  IrInst *inst = body_emit(parser->body, opening->op, exchanges ? reader_cmpxchg_type(parser->reader, type) : type);
  inst->flags = opening->flags;
  parse_scope_and_ordering(parser, inst);
  inst->detail = exchanges ? parse_ordering(&parser->lexer) : opening->detail;
  parse_access_alignment(parser, inst, type->size);
  return inst;
}

IrInst *parse_va_arg(Parser *parser, const Phrase *opening) {
  IrValue list = parse_operand(parser, opening->type);
  lex_take_comma(&parser->lexer);
  return body_emit1(parser->body, IR_VA_ARG, parse_type(parser), list);
}

IrInst *parse_landing_pad(Parser *parser, const Phrase *opening) {
  Lexer *lexer = &parser->lexer;
  bool is_cleanup = LEX_ACCEPT_WORD(lexer, "cleanup");
  for (const char *start = lexer->at; LEX_ACCEPT_WORD(lexer, "catch") || LEX_ACCEPT_WORD(lexer, "filter");
       start = lexer->at) {
    const IrConstant *clause = expression_require_static(parser->reader, parse_typed_constant(parser));
    if ((*start == 'f') != (clause->type->kind == IR_TYPE_ARRAY))
      lex_reject_at(lexer, start, "a filter clause takes an array, and a catch clause does not");
    body_push(parser->body, body_constant(parser->body, clause));
  }
  IrInst *inst = body_emit(parser->body, IR_LANDINGPAD, opening->type);
  if (is_cleanup) inst->flags = IR_CLEANUP;
  return inst;
}

/* ret, resume and unreachable. */
IrInst *parse_exit(Parser *parser, const Phrase *opening) {
  const IrType *none = parser->reader->types.none;
  if (opening->type != none || opening->op == IR_RESUME) push_operands(parser, opening, 1);
  return body_emit(parser->body, opening->op, none);
}

IrInst *parse_jump(Parser *parser, const Phrase *opening) {
  IrBlockId target = parse_block_name(parser);
  *body_successors(parser->body, 1) = target;
  return body_emit(parser->body, opening->op, parser->reader->types.none);
}

IrInst *parse_branch(Parser *parser, const Phrase *opening) {
  IrValue condition = parse_operand(parser, opening->type);
  IrBlockId *successors = body_successors(parser->body, 2);
  successors[0] = parse_next_label(parser);
  successors[1] = parse_next_label(parser);
  return body_emit1(parser->body, IR_BR, parser->reader->types.none, condition);
}

static void push_label(Parser *parser, IrBlockId block) { VEC_PUSH(parser->lexer.arena, &parser->labels, block); }

static IrInst *emit_multiway(Parser *parser, IrOp op) {
  IrBlockId *successors = body_successors(parser->body, parser->labels.count);
  VEC_FOR_EACH (label, &parser->labels) *successors++ = *label;
  parser->labels.count = 0;
  return body_emit(parser->body, op, parser->reader->types.none);
}

IrInst *parse_switch(Parser *parser, const Phrase *opening) {
  push_operands(parser, opening, 1);
  push_label(parser, parse_next_label(parser));
  lex_expect(&parser->lexer, '[');
  while (!lex_accept(&parser->lexer, ']')) {
    body_push(parser->body, parse_typed_operand(parser));
    push_label(parser, parse_next_label(parser));
  }
  return emit_multiway(parser, IR_SWITCH);
}

void parse_label_list(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  lex_expect(lexer, '[');
  if (*lexer->at != ']') do
      push_label(parser, parse_label(parser));
    while (lex_accept(lexer, ','));
  lex_expect(lexer, ']');
}

IrInst *parse_indirect_branch(Parser *parser, const Phrase *opening) {
  push_operands(parser, opening, 1);
  lex_take_comma(&parser->lexer);
  parse_label_list(parser);
  return emit_multiway(parser, IR_INDIRECTBR);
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

IrInst *parse_catch_switch(Parser *parser, const Phrase *opening) {
  LEX_EXPECT_WORD(&parser->lexer, "within");
  body_push(parser->body, parse_token(parser));
  parse_label_list(parser);
  bool unwinds_here = parse_unwind_label(parser);
  IrInst *inst = emit_multiway(parser, opening->op);
  inst->type = parser->reader->types.token;
  inst->detail = unwinds_here;
  return inst;
}

IrInst *parse_funclet_pad(Parser *parser, const Phrase *opening) {
  Lexer *lexer = &parser->lexer;
  LEX_EXPECT_WORD(lexer, "within");
  body_push(parser->body, parse_token(parser));
  lex_expect(lexer, '[');
  if (*lexer->at != ']') do
      body_push(parser->body, parse_typed_operand(parser));
    while (lex_accept(lexer, ','));
  lex_expect(lexer, ']');
  return body_emit(parser->body, opening->op, parser->reader->types.token);
}

IrInst *parse_funclet_return(Parser *parser, const Phrase *opening) {
  LEX_EXPECT_WORD(&parser->lexer, "from");
  body_push(parser->body, parse_token(parser));
  if (opening->op == IR_CLEANUPRET) {
    parse_unwind_label(parser);
  } else {
    LEX_EXPECT_WORD(&parser->lexer, "to");
    push_label(parser, parse_label(parser));
  }
  return emit_multiway(parser, opening->op);
}
