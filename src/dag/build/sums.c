/* A vectorized sum keeps a total in each lane, and adds those up at the end. So it does not matter which lane a term
 * goes to, and targets have instructions that add neighbouring terms while they are still narrow. */
#include "dag/build/builder.h"

#include "ir/edit.h"

/* ---- Where only the sum matters ---- */

static bool passes_sums_on(const IrInst *inst) {
  return (inst->op == IR_ADD || inst->op == IR_PHI) && inst->type->kind == IR_TYPE_VECTOR;
}

static const bool *find_only_summed(Dag *dag) {
  const IrFunction *function = dag->source;
  bool *is_only_summed = ARENA_ARRAY(dag->arena, bool, function->insts.count);
  IndexVec others = {0};
  for (IrValue value = 0; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    is_only_summed[value] = passes_sums_on(inst);
    if (inst->op != IR_NOP && !is_only_summed[value] && ir_intrinsic_of(inst) != IR_INTRINSIC_REDUCE_ADD)
      VEC_PUSH(dag->arena, &others, value);
  }
  while (others.count) {
    const IrInst *user = ir_inst(function, VEC_POP(&others));
    for (const IrValue *operand = user->operands; operand < user->operands + user->operand_count; operand++) {
      if (is_only_summed[*operand]) VEC_PUSH(dag->arena, &others, *operand);
      is_only_summed[*operand] = false;
    }
  }
  return is_only_summed;
}

/* ---- Terms ---- */

/* SUM_DISTANCES or SUM_PRODUCTS of two values. The second may be 0, for what leaves the first as it is. */
typedef struct Term {
  DagOp op;
  IrValue operands[2];
} Term;

static unsigned lane_bits(const Dag *dag, IrValue vector) { return ir_type_of(dag->source, vector)->element->bits; }

/* What a value is an extension of, if that has at most so many bits; or 0. */
static IrValue extended(const Dag *dag, IrValue value, IrOp extension, unsigned bits) {
  for (unsigned steps = 0; steps < 3 && ir_inst(dag->source, value)->op == extension; steps++)
    if (lane_bits(dag, value = ir_inst(dag->source, value)->operands[0]) <= bits) return value;
  return 0;
}

static bool is_difference_of_bytes(const Dag *dag, IrValue value) {
  const IrInst *inst = ir_inst(dag->source, value);
  return inst->op == IR_SUB && lane_bits(dag, value) >= 16 && extended(dag, inst->operands[0], IR_ZEXT, 8) &&
         extended(dag, inst->operands[1], IR_ZEXT, 8);
}

static bool fits_short(const Dag *dag, IrValue value) {
  return extended(dag, value, IR_SEXT, 16) || extended(dag, value, IR_ZEXT, 8) || is_difference_of_bytes(dag, value);
}

/* A mask is as wide as what was compared. */
static bool is_in_bytes(Dag *dag, IrValue value) {
  return type_lane(dag_type(dag, dag_value(dag, value).parts[0])) == TYPE_I8;
}

static Term match_term(Dag *dag, IrValue value) {
  IrValue bytes = extended(dag, value, IR_ZEXT, 8);
  if (bytes) return (Term){is_in_bytes(dag, bytes) ? DAG_SUM_DISTANCES : DAG_UNDEF, {value, 0}};
  const IrInst *inst = ir_inst(dag->source, value), *inner = inst;
  if (inst->op == IR_ZEXT || inst->op == IR_SEXT) inner = ir_inst(dag->source, inst->operands[0]);
  if (ir_intrinsic_of(inner) == IR_INTRINSIC_ABS && is_difference_of_bytes(dag, ir_arguments(inner)[0])) {
    const IrValue *sides = ir_inst(dag->source, ir_arguments(inner)[0])->operands;
    return (Term){DAG_SUM_DISTANCES, {sides[0], sides[1]}};
  }
  if (lane_bits(dag, value) != 32) return (Term){0};
  bool is_product = inner->op == IR_MUL;
  for (unsigned i = 0; is_product && i < 2; i++)
    is_product = inner == inst ? fits_short(dag, inner->operands[i])
                               : inner->type->element->bits == 16 && extended(dag, inner->operands[i], inst->op, 8);
  if (is_product) return (Term){DAG_SUM_PRODUCTS, {inner->operands[0], inner->operands[1]}};
  return (Term){inst->op == IR_SEXT && fits_short(dag, value) && lane_bits(dag, inst->operands[0]) > 1
                    ? DAG_SUM_PRODUCTS
                    : DAG_UNDEF,
                {value, 0}};
}

