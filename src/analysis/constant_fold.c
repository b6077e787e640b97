#include "analysis/constant_fold.h"

#include "analysis/constant_wide.h"
#include "ir/effects.h"
#include "ir/evaluate.h"
#include "ir/linkage.h"

#include <fenv.h>
#include <math.h>

enum { MOST_FOLDED_MEMBERS = 64 };

static bool is_word(const IrConstant *constant) {
  return constant->kind == IR_CONSTANT_BITS && constant->type->bits <= 64;
}
static bool is_poison(const IrConstant *constant) { return constant->kind == IR_CONSTANT_UNDEF && constant->is_poison; }
static bool has_members(const IrConstant *constant) { return constant->kind != IR_CONSTANT_EXPRESSION; }

static const IrConstant *of_result(Arena *arena, const IrType *type, IrResult result) {
  if (result.outcome == IR_NOT_EVALUATED) return NULL;
  return result.outcome == IR_GIVES_VALUE ? ir_constant_bits(arena, type, result.word)
                                          : ir_constant_poison(arena, type);
}

static const IrConstant *of_members(Arena *arena, const IrType *type, const IrConstant *const *members) {
  for (uint64_t i = 0; i < type->count; i++)
    if (!members[i]) return NULL;
  IrConstant *whole = ARENA_NEW(arena, IrConstant);
  *whole = (IrConstant){.kind = IR_CONSTANT_AGGREGATE, .type = type, .elements = members};
  return whole;
}

/* ---- Floats, by the host's arithmetic. Hosts differ in their NaNs, and may flush denormals, so those are left. ----
 */

bool constant_match_float(const IrConstant *constant, double *number) {
  if (!constant || constant->kind != IR_CONSTANT_BITS) return false;
  bool is_single = constant->type->kind == IR_TYPE_FLOAT;
  if (!is_single && constant->type->kind != IR_TYPE_DOUBLE) return false;
  uint64_t magnitude = constant->word & low_bits(constant->type->bits - 1);
  if (magnitude && magnitude < BIT(is_single ? 23 : 52)) return false;
  float single;
  memcpy(&single, &(uint32_t){(uint32_t)constant->word}, sizeof single);
  memcpy(number, &constant->word, sizeof *number);
  if (is_single) *number = single;
  return true;
}

const IrConstant *constant_of_float(Arena *arena, const IrType *type, double number) {
  if (isnan(number) || fegetround() != FE_TONEAREST) return NULL;
  uint64_t word;
  uint32_t half_word;
  if (type->kind == IR_TYPE_DOUBLE) {
    if (number != 0 && fabs(number) < 0x1p-1022) return NULL;
    memcpy(&word, &number, sizeof word);
    return ir_constant_bits(arena, type, word);
  }
  if (type->kind != IR_TYPE_FLOAT || (number != 0 && fabs(number) < 0x1p-126)) return NULL;
  memcpy(&half_word, &(float){(float)number}, sizeof half_word);
  return ir_constant_bits(arena, type, half_word);
}

/* A double has room enough that rounding its result again gives the float's. */
static const IrConstant *fold_float_binary(Arena *arena, IrOp op, const IrType *type, double a, double b) {
  double result = op == IR_FADD   ? a + b
                  : op == IR_FSUB ? a - b
                  : op == IR_FMUL ? a * b
                  : op == IR_FDIV ? a / b
                                  : fmod(a, b);
  bool may_be_flushed = result == 0 && a != 0 && b != 0 && fabs(a) != fabs(b) && op != IR_FREM;
  return may_be_flushed ? NULL : constant_of_float(arena, type, result);
}

