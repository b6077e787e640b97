/* Instructions to text, for GNU as. */
#include "target/a64/instructions.h"

static const char *const shifts[] = {"lsl", "lsr", "asr", "ror"};
static const char *const extensions[] = {"uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw"};
static const char size_letters[] = "bhsdq";

static void print_integer_register(Buffer *out, Register reg, bool is_wide) {
  if (reg == A64_SP)
    buffer_print(out, is_wide ? "sp" : "wsp");
  else if (reg == A64_ZERO)
    buffer_print(out, is_wide ? "xzr" : "wzr");
  else
    buffer_printf(out, "%c%u", is_wide ? 'x' : 'w', reg);
}

static void print_scalar(Buffer *out, Register reg, MachineType type) {
  if (reg < A64_V0 || reg == A64_ZERO)
    print_integer_register(out, reg, type_size(type) == 8);
  else
    buffer_printf(out, "%c%u", size_letters[a64_log_size(type)], reg - A64_V0);
}

static void print_vector(Buffer *out, Register reg, unsigned bytes, unsigned lane_log) {
  buffer_printf(out, "v%u.%u%c", reg - A64_V0, bytes >> lane_log, size_letters[lane_log]);
}

static void print_symbol(Emitter *emitter, const A64Inst *inst) {
  static const struct Spelling {
    uint16_t relocation;
    const char *gnu_prefix, *apple_suffix;
  } spellings[] = {
#define X(name, ...) {__VA_ARGS__},
      A64_RELOCATIONS(X)
#undef X
  };
  const struct Spelling *spelling = spellings;
  while (spelling->relocation != inst->relocation) spelling++;
  bool is_apple = a64_is_apple(emitter->function->dag);
  if (!is_apple) buffer_print(emitter->listing, spelling->gnu_prefix);
  emit_print_symbol(emitter, inst->symbol, inst->index, inst->immediate);
  if (is_apple) buffer_print(emitter->listing, spelling->apple_suffix);
  if (inst->immediate && inst->symbol != MIR_BLOCK_ADDRESS)
    buffer_printf(emitter->listing, "%+lld", (long long)inst->immediate);
}

static void print_address(Emitter *emitter, const A64Inst *inst, const Register *reg) {
  Buffer *out = emitter->listing;
  buffer_put8(out, '[');
  print_integer_register(out, reg[0], true);
  if (inst->symbol) {
    buffer_print(out, ", ");
    print_symbol(emitter, inst);
  } else if (inst->mode == A64_AFTER) {
    buffer_printf(out, "], #%lld", (long long)inst->immediate);
    return;
  } else if (inst->mode == A64_OFFSET || inst->mode == A64_BEFORE) {
    if (inst->immediate || inst->mode == A64_BEFORE) buffer_printf(out, ", #%lld", (long long)inst->immediate);
  } else {
    buffer_print(out, ", ");
    print_integer_register(out, reg[1], inst->mode == A64_INDEX);
    if (inst->mode != A64_INDEX || inst->amount)
      buffer_printf(out, ", %s", inst->mode == A64_INDEX ? "lsl" : extensions[inst->mode]);
    if (inst->amount) buffer_printf(out, " #%u", inst->amount);
  }
  buffer_print(out, inst->mode == A64_BEFORE ? "]!" : "]");
}

static void print_view(Emitter *emitter, A64View view, const A64Inst *inst, const Register *reg, bool is_access) {
  Buffer *out = emitter->listing;
  unsigned lane_log = inst->type ? a64_log_size(type_lane(inst->type)) : 0;
  switch (view) {
  case VIEW_TYPED:
    if (type_is_vector(inst->type) && !is_access)
      print_vector(out, *reg, 16, lane_log);
    else
      print_scalar(out, *reg, inst->type);
    break;
  case VIEW_OTHER: print_scalar(out, *reg, inst->other); break;
  case VIEW_SCALAR: print_scalar(out, *reg, type_lane(inst->type)); break;
  case VIEW_W:
  case VIEW_X: print_integer_register(out, *reg, view == VIEW_X); break;
  case VIEW_Q: print_scalar(out, *reg, TYPE_F128); break;
  case VIEW_LIST:
    for (unsigned i = 0; i < inst->amount; i++) {
      buffer_print(out, i ? ", " : "{");
      print_vector(out, *reg + i, inst->mode == A64_LOW_HALVES ? 8 : 16, lane_log);
    }
    buffer_put8(out, '}');
    break;
  case VIEW_MOVED_LANE:
    buffer_printf(out, "{v%u.%c}[%d]", *reg - A64_V0, size_letters[lane_log], (int)inst->immediate);
    break;
  case VIEW_BYTES: print_vector(out, *reg, 16, 0); break;
  case VIEW_EIGHT_BYTES: print_vector(out, *reg, 8, 0); break;
  case VIEW_TABLE: buffer_printf(out, "{v%u.16b}", *reg - A64_V0); break;
  case VIEW_NARROW:
  case VIEW_NARROW_LOW: print_vector(out, *reg, view == VIEW_NARROW ? 16 : 8, lane_log - 1); break;
  case VIEW_LANE:
  case VIEW_SECOND_LANE:
  case VIEW_FACTOR_LANE:
    buffer_printf(out, "v%u.%c[%d]", *reg - A64_V0, size_letters[lane_log],
                  view == VIEW_SECOND_LANE ? inst->amount : (int)inst->immediate);
    break;
  case VIEW_EXTENDED:
    print_integer_register(out, *reg, inst->mode == A64_UXTX);
    buffer_printf(out, ", %s", extensions[inst->mode]);
    if (inst->amount) buffer_printf(out, " #%u", inst->amount);
    break;
  case VIEW_BASE: print_address(emitter, &(A64Inst){0}, reg); break;
  default: print_address(emitter, inst, reg); break;
  }
}

