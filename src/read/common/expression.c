/* Constant expressions: checks their types, and folds or defers those that IrConstant cannot express. */
#include "ir/print/print.h"
#include "read/common/reader.h"

static const IrConstant *defer(Reader *reader, const IrInst *shape, const IrType *type,
                               const IrConstant *const *operands) {
  DeferredConstant *deferred = ARENA_NEW(reader->arena, DeferredConstant);
  deferred->constant = (IrConstant){.kind = CONSTANT_DEFERRED, .op = shape->op, .type = type};
  deferred->shape = *shape;
  uint32_t operations = 1;
  for (uint32_t i = 0; i < shape->operand_count && operations <= IR_MAX_CONSTANT_OPERATIONS; i++)
    if (operands[i]->kind == CONSTANT_DEFERRED) operations += operands[i]->operations;
  if (operations > IR_MAX_CONSTANT_OPERATIONS)
    reader_reject(reader, "a constant expression is limited to %d operations", IR_MAX_CONSTANT_OPERATIONS);
  deferred->constant.operations = (uint16_t)operations;
  deferred->operands = arena_copy(reader->arena, operands, shape->operand_count * sizeof(const IrConstant *));
  return &deferred->constant;
}

const IrConstant *expression_require_static(Reader *reader, const IrConstant *constant) {
  if (constant->kind != CONSTANT_DEFERRED) return constant;
  if (!reader->module->is_lenient)
    reader_reject(reader, "this constant '%s' is supported only as an instruction's operand", ir_op_name(constant->op));
  IrConstant *spelled = arena_copy(reader->arena, constant, sizeof *constant);
  spelled->kind = IR_CONSTANT_UNDEF;
  return spelled;
}

const IrConstant *expression_data(Reader *reader, const IrType *array, const void *bytes) {
  IrConstant data = {.kind = IR_CONSTANT_DATA, .type = array, .data = bytes};
  return ir_constant_is_zero(&data) ? ir_constant_zero(reader->arena, array)
                                    : arena_copy(reader->arena, &data, sizeof data);
}

static const IrConstant *pack(Reader *reader, const IrType *array, const IrConstant **numbers) {
  uint8_t *bytes = arena_allocate(reader->arena, array->size);
  size_t stride = (size_t)array->element->size;
  for (size_t i = 0; i < array->count; i++) memcpy(bytes + i * stride, &numbers[i]->word, stride);
  return expression_data(reader, array, bytes);
}

/* A copy of a constant that remembers how it was written. */
static const IrConstant *respell(Reader *reader, const IrConstant *constant, IrSpelling spelling) {
  if (reader->detail != IR_DETAIL_VERBATIM) return constant;
  size_t size = constant->kind == CONSTANT_DEFERRED ? sizeof(DeferredConstant) : sizeof *constant;
  IrConstant *copy = arena_copy(reader->arena, constant, size);
  copy->spelling = arena_copy(reader->arena, &spelling, sizeof spelling);
  return copy;
}

const IrConstant *expression_qualify(Reader *reader, const char *word, const IrConstant *address) {
  const IrConstant **operand = arena_copy(reader->arena, &address, sizeof(const IrConstant *));
  return respell(reader, address, (IrSpelling){word, IR_NOP, .operand_count = 1, .operands = operand});
}

const IrConstant *expression_aggregate(Reader *reader, const IrType *type, const IrConstant **elements) {
  bool is_zero = true, is_undefined = true, is_data = expression_fits_data(type), has_spellings = false;
  uint64_t poison_count = 0;
  for (uint64_t i = 0; i < type->count; i++) {
    const IrConstant *element = expression_require_static(reader, elements[i]);
    is_zero = is_zero && element->kind != IR_CONSTANT_AGGREGATE && ir_constant_is_zero(element);
    is_undefined &= element->kind == IR_CONSTANT_UNDEF;
    is_data &= element->kind == IR_CONSTANT_BITS;
    has_spellings |= element->spelling != NULL;
    poison_count += element->is_poison;
  }
  if (!is_zero && !is_undefined && !is_data) {
    IrConstant *constant = ARENA_ARRAY(reader->arena, IrConstant, 1);
    *constant = (IrConstant){.kind = IR_CONSTANT_AGGREGATE, .type = type, .elements = elements};
    return constant;
  }
  const IrConstant *whole = is_zero                       ? ir_constant_zero(reader->arena, type)
                            : is_data                     ? pack(reader, type, elements)
                            : poison_count == type->count ? ir_constant_poison(reader->arena, type)
                                                          : ir_constant_undef(reader->arena, type);
  if (!has_spellings && (!poison_count || whole->is_poison)) return whole;
  return respell(reader, whole, (IrSpelling){.operand_count = type->count, .operands = elements});
}

