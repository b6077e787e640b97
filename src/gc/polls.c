/* Polls. The entry gets one before its first call. For the cycles, take away the blocks that hold a safepoint and
 * search the rest depth first: each cycle that is left, reducible or not, has an edge back into the search path, and
 * the block that such an edge leaves gets a poll at its end. */
#include "gc/polls.h"

#include "gc/frame.h"
#include "gc/safepoints.h"
#include "ir/edit.h"
#include "ir/verify/verify.h"

#define POLL_NAME "gc.safepoint_poll"

typedef enum Visit { UNSEEN, ON_PATH, DONE } Visit;

typedef struct Step {
  IrBlockId block;
  uint32_t edges_done;
} Step;

static bool has_safepoint(const IrFunction *function, IrBlockId block) {
  IR_FOR_EACH_INST (value, function, block) {
    const IrInst *inst = ir_inst(function, value);
    if (ir_is_call(inst->op) && (gc_is_safepoint(inst) || gc_needs_safepoint(function, inst))) return true;
  }
  return false;
}

/* Returns the instructions that polls must come before. */
static IndexVec find_cycle_anchors(const IrFunction *function, Arena *scratch) {
  Flow flow = ir_flow(function, scratch);
  uint8_t *visits = ARENA_ZEROED(scratch, uint8_t, flow.node_count);
  Step *path = ARENA_ARRAY(scratch, Step, flow.node_count);
  for (uint32_t i = 0; i < flow.reachable_count; i++)
    if (has_safepoint(function, flow.order[i])) visits[flow.order[i]] = DONE;

  IndexVec anchors = {0};
  for (uint32_t i = 0; i < flow.reachable_count; i++) {
    if (visits[flow.order[i]] != UNSEEN) continue;
    uint32_t depth = 0;
    path[depth++] = (Step){flow.order[i], 0};
    while (depth) {
      Step *step = &path[depth - 1];
      FlowEdges successors = flow.successors[step->block];
      if (!step->edges_done) {
        visits[step->block] = ON_PATH;
        for (uint32_t s = 0; s < successors.count && step->edges_done < successors.count; s++) {
          if (visits[successors.nodes[s]] != ON_PATH) continue;
          VEC_PUSH(scratch, &anchors, ir_block(function, step->block)->last);
          step->edges_done = successors.count; /* Every cycle through this block is served now. */
        }
      }
      if (step->edges_done == successors.count) {
        visits[path[--depth].block] = DONE;
      } else {
        IrBlockId next = successors.nodes[step->edges_done++];
        if (visits[next] == UNSEEN) path[depth++] = (Step){next, 0};
      }
    }
  }
  return anchors;
}

/* As late as it can be, so that a front end has turned its arguments into references by then. */
static IrValue find_entry_anchor(const IrFunction *function) {
  IR_FOR_EACH_INST (value, function, 0) {
    const IrInst *inst = ir_inst(function, value);
    IrIntrinsic intrinsic = ir_intrinsic_of(inst);
    if (ir_is_call(inst->op) && (!intrinsic || intrinsic >= IR_INTRINSIC_GC_STATEPOINT)) return value;
  }
  return ir_block(function, 0)->last;
}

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

/* Returns the block that starts with `anchor` afterwards. */
static IrBlockId inline_poll(IrFunction *function, const IrFunction *poll, IrValue anchor) {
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

void gc_place_polls(IrFunction *function, Arena *scratch) {
  const IrGlobal *global = ir_find_global(function->module, STRING(POLL_NAME));
  /* A leaf's callers have no record for the call, so it must not stop for the collector. */
  if (global == function->global || ir_has(function->global->signature.function, IR_GC_LEAF)) return;
  const IrFunction *poll = load_poll(function, global, scratch);

  gc_gather_allocas(function);
  IndexVec anchors = find_cycle_anchors(function, scratch);
  VEC_PUSH(scratch, &anchors, find_entry_anchor(function));
  IrTails tails = ir_begin_renaming(function, scratch);
  VEC_FOR_EACH (anchor, &anchors) {
    IrBlockId block = ir_inst(function, *anchor)->block;
    tails.of[block] = inline_poll(function, poll, *anchor);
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
    if (type->element->kind != IR_TYPE_VOID || type->count || type->is_variadic)
      trap_reject(trap, poll->position, "@" POLL_NAME " must take no arguments and return void");
    return;
  }
}
