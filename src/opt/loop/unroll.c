/* Unrolling, of innermost loops. One whose trips are few and known has all but the last copied in front of it. Another
 * gets a main loop of several copies, which has none of its counted exits: so that also takes out the bounds checks
 * that could not be proved. */
#include "ir/evaluate.h"
#include "opt/loop/hints.h"
#include "opt/loop/main_loop.h"

enum {
  MOST_FULL_SIZE = 160,
  MOST_FULL_TRIPS = 32,
  MOST_UNSURE_TRIPS = 8, /* Of a loop that may leave sooner. */
  MOST_ASKED_SIZE = 1 << 13,
  MOST_GROUP_SIZE = 16,
  MOST_GROUP = 4,
  MOST_CHECKED_SIZE = 32, /* Of a loop that is copied to be rid of checks. */
  USUAL_ASKED_GROUP = 4,
  LEAST_SUMMED = 8,
};

static uint32_t count_phis(const Loop *loop) {
  uint32_t count = 0;
  IR_FOR_EACH_PHI (phi, loop->function, loop->header) count++;
  return count;
}

/* ---- In full ---- */

/* Whether a phi starts as a constant, and each trip shifts, multiplies or divides it by another. */
static bool match_scaling(const Loop *loop, IrValue phi, uint64_t *first, uint64_t *factor) {
  const IrInst *inst = ir_inst(loop->function, phi);
  if (inst->op != IR_PHI || inst->block != loop->header || inst->type->bits > 64) return false;
  const IrInst *step = ir_inst(loop->function, *loop_back_value(loop, phi));
  return (step->op == IR_SHL || step->op == IR_LSHR || step->op == IR_ASHR || step->op == IR_MUL ||
          step->op == IR_UDIV || step->op == IR_SDIV) &&
         step->operands[0] == phi && ir_match_bits(loop->function, step->operands[1], factor) &&
         ir_match_bits(loop->function, *loop_first_value(loop, phi), first);
}

/* The exit that it is known to take, and after how many trips. A counter that is scaled is followed through them. */
static bool find_last_exit(const Loop *loop, CountedExit *exit) {
  CountedExits exits;
  trips_find_exits(loop, &exits);
  const CountedExit *earliest = trips_earliest_exit(&exits);
  if (earliest) *exit = *earliest;
  if (earliest || !loop_is_simple(loop) || !trips_match_test(loop, loop->latch, exit)) return earliest;
  const IrInst *step = ir_inst(loop->function, exit->tested);
  IrValue phi = step->op == IR_PHI || !step->operand_count ? exit->tested : step->operands[0];
  uint64_t counter, factor, bound;
  if (!match_scaling(loop, phi, &counter, &factor) || !ir_match_bits(loop->function, exit->bound, &bound) ||
      (phi != exit->tested && *loop_back_value(loop, phi) != exit->tested))
    return false;
  step = ir_inst(loop->function, *loop_back_value(loop, phi));
  for (exit->constant = 0; exit->constant < MOST_FULL_TRIPS; exit->constant++) {
    IrResult next = ir_evaluate(step->op, 0, step->type->bits, counter, factor);
    if (next.outcome != IR_GIVES_VALUE) return false;
    if (!ir_compare(exit->predicate, step->type->bits, phi == exit->tested ? counter : next.word, bound)) return true;
    counter = next.word;
  }
  return false;
}

static bool folds(Nest *nest, const Loop *loop, IrValue value, const bool *is_folded) {
  const IrInst *inst = ir_inst(nest->function, value);
  Induction induction;
  uint64_t first, factor;
  if (match_scaling(loop, value, &first, &factor)) return true;
  if (inst->op == IR_PHI)
    return evolution_find_induction(loop, value, &induction) &&
           (ir_as_constant(nest->function, induction.first) || inst->type->kind == IR_TYPE_POINTER);
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (!is_folded[inst->operands[i]] && !ir_as_constant(nest->function, inst->operands[i])) return false;
  if (inst->op != IR_LOAD) return inst->op == IR_BR || inst->op == IR_SWITCH || ir_is_pure(nest->function, inst);
  const IrGlobal *table = alias_locate_access(&nest->aliases, inst).global;
  return table && table->is_constant;
}

