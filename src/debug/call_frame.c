#include "debug/call_frame.h"

enum {
  CFA_ADVANCE = 0x40,
  CFA_OFFSET = 0x80,
  CFA_RESTORE = 0xc0,
  CFA_OPERAND_LIMIT = 0x40, /* Those three have their first operand in their low bits. */
  CFA_ADVANCE1 = 0x02,
  CFA_ADVANCE2 = 0x03,
  CFA_ADVANCE4 = 0x04,
  CFA_RESTORE_EXTENDED = 0x06,
  CFA_DEFINE = 0x0c,
  CFA_DEFINE_REGISTER = 0x0d,
  CFA_DEFINE_OFFSET = 0x0e,
  CFA_OFFSET_SIGNED = 0x11,
  CFA_DEFINE_SIGNED = 0x12,
  CFA_NEGATE_SIGNING = 0x2d,
};

enum { DATA_FACTOR = -4 };

static void put_advance(Buffer *out, uint32_t distance) {
  if (distance < CFA_OPERAND_LIMIT) {
    if (distance) buffer_put8(out, (uint8_t)(CFA_ADVANCE | distance));
    return;
  }
  size_t size = distance <= UINT8_MAX ? 1 : distance <= UINT16_MAX ? 2 : 4;
  buffer_put8(out, size == 1 ? CFA_ADVANCE1 : size == 2 ? CFA_ADVANCE2 : CFA_ADVANCE4);
  buffer_put(out, &distance, size);
}

static void put_top(Buffer *out, const UnwindRule *rule, const UnwindRule *previous) {
  if (rule->value < 0) {
    buffer_put8(out, CFA_DEFINE_SIGNED);
    buffer_put_uleb(out, rule->reg);
    buffer_put_sleb(out, rule->value / DATA_FACTOR);
    return;
  }
  bool same_register = previous && rule->reg == previous->reg;
  bool same_offset = previous && !same_register && rule->value == previous->value;
  buffer_put8(out, same_register ? CFA_DEFINE_OFFSET : same_offset ? CFA_DEFINE_REGISTER : CFA_DEFINE);
  if (!same_register) buffer_put_uleb(out, rule->reg);
  if (!same_offset) buffer_put_uleb(out, (uint64_t)rule->value);
}

static void put_saved(Buffer *out, uint16_t reg, int64_t offset) {
  if (reg < CFA_OPERAND_LIMIT && offset <= 0) {
    buffer_put8(out, (uint8_t)(CFA_OFFSET | reg));
    buffer_put_uleb(out, (uint64_t)(offset / DATA_FACTOR));
  } else {
    buffer_put8(out, CFA_OFFSET_SIGNED);
    buffer_put_uleb(out, reg);
    buffer_put_sleb(out, offset / DATA_FACTOR);
  }
}

static void put_restored(Buffer *out, uint16_t reg) {
  if (reg < CFA_OPERAND_LIMIT) {
    buffer_put8(out, (uint8_t)(CFA_RESTORE | reg));
  } else {
    buffer_put8(out, CFA_RESTORE_EXTENDED);
    buffer_put_uleb(out, reg);
  }
}

static UnwindRule top_on_entry(const ObjectTarget *target) {
  return (UnwindRule){.kind = UNWIND_TOP, .reg = target->dwarf_stack_pointer, .value = target->return_address_bytes};
}

void call_frame_put_factors(Buffer *out, const ObjectTarget *target) {
  buffer_put_uleb(out, 1); /* code factor */
  buffer_put_sleb(out, DATA_FACTOR);
  buffer_put8(out, (uint8_t)target->dwarf_return_address);
}

void call_frame_put_initial_rules(Buffer *out, const ObjectTarget *target) {
  UnwindRule top = top_on_entry(target);
  put_top(out, &top, NULL);
  if (target->return_address_bytes) put_saved(out, target->dwarf_return_address, -target->return_address_bytes);
}

void call_frame_put_rules(Buffer *out, const ObjectTarget *target, const UnwindRule *rules, uint32_t count) {
  const UnwindRule on_entry = top_on_entry(target), *top = &on_entry;
  uint32_t offset = 0;
  for (uint32_t i = 0; i < count; i++) {
    const UnwindRule *rule = &rules[i];
    put_advance(out, rule->offset - offset);
    offset = rule->offset;
    switch (rule->kind) {
    case UNWIND_TOP:
      put_top(out, rule, top);
      top = rule;
      break;
    case UNWIND_SAVED: put_saved(out, rule->reg, rule->value); break;
    case UNWIND_RESTORED: put_restored(out, rule->reg); break;
    case UNWIND_SIGNING: buffer_put8(out, CFA_NEGATE_SIGNING); break;
    case UNWIND_VERBATIM:
      buffer_put(out, &rule->value, rule->reg);
      top = NULL;
      break;
    }
  }
}
