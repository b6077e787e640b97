/* A gate is a block outside a region whose immediate dominator is inside. Every path from the region to a use of one of
 * its values passes through the one gate that dominates the use, so that is where the phi goes. */
#include "opt/loop/region.h"

#include "ir/records.h"
#include "support/padded.h"

enum { MOST_GATES = 32, MOST_GATE_EDGES = 128 };

void regions_add(Regions *regions, const Loop *loop, bool only_header) {
  Nest *nest = regions->nest;
  if (!regions->header_of) regions->header_of = ARENA_ZEROED(nest->scratch, IrBlockId, nest->flow.node_count);
  for (uint32_t i = 0; i < (only_header ? 1 : loop->blocks.count); i++)
    regions->header_of[loop->blocks.items[i]] = loop->header;
}

/* ---- Closing ---- */

typedef struct GatePhi {
  IrBlockId gate;
  IrValue phi;
  struct GatePhi *next;
} GatePhi;

typedef struct Closer {
  Regions *regions;
  IrFunction *function;
  const Flow *flow;
  const FlowEdges *gates; /* By header. */
  GatePhi **phis;         /* For each value. */
} Closer;

static const FlowEdges *find_gates(Regions *regions) {
  const Nest *nest = regions->nest;
  const Flow *flow = &nest->flow;
  uint32_t *edge_counts = ARENA_ZEROED(nest->scratch, uint32_t, flow->node_count);
  FlowEdgeList list = {0};
  for (uint32_t rank = 1; rank < flow->reachable_count; rank++) {
    IrBlockId block = flow->order[rank], own = regions->header_of[block],
              above = regions->header_of[flow->dominator[block]];
    FlowEdges edges = flow->predecessors[block];
    if (above && above != own) {
      VEC_PUSH(nest->scratch, &list, (FlowEdge){above, block});
      edge_counts[above] += MAX(edges.count, MOST_GATE_EDGES / MOST_GATES);
      regions->is_refused[above] |= own || edge_counts[above] > MOST_GATE_EDGES;
    }
    if (edges.count <= MOST_EDITED_EDGES || !ir_has_phis(nest->function, block)) continue;
    for (uint32_t i = 0; i < edges.count; i++) regions->is_refused[regions->header_of[edges.nodes[i]]] = true;
  }
  return flow_group_edges(&list, flow->node_count, nest->scratch);
}

/* The region that defines a value, if it is to be closed and the block is not in it; otherwise 0. */
static IrBlockId region_left(const Closer *closer, IrValue value, IrBlockId user) {
  const Regions *regions = closer->regions;
  IrBlockId home = ir_inst(closer->function, value)->block, header = home == IR_NO_BLOCK ? 0 : regions->header_of[home];
  return header && regions->header_of[user] != header && !regions->is_refused[header] ? header : 0;
}

/* IR_NO_BLOCK if the region does not dominate the block. */
static IrBlockId gate_above(const Closer *closer, IrBlockId header, IrBlockId block) {
  FlowEdges gates = closer->gates[header];
  for (uint32_t i = 0; i < gates.count; i++)
    if (flow_dominates(closer->flow, gates.nodes[i], block)) return gates.nodes[i];
  return IR_NO_BLOCK;
}

static IrValue find_phi(const Closer *closer, IrValue value, IrBlockId gate) {
  for (const GatePhi *known = closer->phis[value]; known; known = known->next)
    if (known->gate == gate) return known->phi;
  return 0;
}

/* Recursion passes each of the region's gates at most once. */
static IrValue value_in(Closer *closer, IrValue value, IrBlockId block) {
  IrBlockId header = region_left(closer, value, block);
  if (!header) return value;
  IrBlockId gate = gate_above(closer, header, block);
  IrValue phi = find_phi(closer, value, gate);
  if (phi) return phi;
  FlowEdges edges = closer->flow->predecessors[gate];
  phi = ir_insert_phi(closer->function, gate, ir_type_of(closer->function, value), edges.count);
  GatePhi made = {gate, phi, closer->phis[value]};
  closer->phis[value] = arena_copy(closer->regions->nest->scratch, &made, sizeof made);
  for (uint32_t i = 0; i < edges.count; i++) {
    IrValue operand = value_in(closer, value, edges.nodes[i]);
    ir_inst(closer->function, phi)->operands[i] = operand;
    ir_inst(closer->function, phi)->incoming[i] = edges.nodes[i];
  }
  return phi;
}

