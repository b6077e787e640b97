/* Scalar integers that are no machine type: odd ones, which leave part of a register unspecified, and wide ones,
 * which take several words. Here are the operations that need to know that; formula.c builds the rest on them. */
#include "dag/legalize/legalize.h"

#include <stdio.h>

/* Past this many words, a product is made by a loop and not word by word, which takes their square. */
enum { LONG_MULTIPLICATION_LIMIT = 16 };

static MachineType part_type(const Dag *dag, Value value) { return dag_type(dag, value.parts[0]); }
static unsigned part_bits(const Dag *dag, Value value) { return type_bits(part_type(dag, value)); }
static DagValue top(Value value) { return value.parts[value.count - 1]; }

/* Extends the low `bits` of a part over the rest of it. */
static DagValue extend_within(Dag *dag, DagValue part, unsigned bits, DagOp extension) {
  unsigned spare = type_bits(dag_type(dag, part)) - bits;
  if (!spare || extension == DAG_ANY_EXTEND) return part;
  if (extension == DAG_ZERO_EXTEND) return dag_binary_constant(dag, DAG_AND, part, (int64_t)low_bits(bits));
  return dag_binary_constant(dag, DAG_ASHR, dag_binary_constant(dag, DAG_SHL, part, spare), spare);
}

Value value_resize_integer(Dag *dag, Value integer, const IrType *type, DagOp extension) {
  Shape shape = value_shape(dag, type);
  Value result = value_new(dag, type, shape.count);
  uint32_t kept = MIN(integer.count, shape.count);
  for (uint32_t i = 0; i < kept; i++) result.parts[i] = integer.parts[i];
  DagValue *last = &result.parts[kept - 1];
  if (type->bits <= integer.type->bits) {
    *last = dag_resize(dag, *last, shape.type, DAG_ANY_EXTEND);
    if (type->bits == 1) *last = dag_binary_constant(dag, DAG_AND, *last, 1);
    return result;
  }

  unsigned bits = integer.type->bits - (kept - 1) * part_bits(dag, integer);
  if (ir_is_truth(integer.type) && extension != DAG_ANY_EXTEND) {
    *last = dag_resize(dag, *last, shape.type, DAG_ZERO_EXTEND);
    if (extension == DAG_SIGN_EXTEND) *last = dag_binary_constant(dag, DAG_MUL, *last, -1);
  } else if (bits == part_bits(dag, integer) ||
             (extension == DAG_ZERO_EXTEND && !(dag_possible_bits(dag, *last) >> bits))) {
    *last = dag_resize(dag, *last, shape.type, extension);
  } else {
    *last = extend_within(dag, dag_resize(dag, *last, shape.type, DAG_ANY_EXTEND), bits, extension);
  }
  if (kept == shape.count) return result;
  DagValue filler = extension == DAG_SIGN_EXTEND ? dag_binary_constant(dag, DAG_ASHR, *last, type_bits(shape.type) - 1)
                                                 : dag_constant(dag, shape.type, 0);
  for (uint32_t i = kept; i < shape.count; i++) result.parts[i] = filler;
  return result;
}

/* Extends a value to fill its parts. */
static Value fill_parts(Dag *dag, Value value, DagOp extension) {
  return value_resize_integer(dag, value, value_integer_type(dag, value.count * part_bits(dag, value)), extension);
}

static DagValue funnel(Dag *dag, DagOp op, DagValue high, DagValue low, DagValue count) {
  return dag_make(dag, (DagNode){.op = op, .type = dag_type(dag, high), .operands = {high, low, count}});
}

Value value_extract_bits(Dag *dag, Value integer, uint32_t offset, const IrType *type) {
  unsigned word = part_bits(dag, integer), shift = offset % word;
  uint32_t count = (type->bits + word - 1) / word;
  const DagValue *source = integer.parts + offset / word;
  Value words = value_new(dag, value_integer_type(dag, count * word), count);
  DagValue amount = dag_constant(dag, part_type(dag, integer), shift);
  for (uint32_t i = 0; i < count; i++) {
    bool straddles = shift + MIN(word, type->bits - i * word) > word;
    words.parts[i] = straddles ? funnel(dag, DAG_FSHR, source[i + 1], source[i], amount)
                               : dag_binary(dag, DAG_LSHR, source[i], amount);
  }
  return value_resize_integer(dag, words, type, DAG_ANY_EXTEND);
}

