/* The words that the parser looks up, as opposed to those that it expects at some point and compares. */
#ifndef BELAY_READ_TEXT_KEYWORDS_H
#define BELAY_READ_TEXT_KEYWORDS_H

#include "support/base.h"

typedef enum KeywordKind {
  KEYWORD_NONE,
  KEYWORD_OP,         /* IrOp */
  KEYWORD_TAIL,       /* IrTailKind */
  KEYWORD_FLAG,       /* IrFlag */
  KEYWORD_PREDICATE,  /* The IrPredicate of an fcmp, plus 256 times that of an icmp; NO_PREDICATE for neither. */
  KEYWORD_ORDERING,   /* IrOrdering */
  KEYWORD_TYPE,       /* IrTypeKind */
  KEYWORD_CONVENTION, /* IrConvention */
  KEYWORD_LINKAGE,    /* IrLinkage */
  KEYWORD_VISIBILITY, /* IrVisibility */
  KEYWORD_PROPERTY,   /* GlobalProperty */
  KEYWORD_MARK,       /* IrGlobalMark */
  KEYWORD_UNSUPPORTED,
  KEYWORD_ATTRIBUTE, /* IrAttribute */
} KeywordKind;

enum { NO_PREDICATE = 255 };

typedef enum GlobalProperty {
  PROPERTY_IGNORED,
  PROPERTY_DSO_LOCAL,
  PROPERTY_THREAD_LOCAL,
  PROPERTY_UNNAMED_ADDRESS,
} GlobalProperty;

typedef struct Keyword {
  uint64_t head, tail; /* Its first 16 bytes, padded with zeros. */
  const char *spelling;
  uint32_t value;
  uint8_t kind; /* KeywordKind */
  uint8_t length;
} Keyword;

enum { KEYWORD_HASH_BITS = 10 };

/* Open addressing with linear probing. */
typedef struct KeywordTable {
  Keyword slots[1 << KEYWORD_HASH_BITS];
} KeywordTable;

static inline uint32_t keyword_hash(uint64_t head, uint64_t tail) {
  return (uint32_t)((head + tail) * 0x9e3779b97f4a7c15U >> (64 - KEYWORD_HASH_BITS));
}

/* The table must be zeroed. */
void keywords_fill(KeywordTable *table);

/* Never NULL: a word that is no keyword has the kind KEYWORD_NONE. */
const Keyword *keywords_find(const KeywordTable *table, String word);

#endif
