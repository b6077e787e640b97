/* Frames. From the top down: a gap for variadic registers and tail calls' arguments; the core registers, lr
 * highest; a run of double registers from d8; and the locals. The frame pointer points at its own saved value, with
 * the return address above it, as in LLVM's frames. */
#include "target/arm/emit.h"

typedef struct FrameShape {
  RegisterSet core, doubles;
  int32_t gap;
  int32_t saved_end; /* How far below the top the saved registers end. */
} FrameShape;

static FrameShape frame_shape(const MirFunction *function) {
  const FrameNeeds *needs = &function->dag->frame;
  FrameShape shape = {.core = function->frame.saved & ARM_CORE_REGISTERS,
                      .doubles = function->frame.saved & ARM_DOUBLE_REGISTERS,
                      .gap = (int32_t)(needs->variadic_bytes + needs->tail_bytes)};
  shape.saved_end = shape.gap + (int32_t)(4 * count_bits(shape.core) + 8 * count_bits(shape.doubles));
  return shape;
}

static int32_t core_end(FrameShape shape) { return shape.gap + 4 * (int32_t)count_bits(shape.core); }

static RegisterSet registers_to_save(const MirFunction *function) {
  const MirFrame *frame = &function->frame;
  RegisterSet saved = frame->saved, doubles = saved & ARM_DOUBLE_REGISTERS;
  if (frame->has_frame_pointer) saved |= BIT(ARM_FP);
  if (frame->has_calls || (saved & ARM_CORE_REGISTERS)) saved |= BIT(ARM_LR); /* Popping it returns, for free. */
  if (doubles) saved |= low_bits(highest_bit(doubles) + 1) & ~low_bits(lowest_bit(doubles));
  return saved;
}

static void plan_frame(MirFunction *function) {
  MirFrame *frame = &function->frame;
  frame->saved = registers_to_save(function);
  FrameShape shape = frame_shape(function);
  bool must_align = frame->has_calls || frame->locals_size || function->dag->frame.moves_stack;

  /* Saving one more register aligns the stack with no further instruction. */
  RegisterSet spare =
      function->dag->frame.preserved & ARM_PRESERVED & function->target->banks[0].allocatable & ~frame->saved;
  if (must_align && shape.saved_end % 8 && !frame->locals_size && shape.core && spare) {
    frame->saved |= BIT(lowest_bit(spare));
    shape = frame_shape(function);
  }
  frame->size = align_up((uint64_t)shape.saved_end + frame->locals_size, must_align ? 8 : 4);

  int32_t offset = -shape.saved_end;
  FOR_EACH_BIT (reg, shape.doubles) frame->saved_at[reg] = (offset += 8) - 8;
  FOR_EACH_BIT (reg, shape.core) frame->saved_at[reg] = (offset += 4) - 4;
  frame->return_address_offset = frame->saved_at[ARM_LR];
  frame->frame_pointer_offset = frame->saved_at[ARM_FP];
}

void arm_put_push(Emitter *emitter, RegisterSet core) {
  if (is_power_of_two(core))
    ARM_PUT(emitter, ARM_STR, lowest_bit(core), arm_at(ARM_SP, -4) | ARM_WRITES_BACK);
  else if (core)
    ARM_PUT(emitter, ARM_PUSH, (uint32_t)core);
}

void arm_put_pop(Emitter *emitter, RegisterSet core) {
  if (is_power_of_two(core))
    ARM_PUT(emitter, ARM_LDR, lowest_bit(core), arm_at(ARM_SP, 4) & ~(uint32_t)ARM_ADDS_FIRST);
  else if (core)
    ARM_PUT(emitter, ARM_POP, (uint32_t)core);
}

void arm_put_probes(Emitter *emitter, Register cursor, Register bytes) {
  uint32_t interval = emitter->function->dag->frame.probe_interval;
  Label next = emit_new_label(emitter);
  ARM_PUT(emitter, ARM_MOV, cursor, ARM_SP);
  emit_label(emitter, next);
  ARM_PUT(emitter, ARM_SUB, cursor, cursor, arm_immediate(interval));
  ARM_PUT(emitter, ARM_STR, bytes, arm_at(cursor, 0));
  ARM_PUT(emitter, ARM_SUBS, bytes, bytes, arm_immediate(interval));
  emit_jump(emitter, ARM_HI, next);
}

