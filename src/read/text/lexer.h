/* The cursor that the parser moves through the text. There are no tokens: the parser mostly knows what comes next,
 * and compares a few bytes at once to see that it does. The cursor always rests on the start of a token, and the zero
 * bytes after the source stop every scan. */
#ifndef BELAY_READ_TEXT_LEXER_H
#define BELAY_READ_TEXT_LEXER_H

#include "read/text/keywords.h"
#include "read/text/scan.h"
#include "support/arena.h"

typedef struct Lexer {
  const char *at;
  const char *start, *end; /* Of the whole source. */
  const KeywordTable *keywords;
  Arena *arena;
} Lexer;

enum {
  CHAR_GAP = 1,      /* White space, or the start of a comment. */
  CHAR_NAME = 2,     /* May be part of a name or a word. */
  CHAR_IN_LABEL = 4, /* Likewise, or a colon. */
  CHAR_IN_TYPE = 8,  /* After a type, may start more of it: `*`, `(` or `addrspace`. */
};
extern const uint8_t lex_classes[256];

static inline bool lex_is(char c, unsigned classes) { return lex_classes[(uint8_t)c] & classes; }
static inline bool lex_is_digit(char c) { return (uint8_t)(c - '0') < 10; }

extern const uint8_t lex_hex_digits[256]; /* Each one's value, plus 1. */

/* -1 if it is not one. */
static inline int lex_hex_digit(char c) { return lex_hex_digits[(uint8_t)c] - 1; }

static inline SourcePosition lex_position(const Lexer *lexer) { return (SourcePosition)(lexer->at - lexer->start); }

#define lex_reject_at(lexer, where, ...)                                                                               \
  trap_reject((lexer)->arena->trap, (SourcePosition)((where) - (lexer)->start), __VA_ARGS__)
#define lex_reject(lexer, ...) lex_reject_at(lexer, (lexer)->at, __VA_ARGS__)

/* Rejects what is at the cursor, saying what should have been. */
_Noreturn void lex_expected(const Lexer *lexer, const char *what);
_Noreturn void lex_expected_char(const Lexer *lexer, char c);
_Noreturn void lex_expected_word(const Lexer *lexer, const char *word);

/* Where a comment at `at` ends: as in LLVM, at a carriage return too. */
const char *lex_line_end(const Lexer *lexer, const char *at);

/* The first token at or after `at`. */
const char *lex_skip_gap(const Lexer *lexer, const char *at);

/* Moves the cursor to the first token at or after `to`. */
static inline void lex_advance(Lexer *lexer, const char *to) {
  if (*to == ' ') to++;
  lexer->at = UNLIKELY(lex_is(*to, CHAR_GAP)) ? lex_skip_gap(lexer, to) : to;
}

/* Likewise, if a word ends at `to`, and any gap there is one that LLVM prints after an operand. Callers need no frame
 * for this much. */
static inline bool lex_advance_quickly(Lexer *lexer, const char *to) {
  if (lex_is(*to, CHAR_GAP | CHAR_NAME)) {
    if (memcmp(to, "\n ", 2) == 0 && to[2] == ' ')
      to += 3;
    else if (*to == ' ')
      to++;
    else
      return false;
    if (lex_is(*to, CHAR_GAP)) return false;
  }
  lexer->at = to;
  return true;
}

/* Likewise for the gap after a terminator. */
static inline bool lex_advance_to_block(Lexer *lexer, const char *to) {
  if (memcmp(to, "\n\n", 2) != 0 || lex_is(to[2], CHAR_GAP)) return false;
  lexer->at = to + 2;
  return true;
}

static inline bool lex_accept(Lexer *lexer, char c) {
  if (*lexer->at != c) return false;
  lex_advance(lexer, lexer->at + 1);
  return true;
}

static inline void lex_expect(Lexer *lexer, char c) {
  if (UNLIKELY(!lex_accept(lexer, c))) lex_expected_char(lexer, c);
}

/* Whether the text at `at` starts with a literal. */
#define LEX_MATCHES(at, literal) (memcmp(at, literal, sizeof(literal) - 1) == 0)

void lex_take_any_comma(Lexer *lexer);

