/* Chooses how many trips to make at once. A vector of more than one register is what unrolls a vector loop. */
#include "opt/vector/plan.h"

enum {
  LOOP_COST = 2,    /* Of stepping and testing the index. */
  FORK_COST = 2,    /* That of a branch within a trip which is sometimes mispredicted. */
  SHUFFLE_COST = 2, /* For each register of each field, without interleaving accesses. */
  SLOW_SHUFFLE_COST = 16,
  MUCH_ARITHMETIC = 5,  /* The cost of a trip, for each access. */
  SMALL_BODY = 24,      /* One that costs no more than this for a register of its widest lanes is doubled. */
  TINY_BODY = 6,        /* One like this is doubled again, */
  LONG_LOOP = 64,       /* if it is known to fill this many vectors. */
  LEAST_TO_FOLLOW = 16, /* A loop this wide gets an epilogue, */
  EPILOGUE_SHARE = 4,   /* of this fraction of its width. */
};

static unsigned access_cost(const Plan *plan, const Access *access, unsigned width) {
  unsigned registers = lanes_registers(plan->target, access->type->bits, width);
  unsigned fields = (unsigned)(access->address.step / (int64_t)access->type->size);
  switch (access->form) {
  case ACCESS_UNIFORM: return access->is_masked ? 6 : 2;
  case ACCESS_CONTIGUOUS: return registers * (1 + access->is_masked + 2 * (access->address.step < 0));
  case ACCESS_INTERLEAVED: {
    unsigned whole = lanes_registers(plan->target, fields * access->type->bits, width);
    unsigned sorting = access->type->bits > 16 ? 1 : plan->target->shuffles_bytes ? SHUFFLE_COST : SLOW_SHUFFLE_COST;
    if (access->word_bits > 8 * access->address.step)
      return 2 * lanes_registers(plan->target, access->word_bits, width) + (access->partner == access ? 2 * width : 0);
    if (access->word_bits) sorting = 2U + access->is_store;
    return whole * ((access->partner == access) + (plan->target->interleaves ? 0 : sorting));
  }
  case ACCESS_STRIDED: return (access->type->bits == 8 ? 3 : 2) * width;
  case ACCESS_INDEXED: return 3 * width;
  case ACCESS_MERGED: return 2 * registers;
  }
  return 0;
}

static unsigned operands_cost(const Plan *plan, const IrValue *operands, uint32_t count, unsigned bits,
                              unsigned width) {
  unsigned cost = 0;
  for (uint32_t i = 0; i < count; i++) {
    const Lane *lane = plan_lane(plan, operands[i]);
    if (lane && !lane->is_uniform && lane->bits > 1 && bits > 1)
      cost += lanes_resizing_cost(plan->target, lane->bits, bits, width);
  }
  return cost;
}

static unsigned instruction_cost(const Plan *plan, const IrInst *inst, const Lane *lane, unsigned width) {
  const VectorTarget *target = plan->target;
  if (lane->access) return lane->is_uniform ? 0 : access_cost(plan, lane->access, width);
  if (inst->op == IR_BR) return plan_forks(plan, inst->block) ? lanes_registers(target, 16, width) : 0;
  if (inst->op == IR_SWITCH)
    return 2 * (inst->operand_count - 1) *
           lanes_registers(target, ir_type_of(plan->function, inst->operands[0])->bits, width);
  if (!lane->demanded) return 0;
  if (inst->op == IR_PHI && inst->block == plan->loop->header)
    return lane->reduction ? 0 : lanes_registers(target, lane->bits, width);
  if (inst->op == IR_PHI) return 2 * (inst->operand_count - 1) * lanes_registers(target, lane->bits, width);
  uint32_t count;
  const IrValue *operands = lanes_operands(plan->function, inst, &count);
  if (inst->op == IR_TRUNC || inst->op == IR_ZEXT || inst->op == IR_SEXT) {
    const Lane *source = plan_lane(plan, operands[0]);
    return source && !lane->is_uniform ? lanes_resizing_cost(target, source->bits, lane->bits, width) : 0;
  }
  unsigned bits = plan_operand_bits(plan, inst, lane);
  unsigned cost =
      lanes_cost(target, plan->function, inst, bits, width, count > 1 && plan_is_uniform(plan, operands[count - 1]));
  if (lane->is_uniform && cost < NO_VECTOR_FORM) return 0;
  return cost + (ir_is_cast(inst->op) ? 0 : operands_cost(plan, operands, count, bits, width));
}

