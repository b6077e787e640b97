/* Applies the rules: finds those that could fit, matches their patterns, tests their conditions and builds their
 * results. */
#include "ir/evaluate.h"
#include "opt/scalar/combine/combiner.h"
#include "opt/scalar/combine/pattern.h"

#define FOR_EACH_OF(child, node)                                                                                       \
  for (const Pattern *child = pattern_child(node); child != pattern_next(node); child = pattern_next(child))

/* ---- Which rules could fit ---- */

/* An operand's shape is its operation; or for a constant, one of these. */
enum { SHAPE_ZERO = IR_CONSTANT, SHAPE_NONZERO = IR_OP_COUNT, SHAPE_COUNT };
enum { DETAILS = 16 };

/* Each word has a bit for each rule. */
typedef struct RuleSet {
  uint64_t swapping;                  /* Those that may take their first two operands the other way round. */
  uint64_t repeating;                 /* Those in which these are one variable. */
  uint64_t sharing;                   /* Those in which one operand is also an operand of another. */
  uint64_t detailed[DETAILS];         /* Those that can take a predicate or an intrinsic, by its last bits. */
  uint64_t accepting[SHAPE_COUNT][3]; /* Those that can take an operand of some shape in some place. */
  const Pattern *rules[64];
} RuleSet;

typedef struct RuleIndex {
  RuleSet *sets[IR_OP_COUNT];
} RuleIndex;

static inline unsigned shape_of(const Combiner *c, IrValue value) {
  return either(c->notes[value].is_nonzero, SHAPE_NONZERO, inst_of(c, value)->op);
}

/* Whether the second of two operands must be a constant. That is on the right already, so they are not exchanged. */
static bool wants_constant(const Pattern *pattern) {
  const Pattern *last = pattern_next(pattern) - 1;
  return last == pattern_next(pattern_child(pattern)) && last->kind != PATTERN_VALUE;
}

static bool fits_predicate(unsigned wanted, IrPredicate predicate) {
  if (wanted < ANY_PREDICATE) return wanted == predicate;
  if (wanted == ANY_PREDICATE || ir_is_equality(predicate)) return true;
  return wanted == (ir_is_signed_predicate(predicate) ? ANY_SIGNED : ANY_UNSIGNED);
}

static bool is_same_variable(const Pattern *a, const Pattern *b) {
  return (a->kind == PATTERN_VALUE || a->kind == PATTERN_CONSTANT) && a->kind == b->kind && a->detail == b->detail;
}

/* No pattern within another goes past the third operand. */
static bool has_shared_operand(const Combiner *c, const IrValue *operands, uint32_t count) {
  IrValue first = operands[0], second = count > 1 ? operands[1] : 0, third = count > 2 ? operands[2] : 0;
  bool shares = false;
  for (uint32_t i = 0; i < MIN(count, 3); i++) {
    const IrInst *inner = inst_of(c, operands[i]);
    for (uint32_t k = 0; k < MIN(inner->operand_count, 3); k++)
      shares |= (inner->operands[k] == first) | (inner->operands[k] == second) | (inner->operands[k] == third);
  }
  return shares;
}

