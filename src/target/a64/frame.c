/* Prologues and epilogues. The registers are saved in pairs, with the frame record (x29, x30) lowest, by one store
 * that also lowers the stack pointer; a second step makes room for the locals. Apple's compact unwind table wants
 * them the other way up: the record highest, and then whole pairs of neighbours. */
#include "target/a64/emit.h"

typedef struct SavedPair {
  Register first, second; /* The second may be NO_REGISTER. */
  MachineType type;
  int32_t offset; /* From the bottom of the saved registers. */
} SavedPair;

typedef struct SavePlan {
  SavedPair pairs[REGISTER_LIMIT / 2 + 2];
  unsigned count;
  int32_t size;
} SavePlan;

static bool preserves_whole_vectors(const MirFunction *function) {
  return function->dag->frame.preserved & A64_VECTOR_REGISTERS & ~A64_HALF_PRESERVED;
}

static void plan_pairs(SavePlan *plan, RegisterSet registers, MachineType type) {
  while (registers) {
    SavedPair *pair = &plan->pairs[plan->count++];
    plan->size = (int32_t)align_up((uint64_t)plan->size, type_size(type));
    *pair = (SavedPair){(Register)lowest_bit(registers), NO_REGISTER, type, plan->size};
    registers &= registers - 1;
    if (registers) pair->second = (Register)lowest_bit(registers);
    plan->size += (int32_t)type_size(type) * (registers ? 2 : 1);
    registers &= registers - 1;
  }
}

static void turn_over(SavePlan *plan) {
  for (unsigned i = 0; i < plan->count; i++) {
    SavedPair *pair = &plan->pairs[i];
    bool is_whole = pair->second != NO_REGISTER;
    pair->offset = plan->size - pair->offset - (int32_t)type_size(pair->type) * (is_whole ? 2 : 1);
    if (is_whole && pair->first != A64_FP) *pair = (SavedPair){pair->second, pair->first, pair->type, pair->offset};
  }
  for (unsigned i = 0; i < plan->count / 2; i++) {
    SavedPair lower = plan->pairs[plan->count - 1 - i];
    plan->pairs[plan->count - 1 - i] = plan->pairs[i];
    plan->pairs[i] = lower;
  }
}

/* Adds each register's neighbour, x20 to x19 and so on, where the function is to preserve that anyway. */
static RegisterSet whole_pairs(const MirFunction *function, RegisterSet saved) {
  const RegisterSet firsts = (RegisterSet)0x155 << A64_X19 | (RegisterSet)0x55 << A64_V8;
  return saved | (((saved & firsts) << 1 | (saved >> 1 & firsts)) & function->dag->frame.preserved);
}

static SavePlan plan_saves(const MirFunction *function) {
  SavePlan plan;
  plan.count = 0;
  plan.size = 0;
  RegisterSet saved = function->frame.saved, record = function->frame.has_frame_pointer ? BIT(A64_FP) | BIT(A64_LR) : 0;
  plan_pairs(&plan, record, TYPE_I64);
  plan_pairs(&plan, saved & ~record & ~A64_VECTOR_REGISTERS, TYPE_I64);
  plan_pairs(&plan, saved & A64_VECTOR_REGISTERS, preserves_whole_vectors(function) ? TYPE_F128 : TYPE_F64);
  plan.size = (int32_t)align_up((uint64_t)plan.size, 16);
  if (a64_is_apple(function->dag) && !preserves_whole_vectors(function)) turn_over(&plan);
  return plan;
}

static int32_t reserved_above(const MirFunction *function) {
  return (int32_t)align_up(function->dag->frame.tail_bytes, 16);
}

static uint64_t probed_bytes(const MirFunction *function) {
  uint64_t bytes = function->frame.locals_size + function->frame.alignment;
  const FrameNeeds *needs = &function->dag->frame;
  return needs->probe_interval && bytes >= needs->least_probed ? bytes : 0;
}

