#include "ir/edges.h"
#include "opt/scalar/cfg/cfg.h"

/* The successor with no other way in that dominates a block, or IR_NO_BLOCK. */
static IrBlockId side_towards(const Flow *flow, IrBlockId from, IrBlockId to) {
  FlowEdges successors = flow->successors[from];
  if (flow->dominator[to] == from) return flow->predecessors[to].count == 1 ? to : IR_NO_BLOCK;
  for (uint32_t i = 0; i < MIN(successors.count, 2); i++)
    if (flow->predecessors[successors.nodes[i]].count == 1 && flow_dominates(flow, successors.nodes[i], to))
      return successors.nodes[i];
  return IR_NO_BLOCK;
}

/* The blocks that use a value, as an interval of the dominator tree's preorder. */
typedef struct Span {
  IrBlockId first, last;
} Span;

static void note_use(const Flow *flow, Span *span, IrBlockId block) {
  if (!span->first || flow->tree_entered[block] < flow->tree_entered[span->first - 1]) span->first = block + 1;
  if (!span->last || flow->tree_entered[block] > flow->tree_entered[span->last - 1]) span->last = block + 1;
}

/* Uses come before definitions in this order, but for those of phis. So a chain sinks as a whole, one block down. */
OptWork opt_sink(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  if (function->blocks.count == 1) return 0;
  Flow flow = ir_prune_blocks(function, optimizer->scratch);
  Span *spans = ARENA_ZEROED(optimizer->scratch, Span, function->insts.count);
  for (uint32_t i = 0; i < flow.reachable_count; i++)
    IR_FOR_EACH_PHI (value, function, flow.order[i]) {
      const IrInst *phi = ir_inst(function, value);
      for (uint32_t k = 0; k < phi->operand_count; k++) note_use(&flow, &spans[phi->operands[k]], phi->incoming[k]);
    }
  OptWork work = 0;
  for (uint32_t i = flow.reachable_count; i--;) {
    IrBlockId block = flow.order[i];
    bool is_memory_final = true;
    for (IrValue value = ir_block(function, block)->last, previous; value && ir_inst(function, value)->op != IR_PHI;
         value = previous) {
      const IrInst *inst = ir_inst(function, value);
      Span span = spans[value];
      previous = inst->previous;
      bool can_move = inst->op == IR_LOAD ? is_memory_final && ir_is_plain_access(inst) : ir_is_pure(function, inst);
      can_move = can_move && (inst->op != IR_CALL || !ir_call_has(function, inst, IR_CONVERGENT));
      is_memory_final &= !(ir_effects(inst) & (IR_WRITES | IR_COLLECTS));
      IrBlockId side =
          can_move && span.first && span.first != block + 1 ? side_towards(&flow, block, span.first - 1) : IR_NO_BLOCK;
      if (side != IR_NO_BLOCK && flow_dominates(&flow, side, span.last - 1) &&
          ir_only_branches(ir_terminator(function, block))) {
        ir_move_before(function, ir_block_start(function, side), value);
        work = OPT_CHANGED;
      }
      for (uint32_t k = 0; k < inst->operand_count; k++) note_use(&flow, &spans[inst->operands[k]], inst->block);
    }
  }
  return work;
}