const IrConstant *expression_splat(Reader *reader, const IrType *vector, const IrConstant *element) {
  const IrConstant **elements = ARENA_ARRAY(reader->arena, const IrConstant *, vector->count);
  for (uint64_t i = 0; i < vector->count; i++) elements[i] = element;
  return expression_aggregate(reader, vector, elements);
}

static bool is_number(const IrConstant *constant) {
  return constant->kind == IR_CONSTANT_BITS && constant->type->bits <= 64;
}

static const IrConstant *compute(Reader *reader, IrOp op, const IrType *type, const IrConstant *left,
                                 const IrConstant *right) {
  return ir_constant_expression(reader->arena, op, type, left, right);
}

/* The operand's part in one lane: a scalar counts in all of them. */
static const IrConstant *lane_of(Reader *reader, const IrConstant *operand, uint64_t lane) {
  return operand->type->kind == IR_TYPE_VECTOR ? ir_constant_member(reader->arena, operand, lane) : operand;
}

static const IrConstant *index_lane(Reader *reader, const IrInst *shape, const IrConstant *const *operands,
                                    uint64_t lane) {
  const IrConstant *pointer = lane_of(reader, operands[0], lane);
  const IrType *word = ir_integer_type(reader->module, reader->arena->trap, pointer->type->bits);
  const IrType *type = shape->element_type;
  uint64_t offset = 0;
  for (uint32_t i = 1; i < shape->operand_count; i++) {
    const IrConstant *index = lane_of(reader, operands[i], lane);
    if (i > 1 && type->kind == IR_TYPE_STRUCT) {
      if (!is_number(index) || index->word >= type->count)
        reader_reject(reader, "getelementptr names no member of '%s'", ir_type_name(reader->arena, type));
      offset += type->offsets[index->word];
      type = type->members[index->word];
      continue;
    }
    if (i > 1 && type->kind != IR_TYPE_ARRAY && type->kind != IR_TYPE_VECTOR)
      reader_reject(reader, "getelementptr cannot index into '%s'", ir_type_name(reader->arena, type));
    if (i > 1) type = type->element;
    if (index->kind == IR_CONSTANT_BITS) {
      offset += (uint64_t)sign_extend(ir_constant_word(index, 0), MIN(index->type->bits, 64)) * type->size;
      continue;
    }
    if (index->type != word)
      index = compute(reader, index->type->bits < word->bits ? IR_SEXT : IR_TRUNC, word, index, NULL);
    if (type->size != 1)
      index = compute(reader, IR_MUL, word, index, ir_constant_bits(reader->arena, word, type->size));
    pointer = compute(reader, IR_GEP, pointer->type, pointer, index);
  }
  if (!offset) return pointer;
  return compute(reader, IR_GEP, pointer->type, pointer, ir_constant_bits(reader->arena, word, offset));
}

static const IrConstant *apply_gep(Reader *reader, const IrInst *shape, const IrConstant *const *operands,
                                   bool is_late) {
  const IrType *type = operands[0]->type;
  if (ir_scalar_type(type)->kind != IR_TYPE_POINTER) reader_reject(reader, "getelementptr needs a pointer");
  if (shape->operand_count > 1 && !shape->element_type->is_sized)
    reader_reject(reader, "getelementptr needs a sized type, not '%s'",
                  ir_type_name(reader->arena, shape->element_type));
  for (uint32_t i = 0; i < shape->operand_count; i++) {
    const IrType *operand = operands[i]->type;
    if (i && ir_scalar_type(operand)->kind != IR_TYPE_INTEGER)
      reader_reject(reader, "getelementptr's indices must be integers");
    if (operand->kind != IR_TYPE_VECTOR) continue;
    if (type->kind != IR_TYPE_VECTOR) type = reader_lanewise_type(reader, type, operand);
    if (type->count != operand->count) reader_reject(reader, "getelementptr's vectors differ in length");
  }
  if (is_late) return defer(reader, shape, type, operands);
  if (type->kind != IR_TYPE_VECTOR) return index_lane(reader, shape, operands, 0);
  const IrConstant **lanes = ARENA_ARRAY(reader->arena, const IrConstant *, type->count);
  for (uint64_t i = 0; i < type->count; i++) lanes[i] = index_lane(reader, shape, operands, i);
  return expression_aggregate(reader, type, lanes);
}

