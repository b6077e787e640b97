/* Integer and floating-point literals. */
#include "ir/print/print.h"
#include "read/text/parser.h"

#include <stdlib.h>

static void negate(uint64_t *words, uint32_t count) {
  bool carry = true;
  for (uint32_t i = 0; i < count; i++) {
    words[i] = ~words[i] + carry;
    carry = carry && !words[i];
  }
}

static void multiply_and_add(uint64_t *words, uint32_t count, uint32_t factor, uint64_t carry) {
  for (uint32_t i = 0; i < count; i++) {
    uint64_t low = (words[i] & UINT32_MAX) * factor + carry, high = (words[i] >> 32) * factor + (low >> 32);
    words[i] = high << 32 | (low & UINT32_MAX);
    carry = high >> 32;
  }
}

static const char *read_decimal(const char *at, uint64_t *words, uint32_t count) {
  bool is_negative = *at == '-';
  at += is_negative;
  for (uint32_t used = 1; lex_is_digit(*at); used += used < count && words[used - 1]) {
    uint32_t factor = 1, digits = 0;
    for (; factor < 1000000000 && lex_is_digit(*at); factor *= 10) digits = digits * 10 + (uint32_t)(*at++ - '0');
    multiply_and_add(words, used, factor, digits);
  }
  if (is_negative) negate(words, count);
  return at;
}

/* The same for one word. */
static const char *read_decimal_word(const char *at, uint64_t *word) {
  static const uint32_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  bool is_negative = *at == '-';
  at += is_negative;
  uint64_t magnitude = 0;
  do {
    uint32_t digits;
    const char *end = lex_short_number(at, &digits);
    magnitude = magnitude * scales[end - at] + digits;
    at = end;
  } while (lex_is_digit(*at));
  *word = is_negative ? -magnitude : magnitude;
  return at;
}

/* The digits of u0x or s0x. The highest bit that is set in the latter is its sign. */
static const char *read_hexadecimal(const char *at, uint64_t *words, uint32_t count, bool is_signed) {
  while (*at == '0') at++;
  const char *end = at;
  while (lex_hex_digit(*end) >= 0) end++;
  uint64_t digits = (uint64_t)(end - at);
  for (uint64_t i = 0; i < MIN(digits, 16 * (uint64_t)count); i++)
    words[i / 16] |= (uint64_t)lex_hex_digit(*(end - 1 - i)) << i % 16 * 4;
  if (!is_signed || !digits) return end;
  uint64_t sign = (digits - 1) * 4 + highest_bit((uint64_t)lex_hex_digit(*at));
  for (uint64_t i = sign / 64; i < count; i++) words[i] |= i == sign / 64 ? ~low_bits(sign % 64) : UINT64_MAX;
  return end;
}

/* As in LLVM, a number that is too wide is truncated. */
static IrConstant parse_integer(Lexer *lexer, const IrType *type) {
  const char *at = lexer->at;
  uint32_t count = (type->bits + 63) / 64;
  uint64_t word = 0, *words = count == 1 ? &word : ARENA_ZEROED(lexer->arena, uint64_t, count);
  if ((*at == 'u' || *at == 's') && lex_hex_digit(at[3]) >= 0)
    at = read_hexadecimal(at + 3, words, count, *at == 's');
  else if (lex_is_digit(at[*at == '-']))
    at = count == 1 ? read_decimal_word(at, words) : read_decimal(at, words, count);
  if (at == lexer->at || lex_is(*at, CHAR_NAME)) lex_expected(lexer, "an integer");
  lex_advance(lexer, at);
  words[count - 1] &= low_bits(type->bits - (count - 1) * 64);
  if (count == 1) return (IrConstant){.kind = IR_CONSTANT_BITS, .type = type, .word = word};
  return (IrConstant){.kind = IR_CONSTANT_BITS, .type = type, .words = words};
}

/* The bits of a double in a format with fewer of them. Returns false if that would change the value. */
static bool narrow(uint64_t *bits, unsigned exponent_width, unsigned fraction_width) {
  uint64_t sign = *bits >> 63, fraction = *bits & low_bits(52);
  int64_t field = (int64_t)(*bits >> 52 & 0x7ff), most = (int64_t)low_bits(exponent_width);
  int64_t exponent = field - 1023 + most / 2;
  unsigned dropped = 52 - fraction_width;
  if (field == 0x7ff) {
    exponent = most;
  } else if (!field && !fraction) {
    exponent = 0;
  } else if (exponent >= most || exponent < -(int64_t)fraction_width) {
    return false;
  } else if (exponent <= 0) {
    fraction |= BIT(52);
    dropped += (unsigned)(1 - exponent);
    exponent = 0;
  }
  *bits = (sign << exponent_width | (uint64_t)exponent) << fraction_width | fraction >> dropped;
  return !(fraction & low_bits(dropped));
}

