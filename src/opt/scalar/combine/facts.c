/* What branches, assumptions and accesses tell of values, for as long as the walk is in the blocks that they dominate.
 */
#include "opt/scalar/combine/combiner.h"

enum { DEEPEST_CONDITION = 4, DEEPEST_OPERAND = 3, MOST_RELATIONS = 6 };

/* ---- Learning ---- */

/* A value in a block that was skipped has not been described. */
static inline bool can_learn_of(Combiner *c, IrValue value) {
  if (value >= c->noted_count) return false;
  if (LIKELY(c->notes[value].is_described)) return true;
  const IrInst *inst = inst_of(c, value);
  if (inst->block == IR_NO_BLOCK || !c->blocks[inst->block].is_visited) return false;
  c->knowns[value] = known_nothing(inst->type->bits);
  return c->notes[value].is_described = true;
}

/* Returns what is known of the value, which may then be changed. */
static inline Known *add_fact(Combiner *c, IrValue value, IrPredicate predicate, IrValue other) {
  VEC_PUSH(c->scratch, &c->facts, (Fact){value, other, predicate, c->notes[value].relation, c->knowns[value]});
  return &c->knowns[value];
}

/* What contradicts the rest is in code that cannot run, and is ignored. */
bool facts_narrow(Combiner *c, IrValue value, Range within, uint64_t zeros, uint64_t ones) {
  if (!can_learn_of(c, value)) return false;
  unsigned bits = type_of(c, value)->bits;
  const Known *now = &c->knowns[value];
  Range range = now->range;
  if (range_intersect(&range, within, bits) == OVERLAP_NONE) return false;
  zeros |= now->zeros;
  ones |= now->ones;
  if (zeros & ones || !((range.span ^ now->range.span) | (zeros ^ now->zeros) | (ones ^ now->ones))) return false;
  known_settle(add_fact(c, value, 0, 0), range, zeros, ones, bits);
  c->notes[value].may_differ |= known_is_constant(now);
  return true;
}

/* Usually that is all that is known of it, and then there is nothing to work out. */
void facts_exclude_null(Combiner *c, IrValue pointer) {
  if (!can_learn_of(c, pointer)) return;
  unsigned bits = type_of(c, pointer)->bits;
  Range others = range_between(1, UINT64_MAX, bits);
  if (range_is_full(c->knowns[pointer].range, bits))
    add_fact(c, pointer, 0, 0)->range = others;
  else
    facts_narrow(c, pointer, others, 0, 0);
}

/* And so the value that it was computed from. */
static inline void narrow_with_source(Combiner *c, IrValue value, Known known) {
  for (unsigned depth = 0; facts_narrow(c, value, known.range, known.zeros, known.ones) && depth < DEEPEST_OPERAND;
       depth++) {
    const IrInst *inst = inst_of(c, value);
    unsigned bits = inst->type->bits;
    uint64_t word;
    if (LIKELY(!ir_op_has(inst->op, IR_OP_INTEGER_BINARY | IR_OP_CAST))) return;
    known = c->knowns[value];
    if (inst->op == IR_ZEXT || inst->op == IR_SEXT)
      known = known_resize(IR_TRUNC, 0, &known, bits, type_of(c, inst->operands[0])->bits);
    else if (inst->op == IR_ADD && match_word(c, inst->operands[1], &word))
      known = (Known){range_shift(known.range, -word, bits), 0, 0};
    else if (inst->op == IR_AND && match_word(c, inst->operands[1], &word))
      known = (Known){range_between(range_umin(known.range, bits), UINT64_MAX, bits), known.zeros & word, known.ones};
    else if (inst->op == IR_TRUNC && is_small_integer(type_of(c, inst->operands[0])))
      known.range = range_full(type_of(c, inst->operands[0])->bits);
    else
      return;
    value = inst->operands[0];
  }
}

static void relate(Combiner *c, IrValue value, IrPredicate predicate, IrValue other) {
  if (!can_learn_of(c, value)) return;
  unsigned bits = type_of(c, value)->bits;
  Known known = known_of(c, other);
  uint64_t excluded = known.range.low, shared = -(uint64_t)(predicate == IR_EQ);
  known.zeros &= shared;
  known.ones &= shared;
  if (range_satisfying(predicate, known.range, bits, &known.range)) narrow_with_source(c, value, known);
  bool is_hole = (predicate == IR_NE) & range_contains(c->knowns[value].range, excluded, bits);
  if (is_constant(c, other) && !is_hole && inst_of(c, other)->constant->kind == IR_CONSTANT_BITS) return;
  add_fact(c, value, predicate, other);
  c->notes[value].relation = c->facts.count;
}

/* A collection keeps references equal or unequal, but not in order. */
static void learn_comparison(Combiner *c, IrPredicate predicate, IrValue left, IrValue right) {
  const IrType *type = type_of(c, left);
  if (!is_tracked(type) || is_undefined(c, left) || is_undefined(c, right)) return;
  if (type->has_references && (!ir_is_equality(predicate) || (is_constant(c, right) && !is_word(c, right, 0)))) return;
  relate(c, left, predicate, right);
  if (!is_constant(c, right)) relate(c, right, ir_swap_predicate(predicate), left);
}