void a64_put_probes(Emitter *emitter, Register bytes) {
  Label next = emit_new_label(emitter);
  a64_put_integer(emitter, A64_SCRATCH, 0, TYPE_I64);
  emit_label(emitter, next);
  PUT(emitter, LDR, TYPE_I8, .registers = {A64_ZERO, A64_SP, A64_SCRATCH}, .mode = A64_INDEX);
  PUT(emitter, SUB_I, TYPE_I64, .registers = {A64_SCRATCH, A64_SCRATCH},
      .immediate = emitter->function->dag->frame.probe_interval);
  PUT(emitter, CMN, TYPE_I64, .registers = {A64_SCRATCH, bytes});
  emit_jump(emitter, a64_jump_form(A64_TEST_FLAGS, ARM_GE, 0, 0), next);
}

static void plan_frame(MirFunction *function) {
  MirFrame *frame = &function->frame;
  if (frame->has_calls || frame->has_frame_pointer || probed_bytes(function)) frame->saved |= BIT(A64_LR);
  if (frame->has_calls && preserves_whole_vectors(function))
    frame->saved |= A64_HALF_PRESERVED & function->dag->frame.preserved;
  if (a64_is_apple(function->dag) && frame->has_frame_pointer) frame->saved = whole_pairs(function, frame->saved);
  SavePlan plan = plan_saves(function);
  int32_t bottom = -reserved_above(function) - plan.size;
  for (const SavedPair *pair = plan.pairs; pair < plan.pairs + plan.count; pair++) {
    frame->saved_at[pair->first] = bottom + pair->offset;
    if (pair->second != NO_REGISTER)
      frame->saved_at[pair->second] = bottom + pair->offset + (int32_t)type_size(pair->type);
  }
  frame->frame_pointer_offset = frame->has_frame_pointer ? frame->saved_at[A64_FP] : bottom;
  frame->return_address_offset = frame->saved_at[A64_LR];
  frame->size = (uint64_t)-bottom + align_up(frame->locals_size, 16);
}

static void move_pair(Emitter *emitter, const SavedPair *pair, bool is_load, A64AddressMode mode, int32_t offset) {
  A64Inst inst = {.type = pair->type, .mode = mode, .immediate = offset};
  if (pair->second == NO_REGISTER) {
    inst.opcode = is_load ? A64_LDR : A64_STR;
    memcpy(inst.registers, (Register[]){pair->first, A64_SP}, 2);
  } else {
    inst.opcode = is_load ? A64_LDP : A64_STP;
    memcpy(inst.registers, (Register[]){pair->first, pair->second, A64_SP}, 3);
  }
  a64_put(emitter, &inst);
}

/* Whether the first pair's access can move the stack pointer too. */
static bool moves_with_first_pair(const SavePlan *plan) {
  return plan->count && !plan->pairs->offset && plan->size < 256;
}

/* Moves the stack pointer to `depth` below the top of the frame. */
static void move_stack(Emitter *emitter, int64_t from_depth, int64_t depth) {
  if (depth == from_depth) return;
  a64_put_sum(emitter, A64_SP, A64_SP, from_depth - depth);
  emit_unwind_rule(emitter, UNWIND_TOP, A64_SP, depth);
}

static bool signs_return(const MirFunction *function) {
  unsigned requests = function->dag->source->global->requests.flags;
  return requests & IR_SIGN_LEAF_RETURN || (requests & IR_SIGN_RETURN && function->frame.saved & BIT(A64_LR));
}

/* The signature depends on the stack pointer, which must be at the top of the frame both times. */
static void put_signing(Emitter *emitter, unsigned hint) {
  PUT(emitter, HINT, TYPE_VOID, .immediate = hint);
  emit_unwind_rule(emitter, UNWIND_SIGNING, A64_LR, 0);
}

