/* Constants and addresses. There are no literal pools, whose reach would limit the size of a function: what movw
 * and movt cannot make is data right beside the load, which a branch steps over. */
#include "target/arm/emit.h"

/* How far the movw and the movt of a relative address are from where the `add` after them reads pc. */
enum { MOVW_TO_PC = 16, MOVT_TO_PC = 12, CALL_TO_PC = 8 };

void arm_put_integer(Emitter *emitter, Register to, uint32_t value) {
  uint32_t operand;
  ArmOp op = arm_move_constant(value, &operand);
  if (op == ARM_MOVT) {
    ARM_PUT(emitter, ARM_MOVW, to, value & 0xffff);
    operand = value >> 16;
  }
  ARM_PUT(emitter, op, to, operand);
}

void arm_put_sum(Emitter *emitter, Register to, Register from, int64_t addend) {
  uint32_t rest = (uint32_t)(addend < 0 ? -addend : addend);
  if (!rest && to != from) ARM_PUT(emitter, ARM_MOV, to, from);
  for (; rest; from = to) {
    unsigned top = highest_bit(rest) | 1;
    uint32_t piece = top < 8 ? rest : rest & 0xffu << (top - 7);
    ARM_PUT(emitter, addend < 0 ? ARM_SUB : ARM_ADD, to, from, arm_immediate(piece));
    rest -= piece;
  }
}

/* Steps over `size` bytes of data, which the caller appends and then ends. */
static void start_data(Emitter *emitter, uint32_t size) {
  ARM_PUT(emitter, ARM_B, 4 + size);
  emit_relocation(emitter, 0, ARM_DATA_MARKER, MIR_NO_SYMBOL, 0, 0);
}

static void end_data(Emitter *emitter) { emit_relocation(emitter, 0, ARM_CODE_MARKER, MIR_NO_SYMBOL, 0, 0); }

static void put_literal(Emitter *emitter, const void *bytes, uint32_t size) {
  start_data(emitter, size);
  buffer_put(emitter->bytes, bytes, size);
  for (uint32_t at = 0; emitter->listing && at < size; at += 4) {
    uint32_t word;
    memcpy(&word, (const uint8_t *)bytes + at, sizeof word);
    buffer_printf(emitter->listing, "\t.word\t0x%08x\n", word);
  }
  end_data(emitter);
}

/* A word that the linker fills in, and what is done with it. It lies where the second instruction reads pc. */
typedef struct LinkedWord {
  uint16_t relocation;
  enum { USE_AS_IT_IS, ADD_TO_PC, LOAD_FROM_PC } use;
  const char *suffix;
} LinkedWord;

static void put_linked_word(Emitter *emitter, Register to, uint32_t global, const LinkedWord *word) {
  ARM_PUT(emitter, ARM_LDR, to, arm_at(ARM_PC, word->use == USE_AS_IT_IS ? 0 : 4));
  if (word->use == ADD_TO_PC) ARM_PUT(emitter, ARM_ADD, to, ARM_PC, to);
  if (word->use == LOAD_FROM_PC) ARM_PUT(emitter, ARM_LDR, to, arm_indexed(ARM_PC, to));
  start_data(emitter, 4);
  emit_relocation(emitter, 0, word->relocation, MIR_GLOBAL, global, 0);
  buffer_put32(emitter->bytes, 0);
  if (emitter->listing) {
    buffer_print(emitter->listing, "\t.word\t");
    emit_print_symbol(emitter, MIR_GLOBAL, global, 0);
    buffer_printf(emitter->listing, "(%s)\n", word->suffix);
  }
  end_data(emitter);
}

void arm_emit_thread_word(Emitter *emitter, const MirInst *inst) {
  static const LinkedWord words[] = {
      [IR_TLS_GENERAL_DYNAMIC] = {ARM_RELOCATE_TLS_GD32, ADD_TO_PC, "TLSGD"},
      [IR_TLS_LOCAL_DYNAMIC] = {ARM_RELOCATE_TLS_GD32, ADD_TO_PC, "TLSGD"},
      [IR_TLS_INITIAL_EXEC] = {ARM_RELOCATE_TLS_IE32, LOAD_FROM_PC, "GOTTPOFF"},
      [IR_TLS_LOCAL_EXEC] = {ARM_RELOCATE_TLS_LE32, USE_AS_IT_IS, "TPOFF"},
  };
  put_linked_word(emitter, inst->operands[0].reg, inst->index, &words[inst->immediate]);
}

