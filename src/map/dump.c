/* Prints the maps in a file. They may be damaged in any way, so every read is checked. */
#include "map/decode.h"

#include <stdlib.h>

/* A place in the program. In a linked file, the section is 0 and the offset is the address. */
typedef struct Address {
  uint64_t section, offset;
} Address;

typedef struct FunctionSymbol {
  Address address;
  String name;
  uint32_t index;
} FunctionSymbol;

typedef struct Fixup {
  uint64_t field;
  Address target;
} Fixup;

typedef VEC(Fixup) FixupVec;

typedef struct Dumper {
  Buffer *out;
  Arena *arena;
  const ObjectFile *file;
  const RegisterRun *registers;
  VEC(FunctionSymbol) functions; /* By address. */
  MapRecord record;
  uint32_t pointer_bytes;
  bool has_faults; /* The table at hand does, and no safepoints. */
} Dumper;

/* ---- Addresses ---- */

_Noreturn static void fail(const Dumper *dumper) {
  trap_reject(dumper->arena->trap, NO_POSITION, "the file is damaged or cut short");
}

/* The bytes from `start` on, of which there must be at least `least`. */
static String rest_of(const Dumper *dumper, String bytes, uint64_t start, size_t least) {
  if (start >= bytes.length || least > bytes.length - start) fail(dumper);
  return (String){bytes.bytes + start, (size_t)(bytes.length - start)};
}

static Address symbol_address(const ObjectFile *file, SymbolId id) {
  const Symbol *symbol = &file->symbols.items[id];
  return (Address){file->is_linked ? 0 : symbol->section, symbol->value};
}

static int compare_integers(uint64_t a, uint64_t b) { return a < b ? -1 : a > b; }

static int compare_addresses(Address a, Address b) {
  return a.section != b.section ? compare_integers(a.section, b.section) : compare_integers(a.offset, b.offset);
}

/* Of several names for one function, the first in the file comes last, and so is the one that is found. */
static int compare_functions(const void *a, const void *b) {
  const FunctionSymbol *x = a, *y = b;
  int order = compare_addresses(x->address, y->address);
  return order ? order : compare_integers(y->index, x->index);
}

static void read_functions(Dumper *dumper) {
  const ObjectFile *file = dumper->file;
  for (SymbolId id = 1; id < file->symbols.count; id++) {
    const Symbol *symbol = &file->symbols.items[id];
    if (symbol->type == SYMBOL_FUNCTION && symbol->section)
      VEC_PUSH(dumper->arena, &dumper->functions, (FunctionSymbol){symbol_address(file, id), symbol->name, id});
  }
  if (dumper->functions.count)
    qsort(dumper->functions.items, dumper->functions.count, sizeof(FunctionSymbol), compare_functions);
}

static int compare_fixups(const void *a, const void *b) {
  return compare_integers(((const Fixup *)a)->field, ((const Fixup *)b)->field);
}

/* Where the relocations of a section point, by field. */
static FixupVec read_fixups(const Dumper *dumper, const FileSection *section) {
  FixupVec fixups = {0};
  const ObjectFile *file = dumper->file;
  VEC_FOR_EACH (relocation, file->is_linked ? &file->load_relocations : &section->relocations) {
    Fixup fixup = {relocation->offset - section->address, symbol_address(file, relocation->symbol)};
    if (fixup.field >= section->bytes.length) continue;
    uint32_t in_field = 0;
    if (file->has_addends_in_fields)
      memcpy(&in_field, rest_of(dumper, section->bytes, fixup.field, sizeof in_field).bytes, sizeof in_field);
    fixup.target.offset += (uint64_t)relocation->addend + in_field;
    VEC_PUSH(dumper->arena, &fixups, fixup);
  }
  if (fixups.count) qsort(fixups.items, fixups.count, sizeof(Fixup), compare_fixups);
  return fixups;
}

static Address relocated(const FixupVec *fixups, uint64_t field, uint64_t unrelocated) {
  const Fixup *fixup =
      fixups->count ? bsearch(&(Fixup){.field = field}, fixups->items, fixups->count, sizeof(Fixup), compare_fixups)
                    : NULL;
  return fixup ? fixup->target : (Address){0, unrelocated};
}

