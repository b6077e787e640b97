/* Attributes. A group is those of one parameter, result or function, and a list is the groups of one signature. */
#include "read/bitcode/decoder.h"

enum { FORM_FLAG, FORM_NUMBER, FORM_KEY = 3, FORM_KEY_AND_VALUE, FORM_NO_TYPE, FORM_TYPE, FORM_RANGE, FORM_RANGES };
enum { KIND_ALIGN = 1, KIND_READNONE = 20, KIND_READONLY, KIND_ALIGNSTACK = 25, KIND_MEMORY = 86 };
#define FUNCTION_SLOT UINT32_MAX

// clang-format off
static const uint64_t flags_by_kind[] = {
  [3] = BIT(IR_BYVAL), [5] = BIT(IR_INREG), [6] = BIT(IR_MINSIZE), [7] = BIT(IR_NAKED), [8] = BIT(IR_NEST),
  [10] = BIT(IR_NOBUILTIN), [13] = BIT(IR_NOIMPLICITFLOAT),
  [14] = BIT(IR_NOINLINE), [15] = BIT(IR_NONLAZYBIND), [16] = BIT(IR_NOREDZONE),
  [17] = BIT(IR_NORETURN), [18] = BIT(IR_NOUNWIND), [19] = BIT(IR_OPTSIZE), [22] = BIT(IR_RETURNED),
  [23] = BIT(IR_RETURNS_TWICE), [24] = BIT(IR_SIGNEXT), [26] = BIT(IR_SSP), [27] = BIT(IR_SSPREQ),
  [28] = BIT(IR_SSPSTRONG), [29] = BIT(IR_SRET), [33] = BIT(IR_UWTABLE), [34] = BIT(IR_ZEROEXT), [36] = BIT(IR_COLD),
  [37] = BIT(IR_OPTNONE), [46] = BIT(IR_SWIFTSELF), [47] = BIT(IR_SWIFTERROR), [54] = BIT(IR_STRICTFP),
  [56] = BIT(IR_NOCF_CHECK), [75] = BIT(IR_SWIFTASYNC), [77] = BIT(IR_ELEMENTTYPE),
};

static const char *const unsupported_by_kind[] = {
  [38] = "inalloca", [44] = "safestack", [58] = "shadowcallstack", [59] = "speculative_load_hardening",
  [64] = "sanitize_memtag", [65] = "preallocated", [84] = "fn_ret_thunk_extern",
};
// clang-format on

void decoder_skip_range(Bitstream *stream, uint64_t bits) {
  uint64_t count = 2;
  if (bits > 64) {
    uint64_t lengths = bitstream_take(stream);
    count = (lengths & UINT32_MAX) + (lengths >> 32);
  }
  while (count--) bitstream_take(stream);
}

static String take_terminated(Bitstream *stream) {
  uint32_t length = 0;
  while (length < bitstream_remaining(stream) && stream->operands.items[stream->taken + length]) length++;
  String string = bitstream_take_string(stream, length);
  bitstream_take(stream);
  return string;
}

static uint32_t as_alignment(const Bitstream *stream, uint64_t bytes) {
  if (!is_power_of_two(bytes)) bitstream_reject(stream, "an alignment is not a power of two");
  return (uint32_t)MIN(bytes, BIT(31));
}

static void decode_attribute(Decoder *decoder, uint64_t form, IrAttributes *set, bool of_function) {
  const uint64_t write_bits = 0x00aaaaaaaaaaaaaaU; /* Two bits for each kind of memory, below a byte for the version. */
  Bitstream *stream = &decoder->stream;
  uint64_t kind = bitstream_take(stream),
           number = form == FORM_NUMBER || form >= FORM_RANGE ? bitstream_take(stream) : 0;
  if (kind < COUNT_OF(unsupported_by_kind) && unsupported_by_kind[kind])
    reader_reject(decoder->reader, "the attribute '%s' is not supported", unsupported_by_kind[kind]);
  uint64_t flags = kind < COUNT_OF(flags_by_kind) ? flags_by_kind[kind] : 0;
  const IrType *type = form == FORM_TYPE ? decoder_take_type(decoder) : NULL;
  if (flags & (BIT(IR_BYVAL) | BIT(IR_SRET) | BIT(IR_ELEMENTTYPE))) {
    if (!type) bitstream_reject(stream, "an attribute lacks its type");
    set->type = type;
  }
  if (form == FORM_RANGE) decoder_skip_range(stream, number);
  if (form == FORM_RANGES)
    for (uint64_t bits = bitstream_take(stream); number; number--) decoder_skip_range(stream, bits);
  if (kind == KIND_ALIGN) set->alignment = as_alignment(stream, number);
  if (kind == KIND_ALIGNSTACK) set->stack_alignment = as_alignment(stream, number);
  bool only_reads = kind == KIND_MEMORY ? !(number & write_bits) : kind == KIND_READNONE || kind == KIND_READONLY;
  set->flags |= flags | (only_reads && of_function ? BIT(IR_NO_WRITES) : 0);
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

void decode_attribute_lists(Decoder *decoder) {
  Bitstream *stream = &decoder->stream;
  Bitcode *bitcode = decoder->bitcode;
  while (bitstream_next_record(stream)) {
    AttributeList list = {0};
    while (bitstream_remaining(stream)) {
      uint64_t id = bitstream_take(stream);
      uint32_t index = table_find(&bitcode->group_ids, (String){(const char *)&id, sizeof id});
      if (index == TABLE_ABSENT) bitstream_reject(stream, "an attribute group is undefined");
      AttributeGroup group = bitcode->groups.items[index];
      if (group.slot == FUNCTION_SLOT)
        list.function = group.attributes;
      else if (!group.slot)
        list.result = group.attributes;
      else if (group.attributes)
        VEC_PUSH(stream->arena, &list.parameters, group);
    }
    VEC_PUSH(stream->arena, &bitcode->attribute_lists, list);
  }
}

void decoder_apply_attributes(Decoder *decoder, uint64_t list_number, IrSignature *signature,
                              uint32_t parameter_count) {
  if (!list_number) return;
  if (list_number > decoder->bitcode->attribute_lists.count)
    bitstream_reject(&decoder->stream, "an attribute list is undefined");
  const AttributeList *list = &decoder->bitcode->attribute_lists.items[list_number - 1];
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