Value value_concatenate(Dag *dag, const IrType *type, const Value *integers, uint32_t count) {
  Value result = value_integer(dag, type, 0);
  unsigned word = part_bits(dag, result);
  for (uint32_t i = 0, offset = 0; i < count; offset += integers[i++].type->bits) {
    const IrType *whole_words = value_integer_type(dag, (uint32_t)align_up(integers[i].type->bits, word));
    Value piece = value_resize_integer(dag, integers[i], whole_words, DAG_ZERO_EXTEND);
    unsigned shift = offset % word;
    for (uint32_t j = 0, at = offset / word; j < piece.count && at < result.count; j++, at++) {
      result.parts[at] =
          dag_binary(dag, DAG_OR, result.parts[at], dag_binary_constant(dag, DAG_SHL, piece.parts[j], shift));
      if (shift && at + 1 < result.count)
        result.parts[at + 1] = dag_binary_constant(dag, DAG_LSHR, piece.parts[j], word - shift);
    }
  }
  return ir_is_truth(type) ? integers[0] : result;
}

/* ---- Wide integers. Where the bits past their width matter, they have been filled. ---- */

static DagNode pair_node(Dag *dag, DagOp op, Value a, Value b) {
  uint32_t start = dag_list(dag, (DagValue[]){a.parts[0], a.parts[1], b.parts[0], b.parts[1]}, 4);
  return (DagNode){.op = op, .type = part_type(dag, a), .flags = DAG_LISTED, .a = start, .b = 4};
}

static bool is_zero(const Dag *dag, DagValue part) {
  int64_t constant;
  return dag_match_constant(dag, part, &constant) && !constant;
}

static bool never_carries(const Dag *dag, DagOp op, DagValue a, DagValue b) {
  return op == DAG_ADD &&
         dag_possible_bits(dag, a) <= low_bits(type_bits(dag_type(dag, a))) - dag_possible_bits(dag, b);
}

/* Adds or subtracts a word. `carry` gets a truth value. */
static DagValue add_word(Dag *dag, DagOp op, DagValue a, DagValue b, DagValue *carry) {
  *carry = dag_constant(dag, TYPE_I8, 0);
  if (is_zero(dag, b) || never_carries(dag, op, a, b)) return dag_binary(dag, op, a, b);
  DagValue results[2];
  DagOp checked = op == DAG_ADD ? DAG_UADD_OVERFLOW : DAG_USUB_OVERFLOW;
  dag_make_results(dag, (DagNode){.op = checked, .type = dag_type(dag, a), .a = a, .b = b}, results);
  *carry = results[1];
  return results[0];
}

/* Returns false if the target cannot pass the carry along that many words. */
static bool add_in_chain(Dag *dag, DagOp op, Value a, Value b, Value sum) {
  enum { LONGEST_CHAIN = 8 };
  DagNode node = {.op = op == DAG_ADD ? DAG_ADD_WORDS : DAG_SUB_WORDS, .type = part_type(dag, a), .flags = DAG_LISTED};
  if (a.count < 3 || a.count > LONGEST_CHAIN || dag_action(dag, node.op, node.type) != DAG_LEGAL) return false;
  MachineType types[LONGEST_CHAIN];
  for (uint32_t i = 0; i < a.count; i++) types[i] = node.type;
  node.a = dag_list(dag, a.parts, a.count);
  dag_list(dag, b.parts, b.count);
  node.b = 2 * a.count;
  DagValue first = dag_append(dag, node, types, a.count - 1);
  for (uint32_t i = 0; i < a.count; i++) sum.parts[i] = first + i;
  return true;
}

static Value add(Dag *dag, DagOp op, Value a, Value b) {
  Value sum = value_new(dag, a.type, a.count);
  bool is_known = dag_op(dag, a.parts[0]) == DAG_CONSTANT && dag_op(dag, b.parts[0]) == DAG_CONSTANT;
  if (!is_known && !is_zero(dag, b.parts[0]) && add_in_chain(dag, op, a, b, sum)) return sum;
  if (a.count == 2 && !is_zero(dag, b.parts[0]) && !never_carries(dag, op, a.parts[0], b.parts[0])) {
    dag_make_results(dag, pair_node(dag, op == DAG_ADD ? DAG_ADD_PAIR : DAG_SUB_PAIR, a, b), sum.parts);
    return sum;
  }
  DagValue carries[2] = {dag_constant(dag, TYPE_I8, 0)};
  for (uint32_t i = 0; i < a.count; i++) {
    DagValue carried = dag_resize(dag, carries[0], part_type(dag, a), DAG_ZERO_EXTEND);
    sum.parts[i] = add_word(dag, op, add_word(dag, op, a.parts[i], b.parts[i], &carries[0]), carried, &carries[1]);
    carries[0] = dag_binary(dag, DAG_OR, carries[0], carries[1]);
  }
  return sum;
}

