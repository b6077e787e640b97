/* Moves and constants. A narrow integer that is zero-extended in its register stays so through all of them. */
#include "dag/node/make.h"
#include "target/x64/emit.h"

void x64_put_move(Emitter *emitter, MachineType type, Register to, Register from) {
  if (to == from) return;
  if (x64_is_vector_register(to))
    x64_put_rr(emitter, X64_MOVAPS, type_size(type), to, from);
  else
    x64_put_rr(emitter, X64_MOV, type == TYPE_I64 ? 8 : 4, to, from);
}

void x64_put_swap(Emitter *emitter, MachineType type, Register a, Register b) {
  if (x64_is_vector_register(a)) {
    x64_put_rr(emitter, X64_XORPS, type_size(type), a, b);
    x64_put_rr(emitter, X64_XORPS, type_size(type), b, a);
    x64_put_rr(emitter, X64_XORPS, type_size(type), a, b);
  } else if (a == RAX || b == RAX) {
    x64_put_m(emitter, X64_XCHG_RAX, 8, x64_register(MAX(a, b)), 0);
  } else {
    x64_put_rr(emitter, X64_XCHG, 8, a, b);
  }
}

void x64_put_load(Emitter *emitter, MachineType type, Register reg, X64Place place) {
  x64_put_rm(emitter, x64_load_instruction(type, true), MAX(type_size(type), 4), reg, place);
}

void x64_put_store(Emitter *emitter, MachineType type, Register reg, X64Place place) {
  x64_put_rm(emitter, x64_store_instruction(type, true), type_size(type), reg, place);
}

static void put_integer(Emitter *emitter, const MirInst *inst, Register reg) {
  uint64_t bits = (uint64_t)inst->immediate & low_bits(type_bits((MachineType)inst->type));
  if (!bits && !x64_are_flags_live_after(inst))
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
      x64_put_move(emitter, TYPE_I64, reg, place.base);
    return;
  }
  bool is_local = symbol != MIR_GLOBAL || dag_is_local(dag->globals.items[inst->index]);
  bool offset_is_apart = symbol != MIR_BLOCK_ADDRESS && (!is_local || !x64_is_near_symbol(inst->offset));
  X64Place place = x64_symbol_place(symbol, inst->index, offset_is_apart ? 0 : inst->offset, REFER_DIRECTLY);
  bool is_low = !dag->options->position_independent && dag->options->code_model <= CODE_MODEL_SMALL;
  if (!is_local && !dag->options->position_independent && dag->options->code_model >= CODE_MODEL_MEDIUM) {
    place.is_memory = false;
    place.base = reg;
    x64_put_m(emitter, X64_MOVABS, 8, place, 0);
  } else if (!is_local) {
    place.reference = REFER_GOT;
    x64_put_rm(emitter, X64_MOV, 8, reg, place);
  } else if (!is_low || place.offset < 0) {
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
  unsigned size = type_size(type);
  const uint8_t *bytes = size > 8 ? dag->pool.items[inst->index].bytes : (const uint8_t *)&inst->immediate;
  bool is_filled = !memcmp(bytes, bytes + 1, size - 1);
  if (is_filled && !bytes[0]) {
    x64_put_rr(emitter, X64_XORPS, SHORT_VECTOR_BYTES, reg, reg);
  } else if (is_filled && bytes[0] == UINT8_MAX && (!type_is_long(type) || x64_has(dag, FEATURE_AVX2))) {
    x64_put_rr(emitter, X64_PCMPEQD, size, reg, reg);
  } else {
    uint32_t index = size > 8 ? inst->index : dag_add_to_pool(dag, bytes, size);
    x64_put_load(emitter, type, reg, x64_symbol_place(MIR_POOL, index, 0, REFER_DIRECTLY));
  }
}

void x64_put_constant(Emitter *emitter, const MirInst *inst) {
  Register reg = inst->operands[0].reg;
  if (x64_is_vector_register(reg))
    put_vector_constant(emitter, inst, reg);
  else if (inst->symbol)
    put_address(emitter, inst, reg);
  else
    put_integer(emitter, inst, reg);
}
