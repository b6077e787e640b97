/* The unwind tables of ARM's exception handling ABI. Each function has two words in .ARM.exidx: its address, and
 * either up to three opcodes or the address of a longer entry in .ARM.extab. */
#include "object/builder.h"
#include "object/unwind/formats.h"

enum {
  CANNOT_UNWIND = 1,
  SHORT_FORM = 0x80, /* Three opcodes, for __aeabi_unwind_cpp_pr0. */
  LONG_FORM = 0x81,  /* A count of further words and two opcodes, for __aeabi_unwind_cpp_pr1. */
  FINISH = 0xb0,
};

/* The words of the entry, with room for the personality's address if the function has a table. */
static Buffer describe(const MachineCode *code, const ObjectTarget *target, bool has_table, Arena *scratch) {
  Buffer opcodes = {.arena = scratch}, stream = {.arena = scratch}, words = {.arena = scratch};
  target->describe_frame(&opcodes, code->function);
  bool is_short = !has_table && opcodes.size <= 3;
  if (!has_table) buffer_put8(&stream, is_short ? SHORT_FORM : LONG_FORM);
  if (!is_short) buffer_put8(&stream, (uint8_t)((stream.size + opcodes.size) / 4));
  buffer_put(&stream, opcodes.bytes, opcodes.size);
  while (stream.size % 4) buffer_put8(&stream, FINISH);

  if (has_table) buffer_put32(&words, 0);
  for (size_t i = 0; i < stream.size; i++) buffer_put8(&words, stream.bytes[i ^ 3]); /* Highest byte first. */
  if (!has_table && !is_short) buffer_put32(&words, 0);                              /* No descriptors follow. */
  return words;
}

static SectionId index_section(Object *object, const PlacedFunction *function) {
  String code = object_section_at(object, function->section)->key.name;
  Buffer *name = &object->composed;
  name->size = 0;
  buffer_print(name, ".ARM.exidx");
  if (!string_equal(code, STRING(".text"))) buffer_put_string(name, code);
  return object_section(object, (SectionKey){buffer_string(name), .type = SECTION_UNWIND_INDEX, .flags = SECTION_LOADED,
                                             .group = function->group, .link = function->section});
}

static void add(Object *object, PlacedFunction *function, Buffer words, const ExceptionTable *table) {
  unsigned relative = object->target->relative31;
  SectionId index = index_section(object, function);
  uint8_t *entry = arena_allocate_zeroed(object->arena, 8);
  uint64_t offset = object_append(object, index, entry, 8, 4);
  object_relocate(object, index, offset, relative, function->start, 0);
  if (!words.size) {
    store32(entry + 4, CANNOT_UNWIND);
    return;
  }

  bool is_short = words.size == 4;
  if (!table->personality) { /* This relocation only makes a static link include the routine. */
    String routine = is_short ? STRING("__aeabi_unwind_cpp_pr0") : STRING("__aeabi_unwind_cpp_pr1");
    object_relocate(object, index, offset, 0, object_named_symbol(object, routine), 0);
  }
  if (is_short) {
    memcpy(entry + 4, words.bytes, 4);
    return;
  }
  SectionId tables = place_beside(object, function, ROLE_UNWIND_ENTRIES);
  uint64_t start = object_append(object, tables, words.bytes, words.size, 4);
  object_relocate(object, index, offset + 4, relative, object_label(object, tables, start), 0);
  if (!table->personality) return;
  object_relocate(object, tables, start, relative, object_global_symbol(object, table->personality), 0);
  exception_table_append(object, tables, table);
}

const UnwindFormat ehabi_format = {.describe = describe, .add = add, .names_types_directly = true};
