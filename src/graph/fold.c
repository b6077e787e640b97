/* Folds operations on constants. Front ends count on getting a constant exactly where LLVM's builder gives one, so
 * this folds as far as that does, and no further. None of it depends on a layout. */
#include "graph/instruction.h"
#include "graph/module.h"
#include "graph/number.h"

static Value *truth(const Value *shape, bool is_true) { return graph_integer(shape->type, is_true); }
static bool is_expression(const Value *value, IrOp op) { return value->kind == KIND_EXPRESSION && value->op == op; }
static bool is_one(Value *value) {
  return !graph_is_float(graph_scalar_type(value->type)) && value == graph_integer(value->type, 1);
}

static Value *lane_of(Value *vector, uint64_t lane) {
  Value shape = {.op = IR_EXTRACTELEMENT, .operand_count = 2, .type = vector->type->element};
  Value *known = graph_member(vector, lane);
  return known ? known : graph_expression(&shape, (Value *[]){vector, graph_small_integer(graph_of(vector), 32, lane)});
}

static Value *fold_lanes(const Value *shape, Value *const *operands) {
  Value scalar = *shape, *parts[3];
  scalar.type = shape->type->element;
  scalar.flags = 0;
  bool is_scalable = shape->type->kind == TYPE_SCALABLE_VECTOR;
  for (uint32_t i = 0; is_scalable && i < shape->operand_count; i++)
    if (!graph_splat_element(operands[i])) return NULL;
  Operands list;
  Value **lanes = operands_begin(&list, graph_of(shape), is_scalable ? 1 : shape->type->count);
  for (uint64_t lane = 0; lane < list.count; lane++) {
    for (uint32_t i = 0; i < shape->operand_count; i++) parts[i] = lane_of(operands[i], lane);
    if (!(lanes[lane] = graph_fold(&scalar, parts))) return operands_end(&list, NULL);
  }
  return operands_end(&list, is_scalable ? graph_splat(shape->type, *lanes) : graph_aggregate(shape->type, lanes));
}

/* Casts */

static bool is_valid_cast(IrOp op, Type *from, Type *to) {
  Type *source = graph_scalar_type(from), *target = graph_scalar_type(to);
  if (op == IR_BITCAST && source->kind != IR_TYPE_POINTER)
    return graph_primitive_bits(from) && graph_primitive_bits(from) == graph_primitive_bits(to);
  if (graph_lanewise_type(target, from) != to) return false;
  IrType stand_ins[2];
  for (int i = 0; i < 2; i++) {
    const Type *type = i ? target : source;
    bool is_plain = type->kind <= IR_TYPE_FP128;
    stand_ins[i] = (IrType){.kind = is_plain     ? type->kind
                                    : type->bits ? IR_TYPE_FP128
                                                 : IR_TYPE_VOID,
                            .bits = type->bits};
  }
  return op == IR_BITCAST ? from == to : from != to && ir_is_valid_cast(op, &stand_ins[0], &stand_ins[1]);
}

static Value *fold_bitcast(Value *value, Type *type) {
  if (graph_is_all_ones(value)) return graph_all_ones(type);
  if (value->kind != KIND_NUMBER || value->type->kind == TYPE_PPC_FP128 || type->kind == TYPE_PPC_FP128) return NULL;
  if (graph_is_vector(type))
    return graph_cast(IR_BITCAST, graph_splat(graph_sequence_type(IR_TYPE_VECTOR, value->type, 1), value), type);
  return graph_is_float(type) != graph_is_float(value->type) ? number_cast(IR_BITCAST, value, type) : NULL;
}

static Value *fold_cast_pair(const Value *shape, const Value *inner) {
  Value *source = graph_operand(inner, 0), direct = *shape;
  if (inner->op == IR_PTRTOINT && shape->op == IR_TRUNC && !inner->flags)
    direct.op = IR_PTRTOINT;
  else if (inner->op != shape->op ||
           (shape->op != IR_TRUNC && shape->op != IR_BITCAST && shape->op != IR_ADDRSPACECAST))
    return NULL;
  return source->type == shape->type ? source : graph_fold(&direct, &source);
}