static bool is_sign_extended_word(const Dag *dag, Value value) {
  DagValue source;
  int64_t low, high;
  if (dag_match_constant(dag, value.parts[0], &low) && dag_match_constant(dag, value.parts[1], &high))
    return high == low >> 63;
  if (!dag_match_with_constant(dag, value.parts[1], DAG_ASHR, &source, &high) || high != part_bits(dag, value) - 1)
    return false;
  const DagNode *word = dag_node(dag, value.parts[0]);
  return source == value.parts[0] || (word->op == DAG_ASHR && word->a == source);
}

static Value multiply_pair(Dag *dag, Value a, Value b) {
  Value product = value_new(dag, a.type, 2);
  bool is_signed = is_sign_extended_word(dag, a) && is_sign_extended_word(dag, b);
  DagNode low = {
      .op = is_signed ? DAG_SMUL_WIDE : DAG_UMUL_WIDE, .type = part_type(dag, a), .a = a.parts[0], .b = b.parts[0]};
  dag_make_results(dag, low, product.parts);
  for (unsigned i = 0; i < 2 && !is_signed; i++)
    product.parts[1] = dag_binary(dag, DAG_ADD, product.parts[1], dag_binary(dag, DAG_MUL, a.parts[i], b.parts[!i]));
  return product;
}

static void add_to_halves(Dag *dag, DagValue halves[2], DagValue word) {
  if (is_zero(dag, word)) return;
  if (is_zero(dag, halves[0]) && is_zero(dag, halves[1])) {
    halves[0] = word;
    return;
  }
  DagValue term[2] = {word, dag_constant(dag, dag_type(dag, word), 0)};
  const IrType *type = value_integer_type(dag, 2 * type_bits(dag_type(dag, word)));
  memcpy(halves, add(dag, DAG_ADD, (Value){type, halves, 2}, (Value){type, term, 2}).parts, sizeof term);
}

static Value multiply_by_words(Dag *dag, Value a, Value b) {
  Value product = value_integer(dag, a.type, 0);
  for (uint32_t i = 0; i < a.count; i++) {
    DagValue carry = dag_constant(dag, part_type(dag, a), 0);
    for (uint32_t j = 0; i + j < a.count && !is_zero(dag, a.parts[i]); j++) {
      DagValue halves[2] = {b.parts[j], b.parts[j]};
      if (!is_zero(dag, b.parts[j]))
        dag_make_results(
            dag, (DagNode){.op = DAG_UMUL_WIDE, .type = part_type(dag, a), .a = a.parts[i], .b = b.parts[j]}, halves);
      add_to_halves(dag, halves, carry);
      add_to_halves(dag, halves, product.parts[i + j]);
      product.parts[i + j] = halves[0];
      carry = halves[1];
    }
  }
  return product;
}

/* A loop that runs once for each bit of a type, and carries two values of it. */
typedef struct BitLoop {
  DagBlockId body;
  Value initial[3], current[3]; /* The last counts down. */
} BitLoop;

static BitLoop begin_bit_loop(Dag *dag, Value first, Value second) {
  BitLoop loop = {.body = dag_add_block(dag), .initial = {first, second}};
  loop.initial[2] = value_integer(dag, value_integer_type(dag, 32), first.type->bits);
  dag_jump(dag, loop.body);
  dag_begin_block(dag, loop.body);
  for (unsigned i = 0; i < 3; i++) loop.current[i] = value_phi(dag, loop.initial[i]);
  return loop;
}

static void end_bit_loop(Dag *dag, const BitLoop *loop, Value first, Value second) {
  Value next[3] = {first, second, value_binary_constant(dag, DAG_ADD, loop->current[2], -1)};
  DagBlockId after = dag_add_block(dag);
  dag_branch(dag, dag_compare_constant(dag, IR_NE, next[2].parts[0], 0), loop->body, after, NULL);
  for (unsigned i = 0; i < 3; i++) value_fill_phi(dag, loop->current[i], loop->initial[i], next[i]);
  dag_begin_block(dag, after);
}

