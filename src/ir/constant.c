#include "ir/constant.h"

#include "ir/evaluate.h"

static IrConstant *new_constant(Arena *arena, IrConstantKind kind, const IrType *type) {
  IrConstant *constant = ARENA_ARRAY(arena, IrConstant, 1);
  *constant = (IrConstant){.kind = kind, .type = type, .offset = 0};
  return constant;
}

static uint32_t word_count(const IrType *type) { return (type->bits + 63) / 64; }

const IrConstant *ir_constant_words(Arena *arena, const IrType *type, uint64_t *words) {
  if (type->bits <= 64) return ir_constant_bits(arena, type, words[0]);
  IrConstant *constant = new_constant(arena, IR_CONSTANT_BITS, type);
  words[word_count(type) - 1] &= low_bits((type->bits - 1) % 64 + 1);
  constant->words = words;
  return constant;
}

const IrConstant *ir_constant_bits(Arena *arena, const IrType *type, uint64_t word) {
  IrConstant *constant = new_constant(arena, IR_CONSTANT_BITS, type);
  if (LIKELY(type->bits <= 64)) {
    constant->word = word & low_bits(type->bits);
  } else {
    uint64_t *words = ARENA_ZEROED(arena, uint64_t, word_count(type));
    words[0] = word;
    constant->words = words;
  }
  return constant;
}

const IrConstant *ir_constant_zero(Arena *arena, const IrType *type) {
  return ir_is_scalar(type) ? ir_constant_bits(arena, type, 0) : new_constant(arena, IR_CONSTANT_ZERO, type);
}

const IrConstant *ir_constant_undef(Arena *arena, const IrType *type) {
  return new_constant(arena, IR_CONSTANT_UNDEF, type);
}

const IrConstant *ir_constant_poison(Arena *arena, const IrType *type) {
  IrConstant *constant = new_constant(arena, IR_CONSTANT_UNDEF, type);
  constant->is_poison = true;
  return constant;
}

const IrConstant *ir_constant_address(Arena *arena, const IrType *type, const IrGlobal *global, int64_t offset) {
  IrConstant *constant = new_constant(arena, IR_CONSTANT_ADDRESS, type);
  constant->global = global;
  constant->offset = offset;
  return constant;
}

const IrConstant *ir_constant_member(Arena *arena, const IrConstant *constant, uint64_t index) {
  const IrType *type = ir_member_type(constant->type, index);
  switch (constant->kind) {
  case IR_CONSTANT_AGGREGATE: return constant->elements[index];
  case IR_CONSTANT_ZERO: return ir_constant_zero(arena, type);
  case IR_CONSTANT_UNDEF: return (constant->is_poison ? ir_constant_poison : ir_constant_undef)(arena, type);
  case IR_CONSTANT_DATA: {
    uint64_t *words = ARENA_ZEROED(arena, uint64_t, word_count(type));
    memcpy(words, constant->data + index * type->size, (size_t)ir_store_size(type));
    return ir_constant_words(arena, type, words);
  }
  default: trap_bug(arena->trap, "a scalar constant has no members");
  }
}

bool ir_constant_is_zero(const IrConstant *constant) {
  switch (constant->kind) {
  case IR_CONSTANT_ZERO: return true;
  case IR_CONSTANT_BITS:
    for (uint32_t i = 0; i < word_count(constant->type); i++)
      if (ir_constant_word(constant, i)) return false;
    return true;
  case IR_CONSTANT_DATA:
    for (uint64_t i = 0; i < constant->type->size; i++)
      if (constant->data[i]) return false;
    return true;
  case IR_CONSTANT_AGGREGATE:
    for (uint64_t i = 0; i < constant->type->count; i++)
      if (!ir_constant_is_zero(constant->elements[i])) return false;
    return true;
  default: return false;
  }
}

bool ir_constant_equal(Arena *arena, const IrConstant *a, const IrConstant *b) {
  if (a == b) return true;
  if (!a || !b || a->type != b->type) return false;
  if (a->kind == IR_CONSTANT_AGGREGATE || b->kind == IR_CONSTANT_AGGREGATE) {
    for (uint64_t i = 0; i < a->type->count; i++)
      if (!ir_constant_equal(arena, ir_constant_member(arena, a, i), ir_constant_member(arena, b, i))) return false;
    return true;
  }
  if (a->kind != b->kind) return ir_constant_is_zero(a) && ir_constant_is_zero(b);
  switch (a->kind) {
  case IR_CONSTANT_BITS:
    return a->type->bits <= 64 ? a->word == b->word : memcmp(a->words, b->words, word_count(a->type) * (size_t)8) == 0;
  case IR_CONSTANT_DATA: return !a->type->size || memcmp(a->data, b->data, (size_t)a->type->size) == 0;
  case IR_CONSTANT_ADDRESS:
  case IR_CONSTANT_BLOCK_ADDRESS: return a->global == b->global && a->offset == b->offset;
  case IR_CONSTANT_EXPRESSION:
    return a->op == b->op && ir_constant_equal(arena, a->operands[0], b->operands[0]) &&
           ir_constant_equal(arena, a->operands[1], b->operands[1]);
  default: return a->is_poison == b->is_poison;
  }
}

