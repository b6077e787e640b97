/* Frames on Windows. Its unwinder undoes the prologue step by step, and finds saved vectors only above the frame
 * pointer. So that is set after all pushes, and points below them: at the function's anchor, if it has one. What lies
 * below it is allocated once the described prologue is over, as if dynamically. There is no red zone.
 *
 * The epilogue is the usual one, which has the form that the unwinder knows. */
#include "target/x64/emit.h"

static void plan_frame(MirFunction *function) {
  MirFrame *frame = &function->frame;
  const Dag *dag = function->dag;
  int32_t saves = x64_plan_saves(function);
  frame->size = (uint64_t)saves + frame->locals_size;
  if (frame->locals_size || frame->has_aligned_calls || dag->frame.moves_stack || frame->is_realigned)
    frame->size = align_up(frame->size, X64_STACK_ALIGNMENT);
  SlotId anchor = dag->frame.anchor_slot;
  if (frame->has_frame_pointer)
    frame->frame_pointer_offset = anchor ? (int32_t)(dag->slots.items[anchor].offset - (int64_t)frame->size) : -saves;
}

/* Lowers the stack pointer from `from` to `to` below the top. The routine that touches the pages on the way takes their
 * size in %rax, and may change two more registers. Any of the three may hold an argument. */
static void allocate(Emitter *emitter, int32_t from, int32_t to, bool probes, bool is_described) {
  static const Register kept[] = {RAX, R10, R11};
  const char *routine = emitter->function->dag->frame.probe_routine;
  probes &= routine && to - from >= 8 * (int32_t)COUNT_OF(kept);
  int32_t depth = from;
  for (size_t i = 0; probes && i < COUNT_OF(kept); i++) {
    x64_put_m(emitter, X64_PUSH, 8, x64_register(kept[i]), 0);
    depth += 8;
    if (is_described) emit_unwind_rule(emitter, UNWIND_TOP, RSP, depth);
  }
  if (probes) {
    const MirFrame *frame = &emitter->function->frame;
    int64_t slack = !is_described && frame->is_realigned ? frame->alignment : 0;
    x64_put_m(emitter, X64_MOV_CONSTANT, 4, x64_register(RAX), MIN(to - depth + slack, INT32_MAX));
    x64_put_runtime_call(emitter, routine);
  }
  if (to != depth) x64_put_m(emitter, X64_SUB_IMMEDIATE, 8, x64_register(RSP), to - depth);
  if (to != depth && is_described) emit_unwind_rule(emitter, UNWIND_TOP, RSP, to);
  for (int32_t i = 0; probes && i < (int32_t)COUNT_OF(kept); i++)
    x64_put_load(emitter, TYPE_I64, kept[i], x64_memory(RSP, to - from - 8 * (i + 1)));
}

static int32_t push(Emitter *emitter, Register reg, int32_t depth) {
  x64_put_m(emitter, X64_PUSH, 8, x64_register(reg), 0);
  emit_unwind_rule(emitter, UNWIND_TOP, RSP, depth += 8);
  emit_unwind_rule(emitter, UNWIND_SAVED, reg, -depth);
  return depth;
}

static void emit_prologue(Emitter *emitter) {
  const MirFrame *frame = &emitter->function->frame;
  int64_t least_probed = emitter->function->dag->frame.least_probed;
  int32_t depth = x64_copy_return_address(emitter), size = (int32_t)frame->size;
  if (frame->has_frame_pointer) depth = push(emitter, RBP, depth);
  for (RegisterSet rest = x64_pushed_registers(frame); rest; rest &= ~BIT(highest_bit(rest)))
    depth = push(emitter, (Register)highest_bit(rest), depth);

  int32_t described = frame->has_frame_pointer ? -frame->frame_pointer_offset : size;
  allocate(emitter, depth, described, described - depth >= least_probed, true);
  if (frame->has_frame_pointer) {
    x64_put_rr(emitter, X64_MOV, 8, RBP, RSP);
    emit_unwind_rule(emitter, UNWIND_TOP, RBP, described);
  }
  x64_save_vectors(emitter);
  int64_t reach = (int64_t)size - depth + (frame->is_realigned ? frame->alignment : 0);
  if (frame->has_frame_pointer) allocate(emitter, described, size, reach >= least_probed, false);
  x64_realign_stack(emitter);
}

void x64_configure_windows_frames(Machine *machine) {
  machine->frame.plan_frame = plan_frame;
  machine->emit.emit_prologue = emit_prologue;
}
