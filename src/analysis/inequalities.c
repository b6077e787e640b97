#include "analysis/inequalities.h"

#include "analysis/declared.h"
#include "ir/edit.h"

enum { FUEL = 24, MOST_DEPTH = 3, MOST_SEARCHED = 24, MOST_STRIPPED = 4, MOST_CONJUNCTS = 3 };

/* ---- Numbers ----
 *
 * Those of 64 bits would overflow an offset. So the numbers near zero and near the three ends of their ranges keep
 * their distances, and the gulfs between those zones are made narrower. No sum of offsets can cross one. */

#define ZONE ((int64_t)1 << 40)
#define SIGNED_END ((int64_t)1 << 58)
#define UNSIGNED_END ((int64_t)1 << 59)

/* A number in a gulf is moved to its edge, upwards or downwards. */
static int64_t compress(uint64_t word, bool is_signed, bool upwards) {
  if (is_signed && (int64_t)word < 0) return -1 - compress(~word, false, !upwards);
  if (word <= ZONE) return (int64_t)word;
  if (word < INT64_MAX - ZONE) return upwards ? SIGNED_END - ZONE : ZONE;
  if (word <= (uint64_t)INT64_MAX + ZONE) return SIGNED_END + (int64_t)(word - INT64_MAX);
  if (word < UINT64_MAX - ZONE) return upwards ? UNSIGNED_END - ZONE : SIGNED_END + ZONE;
  return UNSIGNED_END - (int64_t)~word;
}

static int64_t end_of_range(Range range, unsigned bits, bool is_signed, bool upwards) {
  uint64_t word = is_signed ? (uint64_t)(upwards ? range_smax(range, bits) : range_smin(range, bits))
                            : (upwards ? range_umax(range, bits) : range_umin(range, bits));
  return compress(word, is_signed, upwards);
}

static int64_t end_of_type(unsigned bits, bool is_signed, bool upwards) {
  return end_of_range(range_full(bits), bits, is_signed, upwards);
}

/* What its own instruction shows of a value. */
static Range evident_range(const Inequalities *facts, IrValue value) {
  const IrInst *inst = ir_inst(facts->function, value);
  unsigned bits = inst->type->bits;
  uint64_t word;
  if (ir_match_bits(facts->function, value, &word)) return (Range){word, 0};
  if (inst->op == IR_ARGUMENT || (inst->op == IR_LOAD && inst->attachments) || ir_is_call(inst->op))
    return declared_known(facts->function, value, facts->arena).range;
  if (!ir_op_has(inst->op, IR_OP_INTEGER_BINARY) || !ir_match_bits(facts->function, inst->operands[1], &word))
    return range_full(bits);
  Known any = known_nothing(bits), constant = known_word(word, bits);
  return known_binary(inst->op, inst->flags, &any, &constant, bits).range;
}

/* ---- Searching ---- */

typedef struct Search {
  Inequalities *facts;
  bool upwards;
  Quantity goal;
  bool has_arrived;
  int64_t best; /* The closest constant bound so far. */
} Search;

static void search_from(Search *search, Quantity at, unsigned depth);
static Quantity read_value(Inequalities *facts, IrValue value, bool is_signed, unsigned steps);

static int64_t find_bound(Inequalities *facts, Quantity from, bool upwards, unsigned depth) {
  Search search = {.facts = facts, .upwards = upwards, .best = upwards ? INT64_MAX : INT64_MIN};
  search_from(&search, from, depth);
  return search.best;
}

static bool is_non_negative(Inequalities *facts, IrValue value, unsigned depth) {
  int64_t most = end_of_type(ir_type_of(facts->function, value)->bits, true, true);
  return find_bound(facts, (Quantity){value, true, 0}, false, depth) >= 0 ||
         find_bound(facts, (Quantity){value, false, 0}, true, depth) <= most;
}

/* Whether a search can go on from one quantity as if it were another. Read with a sign, a value is never the greater.
 */
static bool leads_to(const Search *search, Quantity at, Quantity other, unsigned depth) {
  if (at.value != other.value) return false;
  if (at.is_signed == other.is_signed || at.is_signed == search->upwards) return true;
  return depth && is_non_negative(search->facts, at.value, depth - 1);
}