/* The movw or movt of an address. Of a block address, `offset` is the address_id. */
static void put_address_half(Emitter *emitter, ArmOp op, Register to, MirSymbolKind symbol, uint32_t index,
                             int32_t offset) {
  bool is_relative = emitter->function->dag->options->position_independent, is_top = op == ARM_MOVT;
  int32_t to_pc = !is_relative ? 0 : is_top ? MOVT_TO_PC : MOVW_TO_PC;
  unsigned type = (is_relative ? ARM_RELOCATE_MOVW_PREL : ARM_RELOCATE_MOVW_ABS) + is_top;
  if (symbol == MIR_BLOCK_ADDRESS)
    emit_block_relocation(emitter, 0, type, index, (uint32_t)offset, -to_pc);
  else
    emit_relocation(emitter, 0, type, symbol, index, (int64_t)offset - to_pc);
  buffer_put32(emitter->bytes, arm_encode(op, ARM_ALWAYS, (uint32_t[4]){to}));
  Buffer *listing = emitter->listing;
  if (!listing) return;
  arm_print_mnemonic(listing, op, ARM_ALWAYS);
  buffer_printf(listing, "\t%s, #:%s16:(", arm_registers[to].name, is_top ? "upper" : "lower");
  emit_print_symbol(emitter, symbol, index, offset);
  if (offset && symbol != MIR_BLOCK_ADDRESS) buffer_printf(listing, "%+d", offset);
  if (is_relative) buffer_printf(listing, "-(.+%d)", to_pc);
  buffer_print(listing, ")\n");
}

static void put_local_address(Emitter *emitter, Register to, MirSymbolKind symbol, uint32_t index, int32_t offset) {
  int32_t beyond = symbol != MIR_BLOCK_ADDRESS && !fits_signed(offset, 15) ? offset : 0; /* An addend has 16 bits. */
  put_address_half(emitter, ARM_MOVW, to, symbol, index, offset - beyond);
  put_address_half(emitter, ARM_MOVT, to, symbol, index, offset - beyond);
  if (emitter->function->dag->options->position_independent) ARM_PUT(emitter, ARM_ADD, to, ARM_PC, to);
  arm_put_sum(emitter, to, to, beyond);
}

void arm_put_global(Emitter *emitter, Register to, uint32_t global, int32_t offset) {
  static const LinkedWord got_entry = {ARM_RELOCATE_GOT_PREL, LOAD_FROM_PC, "GOT_PREL"};
  const Dag *dag = emitter->function->dag;
  if (dag_is_local(dag->globals.items[global])) {
    put_local_address(emitter, to, MIR_GLOBAL, global, offset);
  } else {
    put_linked_word(emitter, to, global, &got_entry);
    arm_put_sum(emitter, to, to, offset);
  }
}

void arm_put_transfer(Emitter *emitter, ArmOp op, uint32_t global) {
  emit_relocation(emitter, 0, op == ARM_BL ? ARM_RELOCATE_CALL : ARM_RELOCATE_JUMP24, MIR_GLOBAL, global, -CALL_TO_PC);
  buffer_put32(emitter->bytes, arm_encode(op, ARM_ALWAYS, (uint32_t[4]){CALL_TO_PC}));
  if (!emitter->listing) return;
  arm_print_mnemonic(emitter->listing, op, ARM_ALWAYS);
  buffer_print(emitter->listing, "\t");
  emit_print_symbol(emitter, MIR_GLOBAL, global, 0);
  buffer_print(emitter->listing, "\n");
}

static void put_float(Emitter *emitter, Register to, MachineType type, uint64_t bits) {
  unsigned is_double = type == TYPE_F64;
  int byte = arm_float_byte(type, bits);
  if (byte >= 0) {
    ARM_PUT(emitter, ARM_VMOV_CONSTANT_S + is_double, to, (uint32_t)byte);
  } else {
    ARM_PUT(emitter, ARM_VLDR_S + is_double, to, arm_at(ARM_PC, 0));
    put_literal(emitter, &bits, type_size(type));
  }
}

static void put_vector(Emitter *emitter, Register to, const uint8_t bytes[16]) {
  NeonByte byte;
  if (neon_match_byte(bytes, &byte)) {
    ArmOp op = byte.is_inverted ? ARM_VMVN_I16 + byte.log_size - 1 : ARM_VMOV_I8 + byte.log_size;
    ARM_PUT(emitter, op, to, (uint32_t)byte.value << byte.shift);
    return;
  }
  ARM_PUT(emitter, ARM_VLDR_D, to, arm_at(ARM_PC, 4));
  ARM_PUT(emitter, ARM_VLDR_D, to | ARM_UPPER, arm_at(ARM_PC, 8));
  put_literal(emitter, bytes, 16);
}

void arm_emit_constant(Emitter *emitter, const MirInst *inst) {
  Register to = inst->operands[0].reg;
  if (to >= ARM_Q8) {
    put_vector(emitter, to, emitter->function->dag->pool.items[inst->index].bytes);
  } else if (to >= ARM_D0) {
    put_float(emitter, to, inst->type, (uint64_t)inst->immediate);
  } else if (inst->symbol == MIR_NO_SYMBOL) {
    arm_put_integer(emitter, to, (uint32_t)((uint64_t)inst->immediate & low_bits(type_bits(inst->type))));
  } else if (inst->symbol == MIR_SLOT) {
    MirAddress address = mir_slot_address(emitter->function, inst->index);
    arm_put_sum(emitter, to, address.base, address.offset + inst->offset);
  } else if (inst->symbol == MIR_GLOBAL) {
    arm_put_global(emitter, to, inst->index, inst->offset);
  } else {
    put_local_address(emitter, to, inst->symbol, inst->index, inst->offset);
  }
}
