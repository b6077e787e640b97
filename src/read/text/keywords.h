/* The words that the parser looks up, as opposed to those that it expects at some point and compares. */
#ifndef BELAY_READ_TEXT_KEYWORDS_H
#define BELAY_READ_TEXT_KEYWORDS_H

#include "read/text/scan.h"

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
  KEYWORD_METADATA,  /* Any word in a node. These have a table of their own. */
} KeywordKind;

enum { NO_PREDICATE = 255 };

typedef enum GlobalProperty {
  PROPERTY_IGNORED,
  PROPERTY_DSO_LOCAL,
  PROPERTY_THREAD_LOCAL,
  PROPERTY_UNNAMED_ADDRESS,
} GlobalProperty;

enum { KEYWORD_HASH_BITS = 10, KEYWORD_TEXT_BYTES = 5120 };

typedef struct Keyword {
  uint32_t value;
  uint16_t spelling; /* Where that is in the table's text. */
  uint8_t kind;      /* KeywordKind */
  uint8_t length;
} Keyword;

/* Open addressing with linear probing. */
typedef struct KeywordTable {
  Keyword slots[1 << KEYWORD_HASH_BITS];
  bool starts_attribute[1 << KEYWORD_HASH_BITS]; /* By keywords_start. */
  uint32_t text_size;
  char text[KEYWORD_TEXT_BYTES + SCAN_BYTES];
} KeywordTable;

/* A hash of a word's first three bytes. */
static inline size_t keywords_start(const char *word) {
  return (uint32_t)scan_word(word) * (0x9e3779U << 8) >> (32 - KEYWORD_HASH_BITS);
}

/* The table must be zeroed. */
void keywords_fill(KeywordTable *table);
void keywords_add(KeywordTable *table, KeywordKind kind, uint32_t value, const char *word);

/* The slot of a padded word. If it is no keyword, that has the kind KEYWORD_NONE. */
SCAN_INLINE size_t keywords_find(const KeywordTable *table, const char *word, size_t length) {
  size_t index = (size_t)(scan_hash(word, length) >> (64 - KEYWORD_HASH_BITS));
  for (;; index = (index + 1) % COUNT_OF(table->slots)) {
    const Keyword *keyword = &table->slots[index];
    if (!keyword->kind || (keyword->length == length && scan_equal(table->text + keyword->spelling, word, length)))
      return index;
  }
}

#endif
