/* Debug records. Their locations and the values that they name are metadata of the function's own. */
#include "read/bitcode/function.h"
#include "read/bitcode/nodes.h"
#include "write/writer.h"

typedef struct Locals {
  BodyWriter *body;
  Catalog records;
} Locals;

static uint32_t end_local(Locals *locals, uint32_t start) {
  Writer *writer = locals->body->writer;
  return write_metadata_count(writer) + catalog_enter(&locals->records, writer->arena, write_take(writer, start));
}

static uint32_t wrapped_number(Locals *locals, IrValue value) {
  BodyWriter *body = locals->body;
  Writer *writer = body->writer;
  const IrType *type =
      value ? ir_type_of(body->function, value) : ir_integer_type(writer->module, writer->arena->trap, 1);
  uint32_t start = write_begin(writer, NODE_VALUE);
  write_word(writer, write_type_number(writer, type));
  write_word(writer, value ? write_value_number(body, value)
                           : write_constant_number(writer, ir_constant_poison(writer->arena, type)));
  return end_local(locals, start);
}

static uint32_t operand_number(Locals *locals, IrValue value) {
  return value ? wrapped_number(locals, value) : write_empty_node_number(locals->body->writer, METADATA_TUPLE);
}

static uint32_t list_number(Locals *locals, const DebugOperand *operands, uint32_t count) {
  Writer *writer = locals->body->writer;
  uint32_t start = write_begin(writer, NODE_ARGUMENT_LIST);
  for (uint32_t i = 0; i < count; i++) write_word(writer, wrapped_number(locals, operands[i].value));
  return end_local(locals, start);
}

static uint32_t location_number(Locals *locals, DebugLocation location) {
  Writer *writer = locals->body->writer;
  uint32_t start = write_begin(writer, NODE_LOCATION);
  write_word(writer, false);
  write_location_words(writer, location, true);
  return end_local(locals, start);
}

static uint32_t expression_number(Writer *writer, MetadataId id) {
  return id ? write_node_number(writer, id) : write_empty_node_number(writer, METADATA_EXPRESSION);
}

static String make_record(Locals *locals, const DebugBody *debug, const DebugRecord *record) {
  static const uint8_t codes[] = {[DEBUG_VALUE] = CODE_DEBUG_VALUE,
                                  [DEBUG_DECLARE] = CODE_DEBUG_DECLARE,
                                  [DEBUG_ASSIGN] = CODE_DEBUG_ASSIGN,
                                  [DEBUG_DECLARE_VALUE] = CODE_DEBUG_DECLARE_VALUE,
                                  [DEBUG_LABEL] = CODE_DEBUG_LABEL};
  Writer *writer = locals->body->writer;
  uint32_t start = write_begin(writer, codes[record->is_declaration ? DEBUG_DECLARE : record->kind]);
  write_word(writer, location_number(locals, debug->locations.items[record->location - 1]));
  write_word(writer, write_node_number(writer, record->variable));
  const DebugOperand *operands = record->operand_count ? &debug->operands.items[record->first_operand] : NULL;
  uint32_t count = operands ? record->operand_count - (record->kind == DEBUG_ASSIGN) : 0;
  if (record->kind != DEBUG_LABEL) {
    write_word(writer, expression_number(writer, record->expression));
    write_word(writer, record->is_list || count != 1 ? list_number(locals, operands, count)
                                                     : operand_number(locals, operands->value));
  }
  if (record->kind == DEBUG_ASSIGN && operands) {
    write_word(writer, write_node_number(writer, record->assignment));
    write_word(writer, expression_number(writer, record->home_expression));
    write_word(writer, operand_number(locals, operands[count].value));
  }
  return arena_copy_string(writer->arena, write_take(writer, start));
}

void write_prepare_records(BodyWriter *body) {
  const DebugBody *debug = body->function->debug;
  if (!debug || !debug->records.count) return;
  Arena *arena = body->writer->arena;
  Locals locals = {.body = body};
  body->first_record = ARENA_ZEROED(arena, uint32_t, body->function->insts.count);
  body->next_record = ARENA_ARRAY(arena, uint32_t, debug->records.count);
  body->records = ARENA_ARRAY(arena, String, debug->records.count);
  for (uint32_t i = debug->records.count; i--;) {
    const DebugRecord *record = &debug->records.items[i];
    if (!record->location || !debug->locations.items[record->location - 1].scope) continue;
    body->records[i] = make_record(&locals, debug, record);
    body->next_record[i] = body->first_record[record->before];
    body->first_record[record->before] = i + 1;
  }
  write_each(body->writer, BLOCK_METADATA, &locals.records.keys);
}

void write_records(BodyWriter *body, IrValue before) {
  for (uint32_t place = body->records ? body->first_record[before] : 0; place; place = body->next_record[place - 1])
    write_taken(body->writer, body->records[place - 1]);
}