static const IrConstant *fold_rounding(Arena *arena, IrOp op, const IrType *type, const IrConstant *source) {
  double number;
  if (op == IR_UITOFP || op == IR_SITOFP) {
    if (!is_word(source)) return NULL;
    int64_t whole = sign_extend(source->word, source->type->bits);
    if (type->kind == IR_TYPE_FLOAT)
      number = op == IR_SITOFP ? (float)whole : (float)source->word;
    else
      number = op == IR_SITOFP ? (double)whole : (double)source->word;
    return constant_of_float(arena, type, number);
  }
  if (!constant_match_float(source, &number)) return NULL;
  if (ir_is_float(type)) return constant_of_float(arena, type, number);
  if (type->bits > 64) return NULL;
  double limit = ldexp(1, (int)type->bits - (op == IR_FPTOSI));
  number = trunc(number);
  if (!(number < limit && number >= (op == IR_FPTOSI ? -limit : 0))) return ir_constant_poison(arena, type);
  return ir_constant_bits(arena, type, op == IR_FPTOSI ? (uint64_t)(int64_t)number : (uint64_t)number);
}

/* Only those whose results the standard fixes. */
static const IrConstant *fold_float_intrinsic(Arena *arena, IrIntrinsic intrinsic, const IrType *type,
                                              const double x[3]) {
  switch (intrinsic) {
  case IR_INTRINSIC_FABS: return constant_of_float(arena, type, fabs(x[0]));
  case IR_INTRINSIC_SQRT: return x[0] < 0 ? NULL : constant_of_float(arena, type, sqrt(x[0]));
  case IR_INTRINSIC_FLOOR: return constant_of_float(arena, type, floor(x[0]));
  case IR_INTRINSIC_CEIL: return constant_of_float(arena, type, ceil(x[0]));
  case IR_INTRINSIC_TRUNC: return constant_of_float(arena, type, trunc(x[0]));
  case IR_INTRINSIC_ROUND: return constant_of_float(arena, type, round(x[0]));
  default: return NULL;
  }
}

/* ---- Scalars ---- */

static const IrConstant *fold_intrinsic(Arena *arena, const IrInst *inst, const IrType *type,
                                        const IrConstant *const *arguments) {
  IrIntrinsic intrinsic = inst->call->intrinsic;
  uint64_t words[3] = {0};
  double numbers[3] = {0};
  if (!inst->call->argument_count || inst->call->argument_count > 3) return NULL;
  bool are_floats = ir_is_float(arguments[0]->type);
  for (uint32_t i = 0; i < inst->call->argument_count; i++) {
    if (!is_word(arguments[i]) || (are_floats && !constant_match_float(arguments[i], &numbers[i]))) return NULL;
    words[i] = arguments[i]->word;
  }
  if (are_floats) return fold_float_intrinsic(arena, intrinsic, type, numbers);
  IrResult result = ir_evaluate_intrinsic(intrinsic, arguments[0]->type->bits, words);
  if (type->kind != IR_TYPE_STRUCT) return type->bits <= 64 ? of_result(arena, type, result) : NULL;
  const IrConstant **pair = ARENA_ARRAY(arena, const IrConstant *, 2);
  pair[0] = of_result(arena, type->members[0], result);
  pair[1] = ir_constant_bits(arena, type->members[1], result.overflows);
  return of_members(arena, type, pair);
}

bool constant_is_never_null(const IrConstant *address) {
  return address->kind == IR_CONSTANT_ADDRESS && address->global->linkage != IR_LINK_EXTERN_WEAK &&
         !address->global->is_absolute && address->offset >= 0 && address->offset <= INT32_MAX &&
         address->global->kind != IR_GLOBAL_ALIAS && !address->global->address_space;
}

/* Whether an address lies within something that no other name can lead to, and that the linker will not merge. */
static bool is_distinct(const IrConstant *address) {
  const IrGlobal *global = address->global;
  if (!ir_is_exact_definition(global) || global->has_unnamed_address) return false;
  if (global->kind == IR_GLOBAL_FUNCTION) return !address->offset;
  return global->kind == IR_GLOBAL_VARIABLE && (uint64_t)address->offset < global->value_type->size;
}

