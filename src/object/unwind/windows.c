/* The unwind tables of Windows on x86-64. .pdata has the bounds of each function, and .xdata the steps of its prologue,
 * last first, and then its personality routine and what that reads. A leaf with no prologue needs neither. */
#include "object/builder.h"
#include "object/unwind/formats.h"
#include "object/unwind/funclets.h"

enum { VERSION = 1, CATCHES = 1 << 3, CLEANS_UP = 2 << 3 };
enum { PUSH, ALLOCATE_LARGE, ALLOCATE_SMALL, SET_FRAME_POINTER, SAVE_VECTOR = 8, SAVE_VECTOR_FAR };
enum { GENERAL_REGISTERS = 16, DWARF_XMM0 = 17 };

/* The steps are gathered in words of 16 bits, in the reverse of their order in the table. */
typedef struct Prologue {
  Arena *arena;
  VEC(uint16_t) words;
  uint32_t end; /* Of the last instruction described. */
  int64_t depth;
  uint8_t frame_register;
} Prologue;

static uint8_t register_number(unsigned dwarf) {
  static const uint8_t first[] = {0, 2, 1, 3, 6, 7, 5, 4};
  return dwarf < COUNT_OF(first) ? first[dwarf] : (uint8_t)dwarf;
}

static void add_step(Prologue *prologue, unsigned operation, unsigned detail, uint32_t operand,
                     unsigned operand_words) {
  while (operand_words--) VEC_PUSH(prologue->arena, &prologue->words, (uint16_t)(operand >> 16 * operand_words));
  VEC_PUSH(prologue->arena, &prologue->words, (uint16_t)(prologue->end | operation << 8 | detail << 12));
}

static void add_allocation(Prologue *prologue, uint32_t bytes) {
  if (bytes <= 128)
    add_step(prologue, ALLOCATE_SMALL, bytes / 8 - 1, 0, 0);
  else if (bytes / 8 <= UINT16_MAX)
    add_step(prologue, ALLOCATE_LARGE, 0, bytes / 8, 1);
  else
    add_step(prologue, ALLOCATE_LARGE, 1, bytes, 2);
}

/* A general register is only ever saved by a push, whose two rules come together. */
static void add_rule(Prologue *prologue, const UnwindRule *rule, const UnwindRule *next, const ObjectTarget *target) {
  if (rule->kind == UNWIND_SAVED && rule->reg >= DWARF_XMM0) {
    uint32_t offset = (uint32_t)(prologue->depth + rule->value);
    bool is_near = offset / 16 <= UINT16_MAX;
    add_step(prologue, is_near ? SAVE_VECTOR : SAVE_VECTOR_FAR, rule->reg - DWARF_XMM0, is_near ? offset / 16 : offset,
             2 - is_near);
  } else if (rule->kind == UNWIND_TOP && rule->reg != target->dwarf_stack_pointer) {
    prologue->frame_register = register_number(rule->reg);
    add_step(prologue, SET_FRAME_POINTER, 0, 0, 0);
  } else if (rule->kind == UNWIND_TOP && rule->value != prologue->depth) {
    if (next && next->kind == UNWIND_SAVED && next->reg < GENERAL_REGISTERS)
      add_step(prologue, PUSH, register_number(next->reg), 0, 0);
    else
      add_allocation(prologue, (uint32_t)(rule->value - prologue->depth));
    prologue->depth = rule->value;
  }
}

static Buffer describe(const MachineCode *code, const ObjectTarget *target, bool has_table, Arena *scratch) {
  Prologue prologue = {scratch, .depth = target->return_address_bytes};
  const UnwindRule *rule = code->unwind_rules.items;
  for (uint32_t left = code->unwind_rules.count; left && rule->offset <= code->prologue_end; left--, rule++) {
    prologue.end = rule->offset;
    add_rule(&prologue, rule, left > 1 ? rule + 1 : NULL, target);
  }
  Buffer out = {.arena = scratch};
  if (!prologue.words.count && !has_table) return out;
  if (prologue.end > UINT8_MAX)
    trap_reject(scratch->trap, NO_POSITION,
                "on Windows, a prologue and the no-ops before it may have at most 255 bytes");
  const uint8_t header[] = {VERSION | (has_table ? CATCHES | CLEANS_UP : 0), (uint8_t)prologue.end,
                            (uint8_t)prologue.words.count, prologue.frame_register};
  buffer_put(&out, header, sizeof header);
  while (prologue.words.count) buffer_put16(&out, VEC_POP(&prologue.words));
  buffer_align(&out, 4);
  return out;
}

/* Shadow stacks ask for C's personality by the name that it has elsewhere. */
static SymbolId personality_symbol(Object *object, const IrGlobal *personality) {
  if (!personality->is_defined && string_equal(personality->name, STRING("__gcc_personality_v0")))
    return object_named_symbol(object, STRING("__gcc_personality_seh0"));
  return object_global_symbol(object, personality);
}

static void add(Object *object, PlacedFunction *function, Buffer description, const ExceptionTable *table) {
  if (!description.size && !table->handlers) return;
  SectionId section = place_beside(object, function, ROLE_UNWIND_ENTRIES);
  if (description.size) {
    SymbolId entry =
        object_label(object, section, object_append(object, section, description.bytes, description.size, 4));
    SectionId index = place_beside(object, function, ROLE_CALL_FRAMES);
    data_append_image_address(object, index, function->start, 0);
    data_append_image_address(object, index, function->start, (int64_t)function->size);
    data_append_image_address(object, index, entry, 0);
  }
  if (table->personality) data_append_image_address(object, section, personality_symbol(object, table->personality), 0);
  if (table->handlers)
    funclet_tables_add(object, section, function, table);
  else if (table->personality)
    exception_table_append(object, section, table);
}

const UnwindFormat windows_unwind_format = {
    .describe = describe, .add = add, .has_funclets = true, .is_required = true};