/* The least of two values is at most each. */
static void search_operands(Search *search, Quantity at, unsigned depth) {
  static const IrIntrinsic extremes[2][2] = {{IR_INTRINSIC_UMAX, IR_INTRINSIC_SMAX},
                                             {IR_INTRINSIC_UMIN, IR_INTRINSIC_SMIN}};
  const IrInst *inst = ir_inst(search->facts->function, at.value);
  for (unsigned i = 0; i < 2 && ir_intrinsic_of(inst) == extremes[search->upwards][at.is_signed]; i++) {
    Quantity operand = read_value(search->facts, ir_arguments(inst)[i], at.is_signed, 0);
    search_from(search, quantity_plus(operand, at.offset), depth);
  }
}

static void search_from(Search *search, Quantity at, unsigned depth) {
  Inequalities *facts = search->facts;
  bool upwards = search->upwards;
  int64_t bound = at.offset;
  if (at.value)
    bound += end_of_range(evident_range(facts, at.value), ir_type_of(facts->function, at.value)->bits, at.is_signed,
                          upwards);
  search->best = upwards ? MIN(search->best, bound) : MAX(search->best, bound);
  if (!at.value || !facts->fuel) return;
  facts->fuel--;
  if ((upwards ? at.offset <= search->goal.offset : at.offset >= search->goal.offset))
    search->has_arrived |= leads_to(search, at, search->goal, depth);
  if (!depth) return;
  uint32_t first = facts->known.count - MIN(facts->known.count, MOST_SEARCHED);
  for (uint32_t i = facts->known.count; i-- > first && !search->has_arrived;) {
    const Quantity *sides = facts->known.items[i].sides;
    if (leads_to(search, at, sides[!upwards], depth))
      search_from(search, quantity_plus(sides[upwards], at.offset - sides[!upwards].offset), depth - 1);
  }
  search_operands(search, at, depth - 1);
}

bool inequalities_prove(Inequalities *facts, Quantity lesser, Quantity greater) {
  Search search = {facts, true, greater, false, INT64_MAX};
  facts->fuel = FUEL;
  search_from(&search, lesser, MOST_DEPTH);
  facts->fuel = FUEL;
  return search.has_arrived || search.best <= find_bound(facts, greater, false, MOST_DEPTH);
}

static bool fits(Inequalities *facts, Quantity quantity, unsigned bits, bool is_signed, bool upwards) {
  int64_t bound = find_bound(facts, quantity, upwards, MOST_DEPTH), end = end_of_type(bits, is_signed, upwards);
  return upwards ? bound <= end : bound >= end;
}

/* ---- Values ---- */

/* `steps` bounds the recursion. */
static Quantity read_value(Inequalities *facts, IrValue value, bool is_signed, unsigned steps) {
  const IrFunction *function = facts->function;
  const IrInst *inst = ir_inst(function, value);
  Quantity itself = {value, is_signed, 0};
  uint64_t word;
  if (ir_match_bits(function, value, &word)) {
    if (is_signed) word = (uint64_t)sign_extend(word, inst->type->bits);
    int64_t number = compress(word, is_signed, true);
    return number == compress(word, is_signed, false) ? (Quantity){0, false, number} : itself;
  }
  if (!steps || !inst->operand_count || !inequalities_cover(ir_type_of(function, inst->operands[0]))) return itself;
  if (inst->op == IR_ZEXT) return read_value(facts, inst->operands[0], false, steps - 1);
  if (inst->op == IR_SEXT) {
    bool is_same = is_signed || is_non_negative(facts, inst->operands[0], MOST_DEPTH - 1);
    return is_same ? read_value(facts, inst->operands[0], true, steps - 1) : itself;
  }
  if (inst->op != IR_ADD || !ir_match_bits(function, inst->operands[1], &word)) return itself;
  int64_t more = sign_extend(word, inst->type->bits);
  if (!fits_signed(more, 32)) return itself;
  Quantity sum = quantity_plus(read_value(facts, inst->operands[0], is_signed, steps - 1), more);
  bool is_promised = is_signed ? inst->flags & IR_NO_SIGNED_WRAP : inst->flags & IR_NO_UNSIGNED_WRAP && more >= 0;
  return is_promised || (facts->fuel && fits(facts, sum, inst->type->bits, is_signed, more > 0)) ? sum : itself;
}

Quantity inequalities_read(Inequalities *facts, IrValue value, bool is_signed) {
  facts->fuel = FUEL;
  return read_value(facts, value, is_signed, MOST_STRIPPED);
}

bool inequalities_fit(Inequalities *facts, IrValue value, int64_t more, bool is_signed) {
  Quantity sum = quantity_plus(inequalities_read(facts, value, is_signed), more);
  facts->fuel = FUEL;
  return fits(facts, sum, ir_type_of(facts->function, value)->bits, is_signed, more > 0);
}