static Value *fold_cast(const Value *shape, Value *const *operands) {
  Value *value = operands[0];
  Type *type = shape->type;
  IrOp op = shape->op;
  if (value->type == type) return value;
  if (value->kind == KIND_POISON) return graph_poison(type);
  if (value->kind == KIND_UNDEF)
    return op == IR_ZEXT || op == IR_SEXT || op == IR_UITOFP || op == IR_SITOFP ? graph_zero(type) : graph_undef(type);
  if (graph_is_zero(value) && op != IR_ADDRSPACECAST) return graph_zero(type);
  Value *direct = value->kind == KIND_EXPRESSION ? fold_cast_pair(shape, value) : NULL;
  if (direct) return direct;
  if (graph_is_vector(type) && value->type->kind == type->kind && value->type->count == type->count)
    return fold_lanes(shape, operands);
  if (op == IR_BITCAST) return fold_bitcast(value, type);
  return value->kind == KIND_NUMBER && op != IR_INTTOPTR ? number_cast(op, value, type) : NULL;
}

/* Binary operations */

static bool is_identity(IrOp op, Value *value, bool is_right) {
  if (!is_right && !ir_op_has(op, IR_OP_COMMUTES)) return false;
  switch (op) {
  case IR_AND: return graph_is_all_ones(value);
  case IR_MUL:
  case IR_UDIV:
  case IR_SDIV: return is_one(value);
  case IR_FMUL:
  case IR_FDIV: return value == number_of_double(value->type, 1);
  case IR_FADD: return value == number_of_double(value->type, -0.0);
  case IR_UREM:
  case IR_SREM:
  case IR_FREM: return false;
  default: return graph_is_zero(value);
  }
}

static bool is_division(IrOp op) { return ir_op_has(op, IR_TRAPS); }
static bool is_shift(IrOp op) { return op == IR_SHL || op == IR_LSHR || op == IR_ASHR; }

static Value *fold_undef(IrOp op, Value *left, Value *right) {
  Type *type = left->type;
  bool are_both = left == right;
  Value *other = left->kind == KIND_UNDEF ? right : left;
  if (ir_op_has(op, IR_OP_FLOAT_BINARY))
    return are_both || (op == IR_FSUB && left == number_of_double(type, -0.0)) ? right : number_nan(type);
  if (is_division(op) || is_shift(op))
    return right->kind == KIND_UNDEF || graph_is_zero(right) ? graph_poison(type) : graph_zero(type);
  if (op == IR_XOR) return are_both ? graph_zero(type) : graph_undef(type);
  if (are_both || op == IR_ADD || op == IR_SUB) return graph_undef(type);
  if (op == IR_MUL && graph_is_integer(other) && *graph_words(other) & 1) return graph_undef(type);
  return op == IR_OR ? graph_all_ones(type) : graph_zero(type);
}

/* The left operand is an expression. */
static Value *fold_with_integer(IrOp op, Value *left, Value *right) {
  if (((op == IR_AND || op == IR_MUL) && graph_is_zero(right)) || (op == IR_OR && graph_is_all_ones(right)))
    return right;
  if (is_division(op) && graph_is_zero(right)) return graph_poison(left->type);
  if (is_division(op) && is_one(right)) return graph_zero(left->type);
  const Value *global = op == IR_AND && is_expression(left, IR_PTRTOINT) ? graph_operand(left, 0) : NULL;
  if (!global || global->kind != KIND_GLOBAL || global->op != IR_GLOBAL_VARIABLE) return NULL;
  return graph_index(right) < global->global->traits.alignment ? graph_zero(left->type) : NULL;
}

