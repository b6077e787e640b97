/* DWARF call frame information, as .eh_frame holds it: an entry for each function, and a common entry for each
 * personality. */
#include "debug/call_frame.h"
#include "object/builder.h"
#include "object/unwind/formats.h"

/* The fields of a function's entry. */
enum { ENTRY_COMMON = 4, ENTRY_START = 8, ENTRY_TABLE = 17 };

/* An entry starts with its length, and is padded with no-ops, which are zeros. */
static void close_entry(Buffer *entry) {
  buffer_align(entry, 4);
  store32(entry->bytes, (uint32_t)entry->size - 4);
}

static Buffer describe(const MachineCode *code, const ObjectTarget *target, bool has_table, Arena *scratch) {
  Buffer entry = {.arena = scratch};
  buffer_put_zeros(&entry, ENTRY_START + 4);
  buffer_put32(&entry, (uint32_t)code->bytes.size);
  buffer_put8(&entry, has_table ? 4 : 0);
  if (has_table) buffer_put32(&entry, 0);
  call_frame_put_rules(&entry, target, code->unwind_rules.items, code->unwind_rules.count);
  close_entry(&entry);
  return entry;
}

/* `personality` is the label of a pointer to one, or 0. */
static uint32_t find_common_entry(Object *object, SymbolId personality) {
  ObjectBuilder *builder = object->builder;
  uint32_t *known = enter_symbol(object, &builder->common_entries, personality);
  if (*known != TABLE_ABSENT) return *known;

  const ObjectTarget *target = object->target;
  Buffer entry = {.arena = object->arena};
  buffer_put_zeros(&entry, 8);
  buffer_put8(&entry, 1); /* version */
  buffer_print(&entry, personality ? "zPLR" : "zR");
  buffer_put8(&entry, 0);
  call_frame_put_factors(&entry, target);
  buffer_put8(&entry, personality ? 7 : 1);
  size_t personality_field = entry.size + 1;
  if (personality) {
    buffer_put8(&entry, ENCODING_INDIRECT_RELATIVE);
    buffer_put32(&entry, 0);
    buffer_put8(&entry, ENCODING_RELATIVE);
  }
  buffer_put8(&entry, ENCODING_RELATIVE);
  call_frame_put_initial_rules(&entry, target);
  close_entry(&entry);

  uint32_t offset = (uint32_t)object_append(object, builder->call_frames, entry.bytes, entry.size, 4);
  if (personality)
    object_relocate(object, builder->call_frames, offset + personality_field, target->relative32, personality, 0);
  return *known = offset;
}

static void add(Object *object, PlacedFunction *function, Buffer entry, const ExceptionTable *table) {
  if (!entry.size) return;
  ObjectBuilder *builder = object->builder;
  function->has_call_frame = true;
  if (table->personality) {
    function->personality = data_pointer_to(object, object_global_symbol(object, table->personality));
    SectionId tables = place_beside(object, function, ROLE_EXCEPTION_TABLES);
    function->exception_table = object_label(object, tables, exception_table_append(object, tables, table));
  }
  if (!builder->call_frames) builder->call_frames = object_place(object, (SectionRequest){.role = ROLE_CALL_FRAMES});

  SectionId section = builder->call_frames;
  uint32_t common = find_common_entry(object, function->personality);
  uint64_t offset = object_append(object, section, entry.bytes, entry.size, 4);
  store32(entry.bytes + ENTRY_COMMON, (uint32_t)(offset + ENTRY_COMMON - common));
  object_relocate(object, section, offset + ENTRY_START, object->target->relative32, function->start, 0);
  if (table->personality)
    object_relocate(object, section, offset + ENTRY_TABLE, object->target->relative32, function->exception_table, 0);
}

const UnwindFormat eh_frame_format = {.describe = describe, .add = add};
