/* Blocks of constants. One may be built of those after it, so such records wait until the block has been read. */
#include "read/bitcode/decoder.h"

/* Sharing lets a few bytes stand for a tree that no one could walk. */
enum { MAX_WEIGHT = 1 << 27 };

IrOp decoder_binary_op(Bitstream *stream, const IrType *type) {
  return bitcode_binary_ops[bitstream_take_below(stream, COUNT_OF(bitcode_binary_ops))]
                           [ir_is_float(ir_scalar_type(type))];
}

IrOp decoder_cast_op(Bitstream *stream, uint32_t *implied_flags) {
  uint64_t number = bitstream_take_below(stream, COUNT_OF(bitcode_cast_ops));
  *implied_flags = number == CAST_TO_ADDRESS ? IR_ADDRESS_ONLY : 0;
  return bitcode_cast_ops[number];
}

uint64_t *decoder_take_words(Bitstream *stream, uint32_t bits, uint64_t count) {
  uint32_t room = (bits + 63) / 64;
  if (count > room) bitstream_reject(stream, "an integer is too wide");
  uint64_t *words = ARENA_ZEROED(stream->arena, uint64_t, room);
  for (uint32_t i = 0; i < count; i++) words[i] = bitstream_decode_signed(bitstream_take(stream));
  words[room - 1] &= low_bits(bits - (room - 1) * 64);
  return words;
}

void decoder_take_range(Bitstream *stream, uint64_t bits, WordVec *bounds) {
  if (!bits || bits > IR_MAX_INTEGER_BITS) bitstream_reject(stream, "a range has an invalid width");
  uint64_t counts = bits > 64 ? bitstream_take(stream) : BIT(32) | 1;
  for (int side = 0; side < 2; side++, counts >>= 32) {
    const uint64_t *words = decoder_take_words(stream, (uint32_t)bits, (uint32_t)counts);
    for (uint32_t i = 0; i * 64 < bits; i++) VEC_PUSH(stream->arena, bounds, words[i]);
  }
}

IrPredicate decoder_predicate(Bitstream *stream, const IrType *type, IrOp *op) {
  *op = ir_is_float(ir_scalar_type(type)) ? IR_FCMP : IR_ICMP;
  IrPredicate predicate = (IrPredicate)bitstream_take_below(stream, (*op == IR_FCMP ? IR_TRUE : IR_SLE) + 1);
  if (*op == IR_ICMP && !ir_is_integer_predicate(predicate))
    bitstream_reject(stream, "a comparison has an invalid predicate");
  return predicate;
}

static void require(const Decoder *decoder, bool condition) {
  if (!condition) bitstream_reject(&decoder->stream, "a constant does not suit its type");
}

static const IrConstant *keep(Decoder *decoder, IrConstant constant) {
  IrConstant *copy = ARENA_ARRAY(decoder->reader->arena, IrConstant, 1);
  *copy = constant;
  return copy;
}

static const IrConstant *decode_number(Decoder *decoder, const IrType *type) {
  Bitstream *stream = &decoder->stream;
  bool is_float = stream->code == CONSTANT_FLOAT;
  require(decoder, is_float ? ir_is_float(type) : type->kind == IR_TYPE_INTEGER);
  uint32_t count = (type->bits + 63) / 64;
  uint64_t word = 0, *words = count == 1 ? &word : ARENA_ARRAY(stream->arena, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    uint64_t operand = bitstream_take_optional(stream);
    words[i] = is_float ? operand : bitstream_decode_signed(operand);
    if (i && stream->code == CONSTANT_INTEGER) words[i] = (uint64_t)((int64_t)words[0] >> 63);
  }
  if (type->kind == IR_TYPE_X86_FP80) { /* Its high 64 bits come first. */
    uint64_t high = words[0];
    words[0] = high << 16 | (words[1] & UINT16_MAX);
    words[1] = high >> 48;
  }
  words[count - 1] &= low_bits(type->bits - (count - 1) * 64);
  if (count == 1) return keep(decoder, (IrConstant){.kind = IR_CONSTANT_BITS, .type = type, .word = word});
  return keep(decoder, (IrConstant){.kind = IR_CONSTANT_BITS, .type = type, .words = words});
}