static Value *fold_integer_expression(const Value *shape, Value *left, Value *right) {
  IrOp op = shape->op;
  Value plain = *shape, *folded = graph_is_integer(right) ? fold_with_integer(op, left, right) : NULL;
  plain.flags = 0;
  if (folded) return folded;
  if (left->kind != KIND_EXPRESSION && right->kind == KIND_EXPRESSION && ir_op_has(op, IR_OP_COMMUTES))
    return graph_fold(&plain, (Value *[]){right, left});
  if (graph_is_zero(left) && (is_division(op) || is_shift(op))) return left;
  if (is_expression(left, op) && ir_op_has(op, IR_OP_ASSOCIATES)) {
    Value *tail = graph_binary(op, 0, graph_operand(left, 1), right);
    if (!is_expression(tail, op)) return graph_binary(op, 0, graph_operand(left, 0), tail);
  }
  if (left->type->bits != 1) return NULL;
  if (op == IR_ADD || op == IR_SUB) return graph_binary(IR_XOR, 0, left, right);
  return op == IR_UREM || op == IR_SREM ? graph_zero(left->type) : is_division(op) || is_shift(op) ? left : NULL;
}

static Value *fold_binary(const Value *shape, Value *const *operands) {
  IrOp op = shape->op;
  Value *left = operands[0], *right = operands[1];
  if (graph_is_integer(left) && graph_is_integer(right))
    return is_identity(op, right, true)     ? left
           : op == IR_SREM && is_one(right) ? graph_zero(left->type)
                                            : number_binary(op, left, right);
  if (is_identity(op, left, false)) return right;
  if (is_identity(op, right, true)) return left;
  if (left->kind == KIND_POISON || right->kind == KIND_POISON) return graph_poison(left->type);
  if (graph_is_vector(left->type))
    return is_division(op) && graph_is_zero(right) ? graph_poison(left->type) : fold_lanes(shape, operands);
  if (left->kind == KIND_UNDEF || right->kind == KIND_UNDEF) return fold_undef(op, left, right);
  if (left->type->kind == IR_TYPE_INTEGER) return fold_integer_expression(shape, left, right);
  bool are_numbers = left->kind == KIND_NUMBER && right->kind == KIND_NUMBER && left->type->kind != TYPE_PPC_FP128;
  return are_numbers ? number_binary(op, left, right) : NULL;
}

/* Comparisons */

static bool is_empty(const Type *type) {
  if (type->kind == IR_TYPE_ARRAY) return !type->count || is_empty(type->element);
  for (uint32_t i = 0; type->kind == IR_TYPE_STRUCT && i < type->count; i++)
    if (!is_empty(type->members[i])) return false;
  return type->kind == IR_TYPE_STRUCT;
}

static bool has_own_address(const Value *value) {
  const uint64_t replaceable =
      BIT(IR_LINK_WEAK) | BIT(IR_LINK_LINKONCE) | BIT(IR_LINK_COMMON) | BIT(IR_LINK_EXTERN_WEAK);
  if (value->kind != KIND_GLOBAL || value->op == IR_GLOBAL_ALIAS || is_empty(value->inner)) return false;
  return !(replaceable & BIT(value->global->traits.linkage)) && !value->global->traits.has_unnamed_address;
}

static bool is_never_null(const Value *value) {
  if (is_expression(value, IR_GEP) && value->flags & IR_IN_BOUNDS)
    value = graph_operand(value, 0);
  else if (value->type->address_space || value->op == IR_GLOBAL_ALIAS)
    return false;
  return value->kind == KIND_GLOBAL && value->global->traits.linkage != IR_LINK_EXTERN_WEAK;
}

/* The IrRelations that two scalars may have. */
static unsigned relate(Value *left, Value *right, IrPredicate predicate) {
  bool is_float = ir_is_float_predicate(predicate), is_signed = ir_is_signed_predicate(predicate);
  if (left->kind == KIND_NUMBER && right->kind == KIND_NUMBER) return number_relate(left, right, is_signed);
  if (is_float) return left == right ? IR_EQUAL | IR_UNORDERED_FLOATS : IR_TRUE;
  if (left == right) return IR_EQUAL;
  unsigned relations = IR_LESS | IR_EQUAL | IR_GREATER;
  if (!is_signed) relations &= ~(graph_is_zero(left) ? IR_GREATER : graph_is_zero(right) ? IR_LESS : 0U);
  const Value *other = graph_is_zero(left) ? right : graph_is_zero(right) ? left : NULL;
  bool differ = other ? is_never_null(other) || other->kind == KIND_BLOCK_ADDRESS
                      : has_own_address(left) && has_own_address(right);
  return differ ? relations & ~(unsigned)IR_EQUAL : relations;
}

