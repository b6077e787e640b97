/* The records of instructions. */
#include "read/bitcode/function.h"

static Bitstream *stream_of(FunctionDecoder *function) { return &function->decoder.stream; }
static const IrType *take_type(FunctionDecoder *function) { return decoder_take_type(&function->decoder); }
static const IrType *type_of(FunctionDecoder *function, IrValue value) { return body_type_of(&function->body, value); }
static const IrType *no_type(const FunctionDecoder *function) { return function->body.reader.types.none; }

static inline IrValue take_value_of_type(FunctionDecoder *function, const IrType *type) {
  return function_value(function, function_take_relative(function, type));
}

/* Pushes the next operand, and returns its type. */
static inline const IrType *push_value(FunctionDecoder *function) {
  IrValue value = function_take_value(function);
  body_push(&function->body, value);
  return type_of(function, value);
}

/* Takes the flags that end a record, whose meaning depends on the op. */
static inline IrInst *with_flags(FunctionDecoder *function, IrInst *inst) {
  uint64_t flags = bitstream_take_optional(stream_of(function));
  if (flags) inst->flags |= bitcode_decode_flags(inst->op, flags);
  return inst;
}

static IrInst *decode_binary(FunctionDecoder *function) {
  IrValue left = function_take_value(function);
  const IrType *type = type_of(function, left);
  IrValue right = take_value_of_type(function, type);
  return with_flags(function,
                    body_emit2(&function->body, decoder_binary_op(stream_of(function), type), type, left, right));
}

static IrInst *decode_compare(FunctionDecoder *function) {
  Reader *reader = &function->body.reader;
  IrValue left = function_take_value(function);
  const IrType *type = type_of(function, left);
  IrValue right = take_value_of_type(function, type);
  IrOp op;
  IrPredicate predicate = decoder_predicate(stream_of(function), type, &op);
  IrInst *inst = body_emit2(&function->body, op, reader_lanewise_type(reader, reader->types.i1, type), left, right);
  inst->detail = (uint8_t)predicate;
  return with_flags(function, inst);
}

static IrInst *decode_cast(FunctionDecoder *function) {
  IrValue operand = function_take_value(function);
  const IrType *type = take_type(function);
  uint32_t flags;
  IrInst *inst = body_emit1(&function->body, decoder_cast_op(stream_of(function), &flags), type, operand);
  inst->flags = flags;
  return with_flags(function, inst);
}

static IrInst *decode_unary(FunctionDecoder *function) {
  const IrType *type = push_value(function);
  if (stream_of(function)->code == CODE_FREEZE) return body_emit(&function->body, IR_FREEZE, type);
  bitstream_take_below(stream_of(function), 1);
  return with_flags(function, body_emit(&function->body, IR_FNEG, type));
}

static IrInst *decode_select(FunctionDecoder *function) {
  Operand if_true = function_take_operand(function);
  Operand if_false = function_take_relative(function, function_operand_type(function, if_true));
  push_value(function);
  body_push(&function->body, function_value(function, if_true));
  body_push(&function->body, function_value(function, if_false));
  return with_flags(function, body_emit(&function->body, IR_SELECT, if_false.type));
}

static IrInst *decode_phi(FunctionDecoder *function) {
  Bitstream *stream = stream_of(function);
  Body *body = &function->body;
  const IrType *type = take_type(function);
  uint32_t count = bitstream_remaining(stream) / 2, earlier_users = body->forward_users.count;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t number = function_next_number(function) - (uint32_t)bitstream_decode_signed(bitstream_take(stream));
    body_push(body, function_value(function, (Operand){number, type}));
    body_push(body, function_take_block(function));
  }
  return with_flags(function, body_emit_phi(body, type, earlier_users));
}

static IrInst *decode_element_access(FunctionDecoder *function) {
  Body *body = &function->body;
  bool is_insertion = stream_of(function)->code == CODE_INSERTELEMENT;
  const IrType *vector = push_value(function), *element = reader_element_type(&body->reader, vector);
  if (is_insertion) body_push(body, take_value_of_type(function, element));
  push_value(function);
  return is_insertion ? body_emit(body, IR_INSERTELEMENT, vector) : body_emit(body, IR_EXTRACTELEMENT, element);
}

static const IrConstant *take_constant(FunctionDecoder *function) {
  uint32_t number = function_take_relative(function, NULL).number;
  return decoder_constant(&function->decoder, &function->pool, number);
}