static Value multiply_by_bits(Dag *dag, Value a, Value b) {
  Value zero = value_integer(dag, a.type, 0);
  BitLoop loop = begin_bit_loop(dag, zero, a);
  Value term = value_select(dag, value_compare(dag, IR_SLT, loop.current[1], zero), b, zero);
  Value product = value_binary(dag, DAG_ADD, value_binary_constant(dag, DAG_SHL, loop.current[0], 1), term);
  end_bit_loop(dag, &loop, product, value_binary_constant(dag, DAG_SHL, loop.current[1], 1));
  return product;
}

/* The dividend's bits leave its top as the quotient's enter its bottom. */
static void divide_by_bits(Dag *dag, Value dividend, Value divisor, Value results[2]) {
  Value one = value_integer(dag, dividend.type, 1);
  BitLoop loop = begin_bit_loop(dag, dividend, value_integer(dag, dividend.type, 0));
  Value overflows = value_compare_constant(dag, IR_SLT, loop.current[1], 0);
  Value remainder = value_ternary(dag, DAG_FSHL, loop.current[1], loop.current[0], one);
  Value fits = value_binary(dag, DAG_OR, overflows, value_compare(dag, IR_UGE, remainder, divisor));
  results[1] = value_select(dag, fits, value_binary(dag, DAG_SUB, remainder, divisor), remainder);
  Value shifted = value_binary(dag, DAG_SHL, loop.current[0], one);
  results[0] = value_binary(dag, DAG_OR, shifted, value_resize_integer(dag, fits, dividend.type, DAG_ZERO_EXTEND));
  end_bit_loop(dag, &loop, results[0], results[1]);
}

/* Negates a value if `sign` is all ones. */
static Value apply_sign(Dag *dag, Value value, Value sign) {
  return value_binary(dag, DAG_SUB, value_binary(dag, DAG_XOR, value, sign), sign);
}

Value value_divide_in_library(Dag *dag, DagOp op, Value a, Value b) {
  static const char *const stems[] = {[DAG_UDIV] = "udiv", [DAG_SDIV] = "div", [DAG_UREM] = "umod", [DAG_SREM] = "mod"};
  char name[16];
  snprintf(name, sizeof name, "__%s%ci3", stems[op], a.type->bits == 32 ? 's' : a.type->bits == 64 ? 'd' : 't');
  return value_call(dag, name, (Value[]){a, b}, 2, a.type);
}

/* The exponent of a constant that is a positive power of two, or -1. */
static int64_t exponent_of(const Dag *dag, Value value) {
  int64_t exponent = -1, part;
  for (uint32_t i = 0; i < value.count; i++) {
    if (!dag_match_constant(dag, value.parts[i], &part)) return -1;
    uint64_t word = (uint64_t)part & low_bits(part_bits(dag, value));
    if (word && (exponent >= 0 || !is_power_of_two(word))) return -1;
    if (word) exponent = (int64_t)i * part_bits(dag, value) + lowest_bit(word);
  }
  return exponent == value.type->bits - 1 ? -1 : exponent;
}

static bool fits_word(const Dag *dag, Value value) {
  for (uint32_t i = 1; i < value.count; i++)
    if (!is_zero(dag, value.parts[i])) return false;
  return true;
}