static Value *fold_comparison(const Value *shape, Value *const *operands) {
  IrPredicate predicate = shape->detail;
  Value *left = operands[0], *right = operands[1];
  bool is_float = shape->op == IR_FCMP;
  unsigned wanted = ir_relations(predicate);
  if (predicate == IR_FALSE || predicate == IR_TRUE) return truth(shape, predicate == IR_TRUE);
  if (left->kind == KIND_POISON || right->kind == KIND_POISON) return graph_poison(shape->type);
  if (left->kind == KIND_UNDEF || right->kind == KIND_UNDEF) {
    if (ir_is_equality(predicate) || (!is_float && left == right)) return graph_undef(shape->type);
    return truth(shape, wanted & (is_float ? IR_UNORDERED_FLOATS : IR_EQUAL));
  }
  if (left->type == shape->type && ir_is_equality(predicate)) {
    Value *difference = graph_binary(IR_XOR, 0, left, right);
    return predicate == IR_NE ? difference : graph_binary(IR_XOR, 0, difference, truth(shape, true));
  }
  if (graph_is_zero(right) && (predicate == IR_UGE || predicate == IR_ULT)) return truth(shape, predicate == IR_UGE);
  if (graph_is_vector(shape->type)) return fold_lanes(shape, operands);
  unsigned possible = relate(left, right, predicate);
  return possible & wanted && possible & ~wanted ? NULL : truth(shape, possible & wanted);
}

static bool is_never_poison(const Value *value) {
  if (!graph_is_vector(value->type))
    return value->kind == KIND_NUMBER || value->kind == KIND_GLOBAL ||
           (value->kind == KIND_ZERO && value->type->kind == IR_TYPE_POINTER);
  for (uint32_t i = 0; i < value->operand_count; i++)
    if (graph_operand(value, i)->kind == KIND_POISON || graph_operand(value, i)->kind == KIND_EXPRESSION) return false;
  return value->kind != KIND_POISON && value->kind != KIND_EXPRESSION;
}

static Value *fold_select(const Value *shape, Value *const *operands) {
  Value *condition = operands[0], *yes = operands[1], *no = operands[2];
  if (graph_is_zero(condition) || graph_is_all_ones(condition)) return graph_is_zero(condition) ? no : yes;
  Value *mixed = condition->kind == KIND_AGGREGATE ? fold_lanes(shape, operands) : NULL;
  if (mixed) return mixed;
  if (condition->kind == KIND_POISON) return graph_poison(yes->type);
  if (condition->kind == KIND_UNDEF) return graph_is_undefined(yes) ? yes : no;
  if (yes == no || yes->kind == KIND_POISON || (yes->kind == KIND_UNDEF && is_never_poison(no))) return no;
  return no->kind == KIND_POISON || (no->kind == KIND_UNDEF && is_never_poison(yes)) ? yes : NULL;
}

/* Vectors and aggregates */

static bool is_out_of_range(const Value *index, const Type *vector) {
  return graph_is_undefined(index) ||
         (graph_is_integer(index) && vector->kind == IR_TYPE_VECTOR && graph_index(index) >= vector->count);
}

static Value *fold_extract_element(const Value *shape, Value *vector, Value *index) {
  if (vector->kind == KIND_UNDEF && !graph_is_undefined(index)) return graph_undef(shape->type);
  if (vector->kind == KIND_POISON || is_out_of_range(index, vector->type)) return graph_poison(shape->type);
  return graph_is_integer(index) ? graph_member(vector, graph_index(index)) : NULL;
}

