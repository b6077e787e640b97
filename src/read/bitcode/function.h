/* The decoding of one function's block. */
#ifndef BELAY_READ_BITCODE_FUNCTION_H
#define BELAY_READ_BITCODE_FUNCTION_H

#include "read/bitcode/decoder.h"

// clang-format off
typedef enum FunctionCode {
  CODE_BLOCK_COUNT = 1, CODE_BINARY, CODE_CAST, CODE_EXTRACTELEMENT = 6, CODE_INSERTELEMENT, CODE_SHUFFLE, CODE_RET = 10,
  CODE_BR, CODE_SWITCH, CODE_INVOKE, CODE_UNREACHABLE = 15, CODE_PHI, CODE_ALLOCA = 19, CODE_LOAD, CODE_VA_ARG = 23,
  CODE_EXTRACTVALUE = 26, CODE_INSERTVALUE, CODE_COMPARE, CODE_SELECT, CODE_INDIRECTBR = 31, CODE_SAME_LOCATION = 33,
  CODE_CALL, CODE_LOCATION, CODE_FENCE, CODE_RESUME = 39, CODE_ATOMIC_LOAD = 41, CODE_GEP = 43, CODE_STORE,
  CODE_ATOMIC_STORE, CODE_CMPXCHG, CODE_LANDINGPAD, CODE_CLEANUPRET, CODE_CATCHRET, CODE_CATCHPAD, CODE_CLEANUPPAD,
  CODE_CATCHSWITCH, CODE_BUNDLE = 55, CODE_FNEG,
  CODE_CALLBR, CODE_FREEZE, CODE_ATOMICRMW, CODE_ADDRESS_USERS, CODE_DEBUG_VALUE, CODE_DEBUG_DECLARE, CODE_DEBUG_ASSIGN,
  CODE_DEBUG_PLAIN_VALUE, CODE_DEBUG_LABEL, CODE_DEBUG_DECLARE_VALUE, FUNCTION_CODE_LIMIT,
} FunctionCode;
// clang-format on

typedef struct RecentConstant {
  uint32_t number;
  IrValue value;
} RecentConstant;

/* Values are numbered in this order: the module's, the arguments, the function's constants, its instructions. */
typedef struct FunctionDecoder {
  Decoder decoder;
  Body body;
  const EncodedBody *encoded;
  Pool pool;
  uint32_t block_count;
  uint32_t first_local; /* The number of the first argument. */
  IndexVec locals;      /* The value for each number from there on; 0 for a constant that must be looked up. */
  RecentConstant recent_constants[32]; /* Of the module's, by the low bits of their numbers. */
  IndexVec forward_numbers;
  IndexVec instructions; /* Void ones too; 0 for one that left nothing in the body. */
  VEC(Record) bundles;   /* Of the call to come. */
  uint32_t location;     /* The last that an instruction had. */
  bool is_record_open;   /* The last instruction was a call that became a debug record. */
} FunctionDecoder;

/* An operand as it is encoded. It becomes a value in the order in which text names operands, so that both readers
 * number constants alike. */
typedef struct Operand {
  uint32_t number;
  const IrType *type; /* NULL unless the record gives or implies it. */
} Operand;

IrValue function_find_value(FunctionDecoder *function, Operand operand);

static inline uint32_t function_next_number(const FunctionDecoder *function) {
  return function->first_local + function->locals.count;
}

static inline IrValue function_value(FunctionDecoder *function, Operand operand) {
  uint32_t local = operand.number - function->first_local;
  IrValue value = local < function->locals.count ? function->locals.items[local] : 0;
  return LIKELY(value && (!operand.type || ir_type_of(function->body.function, value) == operand.type))
             ? value
             : function_find_value(function, operand);
}

/* An operand that counts back from the instruction. */
static inline Operand function_take_relative(FunctionDecoder *function, const IrType *type) {
  return (Operand){function_next_number(function) - (uint32_t)bitstream_take(&function->decoder.stream), type};
}

/* Likewise, followed by its type if it is yet to be defined. */
static inline Operand function_take_operand(FunctionDecoder *function) {
  Operand operand = function_take_relative(function, NULL);
  if (UNLIKELY(operand.number >= function_next_number(function))) operand.type = decoder_take_type(&function->decoder);
  return operand;
}

static inline IrValue function_take_value(FunctionDecoder *function) {
  return function_value(function, function_take_operand(function));
}

static inline IrBlockId function_take_block(FunctionDecoder *function) {
  return (IrBlockId)bitstream_take_below(&function->decoder.stream, function->block_count);
}

const IrType *function_operand_type(FunctionDecoder *function, Operand operand);

/* Each of these decodes the record at hand, and returns NULL if that leaves nothing in the body. */
IrInst *decode_instruction(FunctionDecoder *function);
IrInst *decode_call(FunctionDecoder *function);

/* Makes the debug record that a call stands for, from its arguments on. */
void decode_debug_call(FunctionDecoder *function, IrIntrinsic intrinsic);

#endif
