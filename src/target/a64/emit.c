/* MIR to real instructions. */
#include "target/a64/emit.h"

#include "dag/make.h"
#include "mir/layout.h"

void a64_put(Emitter *emitter, const A64Inst *inst) {
  if (inst->symbol == MIR_BLOCK_ADDRESS)
    emit_block_relocation(emitter, 0, inst->relocation, inst->index, (uint32_t)inst->immediate, 0);
  else if (inst->symbol)
    emit_relocation(emitter, 0, inst->relocation, inst->symbol, inst->index, inst->immediate);
  buffer_put32(emitter->bytes, a64_encode(inst));
  if (emitter->listing) a64_print(emitter, inst);
}

/* Starts from all zeros or all ones, whichever leaves fewer halfwords to set. */
void a64_put_integer(Emitter *emitter, Register to, uint64_t value, MachineType type) {
  if (type != TYPE_I64 || value <= UINT32_MAX) {
    type = TYPE_I32;
    value = (uint32_t)value;
  }
  unsigned width = a64_width(type), not_zeros = 0, not_ones = 0;
  for (unsigned bit = 0; bit < width; bit += 16) {
    not_zeros += (uint16_t)(value >> bit) != 0;
    not_ones += (uint16_t)(value >> bit) != UINT16_MAX;
  }
  if (MIN(not_zeros, not_ones) > 1 && a64_logical_bits(value, type) >= 0) {
    PUT(emitter, ORR_I, type, .registers = {to, A64_ZERO}, .immediate = (int64_t)value);
    return;
  }
  uint64_t background = not_ones < not_zeros ? low_bits(width) : 0, different = value ^ background;
  unsigned first = different ? lowest_bit(different) & ~15U : 0;
  a64_put(emitter, &(A64Inst){.opcode = background ? A64_MOVN : A64_MOVZ,
                              .type = type,
                              .registers = {to},
                              .amount = first,
                              .immediate = (uint16_t)(different >> first)});
  for (unsigned bit = first + 16; bit < width; bit += 16)
    if ((uint16_t)(different >> bit))
      PUT(emitter, MOVK, type, .registers = {to}, .amount = bit, .immediate = (uint16_t)(value >> bit));
}

void a64_put_sum(Emitter *emitter, Register to, Register from, int64_t addend) {
  uint64_t size = addend < 0 ? -(uint64_t)addend : (uint64_t)addend;
  A64Inst inst = {.opcode = addend < 0 ? A64_SUB_I : A64_ADD_I, .type = TYPE_I64, .registers = {to, from}};
  if (!fits_unsigned(size, 24)) {
    a64_put_integer(emitter, A64_SCRATCH, (uint64_t)addend, TYPE_I64);
    PUT(emitter, ADD_E, TYPE_I64, .registers = {to, from, A64_SCRATCH}, .mode = A64_UXTX);
    return;
  }
  if (size > 0xfff) {
    inst.immediate = (int64_t)(size & 0xfff000);
    a64_put(emitter, &inst);
    inst.registers[1] = to;
  }
  inst.immediate = (int64_t)(size & 0xfff);
  if (inst.immediate || inst.registers[1] != to) a64_put(emitter, &inst);
}

static A64Inst with_symbol(A64Inst inst, const MirInst *source, A64Relocation relocation) {
  inst.symbol = source->symbol;
  inst.index = source->index;
  inst.immediate = source->offset;
  inst.relocation = (uint16_t)relocation;
  return inst;
}

static void put_with_symbol(Emitter *emitter, A64Opcode opcode, Register to, Register from, const MirInst *source,
                            A64Relocation relocation) {
  A64Inst inst =
      with_symbol((A64Inst){.opcode = opcode, .type = TYPE_I64, .registers = {to, from}}, source, relocation);
  a64_put(emitter, &inst);
}