/* One that fits in the lanes of that type, made from what it was extended from. */
static Value in_narrow_lanes(Dag *dag, IrValue value, const IrType *type) {
  const IrInst *inst = ir_inst(dag->source, value);
  if (inst->op == IR_SUB) {
    Value minuend = in_narrow_lanes(dag, inst->operands[0], type);
    return value_binary(dag, DAG_SUB, minuend, in_narrow_lanes(dag, inst->operands[1], type));
  }
  IrValue source = extended(dag, value, inst->op, inst->op == IR_SEXT ? 16 : 8);
  return value_resize(dag, dag_value(dag, source), type, inst->op == IR_SEXT ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND);
}

static Value without_spare_lanes(Dag *dag, Value vector) {
  uint64_t size = vector.type->count * vector.type->element->size;
  if (size >= SHORT_VECTOR_BYTES) return vector;
  uint8_t mask[LONG_VECTOR_BYTES] = {0};
  memset(mask, UINT8_MAX, size);
  DagValue used = dag_wide_constant(dag, dag_type(dag, vector.parts[0]), mask);
  return value_single(dag, vector.type, dag_binary(dag, DAG_AND, vector.parts[0], used));
}

static Value term_side(Dag *dag, Term term, unsigned side, const IrType *narrow) {
  return term.operands[side] ? in_narrow_lanes(dag, term.operands[side], narrow)
                             : value_integer(dag, narrow, term.op == DAG_SUM_PRODUCTS);
}

static Value build_term(Dag *dag, Term term, const IrType *type) {
  bool multiplies = term.op == DAG_SUM_PRODUCTS;
  const IrType *narrow = value_with_element(dag, type, value_integer_type(dag, multiplies ? 16 : 8));
  Value sides[2], sums = value_integer(dag, type, 0);
  for (unsigned i = 0; i < 2; i++) {
    sides[i] = term_side(dag, term, i, narrow);
    if (i || !multiplies) sides[i] = without_spare_lanes(dag, sides[i]);
  }
  sums.parts = arena_copy(dag->arena, sums.parts, sums.count * sizeof *sums.parts);
  MachineType whole = dag_type(dag, sums.parts[0]),
              own = type_with_lane(dag_type(dag, sides->parts[0]), type_lane(whole));
  for (uint32_t i = 0; i < sides->count; i++) {
    DagValue part =
        dag_make(dag, (DagNode){.op = term.op, .type = own, .a = sides[0].parts[i], .b = sides[1].parts[i]});
    if (type_is_long(whole) && !type_is_long(own)) part = dag_join_vectors(dag, part, dag_constant(dag, own, 0));
    sums.parts[i] = part;
  }
  return sums;
}

/* A true lane is -1 already, so counting those that pass a test is subtracting. */
static Value plain_summand(Dag *dag, IrValue user, IrValue operand) {
  const IrInst *inst = ir_inst(dag->source, operand);
  if (!user || inst->op != IR_ZEXT || inst->type->kind != IR_TYPE_VECTOR || lane_bits(dag, inst->operands[0]) > 1 ||
      !value_is_packed(dag, inst->type) || dag->builder->use_counts[operand] > 1 ||
      inst->block != ir_inst(dag->source, user)->block)
    return dag_value(dag, operand);
  Value mask = value_resize(dag, dag_value(dag, inst->operands[0]), inst->type, DAG_SIGN_EXTEND);
  return value_binary(dag, DAG_SUB, value_integer(dag, inst->type, 0), mask);
}

static Term find_term(Dag *dag, IrValue operand) {
  const IrType *type = ir_type_of(dag->source, operand);
  bool is_suitable = dag->optimizes && type->kind == IR_TYPE_VECTOR && value_is_packed(dag, type) &&
                     type->element->bits >= 32 && is_power_of_two(type->count) && type->bits >= 8 * SHORT_VECTOR_BYTES;
  return is_suitable && dag->builder->use_counts[operand] == 1 ? match_term(dag, operand) : (Term){0};
}