/* NULL unless the outcome is known before the program is linked. */
static const IrConstant *fold_icmp(Reader *reader, IrPredicate predicate, const IrConstant *a, const IrConstant *b) {
  if (!is_number(a) || !is_number(b)) return NULL;
  return ir_constant_bits(reader->arena, reader->types.i1, ir_compare(predicate, a->type->bits, a->word, b->word));
}

/* Operations that only old releases allow in constants. The verifier checks the types of those that are deferred. */
static const IrConstant *apply_obsolete(Reader *reader, const IrInst *shape, const IrConstant *const *operands) {
  const IrConstant *first = operands[0];
  const IrType *type = first->type;
  switch (shape->op) {
  case IR_ICMP:
  case IR_FCMP: {
    bool is_plain = shape->op == IR_ICMP && type == operands[1]->type && !ir_is_float(type);
    const IrConstant *folded = is_plain ? fold_icmp(reader, shape->detail, first, operands[1]) : NULL;
    if (folded) return folded;
    type = reader_lanewise_type(reader, reader->types.i1, type);
    break;
  }
  case IR_SELECT:
    if (type == reader->types.i1 && is_number(first) && operands[1]->type == operands[2]->type)
      return operands[first->word ? 1 : 2];
    type = operands[1]->type;
    break;
  case IR_EXTRACTELEMENT:
    type = reader_element_type(reader, type);
    if (expression_has_members(first) && is_number(operands[1]) && operands[1]->word < first->type->count)
      return ir_constant_member(reader->arena, first, operands[1]->word);
    break;
  case IR_EXTRACTVALUE:
    type = reader_path_type(reader, type, shape->path);
    for (uint32_t i = 0; i < shape->path->count && expression_has_members(first); i++)
      first = ir_constant_member(reader->arena, first, shape->path->indices[i]);
    if (first->type == type) return first;
    break;
  case IR_SHUFFLEVECTOR: type = shape->type; break;
  default: break;
  }
  return defer(reader, shape, type, operands);
}

static const IrConstant *apply(Reader *reader, const IrInst *shape, const IrConstant *const *operands) {
  IrOp op = shape->op;
  bool is_late = false;
  for (uint32_t i = 0; i < shape->operand_count; i++) is_late |= operands[i]->kind == CONSTANT_DEFERRED;
  if (op == IR_GEP) return apply_gep(reader, shape, operands, is_late);
  if (!ir_is_binary(op) && !ir_is_cast(op)) return apply_obsolete(reader, shape, operands);
  const IrType *type = ir_is_cast(op) ? shape->type : operands[0]->type;
  if (is_late) return defer(reader, shape, type, operands);
  return compute(reader, op, type, operands[0], ir_is_cast(op) ? NULL : operands[1]);
}

/* Whether LLVM 22 can still read such a constant. */
static bool is_current(const IrInst *shape, const IrConstant *const *operands) {
  static const uint64_t ops = BIT(IR_GEP) | BIT(IR_TRUNC) | BIT(IR_PTRTOINT) | BIT(IR_INTTOPTR) | BIT(IR_BITCAST) |
                              BIT(IR_ADDRSPACECAST) | BIT(IR_ADD) | BIT(IR_SUB) | BIT(IR_XOR) | BIT(IR_EXTRACTELEMENT) |
                              BIT(IR_INSERTELEMENT);
  for (uint32_t i = 0; i < shape->operand_count; i++)
    if (operands[i]->kind == CONSTANT_DEFERRED && !operands[i]->spelling) return false;
  return ops & BIT(shape->op);
}

const IrConstant *expression_apply(Reader *reader, const IrInst *shape, const IrConstant *const *operands,
                                   const int64_t *range) {
  const IrConstant *result = apply(reader, shape, operands);
  if (reader->detail != IR_DETAIL_VERBATIM || !is_current(shape, operands)) return result;
  if (shape->op == IR_BITCAST && result == operands[0]) return result;
  IrSpelling spelling = {.word = shape->flags & IR_ADDRESS_ONLY ? "ptrtoaddr" : ir_op_name(shape->op),
                         .op = shape->op,
                         .has_range = range,
                         .flags = shape->flags,
                         .operand_count = shape->operand_count,
                         .operands = operands,
                         .element_type = shape->op == IR_GEP ? shape->element_type : NULL};
  if (range) memcpy(spelling.range, range, sizeof spelling.range);
  return respell(reader, result, spelling);
}
