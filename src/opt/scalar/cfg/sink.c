#include "analysis/frontier.h"
#include "ir/edges.h"
#include "opt/scalar/cfg/cfg.h"
#include "support/padded.h"

/* The successor with no other way in that dominates a block, or IR_NO_BLOCK. */
static IrBlockId side_towards(const Flow *flow, IrBlockId from, IrBlockId to) {
  FlowEdges successors = flow->successors[from];
  if (flow->dominator[to] == from) return flow->predecessors[to].count == 1 ? to : IR_NO_BLOCK;
  for (uint32_t i = 0; i < MIN(successors.count, 2); i++)
    if (flow->predecessors[successors.nodes[i]].count == 1 && flow_dominates(flow, successors.nodes[i], to))
      return successors.nodes[i];
  return IR_NO_BLOCK;
}

/* The blocks that use a value, as an interval of the dominator tree's preorder. Its start is kept complemented, so that
 * both ends only grow from zero. */
typedef struct Span {
  uint32_t before, last;
} Span;

static inline void note_use(Span *span, uint32_t place) {
  *span = (Span){MAX(span->before, ~place), MAX(span->last, place)};
}

static bool can_sink(const IrFunction *function, const IrInst *inst, bool is_memory_final) {
  if (inst->op == IR_LOAD) return is_memory_final && ir_is_plain_access(inst);
  /* What it compares may be interior pointers, which no safepoint is to see. */
  if (!is_memory_final && inst->op == IR_ICMP && ir_passes_references(function, inst)) return false;
  return ir_is_pure(function, inst) && (inst->op != IR_CALL || !ir_call_has(function, inst, IR_CONVERGENT));
}

/* Uses come before definitions in this order, but for those of phis. So a chain sinks as a whole, one block down. */
OptWork opt_sink(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  if (function->blocks.count == 1) return 0;
  Flow flow = ir_prune_blocks(function, optimizer->scratch);
  const IrBlockId *preorder = frontier_dominator_order(&flow, optimizer->scratch);
  Span *spans = ARENA_ZEROED(optimizer->scratch, Span, function->insts.count);
  for (uint32_t i = 0; i < flow.reachable_count; i++)
    IR_FOR_EACH_PHI (value, function, flow.order[i]) {
      const IrInst *phi = ir_inst(function, value);
      for (uint32_t k = 0; k < phi->operand_count; k++)
        note_use(&spans[phi->operands[k]], flow.tree_entered[phi->incoming[k]]);
    }
  OptWork work = 0;
  for (uint32_t i = flow.reachable_count; i--;) {
    IrBlockId block = flow.order[i];
    uint32_t place = flow.tree_entered[block];
    IrValue unchecked = ir_block(function, block)->last; /* Those after it are known to leave memory alone. */
    bool is_memory_final = true, may_sink = ir_only_branches(ir_inst(function, unchecked));
    for (IrValue value = unchecked, previous; (value != 0) & (ir_inst(function, value)->op != IR_PHI);
         value = previous) {
      const IrInst *inst = ir_inst(function, value);
      Span span = spans[value];
      previous = inst->previous;
      if (UNLIKELY(may_sink & (span.before != 0) & (~span.before != place))) {
        for (; is_memory_final && unchecked != value; unchecked = ir_inst(function, unchecked)->previous)
          is_memory_final = !(ir_effects(ir_inst(function, unchecked)) & (IR_WRITES | IR_COLLECTS));
        IrBlockId side = side_towards(&flow, block, preorder[~span.before]);
        if (side != IR_NO_BLOCK && span.last < flow.tree_left[side] && can_sink(function, inst, is_memory_final)) {
          ir_move_before(function, ir_block_start(function, side), value);
          unchecked = previous;
          work = OPT_CHANGED;
        }
      }
      const IrValue *operands = or_zero(inst->operands, inst->operand_count);
      uint32_t now = flow.tree_entered[inst->block];
      FOR_EACH_PADDED(k, inst->operand_count, 2, note_use(&spans[operands[k]], now));
    }
  }
  return work;
}
