#include "read/text/lexer.h"

// clang-format off
#define G CHAR_GAP
#define N (CHAR_NAME | CHAR_IN_LABEL)
#define T CHAR_IN_TYPE
const uint8_t lex_classes[256] = {
  0, 0, 0, 0, 0, 0, 0, 0, 0, G, G, G, G, G, 0, 0,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  G, 0, 0, 0, N, 0, 0, 0, T, 0, T, 0, 0, N, N, G, /*  !"#$%&'()*+,-./ */
  N, N, N, N, N, N, N, N, N, N, CHAR_IN_LABEL, G, 0, 0, 0, 0, /* 0123456789:;<=>? */
  0, N, N, N, N, N, N, N, N, N, N, N, N, N, N, N, /* @ABCDEFGHIJKLMNO */
  N, N, N, N, N, N, N, N, N, N, N, 0, 0, 0, 0, N, /* PQRSTUVWXYZ[\]^_ */
  0, N | T, N, N, N, N, N, N, N, N, N, N, N, N, N, N, /* `abcdefghijklmno */
  N, N, N, N, N, N, N, N, N, N, N, 0, 0, 0, 0, 0, /* pqrstuvwxyz{|}~  */
};
#undef G
#undef N
#undef T

const uint8_t lex_hex_digits[256] = {
  ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ['A'] = 11, 12, 13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
};
// clang-format on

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

void lex_take_any_comma(Lexer *lexer) { lex_expect(lexer, ','); }

const char *lex_name_end(const char *at) { return scan_to(at, lex_ends_name); }

bool lex_at_label(const Lexer *lexer) {
  if (lex_is_digit(*lexer->at)) return true; /* No instruction starts so. */
  const char *end = *lexer->at == '"' ? lex_string_end(lexer, lexer->at) : lex_name_end(lexer->at);
  return end && end > lexer->at && *end == ':';
}

static inline Matches is_control(const char *at) { return scan_within(scan_load(at), 0, '\r'); }

const char *lex_line_end(const Lexer *lexer, const char *at) {
  while (*(at = scan_to(at, is_control)) != '\n' && *at != '\r' && at < lexer->end) at++;
  return at;
}

static inline Matches is_not_space(const char *at) { return scan_load(at) != ' '; }

static bool is_before_instruction(const char *at) {
  return LEX_MATCHES(at, "\n ") && at[2] == ' ' && !lex_is(at[3], CHAR_GAP);
}

static OUT_OF_LINE const char *skip_long_gap(const Lexer *lexer, const char *at) {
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
  if (LEX_MATCHES(at, "\n   ") && LEX_MATCHES(at + 4, " #")) return at + 5; /* A debug record. */
  if (LEX_MATCHES(at, "\n\n") && !lex_is(at[2], CHAR_GAP)) return at + 2;
  return skip_long_gap(lexer, at);
}

const Keyword *lex_peek_keyword(const Lexer *lexer) {
  static const Keyword none = {0};
  const char *end = scan_to(lexer->at, lex_ends_name);
  if (*end == ':') return &none;
  return &lexer->keywords->slots[keywords_find(lexer->keywords, lexer->at, (size_t)(end - lexer->at))];
}

uint32_t lex_choose(Lexer *lexer, const char *const *words, uint32_t count, const char *what) {
  String word = {lexer->at, (size_t)(lex_name_end(lexer->at) - lexer->at)};
  for (uint32_t i = 0; i < count; i++) {
    if (*words[i] != *word.bytes && word.length) continue;
    if (!string_equal(word, string_of(words[i]))) continue;
    lex_advance(lexer, word.bytes + word.length);
    return i;
  }
  lex_expected(lexer, what);
}

