/* The type table. A named struct may be used before its record, so types are made once all records are in. */
#include "read/bitcode/decoder.h"

#include "support/buffer.h"

static uint64_t operand(const Decoder *decoder, const Record *record, uint32_t index, uint64_t limit) {
  if (index >= record->count || record->operands[index] > limit)
    bitstream_reject(&decoder->stream, "a type is invalid");
  return record->operands[index];
}

static const IrType *make_composite(Decoder *decoder, const TypeEntry *entry) {
  IrModule *module = decoder->reader->module;
  Arena *arena = decoder->reader->arena;
  const Record *record = &entry->record;
  bool flag = record->code != TYPE_OPAQUE && operand(decoder, record, 0, 1); /* Packed, or variadic. */
  uint32_t count = record->code == TYPE_OPAQUE ? 0 : record->count - 1;
  const IrType **members = ARENA_ARRAY(arena, const IrType *, count);
  for (uint32_t i = 0; i < count; i++) members[i] = decoder_make_type(decoder, record->operands[i + 1]);
  if (record->code == TYPE_STRUCT) return ir_struct_type(module, arena->trap, members, count, flag);
  if (record->code == TYPE_FUNCTION) {
    if (!count) bitstream_reject(&decoder->stream, "a function type has no result");
    return ir_function_type(module, arena->trap, members[0], members + 1, count - 1, flag);
  }
  Buffer number = {.arena = arena};
  if (!entry->name.length) buffer_printf(&number, "%u", decoder->bitcode->unnamed_struct_count++);
  IrType *type = ir_named_struct(module, arena->trap, entry->name.length ? entry->name : buffer_string(&number));
  type->is_numbered = !entry->name.length;
  if (record->code == TYPE_NAMED_STRUCT) ir_complete_struct(module, arena->trap, type, members, count, flag);
  return type;
}

static const IrType *make_from_record(Decoder *decoder, const TypeEntry *entry) {
  Reader *reader = decoder->reader;
  IrModule *module = reader->module;
  Trap *trap = reader->arena->trap;
  const Record *record = &entry->record;
  switch (record->code) {
  case TYPE_VOID: return reader->types.none;
  case TYPE_LABEL: return reader->types.label;
  case TYPE_METADATA: return reader->types.metadata;
  case TYPE_TOKEN: return reader->types.token;
  case TYPE_HALF: return ir_simple_type(module, IR_TYPE_HALF);
  case TYPE_BFLOAT: return ir_simple_type(module, IR_TYPE_BFLOAT);
  case TYPE_FLOAT: return ir_simple_type(module, IR_TYPE_FLOAT);
  case TYPE_DOUBLE: return ir_simple_type(module, IR_TYPE_DOUBLE);
  case TYPE_X86_FP80: return ir_simple_type(module, IR_TYPE_X86_FP80);
  case TYPE_FP128: return ir_simple_type(module, IR_TYPE_FP128);
  case TYPE_X86_MMX: return ir_vector_type(module, trap, reader->types.i64, 1);
  case TYPE_INTEGER: return ir_integer_type(module, trap, (uint32_t)operand(decoder, record, 0, UINT32_MAX));
  case TYPE_POINTER: return reader_pointer_type(reader, (uint32_t)operand(decoder, record, 0, IR_MAX_ADDRESS_SPACE));
  case TYPE_TYPED_POINTER:
    operand(decoder, record, 0, decoder->bitcode->types.count - 1);
    return reader_pointer_type(reader,
                               record->count > 1 ? (uint32_t)operand(decoder, record, 1, IR_MAX_ADDRESS_SPACE) : 0);
  case TYPE_VECTOR:
  case TYPE_ARRAY: {
    if (record->count > 2 && record->operands[2]) reader_reject(reader, "scalable vectors are not supported");
    const IrType *element = decoder_make_type(decoder, operand(decoder, record, 1, UINT32_MAX));
    return (record->code == TYPE_ARRAY ? ir_array_type : ir_vector_type)(module, trap, element, record->operands[0]);
  }
  case TYPE_OPAQUE:
  case TYPE_STRUCT:
  case TYPE_NAMED_STRUCT:
  case TYPE_FUNCTION: return make_composite(decoder, entry);
  case TYPE_PPC_FP128: reader_reject(reader, "the type 'ppc_fp128' is not supported");
  case TYPE_X86_AMX: reader_reject(reader, "the type 'x86_amx' is not supported");
  case TYPE_TARGET: reader_reject(reader, "the type 'target' is not supported");
  default: bitstream_reject(&decoder->stream, "a type is of an unknown kind");
  }
}

const IrType *decoder_make_type(Decoder *decoder, uint64_t index) {
  if (index >= decoder->bitcode->types.count) bitstream_reject(&decoder->stream, "a type is undefined");
  TypeEntry *entry = &decoder->bitcode->types.items[index];
  if (entry->type) return entry->type;
  reader_descend(decoder->reader);
  entry->type = make_from_record(decoder, entry);
  reader_ascend(decoder->reader);
  return entry->type;
}

void decode_types(Decoder *decoder) {
  Bitstream *stream = &decoder->stream;
  Bitcode *bitcode = decoder->bitcode;
  String name = {0};
  while (bitstream_next_record(stream)) {
    if (stream->code == TYPE_STRUCT_NAME) {
      name = bitstream_take_string(stream, bitstream_remaining(stream));
    } else if (stream->code != TYPE_COUNT) {
      VEC_PUSH(stream->arena, &bitcode->types, (TypeEntry){.record = decoder_keep_record(stream), .name = name});
      name = (String){0};
    }
  }
  /* Zig lists every type that has no operands, whether it uses it or not. */
  for (uint32_t i = 0; i < bitcode->types.count; i++) {
    uint32_t code = bitcode->types.items[i].record.code;
    if (code != TYPE_PPC_FP128 && code != TYPE_X86_AMX) decoder_make_type(decoder, i);
  }
}

const IrType *decoder_parameter_pointee(const Bitcode *bitcode, uint32_t function_type, uint32_t parameter) {
  const Record *function = &bitcode->types.items[function_type].record;
  if (parameter + 2 >= function->count) return NULL;
  const Record *pointer = &bitcode->types.items[function->operands[parameter + 2]].record;
  return pointer->code == TYPE_TYPED_POINTER ? bitcode->types.items[pointer->operands[0]].type : NULL;
}