static IrInst *decode_shuffle(FunctionDecoder *function) {
  Body *body = &function->body;
  const IrType *input = push_value(function);
  body_push(body, take_value_of_type(function, input));
  IrInst *inst = body_emit(body, IR_SHUFFLEVECTOR, input);
  reader_shape_shuffle(&body->reader, inst, input, take_constant(function));
  return inst;
}

static IrInst *decode_member_access(FunctionDecoder *function) {
  Bitstream *stream = stream_of(function);
  Body *body = &function->body;
  const IrType *aggregate = push_value(function);
  if (stream->code == CODE_INSERTVALUE) push_value(function);
  IrPath *path =
      arena_allocate(stream->arena, sizeof *path + (uint64_t)bitstream_remaining(stream) * sizeof *path->indices);
  path->count = bitstream_remaining(stream);
  for (uint32_t i = 0; i < path->count; i++) path->indices[i] = (uint32_t)bitstream_take_below(stream, UINT32_MAX);
  const IrType *member = reader_path_type(&body->reader, aggregate, path);
  IrInst *inst = stream->code == CODE_INSERTVALUE ? body_emit(body, IR_INSERTVALUE, aggregate)
                                                  : body_emit(body, IR_EXTRACTVALUE, member);
  inst->path = path;
  return inst;
}

static IrInst *decode_gep(FunctionDecoder *function) {
  uint64_t flags = bitstream_take(stream_of(function));
  const IrType *element = take_type(function), *type = push_value(function);
  while (bitstream_remaining(stream_of(function))) {
    const IrType *index = push_value(function);
    if (index->kind == IR_TYPE_VECTOR && type->kind == IR_TYPE_POINTER)
      type = reader_lanewise_type(&function->body.reader, type, index);
  }
  IrInst *inst = body_emit(&function->body, IR_GEP, type);
  inst->flags = bitcode_decode_flags(IR_GEP, flags);
  inst->element_type = element;
  return inst;
}

/* An alignment is encoded as its logarithm plus 1, or as 0 for that of `type`. */
static inline uint8_t log_alignment(FunctionDecoder *function, uint64_t encoded, const IrType *type) {
  if (encoded > 33) bitstream_reject(stream_of(function), "an alignment is too large");
  return body_log_alignment(&function->body, encoded ? encoded - 1 : highest_bit(type->alignment | 1));
}

static IrInst *decode_alloca(FunctionDecoder *function) {
  Bitstream *stream = stream_of(function);
  Reader *reader = &function->body.reader;
  const IrType *type = take_type(function), *count_type = take_type(function);
  IrValue count = function_value(function, (Operand){(uint32_t)bitstream_take(stream), count_type});
  uint64_t flags = bitstream_take(stream), alignment = (flags & ALLOCA_LOW_ALIGNMENT) | (flags >> 8 & 7) << 5;
  uint64_t space = bitstream_remaining(stream) ? bitstream_take_below(stream, IR_MAX_ADDRESS_SPACE + 1)
                                               : reader->module->rules.alloca_space;
  if (flags & ALLOCA_INALLOCA) reader_reject(reader, "'inalloca' is not supported");
  if (!(flags & ALLOCA_HAS_TYPE)) bitstream_reject(stream, "an alloca lacks its type");
  IrInst *inst = body_emit1(&function->body, IR_ALLOCA, reader_pointer_type(reader, (uint32_t)space), count);
  if (flags & ALLOCA_SWIFTERROR) inst->flags = IR_HOLDS_ERROR;
  inst->element_type = type;
  inst->log_alignment =
      log_alignment(function, alignment ? alignment : lowest_bit(ir_preferred_alignment(type)) + 1, type);
  return inst;
}

static uint8_t take_ordering(Bitstream *stream) { return (uint8_t)bitstream_take_below(stream, IR_SEQ_CST + 1); }

static void take_ordering_and_scope(FunctionDecoder *function, IrInst *inst) {
  const IrStringList *names = &function->decoder.bitcode->scope_names;
  inst->ordering = take_ordering(stream_of(function));
  uint64_t scope = bitstream_take(stream_of(function));
  if (!scope) inst->flags |= IR_SINGLE_THREAD;
  if (scope < names->count) body_set_scope(&function->body, inst, names->items[scope]);
}

