#include "analysis/constant_wide.h"

#include "ir/evaluate.h"

enum { MOST_BITS = 512 };

static uint32_t word_count(const IrConstant *constant) { return (constant->type->bits + 63) / 64; }

static bool bit_at(const IrConstant *constant, uint64_t place) { return constant->words[place / 64] >> place % 64 & 1; }

/* Adds a word at some place, and carries from there. */
static void accumulate(uint64_t *words, uint32_t count, uint32_t place, uint64_t addend) {
  for (; place < count && addend; place++) {
    words[place] += addend;
    addend = words[place] < addend;
  }
}

/* By halves of words, whose products fit in whole ones. */
static void multiply(uint64_t *words, const IrConstant *a, const IrConstant *b) {
  uint32_t count = word_count(a);
  for (uint32_t i = 0; i < 2 * count; i++)
    for (uint32_t j = 0; i + j < 2 * count; j++) {
      uint64_t product = (a->words[i / 2] >> i % 2 * 32 & UINT32_MAX) * (b->words[j / 2] >> j % 2 * 32 & UINT32_MAX);
      bool straddles = (i + j) % 2;
      accumulate(words, count, (i + j) / 2, straddles ? product << 32 : product);
      if (straddles) accumulate(words, count, (i + j) / 2 + 1, product >> 32);
    }
}

/* Returns false if the count is too large. */
static bool shift(uint64_t *words, IrOp op, const IrConstant *a, const IrConstant *b) {
  uint64_t bits = a->type->bits, count = b->words[0];
  for (uint32_t i = 1; i < word_count(b); i++)
    if (b->words[i]) return false;
  if (count >= bits) return false;
  for (uint64_t place = 0; place < bits; place++) {
    uint64_t from = op == IR_SHL ? place - count : place + count;
    bool bit = from < bits ? bit_at(a, from) : op == IR_ASHR && bit_at(a, bits - 1);
    words[place / 64] |= (uint64_t)bit << place % 64;
  }
  return true;
}

const IrConstant *constant_fold_wide(Arena *arena, IrOp op, const IrConstant *a, const IrConstant *b) {
  if (a->type->bits > MOST_BITS) return NULL;
  uint32_t count = word_count(a);
  uint64_t *words = ARENA_ZEROED(arena, uint64_t, count);
  switch (op) {
  case IR_ADD:
  case IR_SUB:
    words[0] = op == IR_SUB;
    for (uint32_t i = 0; i < count; i++) {
      accumulate(words, count, i, a->words[i]);
      accumulate(words, count, i, op == IR_SUB ? ~b->words[i] : b->words[i]);
    }
    break;
  case IR_MUL: multiply(words, a, b); break;
  case IR_AND:
  case IR_OR:
  case IR_XOR:
    for (uint32_t i = 0; i < count; i++) words[i] = ir_evaluate(op, 0, 64, a->words[i], b->words[i]).word;
    break;
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR:
    if (!shift(words, op, a, b)) return ir_constant_poison(arena, a->type);
    break;
  default: return NULL;
  }
  return ir_constant_words(arena, a->type, words);
}

/* The highest word in which they differ decides, and only the top one has a sign. */
bool constant_compare_wide(IrPredicate predicate, const IrConstant *a, const IrConstant *b) {
  uint32_t top = word_count(a) - 1, i = top;
  while (i && a->words[i] == b->words[i]) i--;
  if (i == top) return ir_compare(predicate, a->type->bits - 64 * top, a->words[i], b->words[i]);
  return ir_compare(ir_is_equality(predicate) ? predicate : ir_with_sign(predicate, false), 64, a->words[i],
                    b->words[i]);
}
