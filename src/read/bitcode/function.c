/* A function's block: its values, its debug records and its attachments. */
#include "read/bitcode/function.h"

/* A guess that is a little high, for clang's output. */
enum { BITS_PER_VALUE = 40 };

static const Constant *find_constant(const FunctionDecoder *function, uint32_t number) {
  const Pool *pool = number < function->first_local ? function->pool.outer : &function->pool;
  return number - pool->first < pool->constants.count ? &pool->constants.items[number - pool->first] : NULL;
}

const IrType *function_operand_type(FunctionDecoder *function, Operand operand) {
  if (operand.type) return operand.type;
  const Constant *constant = find_constant(function, operand.number);
  return constant ? constant->type
                  : ir_type_of(function->body.function, function->locals.items[operand.number - function->first_local]);
}

IrValue function_find_value(FunctionDecoder *function, Operand operand) {
  Body *body = &function->body;
  if (operand.number >= function_next_number(function)) {
    body_note_forward_use(body);
    VEC_PUSH(body->reader.arena, &function->forward_numbers, operand.number);
    return body_add_forward(body, operand.type, NO_POSITION);
  }
  RecentConstant *recent = &function->recent_constants[operand.number % COUNT_OF(function->recent_constants)];
  if (recent->value && recent->number == operand.number &&
      (!operand.type || operand.type == ir_type_of(body->function, recent->value)))
    return recent->value;
  const Constant *entry = find_constant(function, operand.number);
  if (!entry || (operand.type && operand.type != entry->type))
    bitstream_reject(&function->decoder.stream, "an operand has the wrong type");
  if (entry->assembly) return body_inline_asm(body, entry->assembly);
  IrValue value = body_constant(body, entry->constant);
  if (!body_shares_constant(entry->constant)) return value;
  if (operand.number >= function->first_local)
    function->locals.items[operand.number - function->first_local] = value;
  else
    *recent = (RecentConstant){operand.number, value};
  return value;
}

static void resolve_forwards(FunctionDecoder *function) {
  for (uint32_t i = 0; i < function->forward_numbers.count; i++) {
    Forward *forward = &function->body.forwards.items[i];
    uint32_t local = function->forward_numbers.items[i] - function->first_local;
    forward->definition = local < function->locals.count ? function->locals.items[local] : 0;
    if (!forward->definition || ir_type_of(function->body.function, forward->definition) != forward->type)
      bitstream_reject(&function->decoder.stream, "an operand is undefined, or has the wrong type");
  }
}

/* Debug information. */

static MetadataId metadata_id(const FunctionDecoder *function, uint64_t number) {
  return decoder_metadata_id(&function->decoder, &function->encoded->metadata, number);
}

static MetadataId take_metadata(FunctionDecoder *function) {
  return metadata_id(function, bitstream_take(&function->decoder.stream));
}

static MetadataId take_optional_metadata(FunctionDecoder *function) {
  uint64_t operand = bitstream_take(&function->decoder.stream);
  return operand ? metadata_id(function, operand - 1) : 0;
}

/* As in text, a value that is yet to be defined is unknown to a pass. `type` is NULL if the record does not give it. */
static DebugOperand debug_operand(FunctionDecoder *function, uint64_t number, const IrType *type, uint32_t defined) {
  if (number >= defined) {
    bool is_kept = type && number < UINT32_MAX && function->body.reader.detail == IR_DETAIL_VERBATIM;
    return (DebugOperand){.value = is_kept ? function_value(function, (Operand){(uint32_t)number, type}) : 0};
  }
  const Constant *entry = find_constant(function, (uint32_t)number);
  if (!entry) return (DebugOperand){.value = function->locals.items[number - function->first_local]};
  return entry->constant ? body_debug_constant(&function->body, entry->constant) : (DebugOperand){0};
}

