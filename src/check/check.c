/* Carries demands back through instructions and over edges, until no block's demands grow. */
#include "check/checker.h"
#include "support/bitset.h"

/* What a block needs of its predecessors. */
typedef struct BlockState {
  DemandVec passing; /* Of every one. */
  DemandVec merged;  /* What its phis are asked for: each `reader` is the phi. */
  uint64_t weight;   /* Rises whenever they do. */
  uint32_t *inputs;  /* For each successor with phis, which of their inputs is this block's. */
  bool is_stale;
} BlockState;

MirPlace check_operand_place(const Checker *checker, const MirInst *inst, const MirOperand *operand) {
  if (operand->reg < REGISTER_LIMIT) return operand->reg;
  if (operand->reg != NO_REGISTER || !operand->vreg || vreg_has(checker, operand->vreg, VREG_UNDEFINED))
    return MIR_NO_PLACE;
  SlotId slot = vreg_has(checker, operand->vreg, VREG_CONSTANT) ? 0 : mir_vreg(checker->function, operand->vreg)->slot;
  if (slot < FIRST_LOCAL_SLOT || slot >= checker->function->dag->slots.count)
    check_fail(checker, inst, "gives v%u neither a register nor a slot", operand->vreg);
  return mir_slot_place(slot);
}

static void need(Checker *checker, MirPlace place, Vreg vreg, uint32_t bytes, const MirInst *reader) {
  if (place == MIR_NO_PLACE || !vreg || vreg_has(checker, vreg, VREG_UNDEFINED)) return;
  demands_add(&checker->demands, (Demand){place, vreg, MIN(bytes, vreg_bytes(checker, vreg)), 0, reader});
}

/* A call may pass the lower half of a long vector. */
static uint32_t bytes_read(const Checker *checker, const MirInst *inst, const MirOperand *operand) {
  if (!mir_has_trait(inst, MIR_TRANSFERS) || operand < mir_call_operand(inst, 0)) return UINT32_MAX;
  DagValue passed = inst->call->operands.items[operand - mir_call_operand(inst, 0)].value;
  return MAX(type_size(dag_type(checker->function->dag, passed)), LONG_VECTOR_BYTES / 2);
}

static void need_operands(Checker *checker, const MirInst *inst, MirRole role) {
  for (const MirOperand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++)
    if (operand->role == role)
      need(checker, check_operand_place(checker, inst, operand), operand->vreg, bytes_read(checker, inst, operand),
           inst);
}

/* Takes a place's demands out of the set, into `taken`. */
static DemandVec *take(Checker *checker, MirPlace place) {
  checker->taken.count = 0;
  demands_take(&checker->demands, place, &checker->taken);
  return &checker->taken;
}

static void overwrite(Checker *checker, const MirInst *inst, MirPlace place, uint32_t kept_bytes) {
  const DemandSet *set = &checker->demands;
  for (uint32_t i = set->places[place].first; i; i = set->pool.items[i].next)
    if (set->pool.items[i].bytes > kept_bytes)
      check_fail(checker, inst, "overwrites %s", check_demand_name(checker, &set->pool.items[i]));
}

/* Whether a collector can be given the value as a base. */
static bool is_safe_root(const Checker *checker, Vreg vreg) {
  const VregInfo *info = mir_vreg(checker->function, vreg);
  if (bitset_has(checker->listed, vreg) || (info->flags & VREG_CONSTANT)) return true;
  return (info->flags & VREG_REFERENCE) && (!info->base || info->base == vreg);
}

static bool meets(const Checker *checker, Vreg vreg, const Demand *demand) {
  return demand->vreg == vreg || (demand->vreg == ANY_REFERENCE && vreg && is_safe_root(checker, vreg));
}

/* Before its definition a value is nowhere. The entry would find such a demand too, but could not say why. */
static void check_not_needed(Checker *checker, const MirInst *inst, Vreg vreg) {
  if (!checker->demands.counts[vreg] || vreg_has(checker, vreg, VREG_CONSTANT)) return;
  demands_take_all(&checker->demands, &checker->taken);
  VEC_FOR_EACH (demand, &checker->taken)
    if (demand->vreg == vreg)
      check_fail(checker, inst, "defines its result elsewhere, and nothing puts %s",
                 check_demand_name(checker, demand));
}

