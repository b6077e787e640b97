/* Prints the maps in an ELF file. It may be damaged in any way, so every read is checked. */
#include "map/decode.h"

#include <stdlib.h>

typedef struct ElfSection {
  String name, bytes;
  uint64_t address;
  uint32_t type, link, info;
  uint32_t companion; /* The section with its relocations, or with its symbols' large section numbers; or 0. */
} ElfSection;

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

/* How DWARF numbers a run of an architecture's registers: either by a list of names, or by a prefix and a count. */
typedef struct RegisterRun {
  uint16_t machine, first, count;
  const char *prefix;
  const char *const *names;
} RegisterRun;

static const RegisterRun register_runs[] = {
    {EM_X86_64, 0, 16, NULL,
     (const char *const[]){"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12",
                           "r13", "r14", "r15"}},
    {EM_X86_64, 17, 16, "xmm", NULL},
    {EM_AARCH64, 0, 31, "x", NULL},
    {EM_AARCH64, 31, 1, NULL, (const char *const[]){"sp"}},
    {EM_AARCH64, 64, 32, "v", NULL},
    {EM_ARM, 0, 13, "r", NULL},
    {EM_ARM, 13, 3, NULL, (const char *const[]){"sp", "lr", "pc"}},
    {EM_ARM, 256, 32, "d", NULL},
};

typedef struct Dumper {
  Buffer *out;
  Arena *arena;
  String file;
  bool is_wide, is_linked;
  uint16_t machine;
  VEC(ElfSection) sections;
  VEC(FunctionSymbol) functions; /* By address. */
  MapRecord record;
} Dumper;

/* ---- ELF ---- */

_Noreturn static void fail(const Dumper *dumper) {
  trap_reject(dumper->arena->trap, NO_POSITION, "the ELF file is damaged or cut short");
}

static String slice(const Dumper *dumper, String bytes, uint64_t start, uint64_t size) {
  if (start > bytes.length || size > bytes.length - start) fail(dumper);
  return (String){bytes.bytes + start, (size_t)size};
}

static uint64_t read_integer(const Dumper *dumper, String bytes, uint64_t start, size_t size) {
  uint64_t value = 0;
  memcpy(&value, slice(dumper, bytes, start, size).bytes, size);
  return value;
}