static const IrConstant *decode_data(Decoder *decoder, const IrType *type) {
  Arena *arena = decoder->reader->arena;
  require(decoder, type->kind == IR_TYPE_ARRAY || type->kind == IR_TYPE_VECTOR);
  const IrType *array = type->kind == IR_TYPE_ARRAY
                            ? type
                            : ir_array_type(decoder->reader->module, arena->trap, type->element, type->count);
  require(decoder, expression_fits_data(array) && array->count);
  uint64_t stride = array->element->size;
  String bytes = bitstream_read_packed(&decoder->stream, (unsigned)stride);
  require(decoder, bytes.length + (decoder->stream.code == CONSTANT_C_STRING ? stride : 0) == array->size);
  const IrConstant *data = expression_data(decoder->reader, array, bytes.bytes);
  if (type == array) return data;
  const IrConstant **lanes = ARENA_ARRAY(arena, const IrConstant *, type->count);
  for (uint64_t i = 0; i < type->count; i++) lanes[i] = ir_constant_member(arena, data, i);
  return expression_aggregate(decoder->reader, type, lanes);
}

static const IrInlineAsm *decode_inline_asm(Bitstream *stream) {
  if (stream->code == CONSTANT_ASM) bitstream_take(stream); /* Its type, which each call repeats. */
  uint64_t flags = bitstream_take(stream);
  IrInlineAsm *assembly = ARENA_NEW(stream->arena, IrInlineAsm);
  *assembly = (IrInlineAsm){
      .has_side_effects = flags & 1, .aligns_stack = flags & 2, .is_intel = flags & 4, .can_unwind = flags & 8};
  assembly->text = bitstream_take_string(stream, bitstream_take(stream));
  assembly->constraints = bitstream_take_string(stream, bitstream_take(stream));
  return assembly;
}

/* Takes the operands of a blockaddress. */
static IrGlobal *take_block_address(Decoder *decoder, uint32_t *block) {
  Bitstream *stream = &decoder->stream;
  const IrModule *module = decoder->reader->module;
  bitstream_take(stream);
  const IrConstant *address =
      decoder->bitcode->pool.constants.items[bitstream_take_below(stream, module->globals.count)].constant;
  if (!address->global->body) bitstream_reject(stream, "a blockaddress names a function that is not defined");
  *block = (uint32_t)bitstream_take_below(stream, UINT32_MAX);
  return module->globals.items[address->global->index];
}

void decoder_number_block_addresses(Decoder *decoder) {
  Bitstream *stream = &decoder->stream;
  while (bitstream_next(stream) == BITSTREAM_RECORD) {
    if (stream->code != CONSTANT_BLOCK_ADDRESS) {
      bitstream_skip_operands(stream);
      continue;
    }
    bitstream_read_operands(stream);
    uint32_t *block = ARENA_NEW(stream->arena, uint32_t);
    IrGlobal *function = take_block_address(decoder, block);
    EncodedBody *body = (EncodedBody *)function->body;
    uint32_t *id = table_enter(&body->address_ids, stream->arena, (String){(const char *)block, sizeof *block});
    if (*id != TABLE_ABSENT) continue;
    *id = ++function->block_address_count;
    VEC_PUSH(stream->arena, &body->addressed_blocks, *block);
  }
}

static const IrConstant *decode_block_address(Decoder *decoder, const IrType *type) {
  uint32_t block;
  const IrGlobal *function = take_block_address(decoder, &block);
  uint32_t id =
      table_find(&((const EncodedBody *)function->body)->address_ids, (String){(const char *)&block, sizeof block});
  require(decoder, type->kind == IR_TYPE_POINTER && id != TABLE_ABSENT);
  return keep(decoder, (IrConstant){.kind = IR_CONSTANT_BLOCK_ADDRESS, .type = type, .global = function, .offset = id});
}

static Constant *find(const Decoder *decoder, const Pool *pool, uint64_t number) {
  if (number < pool->first) pool = pool->outer;
  if (number - pool->first >= pool->constants.count) bitstream_reject(&decoder->stream, "a value is not a constant");
  return &pool->constants.items[number - pool->first];
}

typedef struct Composer {
  Decoder decoder;
  const Pool *pool;
  Constant *whole;
} Composer;

static const IrConstant *take_part(Composer *composer) {
  uint64_t number = bitstream_take(&composer->decoder.stream);
  const IrConstant *part = decoder_constant(&composer->decoder, composer->pool, number);
  composer->whole->weight += find(&composer->decoder, composer->pool, number)->weight;
  if (composer->whole->weight > MAX_WEIGHT)
    reader_reject(composer->decoder.reader, "a constant is limited to %d parts", MAX_WEIGHT);
  return part;
}

