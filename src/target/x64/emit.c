/* From allocated MIR to real instructions. Most are one row of the table. Here are the exceptions, and the choices
 * that had to wait for registers: add or lea, and whether a test is needed at all. */
#include "target/x64/emit.h"

static inline void translate(const Emitter *emitter, const MirInst *inst, X64Inst *real) {
  const MirOperand *operand = inst->operands;
  unsigned form = inst->form;
  Register result = form & FORM_RESULT ? operand++->reg : NO_REGISTER;
  Register source = form & FORM_SOURCE ? operand++->reg : result;
  *real = (X64Inst){.opcode = inst->opcode,
                    .size = (uint8_t)type_size((MachineType)inst->type),
                    .condition = inst->condition,
                    .r = form & FORM_RESULT ? result : source,
                    .v = source,
                    .is_locked = form & FORM_LOCKED,
                    .immediate = inst->immediate};
  if (form & FORM_MEMORY) {
    real->m = x64_address_place(emitter, inst, operand);
  } else if (form & FORM_VALUE) {
    real->m = x64_operand_place(emitter, operand);
  } else {
    real->m = x64_register(result);
    real->r = source;
  }
}

static void emit_branch(Emitter *emitter, const MirInst *branch, bool negated, Label label) {
  x64_put_jump_if(emitter, (X64Condition)(branch->condition ^ negated), label);
}

static bool match_null_test(const MirInst *branch, const MirInst *before, NullTest *test) {
  if (!before || before->opcode != X64_TEST || before->type != TYPE_I64 || before->form != (FORM_SOURCE | FORM_VALUE))
    return false;
  *test = (NullTest){before->operands[0].reg, branch->condition == IF_EQUAL, before};
  return before->operands[1].reg == test->pointer && (branch->condition & ~1U) == IF_EQUAL;
}