/* A member of one of ELF's structures, in the file's class. */
#define SIZE_OF(dumper, Type) ((dumper)->is_wide ? sizeof(Elf64_##Type) : sizeof(Elf32_##Type))
#define MEMBER_OF(Type, member) offsetof(Type, member), sizeof(((Type *)0)->member)
#define MEMBER(dumper, bytes, Type, member)                                                                            \
  ((dumper)->is_wide ? read_integer(dumper, bytes, MEMBER_OF(Elf64_##Type, member))                                    \
                     : read_integer(dumper, bytes, MEMBER_OF(Elf32_##Type, member)))

static String item_of(const Dumper *dumper, String table, uint64_t index, size_t size) {
  if (index >= table.length / size) fail(dumper);
  return slice(dumper, table, index * size, size);
}

static ElfSection *section_at(const Dumper *dumper, uint64_t index) {
  if (index >= dumper->sections.count) fail(dumper);
  return &dumper->sections.items[index];
}

static String string_at(const Dumper *dumper, uint64_t section, uint64_t offset) {
  String strings = section_at(dumper, section)->bytes;
  const char *start = slice(dumper, strings, offset, 1).bytes;
  const char *end = memchr(start, 0, strings.length - (size_t)offset);
  if (!end) fail(dumper);
  return (String){start, (size_t)(end - start)};
}

static void read_sections(Dumper *dumper) {
  String file = dumper->file;
  uint64_t start = MEMBER(dumper, file, Ehdr, e_shoff);
  if (!start) return;
  size_t size = SIZE_OF(dumper, Shdr);
  String headers = slice(dumper, file, start, file.length - MIN(start, file.length));
  uint64_t count = MEMBER(dumper, file, Ehdr, e_shnum), names = MEMBER(dumper, file, Ehdr, e_shstrndx);
  if (!count) count = MEMBER(dumper, headers, Shdr, sh_size);
  if (names == SHN_XINDEX) names = MEMBER(dumper, headers, Shdr, sh_link);

  for (uint64_t i = 0; i < count; i++) {
    String header = item_of(dumper, headers, i, size);
    ElfSection section = {.type = (uint32_t)MEMBER(dumper, header, Shdr, sh_type),
                          .address = MEMBER(dumper, header, Shdr, sh_addr),
                          .link = (uint32_t)MEMBER(dumper, header, Shdr, sh_link),
                          .info = (uint32_t)MEMBER(dumper, header, Shdr, sh_info)};
    if (section.type != SHT_NULL && section.type != SHT_NOBITS)
      section.bytes =
          slice(dumper, file, MEMBER(dumper, header, Shdr, sh_offset), MEMBER(dumper, header, Shdr, sh_size));
    VEC_PUSH(dumper->arena, &dumper->sections, section);
  }
  for (uint32_t i = 0; i < count; i++) {
    ElfSection *section = section_at(dumper, i);
    section->name = string_at(dumper, names, MEMBER(dumper, item_of(dumper, headers, i, size), Shdr, sh_name));
    if ((section->type == SHT_REL || section->type == SHT_RELA) && !dumper->is_linked)
      section_at(dumper, section->info)->companion = i;
    if (section->type == SHT_SYMTAB_SHNDX) section_at(dumper, section->link)->companion = i;
  }
}

static Address symbol_address(const Dumper *dumper, const ElfSection *symbols, uint64_t index) {
  String symbol = item_of(dumper, symbols->bytes, index, SIZE_OF(dumper, Sym));
  Address address = {dumper->is_linked ? 0 : MEMBER(dumper, symbol, Sym, st_shndx),
                     MEMBER(dumper, symbol, Sym, st_value)};
  if (address.section == SHN_XINDEX)
    address.section = read_integer(dumper, section_at(dumper, symbols->companion)->bytes, index * 4, 4);
  return address;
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
  const ElfSection *symbols = NULL;
  VEC_FOR_EACH (section, &dumper->sections)
    if (section->type == SHT_SYMTAB || (section->type == SHT_DYNSYM && !symbols)) symbols = section;
  for (uint32_t i = 0; symbols && i < symbols->bytes.length / SIZE_OF(dumper, Sym); i++) {
    String symbol = item_of(dumper, symbols->bytes, i, SIZE_OF(dumper, Sym));
    if (ELF64_ST_TYPE(MEMBER(dumper, symbol, Sym, st_info)) != STT_FUNC || !MEMBER(dumper, symbol, Sym, st_shndx))
      continue;
    String name = string_at(dumper, symbols->link, MEMBER(dumper, symbol, Sym, st_name));
    VEC_PUSH(dumper->arena, &dumper->functions, (FunctionSymbol){symbol_address(dumper, symbols, i), name, i});
  }
  if (dumper->functions.count)
    qsort(dumper->functions.items, dumper->functions.count, sizeof(FunctionSymbol), compare_functions);
}

static int compare_fixups(const void *a, const void *b) {
  return compare_integers(((const Fixup *)a)->field, ((const Fixup *)b)->field);
}

static void add_fixups(const Dumper *dumper, const ElfSection *section, const ElfSection *table, FixupVec *fixups) {
  size_t size = table->type == SHT_RELA ? SIZE_OF(dumper, Rela) : SIZE_OF(dumper, Rel);
  for (size_t i = 0; i < table->bytes.length / size; i++) {
    String item = item_of(dumper, table->bytes, i, size);
    Fixup fixup = {.field = MEMBER(dumper, item, Rel, r_offset) - section->address};
    if (fixup.field >= section->bytes.length) continue;
    uint64_t symbol = MEMBER(dumper, item, Rel, r_info) >> (dumper->is_wide ? 32 : 8);
    if (symbol) fixup.target = symbol_address(dumper, section_at(dumper, table->link), symbol);
    fixup.target.offset += table->type == SHT_RELA ? MEMBER(dumper, item, Rela, r_addend)
                                                   : read_integer(dumper, section->bytes, fixup.field, 4);
    VEC_PUSH(dumper->arena, fixups, fixup);
  }
}

/* Where the relocations of a section point, by field. */
static FixupVec read_fixups(const Dumper *dumper, const ElfSection *section) {
  FixupVec fixups = {0};
  if (section->companion) add_fixups(dumper, section, section_at(dumper, section->companion), &fixups);
  for (uint32_t i = 0; dumper->is_linked && i < dumper->sections.count; i++) {
    const ElfSection *table = section_at(dumper, i);
    if (table->type == SHT_REL || table->type == SHT_RELA) add_fixups(dumper, section, table, &fixups);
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
  for (const RegisterRun *run = register_runs; run < register_runs + COUNT_OF(register_runs); run++) {
    if (run->machine != dumper->machine || dwarf - run->first >= run->count) continue;
    if (run->names)
      buffer_print(dumper->out, run->names[dwarf - run->first]);
    else
      buffer_printf(dumper->out, "%s%u", run->prefix, dwarf - run->first);
    return;
  }
  buffer_printf(dumper->out, "register%u", dwarf);
}

static void print_location(const Dumper *dumper, const Location *location) {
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
                record->is_statepoint ? "statepoint" : "record", (unsigned long long)record->id);
  if (record->is_statepoint && record->convention) buffer_printf(out, ", convention %u", record->convention);
  if (record->is_statepoint && record->flags) buffer_printf(out, ", flags %u", record->flags);
  for (const Location *value = record->values.items; value < record->values.items + record->values.count; value++) {
    buffer_print(out, record->is_statepoint ? "\n    deopt " : "\n    value ");
    print_location(dumper, value);
    if (value->kind == LOCATION_REGISTER || value->kind == LOCATION_INDIRECT)
      buffer_printf(out, ", size %u", value->size);
  }
  for (const MapPair *pair = record->pairs.items; pair < record->pairs.items + record->pairs.count; pair++) {
    buffer_print(out, "\n    root ");
    print_location(dumper, &pair->derived);
    if (pair->derived.size > sizeof(uint64_t)) buffer_printf(out, ", size %u", pair->derived.size);
    if (map_same_place(&pair->base, &pair->derived)) continue;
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

static void print_llvm_section(Dumper *dumper, const ElfSection *section) {
  FixupVec fixups = read_fixups(dumper, section);
  for (size_t start = 0; start < section->bytes.length;) {
    if (!section->bytes.bytes[start]) {
      start++; /* The linker's padding. */
      continue;
    }
    MapTable table =
        map_open(MAP_LLVM, slice(dumper, section->bytes, start, section->bytes.length - start), dumper->arena);
    print_llvm_table(dumper, &table, &fixups, start);
    start += table.bytes.length;
  }
}

static void print_frame(const Dumper *dumper, uint32_t pointer_bytes) {
  const MapRecord *record = &dumper->record;
  buffer_print(dumper->out, ": top at ");
  print_location(dumper, &(Location){LOCATION_DIRECT, record->frame.top_register, 0, record->frame.top});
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
    map_decode(table, i, true, &dumper->record);
    if (!function || function != last) {
      print_function_name(dumper, function, code.offset);
      print_frame(dumper, table->pointer_bytes);
    }
    last = function;
    print_record(dumper, return_address - (function ? function->address.offset : code.offset));
  }
}

static String bytes_from(const Dumper *dumper, Address address) {
  const ElfSection *holder = section_at(dumper, address.section);
  for (uint32_t i = 0; dumper->is_linked && i < dumper->sections.count; i++) {
    const ElfSection *section = section_at(dumper, i);
    if (section->address && address.offset - section->address < section->bytes.length) holder = section;
  }
  uint64_t start = address.offset - holder->address;
  return slice(dumper, holder->bytes, start, holder->bytes.length - MIN(start, holder->bytes.length));
}

static void print_compact_section(Dumper *dumper, const ElfSection *section) {
  FixupVec fixups = read_fixups(dumper, section);
  for (size_t start = 0; start < section->bytes.length; start += sizeof(CompactNote)) {
    CompactNote note;
    memcpy(&note, slice(dumper, section->bytes, start, sizeof note).bytes, sizeof note);
    if (note.type != COMPACT_NOTE_TYPE) fail(dumper);
    uint64_t code = start + offsetof(CompactNote, code), data = start + offsetof(CompactNote, table);
    Address table_address = relocated(&fixups, data, section->address + data + (uint64_t)note.table);
    MapTable table = map_open(MAP_COMPACT, bytes_from(dumper, table_address), dumper->arena);
    print_compact_table(dumper, &table, relocated(&fixups, code, section->address + code + (uint64_t)note.code));
  }
}

void map_dump(Buffer *out, String file, Arena *scratch) {
  if (file.length < EI_NIDENT || !string_starts_with(file, STRING(ELFMAG)))
    trap_reject(scratch->trap, NO_POSITION, "not an ELF file");
  if (file.bytes[EI_DATA] != ELFDATA2LSB) trap_reject(scratch->trap, NO_POSITION, "not a little-endian ELF file");
  Dumper dumper = {.out = out, .arena = scratch, .file = file, .is_wide = file.bytes[EI_CLASS] == ELFCLASS64};
  dumper.is_linked = MEMBER(&dumper, file, Ehdr, e_type) != ET_REL;
  dumper.machine = (uint16_t)MEMBER(&dumper, file, Ehdr, e_machine);
  read_sections(&dumper);
  read_functions(&dumper);
  size_t start = out->size;
  VEC_FOR_EACH (section, &dumper.sections) {
    if (string_equal(section->name, STRING(MAP_LLVM_SECTION))) print_llvm_section(&dumper, section);
    if (string_equal(section->name, STRING(MAP_NOTE_SECTION))) print_compact_section(&dumper, section);
  }
  if (out->size == start) buffer_print(out, "no maps\n");
}
