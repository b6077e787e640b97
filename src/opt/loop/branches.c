/* A select waits for its condition, and a branch does not. That matters where the condition itself waits for the select
 * of the trip before, as in `if (a[i] < a[least]) least = i` or a binary search: the trips can then overlap only if the
 * processor is left to guess.
 *
 * The phis that selects feed are the sources. A value's delay is the number of cycles by which it follows them. */
#include "analysis/inductions.h"
#include "ir/calls.h"
#include "opt/opt.h"

enum {
  MOST_SOURCES = 16,
  MOST_SELECTS = 4, /* That share one branch. */
  LEAST_GAIN = 5,   /* In cycles, to pay for the guesses that are wrong. */
  WIDE_TEST = 5,    /* The cycles that it takes to compare pairs of words, and to get flags for the selects. */
  SHORT_TRIP = 8,   /* So few instructions for each comparison take less time than it and a select do. */
  PREDICTABLE_ODDS = 50,
};

typedef struct Delay {
  uint16_t sources; /* A bit for each that it follows. */
  uint16_t cycles;
  bool is_kept; /* It is a source, or what some selects have left of one. */
} Delay;

typedef enum Guess { NO_GUESS, EITHER_WAY, MOSTLY_TRUE, MOSTLY_FALSE } Guess;

/* Selects on one condition, of which none needs another. */
typedef struct Group {
  IrValue condition; /* 0 for a wide minimum or maximum, until it is given one. */
  Guess guess;
  uint32_t count;
  IrValue members[MOST_SELECTS], choices[MOST_SELECTS][2];
} Group;

typedef struct Brancher {
  IrFunction *function;
  OptLoops loops;
  Delay *delays;
  bool has_short_trips; /* The loop at hand. */
  VEC(Group) groups;    /* Those that are to branch. */
} Brancher;

/* ---- Delays ---- */

static Delay delay_of(const Brancher *b, IrValue value) {
  return opt_is_invariant(&b->loops, value) ? (Delay){0} : b->delays[value];
}

static unsigned latency(const IrInst *inst) {
  switch (inst->op) {
  case IR_PHI:
  case IR_TRUNC:
  case IR_ZEXT:
  case IR_FREEZE:
  case IR_PTRTOINT:
  case IR_INTTOPTR:
  case IR_GEP: return 0;
  case IR_MUL:
  case IR_FCMP: return 3;
  case IR_LOAD: return 5;
  default: return ir_op_has(inst->op, IR_TRAPS) && inst->op != IR_CALL ? 12 : ir_is_float(inst->type) ? 3 : 1;
  }
}

static Delay latest_of(const Brancher *b, const IrValue *values, uint32_t count) {
  Delay latest = {0};
  for (uint32_t i = 0; i < count; i++) {
    Delay delay = delay_of(b, values[i]);
    latest.sources |= delay.sources;
    latest.cycles = MAX(latest.cycles, delay.cycles);
  }
  return latest;
}

/* The predicate under which a minimum or a maximum is its first argument; IR_EQ for any other instruction. */
static IrPredicate order_of(const IrInst *inst) {
  switch (ir_intrinsic_of(inst)) {
  case IR_INTRINSIC_SMIN: return IR_SLT;
  case IR_INTRINSIC_SMAX: return IR_SGT;
  case IR_INTRINSIC_UMIN: return IR_ULT;
  case IR_INTRINSIC_UMAX: return IR_UGT;
  default: return IR_EQ;
  }
}

static bool is_wide(const IrType *type) { return type->kind == IR_TYPE_INTEGER && type->bits > 64; }

static void find_delay(Brancher *b, IrValue value) {
  const IrInst *inst = ir_inst(b->function, value);
  Delay delay = latest_of(b, inst->operands, inst->operand_count);
  bool is_wide_test = inst->op == IR_ICMP && is_wide(ir_type_of(b->function, inst->operands[0]));
  if (delay.sources)
    delay.cycles = (uint16_t)MIN(delay.cycles + (is_wide_test ? WIDE_TEST : latency(inst)), UINT16_MAX);
  if (inst->op == IR_SELECT || inst->op == IR_PHI || inst->op == IR_FREEZE || order_of(inst) != IR_EQ)
    for (uint32_t i = 0; i < inst->operand_count; i++) delay.is_kept |= delay_of(b, inst->operands[i]).is_kept;
  b->delays[value] = delay;
}

