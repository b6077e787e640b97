#include "graph/number.h"

#include "graph/natural.h"
#include "ir/evaluate.h"
#include "ir/predicate.h"

/* Integers */

static Natural bits_of(Arena *arena, const Value *number) {
  return natural_of_words(arena, graph_words(number), (uint32_t)(number->size / sizeof(uint64_t)));
}

static Value *with_bits(Arena *arena, Type *type, Natural bits) {
  return graph_number(type, natural_words(arena, bits), (bits.count + 1) / 2, 0);
}

static bool has_top_bit(const Value *number) {
  uint32_t bit = number->type->bits - 1;
  return graph_words(number)[bit / 64] >> bit % 64 & 1;
}

static Natural magnitude_of(Arena *arena, const Value *integer, bool is_negative) {
  return is_negative ? natural_negate(arena, bits_of(arena, integer), integer->type->bits) : bits_of(arena, integer);
}

static Value *with_sign(Arena *arena, Type *type, Natural magnitude, bool is_negative) {
  return with_bits(arena, type, is_negative ? natural_negate(arena, magnitude, type->bits) : magnitude);
}

static Value *divide_integers(Arena *arena, IrOp op, Value *left, Value *right) {
  Type *type = left->type;
  bool is_signed = op == IR_SDIV || op == IR_SREM;
  bool is_negative = is_signed && has_top_bit(left), is_by_negative = is_signed && has_top_bit(right);
  if (graph_is_zero(right)) return graph_poison(type);
  Natural rest, quotient = natural_divide(arena, magnitude_of(arena, left, is_negative),
                                          magnitude_of(arena, right, is_by_negative), &rest);
  if (is_by_negative && is_negative && natural_bits(quotient) == type->bits) return graph_poison(type);
  if (op == IR_UREM || op == IR_SREM) return with_sign(arena, type, rest, is_negative);
  return with_sign(arena, type, quotient, is_negative != is_by_negative);
}

/* A negative number, with its sign spread over `bits`. */
static Natural extend_sign(Arena *arena, const Value *integer, uint32_t bits) {
  return natural_negate(arena, magnitude_of(arena, integer, true), bits);
}

