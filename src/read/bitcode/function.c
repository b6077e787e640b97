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
    body->forward_uses++;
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

/* As in text, a value that is yet to be defined counts as unknown. */
static DebugOperand debug_operand(const FunctionDecoder *function, uint64_t number, uint32_t defined) {
  if (number >= defined) return (DebugOperand){0};
  const Constant *entry = find_constant(function, (uint32_t)number);
  if (!entry) return (DebugOperand){.value = function->locals.items[number - function->first_local]};
  return entry->constant ? metadata_as_operand(entry->constant) : (DebugOperand){0};
}

static DebugOperand wrapped_operand(const FunctionDecoder *function, MetadataId id, uint32_t defined) {
  return debug_operand(function, decoder_wrapped_value(&function->decoder, id), defined);
}

static void add_debug_operands(FunctionDecoder *function, MetadataId id, uint32_t defined) {
  IndexVec list = decoder_listed_values(&function->decoder, id);
  if (!list.count) body_add_debug_operand(&function->body, wrapped_operand(function, id, defined));
  VEC_FOR_EACH (item, &list) body_add_debug_operand(&function->body, wrapped_operand(function, *item, defined));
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
  Decoder *decoder = &function->decoder;
  Body *body = &function->body;
  IrValue next = VEC_LAST(&function->instructions);
  if (!next) return;
  const IrInst *inst = ir_inst(body->function, next);
  uint32_t code = decoder->stream.code, defined = function_next_number(function) - (inst->type->kind != IR_TYPE_VOID);
  DebugRecord record = {.is_declaration = code == CODE_DEBUG_DECLARE, .before = next};
  record.location =
      body_add_location(body, bitcode_load_location(body->reader.module, take_metadata(function), body->reader.arena));
  record.variable = take_metadata(function);
  record.expression = take_metadata(function);
  if (code == CODE_DEBUG_PLAIN_VALUE)
    body_add_debug_operand(body, debug_operand(function, function_take_relative(function, NULL).number, defined));
  else
    add_debug_operands(function, take_metadata(function), defined);
  body_add_record(body, record);
  if (code != CODE_DEBUG_ASSIGN) return;
  take_metadata(function);
  MetadataId home_expression = take_metadata(function);
  body_house_last_record(body, wrapped_operand(function, take_metadata(function), defined).value, home_expression);
}

void decode_debug_call(FunctionDecoder *function, IrIntrinsic intrinsic) {
  enum { VALUE, VARIABLE, EXPRESSION, ASSIGNMENT, HOME, HOME_EXPRESSION, OPERAND_LIMIT };
  Body *body = &function->body;
  function->is_record_open = body->function->debug && intrinsic != IR_INTRINSIC_DBG_LABEL;
  if (!function->is_record_open) return;
  MetadataId operands[OPERAND_LIMIT];
  for (int i = 0; i < (intrinsic == IR_INTRINSIC_DBG_ASSIGN ? OPERAND_LIMIT : ASSIGNMENT); i++)
    operands[i] = metadata_id(function, function_take_relative(function, NULL).number);
  uint32_t defined = function_next_number(function);
  add_debug_operands(function, operands[VALUE], defined);
  body_add_record(body, (DebugRecord){.is_declaration = intrinsic == IR_INTRINSIC_DBG_DECLARE,
                                      .before = body->function->insts.count,
                                      .variable = operands[VARIABLE],
                                      .expression = operands[EXPRESSION]});
  if (intrinsic == IR_INTRINSIC_DBG_ASSIGN)
    body_house_last_record(body, wrapped_operand(function, operands[HOME], defined).value, operands[HOME_EXPRESSION]);
}

/* A record with an even number of operands is the function's own; otherwise the first names an instruction. */
static void decode_attachments(FunctionDecoder *function, Bitstream *stream) {
  Body *body = &function->body;
  while (bitstream_read_entry(stream) == BITSTREAM_RECORD) {
    bool is_own = bitstream_remaining(stream) % 2 == 0;
    IrValue value =
        is_own ? 0 : function->instructions.items[bitstream_take_below(stream, function->instructions.count)];
    if (!bitstream_remaining(stream)) continue;
    const uint64_t *pair = stream->operands.items + !is_own;
    for (uint32_t left = bitstream_remaining(stream); left; left -= 2, pair += 2) {
      Attachment attachment = decoder_attachment(function->decoder.bitcode, pair[0]);
      if (UNLIKELY(attachment) && value)
        body_attach(body, ir_inst(body->function, value), attachment, metadata_id(function, pair[1]));
      if (is_own && pair[0] == DEBUG_ATTACHMENT_KIND && body->function->debug)
        body->function->debug->subprogram = metadata_id(function, pair[1]);
    }
  }
}

static void decode_inner_block(FunctionDecoder *function) {
  Decoder inner = function->decoder;
  inner.stream = bitstream_enter(&function->decoder.stream);
  uint32_t id = function->decoder.stream.code;
  if (id == BLOCK_ATTACHMENTS) decode_attachments(function, &inner.stream);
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
    if (has_debug) decode_debug_record(function);
    return true;
  case CODE_BUNDLE: VEC_PUSH(stream->arena, &function->bundles, decoder_keep_record(stream)); return true;
  case CODE_DEBUG_LABEL:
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