/* The last function that starts at or before an address, or NULL. */
static const FunctionSymbol *function_at(const Dumper *dumper, Address address) {
  uint32_t low = 0, high = dumper->functions.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (compare_addresses(dumper->functions.items[middle].address, address) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low && dumper->functions.items[low - 1].address.section == address.section ? &dumper->functions.items[low - 1]
                                                                                    : NULL;
}

/* ---- Printing ---- */

static void print_register(const Dumper *dumper, unsigned dwarf) {
  for (const RegisterRun *run = dumper->registers; run && run->count; run++) {
    if (dwarf - run->first >= run->count) continue;
    if (run->names)
      buffer_print(dumper->out, run->names[dwarf - run->first]);
    else
      buffer_printf(dumper->out, "%s%u", run->prefix, dwarf - run->first);
    return;
  }
  buffer_printf(dumper->out, "register%u", dwarf);
}

static void print_location(const Dumper *dumper, const MapLocation *location) {
  if (location->kind == LOCATION_CONSTANT) {
    buffer_printf(dumper->out, "%lld", (long long)location->value);
    return;
  }
  if (location->kind == LOCATION_INDIRECT) buffer_put8(dumper->out, '[');
  print_register(dumper, location->reg);
  if (location->kind != LOCATION_REGISTER) buffer_printf(dumper->out, "%+lld", (long long)location->value);
  if (location->kind == LOCATION_INDIRECT) buffer_put8(dumper->out, ']');
}

static void print_record(const Dumper *dumper, uint64_t offset) {
  const MapRecord *record = &dumper->record;
  Buffer *out = dumper->out;
  buffer_printf(out, "  +0x%llx: %s, id 0x%llx", (unsigned long long)offset,
                dumper->has_faults      ? "fault"
                : record->is_statepoint ? "statepoint"
                                        : "record",
                (unsigned long long)record->id);
  if (record->is_statepoint && record->convention) buffer_printf(out, ", convention %u", record->convention);
  if (record->is_statepoint && record->flags) buffer_printf(out, ", flags %u", record->flags);
  for (const MapLocation *value = record->values.items; value < record->values.items + record->values.count; value++) {
    if (dumper->has_faults) {
      buffer_printf(out, ", goes on at +0x%llx", (unsigned long long)offset + (unsigned long long)value->value);
      continue;
    }
    buffer_print(out, record->is_statepoint ? "\n    deopt " : "\n    value ");
    print_location(dumper, value);
    if (value->kind == LOCATION_REGISTER || value->kind == LOCATION_INDIRECT)
      buffer_printf(out, ", size %u", value->size);
  }
  for (const MapPair *pair = record->pairs.items; pair < record->pairs.items + record->pairs.count; pair++) {
    buffer_print(out, "\n    root ");
    print_location(dumper, &pair->derived);
    if (pair->derived.kind != LOCATION_CONSTANT && pair->derived.size != dumper->pointer_bytes)
      buffer_printf(out, ", size %u", pair->derived.size);
    if (map_same_location(&pair->base, &pair->derived)) continue;
    buffer_print(out, ", derived from ");
    print_location(dumper, &pair->base);
  }
  for (uint32_t i = 0; i < record->objects.count; i++) {
    buffer_print(out, "\n    object at ");
    print_location(dumper, &record->objects.items[i]);
  }
  for (uint32_t i = 0; i < record->live_outs.count; i++) {
    buffer_print(out, "\n    live-out ");
    print_register(dumper, record->live_outs.items[i].reg);
    buffer_printf(out, ", size %u", record->live_outs.items[i].size);
  }
  buffer_put8(out, '\n');
}

/* Control characters in a name are escaped, so that a file cannot write to the terminal. */
static void print_function_name(const Dumper *dumper, const FunctionSymbol *function, uint64_t address) {
  if (!function) buffer_printf(dumper->out, "0x%llx", (unsigned long long)address);
  for (size_t i = 0; function && i < function->name.length; i++) {
    uint8_t byte = (uint8_t)function->name.bytes[i];
    if (byte < ' ' || byte == 0x7f)
      buffer_printf(dumper->out, "\\%02X", byte);
    else
      buffer_put8(dumper->out, byte);
  }
}

static void print_summary(const Dumper *dumper, const char *section, unsigned version, const MapTable *table) {
  buffer_printf(dumper->out, "%s%s: version %u, %u record%s, %zu bytes\n", dumper->out->size ? "\n" : "", section,
                version, table->entries.count, table->entries.count == 1 ? "" : "s", table->bytes.length);
}

static void print_llvm_table(Dumper *dumper, const MapTable *table, const FixupVec *fixups, uint64_t start) {
  print_summary(dumper, MAP_LLVM_SECTION, LLVM_VERSION, table);
  for (uint32_t i = 0; i < table->entries.count; i++) {
    const MapEntry *entry = &table->entries.items[i];
    if (!i || entry->function != entry[-1].function) {
      const LlvmFunction *function = &table->functions.items[entry->function];
      uint64_t field = start + sizeof(LlvmHeader) + (uint64_t)entry->function * sizeof(LlvmFunction);
      Address address = relocated(fixups, field, function->address);
      const FunctionSymbol *symbol = function_at(dumper, address);
      print_function_name(dumper, symbol && symbol->address.offset == address.offset ? symbol : NULL, address.offset);
      if (function->frame_size == LLVM_UNKNOWN_FRAME_SIZE)
        buffer_print(dumper->out, ": frame size unknown\n");
      else
        buffer_printf(dumper->out, ": frame size %llu\n", (unsigned long long)function->frame_size);
    }
    map_decode(table, i, true, &dumper->record);
    print_record(dumper, entry->offset);
  }
}

static void print_llvm_section(Dumper *dumper, const FileSection *section) {
  dumper->has_faults = false;
  FixupVec fixups = read_fixups(dumper, section);
  for (size_t start = 0; start < section->bytes.length;) {
    if (!section->bytes.bytes[start]) {
      start++; /* The linker's padding. */
      continue;
    }
    MapTable table = map_open(MAP_LLVM, rest_of(dumper, section->bytes, start, 1), dumper->arena);
    print_llvm_table(dumper, &table, &fixups, start);
    start += table.bytes.length;
  }
}

static void print_frame(const Dumper *dumper, uint32_t pointer_bytes) {
  const MapRecord *record = &dumper->record;
  if (record->frame.top_register == UNUSABLE_FRAME) {
    buffer_print(dumper->out, ": roots unknown\n");
    return;
  }
  buffer_print(dumper->out, ": top at ");
  print_location(dumper, &(MapLocation){LOCATION_DIRECT, record->frame.top_register, 0, record->frame.top});
  buffer_printf(dumper->out, ", return address at top%+d", record->frame.return_address);
  for (uint32_t i = 0; i < record->saves.count; i++) {
    buffer_print(dumper->out, ", ");
    print_register(dumper, record->saves.items[i].reg);
    buffer_printf(dumper->out, " at top%+d", record->saves.items[i].words * (int)pointer_bytes);
  }
  buffer_put8(dumper->out, '\n');
}

static void print_compact_table(Dumper *dumper, const MapTable *table, Address code) {
  print_summary(dumper, MAP_COMPACT_SECTION, (uint8_t)table->bytes.bytes[offsetof(CompactHeader, version)], table);
  const FunctionSymbol *last = NULL;
  dumper->record.convention = dumper->record.flags = 0;
  for (uint32_t i = 0; i < table->entries.count; i++) {
    uint64_t return_address = code.offset + table->entries.items[i].offset;
    const FunctionSymbol *function = function_at(dumper, (Address){code.section, return_address - 1});
    if (function && function->address.offset < code.offset) function = NULL;
    MapRecord *record = &dumper->record;
    map_decode(table, i, true, record);
    map_decode_slots(table, &record->frame, record->slots, 0, &record->pairs);
    if (!function || function != last || dumper->has_faults) {
      print_function_name(dumper, function, code.offset);
      print_frame(dumper, table->pointer_bytes);
    }
    last = function;
    print_record(dumper, return_address - dumper->has_faults - (function ? function->address.offset : code.offset));
  }
}

static String bytes_from(const Dumper *dumper, Address address) {
  const ObjectFile *file = dumper->file;
  if (address.section >= file->sections.count) fail(dumper);
  const FileSection *holder = &file->sections.items[address.section];
  VEC_FOR_EACH (section, &file->sections)
    if (file->is_linked && section->address && address.offset - section->address < section->bytes.length)
      holder = section;
  return rest_of(dumper, holder->bytes, address.offset - holder->address, 1);
}

static void print_compact_section(Dumper *dumper, const FileSection *section) {
  FixupVec fixups = read_fixups(dumper, section);
  for (size_t start = 0; start < section->bytes.length; start += sizeof(CompactNote)) {
    CompactNote note;
    memcpy(&note, rest_of(dumper, section->bytes, start, sizeof note).bytes, sizeof note);
    if (note.type == ADDRESS_NOTE_TYPE) continue;
    dumper->has_faults = note.type == FAULT_NOTE_TYPE;
    if (note.type != COMPACT_NOTE_TYPE && !dumper->has_faults) fail(dumper);
    uint64_t code = start + offsetof(CompactNote, code), data = start + offsetof(CompactNote, table);
    Address table_address = relocated(&fixups, data, section->address + data + (uint64_t)note.table);
    MapTable table = map_open(MAP_COMPACT, bytes_from(dumper, table_address), dumper->arena);
    print_compact_table(dumper, &table, relocated(&fixups, code, section->address + code + (uint64_t)note.code));
  }
}

void map_dump(Buffer *out, const ObjectFile *file, const RegisterRun *registers, Arena *scratch) {
  Dumper dumper = {
      .out = out, .arena = scratch, .file = file, .registers = registers, .pointer_bytes = file->pointer_size};
  read_functions(&dumper);
  size_t start = out->size;
  VEC_FOR_EACH (section, &file->sections) {
    if (string_equal(section->key.name, STRING(MAP_LLVM_SECTION))) print_llvm_section(&dumper, section);
    if (string_equal(section->key.name, STRING(MAP_NOTE_SECTION))) print_compact_section(&dumper, section);
  }
  if (out->size == start) buffer_print(out, "no maps\n");
}