static void probe_locals(Emitter *emitter, uint64_t bytes) {
  const FrameNeeds *needs = &emitter->function->dag->frame;
  if (!needs->probe_interval || bytes < needs->least_probed) return;
  arm_put_push(emitter, BIT(ARM_R0) | BIT(ARM_R1));
  arm_put_integer(emitter, ARM_R1, (uint32_t)MIN(bytes, UINT32_MAX));
  arm_put_probes(emitter, ARM_R0, ARM_R1);
  arm_put_pop(emitter, BIT(ARM_R0) | BIT(ARM_R1));
}

/* Unwinders read arm_describe_frame's opcodes. The rules are for debuggers. */
static void emit_prologue(Emitter *emitter) {
  const MirFrame *frame = &emitter->function->frame;
  FrameShape shape = frame_shape(emitter->function);
  arm_put_sum(emitter, ARM_SP, ARM_SP, -shape.gap);
  if (shape.gap) emit_unwind_rule(emitter, UNWIND_TOP, ARM_SP, shape.gap);
  arm_put_push(emitter, shape.core);
  if (shape.core) emit_unwind_rule(emitter, UNWIND_TOP, ARM_SP, core_end(shape));
  FOR_EACH_BIT (reg, shape.core) emit_unwind_rule(emitter, UNWIND_SAVED, (Register)reg, frame->saved_at[reg]);
  if (frame->has_frame_pointer) {
    arm_put_sum(emitter, ARM_FP, ARM_SP, 4 * (int64_t)count_bits(shape.core & low_bits(ARM_FP)));
    emit_unwind_rule(emitter, UNWIND_TOP, ARM_FP, -frame->frame_pointer_offset);
  }
  if (shape.doubles) ARM_PUT(emitter, ARM_VPUSH, (uint32_t)shape.doubles);
  if (shape.doubles && !frame->has_frame_pointer) emit_unwind_rule(emitter, UNWIND_TOP, ARM_SP, shape.saved_end);
  FOR_EACH_BIT (reg, shape.doubles) emit_unwind_rule(emitter, UNWIND_SAVED, (Register)reg, frame->saved_at[reg]);
  probe_locals(emitter, frame->size + frame->alignment);
  arm_put_sum(emitter, ARM_SP, ARM_SP, shape.saved_end - (int64_t)frame->size);
  if (!frame->has_frame_pointer && frame->size != (uint64_t)shape.saved_end)
    emit_unwind_rule(emitter, UNWIND_TOP, ARM_SP, (int64_t)frame->size);
  if (frame->is_realigned) ARM_PUT(emitter, ARM_BFC, ARM_SP, arm_bit_range(0, lowest_bit(frame->alignment)));
  if (frame->has_base_pointer) ARM_PUT(emitter, ARM_MOV, emitter->function->target->base_pointer, ARM_SP);
}

/* What is left to take off the stack once the saved registers are. */
static int64_t bytes_after_registers(const Emitter *emitter, const MirInst *exit) {
  int64_t gap = emitter->block->in_frame ? frame_shape(emitter->function).gap : 0;
  return gap + (exit->opcode == MIR_RETURN ? (int64_t)exit->call->popped_bytes : exit->call->tail_offset);
}

static bool returns_by_popping(const Emitter *emitter, const MirInst *exit) {
  return exit->opcode == MIR_RETURN && emitter->block->in_frame && (emitter->function->frame.saved & BIT(ARM_LR)) &&
         !bytes_after_registers(emitter, exit);
}

static void emit_epilogue(Emitter *emitter, const MirInst *exit) {
  const MirFrame *frame = &emitter->function->frame;
  FrameShape shape = frame_shape(emitter->function);
  if (frame->is_realigned || emitter->function->dag->frame.moves_stack)
    arm_put_sum(emitter, ARM_SP, ARM_FP, -shape.saved_end - frame->frame_pointer_offset);
  else
    arm_put_sum(emitter, ARM_SP, ARM_SP, (int64_t)frame->size - shape.saved_end);
  emit_unwind_rule(emitter, UNWIND_TOP, ARM_SP, shape.saved_end);
  if (shape.doubles) {
    ARM_PUT(emitter, ARM_VPOP, (uint32_t)shape.doubles);
    emit_unwind_rule(emitter, UNWIND_TOP, ARM_SP, core_end(shape));
  }
  if (returns_by_popping(emitter, exit)) {
    arm_put_pop(emitter, shape.core ^ BIT(ARM_LR) ^ BIT(ARM_PC));
    return;
  }
  arm_put_pop(emitter, shape.core);
  emit_unwind_rule(emitter, UNWIND_TOP, ARM_SP, shape.gap);
  FOR_EACH_BIT (reg, frame->saved) emit_unwind_rule(emitter, UNWIND_RESTORED, (Register)reg, 0);
}

