/* Turns allocated MIR into instructions: the table's own, moves, calls and branches. */
#include "target/a64/emit.h"

void a64_put(Emitter *emitter, const A64Inst *inst) {
  if (inst->symbol == MIR_BLOCK_ADDRESS)
    emit_block_relocation(emitter, 0, inst->relocation, inst->index, (uint32_t)inst->immediate, 0);
  else if (inst->symbol)
    emit_relocation(emitter, 0, inst->relocation, inst->symbol, inst->index, inst->immediate);
  buffer_put32(emitter->bytes, a64_encode(inst));
  if (emitter->listing) a64_print(emitter, inst);
}

A64Inst a64_real_form(const MirInst *inst) {
  A64Inst real = {.opcode = inst->opcode,
                  .type = inst->type,
                  .other = inst->form,
                  .mode = inst->form,
                  .amount = inst->scale,
                  .condition = inst->condition,
                  .immediate = inst->immediate};
  for (uint32_t i = 0; i < MIN(inst->operand_count, A64_FIELD_LIMIT); i++) real.registers[i] = inst->operands[i].reg;
  return real;
}

static void put_move(Emitter *emitter, Register to, Register from, MachineType type) {
  A64Opcode opcode = type_is_integer(type) ? A64_MOV : type_size(type) > 8 ? A64_V_MOV : A64_FMOV;
  a64_put(emitter, &(A64Inst){.opcode = opcode, .type = type, .registers = {to, from}});
}

static void emit_swap(Emitter *emitter, Register a, Register b) {
  if (a < A64_V0) {
    put_move(emitter, A64_SCRATCH, a, TYPE_I64);
    put_move(emitter, a, b, TYPE_I64);
    put_move(emitter, b, A64_SCRATCH, TYPE_I64);
    return;
  }
  for (unsigned step = 0; step < 3; step++) PUT(emitter, V_EOR, TYPE_V16I8, .registers = {step == 1 ? b : a, a, b});
}

static void emit_bit_selection(Emitter *emitter, const Register registers[4]) {
  Register to = registers[0], if_set = registers[1], if_clear = registers[2], mask = registers[3];
  if (to == if_clear) {
    PUT(emitter, V_BIT, TYPE_V16I8, .registers = {to, if_set, mask});
  } else if (to == if_set) {
    PUT(emitter, V_BIF, TYPE_V16I8, .registers = {to, if_clear, mask});
  } else {
    if (to != mask) put_move(emitter, to, mask, TYPE_V16I8);
    PUT(emitter, V_BSL, TYPE_V16I8, .registers = {to, if_set, if_clear});
  }
}

/* The register that holds an indirect callee. */
static Register put_callee(Emitter *emitter, const MirInst *call) {
  const MirOperand *callee = mir_call_operand(call, 0);
  if (callee->reg != NO_REGISTER) return callee->reg;
  a64_put_load(emitter, A64_SCRATCH, TYPE_I64, MIR_SLOT, mir_vreg(emitter->function, callee->vreg)->slot, 0);
  return A64_SCRATCH;
}

static void emit_call(Emitter *emitter, const MirInst *inst) {
  bool is_tail = inst->opcode == MIR_TAIL_CALL;
  if (inst->symbol) {
    a64_put_with_symbol(emitter, is_tail ? A64_B : A64_BL, 0, 0, inst, is_tail ? A64_RELOCATE_JUMP : A64_RELOCATE_CALL);
    return;
  }
  Register callee = put_callee(emitter, inst);
  if (is_tail && callee != A64_X17 &&
      callee != A64_SCRATCH) { /* Only a jump through these may land on a call's marker. */
    put_move(emitter, A64_SCRATCH, callee, TYPE_I64);
    callee = A64_SCRATCH;
  }
  a64_put(emitter, &(A64Inst){.opcode = is_tail ? A64_BR : A64_BLR, .registers = {callee}});
}

static uint32_t emit_patchable_call(Emitter *emitter, const MirInst *call) {
  size_t start = emitter->bytes->size;
  Register callee = call->symbol ? A64_SCRATCH : put_callee(emitter, call);
  if (call->symbol) a64_put_address(emitter, A64_SCRATCH, call);
  PUT(emitter, BLR, TYPE_VOID, .registers = {callee});
  return (uint32_t)(emitter->bytes->size - start);
}

static void emit_return_address(Emitter *emitter, const MirInst *inst) {
  Register to = inst->operands[0].reg;
  a64_put_load(emitter, to, TYPE_I64, MIR_SLOT, INCOMING_SLOT, emitter->function->frame.return_address_offset);
  if (!(emitter->function->dag->source->global->requests.flags & IR_SIGN_RETURN)) return;
  emit_swap(emitter, to, A64_LR);
  PUT(emitter, HINT, TYPE_VOID, .immediate = A64_STRIP_RETURN);
  emit_swap(emitter, to, A64_LR);
}