static DebugOperand wrapped_operand(FunctionDecoder *function, MetadataId id, uint32_t defined) {
  const MetadataEntry *entry = &function->decoder.bitcode->entries.items[id - 1];
  return entry->kind == ENTRY_VALUE ? debug_operand(function, entry->value, entry->type, defined) : (DebugOperand){0};
}

/* Returns whether they were a list. */
static bool add_debug_operands(FunctionDecoder *function, MetadataId id, uint32_t defined) {
  IndexVec list = {0};
  bool is_list = decoder_list_values(&function->decoder, id, &list);
  for (uint32_t i = 0; i < (is_list ? list.count : 1); i++)
    body_add_debug_operand(&function->body, wrapped_operand(function, is_list ? list.items[i] : id, defined));
  return is_list;
}

static void decode_location(FunctionDecoder *function) {
  Bitstream *stream = &function->decoder.stream;
  Body *body = &function->body;
  DebugBody *debug = body->function->debug;
  if (stream->code == CODE_LOCATION) {
    DebugLocation location;
    location.line = (uint32_t)bitstream_take(stream);
    location.column = (uint32_t)bitstream_take(stream);
    location.scope = take_optional_metadata(function);
    location.inlined_at = take_optional_metadata(function);
    location.marks = decoder_take_marks(stream);
    function->location = body_add_location(body, location);
  }
  IrValue last = VEC_LAST(&function->instructions);
  if (last)
    ir_inst(body->function, last)->debug_location = function->location;
  else if (function->is_record_open)
    VEC_LAST(&debug->records).location = function->location;
}

/* A record follows the instruction that it comes before. */
static void decode_debug_record(FunctionDecoder *function) {
  static const uint8_t kinds[FUNCTION_CODE_LIMIT] = {[CODE_DEBUG_DECLARE] = DEBUG_DECLARE,
                                                     [CODE_DEBUG_ASSIGN] = DEBUG_ASSIGN,
                                                     [CODE_DEBUG_DECLARE_VALUE] = DEBUG_DECLARE_VALUE,
                                                     [CODE_DEBUG_LABEL] = DEBUG_LABEL};
  Body *body = &function->body;
  uint32_t code = function->decoder.stream.code;
  DebugRecord record = {.kind = kinds[code], .before = VEC_LAST(&function->instructions)};
  if (!record.before || !body_keeps_record(body, record.kind)) return;
  uint32_t defined = function_next_number(function) - (ir_type_of(body->function, record.before)->kind != IR_TYPE_VOID);
  record.location =
      body_add_location(body, bitcode_load_location(body->reader.module, take_metadata(function), body->reader.arena));
  record.variable = take_metadata(function);
  if (code != CODE_DEBUG_LABEL) record.expression = take_metadata(function);
  if (code == CODE_DEBUG_PLAIN_VALUE)
    body_add_debug_operand(body, debug_operand(function, function_take_relative(function, NULL).number, NULL, defined));
  else if (code != CODE_DEBUG_LABEL)
    record.is_list = add_debug_operands(function, take_metadata(function), defined);
  body_add_record(body, record);
  if (code != CODE_DEBUG_ASSIGN) return;
  MetadataId assignment = take_metadata(function), home_expression = take_metadata(function);
  IrValue home = wrapped_operand(function, take_metadata(function), defined).value;
  body_house_last_record(body, assignment, home, home_expression);
}

static MetadataId take_metadata_argument(FunctionDecoder *function) {
  return metadata_id(function, function_take_relative(function, NULL).number);
}

void decode_debug_call(FunctionDecoder *function, IrIntrinsic intrinsic) {
  Body *body = &function->body;
  DebugRecord record = {.kind = (uint8_t)body_record_kind(intrinsic), .before = body->function->insts.count};
  function->is_record_open = body_keeps_record(body, record.kind);
  if (!function->is_record_open) return;
  uint32_t defined = function_next_number(function);
  if (record.kind != DEBUG_LABEL)
    record.is_list = add_debug_operands(function, take_metadata_argument(function), defined);
  record.variable = take_metadata_argument(function);
  if (record.kind != DEBUG_LABEL) record.expression = take_metadata_argument(function);
  body_add_record(body, record);
  if (record.kind != DEBUG_ASSIGN) return;
  MetadataId assignment = take_metadata_argument(function);
  IrValue home = wrapped_operand(function, take_metadata_argument(function), defined).value;
  body_house_last_record(body, assignment, home, take_metadata_argument(function));
}

