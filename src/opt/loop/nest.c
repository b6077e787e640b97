#include "opt/loop/nest.h"

#include "ir/records.h"

/* A pass may copy as much as the body has, and this much more. */
enum { LEAST_BUDGET = 1024, CALL_SIZE = 4 };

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

static bool has_preheader(const Nest *nest, const Loop *loop) {
  return loop->entry != IR_NO_BLOCK && ir_is_jump(ir_terminator(nest->function, loop->entry));
}

static bool can_have_preheader(const Nest *nest, const Loop *loop) {
  FlowEdges edges = nest->flow.predecessors[loop->header];
  for (const IrBlockId *from = edges.nodes; !loop_contains(loop, *from); from++) {
    const IrBlock *block = ir_block(nest->function, *from);
    IrOp op = ir_inst(nest->function, block->last)->op;
    bool is_narrow = block->successor_count <= MOST_EDITED_EDGES;
    if (op == IR_INVOKE ? block->successors[1] == loop->header : (op != IR_BR && op != IR_SWITCH) || !is_narrow)
      return false;
  }
  return true;
}

static bool has_one_first_value(const Nest *nest, const Loop *loop, const IrInst *phi) {
  IrValue first = 0;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    if (loop_contains(loop, phi->incoming[i])) continue;
    const IrConstant *a = ir_as_constant(nest->function, first), *b = ir_as_constant(nest->function, phi->operands[i]);
    if (first && first != phi->operands[i] && !(a && b && ir_constant_equal(nest->scratch, a, b))) return false;
    first = phi->operands[i];
  }
  return true;
}

/* The operands for the edges from outside go to a phi in the preheader, unless they are all the same. */
static void split_phi(Nest *nest, const Loop *loop, IrValue phi, IrBlockId preheader) {
  IrFunction *function = nest->function;
  uint32_t count = ir_inst(function, phi)->operand_count, kept = 0, moved = 0;
  IrValue merged = !has_one_first_value(nest, loop, ir_inst(function, phi))
                       ? ir_insert_phi(function, preheader, ir_type_of(function, phi), count)
                       : 0;
  IrInst *inner = ir_inst(function, phi), *outer = ir_inst(function, merged);
  IrValue first = merged;
  for (uint32_t i = 0; i < count; i++) {
    if (loop_contains(loop, inner->incoming[i])) {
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

static void add_preheader(Nest *nest, const Loop *loop) {
  FlowEdges edges = nest->flow.predecessors[loop->header];
  IrBlockId preheader = nest_add_block(nest, loop->header, nest_end_of(nest, edges.nodes[0]));
  for (const IrBlockId *from = edges.nodes; !loop_contains(loop, *from); from++) {
    const IrBlock *block = ir_block(nest->function, *from);
    for (uint32_t i = 0; i < block->successor_count; i++)
      if (block->successors[i] == loop->header) block->successors[i] = preheader;
  }
  IR_FOR_EACH_PHI (phi, nest->function, loop->header) split_phi(nest, loop, phi, preheader);
}

/* It lasts as long as the body, so that the passes which follow one another need find it only once. */
typedef struct Forest {
  Flow flow;
  LoopVec loops;
} Forest;

static void take_forest(Nest *nest, Forest *forest) {
  nest->optimizer->forest = forest;
  nest->flow = forest->flow;
  nest->loops = forest->loops;
}

static Forest *find_forest(Nest *nest) {
  Arena *arena = nest->function->arena;
  Forest *forest = ARENA_NEW(arena, Forest);
  forest->flow = ir_prune_blocks(nest->function, arena);
  forest->loops = loops_find(nest->function, &forest->flow, arena);
  take_forest(nest, forest);
  return forest;
}

static Forest *prepare_forest(Nest *nest) {
  Forest *forest = find_forest(nest);
  VEC_FOR_EACH (loop, &nest->loops)
    if (!has_preheader(nest, loop) && can_have_preheader(nest, loop)) add_preheader(nest, loop);
  nest->has_new_preheaders = nest->function->blocks.count != nest->flow.node_count;
  if (nest->has_new_preheaders) forest = find_forest(nest);
  forest->loops.count = 0;
  VEC_FOR_EACH (loop, &nest->loops)
    if (has_preheader(nest, loop)) forest->loops.items[forest->loops.count++] = *loop;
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
  take_forest(nest, is_current ? forest : prepare_forest(nest));
  return nest->loops.count;
}

/* ---- Sizes ---- */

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