/* strtod takes its decimal point from the locale, so it is given the digits without one. */
static const char *read_decimal_float(Lexer *lexer, uint64_t *bits) {
  const char *at = lexer->at + (*lexer->at == '-' || *lexer->at == '+'), *point = at;
  while (lex_is_digit(*point)) point++;
  if (point == at || *point != '.') lex_expected(lexer, "a floating-point number, such as 1.0");
  const char *end = point + 1;
  while (lex_is_digit(*end)) end++;
  Buffer digits = {.arena = lexer->arena};
  buffer_put(&digits, lexer->at, (size_t)(point - lexer->at));
  buffer_put(&digits, point + 1, (size_t)(end - point - 1));
  long long exponent = -(end - point - 1);
  if ((*end | 0x20) == 'e' && lex_is_digit(end[1 + (end[1] == '-' || end[1] == '+')])) {
    char *exponent_end;
    long long written = strtoll(end + 1, &exponent_end, 10);
    exponent += MAX(MIN(written, INT64_MAX / 2), INT64_MIN / 2);
    end = exponent_end;
  }
  buffer_printf(&digits, "e%lld", exponent);
  buffer_put8(&digits, 0);
  double value = strtod((const char *)digits.bytes, NULL);
  memcpy(bits, &value, sizeof value);
  return end;
}

static const char *read_hex_word(const char *at, unsigned most_digits, uint64_t *word) {
  for (; most_digits && lex_hex_digit(*at) >= 0; most_digits--) *word = *word << 4 | (uint64_t)lex_hex_digit(*at++);
  return at;
}

static IrConstant parse_float(Lexer *lexer, const IrType *type) {
  static const struct {
    char letter; /* After 0x, where the digits are its own bits and not a double's. */
    uint8_t exponent_width, fraction_width;
  } formats[] = {
      [IR_TYPE_HALF] = {'H', 5, 10}, [IR_TYPE_BFLOAT] = {'R', 8, 7},   [IR_TYPE_FLOAT] = {0, 8, 23},
      [IR_TYPE_DOUBLE] = {0, 0, 0},  [IR_TYPE_X86_FP80] = {'K', 0, 0}, [IR_TYPE_FP128] = {'L', 0, 0},
  };
  const char *at = lexer->at;
  uint64_t words[2] = {0};
  bool is_hex = LEX_MATCHES(at, "0x"), fits = true;
  if (is_hex && at[2] && at[2] == formats[type->kind].letter) {
    at += 3;
    if (type->kind == IR_TYPE_X86_FP80) at = read_hex_word(at, 4, &words[1]);
    bool is_short = type->kind == IR_TYPE_FP128 && lex_name_end(at) - at < 16; /* Then it is the second half. */
    if (!is_short) at = read_hex_word(at, MIN(type->bits / 4, 16), &words[0]);
    if (type->kind == IR_TYPE_FP128) at = read_hex_word(at, 16, &words[1]);
  } else {
    at = is_hex ? read_hex_word(at + 2, 16, &words[0]) : read_decimal_float(lexer, &words[0]);
    if (type->kind != IR_TYPE_DOUBLE)
      fits =
          type->bits < 64 && narrow(&words[0], formats[type->kind].exponent_width, formats[type->kind].fraction_width);
  }
  if (!fits || lex_is(*at, CHAR_NAME) || lex_hex_digit(at[-1]) < (at[-1] == '.' ? -1 : 0))
    lex_reject(lexer, "this number is not exactly a value of type '%s'", ir_type_name(lexer->arena, type));
  lex_advance(lexer, at);
  if (type->bits <= 64) return (IrConstant){.kind = IR_CONSTANT_BITS, .type = type, .word = words[0]};
  return (IrConstant){.kind = IR_CONSTANT_BITS, .type = type, .words = arena_copy(lexer->arena, words, sizeof words)};
}

IrConstant parse_number(Lexer *lexer, const IrType *type) {
  if (type->kind == IR_TYPE_INTEGER) return parse_integer(lexer, type);
  if (ir_is_float(type)) return parse_float(lexer, type);
  lex_reject(lexer, "a number cannot have type '%s'", ir_type_name(lexer->arena, type));
}
