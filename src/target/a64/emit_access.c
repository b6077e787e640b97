/* Loads and stores, at any offset, and in pairs where slots turn out to be neighbours. */
#include "target/a64/emit.h"

static bool is_access(const MirInst *inst) {
  return inst->opcode == MIR_SPILL || inst->opcode == MIR_RELOAD || a64_effect(inst->opcode) == EFFECT_SINGLE;
}

/* A load or store with its slot resolved. Its offset may be out of range. */
static A64Inst access_of(const Emitter *emitter, const MirInst *inst) {
  A64Inst access = a64_real_form(inst);
  if (!mir_is_target_inst(inst)) access.opcode = mir_is_def(inst->operands) ? A64_LDR : A64_STR;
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
      a64_put_with_symbol(emitter, A64_ADRP, A64_SCRATCH, 0, source, A64_RELOCATE_PAGE);
      access.registers[1] = A64_SCRATCH;
    }
    access = a64_with_symbol(access, source, low_parts[a64_log_size(access.type)]);
  } else if (access.mode == A64_OFFSET && !a64_is_offset(access.immediate, access.type)) {
    int64_t near = a64_is_offset(access.immediate & 0xfff, access.type) ? access.immediate & 0xfff : 0;
    a64_put_sum(emitter, A64_SCRATCH, access.registers[1], access.immediate - near);
    access.registers[1] = A64_SCRATCH;
    access.immediate = near;
  }
  a64_put(emitter, &access);
}

/* A volatile access has `condition` set. */
static bool can_pair(const MirInst *inst) {
  bool is_plain = is_access(inst) && inst->opcode != A64_LDRS_W && inst->opcode != A64_LDRS_X;
  return inst->symbol == MIR_SLOT && is_plain && !inst->condition && type_size(inst->type) >= 4;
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
void a64_emit_pair(Emitter *emitter, const MirInst *inst) {
  A64Inst pair = a64_real_form(inst);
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

const MirInst *a64_emit_access(Emitter *emitter, const MirInst *inst) {
  A64Inst access = access_of(emitter, inst);
  const MirInst *next = inst->next;
  while (mir_emits_nothing(next)) next = next->next;
  if (can_pair(inst) && can_pair(next)) {
    A64Inst second = access_of(emitter, next);
    if (put_pair(emitter, &access, &second)) return next;
  }
  put_access(emitter, access, inst);
  return inst;
}

void a64_put_load(Emitter *emitter, Register to, MachineType type, MirSymbolKind symbol, uint32_t index,
                  int32_t offset) {
  MirInst load = {.opcode = A64_LDR, .type = type, .symbol = symbol, .index = index, .offset = offset};
  A64Inst access = access_of(emitter, &load);
  access.registers[0] = to;
  put_access(emitter, access, &load);
}