const IrConstant *ir_constant_splat(Arena *arena, const IrConstant *constant) {
  if (constant->type->kind != IR_TYPE_VECTOR) return constant->kind == IR_CONSTANT_BITS ? constant : NULL;
  const IrConstant *first = ir_constant_member(arena, constant, 0);
  for (uint64_t i = 1; constant->kind == IR_CONSTANT_AGGREGATE && i < constant->type->count; i++)
    if (!ir_constant_equal(arena, first, constant->elements[i])) return NULL;
  return first->kind == IR_CONSTANT_BITS ? first : NULL;
}

/* Folding. Each of these returns NULL if it cannot fold. */

static uint32_t lane_count(const IrType *type) { return type->kind == IR_TYPE_VECTOR ? (uint32_t)type->count : 1; }

static const IrConstant *lane_of(Arena *arena, const IrConstant *constant, uint32_t lane) {
  return constant && constant->type->kind == IR_TYPE_VECTOR ? ir_constant_member(arena, constant, lane) : constant;
}

static const IrConstant *join_lanes(Arena *arena, const IrType *type, const IrConstant *const *lanes) {
  if (type->kind != IR_TYPE_VECTOR) return lanes[0];
  IrConstant *vector = new_constant(arena, IR_CONSTANT_AGGREGATE, type);
  vector->elements = lanes;
  return vector;
}

static uint64_t bit_of(const IrConstant *constant, uint32_t bit) {
  return ir_constant_word(constant, bit / 64) >> (bit % 64) & 1;
}

/* A bitcast between shapes with different numbers of lanes. */
static const IrConstant *regroup_bits(Arena *arena, const IrType *type, const IrConstant *value) {
  const IrType *element = ir_scalar_type(type);
  uint32_t old_width = ir_scalar_type(value->type)->bits;
  const IrConstant **lanes = ARENA_ARRAY(arena, const IrConstant *, lane_count(type));
  const IrConstant *source = NULL;
  for (uint32_t lane = 0, position = 0; lane < lane_count(type); lane++) {
    uint64_t *words = ARENA_ZEROED(arena, uint64_t, word_count(element));
    for (uint32_t bit = 0; bit < element->bits; bit++, position++) {
      if (!source || position % old_width == 0) source = lane_of(arena, value, position / old_width);
      if (source->kind == IR_CONSTANT_UNDEF) continue;
      if (source->kind != IR_CONSTANT_BITS) return NULL;
      words[bit / 64] |= bit_of(source, position % old_width) << (bit % 64);
    }
    lanes[lane] = ir_constant_words(arena, element, words);
  }
  return join_lanes(arena, type, lanes);
}

static const IrConstant *resize_bits(Arena *arena, const IrType *type, const IrConstant *value, bool is_signed) {
  uint32_t old_count = word_count(value->type), top_bits = (value->type->bits - 1) % 64 + 1;
  uint64_t fill = is_signed && bit_of(value, value->type->bits - 1) ? UINT64_MAX : 0;
  uint64_t *words = ARENA_ARRAY(arena, uint64_t, word_count(type));
  for (uint32_t i = 0; i < word_count(type); i++) {
    words[i] = i < old_count ? ir_constant_word(value, i) : fill;
    if (i + 1 == old_count) words[i] |= fill & ~low_bits(top_bits);
  }
  return ir_constant_words(arena, type, words);
}

static const IrConstant *fold_cast(Arena *arena, IrOp op, const IrType *type, const IrConstant *value) {
  if (value->is_poison) return ir_constant_poison(arena, type);
  if (value->kind == IR_CONSTANT_UNDEF)
    return op == IR_ZEXT || op == IR_SEXT ? ir_constant_zero(arena, type) : ir_constant_undef(arena, type);
  if (ir_op_has(op, IR_OP_ROUNDS)) return NULL;
  if (value->kind == IR_CONSTANT_BITS) return resize_bits(arena, type, value, op == IR_SEXT);

  /* Pointers in all address spaces are alike, and survive a trip through an integer that is wide enough. */
  if (op == IR_INTTOPTR && value->kind == IR_CONSTANT_EXPRESSION && value->op == IR_PTRTOINT &&
      value->type->bits >= type->bits)
    value = value->operands[0];
  if (type->kind != IR_TYPE_POINTER || value->type->kind != IR_TYPE_POINTER) return NULL;
  IrConstant *retyped = arena_copy(arena, value, sizeof *value);
  retyped->type = type;
  retyped->spelling = NULL;
  return retyped->kind == IR_CONSTANT_EXPRESSION && retyped->op == IR_GEP ? NULL : retyped;
}

