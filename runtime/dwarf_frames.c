/* Reads the shapes of frames from .eh_frame (DWARF 4, section 6.4, as the LSB amends it). */
#include "system.h"

#ifndef _WIN32

enum {
  CFA_NOP = 0x00,
  CFA_ADVANCE_LOC1 = 0x02,
  CFA_ADVANCE_LOC2 = 0x03,
  CFA_ADVANCE_LOC4 = 0x04,
  CFA_OFFSET_EXTENDED = 0x05,
  CFA_RESTORE_EXTENDED = 0x06,
  CFA_UNDEFINED = 0x07,
  CFA_SAME_VALUE = 0x08,
  CFA_REMEMBER_STATE = 0x0a,
  CFA_RESTORE_STATE = 0x0b,
  CFA_DEF_CFA = 0x0c,
  CFA_DEF_CFA_REGISTER = 0x0d,
  CFA_DEF_CFA_OFFSET = 0x0e,
  CFA_DEF_CFA_EXPRESSION = 0x0f,
  CFA_EXPRESSION = 0x10,
  CFA_OFFSET_EXTENDED_SF = 0x11,
  CFA_DEF_CFA_SF = 0x12,
  CFA_DEF_CFA_OFFSET_SF = 0x13,
  CFA_AARCH64_NEGATE_RA_STATE = 0x2d,
  CFA_GNU_ARGS_SIZE = 0x2e,
  /* These have an operand in their low six bits. */
  CFA_ADVANCE_LOC = 0x40,
  CFA_OFFSET = 0x80,
  CFA_RESTORE = 0xc0,
};

enum { OP_DEREF = 0x06, OP_BREG0 = 0x70 };

static uint32_t take_fixed(const uint8_t **next, size_t size) {
  uint32_t value = 0;
  memcpy(&value, *next, size);
  *next += size;
  return value;
}

static int32_t take_factored(RuleReader *reader, bool is_signed) {
  return (int32_t)belay_take_leb(&reader->next, is_signed) * reader->data_unit;
}

/* Takes an expression that is a register plus an offset, or with `is_loaded` the word stored there. */
static bool take_expression(const uint8_t **next, bool is_loaded, unsigned *reg, int32_t *offset) {
  size_t length = take_uleb(next);
  const uint8_t *end = *next + length;
  if (length < 2 || (*reg = *(*next)++ - (unsigned)OP_BREG0) >= 32) return false;
  *offset = (int32_t)belay_take_leb(next, true);
  return (!is_loaded || *(*next)++ == OP_DEREF) && *next == end;
}

static void set_saved(FrameRules *rules, unsigned index, int32_t offset) {
  rules->saved_at[index] = offset;
  rules->from_register &= ~((uint64_t)1 << index);
}