static const IrConstant *fold_icmp(Arena *arena, IrPredicate predicate, const IrType *type, const IrConstant *a,
                                   const IrConstant *b) {
  if (is_word(a) && is_word(b))
    return ir_constant_bits(arena, type, ir_compare(predicate, a->type->bits, a->word, b->word));
  if (a->kind == IR_CONSTANT_BITS && b->kind == IR_CONSTANT_BITS)
    return ir_constant_bits(arena, type, constant_compare_wide(predicate, a, b));
  if (!ir_is_equality(predicate)) return NULL;
  if (a->kind != IR_CONSTANT_ADDRESS)
    return b->kind == IR_CONSTANT_ADDRESS ? fold_icmp(arena, predicate, type, b, a) : NULL;
  bool are_addresses = b->kind == IR_CONSTANT_ADDRESS;
  if (are_addresses && a->global == b->global)
    return ir_constant_bits(arena, type, (a->offset == b->offset) == (predicate == IR_EQ));
  bool differ = are_addresses ? is_distinct(a) && is_distinct(b) : ir_constant_is_zero(b) && constant_is_never_null(a);
  return differ ? ir_constant_bits(arena, type, predicate == IR_NE) : NULL;
}

static const IrConstant *fold_cast(Arena *arena, const IrInst *inst, const IrType *type, const IrConstant *source) {
  if (ir_op_has(inst->op, IR_OP_ROUNDS)) return fold_rounding(arena, inst->op, type, source);
  /* Only null is the same bits in every address space, and whenever it is looked at. */
  if (inst->op == IR_ADDRSPACECAST || (type->has_references && (inst->flags & IR_IS_BASE))) return NULL;
  bool is_address_again = inst->op == IR_INTTOPTR && !type->has_references && source->kind == IR_CONSTANT_EXPRESSION &&
                          source->op == IR_PTRTOINT && source->operands[0]->type == type &&
                          source->type->bits >= type->bits;
  if (is_address_again) return source->operands[0];
  return source->kind == IR_CONSTANT_BITS ? ir_constant_expression(arena, inst->op, type, source, NULL) : NULL;
}

static const IrConstant *fold_scalar(Arena *arena, const IrInst *inst, const IrType *type,
                                     const IrConstant **operands) {
  for (uint32_t i = inst->op == IR_CALL; i < inst->operand_count; i++) {
    if (is_poison(operands[i]) && constant_fold_spreads_poison(inst->op)) return ir_constant_poison(arena, type);
    if (operands[i]->kind == IR_CONSTANT_UNDEF) operands[i] = ir_constant_zero(arena, operands[i]->type);
  }
  const IrConstant *a = operands[0], *b = operands[inst->operand_count > 1];
  double x, y;
  if (ir_is_cast(inst->op)) return fold_cast(arena, inst, type, a);
  if (inst->op == IR_CALL) return fold_intrinsic(arena, inst, type, operands + 1);
  if (inst->op == IR_ICMP) return fold_icmp(arena, inst->detail, type, a, b);
  if (a->kind != IR_CONSTANT_BITS || b->kind != IR_CONSTANT_BITS) return NULL;
  if (ir_op_has(inst->op, IR_OP_INTEGER_BINARY))
    return is_word(a) ? of_result(arena, type, ir_evaluate(inst->op, inst->flags, type->bits, a->word, b->word))
                      : constant_fold_wide(arena, inst->op, a, b);
  if (!is_word(a) || !is_word(b)) return NULL;
  if (inst->op == IR_FNEG) return ir_constant_bits(arena, type, a->word ^ BIT(type->bits - 1));
  if (!constant_match_float(a, &x) || !constant_match_float(b, &y)) return NULL;
  if (inst->op == IR_FCMP) return ir_constant_bits(arena, type, ir_compare_floats(inst->detail, x, y));
  return fold_float_binary(arena, inst->op, type, x, y);
}

/* ---- Vectors and aggregates ---- */