static void index_rule(RuleSet *set, const Pattern *root, uint64_t bit) {
  const Pattern *child = pattern_child(root);
  FOR_EACH_OF (operand, root)
    FOR_EACH_OF (other, root) {
      if (operand == child && other == pattern_next(child) && is_same_variable(operand, other)) set->repeating |= bit;
      FOR_EACH_OF (inner, other)
        if (is_same_variable(operand, inner)) set->sharing |= bit;
    }
  bool may_commute = root->kind == IR_CALL ? ir_intrinsic_has(root->detail, IR_OP_COMMUTES)
                                           : root->kind == IR_ICMP || ir_op_has(root->kind, IR_OP_COMMUTES);
  bool swaps = may_commute && (root->kind == IR_CALL || !wants_constant(root));
  if (swaps) set->swapping |= bit;
  if (root->kind != IR_ICMP) set->detailed[root->detail % DETAILS] |= bit;
  for (IrPredicate predicate = IR_EQ; root->kind == IR_ICMP && predicate <= IR_SLE; predicate++)
    if (fits_predicate(root->detail, predicate) ||
        (swaps && fits_predicate(root->detail, ir_swap_predicate(predicate))))
      set->detailed[predicate % DETAILS] |= bit;
  for (unsigned place = 0; place < 3; place++) {
    bool is_absent = child == pattern_next(root);
    for (unsigned shape = 0; shape < SHAPE_COUNT && (is_absent || child->kind == PATTERN_VALUE); shape++)
      set->accepting[shape][place] |= bit;
    if (is_absent) continue;
    if (child->kind < IR_OP_COUNT) set->accepting[child->kind][place] |= bit;
    if (child->kind >= IR_OP_COUNT && (child->kind != PATTERN_NUMBER || child->detail))
      set->accepting[SHAPE_NONZERO][place] |= bit;
    if (child->kind >= IR_OP_COUNT && (child->kind != PATTERN_NUMBER || !child->detail))
      set->accepting[SHAPE_ZERO][place] |= bit;
    child = pattern_next(child);
  }
}

static const RuleSet *rule_set(Optimizer *optimizer, IrOp op) {
  if (!optimizer->rules) optimizer->rules = ARENA_NEW(optimizer->keep, RuleIndex);
  if (LIKELY(optimizer->rules->sets[op])) return optimizer->rules->sets[op];
  RuleSet *set = optimizer->rules->sets[op] = ARENA_NEW(optimizer->keep, RuleSet);
  RuleTable table = rules_for(op);
  unsigned count = 0;
  for (const Pattern *rule = table.first; rule != table.end; rule = pattern_next(rule)) {
    if (count == COUNT_OF(set->rules)) trap_bug(optimizer->keep->trap, "'%s' has too many rules", ir_op_name(op));
    index_rule(set, pattern_child(rule), BIT(count));
    set->rules[count++] = rule;
  }
  return set;
}

/* ---- Matching ---- */

typedef struct Match {
  Combiner *c;
  IrValue values[PATTERN_VARIABLES];
  IrPredicate predicate;
  unsigned swaps, choice_count; /* A bit for each pair of operands that has been met and could be exchanged. */
} Match;

static uint64_t number_of(const Pattern *leaf, unsigned bits) {
  uint64_t start = leaf->kind == PATTERN_SIGN_BIT ? BIT(bits - 1) : leaf->kind == PATTERN_WIDTH ? bits : 0;
  return (start + (uint64_t)(int8_t)leaf->detail) & low_bits(bits);
}

static bool match_predicate(Match *m, unsigned wanted, IrPredicate predicate) {
  if (wanted >= ANY_PREDICATE) m->predicate = predicate;
  return fits_predicate(wanted, predicate);
}

static bool commutes(const IrInst *inst) {
  if (inst->op == IR_CALL) return ir_intrinsic_has(inst->call->intrinsic, IR_OP_COMMUTES);
  return inst->op == IR_ICMP || ir_op_has(inst->op, IR_OP_COMMUTES);
}

static inline bool match_leaf(Match *m, const Pattern *pattern, IrValue value) {
  const IrInst *inst = inst_of(m->c, value);
  uint64_t word;
  if (!is_small_integer(inst->type) || is_undefined(m->c, value)) return false;
  if (pattern->kind != PATTERN_VALUE && !match_word(m->c, value, &word)) return false;
  if (pattern->kind != PATTERN_VALUE && pattern->kind != PATTERN_CONSTANT)
    return word == number_of(pattern, inst->type->bits);
  IrValue *variable = &m->values[pattern->detail];
  return (*variable ? *variable : (*variable = value)) == value;
}