/* ---- Groups ---- */

static void join_group(const Brancher *b, Group *group, IrValue value) {
  const IrInst *inst = ir_inst(b->function, value), *test = ir_inst(b->function, group->condition);
  if (inst->type->has_references || !inst->type->bits || inst->type->kind == IR_TYPE_VECTOR) return;
  IrValue *choices = group->choices[group->count];
  IrPredicate order = order_of(inst);
  if (inst->op == IR_SELECT && inst->operands[0] == group->condition) {
    memcpy(choices, inst->operands + 1, 2 * sizeof *choices);
  } else if (order != IR_EQ && test->op == IR_ICMP && !ir_is_equality(test->detail) &&
             ir_is_signed_predicate(test->detail) == ir_is_signed_predicate(order)) {
    bool swaps = !(ir_relations(test->detail) & ir_relations(order)),
         is_first = ir_arguments(inst)[0] == test->operands[0];
    if (ir_arguments(inst)[!is_first] != test->operands[0] || ir_arguments(inst)[is_first] != test->operands[1]) return;
    choices[0] = test->operands[swaps];
    choices[1] = test->operands[!swaps];
  } else {
    return;
  }
  group->members[group->count++] = value;
}

static bool needs_group(const IrInst *inst, const Group *group) {
  for (uint32_t i = 0; i < inst->operand_count; i++)
    for (uint32_t j = 0; j < group->count; j++)
      if (inst->operands[i] == group->members[j]) return true;
  return false;
}

/* Of two words, it is a comparison and selects that take several cycles. */
static bool is_wide_extreme(const IrInst *inst) {
  return inst->op == IR_CALL && is_wide(inst->type) && order_of(inst) != IR_EQ;
}

/* It ends before the next comparison, so no two overlap. */
static Group find_group(const Brancher *b, IrValue condition) {
  enum { MOST_PASSED = 12 };
  Group group = {.condition = condition};
  IrValue at = ir_inst(b->function, condition)->next;
  for (unsigned steps = 0; at && steps < MOST_PASSED && group.count < MOST_SELECTS; steps++) {
    const IrInst *inst = ir_inst(b->function, at);
    if (inst->op == IR_ICMP || inst->op == IR_FCMP || is_wide_extreme(inst) || needs_group(inst, &group)) break;
    join_group(b, &group, at);
    at = inst->next;
  }
  return group;
}

/* ---- Deciding ---- */

/* Which of two cursors steps on, as in a merge, is seldom to be guessed. */
static bool is_step_of(const Brancher *b, IrValue value, IrValue old) {
  const IrInst *inst = ir_inst(b->function, value);
  return (inst->op == IR_ADD || inst->op == IR_GEP) && inst->operands[0] == old;
}

/* Whether a trip only moves one bound or the other, as the plain binary search does. A loop that does more has other
 * work to wait with, and wrong guesses would undo that too. */
static bool narrows_interval(const Brancher *b, const Group *group) {
  for (uint32_t i = 0; i < group->count; i++)
    if (!delay_of(b, group->members[i]).is_kept) return false;
  return b->loops.loop.block_count == 1;
}

/* By a select that either keeps what the condition waits for, or replaces it. If the replacement comes from elsewhere,
 * the loop is looking for a record, and those are soon rare. */
