#include "ir/edges.h"

#include "ir/records.h"
#include "support/padded.h"

/* ---- Opening and closing ---- */

/* Puts a phi's operands in the order of its block's columns. */
static void sort_operands(IrInst *phi, const IrBlockId *sources, IrValue *value_from) {
  uint32_t count = phi->operand_count, difference = 0;
  if (!count) return;
  FOR_EACH_PADDED(i, count, 3, difference |= phi->incoming[i] ^ sources[i]);
  if (!difference) return;
  for (uint32_t i = 0; i < count; i++) value_from[phi->incoming[i]] = phi->operands[i];
  for (uint32_t i = 0; i < count; i++) phi->operands[i] = value_from[phi->incoming[i] = sources[i]];
}

IrEdges ir_open_edges(IrFunction *function, Arena *scratch) {
  uint32_t count = function->blocks.count, join_count = 0;
  IrJunction *junctions = ARENA_ZEROED(scratch, IrJunction, count);
  FlowEdgeList list = ir_list_edges(function, scratch);
  uint32_t *columns = ARENA_ARRAY(scratch, uint32_t, list.count);
  IrBlockId *sources = ARENA_ARRAY(scratch, IrBlockId, list.count), *joins = ARENA_ARRAY(scratch, IrBlockId, count);
  for (uint32_t i = 0; i < list.count; i++) columns[i] = junctions[list.items[i].to].entry_count++;
  for (uint32_t id = 0, first_entry = 0, first_exit = 0; id < count; id++) {
    IrJunction *junction = &junctions[id];
    junction->sources = sources + first_entry;
    junction->columns = columns + first_exit;
    first_entry += junction->column_count = junction->column_capacity = junction->entry_count;
    first_exit += ir_block(function, id)->successor_count;
    push_if(ir_has_phis(function, id), joins, &join_count, id);
  }
  for (uint32_t i = 0; i < list.count; i++)
    sources[junctions[list.items[i].to].sources - sources + columns[i]] = list.items[i].from;
  IrValue *value_from = ARENA_ARRAY(scratch, IrValue, count);
  for (uint32_t i = 0; i < join_count; i++)
    IR_FOR_EACH_PHI (phi, function, joins[i])
      sort_operands(ir_inst(function, phi), junctions[joins[i]].sources, value_from);
  return (IrEdges){function, scratch, {junctions, count, count}, false};
}

static void empty_unreachable_blocks(IrEdges *edges) {
  IrFunction *function = edges->function;
  uint32_t count = function->blocks.count, reached_count = 1;
  bool *is_reached = ARENA_ZEROED(edges->scratch, bool, count);
  IrBlockId *reached = ARENA_ARRAY(edges->scratch, IrBlockId, count + 1);
  is_reached[reached[0] = 0] = true;
  for (uint32_t i = 0; i < reached_count; i++) {
    const IrBlock *block = ir_block(function, reached[i]);
    const IrBlockId *successors = or_zero(block->successors, block->successor_count);
    FOR_EACH_PADDED(k, block->successor_count, 2, push_unseen(reached, &reached_count, is_reached, successors[k]));
  }
  if (reached_count == count) return;
  if (ir_has_open_records(function)) {
    bool *is_bypassed = ARENA_ARRAY(edges->scratch, bool, count);
    for (IrBlockId block = 0; block < count; block++) is_bypassed[block] = ir_junction(edges, block)->is_bypassed;
    records_lose_unreachable(function, is_reached, is_bypassed, edges->scratch);
  }
  for (IrBlockId block = 0; block < count; block++) {
    bool is_empty = ir_inst(function, ir_block(function, block)->first)->op == IR_UNREACHABLE;
    if (LIKELY(is_reached[block] + is_empty)) continue;
    ir_edges_set(edges, block, NULL, 0);
    ir_empty_block(function, block);
  }
}

typedef struct Entry {
  IrBlockId from;
  uint32_t column;
} Entry;

