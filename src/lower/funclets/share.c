/* Puts into the anchor the values that must last across the start or the end of a funclet. */
#include "lower/funclets/outliner.h"

/* ---- The phis of pads ---- */

/* A value that a phi takes on an edge. */
typedef struct Input {
  IrValue value;
  IrBlockId from;
} Input;

typedef VEC(Input) InputVec;

typedef struct PadPhi {
  IrValue phi;
  Home home, earlier; /* The second is made if it is needed. */
} PadPhi;

static void push_inputs(const Outliner *outliner, InputVec *inputs, const IrInst *phi) {
  for (uint32_t i = 0; i < phi->operand_count; i++)
    VEC_PUSH(outliner->scratch, inputs, (Input){phi->operands[i], phi->incoming[i]});
}

/* The home is written before it is known whether the pad will be reached. Where the phi's earlier value may yet be
 * read, that is kept aside, and put back on every other way out. */
static bool may_have_value(Outliner *outliner, PadPhi *pad, IrBlockId block) {
  if (!flow_dominates(&outliner->flow, ir_inst(outliner->function, pad->phi)->block, block)) return false;
  if (!pad->earlier.offset) pad->earlier = anchor_add_home(outliner, pad->phi);
  return true;
}

static void copy_home(const Outliner *outliner, IrValue before, const PadPhi *pad, Home to, Home from) {
  anchor_store(outliner, before, to, anchor_load(outliner, before, from, ir_type_of(outliner->function, pad->phi)));
}

static void store_input(Outliner *outliner, PadPhi *pad, Input input) {
  IrFunction *function = outliner->function;
  BlockInfo *from = &outliner->blocks[input.from];
  const IrType *type = ir_type_of(function, pad->phi);
  /* Phis take their inputs all at once, so each is read before any home is written. */
  IrValue value = IR_INSERT(function, from->exit_work ? from->exit_work : from->exit, IR_FREEZE, type, input.value);
  IrValue last_before = ir_inst(function, from->exit)->previous;
  if (may_have_value(outliner, pad, input.from)) {
    copy_home(outliner, from->exit, pad, pad->earlier, pad->home);
    if (ir_inst(function, from->exit)->op == IR_CALL)
      copy_home(outliner, ir_block(function, input.from)->last, pad, pad->home, pad->earlier);
  }
  anchor_store(outliner, from->exit, pad->home, value);
  if (!from->exit_work) from->exit_work = ir_inst(function, last_before)->next;
}

/* A catchswitch has no room for a store, so its own predecessors make it. */
static void pass_dispatch(Outliner *outliner, PadPhi *pad, Input input, InputVec *inputs) {
  IrFunction *function = outliner->function;
  const IrInst *value = ir_inst(function, input.value);
  FlowEdges predecessors = outliner->flow.predecessors[input.from];
  if (value->op == IR_PHI && value->block == input.from)
    push_inputs(outliner, inputs, value);
  else
    for (uint32_t i = 0; i < predecessors.count; i++)
      VEC_PUSH(outliner->scratch, inputs, (Input){input.value, predecessors.nodes[i]});
  if (!may_have_value(outliner, pad, input.from)) return;
  const IrBlock *dispatch = ir_block(function, input.from);
  for (uint32_t i = 0; i + 1 < dispatch->successor_count; i++)
    copy_home(outliner, ir_block_start(function, dispatch->successors[i]), pad, pad->home, pad->earlier);
}

void funclets_store_pad_phis(Outliner *outliner) {
  IrFunction *function = outliner->function;
  InputVec inputs = {0};
  for (IrBlockId block = 0; block < outliner->flow.node_count; block++) {
    if (!outliner->blocks[block].pad) continue;
    IR_FOR_EACH_PHI (phi, function, block) {
      PadPhi pad = {phi, outliner->homes[phi] = anchor_add_home(outliner, phi), {0}};
      push_inputs(outliner, &inputs, ir_inst(function, phi));
      while (inputs.count) {
        Input input = VEC_POP(&inputs);
        if (outliner->blocks[input.from].exit)
          store_input(outliner, &pad, input);
        else
          pass_dispatch(outliner, &pad, input, &inputs);
      }
    }
  }
}