static const IrConstant *take_typed_part(Composer *composer) {
  bitstream_take(&composer->decoder.stream);
  return take_part(composer);
}

static const IrConstant *compose_aggregate(Composer *composer) {
  Decoder *decoder = &composer->decoder;
  const IrType *type = composer->whole->type;
  require(decoder, (ir_is_aggregate(type) || type->kind == IR_TYPE_VECTOR) && type->is_sized &&
                       type->count == bitstream_remaining(&decoder->stream));
  const IrConstant **elements = ARENA_ARRAY(decoder->reader->arena, const IrConstant *, type->count);
  for (uint64_t i = 0; i < type->count; i++) {
    elements[i] = take_part(composer);
    require(decoder, elements[i]->type == ir_member_type(type, i));
  }
  return expression_aggregate(decoder->reader, type, elements);
}

static const IrConstant *compose_gep(Composer *composer) {
  Bitstream *stream = &composer->decoder.stream;
  IrInst shape = {.op = IR_GEP, .element_type = decoder_take_type(&composer->decoder)};
  bool has_flags = stream->code != CONSTANT_OLD_GEP && stream->code != CONSTANT_INBOUNDS_GEP;
  uint64_t flags = has_flags ? bitstream_take(stream) : stream->code == CONSTANT_INBOUNDS_GEP;
  shape.flags = bitcode_decode_flags(IR_GEP, stream->code == CONSTANT_INDEX_RANGE_GEP ? flags & 1 : flags);
  int64_t range[2];
  if (stream->code == CONSTANT_RANGE_GEP) {
    uint64_t bits = bitstream_take_below(stream, 65);
    WordVec bounds = {0};
    decoder_take_range(stream, bits, &bounds);
    for (int side = 0; side < 2; side++) range[side] = sign_extend(bounds.items[side], (unsigned)bits);
  }
  shape.operand_count = MAX(bitstream_remaining(stream) / 2, 1);
  const IrConstant **operands = ARENA_ARRAY(stream->arena, const IrConstant *, shape.operand_count);
  for (uint32_t i = 0; i < shape.operand_count; i++) operands[i] = take_typed_part(composer);
  return expression_apply(composer->decoder.reader, &shape, operands,
                          stream->code == CONSTANT_RANGE_GEP ? range : NULL);
}

static const IrConstant *compose_expression(Composer *composer) {
  /* Each letter is an operand: a value, or a type that goes without saying. */
  static const struct {
    uint8_t op;
    const char *operands;
  } forms[CONSTANT_GEP + 1] = {
      [CONSTANT_BINARY] = {IR_ADD, "vv"},
      [CONSTANT_CAST] = {IR_BITCAST, "tv"},
      [CONSTANT_SELECT] = {IR_SELECT, "vvv"},
      [CONSTANT_EXTRACTELEMENT] = {IR_EXTRACTELEMENT, "tvtv"},
      [CONSTANT_INSERTELEMENT] = {IR_INSERTELEMENT, "vvtv"},
      [CONSTANT_SHUFFLE] = {IR_SHUFFLEVECTOR, "vvv"},
      [CONSTANT_RESIZING_SHUFFLE] = {IR_SHUFFLEVECTOR, "tvvv"},
      [CONSTANT_COMPARE] = {IR_ICMP, "tvv"},
      [CONSTANT_UNARY] = {IR_FNEG, "tv"},
  };
  Bitstream *stream = &composer->decoder.stream;
  Reader *reader = composer->decoder.reader;
  if (stream->code >= COUNT_OF(forms) || !forms[stream->code].op)
    reader_reject(reader, "constants of kind %u in bitcode are not supported", stream->code);
  IrOp op = forms[stream->code].op;
  IrInst shape = {.type = composer->whole->type};
  if (stream->code == CONSTANT_BINARY) op = decoder_binary_op(stream, shape.type);
  if (stream->code == CONSTANT_CAST) op = decoder_cast_op(stream, &shape.flags);
  const IrConstant **operands = ARENA_ZEROED(stream->arena, const IrConstant *, 3);
  for (const char *letter = forms[stream->code].operands; *letter; letter++) {
    if (*letter == 't')
      bitstream_take(stream);
    else
      operands[shape.operand_count++] = take_part(composer);
  }
  if (op == IR_ICMP) shape.detail = (uint8_t)decoder_predicate(stream, operands[0]->type, &op);
  if (op == IR_SHUFFLEVECTOR) reader_shape_shuffle(reader, &shape, operands[0]->type, operands[--shape.operand_count]);
  if (stream->code == CONSTANT_BINARY) shape.flags = bitcode_decode_flags(op, bitstream_take_optional(stream));
  shape.op = (uint8_t)op;
  return expression_apply(reader, &shape, operands, NULL);
}