static void write_phi(IrFunction *function, IrInst *phi, const Entry *entries, uint32_t count) {
  const IrValue *row = phi->operands;
  IrValue *operands = phi->operands = ARENA_ARRAY(function->arena, IrValue, 2 * (uint64_t)count);
  IrBlockId *incoming = phi->incoming = operands + count;
  phi->operand_count = count;
  if (count) FOR_EACH_PADDED(i, count, 3, operands[i] = row[entries[i].column], incoming[i] = entries[i].from);
}

bool ir_close_edges(IrEdges *edges) {
  IrFunction *function = edges->function;
  if (!edges->is_changed) return false;
  empty_unreachable_blocks(edges);
  uint32_t count = function->blocks.count, total = 0, join_count = 0;
  uint32_t *ends = ARENA_ARRAY(edges->scratch, uint32_t, count);
  IrBlockId *joins = ARENA_ARRAY(edges->scratch, IrBlockId, count);
  for (IrBlockId id = 0; id < count; id++) {
    ends[id] = total;
    total += ir_junction(edges, id)->entry_count;
    push_if(ir_has_phis(function, id), joins, &join_count, id);
  }
  if (!join_count) return true;
  Entry *entries = ARENA_ARRAY(edges->scratch, Entry, total);
  FlowEdgeList list = ir_list_edges(function, edges->scratch);
  for (uint32_t i = 0, index = 0, last = IR_NO_BLOCK; i < list.count; last = list.items[i++].from) {
    IrBlockId from = list.items[i].from;
    index = either(from == last, index + 1, 0);
    entries[ends[list.items[i].to]++] = (Entry){from, ir_junction(edges, from)->columns[index]};
  }
  for (uint32_t i = 0; i < join_count; i++) {
    uint32_t entry_count = ir_junction(edges, joins[i])->entry_count;
    IR_FOR_EACH_PHI (phi, function, joins[i])
      write_phi(function, ir_inst(function, phi), entries + ends[joins[i]] - entry_count, entry_count);
  }
  return true;
}

/* ---- Blocks, phis and columns ---- */

bool *ir_find_headers(const Flow *flow, Arena *arena) {
  bool *is_header = ARENA_ZEROED(arena, bool, flow->node_count);
  for (uint32_t i = 1; i < flow->reachable_count; i++)
    is_header[flow->order[i]] = flow_closes_cycle(flow, flow->order[i]);
  return is_header;
}

void ir_speculate_before(IrFunction *function, IrValue anchor, IrValue value) {
  ir_move_before(function, anchor, value);
  IrInst *inst = ir_inst(function, value);
  inst->attachments = NULL;
  inst->debug_location = ir_inst(function, anchor)->debug_location;
  if (inst->op == IR_CALL) inst->call->signature.result = NULL, inst->call->signature.parameters = NULL;
}

bool ir_are_same_edge(const IrEdges *edges, IrEdge a, IrEdge b) {
  if (a.to != b.to || a.column == b.column) return a.to == b.to;
  IR_FOR_EACH_PHI (value, edges->function, a.to) {
    const IrInst *phi = ir_inst(edges->function, value);
    if (phi->operands[a.column] != phi->operands[b.column]) return false;
  }
  return true;
}

IrBlockId ir_edges_add_block(IrEdges *edges, uint32_t column_count) {
  VEC_PUSH(edges->scratch, &edges->blocks, (IrJunction){.column_count = column_count, .column_capacity = column_count});
  edges->is_changed = true;
  return ir_add_block(edges->function);
}

IrValue ir_edges_add_phi(IrEdges *edges, IrBlockId block, const IrType *type) {
  IrFunction *function = edges->function;
  const IrJunction *junction = ir_junction(edges, block);
  IrValue phi = ir_insert_phi(function, block, type, junction->column_capacity);
  ir_inst(function, phi)->operand_count = junction->column_count;
  if (!edges->is_changed)
    memcpy(ir_inst(function, phi)->incoming, junction->sources, junction->column_count * sizeof(IrBlockId));
  return phi;
}