bool arm_finish_frame(Emitter *emitter, const MirInst *exit) {
  int64_t bytes = bytes_after_registers(emitter, exit);
  arm_put_sum(emitter, ARM_SP, ARM_SP, bytes);
  if (bytes) emit_unwind_rule(emitter, UNWIND_TOP, ARM_SP, 0);
  return !returns_by_popping(emitter, exit);
}

/* The unwinding opcodes of the exception-handling ABI. */
enum {
  UNDO_ADD = 0x00,
  UNDO_SUBTRACT = 0x40,
  UNDO_POP_HIGH = 0x80,
  UNDO_FROM_REGISTER = 0x90,
  UNDO_POP_RUN_AND_LR = 0xa8,
  UNDO_POP_LOW = 0xb1,
  UNDO_ADD_LARGE = 0xb2,
  UNDO_POP_DOUBLES = 0xc9,
};

static void describe_addition(Buffer *opcodes, uint64_t bytes) {
  if (bytes >= 0x204) {
    buffer_put8(opcodes, UNDO_ADD_LARGE);
    buffer_put_uleb(opcodes, (bytes - 0x204) / 4);
    return;
  }
  for (; bytes; bytes -= MIN(bytes, 0x100)) buffer_put8(opcodes, (uint8_t)(UNDO_ADD | (MIN(bytes, 0x100) / 4 - 1)));
}

static void describe_core_pop(Buffer *opcodes, RegisterSet core) {
  uint32_t low = core & 15, high = (uint32_t)core >> 4, run = high & ~(1u << (ARM_LR - 4));
  if (low) buffer_put(opcodes, (uint8_t[]){UNDO_POP_LOW, (uint8_t)low}, 2);
  if (run && run != high && run < 256 && is_power_of_two(run + 1))
    buffer_put8(opcodes, (uint8_t)(UNDO_POP_RUN_AND_LR | highest_bit(run)));
  else if (high)
    buffer_put(opcodes, (uint8_t[]){(uint8_t)(UNDO_POP_HIGH | high >> 8), (uint8_t)high}, 2);
}

void arm_describe_frame(Buffer *opcodes, const MirFunction *function) {
  const MirFrame *frame = &function->frame;
  FrameShape shape = frame_shape(function);
  if (frame->has_frame_pointer) {
    int32_t below = shape.saved_end + frame->frame_pointer_offset;
    buffer_put8(opcodes, UNDO_FROM_REGISTER | ARM_FP);
    if (below) buffer_put8(opcodes, (uint8_t)(UNDO_SUBTRACT | (below / 4 - 1)));
  } else {
    describe_addition(opcodes, frame->size - (uint64_t)shape.saved_end);
  }
  if (shape.doubles) {
    buffer_put8(opcodes, UNDO_POP_DOUBLES);
    buffer_put8(opcodes, (uint8_t)((lowest_bit(shape.doubles) - ARM_D0) << 4 | (count_bits(shape.doubles) - 1)));
  }
  describe_core_pop(opcodes, shape.core);
  describe_addition(opcodes, (uint64_t)shape.gap);
}

/* The callee takes the return address off the stack again. */
static void emit_tracer_call(Emitter *emitter) {
  arm_put_push(emitter, BIT(ARM_LR));
  arm_put_transfer(emitter, ARM_BL, emit_runtime_symbol(emitter, "__gnu_mcount_nc"));
}

void arm_configure_frames(Machine *machine) {
  EmitTarget *target = &machine->emit;
  target->emit_tracer_call = emit_tracer_call;
  machine->frame.plan_frame = plan_frame;
  target->emit_prologue = emit_prologue;
  target->emit_epilogue = emit_epilogue;
}
