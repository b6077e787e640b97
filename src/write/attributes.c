/* Attributes. A group is those of one parameter, result or function, and a list is the groups of one signature. */
#include "write/writer.h"

enum { CODE_LIST = 2, CODE_GROUP };

static void write_head(Writer *writer, AttributeForm form, IrAttribute attribute) {
  static const uint8_t numbers[] = {
#define X(name, spelling, number, form) number,
      IR_ATTRIBUTES(X)
#undef X
  };
  write_word(writer, form);
  write_word(writer, numbers[attribute]);
}

static void write_number(Writer *writer, IrAttribute attribute, uint64_t number) {
  write_head(writer, FORM_INTEGER, attribute);
  write_word(writer, number | (attribute == IR_MEMORY ? BIT(MEMORY_VERSION_SHIFT) : 0));
}

static void write_ranges(Writer *writer, const IrAttributeValue *value, bool is_list) {
  uint32_t bits = (uint32_t)value->number;
  uint64_t words = (bits + 63) / 64;
  write_head(writer, is_list ? FORM_RANGES : FORM_RANGE, value->attribute);
  if (is_list) write_word(writer, value->bound_count / 2);
  write_word(writer, bits);
  for (uint32_t i = 0; i < value->bound_count; i++) {
    if (words > 1 && i % 2 == 0) write_word(writer, words << 32 | words);
    write_wide(writer, value->bounds + i * words, bits);
  }
}

static void write_string(Writer *writer, IrStringAttribute attribute) {
  write_word(writer, attribute.value.length ? FORM_KEY_AND_VALUE : FORM_KEY);
  write_letters(writer, attribute.key);
  write_word(writer, 0);
  write_letters(writer, attribute.value);
  if (attribute.value.length) write_word(writer, 0);
}

static void write_attribute(Writer *writer, const IrAttributes *set, IrAttribute attribute) {
  const IrAttributeValue *value = ir_attribute_value(set, attribute);
  IrArgumentForm form = ir_attribute_form(attribute);
  if (attribute == IR_GC_LEAF) {
    if (!ir_string_attribute(set, "gc-leaf-function"))
      write_string(writer, (IrStringAttribute){STRING("gc-leaf-function"), STRING("")});
  } else if (form == IR_TAKES_TYPE) {
    write_head(writer, FORM_TYPE, attribute);
    write_word(writer, write_type_number(writer, set->type));
  } else if (!value) {
    write_head(writer, FORM_FLAG, attribute);
  } else if (form == IR_TAKES_RANGE || form == IR_TAKES_RANGES) {
    write_ranges(writer, value, form == IR_TAKES_RANGES);
  } else {
    write_number(writer, attribute, value->number);
  }
}

/* From 1 on; 0 if there is nothing to say. A function's alignment is in its own record. */
static uint32_t add_group(Writer *writer, const IrAttributes *set, uint32_t slot) {
  uint32_t start = write_begin(writer, slot);
  FOR_EACH_BIT (attribute, set->flags) write_attribute(writer, set, (IrAttribute)attribute);
  FOR_EACH_BIT (attribute, set->rare_flags) write_attribute(writer, set, (IrAttribute)(64 + attribute));
  if (set->alignment && slot != FUNCTION_SLOT)
    write_number(writer, IR_ALIGN, MAX(set->alignment, ir_attribute_number(set, IR_ALIGN)));
  if (set->stack_alignment) write_number(writer, IR_ALIGNSTACK, set->stack_alignment);
  for (uint32_t i = 0; i < set->string_count; i++) write_string(writer, set->strings[i]);
  String group = write_take(writer, start);
  return group.length > sizeof(uint64_t) ? catalog_enter(&writer->attribute_groups, writer->arena, group) + 1 : 0;
}

static void write_group_number(Writer *writer, const IrAttributes *set, uint32_t slot) {
  if (!set) return;
  const uint64_t place[] = {(uintptr_t)set, slot};
  String key = {(const char *)place, sizeof place};
  uint32_t number = table_find(&writer->group_numbers, key);
  if (number == TABLE_ABSENT) {
    number = add_group(writer, set, slot);
    *table_enter(&writer->group_numbers, writer->arena, arena_copy_string(writer->arena, key)) = number;
  }
  if (number) write_word(writer, number);
}

uint32_t write_attributes_number(Writer *writer, const IrSignature *signature, uint32_t parameter_count) {
  uint32_t start = write_begin(writer, CODE_LIST);
  write_group_number(writer, signature->function, FUNCTION_SLOT);
  write_group_number(writer, signature->result, 0);
  for (uint32_t i = 0; i < parameter_count; i++)
    write_group_number(writer, ir_parameter_attributes(signature, i), i + 1);
  String list = write_take(writer, start);
  return list.length > sizeof(uint64_t) ? catalog_enter(&writer->attribute_lists, writer->arena, list) + 1 : 0;
}

void write_attributes(Writer *writer) {
  const IrStringList *groups = &writer->attribute_groups.keys;
  if (!groups->count) return;
  bits_enter_block(&writer->bits, BLOCK_ATTRIBUTE_GROUPS);
  for (uint32_t i = 0; i < groups->count; i++) {
    uint32_t start = write_begin(writer, CODE_GROUP);
    write_word(writer, i + 1);
    const uint64_t *words = (const uint64_t *)(const void *)groups->items[i].bytes;
    for (size_t j = 0; j < groups->items[i].length / sizeof *words; j++) write_word(writer, words[j]);
    write_end(writer, start);
  }
  bits_leave_block(&writer->bits);
  write_each(writer, BLOCK_ATTRIBUTE_LISTS, &writer->attribute_lists.keys);
}
