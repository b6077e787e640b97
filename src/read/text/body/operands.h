/* The names of a body's values and blocks, and the operands that use them. */
#ifndef BELAY_READ_TEXT_BODY_OPERANDS_H
#define BELAY_READ_TEXT_BODY_OPERANDS_H

#include "read/text/parser.h"

/* A name stands for a value, or with this bit for a block. Either may be a Forward. */
#define LOCAL_BLOCK ((uint32_t)1 << 30)

typedef struct Local {
  uint32_t *slot;  /* What it stands for, or TABLE_ABSENT. */
  const char *end; /* Where the cursor is to advance to. */
  uint32_t number; /* Or NOT_NUMBERED. */
} Local;

uint32_t *locals_enter_any(Parser *parser, const char *at, uint32_t *number);

/* Finds or adds the name that starts at `at`. */
SCAN_INLINE Local locals_enter(Parser *parser, const char *at) {
  uint32_t number;
  if (lex_is_digit(*at)) {
    const char *end = lex_four_digits(at, &number);
    if (UNLIKELY(lex_is(*end, CHAR_NAME))) {
      end = lex_short_number(at, &number);
      if (lex_is(*end, CHAR_NAME)) number = NOT_NUMBERED;
    }
    if (LIKELY(number < parser->locals.numbered.count))
      return (Local){&parser->locals.numbered.items[number], end, number};
  } else if (lex_is(*at, CHAR_NAME)) {
    const char *end = scan_to(at, lex_ends_name);
    return (Local){names_enter_text(&parser->locals, parser->lexer.arena, at, (size_t)(end - at)), end, NOT_NUMBERED};
  }
  uint32_t any_number, *slot = locals_enter_any(parser, at, &any_number);
  return (Local){slot, parser->lexer.at, any_number};
}

void locals_resolve(Parser *parser, uint32_t earlier, uint32_t local, const char *at);

/* Gives a meaning to the name that is written at `at`. */
static inline void locals_define(Parser *parser, uint32_t *slot, uint32_t local, const char *at) {
  if (*slot != TABLE_ABSENT) locals_resolve(parser, *slot, local, at);
  *slot = local;
}

/* For the end of a body. */
void locals_require_defined(Parser *parser);

IrValue parse_local(Parser *parser, const IrType *type);
IrValue parse_nonlocal(Parser *parser, const IrType *type);
IrBlockId parse_block_name(Parser *parser);

static inline IrValue parse_operand(Parser *parser, const IrType *type) {
  return *parser->lexer.at == '%' ? parse_local(parser, type) : parse_nonlocal(parser, type);
}

#endif
