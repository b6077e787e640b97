/* Finds the loops for a pass, and gives each a preheader. */
#include "opt/loop/nest.h"

/* A pass may copy as much as the body has, and this much more. */
enum { LEAST_BUDGET = 1024 };

/* ---- Preheaders ---- */

/* The predecessors of a header that come before it. */
static FlowEdges entries_of(const Flow *flow, IrBlockId header) {
  FlowEdges edges = flow->predecessors[header];
  while (edges.count && flow->rank[edges.nodes[edges.count - 1]] >= flow->rank[header]) edges.count--;
  return edges;
}

static bool is_preheader(const IrFunction *function, FlowEdges entries) {
  return entries.count == 1 && ir_is_jump(ir_terminator(function, entries.nodes[0]));
}

static bool can_have_preheader(const IrFunction *function, IrBlockId header, FlowEdges entries) {
  for (uint32_t i = 0; i < entries.count; i++) {
    const IrBlock *block = ir_block(function, entries.nodes[i]);
    IrOp op = ir_inst(function, block->last)->op;
    bool is_narrow = block->successor_count <= MOST_EDITED_EDGES;
    if (op == IR_INVOKE ? block->successors[1] == header : (op != IR_BR && op != IR_SWITCH) || !is_narrow) return false;
  }
  return true;
}

static bool enters(const Nest *nest, const IrInst *phi, uint32_t operand) {
  return nest->flow.rank[phi->incoming[operand]] < nest->flow.rank[phi->block];
}

static bool has_one_first_value(const Nest *nest, const IrInst *phi) {
  IrValue first = 0;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    if (!enters(nest, phi, i)) continue;
    const IrConstant *a = ir_as_constant(nest->function, first), *b = ir_as_constant(nest->function, phi->operands[i]);
    if (first && first != phi->operands[i] && !(a && b && ir_constant_equal(nest->scratch, a, b))) return false;
    first = phi->operands[i];
  }
  return true;
}

/* The operands for the edges from outside go to a phi in the preheader, unless they are all the same. */
static void split_phi(Nest *nest, IrValue phi, IrBlockId preheader) {
  IrFunction *function = nest->function;
  uint32_t count = ir_inst(function, phi)->operand_count, kept = 0, moved = 0;
  bool is_same = has_one_first_value(nest, ir_inst(function, phi));
  IrValue merged = is_same ? 0 : ir_insert_phi(function, preheader, ir_type_of(function, phi), count), first = merged;
  IrInst *inner = ir_inst(function, phi), *outer = ir_inst(function, merged);
  for (uint32_t i = 0; i < count; i++) {
    if (!enters(nest, inner, i)) {
      inner->operands[kept] = inner->operands[i];
      inner->incoming[kept++] = inner->incoming[i];
    } else if (merged) {
      outer->operands[moved] = inner->operands[i];
      outer->incoming[moved++] = inner->incoming[i];
      outer->operand_count = moved;
    } else {
      first = inner->operands[i];
    }
  }
  inner->operands[kept] = first;
  inner->incoming[kept] = preheader;
  inner->operand_count = kept + 1;
}

static void add_preheader(Nest *nest, IrBlockId header, FlowEdges entries) {
  IrBlockId preheader = nest_add_block(nest, header, nest_end_of(nest, entries.nodes[0]));
  for (uint32_t i = 0; i < entries.count; i++) {
    const IrBlock *block = ir_block(nest->function, entries.nodes[i]);
    for (uint32_t j = 0; j < block->successor_count; j++)
      if (block->successors[j] == header) block->successors[j] = preheader;
  }
  IR_FOR_EACH_PHI (phi, nest->function, header) split_phi(nest, phi, preheader);
  nest->has_new_preheaders = true;
}

/* This needs only the order of the blocks. Returns whether there is any header. */
static bool add_preheaders(Nest *nest) {
  bool has_any = false;
  for (uint32_t rank = 1; rank < nest->flow.reachable_count; rank++) {
    IrBlockId block = nest->flow.order[rank];
    FlowEdges entries = entries_of(&nest->flow, block);
    if (entries.count == nest->flow.predecessors[block].count) continue;
    has_any = true;
    if (!is_preheader(nest->function, entries) && can_have_preheader(nest->function, block, entries))
      add_preheader(nest, block, entries);
  }
  return has_any;
}

/* ---- Finding the loops ---- */

/* It lasts as long as the body, so that the passes which follow one another need find it only once. */
typedef struct Forest {
  Flow flow;
  LoopVec loops;
  const uint32_t *times; /* For alias analysis. */
} Forest;

/* All of an outermost loop has the time of its header. A block that leads nowhere is after everything. */
static const uint32_t *find_times(const Flow *flow, Arena *arena) {
  uint32_t *times = ARENA_ZEROED(arena, uint32_t, flow->node_count);
  for (uint32_t rank = 0; rank < flow->reachable_count; rank++) {
    IrBlockId block = flow->order[rank],
              around = flow->loop[block] == block ? flow->parent_loop[block] : flow->loop[block];
    times[block] = around != FLOW_NONE ? times[around] : flow->successors[block].count ? rank : UINT32_MAX;
  }
  return times;
}

static Forest *find_forest(Nest *nest) {
  IrFunction *function = nest->function;
  nest->flow = ir_flow(function, nest->scratch);
  if (!add_preheaders(nest)) return NULL;
  Forest *forest = ARENA_NEW(function->arena, Forest);
  forest->flow = ir_prune_blocks(function, function->arena);
  LoopVec all = loops_find(function, &forest->flow, function->arena);
  forest->times = find_times(&forest->flow, function->arena);
  forest->loops.items = all.items;
  VEC_FOR_EACH (loop, &all)
    if (is_preheader(function, entries_of(&forest->flow, loop->header)))
      forest->loops.items[forest->loops.count++] = *loop;
  return forest;
}

/* A cycle has an edge to a block that is no later. */
static bool may_have_cycle(const IrFunction *function) {
  for (IrBlockId id = 0; id < function->blocks.count; id++)
    for (uint32_t i = 0; i < ir_block(function, id)->successor_count; i++)
      if (ir_block(function, id)->successors[i] <= id) return true;
  return false;
}

/* No loop pass changes an edge without adding a block. */
bool nest_find(Nest *nest, Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  Forest *forest = optimizer->forest;
  bool is_current = forest && forest->flow.node_count == function->blocks.count;
  if (!is_current && !may_have_cycle(function)) return false;
  *nest = (Nest){.optimizer = optimizer,
                 .function = function,
                 .scratch = optimizer->scratch,
                 .aliases = opt_aliases(optimizer),
                 .budget = LEAST_BUDGET + function->insts.count};
  if (!is_current && !(forest = optimizer->forest = find_forest(nest))) return false;
  nest->flow = forest->flow;
  nest->loops = forest->loops;
  nest->aliases.times = forest->times;
  nest->aliases.timed_count = forest->flow.node_count;
  return nest->loops.count;
}