/* Whether a call's result register still holds the argument that the call returns. */
static bool is_returned(const Checker *checker, const MirInst *inst, const MirOperand *result, const Demand *demand) {
  if (inst->opcode != MIR_CALL || result != inst->operands || inst->call->returned_operand < 0) return false;
  return demand->vreg == mir_call_operand(inst, (uint32_t)inst->call->returned_operand)->vreg &&
         demand->bytes <= vreg_bytes(checker, result->vreg);
}

static void pass_definitions(Checker *checker, const MirInst *inst) {
  for (const MirOperand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++) {
    MirPlace place = mir_is_def(operand) ? check_operand_place(checker, inst, operand) : MIR_NO_PLACE;
    if (place == MIR_NO_PLACE) continue;
    DemandVec *taken = take(checker, place);
    VEC_FOR_EACH (demand, taken)
      if (!meets(checker, operand->vreg, demand) && !is_returned(checker, inst, operand, demand))
        check_fail(checker, inst, "overwrites %s", check_demand_name(checker, demand));
    check_not_needed(checker, inst, operand->vreg);
  }
}

/* A copy changes no bits, so whatever else its register is wanted for must be there already. */
static void pass_copy(Checker *checker, const MirInst *inst) {
  const MirOperand *result = &inst->operands[0], *source = &inst->operands[1];
  DemandVec *taken = take(checker, result->reg);
  VEC_FOR_EACH (demand, taken)
    if (!meets(checker, result->vreg, demand)) demands_add(&checker->demands, *demand);
  check_not_needed(checker, inst, result->vreg);
  need(checker, result->reg, source->vreg, vreg_bytes(checker, result->vreg), inst);
}

static void pass_move(Checker *checker, const MirInst *inst, MirPlace to, MirPlace from) {
  DemandVec *taken = take(checker, to);
  VEC_FOR_EACH (demand, taken) {
    if (demand->bytes > type_size((MachineType)inst->type))
      check_fail(checker, inst, "moves only part of %s", check_demand_name(checker, demand));
    demand->place = from;
    demands_add(&checker->demands, *demand);
  }
}

static void pass_swap(Checker *checker, MirPlace a, MirPlace b) {
  DemandVec *taken = take(checker, a);
  demands_take(&checker->demands, b, taken);
  VEC_FOR_EACH (demand, taken) {
    demand->place = demand->place == a ? b : a;
    demands_add(&checker->demands, *demand);
  }
}

/* The unwinder knows only the C convention, and brings no results. */
static void pass_unwinding(Checker *checker, const MirInst *call, const BlockState *landing) {
  for (uint32_t i = 0; i < landing->passing.count; i++) {
    const Demand *demand = &landing->passing.items[i];
    if (demand->place < REGISTER_LIMIT && !(checker->target->preserved_by_c & BIT(demand->place)))
      check_fail(checker, call, "loses, when it unwinds, %s", check_demand_name(checker, demand));
    demands_add(&checker->demands, *demand);
  }
}

/* What clobbers nothing in a bank, as most inline assembly does, keeps all of its registers whole. */
static RegisterSet halved_by(const MirTarget *target, const DagCall *call) {
  RegisterSet halved = 0;
  for (const RegisterBank *bank = target->banks; bank < target->banks + BANK_LIMIT; bank++)
    if (bank->allocatable & call->clobbers) halved |= bank->allocatable & target->half_preserved;
  return halved;
}

static void pass_operation(Checker *checker, const MirInst *inst, const BlockState *landing) {
  need_operands(checker, inst, MIR_LASTING_USE);
  pass_definitions(checker, inst);
  if (landing) pass_unwinding(checker, inst, landing);
  if (mir_is_call(inst)) {
    FOR_EACH_BIT (reg, inst->call->clobbers) overwrite(checker, inst, (MirPlace)reg, 0);
    FOR_EACH_BIT (reg, halved_by(checker->target, inst->call))
      overwrite(checker, inst, (MirPlace)reg, checker->target->half_bytes);
    const Site *site = site_of(inst);
    if (site && site->kind == SITE_STATEPOINT) check_roots(checker, inst);
  }
  if (check_is_narrowing(checker, inst))
    for (MirPlace reg = 0; reg < REGISTER_LIMIT; reg++) overwrite(checker, inst, reg, LONG_VECTOR_BYTES / 2);
  need_operands(checker, inst, MIR_USE);
}

