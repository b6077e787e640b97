/* The encoder: an instruction's row and operands give its 32 bits. */
#include "target/arm/instructions.h"

const ArmInstruction arm_instructions[ARM_FIRST_PSEUDO] = {
#define X(name, mnemonic, bits, kind, a, b, c, d)                                                                      \
  [ARM_##name] = {mnemonic, bits, {FIELD_##a, FIELD_##b, FIELD_##c, FIELD_##d}},
    ARM_INSTRUCTIONS(X)
#undef X
};

const uint8_t arm_traits[ARM_OP_COUNT] = {
#define X(name, mnemonic, bits, kind, ...) [ARM_##name] = KIND_##kind,
    ARM_INSTRUCTIONS(X)
#undef X
#define X(name) [ARM_##name] = ARM_SETS_FLAGS,
        ARM_PSEUDOS(X)
#undef X
};

/* Where several rotations serve, assemblers take the least. */
uint32_t arm_immediate(uint32_t value) {
  if (value < 256) return ARM_IS_IMMEDIATE | value;
  unsigned zeros = lowest_bit(value) & ~1u;
  if (value >> zeros < 256) return ARM_IS_IMMEDIATE | (32 - zeros) << 7 | value >> zeros;
  for (unsigned rotation = 2; rotation < 8; rotation += 2) {
    uint32_t byte = value << rotation | value >> (32 - rotation);
    if (byte < 256) return ARM_IS_IMMEDIATE | rotation << 7 | byte;
  }
  return 0;
}

ArmOp arm_move_constant(uint32_t value, uint32_t *operand) {
  if ((*operand = arm_immediate(value))) return ARM_MOV;
  if ((*operand = arm_immediate(~value))) return ARM_MVN;
  *operand = value;
  return value >> 16 ? ARM_MOVT : ARM_MOVW;
}

/* The byte has a sign, an exponent from -3 to 4, and four bits of fraction. */
int arm_float_byte(MachineType type, uint64_t bits) {
  unsigned width = type_bits(type), fraction_bits = type == TYPE_F32 ? 23 : 52;
  unsigned exponent_bits = width - 1 - fraction_bits;
  int exponent = (int)(bits >> fraction_bits & low_bits(exponent_bits)) - (int)low_bits(exponent_bits - 1);
  if ((bits & low_bits(fraction_bits - 4)) || exponent < -3 || exponent > 4) return -1;
  return (int)((bits >> (width - 1) & 1) << 7 | (bits >> (fraction_bits - 4) & 0x7f));
}

/* A float register's number is cut in two: four bits at `at`, and one at `extra_at`. */
static uint32_t encode_single(uint32_t operand, unsigned at, unsigned extra_at) {
  unsigned number = arm_single_number(operand);
  return number >> 1 << at | (number & 1) << extra_at;
}

static uint32_t encode_double(uint32_t operand, unsigned at, unsigned extra_at) {
  unsigned number = arm_double_number(operand);
  return (number & 15) << at | number >> 4 << extra_at;
}

static uint32_t encode_lane(ArmField field, uint32_t operand) {
  uint32_t offset = operand >> 8 & 7, half = (operand & 0xff) | (operand & 0x800 ? ARM_UPPER : 0);
  if (field == FIELD_LANE_N) return encode_double(half, 16, 7) | offset >> 2 << 21 | (offset & 3) << 5;
  return encode_double(half, 0, 5) | (offset << 1 | operand >> 12) << 16;
}

static uint32_t encode_address8(uint32_t address) {
  uint32_t shared = address & 0x01ff0000;
  if (address & ARM_HAS_INDEX) return shared | (address & 15);
  return shared | 1u << 22 | (address & 0xf0) << 4 | (address & 15);
}

static uint32_t encode_vector_byte(uint32_t operand) {
  uint32_t position = operand ? lowest_bit(operand) / 8 : 0, byte = operand >> 8 * position;
  return byte >> 7 << 24 | (byte >> 4 & 7) << 16 | position << 9 | (byte & 15);
}

static uint32_t encode_field(ArmField field, uint32_t operand, unsigned lane_size) {
  switch (field) {
  case FIELD_R0:
  case FIELD_ROTATED:
  case FIELD_SHIFTER:
  case FIELD_ADDRESS12:
  case FIELD_CORE_SET: return operand;
  case FIELD_R8:
  case FIELD_BYTE_COUNT: return operand << 8;
  case FIELD_R12:
  case FIELD_THREAD: return operand << 12;
  case FIELD_R16:
  case FIELD_BASE:
  case FIELD_BIT_COUNT:
  case FIELD_LEFT_COUNT: return operand << 16;
  case FIELD_SD: return encode_single(operand, 12, 22);
  case FIELD_SN: return encode_single(operand, 16, 7);
  case FIELD_SM: return encode_single(operand, 0, 5);
  case FIELD_DD:
  case FIELD_QD:
  case FIELD_LIST_1:
  case FIELD_LIST_2:
  case FIELD_LIST_3:
  case FIELD_LIST_4:
  case FIELD_LIST_D: return encode_double(operand, 12, 22);
  case FIELD_DN:
  case FIELD_QN:
  case FIELD_LIST_N: return encode_double(operand, 16, 7);
  case FIELD_DM:
  case FIELD_QM: return encode_double(operand, 0, 5);
  case FIELD_LANE_N:
  case FIELD_LANE_M: return encode_lane(field, operand);
  case FIELD_ADDRESS8: return encode_address8(operand);
  case FIELD_FLOAT_ADDRESS: return (operand & 0x01ff0000) | (operand & 0xfff) >> 2;
  case FIELD_SIZE6: return operand << 6;
  case FIELD_WIDE18:
  case FIELD_SIZE18: return operand << 18;
  case FIELD_WIDE20:
  case FIELD_SIZE20: return operand << 20;
  case FIELD_WIDE_BIT:
  case FIELD_SIZE_BIT: return operand == 3 ? 1u << 7 : 1u << (19 + operand);
  case FIELD_NUMBER16: return operand >> 12 << 16 | (operand & 0xfff);
  case FIELD_BIT_WIDTH: return ((operand >> 8) - 1) << 16 | (operand & 31) << 7;
  case FIELD_BIT_END: return ((operand >> 8) + (operand & 31) - 1) << 16 | (operand & 31) << 7;
  case FIELD_RIGHT_COUNT: return ((8u << lane_size) - operand) << 16;
  case FIELD_VECTOR_BYTE: return encode_vector_byte(operand);
  case FIELD_FLOAT_BYTE: return operand >> 4 << 16 | (operand & 15);
  case FIELD_DOUBLE_SET: return encode_double(lowest_bit(operand), 12, 22) | 2 * count_bits(operand);
  case FIELD_DISTANCE: return (operand - 8) >> 2 & 0xffffff;
  case FIELD__:
  case FIELD_NEXT:
  case FIELD_SIZE_TEXT:
  case FIELD_FLOAT_ZERO: break;
  }
  return 0;
}

uint32_t arm_encode(ArmOp op, ArmCondition condition, const uint32_t operands[4]) {
  const ArmInstruction *row = &arm_instructions[op];
  uint32_t word = row->bits | (uint32_t)condition << 28;
  for (unsigned i = 0; i < 4 && row->fields[i]; i++) word |= encode_field(row->fields[i], operands[i], operands[0]);
  return word;
}

void arm_put(Emitter *emitter, ArmOp op, ArmCondition condition, const uint32_t operands[4]) {
  if (UNLIKELY(emitter->predicate)) condition = emitter->predicate->condition ^ emitter->is_predicate_negated;
  buffer_put32(emitter->bytes, arm_encode(op, condition, operands));
  if (UNLIKELY(emitter->listing)) arm_print(emitter->listing, op, condition, operands);
}