static bool match(Match *m, const Pattern *pattern, IrValue value) {
  const IrInst *inst = inst_of(m->c, value);
  if (inst->op != pattern->kind || pattern->modifiers & PATTERN_FLAGS & ~inst->flags) return false;
  if (pattern->modifiers & PATTERN_ONE_USE && !has_one_use(m->c, value)) return false;
  if (inst->op == IR_CALL && inst->call->intrinsic != pattern->detail) return false;
  if (!is_small_integer(inst->type)) return false;
  const IrValue *operands = inst->operands + (inst->op == IR_CALL);
  unsigned swap = commutes(inst) && (!wants_constant(pattern) || inst->op == IR_CALL)
                      ? m->swaps >> m->choice_count++ & 1
                      : 0,
           index = 0;
  if (inst->op == IR_ICMP &&
      !match_predicate(m, pattern->detail, swap ? ir_swap_predicate(inst->detail) : inst->detail))
    return false;
  FOR_EACH_OF (child, pattern) {
    IrValue operand = operands[index++ ^ swap];
    if (!(child->kind >= IR_OP_COUNT ? match_leaf(m, child, operand) : match(m, child, operand))) return false;
  }
  return true;
}

/* Tries each order of the operands, but none that agrees with a failed one in all the choices that it came to. */
static bool match_in_any_order(Match *m, const Pattern *pattern, IrValue root) {
  for (m->swaps = 0;;) {
    memset(m->values, 0, sizeof m->values);
    m->values[PATTERN_ROOT] = root;
    m->choice_count = 0;
    if (match(m, pattern, root)) return true;
    uint64_t untried = ~m->swaps & low_bits(m->choice_count);
    if (!untried) return false;
    m->swaps = (unsigned)((m->swaps & low_bits(highest_bit(untried))) | BIT(highest_bit(untried)));
  }
}

/* ---- Types, which come from the variables ---- */

static const IrType *own_type(const Match *m, const Pattern *pattern);

static const IrType *operand_type(const Match *m, const Pattern *pattern) {
  const IrType *type = NULL;
  FOR_EACH_OF (child, pattern)
    if (!type && (pattern->kind != IR_SELECT || child != pattern_child(pattern))) type = own_type(m, child);
  return type;
}

/* NULL if it takes the type that its place calls for. */
static const IrType *own_type(const Match *m, const Pattern *pattern) {
  if (pattern->kind == PATTERN_VALUE || pattern->kind == PATTERN_CONSTANT)
    return type_of(m->c, m->values[pattern->detail]);
  if (pattern->kind == IR_ICMP) return m->c->truth;
  return pattern->kind >= IR_OP_COUNT || ir_is_cast(pattern->kind) ? NULL : operand_type(m, pattern);
}

static const IrType *child_type(const Match *m, const Pattern *pattern, unsigned index, const IrType *type) {
  if (pattern->kind == IR_SELECT && !index) return m->c->truth;
  return pattern->kind == IR_ICMP || ir_is_cast(pattern->kind) ? operand_type(m, pattern) : type;
}

static IrPredicate predicate_of(const Match *m, const Pattern *compare) {
  switch (compare->detail) {
  case THAT_PREDICATE: return m->predicate;
  case THAT_NEGATED: return ir_negate_predicate(m->predicate);
  case THAT_SWAPPED: return ir_swap_predicate(m->predicate);
  case THAT_UNSIGNED: return ir_with_sign(m->predicate, false);
  default: return compare->detail;
  }
}

/* ---- Conditions, and the constant parts of results ---- */

static Known evaluate(const Match *m, const Pattern *pattern, const IrType *type) {
  const Pattern *first = pattern_child(pattern);
  unsigned bits = type->bits;
  switch (pattern->kind) {
  case PATTERN_VALUE:
  case PATTERN_CONSTANT: return known_of(m->c, m->values[pattern->detail]);
  case PATTERN_SAME_TYPE: return known_word(own_type(m, first) == own_type(m, pattern_next(first)), 1);
  case PATTERN_IS_TRUTH: return known_word(own_type(m, first) == m->c->truth, 1);
  default:
    if (pattern->kind >= IR_OP_COUNT) return known_word(number_of(pattern, bits), bits);
  }
  const Pattern *second = pattern_next(first) == pattern_next(pattern) ? NULL : pattern_next(first);
  const IrType *inner = child_type(m, pattern, 0, type);
  Known left = evaluate(m, first, inner), right = second ? evaluate(m, second, inner) : known_word(0, inner->bits);
  if (pattern->kind == IR_CALL) return known_intrinsic(pattern->detail, &left, &right, bits);
  if (ir_is_cast(pattern->kind))
    return known_resize(bits < inner->bits ? IR_TRUNC : pattern->kind, 0, &left, inner->bits, bits);
  if (pattern->kind != IR_ICMP) return known_binary(pattern->kind, 0, &left, &right, bits);
  Truth truth = second && first->kind == PATTERN_VALUE && second->kind == PATTERN_VALUE
                    ? facts_decide(m->c, predicate_of(m, pattern), m->values[first->detail], m->values[second->detail])
                    : known_compare(predicate_of(m, pattern), &left, &right, inner->bits);
  return truth == TRUTH_UNKNOWN ? known_nothing(1) : known_word(truth == TRUTH_TRUE, 1);
}

