/* To find the cycles that need a poll, take away the blocks that hold a safepoint and search the rest depth first: each
 * cycle that is left, reducible or not, has an edge back into the search path.
 *
 * A front end may hold an object's address as bits between two of its own safepoints, across branches too. So a poll
 * goes before all of the function's code, or on such an edge, where whatever is held would be held round the whole
 * cycle. The optimizer turns loops round and takes their calls away, so it is given a mark on every back edge, which it
 * keeps in its place. */
#include "gc/polls.h"

#include "gc/references/safepoints.h"
#include "ir/allocas.h"
#include "ir/calls.h"
#include "ir/effects.h"
#include "ir/verify/verify.h"

typedef enum Visit { UNSEEN, ON_PATH, DONE } Visit;

typedef struct Step {
  IrBlockId block;
  uint32_t edges_done;
} Step;

/* ---- Where polls go ---- */

/* A patch point may well hold nothing but no-ops. */
static bool serves_as_poll(const IrFunction *function, const IrInst *inst) {
  if (!ir_is_call(inst->op) || inst->call->intrinsic == IR_INTRINSIC_PATCHPOINT) return false;
  return gc_is_safepoint(inst) || gc_needs_safepoint(function, inst);
}

static bool has_safepoint(const IrFunction *function, IrBlockId block) {
  IR_FOR_EACH_INST (value, function, block)
    if (serves_as_poll(function, ir_inst(function, value))) return true;
  return false;
}

/* For each block, the sources of the edges back to it. One with several such edges is named as many times in a row. */
static const FlowEdges *find_back_edges(const IrFunction *function, bool trusts_calls, Arena *scratch) {
  Flow flow = ir_flow(function, scratch);
  uint8_t *visits = ARENA_ZEROED(scratch, uint8_t, flow.node_count);
  Step *path = ARENA_ARRAY(scratch, Step, flow.node_count);
  for (uint32_t i = 0; i < flow.reachable_count && trusts_calls; i++)
    if (has_safepoint(function, flow.order[i])) visits[flow.order[i]] = DONE;

  FlowEdgeList reversed = {0};
  for (uint32_t i = 0; i < flow.reachable_count; i++) {
    if (visits[flow.order[i]] != UNSEEN) continue;
    uint32_t depth = 0;
    path[depth++] = (Step){flow.order[i], 0};
    while (depth) {
      Step *step = &path[depth - 1];
      FlowEdges successors = flow.successors[step->block];
      if (!step->edges_done) {
        visits[step->block] = ON_PATH;
        for (uint32_t s = 0; s < successors.count; s++)
          if (visits[successors.nodes[s]] == ON_PATH)
            VEC_PUSH(scratch, &reversed, (FlowEdge){successors.nodes[s], step->block});
      }
      if (step->edges_done == successors.count) {
        visits[path[--depth].block] = DONE;
      } else {
        IrBlockId next = successors.nodes[step->edges_done++];
        if (visits[next] == UNSEEN) path[depth++] = (Step){next, 0};
      }
    }
  }
  return flow_group_edges(&reversed, flow.node_count, scratch);
}

static bool can_split_edges(const IrFunction *function, IrBlockId header, FlowEdges latches) {
  for (uint32_t i = 0; i < latches.count; i++) {
    const IrBlock *latch = ir_block(function, latches.nodes[i]);
    IrOp op = ir_inst(function, latch->last)->op;
    if (op == IR_INDIRECTBR || op == IR_CALLBR || (op == IR_INVOKE && latch->successors[1] == header)) return false;
  }
  return true;
}

/* `middles` has, for each latch, the one block that now stands for all its edges to the header. */
static void rename_back_edges(IrFunction *function, IrBlockId header, const IrBlockId *middles, IrValue *renamed_in) {
  for (IrValue value = ir_block(function, header)->first; ir_inst(function, value)->op == IR_PHI;
       value = ir_inst(function, value)->next) {
    IrInst *phi = ir_inst(function, value);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
      IrBlockId from = phi->incoming[i];
      if (middles[from] && renamed_in[from] == value) continue;
      renamed_in[from] = value;
      phi->operands[kept] = phi->operands[i];
      phi->incoming[kept++] = middles[from] ? middles[from] : from;
    }
    phi->operand_count = kept;
  }
}