static Value *with_member(Value *whole, uint64_t index, Value *member) {
  Operands list;
  Value **members = operands_begin(&list, graph_of(whole), whole->type->count);
  for (uint64_t i = 0; i < list.count; i++)
    members[i] = i == index ? member : graph_is_vector(whole->type) ? lane_of(whole, i) : graph_member(whole, i);
  return operands_end(&list, graph_aggregate(whole->type, members));
}

static Value *fold_insert_element(Value *vector, Value *element, Value *index) {
  if (vector->kind == KIND_ZERO && graph_is_zero(element) && !graph_is_undefined(index)) return vector;
  if (is_out_of_range(index, vector->type)) return graph_poison(vector->type);
  return graph_is_integer(index) && vector->type->kind == IR_TYPE_VECTOR
             ? with_member(vector, graph_index(index), element)
             : NULL;
}

static Value *fold_shuffle(const Value *shape, Value *const *operands) {
  const int32_t *mask = shape->bytes;
  uint64_t count = shape->type->count, width = operands[0]->type->count, poisons = 0;
  for (uint64_t i = 0; i < count; i++) poisons += mask[i] < 0;
  if (poisons == count) return graph_poison(shape->type);
  if (shape->type->kind != IR_TYPE_VECTOR) return NULL;
  Operands list;
  Value **lanes = operands_begin(&list, graph_of(shape), count);
  for (uint64_t i = 0; i < count; i++) {
    uint64_t lane = (uint32_t)mask[i];
    lanes[i] = lane < 2 * width ? lane_of(operands[lane / width], lane % width) : graph_undef(shape->type->element);
  }
  return operands_end(&list, graph_aggregate(shape->type, lanes));
}

/* With no `member`, extracts one. */
static Value *follow_path(Value *whole, const uint32_t *indices, uint32_t count, Value *member) {
  if (!count) return !member ? whole : member->type == whole->type ? member : NULL;
  Value *inner = graph_member(whole, *indices);
  inner = inner ? follow_path(inner, indices + 1, count - 1, member) : NULL;
  return inner && member ? with_member(whole, *indices, inner) : inner;
}

static Value *fold_address(const Value *shape, Value *const *operands) {
  Value *base = operands[0];
  if (graph_is_undefined(base)) return (base->kind == KIND_UNDEF ? graph_undef : graph_poison)(shape->type);
  for (uint32_t i = 1; i < shape->operand_count; i++)
    if (shape->size || (!graph_is_zero(operands[i]) && !graph_is_undefined(operands[i]))) return NULL;
  return base->type == shape->type ? base : graph_splat(shape->type, base);
}

/* The whole */

bool graph_can_apply(const Value *shape, Value *const *operands) {
  IrOp op = shape->op;
  Type *type = operands[0]->type, *scalar = graph_scalar_type(type);
  bool is_integer = scalar->kind == IR_TYPE_INTEGER, is_float = graph_is_float(scalar);
  if (ir_is_cast(op)) return (type == shape->type && op == IR_BITCAST) || is_valid_cast(op, type, shape->type);
  if (ir_is_binary(op)) return operands[1]->type == type && (ir_op_has(op, IR_OP_FLOAT_BINARY) ? is_float : is_integer);
  switch (op) {
  case IR_FNEG: return is_float;
  case IR_FCMP: return operands[1]->type == type && is_float && ir_is_float_predicate(shape->detail);
  case IR_ICMP:
    return operands[1]->type == type && (is_integer || scalar->kind == IR_TYPE_POINTER) &&
           ir_is_integer_predicate(shape->detail);
  case IR_SELECT:
    return scalar->bits == 1 && operands[1]->type == operands[2]->type &&
           (type == scalar || type == graph_lanewise_type(scalar, shape->type));
  case IR_EXTRACTELEMENT: return type != scalar;
  case IR_INSERTELEMENT: return type != scalar && operands[1]->type == scalar;
  case IR_SHUFFLEVECTOR: return type != scalar && operands[1]->type == type;
  case IR_GEP: return scalar->kind == IR_TYPE_POINTER;
  default: return op == IR_EXTRACTVALUE || op == IR_INSERTVALUE;
  }
}