/* What a header says of variables is said again where only it leads, since its copies will soon lead there too. */
static void restate_records(const Closer *closer) {
  IrFunction *function = closer->function;
  DebugBody *debug = function->debug;
  __typeof__(debug->records) all = {0};
  VEC_FOR_EACH (record, &debug->records) {
    IrBlockId block = ir_inst(function, record->before)->block;
    if (!block || closer->regions->header_of[block] != block || closer->regions->is_refused[block]) continue;
    for (uint32_t i = 0; i < closer->gates[block].count && !record->is_declaration; i++) {
      IrBlockId gate = closer->gates[block].nodes[i];
      if (closer->flow->predecessors[gate].count != 1 || closer->flow->dominator[gate] != block) continue;
      DebugRecord copy = *record;
      copy.before = ir_block(function, gate)->first;
      copy.first_operand = debug->operands.count;
      for (uint32_t k = 0; k < copy.operand_count; k++) {
        DebugOperand operand = debug->operands.items[record->first_operand + k];
        VEC_PUSH(function->arena, &debug->operands, operand);
      }
      VEC_PUSH(function->arena, &all, copy);
    }
  }
  if (!all.count) return;
  VEC_FOR_EACH (record, &debug->records) VEC_PUSH(function->arena, &all, *record);
  debug->records = all;
}

/* Debug information must not change the code, so it has only the phis that there are anyway. */
static void close_records(const Closer *closer) {
  IrFunction *function = closer->function;
  ir_close_records(function, closer->regions->nest->scratch);
  restate_records(closer);
  VEC_FOR_EACH (record, &function->debug->records)
    for (uint32_t i = 0; i < record->operand_count; i++) {
      IrValue *value = &function->debug->operands.items[record->first_operand + i].value;
      IrBlockId block = ir_inst(function, record->before)->block, header = region_left(closer, *value, block);
      if (header) *value = find_phi(closer, *value, gate_above(closer, header, block));
    }
  ir_open_records(function);
}

/* Few instructions have an operand that another region defines, so they are found without a branch on each. */
static IndexVec find_outside_users(const Regions *regions) {
  const Nest *nest = regions->nest;
  const IrFunction *function = nest->function;
  IrBlockId *homes = ARENA_ZEROED(nest->scratch, IrBlockId, function->insts.count);
  for (IrBlockId block = 0; block < nest->flow.node_count; block++)
    if (regions->header_of[block])
      IR_FOR_EACH_INST (value, function, block) homes[value] = regions->header_of[block];
  IndexVec users = {0};
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *user = ir_inst(function, value);
    const IrValue *operands = or_zero(user->operands, user->operand_count);
    IrBlockId own = either(user->op == IR_PHI, 0, homes[value]);
    bool is_outside = false;
    FOR_EACH_PADDED(i, user->operand_count, 3, is_outside |= (homes[operands[i]] != 0) & (homes[operands[i]] != own));
    if (is_outside && user->block != IR_NO_BLOCK) VEC_PUSH(nest->scratch, &users, value);
  }
  return users;
}

bool regions_close(Regions *regions) {
  if (!regions->header_of) return false;
  Nest *nest = regions->nest;
  IrFunction *function = nest->function;
  uint32_t count = function->insts.count;
  regions->is_refused = ARENA_ZEROED(nest->scratch, bool, nest->flow.node_count);
  regions->blocks = ARENA_ARRAY(nest->scratch, IrBlockId, nest->flow.node_count);
  Closer closer = {regions, function, &nest->flow, find_gates(regions), ARENA_ZEROED(nest->scratch, GatePhi *, count)};
  IndexVec users = find_outside_users(regions);
  VEC_FOR_EACH (value, &users) {
    IrInst user = *ir_inst(function, *value);
    for (uint32_t i = 0; i < user.operand_count; i++) {
      IrBlockId block = user.op == IR_PHI ? user.incoming[i] : user.block;
      if (region_left(&closer, user.operands[i], block)) user.operands[i] = value_in(&closer, user.operands[i], block);
    }
  }
  nest->has_changed |= function->insts.count != count;
  if (function->debug && function->debug->records.count) close_records(&closer);
  return true;
}