/* How much of each trip becomes constants. */
static uint32_t folded_size(Nest *nest, const Loop *loop, bool *is_folded) {
  uint32_t size = 0;
  VEC_FOR_EACH (value, &nest->body.insts)
    if ((is_folded[*value] = folds(nest, loop, *value, is_folded))) size += nest_size_of(nest, *value);
  VEC_FOR_EACH (value, &nest->body.insts) is_folded[*value] = false;
  return size;
}

static bool is_only_added_to(const IrFunction *function, IrValue phi, IrValue next) {
  const IrInst *sum = ir_inst(function, next);
  return (sum->op == IR_ADD || sum->op == IR_GEP) &&
         (sum->operands[0] == phi || sum->operands[sum->operand_count - 1] == phi);
}

/* The vectorizer makes one trip of such a loop, and could not put its copies together again. Those of a loop over a
 * local or a global may fold. */
static bool sums_narrow_array(const Nest *nest, const Loop *loop, uint64_t trips) {
  if (trips < LEAST_SUMMED || trips % LEAST_SUMMED || loop->blocks.count > 2 || nest->body.exit_count > 1 ||
      !nest->optimizer->vectors.register_bits)
    return false;
  bool has_loads = false;
  VEC_FOR_EACH (value, &nest->body.insts) {
    const IrInst *inst = ir_inst(nest->function, *value);
    Evolution address;
    if (inst->op == IR_PHI && !is_only_added_to(nest->function, *value, *loop_back_value(loop, *value))) return false;
    if (inst->op == IR_BR || inst->op == IR_PHI || ir_is_pure(nest->function, inst)) continue;
    if (inst->op != IR_LOAD || inst->type->size > 2 || !evolution_find(loop, inst->operands[0], &address) ||
        address.step != (int64_t)inst->type->size || ir_inst(nest->function, address.start.pointer)->op == IR_ALLOCA ||
        ir_as_constant(nest->function, address.start.pointer))
      return false;
    has_loads = true;
  }
  return has_loads;
}

static bool is_worth_unrolling_fully(Nest *nest, const Loop *loop, bool *is_folded) {
  CountedExit exit;
  if (!find_last_exit(loop, &exit) || exit.constant >= MOST_ASKED_SIZE) return false;
  uint64_t trips = exit.constant + 1, size = nest_loop_size(nest, loop);
  if (size == UNCOPYABLE) return false;
  LoopHints hints = hints_of_loop(loop, nest->scratch);
  if (hints.flags & HINT_NO_UNROLLING || (hints.unroll_count && hints.unroll_count < trips)) return false;
  if (hints.unroll_count || hints.flags & (HINT_UNROLL | HINT_UNROLL_FULLY)) {
    if (trips * size <= MOST_ASKED_SIZE && nest_spend(nest, trips * size / 8)) return true;
    LOOP_REMARK(nest, loop, "not unrolled fully: it would be too large");
    return false;
  }
  nest_list_body(nest, loop);
  if (hints.flags & HINT_VECTORIZE || trips > (nest->body.exit_count > 1 ? MOST_UNSURE_TRIPS : MOST_FULL_TRIPS))
    return false;
  if (sums_narrow_array(nest, loop, trips)) return false;
  uint64_t left = trips * (size - MIN(folded_size(nest, loop, is_folded), size - 1));
  return left <= (nest_favours_size(nest, loop) ? size : MAX(size, MOST_FULL_SIZE)) &&
         nest_spend(nest, (trips - 1) * size);
}

static bool indexes_local(Nest *nest, const Loop *loop) {
  nest_list_body(nest, loop);
  VEC_FOR_EACH (value, &nest->body.insts)
    if (ir_inst(nest->function, *value)->op == IR_GEP &&
        ir_inst(nest->function, alias_locate(&nest->aliases, *value, 0).object)->op == IR_ALLOCA)
      return true;
  return false;
}

