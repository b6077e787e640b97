#include "read/text/lexer.h"

#include "read/text/scan.h"

// clang-format off
#define G CHAR_GAP
#define N (CHAR_NAME | CHAR_IN_LABEL)
const uint8_t lex_classes[256] = {
  0, 0, 0, 0, 0, 0, 0, 0, 0, G, G, G, G, G, 0, 0,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  G, 0, 0, 0, N, 0, 0, 0, 0, 0, 0, 0, 0, N, N, G, /*  !"#$%&'()*+,-./ */
  N, N, N, N, N, N, N, N, N, N, CHAR_IN_LABEL, G, 0, 0, 0, 0, /* 0123456789:;<=>? */
  0, N, N, N, N, N, N, N, N, N, N, N, N, N, N, N, /* @ABCDEFGHIJKLMNO */
  N, N, N, N, N, N, N, N, N, N, N, 0, 0, 0, 0, N, /* PQRSTUVWXYZ[\]^_ */
  0, N, N, N, N, N, N, N, N, N, N, N, N, N, N, N, /* `abcdefghijklmno */
  N, N, N, N, N, N, N, N, N, N, N, 0, 0, 0, 0, 0, /* pqrstuvwxyz{|}~  */
};
#undef G
#undef N
// clang-format on

int lex_hex_digit(char c) {
  if (lex_is_digit(c)) return c - '0';
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

void lex_expected(const Lexer *lexer, const char *what) {
  const char *at = lexer->at;
  if (at >= lexer->end) lex_reject_at(lexer, lexer->end, "expected %s, but the file ends here", what);
  if (*at < ' ' || *at > '~') lex_reject(lexer, "expected %s, not the byte 0x%02x", what, (uint8_t)*at);
  const char *end = lex_is(*at, CHAR_NAME) || strchr("%@!#", *at) ? lex_name_end(at + 1) : at + 1;
  lex_reject(lexer, "expected %s, not '%.*s'", what, (int)MIN(end - at, 60), at);
}

void lex_expected_char(const Lexer *lexer, char c) { lex_expected(lexer, (char[]){'\'', c, '\'', 0}); }

void lex_expected_word(const Lexer *lexer, const char *word) {
  char quoted[32] = "'";
  size_t length = MIN(strlen(word), sizeof quoted - 3);
  memcpy(quoted + 1, word, length);
  quoted[length + 1] = '\'';
  lex_expected(lexer, quoted);
}

static inline Matches ends_name(const char *at) {
  Bytes bytes = scan_load(at);
  return ~(scan_within(bytes | 0x20, 'a', 'z') | (scan_within(bytes, '-', '9') ^ (bytes == '/')) | (bytes == '_') |
           (bytes == '$'));
}

const char *lex_name_end(const char *at) { return scan_to(at, ends_name); }

static inline Matches is_control(const char *at) { return scan_within(scan_load(at), 0, '\r'); }

const char *lex_line_end(const Lexer *lexer, const char *at) {
  while (*(at = scan_to(at, is_control)) != '\n' && *at != '\r' && at < lexer->end) at++;
  return at;
}

static inline Matches is_not_space(const char *at) { return scan_load(at) != ' '; }

static bool is_before_instruction(const char *at) {
  return LEX_MATCHES(at, "\n ") && at[2] == ' ' && !lex_is(at[3], CHAR_GAP);
}

static __attribute__((noinline)) const char *skip_long_gap(const Lexer *lexer, const char *at) {
  while (lex_is(*at, CHAR_GAP)) {
    if (*at == ';') {
      at = lex_line_end(lexer, at);
      if (LIKELY(is_before_instruction(at))) return at + 3;
    } else if (*at == '/') {
      if (at[1] != '*') break;
      for (at += 2; at < lexer->end && !LEX_MATCHES(at, "*/");) at++;
      at = MIN(at + 2, lexer->end);
    } else {
      at = scan_to(at + 1, is_not_space); /* LLVM pads a label's line with spaces as far as its comment. */
    }
  }
  return at;
}

const char *lex_skip_gap(const Lexer *lexer, const char *at) {
  if (LIKELY(is_before_instruction(at))) return at + 3;
  if (LEX_MATCHES(at, "\n\n") && !lex_is(at[2], CHAR_GAP)) return at + 2;
  return skip_long_gap(lexer, at);
}

static __attribute__((noinline)) const Keyword *peek_slowly(const Lexer *lexer) {
  static const Keyword none = {0};
  const char *end = lex_name_end(lexer->at);
  return *end == ':' ? &none : keywords_find(lexer->keywords, (String){lexer->at, (size_t)(end - lexer->at)});
}

/* A mask of the bytes before the first space, line end, comma or parenthesis; all ones if there is none. */
static uint64_t word_mask(uint64_t bytes) {
  uint64_t stops = (bytes - '-' * LEX_EACH_BYTE) & ~bytes & 0x80 * LEX_EACH_BYTE;
  return ((stops & -stops) >> 7) - 1;
}

static __attribute__((noinline)) const Keyword *peek_long_keyword(const Lexer *lexer, uint64_t head) {
  uint64_t tail = lex_load(lexer->at + 8);
  tail &= word_mask(tail);
  const Keyword *keyword = &lexer->keywords->slots[keyword_hash(head, tail)];
  bool is_match = keyword->head == head && keyword->tail == tail && !lex_is(lexer->at[keyword->length], CHAR_IN_LABEL);
  return is_match && keyword->length <= 16 ? keyword : peek_slowly(lexer);
}

/* Most keywords end in one of those bytes, and are in their first slot. */
const Keyword *lex_peek_keyword(const Lexer *lexer) {
  uint64_t head = lex_load(lexer->at), mask = word_mask(head);
  if (mask == UINT64_MAX) return peek_long_keyword(lexer, head);
  head &= mask;
  const Keyword *keyword = &lexer->keywords->slots[keyword_hash(head, 0)];
  return LIKELY(keyword->head == head && lexer->at[keyword->length] != '$') ? keyword : peek_slowly(lexer);
}

uint32_t lex_choose(Lexer *lexer, const char *const *words, uint32_t count, const char *what) {
  String word = {lexer->at, (size_t)(lex_name_end(lexer->at) - lexer->at)};
  for (uint32_t i = 0; i < count; i++) {
    if (!string_equal(word, string_of(words[i]))) continue;
    lex_advance(lexer, word.bytes + word.length);
    return i;
  }
  lex_expected(lexer, what);
}

uint64_t lex_number(Lexer *lexer, uint64_t limit) {
  const char *at = lexer->at;
  uint64_t number = 0;
  bool overflows = false;
  if (UNLIKELY(!lex_is_digit(*at))) {
    if (!LEX_MATCHES(at, "u0x") || lex_hex_digit(at[3]) < 0) lex_expected(lexer, "a number");
    for (at += 3; lex_hex_digit(*at) >= 0; at++) {
      overflows |= number >> 60 != 0;
      number = number << 4 | (uint64_t)lex_hex_digit(*at);
    }
  }
  for (; lex_is_digit(*at); at++) {
    overflows |= __builtin_mul_overflow(number, 10, &number);
    overflows |= __builtin_add_overflow(number, (uint64_t)(*at - '0'), &number);
  }
  if (overflows || number > limit)
    lex_reject(lexer, "this number is too large; the limit here is %llu", (unsigned long long)limit);
  lex_advance(lexer, at);
  return number;
}

const char *lex_string_end(const Lexer *lexer, const char *at) {
  const char *quote = memchr(at + 1, '"', (size_t)(lexer->end - at - 1));
  return quote ? quote + 1 : NULL;
}

static String unescape(Arena *arena, String raw) {
  char *bytes = arena_allocate(arena, raw.length);
  size_t length = 0;
  for (const char *at = raw.bytes, *end = at + raw.length; at < end; at++) {
    char c = *at;
    if (c == '\\' && at[1] == '\\') {
      at++;
    } else if (c == '\\' && lex_hex_digit(at[1]) >= 0 && lex_hex_digit(at[2]) >= 0) {
      c = (char)(lex_hex_digit(at[1]) * 16 + lex_hex_digit(at[2]));
      at += 2;
    }
    bytes[length++] = c;
  }
  return (String){bytes, length};
}

static String take_string(Lexer *lexer, const char *quote) {
  const char *end = lex_string_end(lexer, quote);
  if (!end) lex_reject_at(lexer, quote, "this string never ends");
  String raw = {quote + 1, (size_t)(end - quote - 2)};
  lex_advance(lexer, end);
  return memchr(raw.bytes, '\\', raw.length) ? unescape(lexer->arena, raw) : raw;
}

String lex_string(Lexer *lexer) {
  if (*lexer->at != '"') lex_expected(lexer, "a string");
  return take_string(lexer, lexer->at);
}

String lex_metadata_name(Lexer *lexer, const char *at) {
  const char *first_end = lex_name_end(at), *end = first_end;
  while (*end == '\\') end = lex_name_end(end + 1);
  lex_advance(lexer, end);
  String raw = {at, (size_t)(end - at)};
  return end == first_end ? raw : unescape(lexer->arena, raw);
}

Name lex_name(Lexer *lexer, const char *at) {
  if (*at == '"') {
    String text = take_string(lexer, at);
    if (!text.length || memchr(text.bytes, 0, text.length))
      lex_reject_at(lexer, at, "a name may neither be empty nor hold a zero byte");
    return (Name){text, NOT_NUMBERED};
  }
  const char *end = at;
  uint64_t number = 0;
  for (; lex_is_digit(*end) && number < NOT_NUMBERED; end++) number = number * 10 + (uint64_t)(*end - '0');
  if (lex_is(*end, CHAR_NAME) || number > NOT_NUMBERED) number = NOT_NUMBERED;
  if (number == NOT_NUMBERED) end = lex_name_end(end);
  if (end == at) {
    lexer->at = at;
    lex_expected(lexer, "a name");
  }
  lex_advance(lexer, end);
  return (Name){{at, (size_t)(end - at)}, (uint32_t)number};
}

void lex_skip_token(Lexer *lexer) {
  const char *at = lexer->at;
  if (at >= lexer->end) lex_expected(lexer, "more");
  at += *at == '%' || *at == '@' || *at == '$' || *at == '!';
  const char *end = *at == '"' ? lex_string_end(lexer, at) : lex_name_end(at);
  if (!end) lex_reject_at(lexer, at, "this string never ends");
  lex_advance(lexer, end == lexer->at ? end + 1 : end);
}

void lex_skip_group(Lexer *lexer) {
  const char *at = lexer->at;
  for (size_t depth = 0;; at++) {
    switch (*at) {
    case '(':
    case '[':
    case '{':
    case '<': depth++; break;
    case ')':
    case ']':
    case '}':
    case '>':
      if (depth-- > 1) break;
      lex_advance(lexer, at + 1);
      return;
    case '"':
      at = lex_string_end(lexer, at);
      if (!at) lex_reject(lexer, "this bracket is never closed");
      at--;
      break;
    case ';':
    case '/': at = MAX(lex_skip_gap(lexer, at) - 1, at); break;
    case 0:
      if (at >= lexer->end) lex_reject(lexer, "this bracket is never closed");
      break;
    default: break;
    }
  }
}
