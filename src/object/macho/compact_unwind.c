/* Apple's compact unwind table. An entry has one word for the shape that its function's frame has at every call, or
 * says that .eh_frame describes it. */
#include "object/builder.h"
#include "object/macho/macho.h"
#include "object/macho/parts.h"
#include "object/unwind/formats.h"

enum { ENTRY_SIZE = 8, ENTRY_ENCODING = 12, ENTRY_PERSONALITY = 16, ENTRY_TABLE = 24, ENTRY_BYTES = 32 };
enum { HAS_EXCEPTION_TABLE = 1 << 30 };

/* A linked table has room for only three personalities, so those are left to the system's languages. */
static bool has_usual_personality(const MachineCode *code) {
  String name = code->function->dag->source->global->personality->global->name;
  return string_equal(name, STRING("__gxx_personality_v0")) || string_equal(name, STRING("__objc_personality_v0"));
}

/* The entry, and after it DWARF's if that is needed. Profilers, which an address map is for, stop at any instruction.
 */
static Buffer describe(const MachineCode *code, const ObjectTarget *target, bool has_table, Arena *scratch) {
  bool may_be_compact = !code->has_written_rules && !code->function->dag->options->writes_address_map &&
                        (!has_table || has_usual_personality(code));
  uint32_t encoding = may_be_compact ? target->macho->encode_frame(code->function) : 0;
  Buffer entry = {.arena = scratch};
  buffer_put_zeros(&entry, ENTRY_BYTES);
  store32(entry.bytes + ENTRY_SIZE, (uint32_t)code->bytes.size);
  store32(entry.bytes + ENTRY_ENCODING,
          encoding ? encoding | (has_table ? HAS_EXCEPTION_TABLE : 0) : target->macho->dwarf_encoding);
  if (encoding) return entry;
  Buffer frame = eh_frame_format.describe(code, target, has_table, scratch);
  buffer_put(&entry, frame.bytes, frame.size);
  return entry;
}

/* Returns the entry's offset. */
static uint64_t append_entry(Object *object, SectionId section, const uint8_t *entry, SymbolId function) {
  uint64_t offset = object_append(object, section, entry, ENTRY_BYTES, 8);
  object_relocate(object, section, offset, object->target->absolute64, function, 0);
  return offset;
}

static SectionId table_of(Object *object) {
  return object_section(object, (SectionKey){.name = STRING(MACHO_UNWIND_SECTION)});
}

void compact_unwind_add_dwarf(Object *object, SymbolId function, uint32_t size) {
  uint8_t *entry = arena_allocate_zeroed(object->arena, ENTRY_BYTES);
  store32(entry + ENTRY_SIZE, size);
  store32(entry + ENTRY_ENCODING, object->target->macho->dwarf_encoding);
  append_entry(object, table_of(object), entry, function);
}

static void add(Object *object, PlacedFunction *function, Buffer entry, const ExceptionTable *table) {
  if (!entry.size || !function->size) return;
  bool is_dwarf = entry.size > ENTRY_BYTES;
  if (is_dwarf) {
    eh_frame_format.add(object, function, (Buffer){entry.bytes + ENTRY_BYTES, .size = entry.size - ENTRY_BYTES}, table);
    if (object->options->output == OUTPUT_ASSEMBLY) return; /* The assembler adds an entry for those. */
  }
  SectionId section = table_of(object);
  uint64_t offset = append_entry(object, section, entry.bytes, function->start);
  unsigned pointer = object->target->absolute64;
  if (is_dwarf || !table->personality) return;
  exception_table_add(object, function, table);
  object_relocate(object, section, offset + ENTRY_PERSONALITY, pointer,
                  object_global_symbol(object, table->personality), 0);
  object_relocate(object, section, offset + ENTRY_TABLE, pointer, function->exception_table, 0);
}

const UnwindFormat compact_unwind_format = {.describe = describe, .add = add, .has_wide_frames = true};
