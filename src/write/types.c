/* The type table. A type comes after its members. */
#include "write/writer.h"

static void keep_record(Writer *writer, uint32_t start) {
  String record = arena_copy_string(writer->arena, write_take(writer, start));
  VEC_PUSH(writer->arena, &writer->type_records, record);
}

static uint32_t code_of(const IrType *type) {
  // clang-format off
  static const uint8_t codes[] = {
    [IR_TYPE_VOID] = TYPE_VOID, [IR_TYPE_INTEGER] = TYPE_INTEGER, [IR_TYPE_POINTER] = TYPE_POINTER,
    [IR_TYPE_HALF] = TYPE_HALF, [IR_TYPE_BFLOAT] = TYPE_BFLOAT, [IR_TYPE_FLOAT] = TYPE_FLOAT,
    [IR_TYPE_DOUBLE] = TYPE_DOUBLE, [IR_TYPE_X86_FP80] = TYPE_X86_FP80, [IR_TYPE_FP128] = TYPE_FP128,
    [IR_TYPE_VECTOR] = TYPE_VECTOR, [IR_TYPE_ARRAY] = TYPE_ARRAY, [IR_TYPE_STRUCT] = TYPE_STRUCT,
    [IR_TYPE_FUNCTION] = TYPE_FUNCTION, [IR_TYPE_LABEL] = TYPE_LABEL, [IR_TYPE_TOKEN] = TYPE_TOKEN,
    [IR_TYPE_METADATA] = TYPE_METADATA};
  // clang-format on
  return !type->name.bytes ? codes[type->kind] : type->is_sized || type->count ? TYPE_NAMED_STRUCT : TYPE_OPAQUE;
}

uint32_t write_type_number(Writer *writer, const IrType *type) {
  String key = {(const char *)&type, sizeof(const IrType *)};
  uint32_t number = table_find(&writer->type_numbers, key);
  if (number != TABLE_ABSENT) return number;

  uint32_t start = write_begin(writer, code_of(type));
  bool has_members = type->kind == IR_TYPE_STRUCT || type->kind == IR_TYPE_FUNCTION;
  if (type->kind == IR_TYPE_INTEGER) write_word(writer, type->bits);
  if (type->kind == IR_TYPE_POINTER) write_word(writer, type->address_space);
  if (has_members || type->element)
    write_word(writer, has_members ? type->is_packed || type->is_variadic : type->count);
  if (type->element) write_word(writer, write_type_number(writer, type->element));
  for (uint32_t i = 0; has_members && i < type->count; i++)
    write_word(writer, write_type_number(writer, type->members[i]));
  if (type->name.length && !type->is_numbered) {
    uint32_t name = write_begin(writer, TYPE_STRUCT_NAME);
    write_letters(writer, type->name);
    keep_record(writer, name);
  }
  keep_record(writer, start);
  number = writer->type_numbers.count;
  return *table_enter(&writer->type_numbers, writer->arena, arena_copy_string(writer->arena, key)) = number;
}

void write_types(Writer *writer) {
  bits_enter_block(&writer->bits, BLOCK_TYPES);
  bits_put_record(&writer->bits, TYPE_COUNT, &(uint64_t){writer->type_numbers.count}, 1);
  VEC_FOR_EACH (record, &writer->type_records) write_taken(writer, *record);
  bits_leave_block(&writer->bits);
}
