#include "opt/loop/nest.h"

#include "ir/records.h"

/* A pass may copy as much as the body has, and this much more. */
enum { LEAST_BUDGET = 1024 };
enum { MOST_STEPS_BACK = 12, COLD_ODDS = 1000, CALL_SIZE = 4, POLL_SIZE = 2 };

/* ---- Blocks and edges ---- */

IrBlockId nest_add_block(Nest *nest, IrBlockId target, IrValue like) {
  IrFunction *function = nest->function;
  IrBlockId block = ir_add_block(function);
  ir_append_jump(function, block, target);
  IrInst *jump = ir_terminator(function, block);
  jump->position = ir_inst(function, like)->position;
  jump->debug_location = ir_inst(function, like)->debug_location;
  return block;
}

void nest_branch(Nest *nest, IrBlockId block, IrValue condition, IrBlockId if_true, IrBlockId if_false) {
  IrFunction *function = nest->function;
  IrInst *branch = ir_terminator(function, block);
  branch->operands = arena_copy(function->arena, &condition, sizeof condition);
  branch->operand_count = 1;
  ir_block(function, block)->successors =
      arena_copy(function->arena, (IrBlockId[]){if_true, if_false}, 2 * sizeof block);
  ir_block(function, block)->successor_count = 2;
}

void nest_decide_branch(Nest *nest, IrBlockId block, bool truth) {
  IrValue constant = ir_integer(nest->function, ir_bits_type(nest->function, 1), truth);
  ir_terminator(nest->function, block)->operands[0] = constant;
  nest->has_changed = true;
}

IrValue *nest_incoming(const Nest *nest, IrValue phi, IrBlockId from) {
  const IrInst *inst = ir_inst(nest->function, phi);
  for (uint32_t i = inst->operand_count; i--;)
    if (inst->incoming[i] == from) return &inst->operands[i];
  return NULL;
}

void nest_rename_edge(Nest *nest, IrBlockId block, IrBlockId old_name, IrBlockId new_name) {
  IR_FOR_EACH_PHI (phi, nest->function, block) {
    const IrInst *inst = ir_inst(nest->function, phi);
    inst->incoming[nest_incoming(nest, phi, old_name) - inst->operands] = new_name;
  }
}

static uint32_t *appended(Arena *arena, const uint32_t *items, uint32_t count, uint32_t item) {
  uint32_t *longer = ARENA_ARRAY(arena, uint32_t, count + 1);
  if (count) memcpy(longer, items, count * sizeof *items);
  longer[count] = item;
  return longer;
}

void nest_add_incoming(Nest *nest, IrValue phi, IrValue value, IrBlockId from) {
  IrInst *inst = ir_inst(nest->function, phi);
  inst->operands = appended(nest->function->arena, inst->operands, inst->operand_count, value);
  inst->incoming = appended(nest->function->arena, inst->incoming, inst->operand_count++, from);
}

void nest_forget_variables(const Nest *nest, const Loop *loop, IrBlockId block) {
  if (!ir_has_open_records(nest->function)) return;
  VEC_FOR_EACH (passed, &loop->blocks) records_bypass(nest->function, *passed, block);
}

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

OptWork nest_finish(const Nest *nest, OptWork work) {
  if (nest->has_changed) nest->optimizer->postponed |= work | nest->more_work;
  bool is_due = nest->is_urgent || nest->optimizer->postponed & OPT_NESTS;
  return OPT_LOOPS | (nest->has_changed || nest->has_new_preheaders ? OPT_CHANGED : 0) |
         (is_due ? opt_end_loops(nest->optimizer) : 0);
}

OptWork opt_end_loops(Optimizer *optimizer) {
  OptWork work = optimizer->postponed;
  optimizer->postponed = 0;
  return work;
}

/* ---- Sizes ---- */

bool nest_makes_calls(const Nest *nest) {
  VEC_FOR_EACH (value, &nest->body.insts)
    if (is_real_call(ir_inst(nest->function, *value))) return true;
  return false;
}