Value *graph_reduce(const Value *shape, Value *const *operands) {
  if (!graph_can_apply(shape, operands)) return NULL;
  if (ir_is_cast(shape->op)) return fold_cast(shape, operands);
  if (ir_is_binary(shape->op)) return fold_binary(shape, operands);
  Value *first = operands[0];
  const IrPath *path = shape->bytes;
  switch (shape->op) {
  case IR_FNEG:
    if (graph_is_vector(first->type)) return fold_lanes(shape, operands);
    return first->kind == KIND_NUMBER ? number_negate(first) : graph_is_undefined(first) ? first : NULL;
  case IR_ICMP:
  case IR_FCMP: return fold_comparison(shape, operands);
  case IR_SELECT: return fold_select(shape, operands);
  case IR_EXTRACTELEMENT: return fold_extract_element(shape, first, operands[1]);
  case IR_INSERTELEMENT: return fold_insert_element(first, operands[1], operands[2]);
  case IR_SHUFFLEVECTOR: return fold_shuffle(shape, operands);
  case IR_GEP: return fold_address(shape, operands);
  default: return follow_path(first, path->indices, path->count, shape->op == IR_INSERTVALUE ? operands[1] : NULL);
  }
}

static Value *make_expression(const Value *shape, Value *const *operands) {
  Value expression = *shape;
  expression.kind = KIND_EXPRESSION;
  if (shape->op != IR_GEP) return graph_unique(&expression, operands);

  /* An address's indices are all vectors, or none is, but that of a struct's member never is. */
  Operands list;
  Value **all = operands_begin(&list, graph_of(shape), shape->operand_count);
  const Type *indexed = NULL;
  for (uint32_t i = 0; i < shape->operand_count; i++) {
    Value *index = operands[i];
    bool is_member = indexed && indexed->kind == IR_TYPE_STRUCT, is_vector = graph_is_vector(index->type);
    if (is_member && is_vector && graph_splat_element(index)) index = graph_splat_element(index);
    if (i && !is_member && !is_vector && graph_is_vector(shape->type))
      index = graph_splat(graph_lanewise_type(index->type, shape->type), index);
    all[i] = index;
    indexed = i == 1    ? shape->inner
              : indexed ? graph_member_type(indexed, graph_is_integer(index) ? graph_index(index) : 0)
                        : NULL;
  }
  return operands_end(&list, graph_unique(&expression, all));
}

Value *graph_fold(const Value *shape, Value *const *operands) {
  static const bool is_kept[IR_OP_COUNT] = {
      [IR_ADD] = true,      [IR_SUB] = true,           [IR_XOR] = true,           [IR_TRUNC] = true,
      [IR_PTRTOINT] = true, [IR_INTTOPTR] = true,      [IR_BITCAST] = true,       [IR_ADDRSPACECAST] = true,
      [IR_GEP] = true,      [IR_INSERTELEMENT] = true, [IR_SHUFFLEVECTOR] = true, [IR_EXTRACTELEMENT] = true};
  Value *reduced = graph_reduce(shape, operands);
  return reduced || !is_kept[shape->op] || !graph_can_apply(shape, operands) ? reduced
                                                                             : make_expression(shape, operands);
}

Value *graph_expression(const Value *shape, Value *const *operands) {
  Value *reduced = graph_reduce(shape, operands);
  return reduced ? reduced : make_expression(shape, operands);
}

Value *graph_cast(IrOp op, Value *constant, Type *type) {
  return graph_expression(&(Value){.op = (uint8_t)op, .operand_count = 1, .type = type}, &constant);
}

Value *graph_binary(IrOp op, uint32_t flags, Value *left, Value *right) {
  Value shape = {.op = (uint8_t)op, .flags = flags, .operand_count = 2, .type = left->type};
  return graph_expression(&shape, (Value *[]){left, right});
}