/* Sends each edge through the block of its source's `detours` that leads to its target, if there is one. */
static void take_detours(IrFunction *function, const FlowEdges *detours, uint32_t count, Arena *scratch) {
  IrBlockId *through = ARENA_ZEROED(scratch, IrBlockId, count); /* For each target. */
  for (IrBlockId latch = 0; latch < count; latch++) {
    const IrBlockId *middles = detours[latch].nodes;
    IrBlock *block = ir_block(function, latch);
    for (uint32_t i = 0; i < detours[latch].count; i++)
      through[*ir_block(function, middles[i])->successors] = middles[i];
    for (uint32_t i = 0; i < block->successor_count; i++)
      if (through[block->successors[i]]) block->successors[i] = through[block->successors[i]];
    for (uint32_t i = 0; i < detours[latch].count; i++) through[*ir_block(function, middles[i])->successors] = 0;
  }
}

/* Puts a block on each back edge, and returns the instructions that polls must come before. Where an edge has no room
 * for one, the start of the header will do: little can be held there that is not held round the cycle. */
static IndexVec split_back_edges(IrFunction *function, const FlowEdges *latches, Arena *scratch) {
  uint32_t count = function->blocks.count;
  IrBlockId *middles = ARENA_ZEROED(scratch, IrBlockId, count);
  IrValue *renamed_in = ARENA_ZEROED(scratch, IrValue, count);
  FlowEdgeList detours = {0}; /* From a latch to a block that it must go through. */
  IndexVec anchors = {0};
  for (IrBlockId header = 0; header < count; header++) {
    if (!latches[header].count) continue;
    if (!can_split_edges(function, header, latches[header])) {
      VEC_PUSH(scratch, &anchors, ir_block_start(function, header));
      continue;
    }
    for (uint32_t i = 0; i < latches[header].count; i++) {
      IrBlockId latch = latches[header].nodes[i];
      if (middles[latch]) continue;
      ir_append_jump(function, middles[latch] = ir_add_block(function), header);
      IrValue jump = ir_block(function, middles[latch])->last;
      const IrInst *branch = ir_inst(function, ir_block(function, latch)->last);
      ir_inst(function, jump)->position = branch->position;
      ir_inst(function, jump)->debug_location = branch->debug_location;
      VEC_PUSH(scratch, &anchors, jump);
      VEC_PUSH(scratch, &detours, (FlowEdge){latch, middles[latch]});
    }
    rename_back_edges(function, header, middles, renamed_in);
    for (uint32_t i = 0; i < latches[header].count; i++) middles[latches[header].nodes[i]] = 0;
  }
  take_detours(function, flow_group_edges(&detours, count, scratch), count, scratch);
  return anchors;
}

/* No map can name the references among variadic arguments, so no poll may come before they are read. */
static bool uses_variadic_arguments(const IrFunction *function) {
  if (!function->global->signature.type->is_variadic) return false;
  VEC_FOR_EACH (inst, &function->insts)
    if (ir_is_call(inst->op) && (inst->call->intrinsic == IR_INTRINSIC_VA_START || inst->call->tail == IR_MUST_TAIL))
      return true;
  return false;
}

static bool trusts_calls(const Options *options) { return !options->polls_all_loops && !options->distrusts_calls; }

static const IrGlobal *find_poll(const IrModule *module) { return ir_find_global(module, STRING(GC_POLL_NAME)); }

/* A leaf's callers have no record for the call, so it must not stop for the collector. */
bool gc_takes_polls(const IrModule *module, const IrGlobal *function) {
  const IrAttributes *attributes = function->signature.function;
  if (!gc_is_collected(function) || ir_has(attributes, IR_GC_LEAF) || ir_has(attributes, IR_NAKED)) return false;
  return find_poll(module) && function != find_poll(module);
}

static void add_place(const IrFunction *function, GcPollPlaces *places, IrValue anchor, Arena *scratch) {
  IrValue thread =
      places->count ? places->items->thread : gc_find_thread(function, find_poll(function->module), scratch->trap);
  VEC_PUSH(scratch, places, (GcPollPlace){anchor, thread});
}

