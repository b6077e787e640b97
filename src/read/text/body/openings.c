/* How each instruction opens: its opcode, and the flags and types that come before its first operand. */
#include "read/text/body/instructions.h"

uint32_t parse_flags(Parser *parser) {
  uint32_t flags = 0;
  for (const Keyword *keyword; (keyword = lex_peek_keyword(&parser->lexer))->kind == KEYWORD_FLAG;) {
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

static void open_compare(Parser *parser, Phrase *opening) {
  if (opening->op == IR_FCMP || LEX_AT_WORD(&parser->lexer, "samesign")) opening->flags = parse_flags(parser);
  opening->detail = (uint8_t)parse_predicate(parser, opening->op);
}

static void open_alloca(Parser *parser, Phrase *opening) {
  if (LEX_AT_WORD(&parser->lexer, "inalloca")) lex_reject(&parser->lexer, "'inalloca' is not supported");
  if (LEX_ACCEPT_WORD(&parser->lexer, "swifterror")) opening->flags = IR_HOLDS_ERROR;
}

static void open_access(Parser *parser, Phrase *opening) {
  opening->detail = LEX_ACCEPT_WORD(&parser->lexer, "atomic");
  if (LEX_ACCEPT_WORD(&parser->lexer, "volatile")) opening->flags = IR_VOLATILE;
}

static void open_atomic_update(Parser *parser, Phrase *opening) {
  Lexer *lexer = &parser->lexer;
  if (opening->op == IR_CMPXCHG && LEX_ACCEPT_WORD(lexer, "weak")) opening->flags = IR_WEAK;
  if (LEX_ACCEPT_WORD(lexer, "volatile")) opening->flags |= IR_VOLATILE;
  if (opening->op == IR_CMPXCHG) return;
  const char *names[IR_UPDATE_FMINIMUM + 1];
  for (IrUpdate update = 0; update < COUNT_OF(names); update++) names[update] = ir_update_name(update);
  opening->detail = (uint8_t)lex_choose(lexer, names, COUNT_OF(names), "an atomic operation");
}

static void open_call(Parser *parser, Phrase *opening) {
  opening->convention = (uint16_t)parse_convention(parser);
  opening->attributes = parse_value_attributes(parser, NULL);
  opening->address = reader_pointer_type(parser->reader, parse_address_space(parser));
}

/* The parts of an opening, in their order. */
typedef struct Form {
  InstructionParser *parse_rest;
  bool has_flags;
  void (*parse_words)(Parser *parser, Phrase *opening); /* Or NULL. */
  uint8_t type_count;
} Form;

// clang-format off
static const Form binary = {parse_binary, true, NULL, 1}, cast = {parse_cast, true, NULL, 1}, forms[IR_OP_COUNT] = {
  [IR_FNEG]           = {parse_unary,           true,  NULL,               1},
  [IR_FREEZE]         = {parse_unary,           true,  NULL,               1},
  [IR_ICMP]           = {parse_compare,         false, open_compare,       1},
  [IR_FCMP]           = {parse_compare,         false, open_compare,       1},
  [IR_SELECT]         = {parse_select,          true,  NULL,               1},
  [IR_PHI]            = {parse_phi,             true,  NULL,               1},
  [IR_EXTRACTELEMENT] = {parse_element_access,  false, NULL,               1},
  [IR_INSERTELEMENT]  = {parse_element_access,  false, NULL,               1},
  [IR_SHUFFLEVECTOR]  = {parse_shuffle,         false, NULL,               1},
  [IR_EXTRACTVALUE]   = {parse_member_access,   false, NULL,               1},
  [IR_INSERTVALUE]    = {parse_member_access,   false, NULL,               1},
  [IR_GEP]            = {parse_gep,             true,  NULL,               2},
  [IR_ALLOCA]         = {parse_alloca,          false, open_alloca,        1},
  [IR_LOAD]           = {parse_load,            false, open_access,        2},
  [IR_STORE]          = {parse_store,           false, open_access,        1},
  [IR_FENCE]          = {parse_fence,           false, NULL,               0},
  [IR_CMPXCHG]        = {parse_atomic_update,   false, open_atomic_update, 1},
  [IR_ATOMICRMW]      = {parse_atomic_update,   false, open_atomic_update, 1},
  [IR_VA_ARG]         = {parse_va_arg,          false, NULL,               1},
  [IR_LANDINGPAD]     = {parse_landing_pad,     false, NULL,               1},
  [IR_CALL]           = {parse_call,            true,  open_call,          1},
  [IR_INVOKE]         = {parse_call,            true,  open_call,          1},
  [IR_CALLBR]         = {parse_call,            true,  open_call,          1},
  [IR_RET]            = {parse_exit,            false, NULL,               1},
  [IR_RESUME]         = {parse_exit,            false, NULL,               1},
  [IR_UNREACHABLE]    = {parse_exit,            false, NULL,               0},
  [IR_BR]             = {parse_branch,          false, NULL,               1},
  [IR_SWITCH]         = {parse_switch,          false, NULL,               1},
  [IR_INDIRECTBR]     = {parse_indirect_branch, false, NULL,               1},
  [IR_CATCHSWITCH]    = {parse_catch_switch,    false, NULL,               0},
  [IR_CATCHPAD]       = {parse_funclet_pad,     false, NULL,               0},
  [IR_CLEANUPPAD]     = {parse_funclet_pad,     false, NULL,               0},
  [IR_CATCHRET]       = {parse_funclet_return,  false, NULL,               0},
  [IR_CLEANUPRET]     = {parse_funclet_return,  false, NULL,               0},
};
// clang-format on

static _Noreturn void reject_opcode(Parser *parser, const Keyword *keyword) {
  Lexer *lexer = &parser->lexer;
  if (keyword->kind == KEYWORD_UNSUPPORTED) lex_reject(lexer, "'%.*s' is not supported", keyword->length, lexer->at);
  bool starts_statement = lex_position(lexer) == parser->reader->position;
  if (starts_statement && (lex_at_label(lexer) || *lexer->at == '}'))
    lex_reject(lexer, "the block before this has no terminator, such as 'br' or 'ret'");
  lex_expected(lexer, "an instruction");
}

static void parse_opcode(Parser *parser, Phrase *opening) {
  Lexer *lexer = &parser->lexer;
  const Keyword *keyword = lex_peek_keyword(lexer);
  if (keyword->kind != KEYWORD_OP && keyword->kind != KEYWORD_TAIL) reject_opcode(parser, keyword);
  lex_take_keyword(lexer, keyword);
  if (keyword->kind == KEYWORD_OP) {
    opening->op = (uint8_t)keyword->value;
    opening->flags = parser_implied_flags(keyword);
  } else {
    LEX_EXPECT_WORD(lexer, "call");
    opening->op = IR_CALL;
    opening->detail = (uint8_t)keyword->value;
  }
}

void parse_new_opening(Parser *parser, Phrase *opening) {
  parse_opcode(parser, opening);
  const Form *form = ir_is_binary(opening->op) ? &binary : ir_is_cast(opening->op) ? &cast : &forms[opening->op];
  if (form->has_flags) opening->flags |= parse_flags(parser);
  if (form->parse_words) form->parse_words(parser, opening);
  opening->type = form->type_count ? parse_any_type(parser) : parser->reader->types.none;
  if (form->type_count > 1) {
    lex_expect(&parser->lexer, ',');
    opening->address = parse_any_type(parser);
  }
  bool is_jump = opening->op == IR_BR && opening->type->kind == IR_TYPE_LABEL;
  opening->parse_rest = is_jump ? parse_jump : form->parse_rest;
  if (opening->op == IR_PHI) opening->detail = lex_accept(&parser->lexer, '[');
}
