/* Frames: their shape, prologues and epilogues, and whatever else moves the stack pointer.
 *
 * From the top down, a frame holds the return address, %rbp if it is the frame pointer, the general registers that
 * are pushed, the vector registers that are saved, and the locals. The stack arguments of a tail call may reach
 * down over the return address; then the prologue starts by copying it below them, and that copy counts. */
#include "target/x64/emit.h"

enum { RED_ZONE_BYTES = 128 };

static const IrAttributes *attributes_of(const MirFunction *function) {
  return function->dag->source->global->signature.function;
}

RegisterSet x64_pushed_registers(const MirFrame *frame) {
  return frame->saved & X64_GENERAL_REGISTERS & ~(frame->has_frame_pointer ? BIT(RBP) : 0);
}

/* From the top to the stack pointer, once they are. */
static int32_t pushed_bytes(const MirFrame *frame) {
  return -frame->return_address_offset +
         8 * (int32_t)(frame->has_frame_pointer + count_bits(x64_pushed_registers(frame)));
}

static MachineType saved_vector_type(const MirFunction *function) {
  return x64_preserves_upper_halves(function->dag) ? TYPE_V4I64 : TYPE_V2I64;
}

int32_t x64_plan_saves(MirFunction *function) {
  MirFrame *frame = &function->frame;
  int32_t offset = frame->return_address_offset = -8 - (int32_t)function->dag->frame.tail_bytes;
  if (frame->has_frame_pointer) frame->frame_pointer_offset = frame->saved_at[RBP] = offset -= 8;
  for (RegisterSet rest = x64_pushed_registers(frame); rest; rest &= ~BIT(highest_bit(rest)))
    frame->saved_at[highest_bit(rest)] = offset -= 8;
  FOR_EACH_BIT (reg, frame->saved & X64_VECTOR_REGISTERS)
    frame->saved_at[reg] = offset = (offset - (int32_t)type_size(saved_vector_type(function))) & -16;
  return -offset;
}

static void plan_frame(MirFunction *function) {
  MirFrame *frame = &function->frame;
  const FrameNeeds *needs = &function->dag->frame;
  bool is_fixed = !needs->moves_stack && !frame->is_realigned;
  frame->size = (uint64_t)x64_plan_saves(function) + frame->locals_size;
  if (frame->locals_size || frame->has_aligned_calls || !is_fixed)
    frame->size = align_up(frame->size, X64_STACK_ALIGNMENT);
  if (is_fixed && !frame->has_calls && !ir_has(attributes_of(function), IR_NOREDZONE)) {
    uint64_t in_red_zone = MIN(frame->size - (uint64_t)pushed_bytes(frame), RED_ZONE_BYTES);
    frame->size -= in_red_zone;
    frame->locals_offset = -(int32_t)in_red_zone;
  }
}

X64Place x64_frame_place(const MirFunction *function, int32_t from_top) {
  const MirFrame *frame = &function->frame;
  if (frame->has_frame_pointer) return x64_memory(RBP, from_top - frame->frame_pointer_offset);
  return x64_memory(RSP, from_top + (int32_t)frame->size);
}

static void lower_stack(Emitter *emitter, int32_t bytes) {
  if (bytes) x64_put_m(emitter, X64_SUB_IMMEDIATE, 8, x64_register(RSP), bytes);
}

static void raise_stack(Emitter *emitter, int32_t bytes) {
  if (bytes) x64_put_m(emitter, X64_ADD_IMMEDIATE, 8, x64_register(RSP), bytes);
}

/* Says that the stack pointer is `depth` below the top, unless the frame pointer is what finds that. */
static void note_depth(Emitter *emitter, int64_t depth) {
  if (!emitter->function->frame.has_frame_pointer) emit_unwind_rule(emitter, UNWIND_TOP, RSP, depth);
}

/* Reads from each page of the `bytes` below the stack pointer, which is `depth` below the top. */
static void probe_pages(Emitter *emitter, int32_t depth, int32_t bytes) {
  int32_t interval = (int32_t)emitter->function->dag->frame.probe_interval;
  Label again = emit_new_label(emitter);
  X64Place page = x64_memory(RSP, 0);
  page.index = R11;
  x64_put_m(emitter, X64_PUSH, 8, x64_register(R11), 0);
  note_depth(emitter, depth + 8);
  x64_put_rr(emitter, X64_XOR, 4, R11, R11);
  emit_label(emitter, again);
  x64_put_m(emitter, X64_SUB_IMMEDIATE, 8, x64_register(R11), interval);
  x64_put_rm(emitter, X64_TEST, 4, RSP, page);
  x64_put_m(emitter, X64_CMP_IMMEDIATE, 8, x64_register(R11), interval - bytes);
  emit_jump(emitter, IF_GREATER_OR_EQUAL, again);
  x64_put_m(emitter, X64_POP, 8, x64_register(R11), 0);
  note_depth(emitter, depth);
}

/* The routine takes in %rax the sum of `bytes`, which may be NO_REGISTER, and `more`. It is to change no register, but
 * lazy binding changes two on the way there. */