static void unroll_fully(Regions *regions, const Loop *loop) {
  Nest *nest = regions->nest;
  CountedExit exit;
  if (!find_last_exit(loop, &exit)) return; /* Closing another loop has hidden its bounds. */
  LOOP_REMARK(nest, loop, "unrolled fully, for %u trips", (unsigned)exit.constant + 1);
  IrValue *firsts = ARENA_ARRAY(nest->scratch, IrValue, count_phis(loop)), *first = firsts;
  IR_FOR_EACH_PHI (phi, nest->function, loop->header) *first++ = *loop_first_value(loop, phi);
  IrBlockId from = loop->entry;
  for (uint64_t trip = 0; trip < exit.constant; trip++) {
    from = regions_copy_trip(regions, loop, from, firsts);
    nest_decide_branch(nest, regions->blocks[exit.block], exit.stays_if);
  }
  /* The back edge is dead. With one value on both, the last trip folds as soon as the others do. */
  IR_FOR_EACH_PHI (phi, nest->function, loop->header)
    *loop_first_value(loop, phi) = *loop_back_value(loop, phi) = *firsts++;
  nest_rename_edge(nest, loop->header, loop->entry, from);
  nest_decide_branch(nest, exit.block, !exit.stays_if);
  nest_note_removal(nest, loop);
  if (indexes_local(nest, loop)) nest->more_work |= OPT_ALLOCAS;
}

OptWork opt_unroll_fully(Optimizer *optimizer) {
  Nest nest;
  if (!nest_find(&nest, optimizer)) return 0;
  Regions regions = regions_begin(&nest);
  bool *is_folded = ARENA_ZEROED(nest.scratch, bool, nest.function->insts.count);
  VEC_FOR_EACH (loop, &nest.loops)
    if (!loop->height && is_worth_unrolling_fully(&nest, loop, is_folded)) regions_add(&regions, loop, false);
  if (!regions_close(&regions)) return nest_finish(&nest, 0);
  VEC_FOR_EACH (loop, &nest.loops)
    if (regions_is_closed(&regions, loop)) unroll_fully(&regions, loop);
  return nest_finish(&nest, OPT_VALUES | OPT_BLOCKS | OPT_OBJECTS);
}

/* ---- In groups ---- */

/* A call costs far more than a trip's test, and vectors are wide enough already. */
static bool runs_straight(const Nest *nest) {
  VEC_FOR_EACH (value, &nest->body.insts) {
    const IrInst *inst = ir_inst(nest->function, *value);
    if (inst->type->kind == IR_TYPE_VECTOR ||
        (inst->op == IR_STORE && accessed_type(nest->function, inst)->kind == IR_TYPE_VECTOR))
      return false;
    if (!ir_always_continues(inst)) return false;
  }
  return !nest_makes_calls(nest);
}

/* By its weights. What is left of a loop after a main loop has such weights. */
static bool is_said_to_be_short(const Nest *nest, const CountedExits *exits) {
  const CountedExit *last = &exits->items[exits->count - 1];
  const uint32_t *weights = ir_terminator(nest->function, last->block)->weights;
  return weights && weights[!last->stays_if] <= (uint64_t)MAIN_LOOP_REMAINDER_TRIPS * weights[last->stays_if];
}

/* Each trip of such a loop waits for the last one's load, so there is nothing to overlap or to save. */
static bool chases_pointer(const Loop *loop) {
  const IrFunction *function = loop->function;
  IR_FOR_EACH_PHI (phi, function, loop->header) {
    const IrInst *next = ir_inst(function, *loop_back_value(loop, phi));
    if (next->op != IR_LOAD) continue;
    const IrInst *address = ir_inst(function, next->operands[0]);
    if (next->operands[0] == phi || (address->op == IR_GEP && address->operands[0] == phi)) return true;
  }
  return false;
}

/* What each copy in a group costs: it has no counted tests, and its counters and addresses are offsets from the
 * first's. */
static uint32_t size_in_group(const Nest *nest, const Loop *loop, const CountedExits *exits) {
  uint32_t size = 0;
  VEC_FOR_EACH (value, &nest->body.insts) {
    const IrInst *inst = ir_inst(nest->function, *value);
    Evolution evolution;
    bool is_linear = (inst->op == IR_ADD || inst->op == IR_MUL || inst->op == IR_SHL || inst->op == IR_SEXT ||
                      inst->op == IR_ZEXT) &&
                     evolution_find(loop, *value, &evolution);
    if (!is_linear && inst->op != IR_BR) size += nest_size_of(nest, *value);
  }
  return size - MIN(size, exits->count);
}