static void put_absolute_address(Emitter *emitter, Register to, const MirInst *source) {
  static const uint16_t relocations[] = {A64_RELOCATE_HALFWORD0, A64_RELOCATE_HALFWORD1, A64_RELOCATE_HALFWORD2,
                                         A64_RELOCATE_HALFWORD3};
  for (unsigned i = 0; i < COUNT_OF(relocations); i++) {
    A64Inst inst = {.opcode = i ? A64_MOVK : A64_MOVZ, .type = TYPE_I64, .registers = {to}, .amount = 16 * i};
    inst = with_symbol(inst, source, relocations[i]);
    a64_put(emitter, &inst);
  }
}

static void put_address(Emitter *emitter, Register to, const MirInst *source) {
  const Dag *dag = emitter->function->dag;
  if (source->symbol == MIR_SLOT) {
    MirAddress address = mir_slot_address(emitter->function, source->index);
    a64_put_sum(emitter, to, address.base, address.offset + source->offset);
    return;
  }
  if (dag->options->code_model == CODE_MODEL_LARGE && !dag->options->position_independent) {
    put_absolute_address(emitter, to, source);
    return;
  }
  bool is_local = source->symbol != MIR_GLOBAL || dag_is_local(dag, dag->globals.items[source->index]);
  put_with_symbol(emitter, A64_ADRP, to, 0, source, is_local ? A64_RELOCATE_PAGE : A64_RELOCATE_GOT_PAGE);
  put_with_symbol(emitter, is_local ? A64_ADD_I : A64_LDR, to, to, source,
                  is_local ? A64_RELOCATE_ADD_LOW : A64_RELOCATE_GOT_LOW);
}