/* Front ends take the result of a checked operation just after it, and only then test for overflow. */
static void learn_no_overflow(Combiner *c, IrValue call) {
  IrOp op;
  uint32_t flag;
  if (!match_checked_arithmetic(c, call, &op, &flag)) return;
  const IrValue *arguments = ir_arguments(inst_of(c, call));
  Known left = known_of(c, resolved(c, arguments[0])), right = known_of(c, resolved(c, arguments[1]));
  Known result = known_binary(op, flag, &left, &right, type_of(c, arguments[0])->bits);
  for (IrValue value = inst_of(c, call)->next;
       inst_of(c, value)->op == IR_EXTRACTVALUE && inst_of(c, value)->operands[0] == call;
       value = inst_of(c, value)->next)
    if (!inst_of(c, value)->path->indices[0]) facts_narrow(c, value, result.range, result.zeros, result.ones);
}

static void learn(Combiner *c, IrValue condition, bool truth, unsigned depth) {
  const IrInst *inst = inst_of(c, condition);
  if (LIKELY(inst->op == IR_ICMP && c->notes[condition].is_described)) {
    *add_fact(c, condition, 0, 0) = known_word(truth, 1);
    c->notes[condition].may_differ = true;
  } else {
    narrow_with_source(c, condition, known_word(truth, 1));
  }
  IrValue parts[2];
  if (inst->op == IR_ICMP) {
    learn_comparison(c, truth ? inst->detail : ir_negate_predicate(inst->detail), resolved(c, inst->operands[0]),
                     resolved(c, inst->operands[1]));
  } else if (inst->op == IR_EXTRACTVALUE) {
    if (!truth && inst->path->indices[0]) learn_no_overflow(c, resolved(c, inst->operands[0]));
  } else if (depth < DEEPEST_CONDITION && (parts[0] = match_negation(c, condition))) {
    learn(c, parts[0], !truth, depth + 1);
  } else if (depth < DEEPEST_CONDITION && match_logic(c, condition, truth, parts)) {
    learn(c, parts[0], truth, depth + 1);
    learn(c, parts[1], truth, depth + 1);
  }
}

void facts_learn(Combiner *c, IrValue condition, bool truth) { learn(c, condition, truth, 0); }

void facts_learn_edge(Combiner *c, IrBlockId from, uint32_t index) {
  const IrInst *inst = ir_terminator(c->function, from);
  if (inst->op == IR_BR && inst->operand_count) facts_learn(c, inst->operands[0], !index);
  if (inst->op != IR_SWITCH || !is_small_integer(type_of(c, inst->operands[0]))) return;
  if (index) narrow_with_source(c, inst->operands[0], known_of(c, inst->operands[index]));
  for (uint32_t i = 1; !index && i < MIN(inst->operand_count, MOST_RELATIONS); i++)
    relate(c, inst->operands[0], IR_NE, inst->operands[i]);
}

/* ---- Asking ---- */

/* The IrRelations that a fact allows, in the signed order or the unsigned one. */
static unsigned allowed_by(const Combiner *c, const Fact *fact, bool is_signed) {
  if (ir_is_equality(fact->predicate) || ir_is_signed_predicate(fact->predicate) == is_signed ||
      (is_non_negative(c, fact->value) && is_non_negative(c, fact->other)))
    return ir_relations(fact->predicate);
  return ir_relations(fact->predicate) | IR_LESS | IR_GREATER;
}

/* How a can relate to c, if it relates so to b and b so to c. */
static unsigned compose(unsigned first, unsigned second) {
  unsigned orders = (first | second) & (IR_LESS | IR_GREATER);
  bool turns = (first & IR_LESS && second & IR_GREATER) || (first & IR_GREATER && second & IR_LESS);
  return orders | (turns ? IR_EQUAL : first & second & IR_EQUAL);
}

static unsigned possible_relations(const Combiner *c, IrValue left, IrValue right, bool is_signed, bool looks_further) {
  unsigned possible = IR_LESS | IR_EQUAL | IR_GREATER, count = 0;
  for (uint32_t next = c->notes[left].relation; next && count < MOST_RELATIONS; count++) {
    const Fact *fact = &c->facts.items[next - 1];
    next = fact->earlier;
    if (fact->other == right)
      possible &= allowed_by(c, fact, is_signed);
    else if (looks_further && fact->predicate != IR_NE)
      possible &= compose(allowed_by(c, fact, is_signed), possible_relations(c, fact->other, right, is_signed, false));
  }
  return possible;
}

Truth facts_decide(const Combiner *c, IrPredicate predicate, IrValue left, IrValue right) {
  unsigned wanted = ir_relations(predicate);
  if (left == right) return wanted & IR_EQUAL ? TRUTH_TRUE : TRUTH_FALSE;
  Known a = known_of(c, left), b = known_of(c, right);
  Truth truth = known_compare(predicate, &a, &b, type_of(c, left)->bits);
  if (truth != TRUTH_UNKNOWN || left >= c->noted_count || !c->notes[left].relation) return truth;
  unsigned possible = possible_relations(c, left, right, ir_is_signed_predicate(predicate), !is_constant(c, right));
  return !(possible & wanted) ? TRUTH_FALSE : !(possible & ~wanted) ? TRUTH_TRUE : TRUTH_UNKNOWN;
}