uint64_t lex_number(Lexer *lexer, uint64_t limit) {
  uint32_t leading;
  const char *at = lex_short_number(lexer->at, &leading);
  uint64_t number = leading;
  bool overflows = false;
  if (UNLIKELY(at == lexer->at)) {
    number = 0;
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

static inline Matches may_end_string(const char *at) { return (scan_load(at) == '"') | (scan_load(at) == 0); }

const char *lex_string_end(const Lexer *lexer, const char *at) {
  while (*(at = scan_to(at + 1, may_end_string)) != '"')
    if (at >= lexer->end) return NULL;
  return at + 1;
}

String lex_pad(Arena *arena, String text) {
  return (String){memcpy(arena_allocate(arena, text.length + SCAN_BYTES), text.bytes, text.length), text.length};
}

static String unescape(Arena *arena, String raw) {
  char *bytes = arena_allocate(arena, raw.length + SCAN_BYTES), *next = bytes;
  for (const char *at = raw.bytes, *end = at + raw.length; at < end;) {
    if (*at != '\\') {
      size_t plain = lowest_bit(host_gather_flags(scan_load(at) == '\\') | BIT(MIN(end - at, SCAN_BYTES)));
      memcpy(next, at, SCAN_BYTES);
      next += plain;
      at += plain;
    } else if (lex_hex_digit(at[1]) >= 0 && lex_hex_digit(at[2]) >= 0) {
      *next++ = (char)(lex_hex_digit(at[1]) * 16 + lex_hex_digit(at[2]));
      at += 3;
    } else {
      *next++ = '\\';
      at += 1 + (at[1] == '\\');
    }
  }
  return (String){bytes, (size_t)(next - bytes)};
}

static inline Matches ends_plain_string(const char *at) { return may_end_string(at) | (scan_load(at) == '\\'); }

static String take_string(Lexer *lexer, const char *quote, bool is_name) {
  const char *plain_end = scan_to(quote + 1, ends_plain_string);
  bool is_plain = *plain_end == '"';
  const char *end = is_plain ? plain_end + 1 : lex_string_end(lexer, plain_end - 1);
  if (!end) lex_reject_at(lexer, quote, "this string never ends");
  String text = {quote + 1, (size_t)(end - quote - 2)};
  if (!is_plain) text = unescape(lexer->arena, text);
  if (is_name && (!text.length || (!is_plain && memchr(text.bytes, 0, text.length))))
    lex_reject_at(lexer, quote, "a name may neither be empty nor hold a zero byte");
  lex_advance(lexer, end);
  return text;
}

String lex_string(Lexer *lexer) {
  if (*lexer->at != '"') lex_expected(lexer, "a string");
  return take_string(lexer, lexer->at, false);
}

String lex_metadata_name(Lexer *lexer, const char *at) {
  const char *first_end = lex_name_end(at), *end = first_end;
  while (*end == '\\') end = lex_name_end(end + 1);
  lex_advance(lexer, end);
  String raw = {at, (size_t)(end - at)};
  return end == first_end ? raw : unescape(lexer->arena, raw);
}

Name lex_name(Lexer *lexer, const char *at) {
  if (*at == '"') return (Name){take_string(lexer, at, true), NOT_NUMBERED};
  const char *end = at;
  uint64_t number = 0;
  for (; lex_is_digit(*end) && number < NOT_NUMBERED; end++) number = number * 10 + (uint64_t)(*end - '0');
  if (lex_is(*end, CHAR_NAME) || number > NOT_NUMBERED) number = NOT_NUMBERED;
  if (number == NOT_NUMBERED) end = scan_to(end, lex_ends_name);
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

/* All but words, spaces and commas, which are most of what a group holds. */
static inline Matches matters_in_group(const char *at) {
  Bytes bytes = scan_load(at);
  return ~(scan_within(bytes | 0x20, 'a', 'z') | scan_within(bytes, '0', '9') | (bytes == ' ') | (bytes == ',') |
           (bytes == '_'));
}

void lex_skip_group(Lexer *lexer) {
  const char *at = lexer->at;
  for (size_t depth = 0;; at = scan_to(at + 1, matters_in_group)) {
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