static const IrConstant *fold_lanes(Arena *arena, const IrInst *inst, const IrConstant *const *operands) {
  const IrType *type = inst->type;
  const IrConstant *scalars[MOST_FOLDED_OPERANDS];
  memcpy(scalars, operands, inst->operand_count * sizeof *operands);
  if (type->kind != IR_TYPE_VECTOR)
    return operands[inst->operand_count - 1]->type->kind == IR_TYPE_VECTOR ? NULL
                                                                           : fold_scalar(arena, inst, type, scalars);
  if (type->count > MOST_FOLDED_MEMBERS) return NULL;
  const IrConstant **lanes = ARENA_ARRAY(arena, const IrConstant *, type->count);
  for (uint64_t lane = 0; lane < type->count; lane++) {
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      bool is_vector = operands[i]->type->kind == IR_TYPE_VECTOR;
      if (is_vector && !has_members(operands[i])) return NULL;
      scalars[i] = is_vector ? ir_constant_member(arena, operands[i], lane) : operands[i];
    }
    lanes[lane] = fold_scalar(arena, inst, type->element, scalars);
  }
  return of_members(arena, type, lanes);
}

static bool is_all_bits(Arena *arena, const IrConstant *constant) {
  if (constant->kind != IR_CONSTANT_AGGREGATE)
    return constant->kind == IR_CONSTANT_BITS || constant->kind == IR_CONSTANT_ZERO;
  for (uint64_t i = 0; i < constant->type->count; i++)
    if (!is_all_bits(arena, constant->elements[i])) return false;
  return true;
}

static const IrConstant *with_member(Arena *arena, const IrConstant *whole, const uint32_t *path, uint32_t depth,
                                     const IrConstant *member) {
  if (!depth) return member;
  if (!has_members(whole) || whole->type->count > MOST_FOLDED_MEMBERS) return NULL;
  const IrConstant **members = ARENA_ARRAY(arena, const IrConstant *, whole->type->count);
  for (uint64_t i = 0; i < whole->type->count; i++) members[i] = ir_constant_member(arena, whole, i);
  members[*path] = with_member(arena, members[*path], path + 1, depth - 1, member);
  return of_members(arena, whole->type, members);
}

static const IrConstant *fold_shuffle(Arena *arena, const IrInst *inst, const IrConstant *const *sources) {
  uint64_t width = sources[0]->type->count;
  if (!has_members(sources[0]) || !has_members(sources[1]) || inst->type->count > MOST_FOLDED_MEMBERS) return NULL;
  const IrConstant **lanes = ARENA_ARRAY(arena, const IrConstant *, inst->type->count);
  for (uint64_t i = 0; i < inst->type->count; i++)
    lanes[i] = inst->lanes[i] < 0 ? ir_constant_poison(arena, inst->type->element)
                                  : ir_constant_member(arena, sources[inst->lanes[i] / width], inst->lanes[i] % width);
  return of_members(arena, inst->type, lanes);
}

static const IrConstant *fold_address(Arena *arena, const IrInst *inst, const IrConstant *const *operands) {
  const IrConstant *pointer = operands[0];
  if (inst->type->kind != IR_TYPE_POINTER || inst->flags & IR_IS_BASE) return NULL;
  const IrType *type = inst->element_type;
  uint64_t offset = 0;
  for (uint32_t i = 1; i < inst->operand_count; i++) {
    if (!is_word(operands[i])) return NULL;
    uint64_t index = (uint64_t)sign_extend(operands[i]->word, operands[i]->type->bits);
    offset += i == 1 ? index * type->size : ir_member_offset(type, index);
    if (i > 1) type = ir_member_type(type, index);
  }
  if (is_word(pointer)) return ir_constant_bits(arena, inst->type, pointer->word + offset);
  if (pointer->kind != IR_CONSTANT_ADDRESS) return NULL;
  return ir_constant_address(arena, inst->type, pointer->global,
                             sign_extend((uint64_t)pointer->offset + offset, inst->type->bits));
}

/* ---- Memory ---- */

const IrConstant *constant_contents(const IrGlobal *global) {
  if (global->kind != IR_GLOBAL_VARIABLE || !global->is_constant || !global->is_defined) return NULL;
  bool is_replaceable = ir_is_interposable(global) || global->marks & BIT(IR_MARK_EXTERNALLY_INITIALIZED);
  return is_replaceable ? NULL : global->initializer;
}