static bool run_instruction(RuleReader *reader) {
  FrameRules *rules = &reader->rules;
  const uint8_t **next = &reader->next;
  unsigned byte = *(*next)++, code = byte < CFA_ADVANCE_LOC ? byte : byte & CFA_RESTORE, operand = byte & ~CFA_RESTORE;
  if ((code >= CFA_OFFSET_EXTENDED && code <= CFA_SAME_VALUE) || code == CFA_EXPRESSION ||
      code == CFA_OFFSET_EXTENDED_SF)
    operand = register_index(take_uleb(next));
  switch (code) {
  case CFA_NOP: break;
  case CFA_AARCH64_NEGATE_RA_STATE: rules->is_signed ^= true; break;
  case CFA_GNU_ARGS_SIZE: take_uleb(next); break;
  case CFA_ADVANCE_LOC: reader->address += operand * reader->code_unit; break;
  case CFA_ADVANCE_LOC1:
  case CFA_ADVANCE_LOC2:
  case CFA_ADVANCE_LOC4:
    reader->address += take_fixed(next, 1U << (code - CFA_ADVANCE_LOC1)) * reader->code_unit;
    break;
  case CFA_OFFSET:
  case CFA_OFFSET_EXTENDED:
  case CFA_OFFSET_EXTENDED_SF: set_saved(rules, operand, take_factored(reader, code == CFA_OFFSET_EXTENDED_SF)); break;
  case CFA_RESTORE:
  case CFA_RESTORE_EXTENDED: set_saved(rules, operand, reader->initial.saved_at[operand]); break;
  case CFA_UNDEFINED:
  case CFA_SAME_VALUE: set_saved(rules, operand, 0); break;
  case CFA_EXPRESSION: {
    unsigned base = rules->base_register;
    if (!take_expression(next, false, &rules->base_register, &rules->saved_at[operand])) return false;
    if (rules->from_register && base != rules->base_register) return false;
    rules->from_register |= (uint64_t)1 << operand;
    break;
  }
  case CFA_DEF_CFA:
  case CFA_DEF_CFA_SF:
  case CFA_DEF_CFA_REGISTER:
    rules->is_top_indirect = false;
    rules->top_register = (unsigned)take_uleb(next);
    if (code == CFA_DEF_CFA) rules->top = (int32_t)take_uleb(next);
    if (code == CFA_DEF_CFA_SF) rules->top = take_factored(reader, true);
    break;
  case CFA_DEF_CFA_OFFSET: rules->top = (int32_t)take_uleb(next); break;
  case CFA_DEF_CFA_OFFSET_SF: rules->top = take_factored(reader, true); break;
  case CFA_DEF_CFA_EXPRESSION:
    rules->is_top_indirect = true;
    return take_expression(next, true, &rules->top_register, &rules->top);
  case CFA_REMEMBER_STATE:
    if (reader->remembered_count == REMEMBERED_RULES_LIMIT) return false;
    reader->remembered[reader->remembered_count++] = *rules;
    break;
  case CFA_RESTORE_STATE:
    if (!reader->remembered_count) return false;
    *rules = reader->remembered[--reader->remembered_count];
    break;
  default: return false;
  }
  return true;
}

static bool run_until(RuleReader *reader, uintptr_t return_address) {
  while (reader->next < reader->end && reader->address < return_address)
    if (!run_instruction(reader)) return false;
  return true;
}

#ifdef __arm__
/* ---- ARM's own tables are true only at calls. The address map has DWARF's instructions. ---- */

bool belay_read_exact_rules(RuleReader *reader, uintptr_t address) {
  Span span;
  const AddressSource *source = belay_find_source(address, &span);
  if (!source || !source->rules) return false;
  const AddressRules *rules = (const AddressRules *)(address_heap((const AddressHeader *)span.table) + source->rules);
  *reader = (RuleReader){.rules = {.top_register = STACK_POINTER, .return_register = RETURN_REGISTER},
                         .next = (const uint8_t *)(rules + 1),
                         .end = (const uint8_t *)(rules + 1) + rules->size,
                         .address = span.code + rules->start,
                         .code_unit = 1,
                         .data_unit = -4};
  return run_until(reader, address);
}

#else
/* ---- Finding a function's entry ---- */

/* libgcc's and libunwind's look-up, which no header declares. */
typedef struct EncodingBases {
  void *text, *data, *function;
} EncodingBases;
const void *_Unwind_Find_FDE(void *address, EncodingBases *bases); /* NOLINT(bugprone-reserved-identifier) */

/* .eh_frame_hdr, with the encodings that all linkers choose. Its distances count from its start. */
typedef struct Index {
  uint32_t version_and_encodings, frames, count;
  struct {
    int32_t function, entry;
  } rows[];
} Index;

