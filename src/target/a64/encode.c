/* Instructions to bits. */
#include "target/a64/instructions.h"

static const A64Description descriptions[] = {
#define X(name, mnemonic, bits, effect, sizing, a, b, c, d)                                                            \
  {mnemonic, bits, SIZING_##sizing, {FIELD_##a, FIELD_##b, FIELD_##c, FIELD_##d}},
    A64_INSTRUCTIONS(X)
#undef X
};

const uint8_t a64_effects[A64_FIRST_PSEUDO] = {
#define X(name, mnemonic, bits, effect, ...) [A64_##name] = EFFECT_##effect,
    A64_INSTRUCTIONS(X)
#undef X
};

const A64Description *a64_describe(A64Opcode opcode) { return &descriptions[opcode - MIR_FIRST_TARGET_OPCODE]; }

bool a64_is_arithmetic(uint64_t value) { return !(value & ~(uint64_t)0xfff) || !(value & ~(uint64_t)0xfff000); }

/* A bit mask is a run of ones, rotated within an element, and repeated. */
int a64_logical_bits(uint64_t value, MachineType type) {
  if (type != TYPE_I64) value = (uint32_t)value * 0x100000001U;
  if (!value || !~value) return -1;
  unsigned size = 64;
  while (size > 2 && !((value ^ value >> size / 2) & low_bits(size / 2))) size /= 2;
  uint64_t starts = value & ~(value << 1 | value >> 63) & low_bits(size);
  if (!is_power_of_two(starts)) return -1;
  unsigned ones = count_bits(value & low_bits(size)), rotation = (size - lowest_bit(starts)) % size;
  return (int)((unsigned)(size == 64) << 12 | rotation << 6 | ((0U - 2 * size) & 63) | (ones - 1));
}

/* A sign, an exponent from -3 to 4, and four bits of fraction. */
int a64_float_bits(uint64_t bits, MachineType type) {
  unsigned width = type_bits(type), fraction = type == TYPE_F64 ? 52 : 23, exponent_width = width - 1 - fraction;
  int exponent = (int)(bits >> fraction & low_bits(exponent_width)) - (int)low_bits(exponent_width - 1);
  if (bits & low_bits(fraction - 4) || exponent < -3 || exponent > 4) return -1;
  return (int)((bits >> (width - 1) & 1) << 7 | (unsigned)((exponent + 3) ^ 4) << 4 | (bits >> (fraction - 4) & 15));
}

static bool is_scaled_offset(int64_t offset, MachineType type) {
  return !(offset & (type_size(type) - 1)) && (uint64_t)offset >> a64_log_size(type) < 4096;
}

bool a64_is_offset(int64_t offset, MachineType type) {
  return fits_signed(offset, 9) || is_scaled_offset(offset, type);
}

static uint32_t lane_log(const A64Inst *inst) { return a64_log_size(type_lane(inst->type)); }
static uint32_t bits_at(int64_t value, unsigned width, unsigned bit) {
  return (uint32_t)((uint64_t)value & low_bits(width)) << bit;
}

static uint32_t encode_sizing(A64Sizing sizing, const A64Inst *inst) {
  uint32_t is_wide = inst->type == TYPE_I64;
  switch (sizing) {
  case SIZING_NONE: break;
  case SIZING_WORD: return is_wide << 31;
  case SIZING_BITFIELD: return is_wide << 31 | is_wide << 22;
  case SIZING_FLOAT: return (uint32_t)(lane_log(inst) == 3) << 22;
  case SIZING_CONVERT: return is_wide << 31 | (uint32_t)(inst->other == TYPE_F64) << 22;
  case SIZING_LANES: return lane_log(inst) << 22;
  case SIZING_WIDENING: return (lane_log(inst) - 1) << 22;
  case SIZING_ELEMENTS: return lane_log(inst) << 10 | (uint32_t)(inst->mode == A64_LOW_HALVES) << 30;
  case SIZING_UMOV: return (uint32_t)(lane_log(inst) == 3) << 30;
  case SIZING_ACCESS: {
    uint32_t log = a64_log_size(inst->type), is_vector = inst->registers[0] >= A64_V0 && inst->registers[0] != A64_ZERO;
    return (log & 3) << 30 | (log >> 2) << 23 | is_vector << 26;
  }
  }
  return 0;
}

static uint32_t encode_address(const A64Inst *inst, Register index) {
  int64_t offset = inst->symbol ? 0 : inst->immediate;
  switch (inst->mode) {
  case A64_OFFSET:
    if (is_scaled_offset(offset, inst->type)) return 1U << 24 | bits_at(offset >> a64_log_size(inst->type), 12, 10);
    return bits_at(offset, 9, 12);
  case A64_BEFORE: return bits_at(offset, 9, 12) | 3U << 10;
  case A64_AFTER: return bits_at(offset, 9, 12) | 1U << 10;
  default:
    return 1U << 21 | bits_at(index, 5, 16) | bits_at(inst->mode, 3, 13) | bits_at(inst->amount != 0, 1, 12) | 2U << 10;
  }
}

static uint32_t encode_pair_address(const A64Inst *inst) {
  uint32_t log = a64_log_size(inst->type), mode = inst->mode == A64_BEFORE ? 3 : inst->mode == A64_AFTER ? 1 : 2;
  uint32_t size = type_is_integer(inst->type) ? (log - 2) << 31 : (log - 2) << 30 | 1U << 26;
  return size | mode << 23 | bits_at(inst->immediate >> log, 7, 15);
}

/* What a view adds to its register's number. `next` is the register after it. */
static uint32_t encode_view(A64View view, const A64Inst *inst, Register next) {
  switch (view) {
  case VIEW_LANE: return bits_at((inst->immediate * 2 + 1) << lane_log(inst), 5, 16);
  case VIEW_SECOND_LANE: return bits_at(inst->amount << lane_log(inst), 4, 11);
  case VIEW_MOVED_LANE: {
    int64_t offset = inst->immediate << lane_log(inst) | (lane_log(inst) == 3);
    return bits_at(offset >> 3, 1, 30) | MIN(lane_log(inst), 2) << 14 | bits_at(offset, 3, 10);
  }
  case VIEW_FACTOR_LANE: {
    int64_t word = inst->immediate << (lane_log(inst) - 2);
    return bits_at(word >> 1, 1, 11) | bits_at(word, 1, 21);
  }
  case VIEW_EXTENDED: return bits_at(inst->mode, 3, 13) | bits_at(inst->amount, 3, 10);
  case VIEW_ADDRESS: return encode_address(inst, next);
  case VIEW_PAIR_ADDRESS: return encode_pair_address(inst);
  default: return 0;
  }
}

static uint32_t encode_byte(int64_t byte) { return bits_at(byte >> 5, 3, 16) | bits_at(byte, 5, 5); }

static uint32_t encode_field(A64Field field, const A64Inst *inst) {
  int64_t value = inst->symbol ? 0 : inst->immediate, amount = inst->amount, top = a64_width(inst->type) - 1;
  switch (field) {
  case FIELD_SHIFT: return amount ? bits_at(inst->mode, 2, 22) | bits_at(amount, 6, 10) : 0;
  case FIELD_ARITHMETIC:
    if (inst->relocation == A64_RELOCATE_LOCAL_HIGH) return 1U << 22;
    return value > 0xfff ? 1U << 22 | bits_at(value >> 12, 12, 10) : bits_at(value, 12, 10);
  case FIELD_LOGICAL: return bits_at(a64_logical_bits((uint64_t)value, inst->type), 13, 10);
  case FIELD_HALFWORD: return bits_at(amount / 16, 2, 21) | bits_at(value, 16, 5);
  case FIELD_LEFT: return bits_at(-amount & top, 6, 16) | bits_at(top - amount, 6, 10);
  case FIELD_RIGHT: return bits_at(amount, 6, 16) | bits_at(top, 6, 10);
  case FIELD_ROTATION: return bits_at(amount, 6, 10);
  case FIELD_EXTRACTED: return bits_at(amount, 6, 16) | bits_at(amount + value - 1, 6, 10);
  case FIELD_INSERTED: return bits_at(-amount & top, 6, 16) | bits_at(value - 1, 6, 10);
  case FIELD_CONDITION: return bits_at(inst->condition, 4, 12);
  case FIELD_FLAGS: return bits_at(amount, 4, 0);
  case FIELD_SMALL: return bits_at(value, 5, 16);
  case FIELD_FLOAT: return bits_at(a64_float_bits((uint64_t)value, inst->type), 8, 13);
  case FIELD_BYTE:
  case FIELD_BYTE_MASK: return encode_byte(value);
  case FIELD_SHIFTED_BYTE: return encode_byte(value) | bits_at(amount / 8, 2, 13) | bits_at(lane_log(inst) == 1, 1, 15);
  case FIELD_LANES_FLOAT:
    return encode_byte(a64_float_bits((uint64_t)value, type_lane(inst->type))) | bits_at(lane_log(inst) == 3, 1, 29);
  case FIELD_NARROWED: return bits_at((8 << lane_log(inst)) - amount, 7, 16);
  case FIELD_BYTE_INDEX: return bits_at(value, 4, 11);
  case FIELD_LANES_LEFT: return bits_at((8 << lane_log(inst)) + amount, 7, 16);
  case FIELD_LANES_RIGHT: return bits_at((16 << lane_log(inst)) - amount, 7, 16);
  case FIELD_WIDENED: return bits_at((4 << lane_log(inst)) + amount, 7, 16);
  case FIELD_TESTED_BIT: return bits_at(amount >> 5, 1, 31) | bits_at(amount, 5, 19);
  case FIELD_NEAR: return bits_at(value >> 2, 19, 5);
  case FIELD_FAR: return bits_at(value >> 2, 26, 0);
  case FIELD_VERY_NEAR: return bits_at(value >> 2, 14, 5);
  case FIELD_BARRIER: return bits_at(value, 4, 8);
  case FIELD_CAUSE: return bits_at(value, 16, 5);
  case FIELD_HINT: return bits_at(value, 7, 5);
  case FIELD_PREFETCH: return bits_at(value, 5, 0);
  default: return 0;
  }
}

uint32_t a64_encode(const A64Inst *inst) {
  const A64Description *description = a64_describe(inst->opcode);
  uint32_t word = description->bits ^ encode_sizing(description->sizing, inst);
  const Register *reg = inst->registers;
  for (unsigned i = 0; i < A64_FIELD_LIMIT && description->fields[i]; i++) {
    unsigned field = description->fields[i], view = field >> 5;
    if (view >= VIEW_LIMIT) {
      word |= encode_field(field, inst);
      continue;
    }
    word |= bits_at(*reg++, 5, field & 31);
    if (view >= VIEW_LANE) word |= encode_view(view, inst, view == VIEW_ADDRESS ? *reg : 0);
  }
  switch (inst->opcode) {
  case A64_B_IF: return word | inst->condition;
  case A64_V_MOV: return word | bits_at(inst->registers[1], 5, 16);
  case A64_V_DUP: return word | 1U << (16 + lane_log(inst));
  default: return word;
  }
}
