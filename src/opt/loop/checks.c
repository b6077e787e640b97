/* One walk of the dominator tree gathers inequalities: from each branch, and at each header, from the tests that keep
 * its inductions in bounds. They decide the comparisons and overflow checks in loops, and give arithmetic the flags
 * that let it be widened. */
#include "analysis/declared.h"
#include "analysis/frontier.h"
#include "analysis/inequalities.h"
#include "opt/loop/nest.h"

enum { MOST_INDUCTIONS = 8, MOST_TESTS = 8, MOST_STEPS_BACK = 8 };

typedef struct Scope {
  uint32_t until;       /* The place in preorder at which it ends, */
  uint32_t known_count; /* and how many inequalities are then left. */
} Scope;

typedef struct Checker {
  Nest *nest;
  IrFunction *function;
  Inequalities facts;
  IrValue *replacements;
  bool is_innermost;           /* The loop of the block at hand. With one exit fewer, more may be hoisted from it. */
  VEC(CountedExit) unit_tests; /* Those that are sure to meet their bounds exactly. */
} Checker;

/* ---- Inductions ---- */

/* Each of these is of `a + slack <= b` for an induction that rises, and of its mirror image for one that falls. */
static bool is_behind(Checker *checker, const Induction *induction, Quantity a, int64_t slack, Quantity b) {
  return induction->step > 0 ? inequalities_prove(&checker->facts, quantity_plus(a, slack), b)
                             : inequalities_prove(&checker->facts, quantity_plus(b, slack), a);
}

static void put_behind(Checker *checker, const Induction *induction, Quantity a, int64_t slack, Quantity b) {
  inequalities_add(&checker->facts, quantity_plus(induction->step > 0 ? a : b, slack), induction->step > 0 ? b : a);
}

/* Nothing need have branched on its first value, which may then be poison, and its flags say nothing of its operand. */
static Quantity read_first(Checker *checker, const Induction *induction, bool is_signed) {
  Quantity first = inequalities_read(&checker->facts, induction->first, is_signed);
  bool holds =
      !first.value || !first.offset || inequalities_fit(&checker->facts, first.value, first.offset, first.is_signed);
  return holds ? first : (Quantity){induction->first, is_signed, 0};
}

/* What holds of the first value, and of each that the test lets go round, holds of the phi. Returns whether the test
 * itself keeps the induction from wrapping. */
static bool learn_from_test(Checker *checker, const Induction *induction, const CountedExit *test, bool is_signed) {
  unsigned relations = ir_relations(test->predicate);
  bool is_unit = magnitude(induction->step) == 1, is_strict = !(relations & IR_EQUAL),
       is_next = test->tested == induction->next;
  if (test->predicate == IR_NE ? !is_unit
                               : ir_is_signed_predicate(test->predicate) != is_signed ||
                                     (relations & ~(unsigned)IR_EQUAL) != (induction->step > 0 ? IR_LESS : IR_GREATER))
    return false;
  if (!is_next && (test->tested != induction->phi || !is_unit || !is_strict)) return false;

  Quantity first = read_first(checker, induction, is_signed);
  Quantity bound = inequalities_read(&checker->facts, test->bound, is_signed), phi = {induction->phi, is_signed, 0};
  if (is_behind(checker, induction, first, is_next && is_strict, bound)) {
    put_behind(checker, induction, phi, is_next && is_strict, bound);
    if (is_unit && is_strict && test->predicate != IR_NE) VEC_PUSH(checker->nest->scratch, &checker->unit_tests, *test);
    return is_unit && is_strict;
  }
  if (test->predicate == IR_NE) return false;
  if (is_next && is_strict && is_behind(checker, induction, first, 0, bound))
    put_behind(checker, induction, phi, 0, bound);
  return !is_next;
}

static void learn_of_induction(Checker *checker, const Induction *induction, const CountedExit *tests, uint32_t count) {
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    bool is_straight = induction->flags & (is_signed ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP);
    uint32_t known_count = checker->facts.known.count;
    for (uint32_t i = 0; i < count; i++) is_straight |= learn_from_test(checker, induction, &tests[i], is_signed);
    if (is_straight || (checker->facts.known.count != known_count &&
                        inequalities_fit(&checker->facts, induction->phi, induction->step, is_signed)))
      put_behind(checker, induction, read_first(checker, induction, is_signed), 0,
                 (Quantity){induction->phi, is_signed, 0});
  }
}

static void learn_of_loop(Checker *checker, const Loop *loop) {
  CountedExit tests[MOST_TESTS];
  uint32_t count = 0, inductions = 0;
  for (uint32_t i = 0; i < loop->blocks.count && count < MOST_TESTS; i++)
    count += trips_match_test(loop, loop->blocks.items[i], &tests[count]);
  IR_FOR_EACH_PHI (phi, checker->function, loop->header) {
    Induction induction;
    if (inequalities_cover(ir_type_of(checker->function, phi)) && evolution_find_induction(loop, phi, &induction) &&
        fits_signed(induction.step, 32) && inductions++ < MOST_INDUCTIONS)
      learn_of_induction(checker, &induction, tests, count);
  }
}