static Value *combine_wide(Arena *arena, IrOp op, Value *left, Value *right) {
  Type *type = left->type;
  Natural a = bits_of(arena, left), b = bits_of(arena, right);
  switch (op) {
  case IR_ADD: return with_bits(arena, type, natural_add(arena, a, b));
  case IR_SUB: return with_bits(arena, type, natural_add(arena, a, natural_negate(arena, b, type->bits)));
  case IR_MUL: return with_bits(arena, type, natural_multiply(arena, a, b));
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR: {
    if (graph_index(right) >= type->bits) return graph_poison(type);
    int64_t count = (int64_t)graph_index(right);
    if (op == IR_ASHR && has_top_bit(left)) a = extend_sign(arena, left, 2 * type->bits);
    return with_bits(arena, type, natural_shift(arena, a, op == IR_SHL ? count : -count));
  }
  case IR_AND:
  case IR_OR:
  case IR_XOR: {
    size_t count = left->size / sizeof(uint64_t);
    uint64_t *words = ARENA_ARRAY(arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
      words[i] = ir_evaluate(op, 0, 64, graph_words(left)[i], graph_words(right)[i]).word;
    return graph_number(type, words, count, 0);
  }
  default: return divide_integers(arena, op, left, right);
  }
}

/* Floats */

typedef struct Format {
  uint32_t precision, exponent_bits;
  bool shows_leading_bit;
} Format;

static Format format_of(const Type *type) {
  static const Format formats[GRAPH_TYPE_KINDS] = {
      [IR_TYPE_HALF] = {11, 5, false},    [IR_TYPE_BFLOAT] = {8, 8, false},    [IR_TYPE_FLOAT] = {24, 8, false},
      [IR_TYPE_DOUBLE] = {53, 11, false}, [IR_TYPE_X86_FP80] = {64, 15, true}, [IR_TYPE_FP128] = {113, 15, false},
      [TYPE_PPC_FP128] = {53, 11, false}};
  if (!graph_is_float(type)) graph_reject(type->graph, "a real number needs the type of a float");
  return formats[type->kind];
}

/* A finite one is `digits` times 2 to the `exponent`. A NaN's payload is likewise a fraction, below 1. */
typedef struct Real {
  enum { FINITE, INFINITE, NOT_A_NUMBER } kind;
  bool is_negative;
  Natural digits;
  int64_t exponent;
} Real;

static bool is_zero(Real real) { return real.kind == FINITE && !real.digits.count; }

static Real decode(Arena *arena, const Value *number) {
  Format format = format_of(number->type);
  uint32_t fraction_bits = format.precision - 1, width = fraction_bits + format.shows_leading_bit;
  Natural bits = bits_of(arena, number);
  uint64_t top = *natural_words(arena, natural_shift(arena, bits, -(int64_t)width));
  int64_t biased = (int64_t)(top & low_bits(format.exponent_bits)), bias = (int64_t)low_bits(format.exponent_bits - 1);
  Real real = {FINITE, top >> format.exponent_bits & 1, natural_truncate(arena, bits, fraction_bits),
               -(int64_t)fraction_bits};
  if (biased == 2 * bias + 1) {
    real.kind = real.digits.count ? NOT_A_NUMBER : INFINITE;
    return real;
  }
  if (biased) real.digits = natural_add(arena, real.digits, natural_shift(arena, natural_of(arena, 1), fraction_bits));
  real.exponent += MAX(biased, 1) - bias;
  return real;
}

static Natural round_off(Arena *arena, Natural digits, int64_t dropped) {
  Natural kept = natural_shift(arena, digits, -dropped);
  if (dropped <= 0 || dropped > natural_bits(digits) || !natural_bit(digits, (uint32_t)dropped - 1)) return kept;
  bool is_tie = !natural_truncate(arena, digits, (uint32_t)dropped - 1).count;
  return is_tie && !natural_bit(kept, 0) ? kept : natural_add(arena, kept, natural_of(arena, 1));
}

static Value *encode(Arena *arena, Type *type, Real real) {
  Format format = format_of(type);
  int64_t fraction_bits = format.precision - 1, bias = (int64_t)low_bits(format.exponent_bits - 1),
          biased = 2 * bias + 1;
  Natural one = natural_of(arena, 1), digits = {0};
  if (real.kind == NOT_A_NUMBER) {
    digits = natural_truncate(arena, natural_shift(arena, real.digits, real.exponent + fraction_bits),
                              (uint32_t)fraction_bits - 1);
    digits = natural_add(arena, digits, natural_shift(arena, one, fraction_bits - 1));
  } else if (real.kind == FINITE) {
    int64_t least = MAX(real.exponent + natural_bits(real.digits) - 1, 1 - bias) - fraction_bits;
    digits = round_off(arena, real.digits, least - real.exponent);
    int64_t top = least + natural_bits(digits) - 1;
    if (natural_bits(digits) < format.precision)
      biased = 0;
    else if (top <= bias)
      biased = top + bias;
    digits = natural_truncate(arena, digits, biased > 2 * bias ? 0 : (uint32_t)fraction_bits);
  }
  uint64_t head = (uint64_t)real.is_negative << format.exponent_bits | (uint64_t)biased;
  if (format.shows_leading_bit) head = head << 1 | (biased != 0);
  return with_bits(arena, type,
                   natural_add(arena, natural_shift(arena, natural_of(arena, head), fraction_bits), digits));
}

/* Gives both the lesser exponent. */
static void align(Arena *arena, Real *a, Real *b) {
  int64_t exponent = MIN(a->exponent, b->exponent);
  a->digits = natural_shift(arena, a->digits, a->exponent - exponent);
  b->digits = natural_shift(arena, b->digits, b->exponent - exponent);
  a->exponent = b->exponent = exponent;
}

static const Real invalid = {.kind = NOT_A_NUMBER};

static Real add(Arena *arena, Real a, Real b) {
  if (a.kind && b.kind) return a.is_negative == b.is_negative ? a : invalid;
  if (a.kind || b.kind) return a.kind ? a : b;
  align(arena, &a, &b);
  if (a.is_negative == b.is_negative)
    return (Real){FINITE, a.is_negative, natural_add(arena, a.digits, b.digits), a.exponent};
  int order = natural_compare(a.digits, b.digits);
  Real greater = order > 0 ? a : b, lesser = order > 0 ? b : a;
  return (Real){FINITE, order && greater.is_negative, natural_subtract(arena, greater.digits, lesser.digits),
                a.exponent};
}

/* With more digits than any format keeps, and then one that says whether there would be others. */
static Real divide(Arena *arena, Real a, Real b) {
  Real result = {FINITE, a.is_negative != b.is_negative, {0}, 0};
  if ((a.kind && b.kind) || (is_zero(a) && is_zero(b))) return invalid;
  if (a.kind || is_zero(b)) result.kind = INFINITE;
  if (result.kind || b.kind) return result;
  int64_t extra = MAX(128 + (int64_t)natural_bits(b.digits) - natural_bits(a.digits), 0);
  Natural rest, quotient = natural_divide(arena, natural_shift(arena, a.digits, extra), b.digits, &rest);
  result.digits = natural_add(arena, natural_shift(arena, quotient, 1), natural_of(arena, rest.count != 0));
  result.exponent = a.exponent - b.exponent - extra - 1;
  return result;
}

static Real combine_reals(Arena *arena, IrOp op, Real a, Real b) {
  if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER) return a.kind == NOT_A_NUMBER ? a : b;
  switch (op) {
  case IR_FSUB: b.is_negative = !b.is_negative; return add(arena, a, b);
  case IR_FADD: return add(arena, a, b);
  case IR_FDIV: return divide(arena, a, b);
  case IR_FMUL:
    if ((a.kind && is_zero(b)) || (b.kind && is_zero(a))) return invalid;
    return (Real){a.kind | b.kind, a.is_negative != b.is_negative, natural_multiply(arena, a.digits, b.digits),
                  a.exponent + b.exponent};
  default:
    if (a.kind || is_zero(b)) return invalid;
    if (b.kind) return a;
    align(arena, &a, &b);
    natural_divide(arena, a.digits, b.digits, &a.digits);
    return a;
  }
}