/* Exactly, and without the locale's decimal point. */
static void print_float(Buffer *out, const A64Inst *inst) {
  unsigned bits = (unsigned)a64_float_bits((uint64_t)inst->immediate, type_lane(inst->type));
  unsigned in_128ths = (16 + (bits & 15)) << ((bits >> 4 & 7) ^ 4);
  buffer_printf(out, "#%s%u.%07u", bits & 128 ? "-" : "", in_128ths / 128, in_128ths % 128 * 78125);
}

static void print_field(Emitter *emitter, A64Field field, const A64Inst *inst) {
  Buffer *out = emitter->listing;
  long long value = inst->immediate;
  if (inst->symbol && field != FIELD_SHIFT) {
    print_symbol(emitter, inst);
    return;
  }
  switch (field) {
  case FIELD_SHIFT: buffer_printf(out, "%s #%u", shifts[inst->mode], inst->amount); break;
  case FIELD_LOGICAL:
    buffer_printf(out, "#0x%llx", (unsigned long long)((uint64_t)value & low_bits(a64_width(inst->type))));
    break;
  case FIELD_BYTE_MASK:
    buffer_print(out, "#0x");
    for (unsigned byte = 8; byte--;) buffer_print(out, value >> byte & 1 ? "ff" : "00");
    break;
  case FIELD_SHIFTED_BYTE:
  case FIELD_HALFWORD:
    if (inst->symbol) {
      print_symbol(emitter, inst);
      break;
    }
    buffer_printf(out, "#%lld", value);
    if (inst->amount) buffer_printf(out, ", lsl #%u", inst->amount);
    break;
  case FIELD_EXTRACTED:
  case FIELD_INSERTED: buffer_printf(out, "#%u, #%lld", inst->amount, value); break;
  case FIELD_CONDITION: buffer_print(out, arm_condition_name(inst->condition)); break;
  case FIELD_LANES_FLOAT:
  case FIELD_FLOAT: print_float(out, inst); break;
  case FIELD_FLOAT_ZERO: buffer_print(out, "#0.0"); break;
  case FIELD_THREAD: buffer_print(out, "tpidr_el0"); break;
  case FIELD_NEAR:
  case FIELD_FAR:
  case FIELD_VERY_NEAR:
    if (inst->index)
      emit_print_label(emitter, inst->index - 1);
    else
      buffer_printf(out, ".%+lld", value);
    break;
  case FIELD_CAUSE: buffer_printf(out, "#0x%llx", value); break;
  case FIELD_ARITHMETIC:
  case FIELD_SMALL:
  case FIELD_BYTE:
  case FIELD_BYTE_INDEX:
  case FIELD_BARRIER:
  case FIELD_HINT:
  case FIELD_PREFETCH: buffer_printf(out, "#%lld", value); break;
  default: buffer_printf(out, "#%u", inst->amount); break;
  }
}

void a64_print(Emitter *emitter, const A64Inst *inst) {
  Buffer *out = emitter->listing;
  const A64Description *description = a64_describe(inst->opcode);
  if (inst->relocation == A64_RELOCATE_DESCRIPTOR_CALL) {
    buffer_print(out, "\t.tlsdesccall ");
    print_symbol(emitter, inst);
    buffer_put8(out, '\n');
  }
  buffer_printf(out, "\t%s", description->mnemonic);
  if (inst->opcode == A64_B_IF) buffer_print(out, arm_condition_name(inst->condition));
  if (description->sizing == SIZING_ACCESS && type_size(inst->type) < 4 &&
      (inst->registers[0] < A64_V0 || inst->registers[0] == A64_ZERO))
    buffer_put8(out, (uint8_t)size_letters[a64_log_size(inst->type)]);
  if (inst->opcode == A64_LDRS_X && inst->type == TYPE_I32) buffer_put8(out, 'w');

  const Register *reg = inst->registers;
  bool is_access = a64_effect(inst->opcode) == EFFECT_SINGLE || a64_effect(inst->opcode) == EFFECT_MEMORY;
  for (unsigned i = 0; i < A64_FIELD_LIMIT && description->fields[i]; i++) {
    unsigned field = description->fields[i], view = field >> 5;
    if (field == FIELD_SHIFT && !inst->amount) continue;
    buffer_print(out, i ? ", " : "\t");
    if (view < VIEW_LIMIT)
      print_view(emitter, view, inst, reg++, is_access);
    else
      print_field(emitter, field, inst);
  }
  buffer_put8(out, '\n');
}
