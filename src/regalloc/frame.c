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

/* What a function's instructions ask of the frame. */
typedef struct Survey {
  MirBlockId dominator; /* Of every block that needs it, or MIR_NO_BLOCK. */
  RegisterSet clobbered;
  uint32_t *slot_uses;
  bool has_calls, has_aligned_calls, pops;
} Survey;

static void survey_recorded(Survey *survey, const Recorded *recorded, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (recorded[i].kind == RECORDED_ADDRESS || recorded[i].kind == RECORDED_MEMORY)
      survey->slot_uses[recorded[i].index]++;
}

static void survey_call(const MirFunction *function, Survey *survey, const MirInst *inst) {
  const IrInlineAsm *assembly = inst->call->assembly;
  if (inst->call->is_reentry) {
    /* What the callers have in registers comes back as it was at the throw, though a handler may have collected. */
    if (function->dag->options->is_for_collector) survey->clobbered |= function->target->banks[0].allocatable;
    return;
  }
  survey->has_calls = true;
  survey->has_aligned_calls |= !assembly || assembly->aligns_stack || assembly->can_unwind;
  survey->clobbered |= inst->call->clobbers;
  if (inst->call->clobbers & frame_pointers(function))
    trap_reject(function->arena->trap, ir_inst(function->dag->source, inst->origin)->position,
                "this call's convention does not preserve the register that the caller's frame is addressed from");
  const Site *site = inst->call->site;
  if (!site) return;
  survey_recorded(survey, site->values.items, site->values.count);
  survey_recorded(survey, site->pairs.items, site->pairs.count);
  survey_recorded(survey, site->allocas.items, site->allocas.count);
}

/* Returns whether the block needs the frame, whatever its registers. */
static bool survey_block(const MirFunction *function, Survey *survey, const MirBlock *block) {
  bool needs_frame = false;
  MIR_FOR_EACH_INST (inst, block) {
    bool has_slot = inst->symbol == MIR_SLOT;
    survey->slot_uses[has_slot ? inst->index : OUTGOING_SLOT]++;
    needs_frame |= has_slot | !!(inst->flags & MIR_NEEDS_FRAME) | mir_is_call(inst);
    if (mir_is_call(inst)) survey_call(function, survey, inst);
  }
  const MirInst *last = block->last;
  if (last->opcode == MIR_RETURN || last->opcode == MIR_TAIL_CALL)
    survey->pops |= last->call->popped_bytes || last->call->tail_offset;
  return needs_frame;
}

/* Whether an operand is in its spill slot, or in a register that has to be saved. */
static bool operands_need_frame(const MirFunction *function, const MirBlock *block) {
  MIR_FOR_EACH_INST (inst, block) {
    if (inst->opcode == MIR_PHI || inst->opcode == MIR_INCOMING || inst->opcode == MIR_KEEP_ALIVE) continue;
    for (const MirOperand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++)
      if (operand->reg == NO_REGISTER || (operand->reg < REGISTER_LIMIT && mir_must_save(function) & BIT(operand->reg)))
        return true;
  }
  return false;
}

/* For a block on an edge, the edge's source; for any other, itself. */
static MirBlockId original_block(const MirFunction *function, MirBlockId id) {
  return function->order.items[mir_block(function, id)->rank];
}

static Survey survey_function(const MirFunction *function, bool is_allocated, Arena *scratch) {
  Survey survey = {.dominator = MIR_NO_BLOCK, .slot_uses = ARENA_ZEROED(scratch, uint32_t, function->dag->slots.count)};
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    if (!is_allocated && !survey.dominator && survey.has_calls) break; /* The rest could change nothing. */
    bool needs_frame = survey_block(function, &survey, mir_block(function, id));
    if (!survey.dominator || !(needs_frame || (is_allocated && operands_need_frame(function, mir_block(function, id)))))
      continue;
    MirBlockId block = original_block(function, id);
    if (survey.dominator == MIR_NO_BLOCK) survey.dominator = block;
    while (!flow_dominates(&function->flow, survey.dominator, block))
      survey.dominator = function->flow.dominator[survey.dominator];
  }
  return survey;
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

static MirBlockId choose_opener(const MirFunction *function, const Survey *survey) {
  const Dag *dag = function->dag;
  const FrameNeeds *needs = &dag->frame;
  if (!dag->optimizes || survey->pops || needs->tail_bytes || needs->variadic_bytes || needs->calls_returns_twice ||
      needs->moves_stack || needs->takes_frame_address || function->frame.is_realigned ||
      function->target->unwinds_by_prologue || survey->dominator == MIR_NO_BLOCK)
    return 0;
  MirBlockId opener = survey->dominator;
  while (mir_block(function, opener)->loop != MIR_NO_BLOCK) opener = function->flow.dominator[opener];
  /* A pointer to a local may be used in any block that follows, with nothing there to show it. */
  uint32_t most_exits = function->frame.has_addressed_locals ? 0 : MOST_FRAME_EXITS;
  bool pays = mir_block(function, opener)->frequency < 0.95F && count_exits(function, opener) <= most_exits;
  return pays ? opener : 0;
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

  Survey survey = survey_function(function, false, function->arena);
  frame->has_calls = survey.has_calls;
  frame->has_addressed_locals = dag->slots.count > FIRST_LOCAL_SLOT;
  frame->is_realigned =
      frame->alignment > dag->target->stack_alignment || dag->source->global->requests.flags & IR_REALIGN_STACK;
  frame->has_base_pointer = frame->is_realigned && needs->moves_stack;
  frame->has_frame_pointer =
      frame->is_realigned || needs->moves_stack || needs->takes_frame_address ||
      needs->frame_pointer & (frame->has_calls ? FRAME_POINTER_IF_CALLING : FRAME_POINTER_IN_LEAVES);
  frame->reserved = frame_pointers(function);
  /* A convention that does not preserve the register has no chain of frames to keep whole. */
  if (needs->frame_pointer & FRAME_POINTER_RESERVED)
    frame->reserved |= BIT(function->target->frame_pointer) & needs->preserved;
  mark_frame(function, choose_opener(function, &survey));
}

/* Short offsets reach only the first slots, so those with the most uses for their size go there. */
static void place_slots(MirFunction *function, const uint32_t *uses, Arena *scratch) {
  Dag *dag = function->dag;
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
  Survey survey = survey_function(function, true, scratch);
  /* setjmp copies the callers' roots out of their registers, and longjmp brings back the stale bits. */
  if (function->dag->frame.calls_returns_twice && function->has_statepoints)
    survey.clobbered |= function->target->banks[0].allocatable;
  frame->saved = ((frame->written | survey.clobbered) & mir_must_save(function)) | frame_pointers(function);
  frame->has_aligned_calls = survey.has_aligned_calls;
  place_slots(function, survey.slot_uses, scratch);
  target->plan_frame(function);
  MirBlockId opener = choose_opener(function, &survey);
  mark_frame(function, opener);
  if (opener) split_exits(function);
}