static A64Inst real_form(const MirInst *inst) {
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

static bool is_access(const MirInst *inst) {
  return inst->opcode == MIR_SPILL || inst->opcode == MIR_RELOAD ||
         (inst->opcode >= A64_LDR && inst->opcode <= A64_LDRS_X);
}

/* A load or store with its slot resolved. Its offset may be out of range. */
static A64Inst access_of(const Emitter *emitter, const MirInst *inst) {
  A64Inst access = real_form(inst);
  if (inst->opcode < MIR_FIRST_TARGET_OPCODE) access.opcode = inst->opcode == MIR_SPILL ? A64_STR : A64_LDR;
  access.immediate = inst->offset;
  if (inst->symbol != MIR_SLOT) return access;
  MirAddress address = mir_slot_address(emitter->function, inst->index);
  access.registers[1] = address.base;
  access.immediate += address.offset;
  return access;
}

static void put_access(Emitter *emitter, A64Inst access, const MirInst *source) {
  static const uint16_t low_parts[] = {A64_RELOCATE_ACCESS8_LOW, A64_RELOCATE_ACCESS16_LOW, A64_RELOCATE_ACCESS32_LOW,
                                       A64_RELOCATE_ACCESS64_LOW, A64_RELOCATE_ACCESS128_LOW};
  if (source->symbol && source->symbol != MIR_SLOT) {
    if (source->symbol == MIR_POOL) { /* An access to a global has its page as an operand. */
      put_with_symbol(emitter, A64_ADRP, A64_SCRATCH, 0, source, A64_RELOCATE_PAGE);
      access.registers[1] = A64_SCRATCH;
    }
    access = with_symbol(access, source, low_parts[a64_log_size(access.type)]);
  } else if (access.mode == A64_OFFSET && !a64_is_offset(access.immediate, access.type)) {
    int64_t near = a64_is_offset(access.immediate & 0xfff, access.type) ? access.immediate & 0xfff : 0;
    a64_put_sum(emitter, A64_SCRATCH, access.registers[1], access.immediate - near);
    access.registers[1] = A64_SCRATCH;
    access.immediate = near;
  }
  a64_put(emitter, &access);
}

/* Slots have only now become neighbours. A volatile access has `condition` set. */
static bool can_pair(const MirInst *inst) {
  return inst->symbol == MIR_SLOT && is_access(inst) && inst->opcode <= A64_STR && !inst->condition &&
         type_size(inst->type) >= 4;
}

static bool is_vector_register(Register reg) { return reg >= A64_V0 && reg != A64_ZERO; }

static bool put_pair(Emitter *emitter, const A64Inst *first, const A64Inst *second) {
  int64_t size = type_size(first->type);
  const A64Inst *low = first->immediate < second->immediate ? first : second, *high = low == first ? second : first;
  if (first->opcode != second->opcode || first->registers[1] != second->registers[1] ||
      size != type_size(second->type) ||
      is_vector_register(first->registers[0]) != is_vector_register(second->registers[0]))
    return false;
  if (high->immediate - low->immediate != size || low->immediate % size || !fits_signed(low->immediate / size, 7))
    return false;
  bool is_load = first->opcode == A64_LDR;
  if (is_load && (first->registers[0] == second->registers[0] || first->registers[0] == first->registers[1]))
    return false;
  MachineType type = is_vector_register(first->registers[0]) ? MAX(first->type, TYPE_F32)
                     : size == 8                             ? TYPE_I64
                                                             : TYPE_I32;
  if (type == TYPE_F32 && size == 8) type = TYPE_F64;
  a64_put(emitter, &(A64Inst){.opcode = is_load ? A64_LDP : A64_STP,
                              .type = type,
                              .registers = {low->registers[0], high->registers[0], low->registers[1]},
                              .immediate = low->immediate});
  return true;
}

/* A slot's offset may be out of range. */
static void emit_pair(Emitter *emitter, const MirInst *inst) {
  A64Inst pair = real_form(inst);
  pair.immediate = inst->offset;
  if (inst->symbol) {
    MirAddress address = mir_slot_address(emitter->function, inst->index);
    pair.registers[2] = address.base;
    pair.immediate += address.offset;
  }
  int64_t size = type_size(pair.type);
  if (pair.immediate % size || !fits_signed(pair.immediate / size, 7)) {
    a64_put_sum(emitter, A64_SCRATCH, pair.registers[2], pair.immediate);
    pair.registers[2] = A64_SCRATCH;
    pair.immediate = 0;
  }
  a64_put(emitter, &pair);
}

static const MirInst *emit_access(Emitter *emitter, const MirInst *inst) {
  A64Inst access = access_of(emitter, inst);
  const MirInst *next = inst->next;
  while (layout_emits_nothing(next)) next = next->next;
  if (can_pair(inst) && can_pair(next)) {
    A64Inst second = access_of(emitter, next);
    if (put_pair(emitter, &access, &second)) return next;
  }
  put_access(emitter, access, inst);
  return inst;
}

static bool put_vector(Emitter *emitter, Register to, const uint8_t bytes[16]) {
  NeonByte byte;
  if (neon_match_byte(bytes, &byte)) {
    A64Opcode opcode = byte.is_inverted ? A64_V_MVNI : byte.log_size ? A64_V_MOVI_SHIFTED : A64_V_MOVI;
    a64_put(emitter, &(A64Inst){.opcode = opcode,
                                .type = TYPE_V16I8 + byte.log_size,
                                .registers = {to},
                                .amount = byte.shift,
                                .immediate = byte.value});
    return true;
  }
  uint64_t halves[2], mask = 0, spread = 0;
  memcpy(halves, bytes, sizeof halves);
  if (halves[0] != halves[1]) return false;
  for (unsigned i = 0; i < 8; i++)
    if (bytes[i]) mask |= BIT(i), spread |= (uint64_t)0xff << 8 * i;
  bool has_singles = (uint32_t)halves[0] == halves[0] >> 32;
  if (spread == halves[0])
    PUT(emitter, V_MOVI_MASK, TYPE_V2I64, .registers = {to}, .immediate = (int64_t)mask);
  else if (a64_float_bits(halves[0], has_singles ? TYPE_F32 : TYPE_F64) >= 0)
    PUT(emitter, V_FMOV_I, has_singles ? TYPE_V4F32 : TYPE_V2F64, .registers = {to}, .immediate = (int64_t)halves[0]);
  else
    return false;
  return true;
}

/* One with bits in more than one halfword is shorter to load than to build. */
static void put_float(Emitter *emitter, Register to, MachineType type, uint64_t bits) {
  Dag *dag = emitter->function->dag;
  MachineType integer = type_integer_of(type_bits(type));
  if (!bits) {
    PUT(emitter, V_MOVI, type, .registers = {to});
  } else if (a64_float_bits(bits, type) >= 0) {
    PUT(emitter, FMOV_I, type, .registers = {to}, .immediate = (int64_t)bits);
  } else if (bits & low_bits(type_bits(type) - 16) && a64_logical_bits(bits, integer) < 0) {
    MirInst pooled = {.symbol = MIR_POOL, .index = dag_add_to_pool(dag, &bits, type_size(type))};
    put_access(emitter, (A64Inst){.opcode = A64_LDR, .type = type, .registers = {to}}, &pooled);
  } else {
    a64_put_integer(emitter, A64_SCRATCH, bits, integer);
    PUT(emitter, FMOV_TO_FLOAT, integer, .other = type, .registers = {to, A64_SCRATCH});
  }
}

static void emit_constant(Emitter *emitter, const MirInst *inst) {
  Register to = inst->operands[0].reg;
  MachineType type = inst->type;
  uint64_t bits = (uint64_t)inst->immediate & low_bits(type_bits(type));
  if (type_size(type) > 8) {
    if (!put_vector(emitter, to, emitter->function->dag->pool.items[inst->index].bytes))
      put_access(emitter, (A64Inst){.opcode = A64_LDR, .type = type, .registers = {to}}, inst);
  } else if (inst->symbol && inst->immediate) {
    put_with_symbol(emitter, A64_ADRP, to, 0, inst, A64_RELOCATE_PAGE);
  } else if (inst->symbol) {
    put_address(emitter, to, inst);
  } else if (type_is_integer(type)) {
    a64_put_integer(emitter, to, bits, type);
  } else {
    put_float(emitter, to, type, bits);
  }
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
  MirInst reload = {.opcode = MIR_RELOAD,
                    .type = TYPE_I64,
                    .symbol = MIR_SLOT,
                    .index = mir_vreg(emitter->function, callee->vreg)->slot};
  A64Inst access = access_of(emitter, &reload);
  access.registers[0] = A64_SCRATCH;
  put_access(emitter, access, &reload);
  return A64_SCRATCH;
}

static void emit_call(Emitter *emitter, const MirInst *inst) {
  bool is_tail = inst->opcode == MIR_TAIL_CALL;
  if (inst->symbol) {
    put_with_symbol(emitter, is_tail ? A64_B : A64_BL, 0, 0, inst, is_tail ? A64_RELOCATE_JUMP : A64_RELOCATE_CALL);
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
  if (call->symbol) put_address(emitter, A64_SCRATCH, call);
  PUT(emitter, BLR, TYPE_VOID, .registers = {callee});
  return (uint32_t)(emitter->bytes->size - start);
}

static void emit_thread_local(Emitter *emitter, const MirInst *inst) {
  Register to = inst->operands[0].reg;
  if (inst->immediate == IR_TLS_LOCAL_EXEC) {
    PUT(emitter, MRS, TYPE_I64, .registers = {to});
    put_with_symbol(emitter, A64_ADD_I, to, to, inst, A64_RELOCATE_LOCAL_HIGH);
    put_with_symbol(emitter, A64_ADD_I, to, to, inst, A64_RELOCATE_LOCAL_LOW);
    return;
  }
  if (inst->immediate == IR_TLS_INITIAL_EXEC) {
    put_with_symbol(emitter, A64_ADRP, to, 0, inst, A64_RELOCATE_INITIAL_PAGE);
    put_with_symbol(emitter, A64_LDR, to, to, inst, A64_RELOCATE_INITIAL_LOW);
  } else { /* Linkers rewrite this sequence, so it has no choice of registers. */
    put_with_symbol(emitter, A64_ADRP, A64_X0, 0, inst, A64_RELOCATE_DESCRIPTOR_PAGE);
    put_with_symbol(emitter, A64_LDR, A64_X0 + 1, A64_X0, inst, A64_RELOCATE_DESCRIPTOR_LOAD);
    put_with_symbol(emitter, A64_ADD_I, A64_X0, A64_X0, inst, A64_RELOCATE_DESCRIPTOR_ADD);
    put_with_symbol(emitter, A64_BLR, A64_X0 + 1, 0, inst, A64_RELOCATE_DESCRIPTOR_CALL);
  }
  PUT(emitter, MRS, TYPE_I64, .registers = {A64_SCRATCH});
  PUT(emitter, ADD, TYPE_I64, .registers = {to, A64_SCRATCH, to});
}

static void emit_return_address(Emitter *emitter, const MirInst *inst) {
  MirInst load = {.opcode = MIR_RELOAD,
                  .type = TYPE_I64,
                  .symbol = MIR_SLOT,
                  .index = INCOMING_SLOT,
                  .offset = emitter->function->frame.return_address_offset};
  A64Inst access = access_of(emitter, &load);
  access.registers[0] = inst->operands[0].reg;
  put_access(emitter, access, &load);
  if (!(emitter->function->dag->source->global->requests.flags & IR_SIGN_RETURN)) return;
  emit_swap(emitter, access.registers[0], A64_LR);
  PUT(emitter, HINT, TYPE_VOID, .immediate = A64_STRIP_RETURN);
  emit_swap(emitter, access.registers[0], A64_LR);
}

static const MirInst *emit(Emitter *emitter, const MirInst *inst) {
  if (is_access(inst)) return emit_access(emitter, inst);
  A64Inst real = real_form(inst);
  const Register *registers = real.registers;
  switch (inst->opcode) {
  case MIR_CONSTANT: emit_constant(emitter, inst); break;
  case MIR_MOVE: put_move(emitter, registers[0], registers[1], inst->type); break;
  case MIR_SWAP: emit_swap(emitter, registers[0], registers[1]); break;
  case MIR_CALL:
  case MIR_TAIL_CALL: emit_call(emitter, inst); break;
  case MIR_RETURN: PUT(emitter, RET, TYPE_VOID, .immediate = 0); break;
  case A64_READ_REGISTER: a64_put_sum(emitter, registers[0], (Register)inst->immediate, inst->offset); break;
  case A64_WRITE_STACK: a64_put_sum(emitter, A64_SP, registers[0], inst->offset); break;
  case A64_PROBE: a64_put_probes(emitter, registers[0]); break;
  case A64_RETURN_ADDRESS: emit_return_address(emitter, inst); break;
  case A64_THREAD_LOCAL: emit_thread_local(emitter, inst); break;
  case A64_LDP:
  case A64_STP: emit_pair(emitter, inst); break;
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

static void emit_trap(Emitter *emitter) { PUT(emitter, TRAP, TYPE_VOID, .immediate = 0); }

static const char *opcode_name(unsigned opcode) {
  static const char *const names[] = {
#define X(name, ...) #name,
      A64_INSTRUCTIONS(X) A64_PSEUDOS(X)
#undef X
  };
  return names[opcode - MIR_FIRST_TARGET_OPCODE];
}

void a64_configure_emission(MirTarget *target) {
  target->opcode_name = opcode_name;
  target->emit = emit;
  target->emit_branch = emit_branch;
  target->emit_patchable_call = emit_patchable_call;
  target->emit_padding = emit_padding;
  target->emit_marker = emit_marker;
  target->emit_trap = emit_trap;
  target->instruction_granule = 4;
  target->unconditional_form = a64_jump_form(A64_ALWAYS, 0, 0, 0);
  target->branch_size = branch_size;
  target->put_branch = put_branch;
}