static Value divide(Dag *dag, DagOp op, Value a, Value b) {
  bool is_signed = op == DAG_SDIV || op == DAG_SREM, wants_remainder = op == DAG_UREM || op == DAG_SREM;
  uint32_t bits = a.type->bits;
  int64_t exponent = exponent_of(dag, b);
  if (exponent >= 0) {
    Value biased = a, low = value_bit_range(dag, a.type, 0, (uint32_t)exponent);
    if (is_signed)
      biased = value_binary(dag, DAG_ADD, a,
                            value_binary(dag, DAG_AND, value_binary_constant(dag, DAG_ASHR, a, bits - 1), low));
    if (!wants_remainder) return value_binary_constant(dag, is_signed ? DAG_ASHR : DAG_LSHR, biased, exponent);
    if (!is_signed) return value_binary(dag, DAG_AND, a, low);
    return value_binary(dag, DAG_SUB, a,
                        value_binary(dag, DAG_AND, biased, value_bit_range(dag, a.type, (uint32_t)exponent, bits)));
  }
  if (fits_word(dag, a) && fits_word(dag, b)) {
    DagValue word = dag_binary(dag, wants_remainder ? DAG_UREM : DAG_UDIV, a.parts[0], b.parts[0]);
    return value_resize_integer(dag, value_of_node(dag, word), a.type, DAG_ZERO_EXTEND);
  }
  if (a.count == 2) return value_divide_in_library(dag, op, a, b);
  Value results[2];
  if (!is_signed) {
    divide_by_bits(dag, a, b, results);
    return results[wants_remainder];
  }
  Value a_sign = value_binary_constant(dag, DAG_ASHR, a, bits - 1),
        b_sign = value_binary_constant(dag, DAG_ASHR, b, bits - 1);
  a = apply_sign(dag, a, a_sign);
  divide_by_bits(dag, a, apply_sign(dag, b, b_sign), results);
  return apply_sign(dag, results[wants_remainder],
                    wants_remainder ? a_sign : value_binary(dag, DAG_XOR, a_sign, b_sign));
}

/* What a word becomes when a value is moved by whole words. */
static DagValue moved_word(Value value, bool is_left, uint32_t index, uint64_t words, DagValue filler) {
  uint64_t source = is_left ? index - words : index + words;
  return source < value.count ? value.parts[source] : filler;
}

static Value shift(Dag *dag, DagOp op, Value value, DagValue count) {
  MachineType type = part_type(dag, value);
  unsigned word = type_bits(type);
  bool is_left = op == DAG_SHL;
  Value result = value_new(dag, value.type, value.count);
  int64_t constant;
  DagNode pair = {.op = dag_pair_shift(op), .type = type, .operands = {value.parts[0], value.parts[1], count}};
  if (value.count == 2 && !dag_match_constant(dag, count, &constant) && dag_try(dag, pair, result.parts)) return result;

  /* First within words, and then by whole words, one bit of the count at a time. */
  DagValue filler =
      op == DAG_ASHR ? dag_binary_constant(dag, DAG_ASHR, top(value), word - 1) : dag_constant(dag, type, 0);
  DagValue within = dag_binary_constant(dag, DAG_AND, count, word - 1);
  for (uint32_t i = 0; i < value.count; i++) {
    if (i == (is_left ? 0 : value.count - 1))
      result.parts[i] = dag_binary(dag, op, value.parts[i], within);
    else
      result.parts[i] =
          funnel(dag, is_left ? DAG_FSHL : DAG_FSHR, value.parts[i + !is_left], value.parts[i - is_left], count);
  }
  for (uint32_t words = 1; words < value.count; words *= 2) {
    DagValue moves =
        dag_compare_constant(dag, IR_NE, dag_binary_constant(dag, DAG_AND, count, (int64_t)words * word), 0);
    Value before = result;
    result = value_new(dag, value.type, value.count);
    for (uint32_t i = 0; i < value.count; i++)
      result.parts[i] = dag_select(dag, moves, moved_word(before, is_left, i, words, filler), before.parts[i]);
  }
  return result;
}

static DagValue compare(Dag *dag, IrPredicate predicate, Value a, Value b) {
  if (ir_is_equality(predicate)) {
    DagValue differences = dag_constant(dag, part_type(dag, a), 0);
    for (uint32_t i = 0; i < a.count; i++)
      differences = dag_binary(dag, DAG_OR, differences, dag_binary(dag, DAG_XOR, a.parts[i], b.parts[i]));
    return dag_compare_constant(dag, predicate, differences, 0);
  }
  IrPredicate unsigned_predicate = ir_with_sign(predicate, false);
  bool ties_at_zero = ir_asks_only_if_less(predicate), only_top_counts = true;
  int64_t constant;
  for (uint32_t i = 0; i + 1 < a.count; i++)
    only_top_counts &= dag_match_constant(dag, b.parts[i], &constant) && constant == (ties_at_zero ? 0 : -1);
  if (only_top_counts) return dag_compare(dag, predicate, top(a), top(b));

  DagValue result;
  if (a.count == 2 && top(a) != top(b)) {
    DagNode pair = pair_node(dag, DAG_COMPARE_PAIR, a, b);
    pair.type = TYPE_I8;
    pair.detail = predicate;
    if (dag_try(dag, pair, &result)) return result;
  }
  result = dag_compare(dag, unsigned_predicate, a.parts[0], b.parts[0]);
  for (uint32_t i = 1; i < a.count; i++) {
    DagValue decided = dag_compare(dag, i + 1 == a.count ? predicate : unsigned_predicate, a.parts[i], b.parts[i]);
    result = dag_select(dag, dag_compare(dag, IR_EQ, a.parts[i], b.parts[i]), result, decided);
  }
  return result;
}