bool inequalities_fit_sum(Inequalities *facts, IrValue a, IrValue b, bool subtracts, bool is_signed) {
  Quantity left = inequalities_read(facts, a, is_signed), right = inequalities_read(facts, b, is_signed);
  if (subtracts && !is_signed) return inequalities_prove(facts, right, left);
  for (unsigned upwards = 0; upwards < 2; upwards++) {
    facts->fuel = FUEL;
    int64_t more = find_bound(facts, right, upwards != subtracts, MOST_DEPTH);
    if (subtracts) more = -more;
    if (upwards ? more <= 0 : more >= 0) continue;
    if (!fits_signed(more, 40)) return false;
    facts->fuel = FUEL;
    if (!fits(facts, quantity_plus(left, more), ir_type_of(facts->function, a)->bits, is_signed, upwards)) return false;
  }
  return true;
}

/* ---- Comparisons ---- */

void inequalities_add(Inequalities *facts, Quantity lesser, Quantity greater) {
  if (lesser.value != greater.value) VEC_PUSH(facts->arena, &facts->known, (Inequality){{lesser, greater}});
}

static Inequality read_comparison(Inequalities *facts, IrPredicate predicate, IrValue left, IrValue right) {
  unsigned relations = ir_relations(predicate);
  bool is_signed = ir_is_signed_predicate(predicate), swaps = relations & IR_GREATER;
  Quantity lesser = inequalities_read(facts, swaps ? right : left, is_signed);
  Quantity greater = inequalities_read(facts, swaps ? left : right, is_signed);
  return (Inequality){{quantity_plus(lesser, !(relations & IR_EQUAL)), greater}};
}

bool inequalities_imply(Inequalities *facts, IrPredicate predicate, IrValue left, IrValue right) {
  Inequality goal = read_comparison(facts, predicate, left, right);
  return inequalities_prove(facts, goal.sides[0], goal.sides[1]);
}

static void learn_order(Inequalities *facts, IrPredicate predicate, IrValue left, IrValue right) {
  Inequality fact = read_comparison(facts, predicate, left, right);
  inequalities_add(facts, fact.sides[0], fact.sides[1]);
}

/* Values that differ are strictly in whatever order they are known to be in. That is worth asking of a counter. */
static void learn_difference(Inequalities *facts, IrValue left, IrValue right) {
  static const IrPredicate orders[][2] = {{IR_UGE, IR_UGT}, {IR_ULE, IR_ULT}, {IR_SGE, IR_SGT}, {IR_SLE, IR_SLT}};
  const IrFunction *function = facts->function;
  uint64_t word;
  if (ir_match_bits(function, right, &word) && !word) learn_order(facts, IR_UGT, left, right);
  if (ir_inst(function, left)->op != IR_PHI && ir_inst(function, right)->op != IR_PHI) return;
  for (unsigned i = 0; i < COUNT_OF(orders); i++)
    if (inequalities_imply(facts, orders[i][0], left, right)) learn_order(facts, orders[i][1], left, right);
}

static void learn(Inequalities *facts, IrValue condition, bool truth, unsigned depth) {
  const IrInst *inst = ir_inst(facts->function, condition);
  const IrValue *operands = inst->operands;
  uint64_t word;
  if (inst->op == IR_ICMP && inequalities_cover(ir_type_of(facts->function, operands[0]))) {
    IrPredicate predicate = truth ? inst->detail : ir_negate_predicate(inst->detail);
    if (predicate == IR_NE) learn_difference(facts, operands[0], operands[1]);
    if (predicate == IR_EQ) learn_order(facts, IR_ULE, operands[0], operands[1]);
    if (predicate != IR_NE) learn_order(facts, predicate == IR_EQ ? IR_UGE : predicate, operands[0], operands[1]);
  } else if (depth && inst->op == (truth ? IR_AND : IR_OR)) {
    learn(facts, operands[0], truth, depth - 1);
    learn(facts, operands[1], truth, depth - 1);
  } else if (depth && inst->op == IR_SELECT && ir_match_bits(facts->function, operands[1 + truth], &word) &&
             word != truth) {
    learn(facts, operands[0], truth, depth - 1);
    learn(facts, operands[2 - truth], truth, depth - 1);
  }
}

void inequalities_learn(Inequalities *facts, IrValue condition, bool truth) {
  learn(facts, condition, truth, MOST_CONJUNCTS);
}