static void call_probe_routine(Emitter *emitter, int32_t depth, Register bytes, int32_t more) {
  static const Register kept[] = {RAX, R10, R11};
  const Dag *dag = emitter->function->dag;
  for (size_t i = 0; i < COUNT_OF(kept); i++) {
    x64_put_m(emitter, X64_PUSH, 8, x64_register(kept[i]), 0);
    note_depth(emitter, depth += 8);
  }
  x64_put_rm(emitter, X64_LEA, 8, RAX, x64_memory(bytes, more));
  x64_put_runtime_call(emitter, dag->frame.probe_routine);
  for (size_t i = COUNT_OF(kept); i--;) {
    x64_put_m(emitter, X64_POP, 8, x64_register(kept[i]), 0);
    note_depth(emitter, depth -= 8);
  }
}

static void probe_frame(Emitter *emitter, int32_t depth, int64_t reach) {
  const FrameNeeds *needs = &emitter->function->dag->frame;
  if (!needs->probe_interval || reach < needs->least_probed) return;
  if (needs->probe_routine)
    call_probe_routine(emitter, depth, NO_REGISTER, (int32_t)MIN(reach, INT32_MAX));
  else
    probe_pages(emitter, depth, (int32_t)MIN(reach, INT32_MAX));
}

int32_t x64_copy_return_address(Emitter *emitter) {
  int32_t depth = -emitter->function->frame.return_address_offset;
  if (depth > 8) {
    lower_stack(emitter, depth - 16);
    emit_unwind_rule(emitter, UNWIND_TOP, RSP, depth - 8);
    x64_put_m(emitter, X64_PUSH_MEMORY, 8, x64_memory(RSP, depth - 16), 0);
    emit_unwind_rule(emitter, UNWIND_TOP, RSP, depth);
    emit_unwind_rule(emitter, UNWIND_SAVED, RIP, -depth);
  }
  return depth;
}

void x64_save_vectors(Emitter *emitter) {
  const MirFunction *function = emitter->function;
  const MirFrame *frame = &function->frame;
  FOR_EACH_BIT (reg, frame->saved & X64_VECTOR_REGISTERS) {
    x64_put_store(emitter, saved_vector_type(function), (Register)reg, x64_frame_place(function, frame->saved_at[reg]));
    emit_unwind_rule(emitter, UNWIND_SAVED, (Register)reg, frame->saved_at[reg]);
  }
}

void x64_realign_stack(Emitter *emitter) {
  const MirFrame *frame = &emitter->function->frame;
  if (frame->is_realigned) x64_put_m(emitter, X64_AND_IMMEDIATE, 8, x64_register(RSP), -(int64_t)frame->alignment);
  if (frame->has_base_pointer) x64_put_rr(emitter, X64_MOV, 8, emitter->function->target->base_pointer, RSP);
}

static void emit_prologue(Emitter *emitter) {
  const MirFrame *frame = &emitter->function->frame;
  int32_t depth = x64_copy_return_address(emitter);
  if (frame->has_frame_pointer) {
    x64_put_m(emitter, X64_PUSH, 8, x64_register(RBP), 0);
    emit_unwind_rule(emitter, UNWIND_TOP, RSP, depth += 8);
    emit_unwind_rule(emitter, UNWIND_SAVED, RBP, -depth);
    x64_put_rr(emitter, X64_MOV, 8, RBP, RSP);
    emit_unwind_rule(emitter, UNWIND_TOP, RBP, depth);
  }
  for (RegisterSet rest = x64_pushed_registers(frame); rest; rest &= ~BIT(highest_bit(rest))) {
    x64_put_m(emitter, X64_PUSH, 8, x64_register((Register)highest_bit(rest)), 0);
    note_depth(emitter, depth += 8);
  }

  int32_t rest = (int32_t)frame->size - depth;
  probe_frame(emitter, depth, (int64_t)rest + (frame->is_realigned ? frame->alignment : 0));
  if (rest == 8)
    x64_put_m(emitter, X64_PUSH, 8, x64_register(RAX), 0);
  else
    lower_stack(emitter, rest);
  if (rest) note_depth(emitter, (int64_t)frame->size);
  FOR_EACH_BIT (reg, x64_pushed_registers(frame))
    emit_unwind_rule(emitter, UNWIND_SAVED, (Register)reg, frame->saved_at[reg]);
  x64_save_vectors(emitter);
  x64_realign_stack(emitter);
}

/* Leaves the stack pointer at the return address. The saved registers' rules stay true until the function is left,
 * since the red zone keeps what was popped. */