IrEdge ir_edges_add_column(IrEdges *edges, IrEdge like) {
  IrFunction *function = edges->function;
  IrJunction *junction = ir_junction(edges, like.to);
  uint32_t column = junction->column_count++;
  bool is_full = column == junction->column_capacity;
  if (is_full) junction->column_capacity = 2 * junction->column_count;
  IR_FOR_EACH_PHI (value, function, like.to) {
    IrInst *phi = ir_inst(function, value);
    if (is_full)
      phi->operands = memcpy(ARENA_ARRAY(function->arena, IrValue, junction->column_capacity), phi->operands,
                             column * sizeof(IrValue));
    phi->operands[phi->operand_count++] = phi->operands[like.column];
  }
  edges->is_changed = true;
  return (IrEdge){like.to, column};
}

/* ---- Successors ---- */

static void bypass(IrEdges *edges, IrBlockId passed, IrBlockId target) {
  IrJunction *junction = ir_junction(edges, passed);
  junction->is_bypassed = true;
  if (junction->told == target + 1) return;
  junction->told = target + 1;
  ir_junction(edges, target)->told = 0;
  records_bypass(edges->function, passed, target);
}

void ir_edges_redirect(IrEdges *edges, IrBlockId from, uint32_t index, IrEdge edge) {
  IrBlockId *successor = &ir_block(edges->function, from)->successors[index];
  if (ir_has_open_records(edges->function)) bypass(edges, *successor, edge.to);
  ir_junction(edges, *successor)->entry_count--;
  ir_junction(edges, *successor = edge.to)->entry_count++;
  ir_junction(edges, from)->columns[index] = edge.column;
  edges->is_changed = true;
}

/* A block that gains a successor has taken over the work of those that it led to. A long list is searched only near
 * where its last item was found, since one that only loses cases keeps its order. */
static void note_bypass(IrEdges *edges, const IrBlock *block, const IrEdge *list, uint32_t count) {
  uint32_t old_count = block->successor_count, kept = 0;
  for (uint32_t at = 0; kept < count; kept++) {
    if (kept < 2) at = 0;
    while (at < old_count && block->successors[at] != list[kept].to) at++;
    if (at == old_count) break;
  }
  if (kept == count) return;
  for (uint32_t i = 0; i < old_count; i++) ir_edges_note_needless(edges, block->successors[i]);
  for (uint32_t i = 0; old_count == 1 && i < count; i++) bypass(edges, block->successors[0], list[i].to);
}

void ir_edges_set(IrEdges *edges, IrBlockId from, const IrEdge *list, uint32_t count) {
  IrBlock *block = ir_block(edges->function, from);
  IrJunction *junction = ir_junction(edges, from);
  if (ir_has_open_records(edges->function)) note_bypass(edges, block, list, count);
  for (uint32_t i = 0; i < block->successor_count; i++) ir_junction(edges, block->successors[i])->entry_count--;
  if (count > block->successor_count) {
    block->successors = ARENA_ARRAY(edges->function->arena, IrBlockId, count);
    junction->columns = ARENA_ARRAY(edges->scratch, uint32_t, count);
  }
  block->successor_count = count;
  for (uint32_t i = 0; i < count; i++) {
    ir_junction(edges, block->successors[i] = list[i].to)->entry_count++;
    junction->columns[i] = list[i].column;
  }
  edges->is_changed = true;
}

/* A terminator that has no value and no operands yet, in the place of the old one. */
static IrInst *end_with(IrFunction *function, IrBlockId block, IrOp op) {
  IrValue last = ir_block(function, block)->last;
  if (!ir_is_terminator(ir_inst(function, last)->op)) {
    IrValue added = ir_add_inst(function, op, NULL, NULL, 0);
    ir_inst(function, added)->position = ir_inst(function, last)->position;
    ir_inst(function, added)->debug_location = ir_inst(function, last)->debug_location;
    ir_append(function, block, added);
  }
  IrInst *inst = ir_terminator(function, block);
  inst->op = (uint8_t)op;
  inst->type = ir_void_type(function);
  inst->flags = inst->operand_count = 0;
  inst->weights = NULL;
  return inst;
}

