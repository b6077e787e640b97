/* Calls of the C library that are better done another way. */
#include "analysis/library.h"
#include "analysis/constant_fold.h"
#include "opt/scalar/combine/combiner.h"

static String text_of(const Combiner *c, IrValue pointer) {
  return constant_text(ir_as_constant(c->function, pointer));
}

static IrValue emit_bytes(Combiner *c, IrValue pointer, uint64_t size) {
  return ir_insert_load(c->function, c->at, ir_bits_type(c->function, 8 * (uint32_t)size), pointer, 0);
}

/* The first byte counts most, so a word is compared with its bytes reversed. That folds away where only equality is
 * asked. */
static IrValue compare_memory(Combiner *c, const IrValue *arguments, const IrType *type) {
  uint64_t size;
  if (arguments[0] == arguments[1] || is_word(c, arguments[2], 0)) return values_integer(c, type, 0);
  if (!match_word(c, arguments[2], &size) || !is_power_of_two(size) || size > c->word->size) return 0;
  IrValue words[2];
  for (uint32_t i = 0; i < 2; i++) {
    words[i] = emit_bytes(c, arguments[i], size);
    words[i] = size == 1 ? EMIT(c, IR_ZEXT, type, words[i])
                         : EMIT_INTRINSIC(c, IR_INTRINSIC_BSWAP, type_of(c, words[i]), words[i]);
  }
  return size == 1 ? EMIT(c, IR_SUB, type, words[0], words[1])
                   : EMIT_INTRINSIC(c, IR_INTRINSIC_UCMP, type, words[0], words[1]);
}

static IrValue compare_texts(Combiner *c, const IrValue *arguments, const IrType *type) {
  String left = text_of(c, arguments[0]), right = text_of(c, arguments[1]);
  if (right.bytes && !right.length) return EMIT(c, IR_ZEXT, type, emit_bytes(c, arguments[0], 1));
  if (!left.bytes || !right.bytes) return 0;
  int order = memcmp(left.bytes, right.bytes, MIN(left.length, right.length));
  if (!order) order = (left.length > right.length) - (left.length < right.length);
  return values_integer(c, type, order < 0 ? UINT64_MAX : order > 0);
}

/* In a few characters that are known. A terminator may be one of them. */
static IrValue find_character(Combiner *c, const IrValue *arguments, const IrType *type, bool is_counted) {
  enum { MOST_SEARCHED = 5 };
  String text = text_of(c, arguments[0]);
  uint64_t count = text.length + 1;
  if (!text.bytes || (is_counted && !match_word(c, arguments[2], &count)) || count > text.length + 1 ||
      count > MOST_SEARCHED || type != type_of(c, arguments[0]) || type_of(c, arguments[1])->bits <= 8)
    return 0;
  IrValue sought = EMIT(c, IR_TRUNC, c->byte, arguments[1]), found = ir_zero(c->function, type);
  while (count--) {
    IrValue character = values_integer(c, c->byte, count < text.length ? (uint8_t)text.bytes[count] : 0);
    IrValue is_there = emit_compare(c, IR_EQ, sought, character);
    found = EMIT(c, IR_SELECT, type, is_there,
                 ir_insert_constant_offset(c->function, c->at, arguments[0], (int64_t)count), found);
  }
  return found;
}

/* A square may overflow, which pow reports in errno; programs do not expect that of pow(x, 2). */
static IrValue power(Combiner *c, const IrValue *arguments, const IrType *type) {
  double exponent;
  if (!constant_match_float(ir_as_constant(c->function, arguments[1]), &exponent) || type_of(c, arguments[0]) != type)
    return 0;
  return exponent == 1 ? arguments[0] : exponent == 2 ? EMIT(c, IR_FMUL, type, arguments[0], arguments[0]) : 0;
}

