/* Phrases: the runs of words between an instruction's operands, such as "load i32, ptr" or "ptr noundef align 8".
 *
 * A module says a few hundred of them over and over, and what one means depends on nothing but its spelling. So each is
 * parsed once, and from then on is only hashed and compared. All threads share what any has learned, which can change
 * nothing but their speed. */
#ifndef BELAY_READ_TEXT_PHRASES_H
#define BELAY_READ_TEXT_PHRASES_H

#include "ir/function.h"

typedef struct Parser Parser;
typedef struct Phrase Phrase;
typedef struct Phrasebook Phrasebook;

/* Parses what follows an opening, up to any attachment. Returns NULL if that leaves nothing in the body. */
typedef IrInst *InstructionParser(Parser *parser, const Phrase *opening);

struct Phrase {
  const IrType *type;
  const IrType *pointee;          /* What `type` points to, if it was written as a typed pointer. */
  const IrAttributes *attributes; /* Of a call, those of its result. */

  /* Only of an opening. */
  InstructionParser *parse_rest;
  const IrType *address; /* The type of a load's or a getelementptr's first operand, or of a callee. */
  uint32_t flags;
  uint16_t convention;
  uint8_t op;
  uint8_t detail; /* A predicate, an IrTailKind, or whether an access is atomic. */
};

Phrasebook *phrasebook_create(IrModule *module);

/* What these return lasts as long as the parser's arena. */
const Phrase *parse_type_phrase(Parser *parser);
const Phrase *parse_argument_phrase(Parser *parser); /* A type and its attributes. */
const Phrase *parse_opening(Parser *parser);         /* An opcode, and all that may follow it before an operand. */

#endif
