#include "regalloc/frame.h"

#include "support/sort.h"

/* Offsets in instructions and stack maps have 32 bits. */
static const uint64_t LARGEST_FRAME = 0x7ff00000;

/* Each way out of the frame, other than a return, costs another epilogue. */
enum { MOST_FRAME_EXITS = 3 };

static RegisterSet frame_pointers(const MirFunction *function) {
  return (function->frame.has_frame_pointer ? BIT(function->target->frame_pointer) : 0) |
         (function->frame.has_base_pointer ? BIT(function->target->base_pointer) : 0);
}

/* ---- What the selected instructions ask of the frame ---- */

static void survey_recorded(MirFrame *frame, const Recorded *recorded, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (recorded[i].kind == RECORDED_ADDRESS || recorded[i].kind == RECORDED_MEMORY)
      frame->slot_uses.items[recorded[i].index]++;
}

void frame_note_call(MirFunction *function, const MirInst *inst) {
  MirFrame *frame = &function->frame;
  const DagCall *call = inst->call;
  if (call->is_reentry) {
    /* What the callers have in registers comes back as it was at the throw, though a handler may have collected. */
    if (function->dag->options->is_for_collector) frame->written |= function->target->banks[0].allocatable;
    return;
  }
  frame->has_calls = true;
  frame->has_aligned_calls |= !call->assembly || call->assembly->aligns_stack || call->assembly->can_unwind;
  frame->written |= call->clobbers;
  if (call->clobbers & frame_pointers(function))
    trap_reject(function->arena->trap, ir_inst(function->dag->source, inst->origin)->position,
                "this call's convention does not preserve the register that the caller's frame is addressed from");
  const Site *site = call->site;
  if (!site) return;
  survey_recorded(frame, site->values.items, site->values.count);
  survey_recorded(frame, site->pairs.items, site->pairs.count);
  survey_recorded(frame, site->allocas.items, site->allocas.count);
}

uint32_t *frame_start_survey(MirFunction *function) {
  uint32_t count = function->dag->slots.count;
  function->frame.slot_uses = (IndexVec){ARENA_ZEROED(function->arena, uint32_t, count), count, count};
  return function->frame.slot_uses.items;
}

static bool makes_calls(const MirFunction *function) {
  VEC_FOR_EACH (block, &function->blocks)
    MIR_FOR_EACH_INST (inst, block)
      if (mir_is_call(inst) && !inst->call->is_reentry) return true;
  return false;
}

/* ---- Where it is up ---- */

/* For a block on an edge, the edge's source; for any other, itself. */
static MirBlockId original_block(const MirFunction *function, MirBlockId id) {
  return function->order.items[mir_block(function, id)->rank];
}

/* Of every block that needs the frame; or MIR_NO_BLOCK. */
static MirBlockId find_dominator(MirFunction *function) {
  MirBlockId dominator = MIR_NO_BLOCK;
  for (MirBlockId id = 0; id < function->blocks.count && dominator; id++) {
    if (!mir_block(function, id)->needs_frame) continue;
    MirBlockId block = original_block(function, id);
    if (!block) return block;
    flow_find_dominators(&function->flow, function->arena);
    if (dominator == MIR_NO_BLOCK) dominator = block;
    while (!flow_dominates(&function->flow, dominator, block)) dominator = function->flow.dominator[dominator];
  }
  return dominator;
}

static bool is_inside(const MirFunction *function, MirBlockId opener, MirBlockId block) {
  return flow_dominates(&function->flow, opener, original_block(function, block));
}

static uint32_t count_exits(const MirFunction *function, MirBlockId opener) {
  uint32_t exits = 0;
  for (MirBlockId id = 0; id < function->blocks.count; id++)
    if (is_inside(function, opener, id))
      VEC_FOR_EACH (successor, &mir_block(function, id)->successors) exits += !is_inside(function, opener, *successor);
  return exits;
}

static bool pops_arguments(const MirFunction *function) {
  VEC_FOR_EACH (block, &function->blocks) {
    const MirInst *last = block->last;
    if ((last->opcode == MIR_RETURN || last->opcode == MIR_TAIL_CALL) &&
        (last->call->popped_bytes || last->call->tail_offset))
      return true;
  }
  return false;
}

static MirBlockId choose_opener(MirFunction *function) {
  const Dag *dag = function->dag;
  const FrameNeeds *needs = &dag->frame;
  if (!dag->optimizes || needs->tail_bytes || needs->variadic_bytes || needs->calls_returns_twice ||
      needs->moves_stack || needs->takes_frame_address || function->frame.is_realigned ||
      function->target->unwinds_by_prologue)
    return 0;
  MirBlockId opener = find_dominator(function);
  if (!opener || opener == MIR_NO_BLOCK) return 0;
  while (mir_block(function, opener)->loop != MIR_NO_BLOCK) opener = function->flow.dominator[opener];
  /* A pointer to a local may be used in any block that follows, with nothing there to show it. */
  uint32_t most_exits = function->frame.has_addressed_locals ? 0 : MOST_FRAME_EXITS;
  bool pays = mir_block(function, opener)->frequency < 0.95F && count_exits(function, opener) <= most_exits;
  return pays && !pops_arguments(function) ? opener : 0;
}