static uint64_t vector_cost(const Plan *plan, unsigned width) {
  uint64_t cost = LOOP_COST;
  const IndexVec *insts = &plan->nest->body.insts;
  for (uint32_t place = 0; place < insts->count; place++)
    cost += instruction_cost(plan, ir_inst(plan->function, insts->items[place]), &plan->lanes[place], width);
  return cost;
}

/* In halves, as a conditional block is taken to run every other trip. A load extends for free. */
static uint64_t scalar_cost(const Plan *plan) {
  uint64_t cost = 0;
  VEC_FOR_EACH (value, &plan->nest->body.insts) {
    const IrInst *inst = ir_inst(plan->function, *value);
    if ((inst->op == IR_ZEXT || inst->op == IR_SEXT) && ir_inst(plan->function, inst->operands[0])->op == IR_LOAD)
      continue;
    unsigned own = ir_is_terminator(inst->op) && plan_forks(plan, inst->block) ? FORK_COST * inst->operand_count
                                                                               : lanes_scalar_cost(inst);
    cost += (uint64_t)own * (1 + loop_always_runs(plan->loop, inst->block));
  }
  return cost;
}

/* By a quarter at least, which pays for setting it up. */
static bool is_faster(const Plan *plan, unsigned width) {
  return 8 * vector_cost(plan, width) <= 3 * scalar_cost(plan) * width;
}

/* With none, it must have much arithmetic, or all that it would save is what unrolling saves. */
static bool has_vector_access(const Plan *plan) {
  VEC_FOR_EACH (access, &plan->accesses)
    if (access->form == ACCESS_CONTIGUOUS || access->form == ACCESS_INTERLEAVED) return true;
  return !plan->accesses.count;
}

static bool is_mostly_arithmetic(const Plan *plan) {
  return scalar_cost(plan) / 2 >= (uint64_t)MUCH_ARITHMETIC * plan->accesses.count;
}

static uint32_t natural_width(const Plan *plan, uint64_t trips) {
  unsigned narrowest = 64, widest = 8, register_bits = plan->target->register_bits;
  for (uint32_t place = 0; place < plan->nest->body.insts.count; place++) {
    const Lane *lane = &plan->lanes[place];
    unsigned bits = lane->access ? MAX(lane->access->type->bits, lane->bits) : lane->bits;
    if (bits < 8 || lane->is_uniform) continue;
    widest = MAX(widest, bits);
    if (lane->access || lane->reduction) narrowest = MIN(narrowest, bits);
  }
  uint32_t width = MIN(register_bits / narrowest, 2 * register_bits / widest);
  uint64_t cost = plan->nest->optimizer->size_goal ? UINT64_MAX : vector_cost(plan, register_bits / widest);
  if (cost <= TINY_BODY && trips != UNKNOWN_COUNT && trips >= (uint64_t)LONG_LOOP * width) return 4 * width;
  return cost <= SMALL_BODY ? 2 * width : width;
}

bool plan_width(Plan *plan) {
  const LoopHints *hints = &plan->hints;
  const CountedExit *earliest = trips_earliest_exit(&plan->exits);
  uint64_t trips = earliest ? earliest->constant + (plan->exits.count == 1 && !plan->reads_ahead) : UNKNOWN_COUNT;
  uint32_t width =
      hints->vector_width ? hints->vector_width * MAX(hints->interleave_count, 1) : natural_width(plan, trips);
  if (trips < 2) return plan_give_up(plan, "it makes too few trips");
  plan->width = width = (uint32_t)BIT(highest_bit(MIN(MIN(width, plan->safe_width), trips)));
  if (vector_cost(plan, width) >= NO_VECTOR_FORM) return plan_give_up(plan, "the target lacks an operation on vectors");
  bool is_asked = hints->vector_width || hints->flags & HINT_VECTORIZE;
  if (width < 2 || (!is_asked && (!(has_vector_access(plan) || is_mostly_arithmetic(plan)) || !is_faster(plan, width))))
    return plan_give_up(plan, "vectors would be no faster");
  uint32_t narrower = width / EPILOGUE_SHARE;
  bool leaves_enough = trips == UNKNOWN_COUNT || trips % width >= narrower;
  plan->epilogue_width =
      width >= LEAST_TO_FOLLOW && !hints->vector_width && leaves_enough && is_faster(plan, narrower) ? narrower : 0;
  return true;
}
