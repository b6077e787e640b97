/* The records of call, invoke and callbr. */
#include "read/bitcode/function.h"
#include "read/common/upgrade.h"

enum { CONVENTION_MASK = 1023 };

static IrValue take_metadata_operand(FunctionDecoder *function, uint64_t number) {
  MetadataId id = decoder_metadata_id(&function->decoder, &function->encoded->metadata, number);
  return body_metadata(&function->body, decoder_metadata_value(&function->decoder, id));
}

static void push_arguments(FunctionDecoder *function, const IrType *type) {
  for (uint32_t i = 0; i < type->count; i++) {
    Operand operand = function_take_relative(function, type->members[i]);
    bool is_metadata = operand.type->kind == IR_TYPE_METADATA;
    body_push(&function->body,
              is_metadata ? take_metadata_operand(function, operand.number) : function_value(function, operand));
  }
  while (type->is_variadic && bitstream_remaining(&function->decoder.stream))
    body_push(&function->body, function_take_value(function));
}

static void push_bundles(FunctionDecoder *function) {
  const Bitcode *bitcode = function->decoder.bitcode;
  Bitstream *stream = &function->decoder.stream, saved = *stream;
  VEC_FOR_EACH (record, &function->bundles) {
    decoder_recall(stream, *record);
    body_open_bundle(&function->body,
                     bitcode->bundle_tags.items[bitstream_take_below(stream, bitcode->bundle_tags.count)]);
    while (bitstream_remaining(stream)) {
      bool is_metadata = stream->operands.items[stream->taken] == BUNDLED_METADATA;
      stream->taken += is_metadata;
      IrValue value = is_metadata ? take_metadata_operand(function, function_take_relative(function, NULL).number)
                                  : function_take_value(function);
      body_push_bundled(&function->body, value);
    }
  }
  function->bundles.count = 0;
  *stream = saved;
}

static void take_destinations(FunctionDecoder *function, IrOp op) {
  Bitstream *stream = &function->decoder.stream;
  IrBlockId normal = function_take_block(function);
  uint32_t others = op == IR_INVOKE ? 1 : (uint32_t)bitstream_take_below(stream, bitstream_remaining(stream));
  IrBlockId *successors = body_successors(&function->body, 1 + others);
  successors[0] = normal;
  for (uint32_t i = 1; i <= others; i++) successors[i] = function_take_block(function);
}

IrInst *decode_call(FunctionDecoder *function) {
  Decoder *decoder = &function->decoder;
  Bitstream *stream = &decoder->stream;
  Body *body = &function->body;
  IrOp op = stream->code == CODE_CALL ? IR_CALL : stream->code == CODE_INVOKE ? IR_INVOKE : IR_CALLBR;
  uint64_t attributes = bitstream_take(stream), marks = bitstream_take(stream);
  IrCall *call = ARENA_ARRAY(stream->arena, IrCall, 1);
  *call = (IrCall){.signature.convention = (op == IR_INVOKE ? marks : marks >> 1) & CONVENTION_MASK};
  uint32_t flags =
      op == IR_CALL && (marks & CALL_HAS_FLOAT_FLAGS) ? bitcode_decode_flags(op, bitstream_take(stream)) : 0;
  if (op != IR_CALL)
    take_destinations(function, op);
  else if (marks & (CALL_TAIL | CALL_MUST_TAIL | CALL_NO_TAIL))
    call->tail = marks & CALL_MUST_TAIL ? IR_MUST_TAIL : marks & CALL_TAIL ? IR_TAIL : IR_NO_TAIL;
  uint32_t type_number = (uint32_t)bitstream_take_below(stream, decoder->bitcode->types.count);
  const IrType *type = call->signature.type = decoder_type(decoder, type_number);
  if (type->kind != IR_TYPE_FUNCTION) bitstream_reject(stream, "a call lacks a function type");

  IrValue callee = function_take_value(function);
  IrIntrinsic intrinsic = body_intrinsic_of(body, callee);
  if (body_is_debug_intrinsic(intrinsic) && op == IR_CALL) {
    decode_debug_call(function, intrinsic);
    return NULL;
  }
  body_push(body, callee);
  push_arguments(function, type);
  decoder_apply_attributes(decoder, attributes, &call->signature, body->operands.count - 1);
  if (intrinsic == IR_INTRINSIC_GC_STATEPOINT)
    upgrade_typed_callee(body, call, decoder_parameter_pointee(decoder->bitcode, type_number, STATEPOINT_CALLEE));
  if (function->bundles.count) push_bundles(function);
  IrInst *inst = body_emit_call(body, op, call);
  inst->flags = flags;
  return inst;
}