static PlainAccess match_access(const MirInst *inst) {
#define ARITHMETIC(name, changes)                                                                                      \
  [X64_##name] = FAULT_LOAD, [X64_##name + X64_TO_MEMORY] = (changes), [X64_##name + X64_WITH_IMMEDIATE] = (changes)
#define MOVE(name) [X64_##name] = FAULT_LOAD, [X64_##name##_TO] = FAULT_STORE
  // clang-format off
  static const uint8_t kinds[X64_OPCODE_END] = {
      MOVE(MOV), MOVE(MOVSS), MOVE(MOVSD), MOVE(MOVAPS), MOVE(MOVUPS), MOVE(MOVD), [X64_MOV_IMMEDIATE] = FAULT_STORE,
      [X64_MOVZB] = FAULT_LOAD, [X64_MOVZW] = FAULT_LOAD, [X64_MOVSB] = FAULT_LOAD, [X64_MOVSW] = FAULT_LOAD,
      [X64_MOVSL] = FAULT_LOAD, [X64_TEST] = FAULT_LOAD, [X64_TEST_IMMEDIATE] = FAULT_LOAD, ARITHMETIC(CMP, FAULT_LOAD),
      ARITHMETIC(ADD, FAULT_UPDATE), ARITHMETIC(SUB, FAULT_UPDATE), ARITHMETIC(AND, FAULT_UPDATE),
      ARITHMETIC(OR, FAULT_UPDATE), ARITHMETIC(XOR, FAULT_UPDATE)};
  // clang-format on
#undef ARITHMETIC
#undef MOVE
  unsigned form = inst->form;
  if ((form & (FORM_MEMORY | FORM_BASE | FORM_INDEX)) != (FORM_MEMORY | FORM_BASE) || inst->symbol ||
      x64_call_through(inst))
    return (PlainAccess){0};
  unsigned base = !!(form & FORM_RESULT) + !!(form & FORM_SOURCE);
  return (PlainAccess){(FaultKind)kinds[inst->opcode], inst->operands[base].reg, inst->offset};
}

static Register last_register(const MirInst *inst) { return inst->operands[inst->operand_count - 1].reg; }

static void put_atomic_loop(Emitter *emitter, const MirInst *inst, X64Inst *real) {
  Register updated = last_register(inst);
  unsigned size = MAX(real->size, 4);
  Label again = emit_new_label(emitter);
  x64_put_load(emitter, (MachineType)inst->type, RAX, real->m);
  emit_label(emitter, again);
  x64_put_rr(emitter, X64_MOV, size, updated, RAX);
  x64_put_rr(emitter, (X64Opcode)inst->immediate, size, updated, real->v);
  x64_put(emitter,
          &(X64Inst){.opcode = X64_CMPXCHG, .size = real->size, .r = updated, .is_locked = true, .m = real->m});
  emit_jump(emitter, IF_NOT_EQUAL, again);
}

static void put_wide_store(Emitter *emitter, X64Inst *real) {
  Label again = emit_new_label(emitter);
  emit_label(emitter, again);
  real->opcode = X64_CMPXCHG16B;
  x64_put(emitter, real);
  emit_jump(emitter, IF_NOT_EQUAL, again);
}

/* ud1l kind(%eax), %eax: crash handlers read the displacement, in the shortest form that holds it. */
static void put_failed_check(Emitter *emitter, uint8_t kind) {
  unsigned mode = !kind ? 0 : kind <= INT8_MAX ? 1 : 2;
  x64_put_bytes(emitter, (uint8_t[8]){0x67, 0x0f, 0xb9, (uint8_t)(mode << 6), kind}, 4 + mode * mode);
}

static void put_choice(Emitter *emitter, const X64Inst *real) {
  Label done = emit_new_label(emitter);
  x64_put_jump_if(emitter, x64_negate((X64Condition)real->condition), done);
  x64_put_rr(emitter, X64_MOVAPS, real->size, real->r, real->m.base);
  emit_label(emitter, done);
}

static void adapt_addition(Emitter *emitter, const MirInst *inst, X64Inst *real) {
  if (!(inst->form & FORM_VALUE) || real->r == real->v) return;
  if (!x64_adds_elsewhere(inst)) {
    real->m.base = real->v;
  } else if (real->m.is_memory) {
    x64_put_rm(emitter, X64_MOV, real->size, real->r, real->m);
    real->m = x64_register(real->v);
  } else {
    bool swaps = (real->v & 7) == RBP;
    real->opcode = X64_LEA;
    real->m.is_memory = true;
    real->m.index = swaps ? real->v : real->m.base;
    if (!swaps) real->m.base = real->v;
  }
}

/* Only a tied addition may have its carry read. The others may take any form that gives the same sum. */
static void adapt_increment(const MirInst *inst, X64Inst *real) {
  if (!(inst->form & FORM_RESULT) || inst->operands[0].constraint != MIR_HINTED) return;
  if (x64_adds_elsewhere(inst)) {
    real->opcode = X64_LEA;
    real->r = real->m.base;
    real->m = x64_memory(inst->operands[1].reg, (int32_t)real->immediate);
  } else if (real->immediate == 1 || real->immediate == -1) {
    real->opcode = real->immediate == 1 ? X64_INC : X64_DEC;
  } else if (real->immediate == 128) {
    real->opcode = X64_SUB_IMMEDIATE;
    real->immediate = -128;
  }
}

/* A lea that only scales its own result is a shift, which is half as long. */
static void adapt_address(X64Inst *real) {
  X64Place *m = &real->m;
  if (m->symbol || m->offset || m->index == NO_REGISTER || m->base != NO_REGISTER || m->index != real->r) return;
  real->opcode = X64_SHL;
  real->immediate = m->scale;
  *m = x64_register(real->r);
}

/* Cuts the wait for the register that a result would fill only a part of. */
static void break_dependence(Emitter *emitter, X64Inst *real) {
  bool reads_vector = !real->m.is_memory && x64_is_vector_register(real->m.base);
  if (reads_vector && (real->m.base == real->r || x64_has(emitter->function->dag, FEATURE_AVX)))
    real->v = real->m.base;
  else
    x64_put_rr(emitter, X64_XORPS, 16, real->r, real->r);
}

static void put_target_instruction(Emitter *emitter, const MirInst *inst) {
  const MirFunction *function = emitter->function;
  X64Inst real;
  translate(emitter, inst, &real);
  switch (inst->opcode) {
  case X64_CHOOSE: put_choice(emitter, &real); return;
  case X64_ATOMIC_LOOP: put_atomic_loop(emitter, inst, &real); return;
  case X64_WIDE_STORE: put_wide_store(emitter, &real); return;
  case X64_THREAD_LOCAL: x64_put_thread_local(emitter, inst); return;
  case X64_THREAD_POINTER: x64_put_thread_pointer(emitter, real.r); return;
  case X64_FAILED_CHECK: put_failed_check(emitter, (uint8_t)inst->immediate); return;
  case X64_ALLOCATE: x64_emit_allocation(emitter, inst); return;
  case X64_STACK_SAVE: x64_put_move(emitter, TYPE_I64, real.r, RSP); return;
  case X64_STACK_RESTORE: x64_put_move(emitter, TYPE_I64, RSP, real.m.base); return;
  case X64_FRAME_ADDRESS: x64_put_move(emitter, TYPE_I64, real.r, RBP); return;
  case X64_RETURN_ADDRESS:
    x64_put_load(emitter, TYPE_I64, real.r, x64_frame_place(function, function->frame.return_address_offset));
    return;

  case X64_MOV:
    if (x64_call_through(inst)) return;
    break;
  case X64_ADD: adapt_addition(emitter, inst, &real); break;
  case X64_ADD_IMMEDIATE: adapt_increment(inst, &real); break;
  case X64_LEA: adapt_address(&real); break;
  case X64_TEST:
    if (x64_is_test_redundant(inst)) return;
    break;
  case X64_MOVSL:
    if (real.r == RAX && !real.m.is_memory && real.m.base == RAX) real.opcode = X64_CLTQ;
    break;
  case X64_MOVQ_GENERAL:
    if (real.m.is_memory) real.opcode = X64_MOVQ;
    break;
  case X64_VBLENDVPS:
  case X64_VBLENDVPD:
  case X64_VPBLENDVB: real.immediate = (last_register(inst) - XMM0) << 4; break;
  case X64_VPGATHERDD:
  case X64_VPGATHERDQ:
  case X64_VPGATHERQD:
  case X64_VPGATHERQQ:
  case X64_VMASKMOVPS_TO:
  case X64_VMASKMOVPD_TO:
  case X64_MULX: real.v = last_register(inst); break;
  case X64_DIV: x64_put_rr(emitter, X64_XOR, 4, RDX, RDX); break;
  case X64_IDIV: x64_put_plain(emitter, real.size == 8 ? X64_CQTO : X64_CLTD); break;
  default:
    if ((x64_descriptions[inst->opcode].traits & PARTIAL) && !(inst->form & FORM_SOURCE))
      break_dependence(emitter, &real);
  }
  x64_put(emitter, &real);
}

static const MirInst *emit(Emitter *emitter, const MirInst *inst) {
  const MirOperand *operands = inst->operands;
  MachineType type = (MachineType)inst->type;
  switch (inst->opcode) {
  case MIR_CONSTANT: x64_put_constant(emitter, inst); break;
  case MIR_MOVE: x64_put_move(emitter, type, operands[0].reg, operands[1].reg); break;
  case MIR_SWAP: x64_put_swap(emitter, type, operands[0].reg, operands[1].reg); break;
  case MIR_LOAD_SLOT:
  case MIR_RELOAD: x64_put_load(emitter, type, operands[0].reg, x64_slot_place(emitter, inst->index, 0)); break;
  case MIR_STORE_SLOT:
  case MIR_SPILL: x64_put_store(emitter, type, operands[0].reg, x64_slot_place(emitter, inst->index, 0)); break;
  case MIR_CALL: x64_put_call(emitter, inst, X64_CALL, X64_CALL_INDIRECT); break;
  case MIR_TAIL_CALL:
    x64_move_return_address(emitter, inst);
    x64_put_call(emitter, inst, X64_JMP, X64_JMP_INDIRECT);
    break;
  case MIR_RETURN: x64_emit_return(emitter, inst); break;
  default: put_target_instruction(emitter, inst);
  }
  return inst;
}

static void emit_trap(Emitter *emitter) { x64_put_plain(emitter, X64_UD2); }

static const char *opcode_name(unsigned opcode) {
  static const char *const names[X64_OPCODE_END] = {
#define X(name, ...) [X64_##name] = #name,
      X64_INSTRUCTIONS(X) X64_PSEUDO_INSTRUCTIONS(X)
#undef X
  };
  return names[opcode];
}

void x64_configure_emission(Machine *machine) {
  EmitTarget *target = &machine->emit;
  machine->mir.opcode_name = opcode_name;
  machine->mir.narrowing_opcode = X64_VZEROUPPER;
  target->finish = x64_clear_upper_halves;
  target->emit = emit;
  target->emit_branch = emit_branch;
  target->match_null_test = match_null_test;
  target->match_access = match_access;
  target->emit_patchable_call = x64_emit_patchable_call;
  machine->mir.patch_scratch = BIT(R11);
  target->emit_marker = x64_emit_marker;
  target->emit_tracer_call = x64_emit_tracer_call;
  target->emit_padding = x64_put_padding;
  target->emit_trap = emit_trap;
  target->instruction_granule = 1;
  target->unconditional_form = X64_ALWAYS;
  target->branch_size = x64_branch_size;
  target->put_branch = x64_put_branch;
}