/* The member of an aggregate in which an offset lies, or the padding after which it does. */
static uint64_t member_at(const IrType *type, uint64_t offset) {
  if (type->kind != IR_TYPE_STRUCT) return offset / type->element->size;
  uint64_t low = 0, high = type->count;
  while (high - low > 1) {
    uint64_t middle = low + (high - low) / 2;
    *(type->offsets[middle] <= offset ? &low : &high) = middle;
  }
  return low;
}

/* Descends to the innermost member that holds `size` bytes from an offset, which becomes one in that member. */
static const IrConstant *innermost(Arena *arena, const IrConstant *whole, uint64_t *offset, uint64_t size) {
  while (whole->kind == IR_CONSTANT_AGGREGATE) {
    const IrType *type = whole->type;
    if (type->kind == IR_TYPE_VECTOR && type->element->bits != 8 * type->element->size) return NULL;
    uint64_t index = member_at(type, *offset), start = ir_member_offset(type, index);
    if (index >= type->count || *offset - start + size > ir_store_size(ir_member_type(type, index)))
      return size == 1 ? ir_constant_zero(arena, type) : whole; /* Padding is written as zeros. */
    *offset -= start;
    whole = whole->elements[index];
  }
  return whole;
}

static bool read_byte(Arena *arena, const IrConstant *whole, uint64_t offset, uint64_t *byte) {
  whole = innermost(arena, whole, &offset, 1);
  if (!whole) return false;
  if (whole->kind == IR_CONSTANT_DATA)
    *byte = whole->data[offset];
  else if (whole->kind == IR_CONSTANT_BITS)
    *byte = ir_constant_word(whole, (uint32_t)offset / 8) >> offset % 8 * 8 & 0xff;
  else
    *byte = 0;
  return whole->kind != IR_CONSTANT_ADDRESS && whole->kind != IR_CONSTANT_BLOCK_ADDRESS && has_members(whole);
}

const IrConstant *constant_read(Arena *arena, const IrConstant *whole, uint64_t offset, const IrType *type) {
  uint64_t size = ir_store_size(type), word = 0, byte;
  if (!size || offset > ir_store_size(whole->type) || size > ir_store_size(whole->type) - offset) return NULL;
  if (whole->type == type) return whole;
  if (ir_is_aggregate(type) || type->kind == IR_TYPE_VECTOR) {
    if (type->part_count > MOST_FOLDED_MEMBERS || type->count > MOST_FOLDED_MEMBERS) return NULL;
    if (type->kind == IR_TYPE_VECTOR && type->element->bits != 8 * type->element->size) return NULL;
    const IrConstant **members = ARENA_ARRAY(arena, const IrConstant *, type->count);
    for (uint64_t i = 0; i < type->count; i++)
      members[i] = constant_read(arena, whole, offset + ir_member_offset(type, i), ir_member_type(type, i));
    return of_members(arena, type, members);
  }
  whole = innermost(arena, whole, &offset, size);
  if (!whole || whole->type == type) return whole;
  if (size > sizeof word) return NULL;
  for (uint64_t i = 0; i < size; i++) {
    if (!read_byte(arena, whole, offset + i, &byte)) return NULL;
    word |= byte << 8 * i;
  }
  return ir_constant_bits(arena, type, word);
}

String constant_text(const IrConstant *address) {
  const IrConstant *contents =
      address && address->kind == IR_CONSTANT_ADDRESS ? constant_contents(address->global) : NULL;
  if (!contents || (uint64_t)address->offset >= contents->type->size) return (String){0};
  if (contents->kind == IR_CONSTANT_ZERO) return STRING("");
  if (contents->kind != IR_CONSTANT_DATA) return (String){0};
  const char *start = (const char *)contents->data + address->offset;
  const char *end = memchr(start, 0, (size_t)(contents->type->size - (uint64_t)address->offset));
  return end ? (String){start, (size_t)(end - start)} : (String){0};
}