/* A naked function never opens its frame, and so has neither prologue nor epilogue. */
static void mark_frame(MirFunction *function, MirBlockId opener) {
  bool opens = !ir_has(function->dag->source->global->signature.function, IR_NAKED);
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    mir_block(function, id)->in_frame = opens && (!opener || is_inside(function, opener, id));
    mir_block(function, id)->opens_frame = opens && id == opener;
  }
}

static void split_exits(MirFunction *function) {
  for (MirBlockId id = 0, count = function->blocks.count; id < count; id++) {
    if (mir_block(function, id)->in_frame) continue;
    for (uint32_t i = 0; i < mir_block(function, id)->predecessors.count; i++) {
      const MirBlock *from = mir_block(function, mir_block(function, id)->predecessors.items[i]);
      if (from->in_frame && from->last->opcode != MIR_JUMP) mir_split_edge(function, id, i);
    }
  }
}

void frame_reserve_registers(MirFunction *function) {
  const Dag *dag = function->dag;
  const FrameNeeds *needs = &dag->frame;
  MirFrame *frame = &function->frame;
  frame->alignment = dag->target->stack_alignment;
  const IrAttributes *attributes = dag->source->global->signature.function;
  if (attributes) frame->alignment = MAX(frame->alignment, attributes->stack_alignment);
  VEC_FOR_EACH (slot, &dag->slots) frame->alignment = MAX(frame->alignment, slot->alignment);

  frame->has_addressed_locals = dag->slots.count > FIRST_LOCAL_SLOT;
  frame->is_realigned =
      frame->alignment > dag->target->stack_alignment || dag->source->global->requests.flags & IR_REALIGN_STACK;
  frame->has_base_pointer = frame->is_realigned && needs->moves_stack;
  frame->has_frame_pointer =
      frame->is_realigned || needs->moves_stack || needs->takes_frame_address ||
      (needs->frame_pointer &&
       needs->frame_pointer & (makes_calls(function) ? FRAME_POINTER_IF_CALLING : FRAME_POINTER_IN_LEAVES));
  frame->reserved = frame_pointers(function);
  /* A convention that does not preserve the register has no chain of frames to keep whole. */
  if (needs->frame_pointer & FRAME_POINTER_RESERVED)
    frame->reserved |= BIT(function->target->frame_pointer) & needs->preserved;
}

void frame_forecast(MirFunction *function) { mark_frame(function, choose_opener(function)); }

/* Short offsets reach only the first slots, so those with the most uses for their size go there. */
static void place_slots(MirFunction *function, Arena *scratch) {
  Dag *dag = function->dag;
  const uint32_t *uses = function->frame.slot_uses.items;
  uint64_t *order = ARENA_ARRAY(scratch, uint64_t, dag->slots.count);
  uint32_t count = 0;
  for (SlotId id = FIRST_LOCAL_SLOT; id < dag->slots.count; id++) {
    const Slot *slot = &dag->slots.items[id];
    if (id == dag->frame.guarded_slot || id == dag->frame.anchor_slot) continue;
    float density = (float)uses[id] / (float)MAX(slot->size, 8);
    if (uses[id] || slot->roots.count || !dag->optimizes) order[count++] = sort_word(sort_key_descending(density), id);
  }
  sort_words(scratch, order, count);
  if (dag->frame.guarded_slot) order[count++] = dag->frame.guarded_slot;
  if (dag->frame.anchor_slot) order[count++] = dag->frame.anchor_slot;
  uint64_t size = dag->frame.outgoing_bytes;
  for (uint32_t i = 0; i < count && size <= LARGEST_FRAME; i++) {
    Slot *slot = &dag->slots.items[(SlotId)order[i]];
    size = align_up(size, MAX(slot->alignment, 1));
    slot->offset = (int64_t)size;
    size += MIN(slot->size, LARGEST_FRAME + 1);
  }
  if (size > LARGEST_FRAME)
    trap_reject(scratch->trap, NO_POSITION, "the function's stack frame is too large: the limit is 2047 MiB");
  function->frame.locals_size = align_up(size, 8);
}

void frame_lay_out(MirFunction *function, const FrameTarget *target, Arena *scratch) {
  MirFrame *frame = &function->frame;
  /* setjmp copies the callers' roots out of their registers, and longjmp brings back the stale bits. */
  if (function->dag->frame.calls_returns_twice && function->has_statepoints)
    frame->written |= function->target->banks[0].allocatable;
  frame->saved = (frame->written & mir_must_save(function)) | frame_pointers(function);
  place_slots(function, scratch);
  target->plan_frame(function);
  MirBlockId opener = choose_opener(function);
  if (!mir_block(function, opener)->opens_frame) mark_frame(function, opener);
  if (opener) split_exits(function);
}