static void emit_epilogue(Emitter *emitter, const MirInst *exit) {
  (void)exit;
  const MirFunction *function = emitter->function;
  const MirFrame *frame = &function->frame;
  FOR_EACH_BIT (reg, frame->saved & X64_VECTOR_REGISTERS)
    x64_put_load(emitter, saved_vector_type(function), (Register)reg, x64_frame_place(function, frame->saved_at[reg]));

  int32_t depth = pushed_bytes(frame);
  if (frame->is_realigned || function->dag->frame.moves_stack) {
    x64_put_rm(emitter, X64_LEA, 8, RSP, x64_frame_place(function, -depth));
  } else if ((int32_t)frame->size != depth) {
    raise_stack(emitter, (int32_t)frame->size - depth);
    note_depth(emitter, depth);
  }
  FOR_EACH_BIT (reg, x64_pushed_registers(frame)) {
    x64_put_m(emitter, X64_POP, 8, x64_register((Register)reg), 0);
    note_depth(emitter, depth -= 8);
  }
  if (frame->has_frame_pointer) {
    x64_put_m(emitter, X64_POP, 8, x64_register(RBP), 0);
    emit_unwind_rule(emitter, UNWIND_TOP, RSP, depth - 8);
  }
}

/* From the top to the return address, in the block at hand. */
static int32_t return_address_offset(const Emitter *emitter) {
  return emitter->block->in_frame ? emitter->function->frame.return_address_offset : -8;
}

/* Moves the return address from the stack pointer to `offset` from the top, and the stack pointer after it. A pop
 * to memory needs no register, and may have none to spare. */
static void raise_return_address(Emitter *emitter, int32_t offset) {
  int32_t old = return_address_offset(emitter), gap = offset - old - 8;
  if (offset == old) return;
  x64_put_m(emitter, X64_POP_MEMORY, 8, x64_memory(RSP, gap), 0);
  emit_unwind_rule(emitter, UNWIND_TOP, RSP, -old - 8);
  emit_unwind_rule(emitter, UNWIND_SAVED, RIP, offset);
  raise_stack(emitter, gap);
}

void x64_move_return_address(Emitter *emitter, const MirInst *tail_call) {
  raise_return_address(emitter, tail_call->call->tail_offset - 8);
}

void x64_emit_return(Emitter *emitter, const MirInst *exit) {
  int32_t popped = (int32_t)exit->call->popped_bytes, skipped = popped - 8 - return_address_offset(emitter);
  if (skipped > UINT16_MAX) {
    raise_return_address(emitter, popped - 8);
    skipped = 0;
  }
  x64_put(emitter, &(X64Inst){.opcode = skipped ? X64_RET_POPPING : X64_RET, .immediate = skipped});
}

/* The new memory takes the place of the outgoing arguments, which move below it. */
void x64_emit_allocation(Emitter *emitter, const MirInst *inst) {
  Register result = inst->operands[0].reg, bytes = inst->operands[1].reg;
  const FrameNeeds *needs = &emitter->function->dag->frame;
  uint32_t outgoing = needs->outgoing_bytes;
  if (needs->probe_routine)
    call_probe_routine(emitter, 0, bytes, inst->immediate > X64_STACK_ALIGNMENT ? (int32_t)inst->immediate : 0);
  x64_put_rm(emitter, X64_LEA, 8, result, x64_memory(RSP, (int32_t)(outgoing & -X64_STACK_ALIGNMENT)));
  x64_put_rr(emitter, X64_SUB, 8, result, bytes);
  if (inst->immediate > X64_STACK_ALIGNMENT)
    x64_put_m(emitter, X64_AND_IMMEDIATE, 8, x64_register(result), -inst->immediate);
  if (needs->probe_interval && !needs->probe_routine) {
    Label again = emit_new_label(emitter);
    emit_label(emitter, again);
    x64_put_rm(emitter, X64_TEST, 4, RSP, x64_memory(RSP, 0));
    lower_stack(emitter, (int32_t)needs->probe_interval);
    x64_put_rr(emitter, X64_CMP, 8, RSP, result);
    emit_jump(emitter, IF_ABOVE, again);
    x64_put_rm(emitter, X64_TEST, 4, RSP, x64_memory(result, 0));
  }
  x64_put_rm(emitter, X64_LEA, 8, RSP, x64_memory(result, -(int32_t)align_up(outgoing, X64_STACK_ALIGNMENT)));
  int64_t alignment = emitter->function->dag->slots.items[OUTGOING_SLOT].alignment;
  if (alignment > X64_STACK_ALIGNMENT) x64_put_m(emitter, X64_AND_IMMEDIATE, 8, x64_register(RSP), -alignment);
}

/* An address from %rsp takes one byte more, and a long offset three. */
static bool prefers_frame_pointer(int64_t from_stack, int64_t from_frame) {
  return fits_signed(from_frame, 8) || !fits_signed(from_stack, 8);
}

void x64_configure_frames(Machine *machine) {
  EmitTarget *target = &machine->emit;
  machine->mir.prefers_frame_pointer = prefers_frame_pointer;
  machine->frame.plan_frame = plan_frame;
  target->emit_prologue = emit_prologue;
  target->emit_epilogue = emit_epilogue;
  target->emit_stack_adjustment = lower_stack;
  if (machine->dag.family == FAMILY_WINDOWS) x64_configure_windows_frames(machine);
}