static bool has_only_constants(const Pattern *pattern) {
  for (const Pattern *node = pattern; node != pattern_next(pattern); node++)
    if (node->kind == PATTERN_VALUE) return false;
  return true;
}

/* ---- Results ---- */

static IrValue build(const Match *m, const Pattern *pattern, const IrType *type) {
  Combiner *c = m->c;
  if (pattern->kind == PATTERN_VALUE) return m->values[pattern->detail];
  if (has_only_constants(pattern)) return values_integer(c, type, evaluate(m, pattern, type).ones);
  IrValue operands[3] = {0};
  uint32_t count = 0, flags = pattern->modifiers & PATTERN_FLAGS;
  FOR_EACH_OF (child, pattern) {
    operands[count] = build(m, child, child_type(m, pattern, count, type));
    count++;
  }
  IrOp op = pattern->kind;
  if (op == IR_ICMP) return emit_compare(c, predicate_of(m, pattern), operands[0], operands[1]);
  if (op == IR_CALL) {
    if (pattern->detail == IR_INTRINSIC_ABS) operands[count++] = values_integer(c, c->truth, false);
    return ir_insert_intrinsic(c->function, c->at, pattern->detail, type, operands, count);
  }
  if (ir_is_cast(op)) {
    const IrType *from = type_of(c, operands[0]);
    if (from == type) return operands[0];
    if (from->bits > type->bits) op = IR_TRUNC, flags = 0;
  }
  if (pattern->modifiers & PATTERN_SAME_FLAGS) flags = inst_of(c, m->values[PATTERN_ROOT])->flags;
  return with_flags(c, ir_insert(c->function, c->at, op, type, operands, count), flags);
}

IrValue match_rules(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  if (!is_small_integer(inst->type)) return 0;
  const RuleSet *set = rule_set(c->optimizer, inst->op);
  const IrValue *operands = inst->operands + (inst->op == IR_CALL);
  uint32_t count = inst->operand_count - (inst->op == IR_CALL);
  if (!count || !is_small_integer(type_of(c, operands[0]))) return 0;
  unsigned first = shape_of(c, operands[0]), second = shape_of(c, operands[count > 1]);
  uint64_t candidates = set->accepting[first][0] & set->accepting[second][1];
  candidates |= set->accepting[second][0] & set->accepting[first][1] & set->swapping;
  unsigned detail = inst->op == IR_CALL ? inst->call->intrinsic : either(inst->op == IR_ICMP, inst->detail, 0);
  candidates &= set->detailed[detail % DETAILS];
  if (count > 2) candidates &= set->accepting[shape_of(c, operands[2])][2];
  if (operands[0] != operands[count > 1]) candidates &= ~set->repeating;
  if (!candidates) return 0;
  if (candidates & set->sharing && !has_shared_operand(c, operands, count)) candidates &= ~set->sharing;

  Match m = {.c = c};
  FOR_EACH_BIT (index, candidates) {
    const Pattern *rule = set->rules[index], *pattern = pattern_child(rule);
    if (!match_in_any_order(&m, pattern, value)) continue;
    const Pattern *result = pattern_next(pattern), *condition = pattern_next(result);
    if (condition != pattern_next(rule) && !evaluate(&m, condition, c->truth).ones) continue;
    opt_remark(c->optimizer, value, "rule %u for '%s' applies", (unsigned)index + 1, ir_op_name(inst->op));
    return build(&m, result, inst->type);
  }
  return 0;
}