/* The blocks in another object's table are that object's, and no symbol leads to them. */
static bool names_block(const IrConstant *constant) {
  if (!constant) return false;
  if (constant->kind == IR_CONSTANT_EXPRESSION)
    return names_block(constant->operands[0]) || names_block(constant->operands[1]);
  for (uint64_t i = 0; constant->kind == IR_CONSTANT_AGGREGATE && i < constant->type->count; i++)
    if ((!i || constant->elements[i] != constant->elements[i - 1]) && names_block(constant->elements[i])) return true;
  return constant->kind == IR_CONSTANT_BLOCK_ADDRESS;
}

/* ---- Instructions ---- */

const IrConstant *constant_fold(Arena *arena, const IrInst *inst, const IrConstant *const *operands) {
  const IrConstant *first = operands[0], *last = operands[inst->operand_count - 1];
  switch (inst->op) {
  case IR_LOAD: {
    const IrConstant *contents = first->kind == IR_CONSTANT_ADDRESS ? constant_contents(first->global) : NULL;
    if (!contents || ir_effects(inst) & IR_PINNED || inst->type->has_references) return NULL;
    const IrConstant *value = constant_read(arena, contents, (uint64_t)first->offset, inst->type);
    return first->global->linkage == IR_LINK_AVAILABLE_EXTERNALLY && names_block(value) ? NULL : value;
  }
  case IR_GEP: return fold_address(arena, inst, operands);
  case IR_SELECT: return is_word(first) ? operands[first->word ? 1 : 2] : NULL;
  case IR_FREEZE:
    if (first->kind == IR_CONSTANT_UNDEF) return ir_constant_zero(arena, inst->type);
    return first->kind == IR_CONSTANT_ADDRESS || is_all_bits(arena, first) ? first : NULL;
  case IR_BITCAST:
    if (first->kind == IR_CONSTANT_UNDEF)
      return (first->is_poison ? ir_constant_poison : ir_constant_undef)(arena, inst->type);
    return is_all_bits(arena, first) && inst->type->bits <= 1024
               ? ir_constant_expression(arena, IR_BITCAST, inst->type, first, NULL)
               : NULL;
  case IR_EXTRACTVALUE:
    for (uint32_t i = 0; i < inst->path->count && first; i++)
      first = has_members(first) ? ir_constant_member(arena, first, inst->path->indices[i]) : NULL;
    return first;
  case IR_INSERTVALUE: return with_member(arena, first, inst->path->indices, inst->path->count, last);
  case IR_EXTRACTELEMENT:
  case IR_INSERTELEMENT:
    if (!is_word(last) || !has_members(first)) return NULL;
    if (last->word >= first->type->count) return ir_constant_poison(arena, inst->type);
    if (inst->op == IR_EXTRACTELEMENT) return ir_constant_member(arena, first, last->word);
    return with_member(arena, first, &(uint32_t){(uint32_t)last->word}, 1, operands[1]);
  case IR_SHUFFLEVECTOR: return fold_shuffle(arena, inst, operands);
  case IR_CALL:
    if (inst->call->intrinsic == IR_INTRINSIC_IS_CONSTANT && last->kind == IR_CONSTANT_BITS)
      return ir_constant_bits(arena, inst->type, 1);
    if (!ir_intrinsic_has(inst->call->intrinsic, IR_OP_COMPUTES) ||
        inst->call->argument_count + 1 != inst->operand_count)
      return NULL;
    return inst->operand_count > 1 && ir_same_shape(operands[1]->type, inst->type) ? fold_lanes(arena, inst, operands)
                                                                                   : NULL;
  default: return ir_op_has(inst->op, IR_OP_COMPUTES) ? fold_lanes(arena, inst, operands) : NULL;
  }
}

const IrConstant *constant_fold_value(Arena *arena, const IrFunction *function, const IrInst *inst,
                                      const IrConstant *const *known) {
  const IrConstant *operands[MOST_FOLDED_OPERANDS];
  if (!inst->operand_count || inst->operand_count > MOST_FOLDED_OPERANDS || inst->op == IR_PHI) return NULL;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    operands[i] =
        known && known[inst->operands[i]] ? known[inst->operands[i]] : ir_as_constant(function, inst->operands[i]);
    if (!operands[i]) return NULL;
  }
  return constant_fold(arena, inst, operands);
}
