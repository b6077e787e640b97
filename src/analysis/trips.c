#include "analysis/trips.h"

bool trips_match_test(const Loop *loop, IrBlockId block, CountedExit *exit) {
  const IrFunction *function = loop->function;
  const IrBlock *from = ir_block(function, block);
  const IrInst *branch = ir_inst(function, from->last);
  if (branch->op != IR_BR || !branch->operand_count || loop->flow->loop[block] != loop->header) return false;
  bool stays_if = loop_contains(loop, from->successors[0]);
  if (stays_if == loop_contains(loop, from->successors[1]) || !loop_always_runs(loop, block)) return false;
  const IrInst *test = ir_inst(function, branch->operands[0]);
  if (test->op != IR_ICMP) return false;
  bool swaps = loop_is_invariant(loop, test->operands[0]);
  if (swaps == loop_is_invariant(loop, test->operands[1])) return false;
  IrPredicate predicate = stays_if ? test->detail : ir_negate_predicate(test->detail);
  exit->block = block;
  exit->stays_if = stays_if;
  exit->comparison = branch->operands[0];
  exit->tested = test->operands[swaps];
  exit->bound = test->operands[!swaps];
  exit->predicate = swaps ? ir_swap_predicate(predicate) : predicate;
  return true;
}

/* The flags of the induction whose present or next value is tested. */
static uint32_t tested_flags(const Loop *loop, IrValue tested) {
  Induction induction;
  IR_FOR_EACH_PHI (phi, loop->function, loop->header)
    if (phi == tested || *loop_back_value(loop, phi) == tested)
      return evolution_find_induction(loop, phi, &induction) ? induction.flags : 0;
  return 0;
}

/* A value that steps over its bound, or wraps round before it, goes on. */
static bool is_exact(const Loop *loop, const CountedExit *exit) {
  if (magnitude(exit->evolution.step) == 1 && !(ir_relations(exit->predicate) & IR_EQUAL)) return true;
  uint32_t signs = ir_is_signed_predicate(exit->predicate) ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP;
  return tested_flags(loop, exit->tested) & (exit->predicate == IR_NE ? UINT32_MAX : signs);
}

/* opt/loop/compute.c does the same at run time. */
static uint64_t constant_count(const Loop *loop, const CountedExit *exit) {
  const Sum *start = &exit->evolution.start;
  int64_t ahead, step = exit->evolution.step;
  if (!sum_distance(loop->function, &exit->limit, start, &ahead)) return UNKNOWN_COUNT;
  uint64_t distance = (step < 0 ? -(uint64_t)ahead : (uint64_t)ahead) & low_bits(start->bits);
  if (exit->predicate == IR_NE) return distance % magnitude(step) ? UNKNOWN_COUNT : distance / magnitude(step);
  if (!sum_is_constant(start)) return UNKNOWN_COUNT;
  uint64_t first = (uint64_t)start->offset, bound = (uint64_t)exit->limit.offset;
  if (!ir_compare(exit->predicate, start->bits, first, bound)) return 0;
  uint64_t count = (distance - !(ir_relations(exit->predicate) & IR_EQUAL)) / magnitude(step) + 1;
  return ir_compare(exit->predicate, start->bits, first + count * (uint64_t)step, bound) ? UNKNOWN_COUNT : count;
}

static bool count_exit(const Loop *loop, CountedExit *exit) {
  Evolution bound;
  if (!evolution_find(loop, exit->tested, &exit->evolution) || !exit->evolution.step) return false;
  unsigned stops = exit->evolution.step > 0 ? IR_GREATER : IR_LESS;
  if (exit->predicate == IR_EQ || (exit->predicate != IR_NE && ir_relations(exit->predicate) & stops)) return false;
  if (!evolution_find(loop, exit->bound, &bound)) return false;
  exit->limit = bound.start;

  /* Only within one object does a distance between references stay the same. */
  Sum difference;
  if (ir_type_of(loop->function, exit->bound)->has_references &&
      !sum_subtract(loop->function, &exit->limit, &exit->evolution.start, &difference))
    return false;
  exit->constant = constant_count(loop, exit);
  exit->is_exact = exit->constant != UNKNOWN_COUNT || is_exact(loop, exit);
  return true;
}

void trips_find_exits(const Loop *loop, CountedExits *exits) {
  exits->count = 0;
  for (uint32_t i = 0; loop_is_simple(loop) && i < loop->blocks.count && exits->count < MOST_COUNTED_EXITS; i++) {
    CountedExit *exit = &exits->items[exits->count];
    exits->count += trips_match_test(loop, loop->blocks.items[i], exit) && count_exit(loop, exit);
  }
}

const CountedExit *trips_earliest_exit(const CountedExits *exits) {
  const CountedExit *earliest = NULL;
  for (const CountedExit *exit = exits->items; exit < exits->items + exits->count; exit++)
    if (exit->constant < (earliest ? earliest->constant : UNKNOWN_COUNT)) earliest = exit;
  return earliest;
}

uint64_t loop_most_trips(const Loop *loop) {
  CountedExits exits;
  trips_find_exits(loop, &exits);
  const CountedExit *earliest = trips_earliest_exit(&exits);
  return earliest ? earliest->constant + 1 : UNKNOWN_COUNT;
}
