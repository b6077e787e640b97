/* Each cleanup that stays becomes a function, and what it uses is kept in memory for it. So they are made few. */
#include "ir/funclets.h"
#include "ir/edges.h"
#include "opt/scalar/cfg/cfg.h"

/* ---- Cleanups that do nothing ---- */

static bool is_empty_cleanup(const IrFunction *function, IrBlockId block) {
  const IrInst *inst = ir_inst(function, ir_block(function, block)->first);
  if (inst->op != IR_CLEANUPPAD) return false;
  do inst = ir_inst(function, inst->next);
  while (ir_is_annotation(inst) && inst->call->intrinsic != IR_INTRINSIC_LIFETIME_START);
  return inst->op == IR_CLEANUPRET;
}

static void unwind_to_caller(IrEdges *edges, IrBlockId block) {
  IrInst *exit = ir_terminator(edges->function, block);
  if (exit->op == IR_INVOKE) {
    ir_edges_drop_unwinding(edges, block);
    return;
  }
  uint32_t count = ir_block(edges->function, block)->successor_count - 1;
  IrEdge *handlers = ARENA_ARRAY(edges->scratch, IrEdge, count);
  for (uint32_t i = 0; i < count; i++) handlers[i] = ir_edge(edges, block, i);
  ir_edges_set(edges, block, handlers, count);
  exit->detail = 0;
}

/* All the ways out of a funclet must lead to one pad, so a cleanup is skipped by all its predecessors or by none. In
 * postorder the edge that leaves it is final by then, unless that closes a cycle. */
static void skip_empty_cleanups(IrEdges *edges, const Flow *flow) {
  const IrFunction *function = edges->function;
  for (uint32_t i = flow->reachable_count; i--;) {
    IrBlockId block = flow->order[i];
    if (!is_empty_cleanup(function, block)) continue;
    IrBlockId next = ir_unwind_successor(function, block);
    if (next != IR_NO_BLOCK && flow->rank[next] <= i) continue;
    FlowEdges predecessors = flow->predecessors[block];
    for (const IrBlockId *from = predecessors.nodes; from < predecessors.nodes + predecessors.count; from++) {
      if (next == IR_NO_BLOCK)
        unwind_to_caller(edges, *from);
      else
        ir_edges_redirect(edges, *from, ir_block(function, *from)->successor_count - 1, ir_edge(edges, block, 0));
    }
    ir_edges_end_before(edges, ir_block(function, block)->last);
  }
}

/* ---- Cleanups that always run one after the other ---- */

static bool have_one_parent(const IrFunction *function, IrValue a, IrValue b) {
  a = ir_inst(function, a)->operands[0];
  b = ir_inst(function, b)->operands[0];
  return a == b || (ir_as_constant(function, a) && ir_as_constant(function, b));
}

static void join_cleanups(IrEdges *edges, const Flow *flow, IrValue *replacements) {
  IrFunction *function = edges->function;
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    IrBlockId block = flow->order[i], next = ir_unwind_successor(function, block);
    const IrInst *exit = ir_terminator(function, block);
    if (exit->op != IR_CLEANUPRET || next == IR_NO_BLOCK || ir_junction(edges, next)->entry_count != 1) continue;
    IrValue first = exit->operands[0], second = ir_block_head(function, next);
    if (ir_inst(function, second)->op != IR_CLEANUPPAD || !have_one_parent(function, first, second)) continue;
    replacements[second] = replacements[first] ? replacements[first] : first;
    ir_edges_jump(edges, block, ir_edge(edges, block, 0));
  }
}

OptWork opt_simplify_cleanups(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  Flow flow = ir_flow(function, optimizer->scratch);
  IrEdges edges = ir_open_edges(function, optimizer->scratch);
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(optimizer->scratch, IrValue, count);
  skip_empty_cleanups(&edges, &flow);
  join_cleanups(&edges, &flow, replacements);
  if (!ir_close_edges(&edges)) return 0;
  ir_apply_replacements(function, replacements, count);
  optimizer->rarities.has_funclets = ir_has_funclets(function);
  return OPT_CHANGED | OPT_LOCAL_WORK;
}

/* ---- Room before a catchswitch ---- */

void opt_clear_dispatches(IrFunction *function) {
  for (IrBlockId block = 0, count = function->blocks.count; block < count; block++) {
    IrValue dispatch = ir_block(function, block)->last, head = ir_block_head(function, block);
    if (head == dispatch || ir_inst(function, dispatch)->op != IR_CATCHSWITCH) continue;
    IrValue pad = IR_INSERT(function, head, IR_CLEANUPPAD, ir_type_of(function, dispatch),
                            *ir_inst(function, dispatch)->operands);
    ir_append_jump(function, block, ir_split_block(function, dispatch));
    IrInst *exit = ir_terminator(function, block);
    exit->op = IR_CLEANUPRET;
    exit->operands = arena_copy(function->arena, &pad, sizeof pad);
    exit->operand_count = 1;
  }
}
