/* To find the cycles that need a poll, take away the blocks that hold a safepoint and search the rest depth first: each
 * cycle that is left, reducible or not, has an edge back into the search path.
 *
 * A front end may hold an object's address as bits between two of its own safepoints, across branches too. So a poll
 * goes before all of the function's code, or on such an edge, where whatever is held would be held round the whole
 * cycle. */
#include "gc/polls.h"

#include "gc/frame/roots.h"
#include "gc/references/safepoints.h"
#include "ir/edit.h"
#include "ir/verify/verify.h"

#define POLL_NAME "gc.safepoint_poll"

typedef enum Visit { UNSEEN, ON_PATH, DONE } Visit;

typedef struct Step {
  IrBlockId block;
  uint32_t edges_done;
} Step;

/* ---- Where polls go ---- */

/* A patch point may well hold nothing but no-ops. */
static bool has_safepoint(const IrFunction *function, IrBlockId block) {
  IR_FOR_EACH_INST (value, function, block) {
    const IrInst *inst = ir_inst(function, value);
    if (!ir_is_call(inst->op) || inst->call->intrinsic == IR_INTRINSIC_PATCHPOINT) continue;
    if (gc_is_safepoint(inst) || gc_needs_safepoint(function, inst)) return true;
  }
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

/* ---- Inlining ---- */

static bool same_personality(const IrGlobal *a, const IrGlobal *b) {
  return a->personality && b->personality && a->personality->kind == IR_CONSTANT_ADDRESS &&
         b->personality->kind == IR_CONSTANT_ADDRESS && a->personality->global == b->personality->global;
}

static const IrFunction *load_poll(const IrFunction *function, const IrGlobal *global, Arena *scratch) {
  const IrFunction *poll = function->module->load_body(function->module, global, function->arena);
  ir_verify_function(poll, scratch);
  if (global->block_address_count)
    trap_reject(scratch->trap, global->position, "@" POLL_NAME " cannot be inlined: a blockaddress names it");
  VEC_FOR_EACH (inst, &poll->insts) {
    if (inst->op == IR_LANDINGPAD && !same_personality(global, function->global))
      trap_reject(scratch->trap, function->global->position, "this function needs the personality of @" POLL_NAME);
    if (inst->op == IR_ALLOCA && !ir_is_static_alloca(poll, inst))
      trap_reject(scratch->trap, inst->position, "@" POLL_NAME " cannot be inlined: this alloca is dynamic");
  }
  return poll;
}

static IrBlockId *shifted_copy(Arena *arena, const uint32_t *indices, uint32_t count, uint32_t shift) {
  uint32_t *copy = ARENA_ARRAY(arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) copy[i] = indices[i] + shift;
  return copy;
}

static bool is_thread(const IrSignature *signature, uint32_t index) {
  return ir_string_attribute(ir_parameter_attributes(signature, index), "gc-thread");
}

/* The argument that the poll is given, or 0 if it takes none. */
static IrValue find_thread(const IrFunction *function, const IrGlobal *poll, Trap *trap) {
  if (!poll->signature.type->count) return 0;
  const IrSignature *signature = &function->global->signature;
  uint32_t index = 0, count = signature->type->count;
  while (index < count && !is_thread(signature, index)) index++;
  if (index == count && !is_thread(&poll->signature, 0)) index = 0;
  if (index == count || signature->type->members[index] != poll->signature.type->members[0])
    trap_reject(trap, function->global->position,
                "this function has no thread to give @" POLL_NAME "\n"
                "mark a parameter of that type \"gc-thread\", or the function \"gc-leaf-function\"");
  return index + 1;
}

/* Returns the block that starts with `anchor` afterwards. */
static IrBlockId inline_poll(IrFunction *function, const IrFunction *poll, IrValue thread, IrValue anchor) {
  Arena *arena = function->arena;
  IrBlockId head = ir_inst(function, anchor)->block, tail = ir_cut_block(function, anchor);
  uint32_t block_shift = function->blocks.count;
  ir_append_jump(function, head, block_shift);
  uint32_t value_shift = function->insts.count;

  VEC_FOR_EACH (original, &poll->insts) {
    IrInst inst = *original;
    inst.block = IR_NO_BLOCK;
    inst.debug_location = ir_inst(function, anchor)->debug_location;
    inst.operands = shifted_copy(arena, inst.operands, inst.operand_count, value_shift);
    for (uint32_t i = 0; thread && i < inst.operand_count; i++)
      if (inst.operands[i] == 1 + value_shift) inst.operands[i] = thread;
    if (inst.op == IR_ARGUMENT) inst = (IrInst){.type = inst.type, .block = IR_NO_BLOCK};
    if (inst.op == IR_PHI) inst.incoming = shifted_copy(arena, inst.incoming, inst.operand_count, block_shift);
    if (ir_is_call(inst.op)) {
      inst.call = arena_copy(arena, inst.call, sizeof *inst.call);
      inst.call->tail = IR_NO_TAIL_MARK;
    }
    VEC_PUSH(arena, &function->insts, inst);
  }
  for (IrBlockId original = 0; original < poll->blocks.count; original++) {
    IrBlockId block = ir_add_block(function);
    const IrBlock *from = ir_block(poll, original);
    ir_block(function, block)->successors = shifted_copy(arena, from->successors, from->successor_count, block_shift);
    ir_block(function, block)->successor_count = from->successor_count;
    IR_FOR_EACH_INST (value, poll, original) {
      IrOp op = ir_inst(poll, value)->op;
      if (op == IR_ALLOCA) {
        ir_link_before(function, ir_block(function, 0)->first, value + value_shift);
      } else if (op == IR_RET) {
        ir_remove(function, value + value_shift);
        ir_append_jump(function, block, tail);
      } else {
        ir_append(function, block, value + value_shift);
      }
    }
  }
  return tail;
}

void gc_place_polls(IrFunction *function, const Options *options, Arena *scratch) {
  const IrGlobal *global = ir_find_global(function->module, STRING(POLL_NAME));
  /* A leaf's callers have no record for the call, so it must not stop for the collector. */
  const IrAttributes *attributes = function->global->signature.function;
  if (global == function->global || ir_has(attributes, IR_GC_LEAF) || ir_has(attributes, IR_NAKED)) return;
  const IrFunction *poll = load_poll(function, global, scratch);

  IrValue start = gc_gather_allocas(function);
  bool trusts_calls = !options->polls_all_loops && !options->distrusts_calls;
  IndexVec anchors = {0};
  if (!options->omits_loop_polls)
    anchors = split_back_edges(function, find_back_edges(function, trusts_calls, scratch), scratch);
  if (!options->omits_entry_polls && !uses_variadic_arguments(function)) VEC_PUSH(scratch, &anchors, start);
  IrValue thread = anchors.count ? find_thread(function, global, scratch->trap) : 0;
  IrTails tails = ir_begin_renaming(function, scratch);
  VEC_FOR_EACH (anchor, &anchors) {
    IrBlockId block = ir_inst(function, *anchor)->block;
    tails.of[block] = inline_poll(function, poll, thread, *anchor);
  }
  ir_finish_renaming(function, tails);
}

void gc_check_poll(const IrModule *module, Trap *trap) {
  const IrGlobal *poll = ir_find_global(module, STRING(POLL_NAME));
  VEC_FOR_EACH (item, &module->globals) {
    const IrGlobal *global = *item;
    if (global->kind != IR_GLOBAL_FUNCTION || !global->is_defined || !gc_is_collected(global)) continue;
    if (!poll || poll->kind != IR_GLOBAL_FUNCTION || !poll->is_defined)
      trap_reject(trap, global->position,
                  "this function needs polls, but the module does not define @" POLL_NAME "\n"
                  "--place-safepoints inlines the body of 'define void @" POLL_NAME "()'");
    const IrType *type = poll->signature.type;
    if (type->element->kind != IR_TYPE_VOID || type->count > 1 || type->is_variadic)
      trap_reject(trap, poll->position, "@" POLL_NAME " must return void, and take no argument but the thread");
    return;
  }
}