/* The same as lex_expect, in less code. */
static inline void lex_take_comma(Lexer *lexer) {
  if (LIKELY(LEX_MATCHES(lexer->at, ", ") && !lex_is(lexer->at[2], CHAR_GAP)))
    lexer->at += 2;
  else
    lex_take_any_comma(lexer);
}

/* Whether the cursor is on a word, and not on a label that is spelled the same. */
#define LEX_AT_WORD(lexer, word)                                                                                       \
  (LEX_MATCHES((lexer)->at, word) && !lex_is((lexer)->at[sizeof(word) - 1], CHAR_IN_LABEL))
#define LEX_ACCEPT_WORD(lexer, word)                                                                                   \
  (LEX_AT_WORD(lexer, word) && (lex_advance(lexer, (lexer)->at + sizeof(word) - 1), true))
#define LEX_EXPECT_WORD(lexer, word) (LEX_ACCEPT_WORD(lexer, word) ? (void)0 : lex_expected_word(lexer, word))

SCAN_INLINE Matches lex_ends_name(const char *at) {
  Bytes bytes = scan_load(at);
  return ~(scan_within(bytes | 0x20, 'a', 'z') | (scan_within(bytes, '-', '9') ^ (bytes == '/')) | (bytes == '_') |
           (bytes == '$'));
}

const char *lex_name_end(const char *at);
bool lex_at_label(const Lexer *lexer);

/* The end of the first 8 or fewer digits at `at`, and their value if there are any. It takes no branch, since a
 * processor could not guess how many there are: each step joins neighbouring numbers into ones twice as long. */
static inline const char *lex_short_number(const char *at, uint32_t *number) {
  const uint64_t each = 0x0101010101010101U;
  uint64_t digits = scan_word(at) ^ '0' * each, others = ((digits + 6 * each) | digits) & 0xf0 * each;
  unsigned count = others ? lowest_bit(others) / 8 : 8;
  digits <<= -count * 8 & 63;
  digits = (digits * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ffU;
  digits = (digits * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffffU;
  *number = (uint32_t)(digits * (1 + (UINT64_C(10000) << 32)) >> 32);
  return at + count;
}

/* The same for up to 4, which is quicker, and enough for most names. */
static inline const char *lex_four_digits(const char *at, uint32_t *number) {
  uint32_t digits = (uint32_t)scan_word(at) ^ 0x30303030, others = ((digits + 0x06060606) | digits) & 0xf0f0f0f0;
  unsigned count = lowest_bit(others | BIT(32)) / 8;
  digits <<= -count * 8 & 31;
  digits = (digits * (1 + (10 << 8)) >> 8) & 0x00ff00ff;
  *number = digits * (1 + (100 << 16)) >> 16;
  return at + count;
}

/* The word at the cursor, which does not move. A label is no keyword. */
const Keyword *lex_peek_keyword(const Lexer *lexer);

static inline void lex_take_keyword(Lexer *lexer, const Keyword *keyword) {
  lex_advance(lexer, lexer->at + keyword->length);
}

/* Takes one of `count` words, and returns its index. */
uint32_t lex_choose(Lexer *lexer, const char *const *words, uint32_t count, const char *what);

/* A number, decimal or after "u0x", no greater than `limit`. */
uint64_t lex_number(Lexer *lexer, uint64_t limit);

/* The end of the string whose opening quote is at `at`, or NULL if it has none. */
const char *lex_string_end(const Lexer *lexer, const char *at);

/* A copy that scan.h may read past the end of. All the strings and names that the lexer gives are padded so. */
String lex_pad(Arena *arena, String text);

/* A string, unescaped. It lies in the source unless it has escapes. */
String lex_string(Lexer *lexer);

/* The name of a kind or a list of metadata, which starts at `at`, unescaped. */
String lex_metadata_name(Lexer *lexer, const char *at);

/* What follows a sigil such as % or @. */
typedef struct Name {
  String text;
  uint32_t number; /* NOT_NUMBERED unless it is all digits, and not quoted. */
} Name;
#define NOT_NUMBERED UINT32_MAX

/* Takes the name that starts at `at`. */
Name lex_name(Lexer *lexer, const char *at);

/* Moves past one token. */
void lex_skip_token(Lexer *lexer);

/* Moves past the bracket at the cursor, its partner, and all between them. */
void lex_skip_group(Lexer *lexer);

#endif