static void decode_own_attachments(FunctionDecoder *function, Decoder *decoder) {
  Reader *reader = decoder->reader;
  IrFunction *body = function->body.function;
  while (bitstream_remaining(&decoder->stream)) {
    IrAttachment attachment = decoder_take_attachment(decoder, &function->encoded->metadata);
    if (attachment.kind == IR_MD_DBG && body->debug) body->debug->subprogram = attachment.node;
    VEC_PUSH(reader->arena, &reader->attachments, attachment);
  }
  body->attachments = reader_take_attachments(reader, IR_NOP, NULL);
}

/* Whether the next attachment is one that code generation has no use for. */
static bool at_hint(const Decoder *decoder) {
  uint64_t kind = decoder->stream.operands.items[decoder->stream.taken];
  const Bitcode *bitcode = decoder->bitcode;
  return kind >= bitcode->attachment_kinds.count || ir_is_hint_kind(bitcode->attachment_kinds.items[kind].kind);
}

/* A record with an even number of operands is the function's own; otherwise the first names an instruction. */
static void decode_attachments(FunctionDecoder *function, Decoder *decoder) {
  Body *body = &function->body;
  Bitstream *stream = &decoder->stream;
  bool skips_hints = body->reader.detail == IR_DETAIL_CODE;
  while (bitstream_read_entry(stream) == BITSTREAM_RECORD) {
    if (bitstream_remaining(stream) % 2 == 0) {
      decode_own_attachments(function, decoder);
      continue;
    }
    IrValue value = function->instructions.items[bitstream_take_below(stream, function->instructions.count)];
    while (skips_hints && bitstream_remaining(stream) && at_hint(decoder)) stream->taken += 2;
    if (!value || !bitstream_remaining(stream)) continue;
    while (bitstream_remaining(stream))
      body_attach(body, ir_inst(body->function, value), decoder_take_attachment(decoder, &function->encoded->metadata));
    body_end_attachments(body, ir_inst(body->function, value));
  }
}

static void decode_names(FunctionDecoder *function, Bitstream *stream) {
  Body *body = &function->body;
  Table taken = {0};
  while (bitstream_next_record(stream)) {
    if (stream->code != NAME_OF_VALUE && stream->code != NAME_OF_BLOCK) continue;
    bool is_block = stream->code == NAME_OF_BLOCK;
    uint64_t number = bitstream_take(stream) - (is_block ? 0 : function->first_local);
    String name = bitstream_take_string(stream, bitstream_remaining(stream));
    uint32_t *entry = table_enter(&taken, stream->arena, name);
    if (number >= (is_block ? body->function->blocks.count : function->locals.count) || *entry != TABLE_ABSENT)
      bitstream_reject(stream, "a name is of nothing, or is given twice");
    *entry = 0;
    if (is_block)
      body_name(body, &body->names->blocks, (uint32_t)number, name);
    else
      body_name(body, &body->names->values, function->locals.items[number], name);
  }
}

static void decode_inner_block(FunctionDecoder *function) {
  Decoder inner = function->decoder;
  inner.stream = bitstream_enter(&function->decoder.stream);
  uint32_t id = function->decoder.stream.code;
  if (id == BLOCK_ATTACHMENTS) decode_attachments(function, &inner);
  if (id == BLOCK_NAMES && function->body.names) decode_names(function, &inner.stream);
  if (id != BLOCK_CONSTANTS) return;
  if (function->instructions.count) bitstream_reject(&inner.stream, "constants come after an instruction");
  decode_constants(&inner, &function->pool);
  while (function_next_number(function) < function->pool.first + function->pool.constants.count)
    VEC_PUSH(inner.stream.arena, &function->locals, 0);
}