static const MirInst *emit(Emitter *emitter, const MirInst *inst) {
  A64Inst real = a64_real_form(inst);
  const Register *registers = real.registers;
  switch (inst->opcode) {
  case MIR_STORE_SLOT:
  case MIR_LOAD_SLOT:
  case MIR_SPILL:
  case MIR_RELOAD:
  case A64_LDR:
  case A64_STR:
  case A64_LDRS_W:
  case A64_LDRS_X: return a64_emit_access(emitter, inst);
  case MIR_CONSTANT: a64_emit_constant(emitter, inst); break;
  case MIR_MOVE: put_move(emitter, registers[0], registers[1], inst->type); break;
  case MIR_SWAP: emit_swap(emitter, registers[0], registers[1]); break;
  case MIR_CALL:
  case MIR_TAIL_CALL: emit_call(emitter, inst); break;
  case MIR_RETURN: PUT(emitter, RET, TYPE_VOID, .immediate = 0); break;
  case A64_READ_REGISTER: a64_put_sum(emitter, registers[0], (Register)inst->immediate, inst->offset); break;
  case A64_WRITE_STACK: a64_put_sum(emitter, A64_SP, registers[0], inst->offset); break;
  case A64_PROBE: a64_put_probes(emitter, registers[0]); break;
  case A64_RETURN_ADDRESS: emit_return_address(emitter, inst); break;
  case A64_THREAD_LOCAL: a64_emit_thread_local(emitter, inst); break;
  case A64_LDP:
  case A64_STP: a64_emit_pair(emitter, inst); break;
  case A64_SELECT_BITS: emit_bit_selection(emitter, registers); break;
  case A64_TABLE_JUMP:
    PUT(emitter, LDRS_X, TYPE_I32, .registers = {A64_SCRATCH, registers[0], registers[1]}, .mode = A64_INDEX,
        .amount = 2);
    PUT(emitter, ADD, TYPE_I64, .registers = {A64_SCRATCH, registers[0], A64_SCRATCH});
    PUT(emitter, BR, TYPE_VOID, .registers = {A64_SCRATCH});
    break;
  case A64_ATOMIC_UPDATE:
  case A64_COMPARE_EXCHANGE:
  case A64_EXCHANGE_PAIR: a64_emit_atomic(emitter, inst); break;
  default: a64_put(emitter, &real); break;
  }
  return inst;
}

static bool match_null_test(const MirInst *branch, const MirInst *before, NullTest *test) {
  (void)before;
  if (branch->form != A64_TEST_DOUBLE_WORD) return false;
  *test = (NullTest){branch->operands[0].reg, branch->condition == ARM_EQ, NULL};
  return true;
}

static PlainAccess match_access(const MirInst *inst) {
  if (a64_effect(inst->opcode) != EFFECT_SINGLE || inst->symbol || inst->form != A64_OFFSET ||
      !a64_is_offset(inst->offset, inst->type) || inst->operands[1].reg >= REGISTER_LIMIT)
    return (PlainAccess){0};
  return (PlainAccess){inst->opcode == A64_STR ? FAULT_STORE : FAULT_LOAD, inst->operands[1].reg, inst->offset};
}

static void emit_branch(Emitter *emitter, const MirInst *branch, bool negated, Label label) {
  Register reg = branch->operand_count ? branch->operands[0].reg : 0;
  emit_jump(emitter, a64_jump_form(branch->form, branch->condition ^ negated, reg, branch->scale), label);
}

/* A test that cannot reach its label skips a plain jump there. */
static uint32_t branch_size(uint32_t form, int64_t distance) {
  A64Test test = form & 0xff;
  return test == A64_ALWAYS || fits_signed(distance, test == A64_TEST_BIT ? 16 : 21) ? 4 : 8;
}

static void put_branch(Emitter *emitter, uint32_t form, uint32_t size, int64_t distance, Label label) {
  static const uint16_t opcodes[] = {A64_B, A64_B_IF, A64_CBZ, A64_CBZ, A64_TBZ};
  A64Test test = form & 0xff;
  bool is_far = size > 4;
  if (!fits_signed(distance, 28))
    trap_reject(emitter->function->arena->trap, NO_POSITION, "the function is too large: the limit is 128 MiB of code");
  A64Inst inst = {.opcode = opcodes[test],
                  .type = test == A64_TEST_DOUBLE_WORD ? TYPE_I64 : TYPE_I32,
                  .registers = {(Register)(form >> 16)},
                  .condition = (uint8_t)(form >> 8) ^ is_far,
                  .amount = (uint8_t)(form >> 24),
                  .immediate = is_far ? 8 : distance,
                  .index = is_far ? 0 : label + 1};
  if (test > A64_TEST_FLAGS) inst.opcode += inst.condition;
  a64_put(emitter, &inst);
  if (is_far) PUT(emitter, B, TYPE_VOID, .immediate = distance - 4, .index = label + 1);
}

static void emit_padding(Emitter *emitter, uint32_t bytes) {
  for (; bytes; bytes -= 4) PUT(emitter, NOP, TYPE_VOID, .immediate = 0);
}

static void emit_marker(Emitter *emitter, bool is_called) {
  PUT(emitter, HINT, TYPE_VOID, .immediate = is_called ? A64_CALL_TARGET : A64_JUMP_TARGET);
}

static void emit_trap(Emitter *emitter) { PUT(emitter, BRK, TYPE_VOID, .immediate = A64_PLAIN_TRAP); }

static const char *opcode_name(unsigned opcode) {
  static const char *const names[] = {
#define X(name, ...) #name,
      A64_INSTRUCTIONS(X) A64_PSEUDOS(X)
#undef X
  };
  return names[opcode - MIR_FIRST_TARGET_OPCODE];
}

void a64_configure_emission(Machine *machine) {
  EmitTarget *target = &machine->emit;
  machine->mir.opcode_name = opcode_name;
  target->emit = emit;
  target->emit_branch = emit_branch;
  target->match_null_test = match_null_test;
  target->match_access = match_access;
  target->emit_patchable_call = emit_patchable_call;
  target->emit_padding = emit_padding;
  target->emit_marker = emit_marker;
  target->emit_trap = emit_trap;
  target->instruction_granule = 4;
  target->unconditional_form = a64_jump_form(A64_ALWAYS, 0, 0, 0);
  target->branch_size = branch_size;
  target->put_branch = put_branch;
}