/* ---- Other values ---- */

typedef struct Sharing {
  Outliner *outliner;
  Flow flow;      /* Block n is node n + 1, and node 0 leads to the entry of each part. */
  IrBlockId body; /* Where the function's arguments count as defined: after its re-entries. */
  Home *homes;
  IndexVec stored;
  IrValue *loaded_for, *loads; /* For each block: the last phi that took a load at its end, and that load. */
} Sharing;

static Flow find_dominators(const Outliner *outliner) {
  const IrFunction *function = outliner->function;
  FlowEdgeList edges = {0};
  VEC_FOR_EACH (part, &outliner->parts) VEC_PUSH(outliner->scratch, &edges, (FlowEdge){0, part->entry + 1});
  for (IrBlockId block = 0; block < function->blocks.count; block++)
    for (uint32_t i = 0; i < ir_block(function, block)->successor_count; i++)
      VEC_PUSH(outliner->scratch, &edges, (FlowEdge){block + 1, ir_block(function, block)->successors[i] + 1});
  uint32_t count = function->blocks.count + 1;
  Flow flow = flow_build(outliner->scratch, flow_group_edges(&edges, count, outliner->scratch), count);
  flow_find_dominators(&flow, outliner->scratch);
  return flow;
}

static bool is_reached(const Sharing *self, IrBlockId block) { return self->flow.rank[block + 1] != FLOW_NONE; }

static bool dominates(const Sharing *self, IrBlockId a, IrBlockId b) {
  return is_reached(self, a) && flow_dominates(&self->flow, a + 1, b + 1);
}

/* Whether a use in a block has to load the value. An alloca's address is stored even if a re-entry has no need of that,
 * so that later passes leave the variable in memory. */
static bool needs_load(Sharing *self, IrValue value, IrBlockId block) {
  Outliner *outliner = self->outliner;
  const IrInst *inst = ir_inst(outliner->function, value);
  if (inst->op == IR_NOP) return true; /* A pad's phi. */
  if (value == outliner->anchor || (inst->block == IR_NO_BLOCK && inst->op != IR_ARGUMENT)) return false;
  bool is_static = inst->op == IR_ALLOCA && !inst->block;
  if (dominates(self, is_static || inst->op == IR_ARGUMENT ? self->body : inst->block, block)) return false;
  if (is_static && !block) return false;
  if (!self->homes[value].offset) {
    self->homes[value] = anchor_add_home(outliner, value);
    VEC_PUSH(outliner->scratch, &self->stored, value);
  }
  return !is_static || !dominates(self, 0, block);
}

static void load_operands(Sharing *self, IrValue user) {
  IrFunction *function = self->outliner->function;
  bool is_phi = ir_inst(function, user)->op == IR_PHI;
  for (uint32_t i = 0; i < ir_inst(function, user)->operand_count; i++) {
    const IrInst *inst = ir_inst(function, user);
    IrValue value = inst->operands[i];
    IrBlockId block = is_phi ? inst->incoming[i] : inst->block;
    if (!is_reached(self, block) || !needs_load(self, value, block)) continue;
    if (!is_phi || self->loaded_for[block] != user)
      self->loads[block] = anchor_load(self->outliner, is_phi ? ir_block(function, block)->last : user,
                                       self->homes[value], ir_type_of(function, value));
    self->loaded_for[block] = user;
    ir_inst(function, user)->operands[i] = self->loads[block];
  }
}

