/* DWARF call frame information, as .eh_frame holds it: an entry for each function, and a common entry for each
 * personality. */
#include "debug/call_frame.h"
#include "object/builder.h"
#include "object/unwind/formats.h"

/* The fields of a function's entry. */
enum { ENTRY_COMMON = 4, ENTRY_START = 8 };

static uint32_t address_bytes(const ObjectTarget *target) { return target->unwind->has_wide_frames ? 8 : 4; }

/* An entry starts with its length, and is padded with no-ops, which are zeros. */
static void close_entry(Buffer *entry) {
  buffer_align(entry, 4);
  store32(entry->bytes, (uint32_t)entry->size - 4);
}

static Buffer describe(const MachineCode *code, const ObjectTarget *target, bool has_table, Arena *scratch) {
  Buffer entry = {.arena = scratch};
  uint64_t size = code->bytes.size, table_bytes = has_table ? address_bytes(target) : 0;
  buffer_put_zeros(&entry, ENTRY_START + address_bytes(target));
  buffer_put(&entry, &size, address_bytes(target));
  buffer_put8(&entry, (uint8_t)table_bytes);
  buffer_put_zeros(&entry, table_bytes);
  call_frame_put_rules(&entry, target, code->unwind_rules.items, code->unwind_rules.count);
  close_entry(&entry);
  return entry;
}

/* `personality` is as PlacedFunction has it. */
static uint32_t find_common_entry(Object *object, SymbolId personality) {
  ObjectBuilder *builder = object->builder;
  uint32_t *known = enter_symbol(object, &builder->common_entries, personality);
  if (*known != TABLE_ABSENT) return *known;

  const ObjectTarget *target = object->target;
  uint8_t encoding = target->unwind->has_wide_frames ? ENCODING_WIDE_RELATIVE : ENCODING_RELATIVE;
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
    buffer_put8(&entry, encoding);
  }
  buffer_put8(&entry, encoding);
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
  bool is_wide = object->target->unwind->has_wide_frames;
  function->has_call_frame = true;
  if (table->personality) {
    function->personality = object_global_symbol(object, table->personality);
    if (!is_wide) function->personality = data_pointer_to(object, function->personality);
    exception_table_add(object, function, table);
  }
  if (!builder->call_frames) builder->call_frames = object_place(object, (SectionRequest){.role = ROLE_CALL_FRAMES});

  SectionId section = builder->call_frames;
  uint32_t common = find_common_entry(object, function->personality);
  uint64_t offset = object_append(object, section, entry.bytes, entry.size, 4);
  store32(entry.bytes + ENTRY_COMMON, (uint32_t)(offset + ENTRY_COMMON - common));
  unsigned relative = is_wide ? object->target->relative64 : object->target->relative32;
  uint32_t table_field = ENTRY_START + 2 * address_bytes(object->target) + 1;
  object_relocate(object, section, offset + ENTRY_START, relative, function->start, 0);
  if (table->personality)
    object_relocate(object, section, offset + table_field, relative, function->exception_table, 0);
}

const UnwindFormat eh_frame_format = {.describe = describe, .add = add};