/* ---- Copying ---- */

static bool is_in_region(const Regions *regions, const Loop *loop, IrBlockId block) {
  return block < loop->flow->node_count && regions->header_of[block] == loop->header;
}

static void copy_instructions(Regions *regions, IrBlockId original) {
  IrFunction *function = regions->nest->function;
  IrBlockId block = regions->blocks[original] = ir_add_block(function);
  IR_FOR_EACH_INST (value, function, original)
    ir_append(function, block, regions->values.items[value] = ir_add_copy(function, ir_inst(function, value)));
}

static void connect_block(Regions *regions, const Loop *loop, IrBlockId original) {
  IrFunction *function = regions->nest->function;
  IrBlockId id = regions->blocks[original];
  ir_copy_records(function, original, regions->values.items, regions->values.count);
  IR_FOR_EACH_INST (value, function, id) {
    const IrInst *inst = ir_inst(function, value);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      inst->operands[i] = regions_twin(regions, loop, inst->operands[i]);
      if (inst->op == IR_PHI && is_in_region(regions, loop, inst->incoming[i]))
        inst->incoming[i] = regions->blocks[inst->incoming[i]];
    }
  }
  const IrBlock *from = ir_block(function, original);
  IrBlock *block = ir_block(function, id);
  block->successors = ARENA_ARRAY(function->arena, IrBlockId, block->successor_count = from->successor_count);
  for (uint32_t i = 0; i < from->successor_count; i++) {
    IrBlockId target = from->successors[i];
    bool leaves = !is_in_region(regions, loop, target);
    block->successors[i] = leaves ? target : regions->blocks[target];
    if (!leaves) continue;
    IR_FOR_EACH_PHI (phi, function, target)
      nest_add_incoming(regions->nest, phi, regions_twin(regions, loop, *nest_incoming(regions->nest, phi, original)),
                        id);
  }
}

IrBlockId regions_copy(Regions *regions, const Loop *loop) {
  Nest *nest = regions->nest;
  while (regions->values.count < nest->function->insts.count) VEC_PUSH(nest->scratch, &regions->values, 0);
  uint32_t count = 0;
  const IrBlockId *blocks = loop->blocks.items;
  while (count < loop->blocks.count && is_in_region(regions, loop, blocks[count]))
    copy_instructions(regions, blocks[count++]);
  for (uint32_t i = 0; i < count; i++) connect_block(regions, loop, blocks[i]);
  nest->has_changed = true;
  return regions->blocks[loop->header];
}

IrBlockId regions_copy_trip(Regions *regions, const Loop *loop, IrBlockId from, IrValue *firsts) {
  Nest *nest = regions->nest;
  IrFunction *function = nest->function;
  IrBlockId header = regions_copy(regions, loop), latch = regions->blocks[loop->latch];
  ir_block(function, from)->successors[0] = header;
  IR_FOR_EACH_PHI (phi, function, loop->header) {
    IrInst *twin = ir_inst(function, regions_twin(regions, loop, phi));
    twin->operands[0] = *firsts;
    twin->incoming[0] = from;
    twin->operand_count = 1;
    *firsts++ = regions_twin(regions, loop, *loop_back_value(loop, phi));
  }
  VEC_FOR_EACH (block, &loop->blocks)
    IR_FOR_EACH_INST (value, function, regions->blocks[*block]) {
      IrInst *inst = ir_inst(function, value);
      inst->attachments = value == nest_end_of(nest, latch) && inst->op == IR_BR && ir_attachment(inst, IR_MD_LOOP)
                              ? NULL
                              : nest_without_scopes(nest, inst->attachments);
    }
  IrBlockId next = nest_add_block(nest, loop->header, nest_end_of(nest, latch));
  const IrBlock *last = ir_block(function, latch);
  for (uint32_t i = 0; i < last->successor_count; i++)
    if (last->successors[i] == header) last->successors[i] = next;
  return next;
}
