#include "graph/layout.h"

static void hash_rules(DataLayout *layout) {
  uint64_t key = 0;
  for (const IrLayoutRule *rule = layout->rules.items; rule < layout->rules.items + layout->rules.count; rule++)
    key = graph_mix(graph_mix(key, (uint64_t)rule->key << 32 | rule->bits << 8 | rule->kind),
                    (uint64_t)rule->alignment << 32 | rule->preferred);
  layout->key = key | 1;
}

bool layout_parse(DataLayout *layout, String text) {
  bool is_sound = !ir_parse_layout(text, &layout->rules).bytes;
  layout->text = text;
  hash_rules(layout);
  return is_sound;
}

void layout_adopt_rules(DataLayout *layout, const IrLayoutRules *rules) {
  layout->rules = *rules;
  hash_rules(layout);
}

static TypeLayout measure_register(const DataLayout *layout, IrRuleKind kind, uint64_t key) {
  IrLayoutRule rule = ir_layout_rule(&layout->rules, kind, (uint32_t)key);
  uint64_t bits = kind == IR_RULE_POINTER ? rule.bits : key;
  return (TypeLayout){bits, align_up((bits + 7) / 8, rule.alignment), rule.alignment, rule.preferred, NULL};
}

static TypeLayout measure_struct(const DataLayout *layout, const Type *type) {
  TypeLayout whole = {.alignment = 1, .offsets = ARENA_ARRAY(&type->graph->arena, uint64_t, type->count)};
  for (uint32_t i = 0; i < type->count; i++) {
    const TypeLayout *member = layout_measure(layout, type->members[i]);
    uint32_t alignment = type->is_packed ? 1 : member->alignment;
    whole.offsets[i] = align_up(whole.size, alignment);
    whole.size = whole.offsets[i] + member->size;
    whole.alignment = MAX(whole.alignment, alignment);
  }
  IrLayoutRule rule = ir_layout_rule(&layout->rules, IR_RULE_AGGREGATE, 0);
  whole.bits = 8 * align_up(whole.size, whole.alignment);
  whole.preferred_alignment = MAX(whole.alignment, rule.preferred);
  if (!type->is_packed) whole.alignment = MAX(whole.alignment, rule.alignment);
  whole.size = align_up(whole.size, whole.alignment);
  return whole;
}

static TypeLayout measure(const DataLayout *layout, const Type *type) {
  switch (type->kind) {
  case IR_TYPE_STRUCT: return measure_struct(layout, type);
  case IR_TYPE_LABEL:
  case IR_TYPE_POINTER: return measure_register(layout, IR_RULE_POINTER, type->address_space);
  case IR_TYPE_ARRAY: {
    const TypeLayout *element = layout_measure(layout, type->element);
    uint64_t size = element->size * type->count;
    return (TypeLayout){8 * size, size, element->alignment, element->preferred_alignment, NULL};
  }
  case IR_TYPE_VECTOR:
  case TYPE_SCALABLE_VECTOR:
    return measure_register(layout, IR_RULE_VECTOR, layout_measure(layout, type->element)->bits * type->count);
  case TYPE_AMX: return (TypeLayout){8192, 1024, 64, 64, NULL};
  default: return measure_register(layout, type->kind == IR_TYPE_INTEGER ? IR_RULE_INTEGER : IR_RULE_FLOAT, type->bits);
  }
}

const TypeLayout *layout_measure_anew(const DataLayout *layout, Type *type) {
  type->layout = measure(layout, type);
  type->layout_key = graph_is_sized(type) ? layout->key : 0;
  return &type->layout;
}