uint32_t nest_size_of(const Nest *nest, IrValue value) {
  const IrInst *inst = ir_inst(nest->function, value);
  switch (inst->op) {
  case IR_PHI:
  case IR_TRUNC:
  case IR_BITCAST:
  case IR_FREEZE:
  case IR_EXTRACTVALUE:
  case IR_GEP: return 0;
  case IR_BR:
  case IR_SWITCH: return inst->operand_count;
  case IR_CALL:
  case IR_INVOKE:
    if (ir_is_annotation(inst)) return 0;
    if (ir_is_poll(inst)) return POLL_SIZE;
    return ir_intrinsic_has(inst->call->intrinsic, IR_OP_COMPUTES) ? 1 : CALL_SIZE + inst->operand_count;
  default: return 1;
  }
}

/* What makes no code still takes time to copy. */
uint32_t nest_block_size(const Nest *nest, IrBlockId block) {
  uint64_t size = 0, count = 0;
  IR_FOR_EACH_INST (value, nest->function, block) {
    if (!ir_is_duplicable(nest->function, ir_inst(nest->function, value))) return UNCOPYABLE;
    size += nest_size_of(nest, value);
    count++;
  }
  return ir_block(nest->function, block)->address_id ? UNCOPYABLE : (uint32_t)MIN(MAX(size, count / 3), UNCOPYABLE);
}

uint32_t nest_loop_size(const Nest *nest, const Loop *loop) {
  uint64_t size = 0;
  VEC_FOR_EACH (block, &loop->blocks) size += nest_block_size(nest, *block);
  return (uint32_t)MIN(MAX(size, loop->blocks.count), UNCOPYABLE);
}

/* A loop that an unwinding exception, or an unlikely branch, comes to soon before. */
static bool is_rarely_entered(const Nest *nest, const Loop *loop) {
  IrBlockId block = loop->header;
  for (unsigned steps = 0; block && steps < MOST_STEPS_BACK; steps++) {
    IrBlockId above = nest->flow.dominator[block];
    const IrInst *branch = ir_terminator(nest->function, above);
    const IrBlock *from = ir_block(nest->function, above);
    if (nest->flow.predecessors[block].count == 1 && from->successor_count == 2) {
      bool is_second = from->successors[1] == block;
      if (branch->op == IR_INVOKE && is_second) return true;
      if (branch->op == IR_BR && branch->weights && nest->flow.loop[above] == FLOW_NONE &&
          branch->weights[!is_second] > COLD_ODDS * (uint64_t)branch->weights[is_second])
        return true;
    }
    block = above;
  }
  return false;
}

bool nest_favours_size(const Nest *nest, const Loop *loop) {
  return nest->optimizer->size_goal || ir_has(nest->function->global->signature.function, IR_COLD) ||
         is_rarely_entered(nest, loop);
}

bool nest_spend(Nest *nest, uint64_t size) {
  if (size > nest->budget) return false;
  nest->budget -= size;
  return true;
}

/* ---- Memory ---- */

const IrAttachments *nest_without_scopes(const Nest *nest, const IrAttachments *attachments) {
  if (!ir_find_attachment(attachments, IR_MD_ALIAS_SCOPE) && !ir_find_attachment(attachments, IR_MD_NOALIAS))
    return attachments;
  IrAttachment *kept = ARENA_ARRAY(nest->scratch, IrAttachment, attachments->count);
  uint32_t count = 0;
  for (const IrAttachment *item = attachments->items; item < attachments->items + attachments->count; item++)
    if (item->kind != IR_MD_ALIAS_SCOPE && item->kind != IR_MD_NOALIAS) kept[count++] = *item;
  return ir_make_attachments(nest->function->arena, attachments->op, attachments->type, kept, count);
}

Location nest_locate_range(Nest *nest, IrValue access) {
  Location location = alias_locate_access(&nest->aliases, ir_inst(nest->function, access));
  location.size = LOCATION_ANYWHERE;
  location.attachments = nest_without_scopes(nest, location.attachments);
  return location;
}
