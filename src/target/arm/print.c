/* The printer: an instruction's row and operands give its line, in the unified syntax that GNU as reads. */
#include "target/arm/instructions.h"

static const char *const shift_names[] = {"lsl", "lsr", "asr", "ror"};

static const char *core_name(uint32_t operand) { return arm_registers[operand & 15].name; }

static void print_shifter(Buffer *out, uint32_t operand) {
  if (operand & ARM_IS_IMMEDIATE) {
    buffer_printf(out, "#%u", arm_immediate_value(operand));
    return;
  }
  const char *shift = shift_names[operand >> 5 & 3];
  buffer_print(out, core_name(operand));
  if (operand & ARM_SHIFTS_BY_REGISTER)
    buffer_printf(out, ", %s %s", shift, core_name(operand >> 8));
  else if (operand >> 7)
    buffer_printf(out, ", %s #%u", shift, operand >> 7);
}

static void print_address(Buffer *out, uint32_t address) {
  const char *sign = address & ARM_GOES_UP ? "" : "-";
  bool adds_first = address & ARM_ADDS_FIRST;
  buffer_printf(out, "[%s%s", core_name(address >> 16), adds_first ? "" : "]");
  if (address & ARM_HAS_INDEX) {
    buffer_printf(out, ", %s", sign);
    print_shifter(out, address & 0xfff);
  } else if (address & 0xfff) {
    buffer_printf(out, ", #%s%u", sign, address & 0xfff);
  }
  if (adds_first) buffer_print(out, address & ARM_WRITES_BACK ? "]!" : "]");
}

static void print_set(Buffer *out, RegisterSet set) {
  const char *separator = "{";
  FOR_EACH_BIT (reg, set) {
    buffer_printf(out, "%s%s", separator, arm_registers[reg].name);
    separator = ", ";
  }
  buffer_print(out, "}");
}

/* Every such float is a whole number of 128ths, so seven decimals are exact. */
static void print_float_byte(Buffer *out, uint32_t byte) {
  uint32_t scaled = (16 + (byte & 15)) << ((byte >> 4 & 7) ^ 4);
  buffer_printf(out, "#%s%u.%07u", byte & 0x80 ? "-" : "", scaled / 128, scaled % 128 * 78125);
}

static void print_field(Buffer *out, ArmField field, uint32_t operand) {
  switch (field) {
  case FIELD_R0:
  case FIELD_R8:
  case FIELD_R12:
  case FIELD_R16:
  case FIELD_NEXT: buffer_print(out, core_name(operand)); break;
  case FIELD_SD:
  case FIELD_SN:
  case FIELD_SM: buffer_printf(out, "s%u", arm_single_number(operand)); break;
  case FIELD_DD:
  case FIELD_DN:
  case FIELD_DM: buffer_printf(out, "d%u", arm_double_number(operand)); break;
  case FIELD_QD:
  case FIELD_QN:
  case FIELD_QM: buffer_print(out, arm_registers[operand].name); break;
  case FIELD_LIST_D:
  case FIELD_LIST_N:
    buffer_printf(out, "{d%u, d%u}", arm_double_number(operand), arm_double_number(operand) + 1);
    break;
  case FIELD_LIST_1:
  case FIELD_LIST_2:
  case FIELD_LIST_3:
  case FIELD_LIST_4:
    for (unsigned i = 0; i <= field - FIELD_LIST_1; i++)
      buffer_printf(out, "%sd%u", i ? ", " : "{", arm_double_number(operand) + 2 * i);
    buffer_print(out, "}");
    break;
  case FIELD_BASE: buffer_printf(out, "[%s]", core_name(operand)); break;
  case FIELD_ROTATED:
    buffer_print(out, core_name(operand));
    if (operand >> 10) buffer_printf(out, ", ror #%u", 8 * (operand >> 10));
    break;
  case FIELD_LANE_N:
  case FIELD_LANE_M:
    buffer_printf(out, "d%u[%u]", arm_double_number(operand) + (operand >> 11 & 1),
                  (operand >> 8 & 7) / (operand >> 12));
    break;
  case FIELD_SHIFTER: print_shifter(out, operand); break;
  case FIELD_ADDRESS12:
  case FIELD_ADDRESS8:
  case FIELD_FLOAT_ADDRESS: print_address(out, operand); break;
  case FIELD_WIDE18:
  case FIELD_WIDE20:
  case FIELD_WIDE_BIT: buffer_printf(out, "%u", 16u << operand); break;
  case FIELD_SIZE6:
  case FIELD_SIZE18:
  case FIELD_SIZE20:
  case FIELD_SIZE_BIT:
  case FIELD_SIZE_TEXT: buffer_printf(out, "%u", 8u << operand); break;
  case FIELD_NUMBER16:
  case FIELD_BIT_COUNT:
  case FIELD_LEFT_COUNT:
  case FIELD_RIGHT_COUNT:
  case FIELD_BYTE_COUNT:
  case FIELD_VECTOR_BYTE: buffer_printf(out, "#%u", operand); break;
  case FIELD_BIT_WIDTH:
  case FIELD_BIT_END: buffer_printf(out, "#%u, #%u", operand & 31, operand >> 8); break;
  case FIELD_FLOAT_BYTE: print_float_byte(out, operand); break;
  case FIELD_FLOAT_ZERO: buffer_print(out, "#0"); break;
  case FIELD_CORE_SET:
  case FIELD_DOUBLE_SET: print_set(out, operand); break;
  case FIELD_DISTANCE: buffer_printf(out, ".%+d", (int32_t)operand); break;
  case FIELD_THREAD: buffer_printf(out, "p15, 0, %s, c13, c0, 3", core_name(operand)); break;
  case FIELD__: break;
  }
}

void arm_print_mnemonic(Buffer *out, ArmOp op, ArmCondition condition) {
  const char *mnemonic = arm_instructions[op].mnemonic;
  int stem = (int)strcspn(mnemonic, ". ");
  buffer_printf(out, "\t%.*s%s%s", stem, mnemonic, arm_condition_name(condition), mnemonic + stem);
}

void arm_print(Buffer *out, ArmOp op, ArmCondition condition, const uint32_t operands[4]) {
  const uint8_t *fields = arm_instructions[op].fields;
  const char *separator = "\t";
  if (fields[1] == FIELD_FLOAT_ADDRESS && operands[1] & ARM_WRITES_BACK) { /* It has a name of its own. */
    buffer_printf(out, "\t%s%s\t%s!, {", arm_op_has(op, ARM_STORES) ? "vstmia" : "vldmia",
                  arm_condition_name(condition), core_name(operands[1] >> 16));
    print_field(out, fields[0], operands[0]);
    buffer_print(out, "}\n");
    return;
  }
  arm_print_mnemonic(out, op, condition);
  for (unsigned i = 0; i < 4 && fields[i]; i++) {
    if (fields[i] < FIELD_SIZE6 || fields[i] > FIELD_SIZE_TEXT) {
      buffer_print(out, separator);
      separator = ", ";
    }
    print_field(out, fields[i], operands[i]);
  }
  buffer_print(out, "\n");
}