/* Both */

Value *number_binary(IrOp op, Value *left, Value *right) {
  Type *type = left->type;
  if (type->kind == IR_TYPE_INTEGER && type->bits <= 64) {
    IrResult result = ir_evaluate(op, 0, type->bits, *graph_words(left), *graph_words(right));
    return result.outcome == IR_GIVES_VALUE ? graph_integer(type, result.word) : graph_poison(type);
  }
  Arena *arena = graph_scratch(type->graph);
  if (type->kind == IR_TYPE_INTEGER) return combine_wide(arena, op, left, right);
  return encode(arena, type, combine_reals(arena, op, decode(arena, left), decode(arena, right)));
}

static Value *truncate_real(Arena *arena, Real real, Type *type, bool is_signed) {
  if (real.kind || (real.digits.count && real.exponent > type->bits)) return graph_poison(type);
  Natural magnitude = natural_shift(arena, real.digits, real.exponent);
  Value *integer = with_sign(arena, type, magnitude, real.is_negative);
  bool is_negative = real.is_negative && magnitude.count;
  bool fits = natural_bits(magnitude) <= type->bits && is_negative == (is_signed && has_top_bit(integer));
  return fits ? integer : graph_poison(type);
}

Value *number_cast(IrOp op, Value *number, Type *type) {
  bool is_negative = (op == IR_SEXT || op == IR_SITOFP) && has_top_bit(number);
  if (!is_negative && !ir_op_has(op, IR_OP_ROUNDS))
    return graph_number(type, graph_words(number), number->size / sizeof(uint64_t), 0);
  Arena *arena = graph_scratch(type->graph);
  if (op == IR_SEXT) return with_bits(arena, type, extend_sign(arena, number, type->bits));
  if (op == IR_UITOFP || op == IR_SITOFP)
    return encode(arena, type, (Real){FINITE, is_negative, magnitude_of(arena, number, is_negative), 0});
  Real real = decode(arena, number);
  return graph_is_float(type) ? encode(arena, type, real) : truncate_real(arena, real, type, op == IR_FPTOSI);
}

Value *number_negate(Value *real) {
  uint64_t words[2] = {0};
  uint32_t sign = real->type->bits - 1;
  memcpy(words, real->bytes, real->size);
  words[sign / 64] ^= BIT(sign % 64);
  if (real->type->kind == TYPE_PPC_FP128) words[0] ^= BIT(63);
  return graph_number(real->type, words, COUNT_OF(words), 0);
}

unsigned number_relate(Value *left, Value *right, bool is_signed) {
  Arena *arena = graph_scratch(graph_of(left));
  if (graph_is_integer(left)) {
    if (left == right) return IR_EQUAL;
    bool is_less = natural_compare(bits_of(arena, left), bits_of(arena, right)) < 0;
    return is_less != (is_signed && has_top_bit(left) != has_top_bit(right)) ? IR_LESS : IR_GREATER;
  }
  Real a = decode(arena, left), b = decode(arena, right), difference = combine_reals(arena, IR_FSUB, a, b);
  if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER) return IR_UNORDERED_FLOATS;
  return left == right || is_zero(difference) ? IR_EQUAL : difference.is_negative ? IR_LESS : IR_GREATER;
}