static const IrConstant *fold_words(Arena *arena, IrOp op, const IrType *type, uint64_t left, uint64_t right) {
  IrResult result = ir_evaluate(op, 0, type->bits, left, right);
  if (result.outcome == IR_GIVES_POISON) return ir_constant_undef(arena, type);
  return result.outcome == IR_GIVES_VALUE ? ir_constant_bits(arena, type, result.word) : NULL;
}

static const IrConstant *fold_offset(Arena *arena, const IrConstant *pointer, const IrConstant *offset) {
  if (offset->kind == IR_CONSTANT_UNDEF || pointer->kind == IR_CONSTANT_UNDEF) return pointer;
  if (offset->kind != IR_CONSTANT_BITS) return NULL;
  uint64_t bytes = (uint64_t)sign_extend(ir_constant_word(offset, 0), MIN(offset->type->bits, 64));
  if (!bytes) return pointer;
  if (pointer->kind == IR_CONSTANT_BITS) return ir_constant_bits(arena, pointer->type, pointer->word + bytes);
  if (pointer->kind != IR_CONSTANT_ADDRESS) return NULL;
  return ir_constant_address(arena, pointer->type, pointer->global,
                             sign_extend((uint64_t)pointer->offset + bytes, pointer->type->bits));
}

static const IrConstant *fold_scalar(Arena *arena, IrOp op, const IrType *type, const IrConstant *left,
                                     const IrConstant *right) {
  if (!right) return fold_cast(arena, op, type, left);
  if (op == IR_GEP) return fold_offset(arena, left, right);
  if (left->kind != IR_CONSTANT_BITS || right->kind != IR_CONSTANT_BITS || type->bits > 64) return NULL;
  return fold_words(arena, op, type, left->word, right->word);
}

static const IrConstant *scalar_expression(Arena *arena, IrOp op, const IrType *type, const IrConstant *left,
                                           const IrConstant *right) {
  const IrConstant *folded = fold_scalar(arena, op, type, left, right);
  if (folded) return folded;
  uint32_t operations = 1U + left->operations + (right ? right->operations : 0U);
  if (operations > IR_MAX_CONSTANT_OPERATIONS)
    trap_reject(arena->trap, NO_POSITION, "constant expression is too complex: the limit is %d operations",
                IR_MAX_CONSTANT_OPERATIONS);
  IrConstant *constant = new_constant(arena, IR_CONSTANT_EXPRESSION, type);
  constant->op = (uint16_t)op;
  constant->operations = (uint16_t)operations;
  constant->operands[0] = left;
  constant->operands[1] = right;
  return constant;
}

static bool fits_lanes(const IrType *operand, const IrType *result) {
  return operand->kind != IR_TYPE_VECTOR || (result->kind == IR_TYPE_VECTOR && operand->count == result->count);
}

static bool is_valid_expression(IrOp op, const IrType *type, const IrConstant *left, const IrConstant *right) {
  const IrType *scalar = ir_scalar_type(type);
  if (!right) return ir_is_valid_cast(op, left->type, type);
  if (op == IR_GEP)
    return scalar->kind == IR_TYPE_POINTER && ir_scalar_type(left->type) == scalar && fits_lanes(left->type, type) &&
           ir_scalar_type(right->type)->kind == IR_TYPE_INTEGER && fits_lanes(right->type, type);
  if (left->type != type || right->type != type) return false;
  if (ir_op_has(op, IR_OP_INTEGER_BINARY)) return scalar->kind == IR_TYPE_INTEGER;
  return ir_op_has(op, IR_OP_FLOAT_BINARY) && ir_is_float(scalar);
}

const IrConstant *ir_constant_expression(Arena *arena, uint32_t op, const IrType *type, const IrConstant *left,
                                         const IrConstant *right) {
  if (!is_valid_expression(op, type, left, right))
    trap_reject(arena->trap, NO_POSITION, "invalid types for '%s' in a constant expression", ir_op_name(op));
  if (op == IR_BITCAST && left->type == type) return left;
  if (op == IR_BITCAST && lane_count(left->type) != lane_count(type)) {
    const IrConstant *regrouped = regroup_bits(arena, type, left);
    if (!regrouped) trap_reject(arena->trap, NO_POSITION, "a constant bitcast that splits addresses is not supported");
    return regrouped;
  }
  const IrConstant **lanes = ARENA_ARRAY(arena, const IrConstant *, lane_count(type));
  for (uint32_t i = 0; i < lane_count(type); i++)
    lanes[i] = scalar_expression(arena, op, ir_scalar_type(type), lane_of(arena, left, i), lane_of(arena, right, i));
  return join_lanes(arena, type, lanes);
}