static Guess guess_update(const Brancher *b, const Group *group, const IrValue choices[2]) {
  Delay condition = delay_of(b, group->condition);
  bool keeps_if = delay_of(b, choices[0]).is_kept;
  Delay old = delay_of(b, choices[!keeps_if]), new = delay_of(b, choices[keeps_if]);
  if (!old.is_kept || !(old.sources & condition.sources) || is_step_of(b, choices[keeps_if], choices[!keeps_if]))
    return NO_GUESS;
  bool gains = condition.cycles >= MAX(old.cycles, new.cycles) + LEAST_GAIN;
  if (new.sources) return gains && narrows_interval(b, group) ? EITHER_WAY : NO_GUESS;
  bool is_record =
      b->has_short_trips && group->count > 1 && !ir_is_equality(ir_inst(b->function, group->condition)->detail);
  return !gains && !is_record ? NO_GUESS : keeps_if ? MOSTLY_TRUE : MOSTLY_FALSE;
}

static Guess guess(const Brancher *b, const Group *group) {
  Guess best = NO_GUESS;
  for (uint32_t i = 0; i < group->count; i++) {
    const IrInst *inst = ir_inst(b->function, group->members[i]);
    const uint32_t *weights = inst->op == IR_SELECT ? inst->weights : NULL;
    if (inst->flags & IR_UNPREDICTABLE) return NO_GUESS;
    if (weights && MAX(weights[0], weights[1]) <= PREDICTABLE_ODDS * (uint64_t)MIN(weights[0], weights[1]))
      return NO_GUESS;
    if (weights) return weights[0] > weights[1] ? MOSTLY_TRUE : MOSTLY_FALSE;
    if (!best) best = guess_update(b, group, group->choices[i]);
  }
  return best;
}

/* Returns whether there are any. */
static bool find_sources(Brancher *b, IrBlockId header) {
  IrBlockId latch = opt_latch_of(b->loops.flow, header);
  unsigned count = 0;
  IR_FOR_EACH_PHI (value, b->function, header) {
    const IrInst *phi = ir_inst(b->function, value);
    const IrInst *next = ir_inst(b->function, phi->operands[phi->incoming[0] != latch]);
    if (count == MOST_SOURCES || (next->op != IR_SELECT && order_of(next) == IR_EQ)) continue;
    if (!b->delays) b->delays = ARENA_ZEROED(b->loops.arena, Delay, b->function->insts.count);
    b->delays[value] = (Delay){.sources = (uint16_t)BIT(count++), .is_kept = true};
  }
  return count;
}

static bool has_short_trips(const Brancher *b) {
  uint64_t size = 0, comparisons = 0;
  for (uint32_t i = 0; i < b->loops.loop.block_count; i++)
    IR_FOR_EACH_INST (value, b->function, b->loops.loop.blocks[i]) {
      const IrInst *inst = ir_inst(b->function, value);
      size += latency(inst) != 0;
      comparisons += inst->op == IR_ICMP || inst->op == IR_FCMP;
    }
  return size + SHORT_TRIP <= SHORT_TRIP * comparisons; /* One of them ends the loop. */
}

/* Its members then wait only for their choices. */
static void consider(Brancher *b, Group group) {
  if (!(group.guess = guess(b, &group))) return;
  VEC_PUSH(b->loops.arena, &b->groups, group);
  for (uint32_t i = 0; i < group.count; i++) {
    Delay *delay = &b->delays[group.members[i]];
    delay->cycles = latest_of(b, group.choices[i], 2).cycles;
  }
}

static void consider_wide_extreme(Brancher *b, IrValue value) {
  const IrValue *arguments = ir_arguments(ir_inst(b->function, value));
  bool keeps_if = delay_of(b, arguments[0]).is_kept;
  if (!delay_of(b, arguments[!keeps_if]).is_kept || delay_of(b, arguments[keeps_if]).sources) return;
  Group group = {0, keeps_if ? MOSTLY_TRUE : MOSTLY_FALSE, 1, {value}, {{arguments[0], arguments[1]}}};
  VEC_PUSH(b->loops.arena, &b->groups, group);
}