static void store_after_definition(const Sharing *self, IrValue value) {
  const IrFunction *function = self->outliner->function;
  const IrInst *inst = ir_inst(function, value);
  bool is_early = inst->op == IR_ARGUMENT || !inst->block;
  IrValue before = is_early ? ir_block(function, self->body)->first : inst->next;
  if (inst->op == IR_PHI) before = ir_block_start(function, inst->block);
  /* A statepoint's projections stay together, next to it. */
  while (ir_inst(function, before)->op == IR_GC_RELOCATE || ir_inst(function, before)->op == IR_GC_RESULT)
    before = ir_inst(function, before)->next;
  anchor_store(self->outliner, before, self->homes[value], value);
}

/* The collector learns what a frame holds from the frame's own function alone. */
static void check_reference_store(const Sharing *self, const IrInst *store, IrValue name) {
  const IrFunction *function = self->outliner->function;
  const IrInst *value = ir_inst(function, store->operands[1]), *place = ir_inst(function, store->operands[0]);
  if (!value->type->has_references || value->op == IR_CONSTANT || dominates(self, 0, store->block)) return;
  for (unsigned depth = 0; place->op == IR_GEP && depth < 16; depth++) place = ir_inst(function, place->operands[0]);
  if (place->op == IR_ALLOCA && !place->block && (!place->element_type->has_references || value->op == IR_GEP))
    outliner_reject(self->outliner, name,
                    "a funclet can store a reference in its function's alloca only if that is "
                    "declared to hold one, and cannot store a derived pointer there");
}

/* The graph no longer has the paths into a funclet or a re-entry. A variable that lives on the way into a funclet lives
 * at the call that threw, so its markers are still enough. They are not if it starts there, or may outlive a catch. */
static void drop_lifetimes(const Sharing *self) {
  IrFunction *function = self->outliner->function;
  bool *is_dropped = ARENA_ZEROED(self->outliner->scratch, bool, function->insts.count);
  bool drops_all = self->outliner->has_reentries;
  IndexVec markers = {0};
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    IrIntrinsic intrinsic = inst->op == IR_CALL ? inst->call->intrinsic : IR_NO_INTRINSIC;
    if (intrinsic != IR_INTRINSIC_LIFETIME_START && intrinsic != IR_INTRINSIC_LIFETIME_END) continue;
    VEC_PUSH(self->outliner->scratch, &markers, value);
    drops_all |= ir_inst(function, ir_arguments(inst)[0])->op != IR_ALLOCA;
    is_dropped[value] = !is_reached(self, inst->block) || !dominates(self, 0, inst->block);
    is_dropped[ir_arguments(inst)[0]] |= is_dropped[value] && intrinsic == IR_INTRINSIC_LIFETIME_START;
  }
  VEC_FOR_EACH (marker, &markers)
    if (drops_all || is_dropped[*marker] || is_dropped[ir_arguments(ir_inst(function, *marker))[0]])
      ir_remove(function, *marker);
}

void funclets_share_values(Outliner *outliner) {
  IrFunction *function = outliner->function;
  Arena *scratch = outliner->scratch;
  uint32_t count = function->insts.count, blocks = function->blocks.count;
  Sharing self = {outliner,
                  find_dominators(outliner),
                  outliner->parts.items->tail,
                  ARENA_ZEROED(scratch, Home, count),
                  .loaded_for = ARENA_ZEROED(scratch, IrValue, blocks),
                  .loads = ARENA_ZEROED(scratch, IrValue, blocks)};
  memcpy(self.homes, outliner->homes, outliner->value_count * sizeof(Home));
  drop_lifetimes(&self);
  for (IrValue value = 1; outliner->finds_bases && value < count; value++)
    if (ir_inst(function, value)->op == IR_STORE && is_reached(&self, ir_inst(function, value)->block))
      check_reference_store(&self, ir_inst(function, value), value);
  for (IrValue value = 1; value < count; value++)
    if (ir_inst(function, value)->block != IR_NO_BLOCK) load_operands(&self, value);
  VEC_FOR_EACH (value, &self.stored) store_after_definition(&self, *value);
}