static void pass_inst(Checker *checker, const MirInst *inst, const BlockState *landing) {
  const MirOperand *operands = inst->operands;
  switch (inst->opcode) {
  case MIR_COPY: pass_copy(checker, inst); break;
  case MIR_MOVE: pass_move(checker, inst, operands[0].reg, operands[1].reg); break;
  case MIR_SPILL: pass_move(checker, inst, mir_slot_place(inst->index), operands[0].reg); break;
  case MIR_RELOAD: pass_move(checker, inst, operands[0].reg, mir_slot_place(inst->index)); break;
  case MIR_SWAP: pass_swap(checker, operands[0].reg, operands[1].reg); break;
  default: pass_operation(checker, inst, landing);
  }
}

static void pass_phi(Checker *checker, const MirInst *phi, MirPlace place, DemandVec *merged) {
  Vreg result = phi->operands[0].vreg;
  uint32_t bytes = 0;
  DemandVec *taken = take(checker, place);
  VEC_FOR_EACH (demand, taken) {
    if (meets(checker, result, demand))
      bytes = MAX(bytes, demand->bytes);
    else
      demands_add(&checker->demands, *demand);
  }
  if (bytes) VEC_PUSH(checker->arena, merged, (Demand){place, result, bytes, 0, phi});
}

/* Takes out the demands that a block's phis meet, in their registers or their slots. They act at once, so no input is
 * asked for until all are out. */
static void pass_phis(Checker *checker, const MirBlock *block, DemandVec *merged) {
  merged->count = 0;
  for (const MirInst *phi = block->first; phi && phi->opcode == MIR_PHI; phi = phi->next) {
    const MirOperand *result = &phi->operands[0];
    SlotId slot = mir_vreg(checker->function, result->vreg)->slot;
    if (result->reg != NO_REGISTER) pass_phi(checker, phi, check_operand_place(checker, phi, result), merged);
    if (slot) pass_phi(checker, phi, mir_slot_place(slot), merged);
    check_not_needed(checker, phi, result->vreg);
  }
}

static void pass_edge(Checker *checker, const BlockState *successor, uint32_t input_index) {
  for (uint32_t i = 0; i < successor->passing.count; i++) demands_add(&checker->demands, successor->passing.items[i]);
  for (uint32_t i = 0; i < successor->merged.count; i++) {
    const Demand *demand = &successor->merged.items[i];
    Vreg input = demand->reader->operands[1 + input_index].vreg;
    if (vreg_has(checker, demand->vreg, VREG_REFERENCE) && vreg_has(checker, input, VREG_UNDEFINED))
      check_fail(checker, demand->reader, "makes a reference of bits that may be anything");
    need(checker, demand->place, input, demand->bytes, demand->reader);
  }
}

/* The epilogue gives the saved registers back to the caller. */
static void pass_epilogue(Checker *checker, const MirInst *jump) {
  FOR_EACH_BIT (reg, checker->function->frame.saved) overwrite(checker, jump, (MirPlace)reg, 0);
}

static uint64_t weigh(const DemandVec *demands) {
  uint64_t weight = 0;
  for (uint32_t i = 0; i < demands->count; i++) weight += demands->items[i].bytes;
  return weight;
}

/* Returns whether the block needs more than it did. */
static bool pass_block(Checker *checker, MirBlockId id, BlockState *states) {
  const MirBlock *block = mir_block(checker->function, id);
  BlockState *state = &states[id];
  const BlockState *landing = NULL;
  for (uint32_t i = 0; i < block->successors.count; i++) {
    const BlockState *successor = &states[block->successors.items[i]];
    if (i == 1 && block->last->opcode == MIR_CALL)
      landing = successor;
    else
      pass_edge(checker, successor, state->inputs[i]);
  }
  if (block->in_frame && block->last->opcode == MIR_JUMP &&
      !mir_block(checker->function, block->successors.items[0])->in_frame)
    pass_epilogue(checker, block->last);
  for (const MirInst *inst = block->last; inst && inst->opcode != MIR_PHI; inst = inst->previous)
    pass_inst(checker, inst, inst == block->last ? landing : NULL);

  /* The old demands are kept, so that the rounds must end. */
  VEC_FOR_EACH (demand, &state->merged) demands_add(&checker->demands, *demand);
  pass_phis(checker, block, &state->merged);
  VEC_FOR_EACH (demand, &state->passing) demands_add(&checker->demands, *demand);
  state->passing.count = 0;
  VEC_RESERVE(checker->arena, &state->passing, checker->demands.wanted.count);
  demands_take_all(&checker->demands, &state->passing);

  uint64_t old_weight = state->weight;
  state->weight = weigh(&state->passing) + weigh(&state->merged);
  return state->weight != old_weight;
}