Value *number_nan(Type *type) { return encode(graph_scratch(type->graph), type, invalid); }

Value *number_of_double(Type *type, double real) {
  if (graph_is_vector(type)) return graph_splat(type, number_of_double(type->element, real));
  uint64_t word;
  memcpy(&word, &real, sizeof word);
  Value *number = graph_integer(graph_simple_type(type->graph, IR_TYPE_DOUBLE), word);
  if (number->type == type) return number;
  Arena *arena = graph_scratch(type->graph);
  return encode(arena, type, decode(arena, number));
}

double number_as_double(Value *real, bool *is_rounded) {
  Type *type = graph_simple_type(graph_of(real), IR_TYPE_DOUBLE);
  Value *converted = real->type == type ? real : number_cast(IR_FPEXT, real, type);
  *is_rounded = real->type->bits > 64 && number_cast(IR_FPEXT, converted, real->type) != real;
  double result;
  memcpy(&result, converted->bytes, sizeof result);
  return result;
}

/* Text */

static bool accept(String *text, const char *word) {
  size_t length = strlen(word);
  for (size_t i = 0; i < length; i++)
    if (i == text->length || (text->bytes[i] | (word[i] >= 'a' ? 32 : 0)) != word[i]) return false;
  *text = (String){text->bytes + length, text->length - length};
  return true;
}

static bool take_sign(String *text) { return !accept(text, "+") && accept(text, "-"); }

Value *number_parse_integer(Type *type, String text, uint32_t radix) {
  Arena *arena = graph_scratch(type->graph);
  bool is_negative = take_sign(&text), has_digits = text.length;
  Natural magnitude = natural_parse(arena, (Natural){0}, &text, radix);
  return has_digits && !text.length ? with_sign(arena, type, magnitude, is_negative) : NULL;
}

static Real scale_by_ten(Arena *arena, Real real, int64_t count) {
  enum { BEYOND_ANY_FORMAT = 5000 };
  int64_t magnitude = natural_bits(real.digits) * (int64_t)30103 / 100000;
  count = MIN(MAX(count, -magnitude - BEYOND_ANY_FORMAT), BEYOND_ANY_FORMAT);
  Natural power = natural_of(arena, 1), square = natural_of(arena, 10);
  for (int64_t rest = MAX(count, -count); rest; rest /= 2, square = natural_multiply(arena, square, square))
    if (rest & 1) power = natural_multiply(arena, power, square);
  return combine_reals(arena, count < 0 ? IR_FDIV : IR_FMUL, real, (Real){.digits = power});
}

Value *number_parse_float(Type *type, String text) {
  if (graph_is_vector(type)) {
    Value *lane = number_parse_float(type->element, text);
    return lane ? graph_splat(type, lane) : NULL;
  }
  Arena *arena = graph_scratch(type->graph);
  Real real = {.is_negative = take_sign(&text)};
  real.kind = accept(&text, "infinity") || accept(&text, "inf") ? INFINITE
              : accept(&text, "nan")                            ? NOT_A_NUMBER
                                                                : FINITE;
  if (real.kind) return text.length ? NULL : encode(arena, type, real);

  bool is_hexadecimal = accept(&text, "0x");
  size_t length = text.length;
  real.digits = natural_parse(arena, real.digits, &text, is_hexadecimal ? 16 : 10);
  length -= accept(&text, ".");
  size_t after_point = text.length;
  real.digits = natural_parse(arena, real.digits, &text, is_hexadecimal ? 16 : 10);
  if (text.length == length) return NULL;
  int64_t exponent = -(int64_t)(after_point - text.length) * (is_hexadecimal ? 4 : 1);
  if (accept(&text, is_hexadecimal ? "p" : "e")) {
    int64_t sign = take_sign(&text) ? -1 : 1;
    Natural written = natural_parse(arena, (Natural){0}, &text, 10);
    exponent += sign * (int64_t)(natural_bits(written) > 24 ? BIT(24) : *natural_words(arena, written));
  }
  real.exponent = is_hexadecimal ? exponent : 0;
  return text.length ? NULL : encode(arena, type, is_hexadecimal ? real : scale_by_ten(arena, real, exponent));
}
