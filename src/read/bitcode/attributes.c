/* Attributes. A group is those of one parameter, result or function, and a list is the groups of one signature. */
#include "read/bitcode/decoder.h"

/* Each attribute plus 1, by its number. */
static const uint8_t by_number[] = {
#define X(name, spelling, number, form) [number] = IR_##name + 1,
    IR_ATTRIBUTES(X)
#undef X
};

static String take_terminated(Bitstream *stream) {
  uint32_t length = 0;
  while (length < bitstream_remaining(stream) && stream->operands.items[stream->taken + length]) length++;
  String string = bitstream_take_string(stream, length);
  bitstream_take(stream);
  return string;
}

/* The highest byte is a version. Before the first, errno was not told from other memory. */
static uint64_t upgrade_memory(uint64_t number) {
  if (number >> MEMORY_VERSION_SHIFT) return number & low_bits(2 * IR_MEMORY_KIND_COUNT);
  return (number & low_bits(6)) | (number >> 4 & 3) << 2 * IR_OTHER_MEMORY;
}

static void take_ranges(Bitstream *stream, IrAttributeValue *value, uint64_t count) {
  WordVec bounds = {0};
  value->number = bitstream_take(stream);
  for (; count; count--, value->bound_count += 2) decoder_take_range(stream, value->number, &bounds);
  value->bounds = bounds.items;
}

static bool suits(uint64_t form, IrAttribute attribute) {
  switch (ir_attribute_form(attribute)) {
  case IR_TAKES_NOTHING: return form == FORM_FLAG;
  case IR_TAKES_TYPE: return form == FORM_TYPE;
  case IR_TAKES_RANGE: return form == FORM_RANGE;
  case IR_TAKES_RANGES: return form == FORM_RANGES;
  default: return form == FORM_INTEGER || (form == FORM_FLAG && attribute == IR_UWTABLE);
  }
}

static void decode_attribute(Decoder *decoder, uint64_t form, IrAttributes *set, bool of_function) {
  Bitstream *stream = &decoder->stream;
  uint64_t number = bitstream_take(stream);
  if (!number || number >= COUNT_OF(by_number) || !by_number[number])
    reader_reject(decoder->reader, "attribute number %llu in bitcode is not supported", (unsigned long long)number);
  IrAttributeValue value = {.attribute = by_number[number] - 1};
  reader_check_attribute(decoder->reader, value.attribute, NO_POSITION);
  if (!suits(form, value.attribute)) bitstream_reject(stream, "an attribute has the wrong kind of argument");
  if (form == FORM_INTEGER) value.number = bitstream_take(stream);
  if (form == FORM_TYPE) value.type = decoder_take_type(decoder);
  if (form >= FORM_RANGE) take_ranges(stream, &value, form == FORM_RANGE ? 1 : bitstream_take(stream));
  if (value.attribute == IR_MEMORY) value.number = upgrade_memory(value.number);
  if (ir_attribute_form(value.attribute) == IR_TAKES_ALIGNMENT && !is_power_of_two(value.number))
    bitstream_reject(stream, "an alignment is not a power of two");
  ir_add_attribute(stream->arena, set, value, of_function);
}

void decode_attribute_groups(Decoder *decoder) {
  Bitstream *stream = &decoder->stream;
  Bitcode *bitcode = decoder->bitcode;
  while (bitstream_next_record(stream)) {
    uint64_t id = bitstream_take(stream);
    uint32_t slot = (uint32_t)bitstream_take(stream);
    IrAttributes set = {0};
    StringAttributeVec strings = {0};
    while (bitstream_remaining(stream)) {
      uint64_t form = bitstream_take_below(stream, FORM_RANGES + 1);
      if (form == FORM_KEY || form == FORM_KEY_AND_VALUE) {
        String key = take_terminated(stream), value = form == FORM_KEY ? STRING("") : take_terminated(stream);
        reader_add_string_attribute(decoder->reader, &set, &strings, key, value);
      } else {
        decode_attribute(decoder, form, &set, slot == FUNCTION_SLOT);
      }
    }
    String key = {arena_copy(stream->arena, &id, sizeof id), sizeof id};
    *table_enter(&bitcode->group_ids, stream->arena, key) = bitcode->groups.count;
    VEC_PUSH(stream->arena, &bitcode->groups, (AttributeGroup){slot, reader_keep_attributes(decoder->reader, &set)});
  }
}

static void add_group(Arena *arena, AttributeList *list, AttributeGroup group) {
  if (group.slot == FUNCTION_SLOT)
    list->function = group.attributes;
  else if (!group.slot)
    list->result = group.attributes;
  else
    VEC_PUSH(arena, &list->parameters, group);
}

void decode_attribute_lists(Decoder *decoder) {
  Bitstream *stream = &decoder->stream;
  Bitcode *bitcode = decoder->bitcode;
  while (bitstream_next_record(stream)) {
    AttributeList whole = {0}, needed = {0};
    while (bitstream_remaining(stream)) {
      uint64_t id = bitstream_take(stream);
      uint32_t index = table_find(&bitcode->group_ids, (String){(const char *)&id, sizeof id});
      if (index == TABLE_ABSENT) bitstream_reject(stream, "an attribute group is undefined");
      AttributeGroup group = bitcode->groups.items[index];
      if (!group.attributes) continue;
      add_group(stream->arena, &whole, group);
      if (group.slot == FUNCTION_SLOT || !ir_has_only_hints(group.attributes)) add_group(stream->arena, &needed, group);
    }
    VEC_PUSH(stream->arena, &bitcode->attribute_lists[0], whole);
    VEC_PUSH(stream->arena, &bitcode->attribute_lists[1], needed);
  }
}

void decoder_apply_attributes(Decoder *decoder, uint64_t list_number, IrSignature *signature,
                              uint32_t parameter_count) {
  if (!list_number) return;
  if (list_number > decoder->bitcode->attribute_lists->count)
    bitstream_reject(&decoder->stream, "an attribute list is undefined");
  const AttributeList *list =
      &decoder->bitcode->attribute_lists[decoder->reader->detail == IR_DETAIL_CODE].items[list_number - 1];
  signature->function = list->function;
  signature->result = list->result;
  if (!list->parameters.count) return;
  if (list->parameters.count > parameter_count)
    bitstream_reject(&decoder->stream, "there are more attributes than parameters");
  const IrAttributes **parameters = ARENA_ZEROED(decoder->reader->arena, const IrAttributes *, parameter_count);
  VEC_FOR_EACH (group, &list->parameters)
    if (group->slot <= parameter_count) parameters[group->slot - 1] = group->attributes;
  signature->parameters = parameters;
}