/* ---- Instructions ---- */

static void decide(Checker *checker, IrValue value, bool truth, const char *what) {
  opt_remark(checker->nest->optimizer, value, "%s removed", what);
  checker->replacements[value] = ir_integer(checker->function, ir_type_of(checker->function, value), truth);
  checker->nest->has_changed = true;
  if (checker->is_innermost) checker->nest->more_work |= OPT_NESTS;
}

static void visit_comparison(Checker *checker, IrValue value) {
  const IrInst *inst = ir_inst(checker->function, value);
  if (ir_is_equality(inst->detail)) return;
  if (inequalities_imply(&checker->facts, inst->detail, inst->operands[0], inst->operands[1]))
    decide(checker, value, true, "comparison");
  else if (inequalities_imply(&checker->facts, ir_negate_predicate(inst->detail), inst->operands[0], inst->operands[1]))
    decide(checker, value, false, "comparison");
}

/* `value` is one of the two results of a call. */
static void visit_overflow_check(Checker *checker, IrValue value) {
  IrInst *inst = ir_inst(checker->function, value);
  const IrInst *call = ir_inst(checker->function, inst->operands[0]);
  IrIntrinsic intrinsic = ir_intrinsic_of(call);
  bool subtracts = intrinsic == IR_INTRINSIC_SSUB_WITH_OVERFLOW || intrinsic == IR_INTRINSIC_USUB_WITH_OVERFLOW;
  bool is_signed = intrinsic == IR_INTRINSIC_SADD_WITH_OVERFLOW || intrinsic == IR_INTRINSIC_SSUB_WITH_OVERFLOW;
  if (!subtracts && !is_signed && intrinsic != IR_INTRINSIC_UADD_WITH_OVERFLOW) return;
  const IrValue *operands = ir_arguments(call);
  if (!inequalities_cover(ir_type_of(checker->function, operands[0])) ||
      !inequalities_fit_sum(&checker->facts, operands[0], operands[1], subtracts, is_signed))
    return;
  if (inst->path->indices[0]) {
    decide(checker, value, false, "overflow check");
    return;
  }
  inst->op = subtracts ? IR_SUB : IR_ADD;
  inst->flags = is_signed ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP;
  inst->operands = arena_copy(checker->function->arena, operands, 2 * sizeof *operands);
  inst->operand_count = 2;
  inst->path = NULL;
}

static void visit_sum(Checker *checker, IrInst *inst) {
  uint64_t word;
  if (ir_inst(checker->function, inst->operands[0])->op != IR_PHI ||
      !ir_match_bits(checker->function, inst->operands[1], &word))
    return;
  int64_t more = sign_extend(word, inst->type->bits);
  if (!fits_signed(more, 32)) return;
  if (!(inst->flags & IR_NO_SIGNED_WRAP) && inequalities_fit(&checker->facts, inst->operands[0], more, true))
    inst->flags |= IR_NO_SIGNED_WRAP;
  if (!(inst->flags & IR_NO_UNSIGNED_WRAP) && more > 0 &&
      inequalities_fit(&checker->facts, inst->operands[0], more, false))
    inst->flags |= IR_NO_UNSIGNED_WRAP;
}

static void visit(Checker *checker, IrValue value) {
  IrInst *inst = ir_inst(checker->function, value);
  if (inst->op == IR_EXTRACTVALUE) {
    visit_overflow_check(checker, value);
    return;
  }
  if (!inst->operand_count || !inequalities_cover(ir_type_of(checker->function, inst->operands[0]))) return;
  if (inst->op == IR_ADD) {
    visit_sum(checker, inst);
  } else if (inst->op == IR_ICMP) {
    visit_comparison(checker, value);
  } else if (inst->op == IR_ZEXT && !(inst->flags & IR_NON_NEGATIVE) &&
             ir_inst(checker->function, inst->operands[0])->op != IR_LOAD) {
    Quantity source = inequalities_read(&checker->facts, inst->operands[0], true);
    if (inequalities_prove(&checker->facts, (Quantity){0}, source)) inst->flags |= IR_NON_NEGATIVE;
  }
}

/* ---- Null tests. An iterator's caller makes one on each item, to see whether it was the last. ---- */

static bool steps_within_object(const IrInst *inst) {
  return inst->op == IR_GEP && (inst->flags & (IR_IN_BOUNDS | IR_IS_BASE)) == IR_IN_BOUNDS;
}