static Value count_in_words(Dag *dag, DagOp op, Value value) {
  MachineType type = part_type(dag, value);
  DagValue total = dag_constant(dag, type, op == DAG_CTPOP ? 0 : value.type->bits);
  for (uint32_t i = 0; i < value.count; i++) {
    /* Of the words that are not zero, the last to be seen decides. */
    uint32_t before = value.count - 1 - i;
    DagValue word = value.parts[op == DAG_CTTZ ? before : i];
    DagValue count = dag_make(dag, (DagNode){.op = op, .type = type, .detail = op != DAG_CTPOP, .a = word});
    if (op == DAG_CTPOP) {
      total = dag_binary(dag, DAG_ADD, total, count);
      continue;
    }
    count = dag_binary_constant(dag, DAG_ADD, count, (int64_t)before * type_bits(type));
    total = dag_select(dag, dag_compare_constant(dag, IR_NE, word, 0), count, total);
  }
  return value_resize_integer(dag, value_of_node(dag, total), value.type, DAG_ZERO_EXTEND);
}

/* Returns false for what formula.c builds from the rest. */
static bool operate_on_words(Dag *dag, const Operation *operation, Value *result) {
  DagOp op = operation->op;
  Value a = operation->operands[0], b = operation->operands[1];
  switch (op) {
  case DAG_ADD:
  case DAG_SUB: *result = add(dag, op, a, b); return true;
  case DAG_MUL:
    *result = (a.count == 2                           ? multiply_pair
               : a.count <= LONG_MULTIPLICATION_LIMIT ? multiply_by_words
                                                      : multiply_by_bits)(dag, a, b);
    return true;
  case DAG_AND:
  case DAG_OR:
  case DAG_XOR:
    *result = value_new(dag, a.type, a.count);
    for (uint32_t i = 0; i < a.count; i++) result->parts[i] = dag_binary(dag, op, a.parts[i], b.parts[i]);
    return true;
  case DAG_SHL:
  case DAG_LSHR:
  case DAG_ASHR: *result = shift(dag, op, a, b.parts[0]); return true;
  case DAG_UDIV:
  case DAG_SDIV:
  case DAG_UREM:
  case DAG_SREM: *result = divide(dag, op, a, b); return true;
  case DAG_COMPARE:
    *result = value_single(dag, value_integer_type(dag, 1), compare(dag, operation->detail, a, b));
    return true;
  case DAG_CTPOP:
  case DAG_CTLZ:
  case DAG_CTTZ: *result = count_in_words(dag, op, a); return true;
  case DAG_BSWAP:
  case DAG_BITREVERSE:
    *result = value_new(dag, a.type, a.count);
    for (uint32_t i = 0; i < a.count; i++)
      result->parts[i] = dag_unary(dag, op, part_type(dag, a), a.parts[a.count - 1 - i]);
    return true;
  default: return false;
  }
}

void value_operate_on_integers(Dag *dag, const Operation *operation, Value results[2]) {
  Value first = operation->operands[0];
  if (first.type->bits == first.count * part_bits(dag, first)) {
    if (!operate_on_words(dag, operation, results)) value_expand(dag, operation, results);
    return;
  }
  DagOp op = operation->op, extension = dag_promotion(op, operation->detail);
  if (extension == DAG_UNDEF) {
    value_expand(dag, operation, results);
    return;
  }
  Operation filled = *operation;
  bool is_shift = dag_op_has(op, DAG_OP_SHIFT);
  for (unsigned i = 0; i < filled.operand_count; i++)
    filled.operands[i] = fill_parts(dag, filled.operands[i], is_shift && i ? DAG_ZERO_EXTEND : extension);
  value_operate(dag, &filled, results);
  for (unsigned i = 0; i < dag_result_count(op) && op != DAG_COMPARE; i++)
    results[i] = value_resize_integer(dag, results[i], first.type, DAG_ANY_EXTEND);
}