/* Returns whether the record was no instruction. */
static bool decode_annotation(FunctionDecoder *function) {
  Bitstream *stream = &function->decoder.stream;
  bool has_debug = function->body.function->debug && function->instructions.count;
  switch (stream->code) {
  case CODE_LOCATION:
  case CODE_SAME_LOCATION:
    if (has_debug) decode_location(function);
    return true;
  case CODE_DEBUG_VALUE:
  case CODE_DEBUG_DECLARE:
  case CODE_DEBUG_ASSIGN:
  case CODE_DEBUG_PLAIN_VALUE:
  case CODE_DEBUG_DECLARE_VALUE:
  case CODE_DEBUG_LABEL:
    if (has_debug) decode_debug_record(function);
    return true;
  case CODE_BUNDLE: VEC_PUSH(stream->arena, &function->bundles, decoder_keep_record(stream)); return true;
  case CODE_ADDRESS_USERS: return true;
  default: return false;
  }
}

static void decode_records(FunctionDecoder *function) {
  Bitstream *stream = &function->decoder.stream;
  Body *body = &function->body;
  bool is_block_open = false;
  for (BitstreamEntry entry; (entry = bitstream_read_entry(stream)) != BITSTREAM_END;) {
    if (UNLIKELY(entry == BITSTREAM_BLOCK)) {
      decode_inner_block(function);
      continue;
    }
    if (stream->code >= CODE_SAME_LOCATION && decode_annotation(function)) continue;
    if (!is_block_open) body_begin_block(body);
    const IrInst *inst = decode_instruction(function);
    VEC_PUSH(stream->arena, &function->instructions, inst ? body->last : 0);
    if (inst && inst->type->kind != IR_TYPE_VOID) VEC_PUSH(stream->arena, &function->locals, body->last);
    is_block_open = !inst || !ir_is_terminator(inst->op);
  }
  if (is_block_open || !function->block_count || body->function->blocks.count != function->block_count)
    bitstream_reject(stream, "a function does not have the blocks that it declares");
}

IrFunction *bitcode_load_body(IrModule *module, const IrGlobal *global, Arena *arena) {
  Bitcode *bitcode = module->loader;
  const EncodedBody *encoded = global->body;
  FunctionDecoder function = {.encoded = encoded, .first_local = bitcode->pool.constants.count};
  function.decoder = (Decoder){bitstream_resume(&encoded->stream, arena), &function.body.reader, bitcode};
  Bitstream *stream = &function.decoder.stream;
  uint32_t expected_size = (uint32_t)MIN((stream->end - stream->bit) / BITS_PER_VALUE, 1 << 20) + 4;
  body_begin(&function.body, &bitcode->reader, global, arena, expected_size);
  VEC_RESERVE(arena, &function.locals, expected_size);
  VEC_RESERVE(arena, &function.instructions, expected_size);
  for (uint32_t i = 0; i < global->signature.type->count; i++) VEC_PUSH(arena, &function.locals, i + 1);
  function.pool = (Pool){.outer = &bitcode->pool, .first = function_next_number(&function)};
  VEC_RESERVE(arena, &function.pool.constants, MIN(expected_size / 8 + 4, 256));
  if (!bitstream_next_record(stream) || stream->code != CODE_BLOCK_COUNT)
    bitstream_reject(stream, "a function declares no blocks");
  function.block_count = (uint32_t)bitstream_take_below(stream, BODY_FORWARD);
  decode_records(&function);
  resolve_forwards(&function);
  for (uint32_t i = 0; i < encoded->addressed_blocks.count; i++) {
    if (encoded->addressed_blocks.items[i] >= function.block_count)
      bitstream_reject(stream, "a blockaddress names a block that is not there");
    ir_block(function.body.function, encoded->addressed_blocks.items[i])->address_id = i + 1;
  }
  return body_finish(&function.body);
}