static void emit_prologue(Emitter *emitter) {
  const MirFunction *function = emitter->function;
  const MirFrame *frame = &function->frame;
  SavePlan plan = plan_saves(function);
  int32_t depth = reserved_above(function) + plan.size;
  bool is_combined = moves_with_first_pair(&plan);
  if (signs_return(function)) put_signing(emitter, A64_SIGN_RETURN);
  move_stack(emitter, 0, is_combined ? depth - plan.size : depth);
  if (is_combined) {
    move_pair(emitter, &plan.pairs[0], false, A64_BEFORE, -plan.size);
    emit_unwind_rule(emitter, UNWIND_TOP, A64_SP, depth);
  }
  for (unsigned i = is_combined; i < plan.count; i++)
    move_pair(emitter, &plan.pairs[i], false, A64_OFFSET, plan.pairs[i].offset);
  FOR_EACH_BIT (reg, frame->saved) emit_unwind_rule(emitter, UNWIND_SAVED, (Register)reg, frame->saved_at[reg]);
  if (probed_bytes(function)) {
    a64_put_integer(emitter, A64_LR, probed_bytes(function), TYPE_I64);
    a64_put_probes(emitter, A64_LR);
  }
  if (!frame->has_frame_pointer) {
    move_stack(emitter, depth, (int64_t)frame->size);
    return;
  }
  a64_put_sum(emitter, A64_FP, A64_SP, depth + frame->frame_pointer_offset);
  emit_unwind_rule(emitter, UNWIND_TOP, A64_FP, -frame->frame_pointer_offset);
  a64_put_sum(emitter, frame->is_realigned ? A64_SCRATCH : A64_SP, A64_SP, depth - (int64_t)frame->size);
  if (frame->is_realigned)
    PUT(emitter, AND_I, TYPE_I64, .registers = {A64_SP, A64_SCRATCH}, .immediate = -(int64_t)frame->alignment);
  if (frame->has_base_pointer) a64_put_sum(emitter, function->target->base_pointer, A64_SP, 0);
}

static void emit_epilogue(Emitter *emitter, const MirInst *exit) {
  const MirFunction *function = emitter->function;
  const MirFrame *frame = &function->frame;
  SavePlan plan = plan_saves(function);
  int32_t depth = reserved_above(function) + plan.size;
  if (frame->has_frame_pointer) {
    if (frame->locals_size || frame->is_realigned || function->dag->frame.moves_stack)
      a64_put_sum(emitter, A64_SP, A64_FP, -depth - frame->frame_pointer_offset);
    emit_unwind_rule(emitter, UNWIND_TOP, A64_SP, depth);
  } else {
    move_stack(emitter, (int64_t)frame->size, depth);
  }
  bool is_combined = moves_with_first_pair(&plan);
  for (unsigned i = plan.count; i-- > is_combined;)
    move_pair(emitter, &plan.pairs[i], true, A64_OFFSET, plan.pairs[i].offset);
  if (is_combined) {
    move_pair(emitter, &plan.pairs[0], true, A64_AFTER, plan.size);
    depth -= plan.size;
    emit_unwind_rule(emitter, UNWIND_TOP, A64_SP, depth);
  }
  FOR_EACH_BIT (reg, frame->saved) emit_unwind_rule(emitter, UNWIND_RESTORED, (Register)reg, 0);
  int64_t beyond = exit->opcode == MIR_RETURN      ? (int64_t)exit->call->popped_bytes
                   : exit->opcode == MIR_TAIL_CALL ? exit->call->tail_offset
                                                   : 0;
  if (signs_return(function)) {
    if (beyond < 0)
      trap_reject(
          function->arena->trap, NO_POSITION,
          "a function that signs its return address cannot pass more on the stack to a tail call than it takes");
    move_stack(emitter, depth, 0);
    depth = 0;
    put_signing(emitter, A64_CHECK_RETURN);
  }
  a64_put_sum(emitter, A64_SP, A64_SP, depth + beyond);
  if (depth) emit_unwind_rule(emitter, UNWIND_TOP, A64_SP, 0);
}

static void emit_stack_adjustment(Emitter *emitter, int32_t bytes) { a64_put_sum(emitter, A64_SP, A64_SP, -bytes); }

void a64_configure_frames(Machine *machine) {
  EmitTarget *target = &machine->emit;
  machine->frame.plan_frame = plan_frame;
  target->emit_prologue = emit_prologue;
  target->emit_epilogue = emit_epilogue;
  target->emit_stack_adjustment = emit_stack_adjustment;
}