/* The entry of the last function that starts at or before an address, which may have ended since. */
static const uint8_t *search_index(const Index *index, uintptr_t address, EncodingBases *bases) {
  enum { USUAL_ENCODINGS = 0x3b031b01 };
  if (!index || index->version_and_encodings != USUAL_ENCODINGS || !index->count) return NULL;
  size_t first = 0;
  for (size_t count = index->count; count > 1; count -= count / 2)
    first += (uintptr_t)index + index->rows[first + count / 2].function <= address ? count / 2 : 0;
  bases->function = (char *)index + index->rows[first].function;
  return (uintptr_t)bases->function <= address ? (const uint8_t *)index + index->rows[first].entry : NULL;
}

/* Of a pointer in one of the fixed-size encodings, which are all that compilers use here. */
static size_t encoded_size(uint8_t encoding) {
  return encoding & 7 ? (size_t)1 << ((encoding & 7) - 1) : sizeof(void *);
}

/* Starts on an entry, and returns the word after its length. */
static uint32_t open_entry(RuleReader *reader, const uint8_t *entry) {
  reader->next = entry;
  uint32_t length = take_fixed(&reader->next, sizeof length);
  reader->end = reader->next + length;
  return take_fixed(&reader->next, sizeof(uint32_t));
}

static bool open_description(RuleReader *reader, const uint8_t *entry, uintptr_t function, uintptr_t return_address) {
  reader->rules = reader->initial = (FrameRules){0};
  reader->remembered_count = 0;
  reader->address = 0;
  uint32_t back_to_common = open_entry(reader, entry);
  open_entry(reader, entry + sizeof(uint32_t) - back_to_common);

  const char *augmentation = (const char *)reader->next + 1;
  if (*augmentation != 'z' || strchr(augmentation, 'S')) return false; /* 'S' marks a signal's frame. */
  reader->next = (const uint8_t *)augmentation + strlen(augmentation) + 1;
  reader->code_unit = take_uleb(&reader->next);
  reader->data_unit = (int32_t)belay_take_leb(&reader->next, true);
  reader->rules.return_register = register_index(take_uleb(&reader->next));
  size_t data_size = take_uleb(&reader->next), address_size = sizeof(void *);
  const uint8_t *data = reader->next;
  for (const char *letter = augmentation + 1; *letter; letter++) {
    if (*letter == 'R') address_size = encoded_size(*data);
    if (*letter == 'P') data += encoded_size(*data);
    if (*letter == 'B') reader->rules.has_second_key = true;
    if (strchr("LPR", *letter)) data++;
  }
  reader->next += data_size;
  if (!run_until(reader, UINTPTR_MAX)) return false;
  reader->initial = reader->rules;

  open_entry(reader, entry);
  uint64_t size = 0;
  memcpy(&size, reader->next + address_size, address_size);
  if (return_address - function > size) return false;
  reader->next += 2 * address_size;
  data_size = take_uleb(&reader->next);
  reader->next += data_size;
  reader->address = function;
  return true;
}

static bool open_function(RuleReader *reader, uintptr_t return_address) {
#ifdef __APPLE__
  UnwindSections sections;
  if (belay_find_unwind_sections(reader->index, return_address - 1, &sections)) {
    CompactFinding found = belay_read_compact_frame(&sections, return_address - 1, &reader->rules);
    if (found.entry) return open_description(reader, found.entry, (uintptr_t)found.function, return_address);
    if (found.has_rules) reader->next = reader->end = sections.table; /* There is nothing more to read. */
    return found.has_rules;
  }
#endif
  EncodingBases bases;
  const uint8_t *entry = reader->index ? search_index((const Index *)reader->index->start, return_address - 1, &bases)
                                       : _Unwind_Find_FDE((void *)(return_address - 1), &bases);
  return entry && open_description(reader, entry, (uintptr_t)bases.function, return_address);
}

bool belay_read_frame_rules(RuleReader *reader, uintptr_t return_address) {
  return (reader->next || open_function(reader, return_address)) && run_until(reader, return_address);
}

bool belay_read_exact_rules(RuleReader *reader, uintptr_t address) { return belay_read_frame_rules(reader, address); }

#endif
#endif
