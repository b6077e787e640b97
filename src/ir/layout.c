#include "ir/layout.h"

#include "ir/limits.h"
#include "support/words.h"

enum { MOST_FIELDS = 5, MOST_ALIGNMENT_BITS = 1 << 15 };

// clang-format off
static const IrLayoutRule defaults[] = {
  {.kind = IR_RULE_POINTER, .bits = 64, .index_bits = 64, .alignment = 8, .preferred = 8},
  {.kind = IR_RULE_AGGREGATE, .alignment = 1, .preferred = 8},
  {.kind = IR_RULE_INTEGER, .key = 8, .alignment = 1, .preferred = 1},
  {.kind = IR_RULE_INTEGER, .key = 16, .alignment = 2, .preferred = 2},
  {.kind = IR_RULE_INTEGER, .key = 32, .alignment = 4, .preferred = 4},
  {.kind = IR_RULE_INTEGER, .key = 64, .alignment = 4, .preferred = 8},
};
// clang-format on

static uint32_t find_rule(const IrLayoutRules *rules, IrRuleKind kind, uint32_t key) {
  uint32_t place = 0;
  while (place < rules->count && (rules->items[place].kind != kind || rules->items[place].key != key)) place++;
  return place;
}

/* The narrowest that is wide enough, or else the widest. */
static IrLayoutRule integer_rule(const IrLayoutRules *rules, uint32_t bits) {
  IrLayoutRule best = {0};
  for (const IrLayoutRule *rule = rules->items; rule < rules->items + rules->count; rule++)
    if (rule->kind == IR_RULE_INTEGER &&
        (best.key < bits ? rule->key > best.key : rule->key >= bits && rule->key < best.key))
      best = *rule;
  return best;
}

IrLayoutRule ir_layout_rule(const IrLayoutRules *rules, IrRuleKind kind, uint32_t key) {
  if (kind == IR_RULE_INTEGER) return integer_rule(rules, key);
  uint32_t place = find_rule(rules, kind, key);
  if (place < rules->count) return rules->items[place];
  if (kind == IR_RULE_POINTER) return ir_layout_rule(rules, kind, 0);
  uint32_t natural = ir_natural_alignment(key);
  return (IrLayoutRule){.kind = (uint8_t)kind, .key = key, .alignment = natural, .preferred = natural};
}

/* The numbers between colons. Returns how many there are, or 0 if one is wrong. Only the first may be left out. */
static uint32_t take_numbers(String text, uint32_t numbers[MOST_FIELDS]) {
  uint32_t count = 0;
  do {
    String field = words_take(&text, ':');
    uint64_t number = 0;
    if (count == MOST_FIELDS || ((count || field.length) && !word_to_number(field, IR_MAX_ADDRESS_SPACE, &number)))
      return 0;
    numbers[count++] = (uint32_t)number;
  } while (text.length);
  return count;
}

static bool is_alignment(uint32_t bits) { return bits >= 8 && bits <= MOST_ALIGNMENT_BITS && is_power_of_two(bits); }

/* key[:width]:alignment[:preferred[:index]], where only a pointer has the second and the last. */
static bool add_rule(IrLayoutRules *rules, IrRuleKind kind, const uint32_t *numbers, uint32_t count) {
  uint32_t first = kind == IR_RULE_POINTER ? 2 : 1;
  if (count <= first || count > 2 * first + 1) return false;
  uint32_t alignment = kind == IR_RULE_AGGREGATE ? MAX(numbers[first], 8) : numbers[first];
  uint32_t preferred = count > first + 1 && numbers[first + 1] ? numbers[first + 1] : alignment;
  IrLayoutRule rule = {.kind = (uint8_t)kind,
                       .key = kind == IR_RULE_AGGREGATE ? 0 : numbers[0],
                       .alignment = alignment / 8,
                       .preferred = preferred / 8};
  if (kind == IR_RULE_POINTER) {
    rule.bits = numbers[1];
    rule.index_bits = count == MOST_FIELDS ? numbers[MOST_FIELDS - 1] : rule.bits;
  }
  uint32_t place = find_rule(rules, kind, rule.key);
  if (!is_alignment(alignment) || !is_alignment(preferred) || preferred < alignment || place == IR_MAX_LAYOUT_RULES ||
      (kind != IR_RULE_AGGREGATE && !numbers[first - 1]))
    return false;
  rules->items[place] = rule;
  rules->count += place == rules->count;
  return true;
}

static bool parse_part(String part, IrLayoutRules *rules) {
  if (!part.length) return false;
  char letter = part.bytes[0];
  if (letter == 'e' || letter == 'E') {
    rules->is_big_endian = letter == 'E';
    return part.length == 1;
  }
  /* Mangling, native and non-integral types, and the stack's alignment place nothing in memory. */
  if (letter == 'm' || letter == 'n' || letter == 's' || letter == 'S') return true;
  size_t skipped = letter == 'F' && part.length > 1 ? 2 : 1;
  if (letter == 'p') skipped += part.length > 1 && part.bytes[1] == 'u'; /* Its bits may change, as all ours may. */
  uint32_t numbers[MOST_FIELDS], count = take_numbers((String){part.bytes + skipped, part.length - skipped}, numbers);
  if (!count) return false;
  switch (letter) {
  case 'A': rules->alloca_space = numbers[0]; return count == 1;
  case 'G': rules->global_space = numbers[0]; return count == 1;
  case 'P': rules->program_space = numbers[0]; return count == 1;
  case 'F': rules->function_alignment = numbers[0] / 8; return count == 1 && is_alignment(numbers[0]);
  case IR_RULE_INTEGER:
  case IR_RULE_FLOAT:
  case IR_RULE_VECTOR:
  case IR_RULE_POINTER:
  case IR_RULE_AGGREGATE: return add_rule(rules, (IrRuleKind)letter, numbers, count);
  default: return false;
  }
}

String ir_parse_layout(String text, IrLayoutRules *rules) {
  *rules = (IrLayoutRules){.count = COUNT_OF(defaults), .function_alignment = 1};
  memcpy(rules->items, defaults, sizeof defaults);
  while (text.length) {
    String part = words_take(&text, '-');
    if (!parse_part(part, rules)) return part;
  }
  return (String){0};
}