void ir_edges_jump(IrEdges *edges, IrBlockId from, IrEdge edge) {
  end_with(edges->function, from, IR_BR);
  ir_edges_set(edges, from, &edge, 1);
}

void ir_edges_branch(IrEdges *edges, IrBlockId from, IrValue condition, IrEdge if_true, IrEdge if_false) {
  IrInst *branch = end_with(edges->function, from, IR_BR);
  branch->operands = arena_copy(edges->function->arena, &condition, sizeof condition);
  branch->operand_count = 1;
  ir_edges_set(edges, from, (IrEdge[]){if_true, if_false}, 2);
  /* A phi could not tell them apart. */
  if (if_true.to == if_false.to && !ir_are_same_edge(edges, if_true, if_false)) ir_edges_split(edges, from, 0);
}

void ir_edges_drop_unwinding(IrEdges *edges, IrBlockId from) {
  ir_terminator(edges->function, from)->op = IR_CALL;
  ir_edges_jump(edges, from, ir_edge(edges, from, 0));
}

void ir_edges_end_before(IrEdges *edges, IrValue first) {
  IrFunction *function = edges->function;
  IrBlockId block = ir_inst(function, first)->block;
  const IrBlock *ended = ir_block(function, block);
  bool is_replaced = ir_junction(edges, block)->entry_count || ir_junction(edges, block)->is_bypassed;
  for (uint32_t i = 0; ir_has_open_records(function) && is_replaced && i < MIN(ended->successor_count, 2); i++) {
    bypass(edges, block, ended->successors[i]);
    ir_edges_note_needless(edges, ended->successors[i]);
  }
  for (IrValue value = first; value != ir_block(function, block)->last; value = ir_inst(function, value)->next)
    ir_remove(function, value);
  end_with(function, block, IR_UNREACHABLE);
  ir_edges_set(edges, block, NULL, 0);
}

/* ---- Cutting and merging ---- */

IrBlockId ir_edges_cut(IrEdges *edges, IrValue first) {
  uint32_t *columns = ir_junction(edges, ir_inst(edges->function, first)->block)->columns;
  VEC_PUSH(edges->scratch, &edges->blocks, (IrJunction){.columns = columns, .column_count = 1, .column_capacity = 1});
  edges->is_changed = true;
  return ir_cut_block(edges->function, first);
}

void ir_edges_merge(IrEdges *edges, IrBlockId head) {
  IrFunction *function = edges->function;
  IrBlock *to = ir_block(function, head);
  IrBlockId tail = to->successors[0];
  IrBlock *from = ir_block(function, tail);
  IrValue jump = to->last;
  IR_FOR_EACH_INST (value, function, tail) ir_inst(function, value)->block = head;
  ir_inst(function, jump)->next = from->first;
  ir_inst(function, from->first)->previous = jump;
  *to = (IrBlock){to->first, from->last, from->successors, from->successor_count, to->address_id};
  *from = (IrBlock){0};
  ir_remove(function, jump);
  ir_junction(edges, head)->columns = ir_junction(edges, tail)->columns;
  ir_junction(edges, tail)->entry_count--;
  /* The jump will do for what an empty block must have. */
  IrInst *end = ir_inst(function, jump);
  *end = (IrInst){.op = IR_UNREACHABLE, .position = NO_POSITION, .type = end->type, .operands = end->operands};
  ir_append(function, tail, jump);
  edges->is_changed = true;
}

IrBlockId ir_edges_split(IrEdges *edges, IrBlockId from, uint32_t index) {
  IrBlockId middle = ir_edges_add_block(edges, 1);
  ir_edges_jump(edges, middle, ir_edge(edges, from, index));
  ir_edges_redirect(edges, from, index, (IrEdge){middle, 0});
  return middle;
}
