/* What a vectorizer cannot do to a vector it does to each lane, a step at a time: all the indices, then all the loads,
 * then all the insertions. For a long vector that is more values at once than there are registers. Here each lane is
 * finished before the next is begun. */
#include "analysis/inductions.h"
#include "ir/edit.h"
#include "ir/effects.h"
#include "opt/opt.h"

enum { LEAST_INSERTIONS = 16, MOST_WAITING = 512 };

typedef struct Order {
  IrFunction *function;
  bool *is_waiting; /* For each value: it is a scalar that nothing has needed yet. */
  IndexVec waiting;
} Order;

static bool has_many_insertions(const IrFunction *function, IrBlockId block) {
  uint32_t count = 0;
  IR_FOR_EACH_INST (value, function, block) count += ir_inst(function, value)->op == IR_INSERTELEMENT;
  return count >= LEAST_INSERTIONS;
}

static void place(Order *order, IrValue value, IrValue anchor);

static void place_operands(Order *order, IrValue user) {
  const IrInst *inst = ir_inst(order->function, user);
  for (uint32_t i = 0; i < inst->operand_count; i++) place(order, inst->operands[i], user);
}

static void place(Order *order, IrValue value, IrValue anchor) {
  if (!order->is_waiting[value]) return;
  order->is_waiting[value] = false;
  ir_move_before(order->function, anchor, value);
  place_operands(order, value);
}

static void order_block(Order *order, IrBlockId block, Arena *arena) {
  IR_FOR_EACH_INST (value, order->function, block) {
    const IrInst *inst = ir_inst(order->function, value);
    if (inst->op == IR_PHI) continue;
    bool is_passive = inst->op == IR_LOAD ? ir_is_plain_access(inst) : ir_is_pure(order->function, inst);
    if (!is_passive || order->waiting.count == MOST_WAITING) {
      VEC_FOR_EACH (earlier, &order->waiting) place(order, *earlier, value);
      order->waiting.count = 0;
    } else if (inst->type->kind == IR_TYPE_VECTOR || inst->type->has_references) {
      place_operands(order, value);
    } else {
      order->is_waiting[value] = true;
      VEC_PUSH(arena, &order->waiting, value);
    }
  }
}

void opt_order_lanes(IrFunction *function, const Flow *flow, IndexVec headers, Arena *arena) {
  Order order = {.function = function};
  VEC_FOR_EACH (header, &headers) {
    if (opt_latch_of(flow, *header) != *header || !has_many_insertions(function, *header)) continue;
    if (!order.is_waiting) order.is_waiting = ARENA_ZEROED(arena, bool, function->insts.count);
    order_block(&order, *header, arena);
  }
}
