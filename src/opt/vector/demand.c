/* Goes backwards from the stores, the reductions and the branches. C does its arithmetic on bytes in ints; but if only
 * the low bits of a result are kept, then most operations need only those of their operands, and more lanes fit. */
#include "opt/vector/plan.h"

enum { ALL_BITS = 64 };

static void demand(Plan *plan, IrValue value, uint64_t bits) {
  Lane *lane = plan_lane(plan, value);
  if (lane)
    lane->demanded = (uint8_t)MAX(lane->demanded, MIN(bits, MIN(ir_type_of(plan->function, value)->bits, ALL_BITS)));
}

/* How many low bits of its operands give those that are wanted of an instruction. */
static uint64_t needed_bits(const Plan *plan, const IrInst *inst, unsigned demanded) {
  uint64_t count;
  switch (inst->op) {
  case IR_ADD:
  case IR_SUB:
  case IR_MUL:
  case IR_AND:
  case IR_OR:
  case IR_XOR:
  case IR_PHI:
  case IR_SELECT:
  case IR_FREEZE:
  case IR_TRUNC:
  case IR_ZEXT:
  case IR_SEXT: return demanded;
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR:
    if (!ir_match_bits(plan->function, inst->operands[1], &count) || count >= ALL_BITS) return ALL_BITS;
    return inst->op == IR_SHL ? MAX(demanded, count + 1) : demanded + count;
  default: return ALL_BITS;
  }
}

uint32_t plan_table_index(const Plan *plan, IrValue address) {
  const IrInst *gep = ir_inst(plan->function, address);
  uint32_t found = 0;
  for (uint32_t i = 0; gep->op == IR_GEP && i < gep->operand_count; i++) {
    if (loop_is_invariant(plan->loop, gep->operands[i])) continue;
    if (found || !i) return 0;
    found = i;
  }
  return found;
}

static bool demand_address(Plan *plan, IrValue address) {
  Evolution evolution;
  if (evolution_find(plan->loop, address, &evolution)) return true;
  uint32_t index = plan_table_index(plan, address);
  if (index) demand(plan, ir_inst(plan->function, address)->operands[index], ALL_BITS);
  return index || plan_give_up(plan, "an address does not move by a fixed step");
}

static bool pass_on(Plan *plan, const IrInst *inst, Lane *lane) {
  if (!lanes_can_hold(inst->type)) return plan_give_up(plan, "it has a type that vectors do not hold");
  uint64_t needed =
      inst->type->kind == IR_TYPE_INTEGER && !lane->reduction ? needed_bits(plan, inst, lane->demanded) : ALL_BITS;
  if (lane->exact_bits >= 8 && !ir_is_cast(inst->op)) needed = MIN(needed, lane->exact_bits);
  lane->bits = (uint8_t)MIN(inst->type->bits, needed <= 8 ? 8 : BIT(highest_bit(needed - 1) + 1));
  if (inst->op == IR_LOAD) return demand_address(plan, inst->operands[0]);
  if (inst->op == IR_PHI && inst->block == plan->loop->header)
    return inst->type->kind != IR_TYPE_POINTER || plan_give_up(plan, "it computes a vector of addresses");
  uint32_t count = inst->operand_count;
  const IrValue *operands = inst->op == IR_PHI ? inst->operands : lanes_operands(plan->function, inst, &count);
  if (!operands || (inst->op != IR_PHI && !ir_is_speculatable(plan->function, inst)))
    return plan_give_up(plan, "it has an instruction with no vector form");
  for (uint32_t i = 0; i < count; i++) demand(plan, operands[i], needed);
  return true;
}

bool plan_demand(Plan *plan) {
  const IndexVec *insts = &plan->nest->body.insts;
  plan_ranges(plan);
  VEC_FOR_EACH (reduction, &plan->reductions) demand(plan, *loop_back_value(plan->loop, reduction->phi), ALL_BITS);
  bool has_results = plan->reductions.count;
  for (uint32_t place = insts->count; place--;) {
    const IrInst *inst = ir_inst(plan->function, insts->items[place]);
    if (inst->op == IR_STORE) {
      has_results = true;
      demand(plan, inst->operands[1], ALL_BITS);
      if (!demand_address(plan, inst->operands[0])) return false;
    } else if (ir_is_terminator(inst->op)) {
      if (plan_forks(plan, inst->block)) demand(plan, inst->operands[0], ALL_BITS);
    } else if (plan->lanes[place].demanded && !pass_on(plan, inst, &plan->lanes[place])) {
      return false;
    }
  }
  return has_results || plan_give_up(plan, "it computes nothing that vectors could");
}