static const IrConstant *compose(Composer *composer) {
  switch (composer->whole->record.code) {
  case CONSTANT_AGGREGATE: return compose_aggregate(composer);
  case CONSTANT_DSO_LOCAL:
    return expression_qualify(composer->decoder.reader, "dso_local_equivalent", take_typed_part(composer));
  case CONSTANT_NO_CFI: return expression_qualify(composer->decoder.reader, "no_cfi", take_typed_part(composer));
  case CONSTANT_OLD_GEP:
  case CONSTANT_INBOUNDS_GEP:
  case CONSTANT_INDEX_RANGE_GEP:
  case CONSTANT_RANGE_GEP:
  case CONSTANT_GEP: return compose_gep(composer);
  default: return compose_expression(composer);
  }
}

const IrConstant *decoder_constant(Decoder *decoder, const Pool *pool, uint64_t number) {
  Constant *entry = find(decoder, pool, number);
  if (entry->constant) return entry->constant;
  if (entry->assembly) bitstream_reject(&decoder->stream, "inline assembly is used as a constant");
  Composer composer = {*decoder, pool, entry};
  decoder_recall(&composer.decoder.stream, entry->record);
  reader_descend(decoder->reader);
  const IrConstant *constant = compose(&composer);
  reader_ascend(decoder->reader);
  require(decoder, constant->type == entry->type);
  return entry->constant = constant;
}

static void decode_constant(Decoder *decoder, Constant *entry) {
  Bitstream *stream = &decoder->stream;
  const IrType *type = entry->type;
  switch (stream->code) {
  case CONSTANT_NULL:
    require(decoder, type->is_sized || type->kind == IR_TYPE_TOKEN);
    entry->constant = ir_constant_zero(stream->arena, type);
    break;
  case CONSTANT_UNDEF:
  case CONSTANT_POISON:
    require(decoder, type->is_sized || type->kind == IR_TYPE_TOKEN || ir_is_aggregate(type));
    entry->constant = (stream->code == CONSTANT_POISON ? ir_constant_poison : ir_constant_undef)(stream->arena, type);
    break;
  case CONSTANT_INTEGER:
  case CONSTANT_WIDE_INTEGER:
  case CONSTANT_FLOAT:
    entry->constant = decode_number(decoder, ir_scalar_type(type));
    if (type->kind == IR_TYPE_VECTOR) entry->constant = expression_splat(decoder->reader, type, entry->constant);
    break;
  case CONSTANT_BLOCK_ADDRESS: entry->constant = decode_block_address(decoder, type); break;
  case CONSTANT_UNTYPED_ASM:
  case CONSTANT_ASM: entry->assembly = decode_inline_asm(stream); break;
  default: entry->record = decoder_keep_record(stream);
  }
}

void decode_constants(Decoder *decoder, Pool *pool) {
  Bitstream *stream = &decoder->stream;
  uint32_t first = pool->constants.count;
  const IrType *type = decoder->reader->types.i32;
  while (bitstream_next(stream) == BITSTREAM_RECORD) {
    bool is_data =
        stream->code == CONSTANT_STRING || stream->code == CONSTANT_C_STRING || stream->code == CONSTANT_DATA;
    if (!is_data) bitstream_read_operands(stream);
    if (stream->code == CONSTANT_SET_TYPE) {
      type = decoder_take_type(decoder);
      continue;
    }
    VEC_PUSH(stream->arena, &pool->constants, (Constant){.type = type, .weight = 1});
    if (is_data)
      VEC_LAST(&pool->constants).constant = decode_data(decoder, type);
    else
      decode_constant(decoder, &VEC_LAST(&pool->constants));
  }
  for (uint32_t i = first; i < pool->constants.count; i++)
    if (!pool->constants.items[i].constant && !pool->constants.items[i].assembly)
      decoder_constant(decoder, pool, pool->first + i);
}