static GcPollPlaces place_in_loops(IrFunction *function, const Options *options, bool skips_calls, Arena *scratch) {
  GcPollPlaces places = {0};
  if (options->omits_loop_polls) return places;
  IndexVec anchors = split_back_edges(function, find_back_edges(function, skips_calls, scratch), scratch);
  VEC_FOR_EACH (anchor, &anchors) add_place(function, &places, *anchor, scratch);
  return places;
}

static void place_at_start(IrFunction *function, const Options *options, GcPollPlaces *places, Arena *scratch) {
  if (options->omits_entry_polls || uses_variadic_arguments(function)) return;
  IrValue start = ir_gather_allocas(function);
  VEC_PUSH(scratch, places, (GcPollPlace){start, gc_find_thread(function, find_poll(function->module), scratch->trap)});
}

void gc_place_polls(IrFunction *function, const Options *options, Arena *scratch) {
  const IrFunction *poll = function->module->load_body(function->module, find_poll(function->module), function->arena);
  ir_verify_function(poll, scratch);
  GcPollPlaces places = place_in_loops(function, options, trusts_calls(options), scratch);
  place_at_start(function, options, &places, scratch);
  gc_inline_poll(function, poll, &places, scratch);
}

/* ---- Round the optimizer ---- */

static void insert_mark(IrFunction *function, GcPollPlace place) {
  const IrGlobal *poll = find_poll(function->module);
  const IrType *pointer = ir_pointer_type(function->module, function->arena->trap, poll->address_space);
  IrValue callee = ir_add_constant(function, ir_constant_address(function->arena, pointer, poll, 0));
  IrCall call = {.signature.convention = poll->signature.convention,
                 .argument_count = place.thread != 0,
                 .promises = {.lacks = IR_UNWINDS | IR_DIVERGES, .marks = IR_IS_SETTLED, .role = IR_ROLE_GC_POLL}};
  ir_insert_call(function, place.anchor, callee, call, ir_void_type(function), &place.thread);
}

void gc_mark_polls(IrFunction *function, const Options *options, Arena *scratch) {
  GcPollPlaces places = place_in_loops(function, options, false, scratch);
  VEC_FOR_EACH (place, &places) insert_mark(function, *place);
}

static bool is_polled_at_start(const Flow *flow, IrBlockId block, const bool *is_polled_at_end) {
  if (flow->loop[block] == block) return false;
  for (uint32_t i = 0; i < flow->predecessors[block].count; i++)
    if (!is_polled_at_end[flow->predecessors[block].nodes[i]]) return false;
  return true;
}

/* Each cycle has a header. A mark is needless if every path to it from the last header has had a safepoint. */
static GcPollPlaces take_marks(IrFunction *function, const Options *options, Arena *scratch) {
  Flow flow = ir_prune_blocks(function, scratch);
  flow_find_loops(&flow, scratch);
  bool *is_polled_at_end = ARENA_ZEROED(scratch, bool, flow.node_count);
  GcPollPlaces places = {0};
  for (uint32_t i = 0; i < flow.reachable_count; i++) {
    IrBlockId block = flow.order[i];
    bool is_polled = flow.loop[block] == FLOW_NONE || is_polled_at_start(&flow, block, is_polled_at_end);
    IrValue kept = 0;
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      if (!ir_is_poll(inst)) {
        is_polled |= trusts_calls(options) && serves_as_poll(function, inst);
        continue;
      }
      if (!is_polled && !ir_has(inst->call->signature.function, IR_GC_LEAF)) {
        VEC_PUSH(scratch, &places, (GcPollPlace){kept = value, inst->call->argument_count ? ir_arguments(inst)[0] : 0});
        is_polled = true;
      }
      if (value != kept) ir_remove(function, value);
    }
    is_polled_at_end[block] = is_polled;
  }
  return places;
}

void gc_expand_polls(IrFunction *function, const IrFunction *poll, bool polls_at_start, const Options *options,
                     Arena *scratch) {
  GcPollPlaces places = take_marks(function, options, scratch);
  uint32_t mark_count = places.count;
  if (polls_at_start) place_at_start(function, options, &places, scratch);
  gc_inline_poll(function, poll, &places, scratch);
  for (uint32_t i = 0; i < mark_count; i++) ir_remove(function, places.items[i].anchor);
}