/* As a sum of squares is. It may be a NaN. */
static bool is_never_negative(const Combiner *c, IrValue value, unsigned levels) {
  const IrInst *inst = inst_of(c, value);
  const IrValue *operands = inst->operands + (inst->op == IR_CALL);
  IrIntrinsic intrinsic = ir_intrinsic_of(inst);
  double number;
  if (inst->op == IR_CONSTANT) return constant_match_float(inst->constant, &number) && number >= 0;
  if (inst->op == IR_FMUL) return operands[0] == operands[1];
  if (inst->op == IR_UITOFP || intrinsic == IR_INTRINSIC_FABS) return true;
  if (!levels--) return false;
  if (inst->op == IR_FPEXT || inst->op == IR_FPTRUNC) return is_never_negative(c, operands[0], levels);
  if (inst->op == IR_FADD)
    return is_never_negative(c, operands[0], levels) && is_never_negative(c, operands[1], levels);
  return intrinsic == IR_INTRINSIC_FMULADD && operands[0] == operands[1] && is_never_negative(c, operands[2], levels);
}

static IrValue as_intrinsic(Combiner *c, IrInst call) {
  const IrGlobal *callee = ir_direct_callee(c->function, &call);
  const LibraryFunction *known = callee ? library_find(callee, call.call->signature.type) : NULL;
  if (!known || !known->intrinsic) return 0;
  if (ir_effects(&call) & IR_WRITES &&
      !(known->intrinsic == IR_INTRINSIC_SQRT && is_never_negative(c, ir_arguments(&call)[0], 5)))
    return 0;
  for (uint32_t i = 0; i < call.call->argument_count; i++)
    if (type_of(c, ir_arguments(&call)[i]) != call.type) return 0;
  if (call.type->kind != IR_TYPE_FLOAT && call.type->kind != IR_TYPE_DOUBLE) return 0;
  IrValue result = ir_insert_intrinsic(c->function, c->at, known->intrinsic, call.type, ir_arguments(&call),
                                       call.call->argument_count);
  return with_flags(c, result, call.flags);
}

IrValue combine_library_call(Combiner *c, IrValue value) {
  IrInst call = *inst_of(c, value);
  const IrValue *arguments = ir_arguments(&call);
  LibraryId id = call.call->promises.library;
  if (LIKELY(!id) || (call.type->kind == IR_TYPE_INTEGER && (call.type->bits < 16 || call.type->bits > 64))) return 0;
  String text;
  switch (id) {
  case LIBRARY_ABS:
    return type_of(c, arguments[0]) == call.type
               ? EMIT_INTRINSIC(c, IR_INTRINSIC_ABS, call.type, arguments[0], values_integer(c, c->truth, true))
               : 0;
  case LIBRARY_MEMCHR:
  case LIBRARY_STRCHR: return find_character(c, arguments, call.type, id == LIBRARY_MEMCHR);
  case LIBRARY_MEMCMP: return compare_memory(c, arguments, call.type);
  case LIBRARY_STRCMP: return compare_texts(c, arguments, call.type);
  case LIBRARY_STRLEN: return (text = text_of(c, arguments[0])).bytes ? values_integer(c, call.type, text.length) : 0;
  case LIBRARY_POW: return power(c, arguments, call.type);
  case LIBRARY_MATH: return as_intrinsic(c, call);
  case LIBRARY_STRCPY:
    if (!(text = text_of(c, arguments[1])).bytes) return 0;
    ir_insert_bulk_access(c->function, value, IR_INTRINSIC_MEMCPY, arguments[0], arguments[1],
                          values_integer(c, c->word, text.length + 1));
    return arguments[0];
  case LIBRARY_MEMCPY:
  case LIBRARY_MEMMOVE:
  case LIBRARY_MEMSET:
    if (type_of(c, arguments[2]) != c->word || (id == LIBRARY_MEMSET && type_of(c, arguments[1])->bits <= 8)) return 0;
    ir_insert_bulk_access(c->function, value,
                          id == LIBRARY_MEMCPY    ? IR_INTRINSIC_MEMCPY
                          : id == LIBRARY_MEMMOVE ? IR_INTRINSIC_MEMMOVE
                                                  : IR_INTRINSIC_MEMSET,
                          arguments[0], id == LIBRARY_MEMSET ? EMIT(c, IR_TRUNC, c->byte, arguments[1]) : arguments[1],
                          arguments[2]);
    return arguments[0];
  default: return 0;
  }
}
