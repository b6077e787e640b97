/* From allocated MIR to real instructions. Most are one row of the table. Here are the exceptions, and the choices
 * that had to wait for registers: add or lea, xor or mov, and whether a test is needed at all. */
#include "target/x64/emit.h"
#include "dag/make.h"

static inline void expand(const Emitter *emitter, const MirInst *inst, X64Inst *real) {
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

/* Flags. */

static bool is_move(const MirInst *inst) { return inst->opcode >= MIR_MOVE && inst->opcode <= MIR_RELOAD; }

/* What may come between an instruction that sets the flags and one that reads them. A jump with an instruction after
 * it is where merging has cut a block. */
static bool only_moves(const MirInst *inst) {
  return is_move(inst) || inst->opcode == MIR_CONSTANT || inst->opcode == X64_FPOP ||
         (inst->opcode == MIR_JUMP && inst->next);
}

static bool keeps_flags(const MirInst *inst) {
  return is_move(inst) || (inst->opcode >= X64_MOV && inst->opcode <= X64_MOVSL);
}

static bool reads_flags(const MirInst *inst) {
  return inst->opcode == MIR_BRANCH || inst->opcode == X64_CHOOSE ||
         (x64_descriptions[inst->opcode].traits & (CONDITIONAL | CARRIES));
}

/* A very long run of moves is not searched. */
static bool are_flags_live_after(const MirInst *inst) {
  for (unsigned steps = 0; steps < 32; steps++) {
    inst = inst->next;
    if (!only_moves(inst)) return reads_flags(inst);
  }
  return true;
}

/* An addition whose result is only hinted sets no flags that anyone reads, and is a lea if it has to move. */
static bool adds_elsewhere(const MirInst *inst) {
  Register result = inst->operands[0].reg;
  return inst->operands[0].constraint == MIR_HINTED && result != inst->operands[1].reg &&
         (inst->opcode == X64_ADD_IMMEDIATE || result != inst->operands[2].reg);
}

/* Whether the arithmetic just before a test of its result has left the flags that the test's readers want. */
static bool is_test_redundant(const MirInst *test) {
  const MirInst *setter = test->previous;
  for (unsigned steps = 0; setter && keeps_flags(setter) && steps < 8; steps++) setter = setter->previous;
  if (!setter || !(x64_descriptions[setter->opcode].traits & TESTS) || !(setter->form & FORM_RESULT)) return false;
  Vreg result = setter->operands[0].vreg;
  if (test->form != (FORM_SOURCE | FORM_VALUE) || test->operands[0].vreg != result ||
      test->operands[1].vreg != result || test->type != setter->type)
    return false;
  if ((setter->opcode == X64_ADD || setter->opcode == X64_ADD_IMMEDIATE) && adds_elsewhere(setter)) return false;
  for (const MirInst *reader = test->next; reader && (only_moves(reader) || reads_flags(reader));
       reader = reader->next) {
    unsigned condition = reader->condition & ~1U;
    if (reads_flags(reader) && condition != IF_EQUAL && condition != IF_SIGN) return false;
  }
  return true;
}

static void jump_if(Emitter *emitter, X64Condition condition, Label label) {
  if (condition == IF_UNORDERED_OR_UNEQUAL) {
    emit_jump(emitter, IF_NOT_EQUAL, label);
    emit_jump(emitter, IF_PARITY, label);
  } else if (condition == IF_ORDERED_EQUAL) {
    Label unequal = emit_new_label(emitter);
    emit_jump(emitter, IF_NOT_EQUAL, unequal);
    emit_jump(emitter, IF_NO_PARITY, label);
    emit_label(emitter, unequal);
  } else {
    emit_jump(emitter, condition, label);
  }
}

static void emit_branch(Emitter *emitter, const MirInst *branch, bool negated, Label label) {
  jump_if(emitter, (X64Condition)(branch->condition ^ negated), label);
}

/* Moves and constants. A narrow integer that is zero-extended in its register stays so through all of them. */

static void move(Emitter *emitter, MachineType type, Register to, Register from) {
  if (to == from) return;
  if (x64_is_vector_register(to))
    x64_put_rr(emitter, X64_MOVAPS, 16, to, from);
  else
    x64_put_rr(emitter, X64_MOV, type == TYPE_I64 ? 8 : 4, to, from);
}

static void swap(Emitter *emitter, Register a, Register b) {
  if (x64_is_vector_register(a)) {
    x64_put_rr(emitter, X64_XORPS, 16, a, b);
    x64_put_rr(emitter, X64_XORPS, 16, b, a);
    x64_put_rr(emitter, X64_XORPS, 16, a, b);
  } else if (a == RAX || b == RAX) {
    x64_put_m(emitter, X64_XCHG_RAX, 8, x64_register(MAX(a, b)), 0);
  } else {
    x64_put_rr(emitter, X64_XCHG, 8, a, b);
  }
}

static void load(Emitter *emitter, MachineType type, Register reg, X64Place place) {
  x64_put_rm(emitter, x64_load_instruction(type, true), MAX(type_size(type), 4), reg, place);
}

static void put_integer(Emitter *emitter, const MirInst *inst, Register reg) {
  uint64_t bits = (uint64_t)inst->immediate & low_bits(type_bits((MachineType)inst->type));
  if (!bits && !are_flags_live_after(inst))
    x64_put_rr(emitter, X64_XOR, 4, reg, reg);
  else if (fits_unsigned(bits, 32))
    x64_put_m(emitter, X64_MOV_CONSTANT, 4, x64_register(reg), (int64_t)bits);
  else
    x64_put_m(emitter, fits_signed((int64_t)bits, 32) ? X64_MOV_IMMEDIATE : X64_MOVABS, 8, x64_register(reg),
              (int64_t)bits);
}

static void put_address(Emitter *emitter, const MirInst *inst, Register reg) {
  const Dag *dag = emitter->function->dag;
  MirSymbolKind symbol = (MirSymbolKind)inst->symbol;
  if (symbol == MIR_SLOT) {
    X64Place place = x64_slot_place(emitter, inst->index, inst->offset);
    if (place.offset)
      x64_put_rm(emitter, X64_LEA, 8, reg, place);
    else
      move(emitter, TYPE_I64, reg, place.base);
    return;
  }
  bool is_local = symbol != MIR_GLOBAL || dag_is_local(dag, dag->globals.items[inst->index]);
  bool offset_is_apart = symbol != MIR_BLOCK_ADDRESS && (!is_local || !x64_is_near_symbol(inst->offset));
  X64Place place = x64_symbol_place(symbol, inst->index, offset_is_apart ? 0 : inst->offset, REFER_DIRECTLY);
  if (!is_local) {
    place.reference = REFER_GOT;
    x64_put_rm(emitter, X64_MOV, 8, reg, place);
  } else if (dag->options->position_independent || place.offset < 0) {
    x64_put_rm(emitter, X64_LEA, 8, reg, place);
  } else {
    place.is_memory = false;
    place.base = reg;
    x64_put_m(emitter, X64_MOV_CONSTANT, 4, place, 0);
  }
  if (offset_is_apart && inst->offset) x64_put_rm(emitter, X64_LEA, 8, reg, x64_memory(reg, inst->offset));
}

static void put_vector_constant(Emitter *emitter, const MirInst *inst, Register reg) {
  Dag *dag = emitter->function->dag;
  MachineType type = (MachineType)inst->type;
  bool is_wide = type_size(type) > 8;
  uint64_t halves[2] = {(uint64_t)inst->immediate & low_bits(type_bits(type)), 0};
  if (is_wide) memcpy(halves, dag->pool.items[inst->index].bytes, sizeof halves);
  if (!halves[0] && !halves[1]) {
    x64_put_rr(emitter, X64_XORPS, 16, reg, reg);
  } else if ((halves[0] & halves[1]) == UINT64_MAX) {
    x64_put_rr(emitter, X64_PCMPEQD, 16, reg, reg);
  } else {
    uint32_t index = is_wide ? inst->index : dag_add_to_pool(dag, halves, type_size(type));
    load(emitter, type, reg, x64_symbol_place(MIR_POOL, index, 0, REFER_DIRECTLY));
  }
}

static void put_constant(Emitter *emitter, const MirInst *inst) {
  Register reg = inst->operands[0].reg;
  if (x64_is_vector_register(reg))
    put_vector_constant(emitter, inst, reg);
  else if (inst->symbol)
    put_address(emitter, inst, reg);
  else
    put_integer(emitter, inst, reg);
}

/* Arithmetic. */

static void put_atomic_loop(Emitter *emitter, const MirInst *inst, X64Inst *real) {
  Register updated = inst->operands[inst->operand_count - 1].reg;
  unsigned size = MAX(real->size, 4);
  Label again = emit_new_label(emitter);
  load(emitter, (MachineType)inst->type, RAX, real->m);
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

static void put_choice(Emitter *emitter, const X64Inst *real) {
  Label done = emit_new_label(emitter);
  jump_if(emitter, x64_negate((X64Condition)real->condition), done);
  move(emitter, TYPE_V2I64, real->r, real->m.base);
  emit_label(emitter, done);
}

static void adapt_addition(Emitter *emitter, const MirInst *inst, X64Inst *real) {
  if (!(inst->form & FORM_VALUE) || real->r == real->v) return;
  if (!adds_elsewhere(inst)) {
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
  if (adds_elsewhere(inst)) {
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

/* Cuts the wait for the register that a result would be merged into. */
static void avoid_merging(Emitter *emitter, X64Inst *real) {
  bool reads_vector = !real->m.is_memory && x64_is_vector_register(real->m.base);
  if (reads_vector && (real->m.base == real->r || x64_has(emitter->function->dag, FEATURE_AVX)))
    real->v = real->m.base;
  else
    x64_put_rr(emitter, X64_XORPS, 16, real->r, real->r);
}

static void put_target_instruction(Emitter *emitter, const MirInst *inst) {
  const MirFunction *function = emitter->function;
  X64Inst real;
  expand(emitter, inst, &real);
  switch (inst->opcode) {
  case X64_CHOOSE: put_choice(emitter, &real); return;
  case X64_ATOMIC_LOOP: put_atomic_loop(emitter, inst, &real); return;
  case X64_WIDE_STORE: put_wide_store(emitter, &real); return;
  case X64_THREAD_LOCAL: x64_put_thread_local(emitter, inst); return;
  case X64_THREAD_POINTER: x64_put_thread_pointer(emitter, real.r); return;
  case X64_ALLOCATE: x64_emit_allocation(emitter, inst); return;
  case X64_STACK_SAVE: move(emitter, TYPE_I64, real.r, RSP); return;
  case X64_STACK_RESTORE: move(emitter, TYPE_I64, RSP, real.m.base); return;
  case X64_FRAME_ADDRESS: move(emitter, TYPE_I64, real.r, RBP); return;
  case X64_RETURN_ADDRESS:
    load(emitter, TYPE_I64, real.r, x64_frame_place(function, function->frame.return_address_offset));
    return;

  case X64_MOV:
    if (x64_call_through(inst)) return;
    break;
  case X64_ADD: adapt_addition(emitter, inst, &real); break;
  case X64_ADD_IMMEDIATE: adapt_increment(inst, &real); break;
  case X64_LEA: adapt_address(&real); break;
  case X64_TEST:
    if (is_test_redundant(inst)) return;
    break;
  case X64_MOVSL:
    if (real.r == RAX && !real.m.is_memory && real.m.base == RAX) real.opcode = X64_CLTQ;
    break;
  case X64_MOVQ_GENERAL:
    if (real.m.is_memory) real.opcode = X64_MOVQ;
    break;
  case X64_DIV: x64_put_rr(emitter, X64_XOR, 4, RDX, RDX); break;
  case X64_IDIV: x64_put_plain(emitter, real.size == 8 ? X64_CQTO : X64_CLTD); break;
  default:
    if ((x64_descriptions[inst->opcode].traits & MERGES) && !(inst->form & FORM_SOURCE)) avoid_merging(emitter, &real);
  }
  x64_put(emitter, &real);
}

static const MirInst *emit(Emitter *emitter, const MirInst *inst) {
  const MirOperand *operands = inst->operands;
  MachineType type = (MachineType)inst->type;
  switch (inst->opcode) {
  case MIR_CONSTANT: put_constant(emitter, inst); break;
  case MIR_MOVE: move(emitter, type, operands[0].reg, operands[1].reg); break;
  case MIR_SWAP: swap(emitter, operands[0].reg, operands[1].reg); break;
  case MIR_RELOAD: load(emitter, type, operands[0].reg, x64_slot_place(emitter, inst->index, 0)); break;
  case MIR_SPILL:
    x64_put_rm(emitter, x64_store_instruction(type, true), type_size(type), operands[0].reg,
               x64_slot_place(emitter, inst->index, 0));
    break;
  case MIR_CALL: x64_put_call(emitter, inst, X64_CALL, X64_CALL_INDIRECT); break;
  case MIR_TAIL_CALL:
    x64_move_return_address(emitter, inst);
    x64_put_call(emitter, inst, X64_JMP, X64_JMP_INDIRECT);
    break;
  case MIR_RETURN:
    x64_join_long_vectors(emitter, inst);
    x64_emit_return(emitter, inst);
    break;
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

void x64_configure_emission(MirTarget *target) {
  target->opcode_name = opcode_name;
  target->emit = emit;
  target->emit_arrival = x64_emit_arrival;
  target->emit_branch = emit_branch;
  target->emit_patchable_call = x64_emit_patchable_call;
  target->patch_scratch = BIT(R11);
  target->emit_padding = x64_put_padding;
  target->emit_trap = emit_trap;
  target->instruction_granule = 1;
  target->unconditional_form = X64_ALWAYS;
  target->branch_size = x64_branch_size;
  target->put_branch = x64_put_branch;
}