/* `loops` are by header. */
static bool is_never_null(const Nest *nest, const Loop *const *loops, IrValue pointer) {
  const IrFunction *function = nest->function;
  for (unsigned steps = 0; steps < MOST_STEPS_BACK; steps++) {
    const IrInst *inst = ir_inst(function, pointer);
    const Loop *loop = inst->op == IR_PHI ? loops[inst->block] : NULL;
    if (steps_within_object(inst)) {
      pointer = inst->operands[0];
    } else if (loop && loop_is_simple(loop)) {
      const IrInst *next = ir_inst(function, *loop_back_value(loop, pointer));
      if (!steps_within_object(next) || next->operands[0] != pointer) return false;
      pointer = *loop_first_value(loop, pointer);
    } else {
      return inst->op == IR_ALLOCA ||
             ((inst->op == IR_ARGUMENT || inst->op == IR_LOAD || ir_is_call(inst->op)) &&
              !range_contains(declared_known(function, pointer, nest->scratch).range, 0, inst->type->bits));
    }
  }
  return false;
}

static void visit_null_test(Checker *checker, const Loop *const *loops, IrBlockId block) {
  const IrFunction *function = checker->function;
  const IrInst *branch = ir_terminator(function, block);
  if (branch->op != IR_BR || !branch->operand_count) return;
  const IrInst *test = ir_inst(function, branch->operands[0]);
  const IrConstant *null =
      test->op == IR_ICMP && ir_is_equality(test->detail) ? ir_as_constant(function, test->operands[1]) : NULL;
  if (null && null->type->kind == IR_TYPE_POINTER && ir_constant_is_zero(null) &&
      null_is_invalid(function, null->type) && is_never_null(checker->nest, loops, test->operands[0]))
    decide(checker, branch->operands[0], test->detail == IR_NE, "null test");
}

/* ---- The walk ---- */

static void learn_from_edge(Checker *checker, IrBlockId block) {
  FlowEdges edges = checker->nest->flow.predecessors[block];
  if (edges.count != 1) return;
  const IrBlock *from = ir_block(checker->function, edges.nodes[0]);
  const IrInst *branch = ir_inst(checker->function, from->last);
  if (branch->op == IR_BR && branch->operand_count)
    inequalities_learn(&checker->facts, branch->operands[0], from->successors[0] == block);
}

/* The blocks that are in loops, or dominate them. */
static const bool *find_relevant_blocks(const Nest *nest) {
  const Flow *flow = &nest->flow;
  bool *is_relevant = ARENA_ZEROED(nest->scratch, bool, flow->node_count);
  for (uint32_t rank = flow->reachable_count; --rank;) {
    IrBlockId block = flow->order[rank];
    is_relevant[block] |= flow->loop[block] != FLOW_NONE;
    is_relevant[flow->dominator[block]] |= is_relevant[block];
  }
  return is_relevant;
}

static void walk(Checker *checker) {
  Nest *nest = checker->nest;
  const Flow *flow = &nest->flow;
  const Loop **loops = ARENA_ZEROED(nest->scratch, const Loop *, flow->node_count);
  VEC_FOR_EACH (loop, &nest->loops) loops[loop->header] = loop;
  const bool *is_relevant = find_relevant_blocks(nest);
  const uint32_t *order = frontier_dominator_order(flow, nest->scratch);
  VEC(Scope) scopes = {0};
  for (uint32_t place = 0; place < flow->reachable_count; place++) {
    IrBlockId block = order[place];
    if (!is_relevant[block]) continue;
    while (scopes.count && VEC_LAST(&scopes).until <= place) checker->facts.known.count = VEC_POP(&scopes).known_count;
    VEC_PUSH(nest->scratch, &scopes, (Scope){flow->tree_left[block], checker->facts.known.count});
    learn_from_edge(checker, block);
    if (loops[block] && loop_is_simple(loops[block])) learn_of_loop(checker, loops[block]);
    if (flow->loop[block] == FLOW_NONE) continue;
    checker->is_innermost = loops[flow->loop[block]] && !loops[flow->loop[block]]->height;
    visit_null_test(checker, loops, block);
    if (!checker->facts.known.count) continue;
    IR_FOR_EACH_INST (value, checker->function, block) visit(checker, value);
  }
}

OptWork opt_remove_loop_checks(Optimizer *optimizer) {
  Nest nest;
  if (!nest_find(&nest, optimizer)) return 0;
  IrFunction *function = nest.function;
  uint32_t count = function->insts.count;
  Checker checker = {&nest,
                     function,
                     {.function = function, .arena = nest.scratch},
                     ARENA_ZEROED(nest.scratch, IrValue, count),
                     .unit_tests = {0}};
  walk(&checker);

  /* A test for equality gives the count without a guard of its own, and lets the back end count down to zero. */
  VEC_FOR_EACH (test, &checker.unit_tests) {
    IrInst *comparison = ir_inst(function, test->comparison);
    comparison->detail = test->stays_if ? IR_NE : IR_EQ;
    comparison->flags = 0;
  }
  if (nest.has_changed) ir_apply_replacements(function, checker.replacements, count);
  return nest_finish(&nest, OPT_VALUES | OPT_BLOCKS);
}