Value dag_summand(Dag *dag, IrValue user, IrValue operand) {
  DagBuilder *builder = dag->builder;
  const IrType *type = ir_type_of(dag->source, operand);
  Term term = find_term(dag, operand);
  if (!term.op || dag_action(dag, term.op, value_shape(dag, type).type) != DAG_CUSTOM)
    return plain_summand(dag, user, operand);
  /* One instruction loads and extends as much as fills a long register. */
  if (user && !term.operands[1] && type->bits == 8 * LONG_VECTOR_BYTES && value_shape(dag, type).count == 1)
    return plain_summand(dag, user, operand);
  if (user && !builder->is_only_summed) builder->is_only_summed = find_only_summed(dag);
  return !user || builder->is_only_summed[user] ? build_term(dag, term, type) : plain_summand(dag, user, operand);
}

/* ---- Sums of a row. What is left of a vector loop that made a trip or two is better added up as scalars. ---- */

/* Whether a vector is zero but for a scalar that is put in its first lane. */
static bool has_one_lane(Dag *dag, const IrInst *inst) {
  uint64_t lane;
  const IrConstant *rest = inst->op == IR_INSERTELEMENT ? ir_as_constant(dag->source, inst->operands[0]) : NULL;
  if (!rest || rest->kind == IR_CONSTANT_EXPRESSION || !ir_match_bits(dag->source, inst->operands[2], &lane) || lane)
    return false;
  for (uint64_t i = 1; i < inst->type->count; i++)
    if (!ir_constant_is_zero(ir_constant_member(dag->arena, rest, i))) return false;
  return true;
}

static bool comes_apart(Dag *dag, IrValue vector, unsigned levels) {
  const IrInst *inst = ir_inst(dag->source, vector);
  if (inst->op == IR_CONSTANT) return ir_constant_is_zero(inst->constant);
  if (inst->op != IR_ADD) return has_one_lane(dag, inst) || find_term(dag, vector).op == DAG_SUM_DISTANCES;
  return levels && dag->builder->use_counts[vector] == 1 && comes_apart(dag, inst->operands[0], levels - 1) &&
         comes_apart(dag, inst->operands[1], levels - 1);
}

static Value sum_apart(Dag *dag, IrValue vector) {
  const IrInst *inst = ir_inst(dag->source, vector);
  if (inst->op == IR_CONSTANT) return value_integer(dag, inst->type->element, 0);
  if (inst->op == IR_INSERTELEMENT) return dag_value(dag, inst->operands[1]);
  if (inst->op == IR_ADD) {
    Value left = sum_apart(dag, inst->operands[0]);
    return value_binary(dag, DAG_ADD, left, sum_apart(dag, inst->operands[1]));
  }
  /* Eight bytes make the first lane, whatever the rest of their registers hold. */
  Term term = find_term(dag, vector);
  const IrType *bytes = value_with_element(dag, inst->type, value_integer_type(dag, 8));
  DagValue a = term_side(dag, term, 0, bytes).parts[0], b = term_side(dag, term, 1, bytes).parts[0];
  DagValue sums = dag_make(dag, (DagNode){.op = term.op, .type = TYPE_V2I64, .a = a, .b = b});
  Value total = value_of_node(dag, dag_extract_lane(dag, dag_bitcast(dag, TYPE_V4I32, sums), 0));
  return value_resize(dag, total, inst->type->element, DAG_ZERO_EXTEND);
}

Value dag_sum_lanes(Dag *dag, IrValue vector) {
  enum { MOST_LEVELS = 4 };
  bool is_row = dag->optimizes && ir_type_of(dag->source, vector)->count == 8 &&
                dag_action(dag, DAG_SUM_DISTANCES, TYPE_V2I64) == DAG_CUSTOM && comes_apart(dag, vector, MOST_LEVELS);
  return is_row ? sum_apart(dag, vector) : value_reduce(dag, DAG_ADD, dag_summand(dag, 0, vector));
}
