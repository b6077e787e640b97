/* Constants and addresses. */
#include "dag/node/make.h"
#include "target/a64/emit.h"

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

A64Inst a64_with_symbol(A64Inst inst, const MirInst *source, A64Relocation relocation) {
  inst.symbol = source->symbol;
  inst.index = source->index;
  inst.immediate = source->offset;
  inst.relocation = (uint16_t)relocation;
  return inst;
}

void a64_put_with_symbol(Emitter *emitter, A64Opcode opcode, Register to, Register from, const MirInst *source,
                         A64Relocation relocation) {
  A64Inst inst =
      a64_with_symbol((A64Inst){.opcode = opcode, .type = TYPE_I64, .registers = {to, from}}, source, relocation);
  a64_put(emitter, &inst);
}

static void put_absolute_address(Emitter *emitter, Register to, const MirInst *source) {
  static const uint16_t relocations[] = {A64_RELOCATE_HALFWORD0, A64_RELOCATE_HALFWORD1, A64_RELOCATE_HALFWORD2,
                                         A64_RELOCATE_HALFWORD3};
  for (unsigned i = 0; i < COUNT_OF(relocations); i++) {
    A64Inst inst = {.opcode = i ? A64_MOVK : A64_MOVZ, .type = TYPE_I64, .registers = {to}, .amount = 16 * i};
    inst = a64_with_symbol(inst, source, relocations[i]);
    a64_put(emitter, &inst);
  }
}

void a64_put_address(Emitter *emitter, Register to, const MirInst *source) {
  const Dag *dag = emitter->function->dag;
  if (source->symbol == MIR_SLOT) {
    MirAddress address = mir_slot_address(emitter->function, source->index);
    a64_put_sum(emitter, to, address.base, address.offset + source->offset);
    return;
  }
  if (!a64_is_addend(dag, source->offset)) {
    a64_put_address(emitter, to, &(MirInst){.symbol = source->symbol, .index = source->index});
    a64_put_sum(emitter, to, to, source->offset);
    return;
  }
  if (dag->options->code_model == CODE_MODEL_LARGE && !dag->options->position_independent) {
    put_absolute_address(emitter, to, source);
    return;
  }
  bool is_local = source->symbol != MIR_GLOBAL || dag_is_local(dag->globals.items[source->index]);
  a64_put_with_symbol(emitter, A64_ADRP, to, 0, source, is_local ? A64_RELOCATE_PAGE : A64_RELOCATE_GOT_PAGE);
  a64_put_with_symbol(emitter, is_local ? A64_ADD_I : A64_LDR, to, to, source,
                      is_local ? A64_RELOCATE_ADD_LOW : A64_RELOCATE_GOT_LOW);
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
    a64_put_load(emitter, to, type, MIR_POOL, dag_add_to_pool(dag, &bits, type_size(type)), 0);
  } else {
    a64_put_integer(emitter, A64_SCRATCH, bits, integer);
    PUT(emitter, FMOV_TO_FLOAT, integer, .other = type, .registers = {to, A64_SCRATCH});
  }
}

void a64_emit_constant(Emitter *emitter, const MirInst *inst) {
  Register to = inst->operands[0].reg;
  MachineType type = inst->type;
  uint64_t bits = (uint64_t)inst->immediate & low_bits(type_bits(type));
  if (type_size(type) > 8) {
    if (!put_vector(emitter, to, emitter->function->dag->pool.items[inst->index].bytes))
      a64_put_load(emitter, to, type, MIR_POOL, inst->index, 0);
  } else if (inst->symbol && inst->immediate) {
    a64_put_with_symbol(emitter, A64_ADRP, to, 0, inst, A64_RELOCATE_PAGE);
  } else if (inst->symbol) {
    a64_put_address(emitter, to, inst);
  } else if (type_is_integer(type)) {
    a64_put_integer(emitter, to, bits, type);
  } else {
    put_float(emitter, to, type, bits);
  }
}

void a64_emit_thread_local(Emitter *emitter, const MirInst *inst) {
  Register to = inst->operands[0].reg;
  if (a64_is_apple(emitter->function->dag)) { /* The descriptor's function changes only x0, x16 and x17. */
    a64_put_with_symbol(emitter, A64_ADRP, A64_X0, 0, inst, A64_RELOCATE_DESCRIPTOR_PAGE);
    a64_put_with_symbol(emitter, A64_LDR, A64_X0, A64_X0, inst, A64_RELOCATE_DESCRIPTOR_LOAD);
    PUT(emitter, LDR, TYPE_I64, .registers = {A64_SCRATCH, A64_X0});
    PUT(emitter, BLR, TYPE_VOID, .registers = {A64_SCRATCH});
    return;
  }
  if (inst->immediate == IR_TLS_LOCAL_EXEC) {
    PUT(emitter, MRS, TYPE_I64, .registers = {to});
    a64_put_with_symbol(emitter, A64_ADD_I, to, to, inst, A64_RELOCATE_LOCAL_HIGH);
    a64_put_with_symbol(emitter, A64_ADD_I, to, to, inst, A64_RELOCATE_LOCAL_LOW);
    return;
  }
  if (inst->immediate == IR_TLS_INITIAL_EXEC) {
    a64_put_with_symbol(emitter, A64_ADRP, to, 0, inst, A64_RELOCATE_INITIAL_PAGE);
    a64_put_with_symbol(emitter, A64_LDR, to, to, inst, A64_RELOCATE_INITIAL_LOW);
  } else { /* Linkers rewrite this sequence, so it has no choice of registers. */
    a64_put_with_symbol(emitter, A64_ADRP, A64_X0, 0, inst, A64_RELOCATE_DESCRIPTOR_PAGE);
    a64_put_with_symbol(emitter, A64_LDR, A64_X0 + 1, A64_X0, inst, A64_RELOCATE_DESCRIPTOR_LOAD);
    a64_put_with_symbol(emitter, A64_ADD_I, A64_X0, A64_X0, inst, A64_RELOCATE_DESCRIPTOR_ADD);
    a64_put_with_symbol(emitter, A64_BLR, A64_X0 + 1, 0, inst, A64_RELOCATE_DESCRIPTOR_CALL);
  }
  PUT(emitter, MRS, TYPE_I64, .registers = {A64_SCRATCH});
  PUT(emitter, ADD, TYPE_I64, .registers = {to, A64_SCRATCH, to});
}