static void find_inputs(const Checker *checker, BlockState *states) {
  const MirFunction *function = checker->function;
  for (uint32_t rank = 0; rank < checker->flow.reachable_count; rank++) {
    MirBlockId id = checker->flow.order[rank];
    const MirBlock *block = mir_block(function, id);
    if (block->first->opcode != MIR_PHI) continue;
    uint32_t reachable = 0;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
      MirBlockId predecessor = block->predecessors.items[i];
      const IndexVec *successors = &mir_block(function, predecessor)->successors;
      uint32_t edge = block->arrivals[i], *inputs = states[predecessor].inputs;
      if (edge >= successors->count || successors->items[edge] != id || inputs[edge] != UINT32_MAX)
        check_fail(checker, block->first, "has an input from block %u that no edge brings", predecessor);
      inputs[edge] = i;
      reachable += checker->flow.rank[predecessor] != FLOW_NONE;
    }
    if (reachable != checker->flow.predecessors[id].count)
      check_fail(checker, block->first, "lacks an input for one of the edges to it");
  }
}

static void check_values(Checker *checker) {
  const Flow *flow = &checker->flow;
  BlockState *states = ARENA_ZEROED(checker->arena, BlockState, flow->node_count);
  for (uint32_t i = 0; i < flow->node_count; i++) {
    uint32_t count = flow->successors[i].count;
    states[i].inputs = memset(ARENA_ARRAY(checker->arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
    states[i].is_stale = true;
  }
  find_inputs(checker, states);

  for (uint32_t end = flow->reachable_count; end;) {
    uint32_t rank = end;
    end = 0; /* How far the next round must reach. */
    while (rank--) {
      MirBlockId block = flow->order[rank];
      if (!states[block].is_stale) continue;
      states[block].is_stale = false;
      if (!pass_block(checker, block, states)) continue;
      for (uint32_t i = 0; i < flow->predecessors[block].count; i++) {
        MirBlockId predecessor = flow->predecessors[block].nodes[i];
        states[predecessor].is_stale = true;
        if (flow->rank[predecessor] >= rank) end = MAX(end, flow->rank[predecessor] + 1);
      }
    }
  }
  if (states[0].passing.count)
    check_fail(checker, NULL, "has a path on which nothing puts %s",
               check_demand_name(checker, states[0].passing.items));
}

static Flow build_flow(const MirFunction *function, Arena *arena) {
  FlowEdges *edges = ARENA_ARRAY(arena, FlowEdges, function->blocks.count);
  for (MirBlockId i = 0; i < function->blocks.count; i++)
    edges[i] = (FlowEdges){mir_block(function, i)->successors.items, mir_block(function, i)->successors.count};
  return flow_build(arena, edges, function->blocks.count);
}

void check_function(const Snapshot *snapshot, const MachineCode *code, FunctionMaps maps, Arena *scratch) {
  const MirFunction *function = code->function;
  uint32_t place_count = mir_place_count(function);
  Checker checker = {
      .snapshot = snapshot,
      .code = code,
      .function = function,
      .target = function->target,
      .arena = scratch,
      .pointer_bytes = type_size(function->dag->target->pointer_type),
      .place_count = place_count,
      .demands = {.arena = scratch,
                  .places = ARENA_ZEROED(scratch, DemandChain, place_count),
                  .counts = ARENA_ZEROED(scratch, uint32_t, function->vregs.count)},
      .used_slots = bitset_new(scratch, function->dag->slots.count),
      .listed = bitset_new(scratch, function->vregs.count),
  };
  VEC_PUSH(scratch, &checker.demands.pool, (Demand){0});
  check_against_snapshot(&checker);
  checker.flow = build_flow(function, scratch);
  check_form(&checker);
  if (code->records.count) check_open_maps(&checker, maps);
  check_values(&checker);
}