static inline IrInst *finish_access(FunctionDecoder *function, IrInst *inst, const IrType *type) {
  Bitstream *stream = stream_of(function);
  inst->log_alignment = log_alignment(function, bitstream_take(stream), type);
  if (bitstream_take(stream)) inst->flags = IR_VOLATILE;
  if (stream->code == CODE_ATOMIC_LOAD || stream->code == CODE_ATOMIC_STORE) take_ordering_and_scope(function, inst);
  return inst;
}

static IrInst *decode_load(FunctionDecoder *function) {
  IrValue address = function_take_value(function);
  const IrType *type = take_type(function);
  return finish_access(function, body_emit1(&function->body, IR_LOAD, type, address), type);
}

static IrInst *decode_store(FunctionDecoder *function) {
  Operand operand = function_take_operand(function);
  IrValue value = function_take_value(function), address = function_value(function, operand);
  return finish_access(function, body_emit2(&function->body, IR_STORE, no_type(function), address, value),
                       type_of(function, value));
}

static IrInst *decode_fence(FunctionDecoder *function) {
  IrInst *inst = body_emit(&function->body, IR_FENCE, no_type(function));
  take_ordering_and_scope(function, inst);
  return inst;
}

static IrInst *decode_atomic_update(FunctionDecoder *function) {
  Bitstream *stream = stream_of(function);
  Body *body = &function->body;
  bool is_exchange = stream->code == CODE_CMPXCHG;
  push_value(function);
  const IrType *type = push_value(function);
  if (is_exchange) body_push(body, take_value_of_type(function, type));
  IrInst *inst = is_exchange ? body_emit(body, IR_CMPXCHG, reader_cmpxchg_type(&body->reader, type))
                             : body_emit(body, IR_ATOMICRMW, type);
  if (!is_exchange) inst->detail = (uint8_t)bitstream_take_below(stream, IR_UPDATE_FMINIMUM + 1);
  if (bitstream_take(stream)) inst->flags = IR_VOLATILE;
  take_ordering_and_scope(function, inst);
  if (is_exchange) {
    inst->detail = take_ordering(stream);
    if (bitstream_take(stream)) inst->flags |= IR_WEAK;
  }
  inst->log_alignment = log_alignment(function, bitstream_take(stream), type);
  return inst;
}

static IrInst *decode_va_arg(FunctionDecoder *function) {
  body_push(&function->body, take_value_of_type(function, take_type(function)));
  return body_emit(&function->body, IR_VA_ARG, take_type(function));
}

static IrInst *decode_landing_pad(FunctionDecoder *function) {
  Bitstream *stream = stream_of(function);
  Body *body = &function->body;
  const IrType *type = take_type(function);
  bool is_cleanup = bitstream_take(stream);
  for (uint64_t count = bitstream_take(stream); count; count--) {
    bitstream_take(stream); /* Catch or filter, which its type tells too. */
    body_push(body, body_constant(body, expression_require_static(&body->reader, take_constant(function))));
  }
  IrInst *inst = body_emit(body, IR_LANDINGPAD, type);
  if (is_cleanup) inst->flags = IR_CLEANUP;
  return inst;
}

static IrInst *decode_exit(FunctionDecoder *function) {
  Bitstream *stream = stream_of(function);
  IrOp op = stream->code == CODE_RET ? IR_RET : stream->code == CODE_RESUME ? IR_RESUME : IR_UNREACHABLE;
  if (op == IR_RESUME || (op == IR_RET && bitstream_remaining(stream))) push_value(function);
  return body_emit(&function->body, op, no_type(function));
}

static IrInst *decode_branch(FunctionDecoder *function) {
  Body *body = &function->body;
  bool is_conditional = bitstream_remaining(stream_of(function)) > 1;
  IrBlockId *successors = body_successors(body, 1 + is_conditional);
  successors[0] = function_take_block(function);
  if (!is_conditional) return body_append(body, IR_BR, no_type(function), 0);
  successors[1] = function_take_block(function);
  return body_emit1(body, IR_BR, no_type(function), take_value_of_type(function, body->reader.types.i1));
}

static IrInst *decode_multiway(FunctionDecoder *function) {
  Bitstream *stream = stream_of(function);
  Body *body = &function->body;
  bool is_switch = stream->code == CODE_SWITCH;
  const IrType *type = take_type(function);
  body_push(body, take_value_of_type(function, type));
  uint32_t count = is_switch ? bitstream_remaining(stream) / 2 + 1 : bitstream_remaining(stream);
  IrBlockId *successors = body_successors(body, count);
  for (uint32_t i = 0; i < count; i++) {
    if (is_switch && i) body_push(body, function_value(function, (Operand){(uint32_t)bitstream_take(stream), type}));
    successors[i] = function_take_block(function);
  }
  return body_emit(body, is_switch ? IR_SWITCH : IR_INDIRECTBR, no_type(function));
}