static void search_loop(Brancher *b) {
  const OptLoop *loop = &b->loops.loop;
  Group group = {0};
  b->has_short_trips = has_short_trips(b);
  for (uint32_t i = 0; i < loop->block_count; i++)
    IR_FOR_EACH_INST (value, b->function, loop->blocks[i]) {
      IrOp op = ir_inst(b->function, value)->op;
      if (op != IR_PHI || i) find_delay(b, value);
      if (op == IR_ICMP || op == IR_FCMP) group = find_group(b, value);
      if (group.count && value == group.members[group.count - 1]) consider(b, group);
      if (is_wide_extreme(ir_inst(b->function, value))) consider_wide_extreme(b, value);
    }
}

/* ---- Rewriting ---- */

/* The block ends after the last member, and they all move to the next, which is returned. */
static IrBlockId cut_after(IrFunction *function, const Group *group) {
  IrBlockId join = ir_cut_block(function, ir_inst(function, group->members[group->count - 1])->next);
  for (uint32_t i = 0; i < group->count; i++)
    ir_move_before(function, ir_block(function, join)->first, group->members[i]);
  return join;
}

/* The less likely way has a block of its own. */
static void branch(IrFunction *function, const Group *group, IrBlockId head, IrBlockId join) {
  static const uint32_t weights[] = {15, 1, 15};
  IrBlockId arm = ir_add_block(function);
  ir_append_jump(function, arm, join);
  IrValue value = ir_add_inst(function, IR_BR, ir_void_type(function), &group->condition, 1);
  ir_append(function, head, value);
  IrInst *test = ir_inst(function, value);
  test->position = ir_inst(function, group->condition)->position;
  test->debug_location = ir_inst(function, group->condition)->debug_location;
  test->weights = group->guess == EITHER_WAY ? NULL : weights + (group->guess == MOSTLY_FALSE);

  bool arm_if = group->guess != MOSTLY_TRUE;
  IrBlockId targets[2] = {arm_if ? arm : join, arm_if ? join : arm};
  IrBlockId sources[2] = {arm_if ? arm : head, arm_if ? head : arm};
  ir_block(function, head)->successors = arena_copy(function->arena, targets, sizeof targets);
  ir_block(function, head)->successor_count = 2;
  for (uint32_t i = 0; i < group->count; i++) {
    IrInst *phi = ir_inst(function, group->members[i]);
    phi->op = IR_PHI;
    phi->flags = 0;
    phi->operands = arena_copy(function->arena, group->choices[i], sizeof group->choices[i]);
    phi->operand_count = 2;
    phi->incoming = arena_copy(function->arena, sources, sizeof sources);
  }
}

/* From the last, so that each instruction moves once. The new phis come only when the old ones have been renamed. */
static void rewrite(Brancher *b) {
  IrFunction *function = b->function;
  VEC_FOR_EACH (group, &b->groups)
    if (!group->condition)
      group->condition = ir_insert_compare(function, group->members[0], order_of(ir_inst(function, group->members[0])),
                                           group->choices[0][0], group->choices[0][1]);
  IrTails tails = ir_begin_renaming(function, b->loops.arena);
  IrBlockId *joins = ARENA_ARRAY(b->loops.arena, IrBlockId, b->groups.count);
  for (uint32_t i = b->groups.count; i--;) {
    IrBlockId block = ir_inst(function, b->groups.items[i].condition)->block;
    joins[i] = cut_after(function, &b->groups.items[i]);
    if (tails.of[block] == block) tails.of[block] = joins[i];
  }
  ir_finish_renaming(function, tails);
  for (uint32_t i = 0; i < b->groups.count; i++)
    branch(function, &b->groups.items[i], ir_inst(function, b->groups.items[i].condition)->block, joins[i]);
}

void opt_branch_for_selects(IrFunction *function, const Flow *flow, IndexVec headers, Arena *arena) {
  Brancher b = {.function = function, .loops = {.function = function, .flow = flow, .arena = arena}};
  VEC_FOR_EACH (header, &headers)
    if (find_sources(&b, *header) && opt_enter_loop(&b.loops, *header)) search_loop(&b);
  if (b.groups.count) rewrite(&b);
}
