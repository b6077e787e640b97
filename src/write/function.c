/* A function's block: its instructions with their locations, then its names and its attachments. */
#include "read/bitcode/function.h"
#include "write/writer.h"

uint32_t write_value_number(BodyWriter *body, IrValue value) {
  const IrInst *inst = ir_inst(body->function, value);
  if (inst->op == IR_METADATA) {
    MetadataId node = ir_attachment(inst, IR_MD_OPERAND);
    return node         ? write_node_number(body->writer, node)
           : inst->text ? write_string_number(body->writer, *inst->text)
                        : write_empty_node_number(body->writer, METADATA_TUPLE);
  }
  if (!body->numbers[value] && inst->op == IR_CONSTANT)
    body->numbers[value] = write_constant_number(body->writer, inst->constant) + 1;
  return body->numbers[value] - 1;
}

static const IrInst *as_written(const IrFunction *function, IrValue value) {
  const IrNames *names = function->names;
  const IrInst *call = names && value < names->calls.count ? names->calls.items[value] : NULL;
  return call ? call : ir_inst(function, value);
}

static void number_locals(BodyWriter *body) {
  const IrFunction *function = body->function;
  uint32_t next = write_value_count(body->writer);
  for (IrValue argument = 1; argument <= function->global->signature.type->count; argument++)
    body->numbers[argument] = ++next;
  body->next_number = next;
  for (IrBlockId block = 0; block < function->blocks.count; block++)
    IR_FOR_EACH_INST (value, function, block)
      if (ir_type_of(function, value)->kind != IR_TYPE_VOID) body->numbers[value] = ++next;
}

static void write_location(BodyWriter *body, const IrInst *inst, DebugLocation *last) {
  const DebugBody *debug = body->function->debug;
  if (!debug || !inst->debug_location) return;
  DebugLocation location = debug->locations.items[inst->debug_location - 1];
  if (!location.scope) return;
  bool is_same = memcmp(&location, last, sizeof location) == 0;
  uint32_t start = write_begin(body->writer, is_same ? CODE_SAME_LOCATION : CODE_LOCATION);
  if (!is_same) write_location_words(body->writer, location, false);
  write_end(body->writer, start);
  *last = location;
}

static void write_name(Writer *writer, NameCode code, uint32_t number, String name) {
  if (!name.length) return;
  uint32_t start = write_begin(writer, code);
  write_word(writer, number);
  write_letters(writer, name);
  write_end(writer, start);
}

static void write_names(BodyWriter *body) {
  const IrNames *names = body->function->names;
  Writer *writer = body->writer;
  if (!names || !writer->bits.out || (!names->values.count && !names->blocks.count)) return;
  bits_enter_block(&writer->bits, BLOCK_NAMES);
  for (IrValue value = 0; value < names->values.count; value++)
    write_name(writer, NAME_OF_VALUE, body->numbers[value] - 1, names->values.items[value]);
  for (IrBlockId block = 0; block < names->blocks.count; block++)
    write_name(writer, NAME_OF_BLOCK, block, names->blocks.items[block]);
  bits_leave_block(&writer->bits);
}

/* `index` is the instruction's, or -1 for the function itself. */
static void write_attachment_record(Writer *writer, int64_t index, const IrAttachments *list, bool *is_open) {
  enum { CODE_ATTACHMENT = 11 };
  if (!list) return;
  if (!*is_open) bits_enter_block(&writer->bits, BLOCK_ATTACHMENTS);
  *is_open = true;
  uint32_t start = write_begin(writer, CODE_ATTACHMENT);
  if (index >= 0) write_word(writer, (uint64_t)index);
  write_attachment_words(writer, list);
  write_end(writer, start);
}

static void write_attachments(BodyWriter *body) {
  const IrFunction *function = body->function;
  bool is_open = false;
  int64_t index = -1;
  write_attachment_record(body->writer, index, function->attachments, &is_open);
  for (IrBlockId block = 0; block < function->blocks.count; block++)
    IR_FOR_EACH_INST (value, function, block)
      write_attachment_record(body->writer, ++index, ir_attachments(as_written(function, value)), &is_open);
  if (is_open) bits_leave_block(&body->writer->bits);
}

void write_function(Writer *writer, WrittenBody *written) {
  const IrFunction *function = written->function;
  BodyWriter body = {.writer = writer, .function = function, .numbers = written->numbers};
  writer->arena->trap->context = function->global->position;
  number_locals(&body);
  bits_enter_block(&writer->bits, BLOCK_FUNCTION);
  bits_put_record(&writer->bits, CODE_BLOCK_COUNT, &(uint64_t){function->blocks.count}, 1);
  write_prepare_records(&body);
  DebugLocation last = {0};
  for (IrBlockId block = 0; block < function->blocks.count; block++) {
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = as_written(function, value);
      write_instruction(&body, inst, ir_block(function, block));
      body.next_number += inst->type->kind != IR_TYPE_VOID;
      write_location(&body, inst, &last);
      write_records(&body, value);
    }
  }
  write_names(&body);
  write_attachments(&body);
  bits_leave_block(&writer->bits);
}