/* How many trips a group has, or 0 for no main loop. */
static uint32_t choose_group(Nest *nest, const Loop *loop, const CountedExits *exits) {
  uint32_t size = nest_loop_size(nest, loop), group = 0;
  if (size > MOST_ASKED_SIZE) return 0;
  LoopHints hints = hints_of_loop(loop, nest->scratch);
  nest_list_body(nest, loop);
  if (hints.flags & (HINT_NO_UNROLLING | HINT_NO_REMAINDER) || is_said_to_be_short(nest, exits)) return 0;
  if (hints.unroll_count || hints.flags & HINT_UNROLL) {
    group = (uint32_t)BIT(highest_bit(hints.unroll_count ? hints.unroll_count : USUAL_ASKED_GROUP));
    return (uint64_t)group * size <= MOST_ASKED_SIZE && nest_spend(nest, group * size / 8) ? group : 0;
  }
  if (nest_favours_size(nest, loop) || !runs_straight(nest) || chases_pointer(loop)) return 0;
  if (nest->body.exit_count != exits->count) return 0;
  if (exits->count > 1 && size <= MOST_CHECKED_SIZE) group = 1;
  if (loop->blocks.count <= exits->count + 1 && size <= MOST_CHECKED_SIZE) {
    uint32_t each = size_in_group(nest, loop, exits);
    for (uint32_t more = 2; more <= MOST_GROUP && more * each <= MOST_GROUP_SIZE; more *= 2) group = more;
  }
  const CountedExit *earliest = trips_earliest_exit(exits);
  return (!earliest || earliest->constant >= (uint64_t)4 * group) && nest_spend(nest, (uint64_t)group * size) ? group
                                                                                                              : 0;
}

static void unroll_in_groups(Regions *regions, const Loop *loop, const CountedExits *exits, uint32_t group) {
  Nest *nest = regions->nest;
  if (group > 1)
    LOOP_REMARK(nest, loop, "unrolled by %u", group);
  else
    LOOP_REMARK(nest, loop, "given a copy without its %u counted tests", exits->count);
  nest_list_body(nest, loop);
  MainLoop main = main_loop_plan(regions, loop, exits);
  main_loop_begin(&main, group);
  Stage stage = main_loop_open_stage(&main, group);
  uint32_t count = count_phis(loop), index = 0;
  IrValue *firsts = ARENA_ARRAY(nest->scratch, IrValue, count), *phis = ARENA_ZEROED(nest->scratch, IrValue, count);
  IR_FOR_EACH_PHI (phi, nest->function, loop->header) {
    Induction induction;
    if (evolution_find_induction(loop, phi, &induction))
      firsts[index] =
          compute_advance(main_loop_cursor(&main, main.block), induction.first, induction.step, stage.index);
    else
      firsts[index] = phis[index] = main_loop_add_phi(&main, &stage, *loop_first_value(loop, phi));
    index++;
  }
  for (uint32_t trip = 0; trip < group; trip++) {
    main.block = regions_copy_trip(regions, loop, main.block, firsts);
    for (const CountedExit *exit = exits->items; exit < exits->items + exits->count; exit++)
      nest_decide_branch(nest, regions->blocks[exit->block], exit->stays_if);
    VEC_FOR_EACH (value, &nest->body.insts)
      if (trip + 1 < group && ir_is_poll(ir_inst(nest->function, *value)))
        ir_remove(nest->function, regions_twin(regions, loop, *value));
  }
  for (uint32_t i = 0, next = 0; i < count; i++)
    if (phis[i]) main_loop_complete_phi(&main, phis[i], main.carried.items[next++].value = firsts[i]);
  main_loop_close_stage(&main, &stage);
  main_loop_end(&main);
}

OptWork opt_unroll_partly(Optimizer *optimizer) {
  Nest nest;
  if (!nest_find(&nest, optimizer)) return 0;
  Regions regions = regions_begin(&nest);
  uint32_t *groups = ARENA_ZEROED(nest.scratch, uint32_t, nest.loops.count);
  CountedExits exits;
  for (uint32_t i = 0; i < nest.loops.count; i++) {
    const Loop *loop = &nest.loops.items[i];
    if (!loop->height && main_loop_find_exits(loop, &exits) && (groups[i] = choose_group(&nest, loop, &exits)))
      regions_add(&regions, loop, false);
  }
  if (!regions_close(&regions)) return nest_finish(&nest, 0);
  for (uint32_t i = 0; i < nest.loops.count; i++)
    if (regions_is_closed(&regions, &nest.loops.items[i]) && main_loop_find_exits(&nest.loops.items[i], &exits))
      unroll_in_groups(&regions, &nest.loops.items[i], &exits, groups[i]);
  return nest_finish(&nest, OPT_VALUES | OPT_BLOCKS);
}
