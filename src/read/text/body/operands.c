/* The names of a body's values and blocks, and the operands that use them. */
#include "read/text/body/operands.h"
#include "ir/print/print.h"

uint32_t *locals_enter_any(Parser *parser, const char *at, uint32_t *number) {
  Name name = lex_name(&parser->lexer, at);
  *number = name.number;
  return names_enter(&parser->locals, parser->lexer.arena, name);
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
  return local & LOCAL_BLOCK ? parser->reader->types.label : body_type_of(parser->body, local);
}

void locals_resolve(Parser *parser, uint32_t earlier, uint32_t local, const char *at) {
  if (!(earlier & BODY_FORWARD))
    lex_reject_at(&parser->lexer, at, "redefinition of '%.*s'", STRING_ARGS(spelling_at(parser, at)));
  Forward *forward = &parser->body->forwards.items[earlier & ~(BODY_FORWARD | LOCAL_BLOCK)];
  const IrType *type = type_of_local(parser, local);
  if (forward->type != type) reject_use(parser, parser->lexer.start + forward->position, type, forward->type);
  forward->definition = local & ~LOCAL_BLOCK;
  parser->resolved_count++;
}

void locals_require_defined(Parser *parser) {
  if (parser->resolved_count == parser->body->forwards.count) return;
  const Forward *forward = parser->body->forwards.items;
  while (forward->definition != BODY_UNDEFINED) forward++;
  const char *at = parser->lexer.start + forward->position;
  lex_reject_at(&parser->lexer, at, "use of undefined %s '%.*s'",
                forward->type->kind == IR_TYPE_LABEL ? "block" : "value", STRING_ARGS(spelling_at(parser, at)));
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

static OUT_OF_LINE IrValue parse_any_local(Parser *parser, const IrType *type) {
  const char *at = parser->lexer.at;
  Local local = locals_enter(parser, at + 1);
  if (!lex_advance_quickly(&parser->lexer, local.end)) lex_advance(&parser->lexer, local.end);
  if (is_value_of_type(parser, *local.slot, type)) return *local.slot;
  if (type->kind == IR_TYPE_LABEL) lex_reject_at(&parser->lexer, at, "a label cannot be an operand here");
  body_note_forward_use(parser->body);
  if (*local.slot == TABLE_ABSENT)
    *local.slot = body_add_forward(parser->body, type, (SourcePosition)(at - parser->lexer.start));
  else if (type_of_local(parser, *local.slot) != type)
    reject_use(parser, at, type_of_local(parser, *local.slot), type);
  return *local.slot;
}

IrValue parse_local(Parser *parser, const IrType *type) {
  const char *at = parser->lexer.at + 1;
  if (!lex_is_digit(*at)) return parse_any_local(parser, type);
  uint32_t number;
  const char *end = lex_four_digits(at, &number);
  if (LIKELY(number < parser->locals.numbered.count)) {
    uint32_t local = parser->locals.numbered.items[number];
    if (LIKELY(is_value_of_type(parser, local, type) && lex_advance_quickly(&parser->lexer, end))) return local;
  }
  return parse_any_local(parser, type);
}

/* No processor could guess whether a block has been named before, so a Forward is written in any case. */
IrBlockId parse_block_name(Parser *parser) {
  const char *at = parser->lexer.at;
  if (*at != '%') lex_expected(&parser->lexer, "the name of a block");
  Body *body = parser->body;
  Local local = locals_enter(parser, at + 1);
  if (!lex_advance_to_block(&parser->lexer, local.end)) lex_advance(&parser->lexer, local.end);
  uint32_t is_new = *local.slot == TABLE_ABSENT;
  uint32_t forward = body_add_forward(body, body->reader.types.label, (SourcePosition)(at - parser->lexer.start));
  body->forwards.count -= !is_new;
  uint32_t block = *local.slot &= forward | LOCAL_BLOCK | (is_new - 1);
  if (!(block & LOCAL_BLOCK)) reject_use(parser, at, type_of_local(parser, block), body->reader.types.label);
  return block & ~LOCAL_BLOCK;
}
