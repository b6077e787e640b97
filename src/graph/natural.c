#include "graph/natural.h"

static Natural zeros(Arena *arena, uint32_t count) { return (Natural){ARENA_ZEROED(arena, uint32_t, count), count}; }

static Natural trim(Natural number) {
  while (number.count && !number.limbs[number.count - 1]) number.count--;
  return number;
}

static uint64_t limb(Natural number, int64_t index) {
  return index >= 0 && index < number.count ? number.limbs[index] : 0;
}

Natural natural_of_words(Arena *arena, const uint64_t *words, uint32_t count) {
  return trim((Natural){arena_copy(arena, words, count * sizeof *words), 2 * count});
}

const uint64_t *natural_words(Arena *arena, Natural number) {
  uint64_t *words = ARENA_ZEROED(arena, uint64_t, number.count / 2 + 1);
  return number.count ? memcpy(words, number.limbs, number.count * sizeof *number.limbs) : words;
}

int natural_compare(Natural a, Natural b) {
  for (uint32_t i = MAX(a.count, b.count); i--;)
    if (limb(a, i) != limb(b, i)) return limb(a, i) < limb(b, i) ? -1 : 1;
  return 0;
}

Natural natural_add(Arena *arena, Natural a, Natural b) {
  Natural sum = zeros(arena, MAX(a.count, b.count) + 1);
  uint64_t carry = 0;
  for (uint32_t i = 0; i < sum.count; i++, carry >>= 32) sum.limbs[i] = (uint32_t)(carry += limb(a, i) + limb(b, i));
  return trim(sum);
}

static void subtract_in_place(Natural a, Natural b) {
  uint64_t borrow = 0;
  for (uint32_t i = 0; i < a.count; i++, borrow >>= 63)
    a.limbs[i] = (uint32_t)(borrow = a.limbs[i] - limb(b, i) - borrow);
}

Natural natural_subtract(Arena *arena, Natural a, Natural b) {
  a.limbs = arena_copy(arena, a.limbs, a.count * sizeof *a.limbs);
  subtract_in_place(a, b);
  return trim(a);
}

Natural natural_multiply(Arena *arena, Natural a, Natural b) {
  Natural product = zeros(arena, a.count + b.count);
  for (uint32_t i = 0; i < a.count; i++) {
    uint64_t carry = 0;
    for (uint32_t j = 0; j <= b.count; j++, carry >>= 32)
      product.limbs[i + j] = (uint32_t)(carry += product.limbs[i + j] + a.limbs[i] * limb(b, j));
  }
  return trim(product);
}

static void scale_in_place(Natural number, uint32_t factor, uint64_t carry) {
  for (uint32_t i = 0; i < number.count; i++, carry >>= 32)
    number.limbs[i] = (uint32_t)(carry += (uint64_t)number.limbs[i] * factor);
}

/* A bit at a time. */
Natural natural_divide(Arena *arena, Natural a, Natural b, Natural *remainder) {
  Natural quotient = zeros(arena, a.count), rest = zeros(arena, b.count + 1);
  for (uint32_t bit = natural_bits(a); bit--;) {
    scale_in_place(rest, 2, natural_bit(a, bit));
    if (natural_compare(rest, b) < 0) continue;
    subtract_in_place(rest, b);
    quotient.limbs[bit / 32] |= 1U << bit % 32;
  }
  *remainder = trim(rest);
  return trim(quotient);
}

Natural natural_shift(Arena *arena, Natural number, int64_t left) {
  int64_t whole = left >> 5;
  Natural shifted = zeros(arena, (uint32_t)MAX(number.count + whole + 1, 0));
  for (uint32_t i = 0; i < shifted.count; i++)
    shifted.limbs[i] = (uint32_t)((limb(number, i - whole) << 32 | limb(number, i - whole - 1)) >> (32 - (left & 31)));
  return trim(shifted);
}

Natural natural_truncate(Arena *arena, Natural number, uint32_t bits) {
  return natural_subtract(arena, number, natural_shift(arena, natural_shift(arena, number, -(int64_t)bits), bits));
}

Natural natural_negate(Arena *arena, Natural number, uint32_t bits) {
  Natural power = natural_shift(arena, natural_of(arena, 1), bits);
  return natural_truncate(arena, natural_subtract(arena, power, natural_truncate(arena, number, bits)), bits);
}

static uint32_t digit_value(char c) {
  return c >= '0' && c <= '9'                 ? (uint32_t)(c - '0')
         : (c | 32) >= 'a' && (c | 32) <= 'z' ? (uint32_t)((c | 32) - 'a' + 10)
                                              : 36;
}

Natural natural_parse(Arena *arena, Natural number, String *text, uint32_t radix) {
  Natural longer = zeros(arena, number.count + (uint32_t)text->length / 6 + 1);
  for (uint32_t i = 0; i < number.count; i++) longer.limbs[i] = number.limbs[i];
  for (; text->length && digit_value(*text->bytes) < radix; *text = (String){text->bytes + 1, text->length - 1})
    scale_in_place(longer, radix, digit_value(*text->bytes));
  return trim(longer);
}