static IrInst *decode_funclet_pad(FunctionDecoder *function) {
  Bitstream *stream = stream_of(function);
  Body *body = &function->body;
  body_push(body, take_value_of_type(function, body->reader.types.token));
  for (uint64_t count = bitstream_take(stream); count; count--) push_value(function);
  return body_emit(body, stream->code == CODE_CATCHPAD ? IR_CATCHPAD : IR_CLEANUPPAD, body->reader.types.token);
}

/* catchswitch, catchret and cleanupret. */
static IrInst *decode_funclet_exit(FunctionDecoder *function) {
  Bitstream *stream = stream_of(function);
  Body *body = &function->body;
  IrOp op = stream->code == CODE_CATCHSWITCH ? IR_CATCHSWITCH
            : stream->code == CODE_CATCHRET  ? IR_CATCHRET
                                             : IR_CLEANUPRET;
  IrValue pad = take_value_of_type(function, body->reader.types.token);
  uint64_t least = op == IR_CATCHSWITCH ? bitstream_take(stream) : op == IR_CATCHRET;
  uint32_t count = bitstream_remaining(stream);
  if (count < least || count - least > (op != IR_CATCHRET))
    bitstream_reject(stream, "an instruction has the wrong number of labels");
  IrBlockId *successors = body_successors(body, count);
  for (uint32_t i = 0; i < count; i++) successors[i] = function_take_block(function);
  IrInst *inst = body_emit1(body, op, op == IR_CATCHSWITCH ? body->reader.types.token : no_type(function), pad);
  inst->detail = op == IR_CATCHSWITCH && count > least;
  return inst;
}

IrInst *decode_instruction(FunctionDecoder *function) {
  // clang-format off
  static IrInst *(*const decoders[FUNCTION_CODE_LIMIT])(FunctionDecoder *) = {
    [CODE_BINARY] = decode_binary, [CODE_COMPARE] = decode_compare, [CODE_CAST] = decode_cast, [CODE_FNEG] = decode_unary,
    [CODE_FREEZE] = decode_unary, [CODE_SELECT] = decode_select, [CODE_PHI] = decode_phi,
    [CODE_EXTRACTELEMENT] = decode_element_access, [CODE_INSERTELEMENT] = decode_element_access,
    [CODE_SHUFFLE] = decode_shuffle, [CODE_EXTRACTVALUE] = decode_member_access, [CODE_INSERTVALUE] = decode_member_access,
    [CODE_GEP] = decode_gep, [CODE_ALLOCA] = decode_alloca, [CODE_LOAD] = decode_load, [CODE_ATOMIC_LOAD] = decode_load,
    [CODE_STORE] = decode_store, [CODE_ATOMIC_STORE] = decode_store, [CODE_FENCE] = decode_fence,
    [CODE_CMPXCHG] = decode_atomic_update, [CODE_ATOMICRMW] = decode_atomic_update, [CODE_VA_ARG] = decode_va_arg,
    [CODE_LANDINGPAD] = decode_landing_pad, [CODE_CALL] = decode_call, [CODE_INVOKE] = decode_call,
    [CODE_CALLBR] = decode_call, [CODE_RET] = decode_exit, [CODE_RESUME] = decode_exit, [CODE_UNREACHABLE] = decode_exit,
    [CODE_BR] = decode_branch, [CODE_SWITCH] = decode_multiway, [CODE_INDIRECTBR] = decode_multiway,
    [CODE_CATCHPAD] = decode_funclet_pad, [CODE_CLEANUPPAD] = decode_funclet_pad, [CODE_CATCHSWITCH] = decode_funclet_exit,
    [CODE_CATCHRET] = decode_funclet_exit, [CODE_CLEANUPRET] = decode_funclet_exit,
  };
  // clang-format on
  uint32_t code = stream_of(function)->code;
  if (LIKELY(code < FUNCTION_CODE_LIMIT && decoders[code])) return decoders[code](function);
  bitstream_reject(stream_of(function), "an instruction is of an unknown kind");
}
