#include "object/elf/numbers.h"

// clang-format off
static const ElfMachine machines[] = {
  {"x86-64", EM_X86_64, .has_explicit_addends = true, .type_prefix = '@', .tls_suffix = "@dtpoff",
   .protection_property = GNU_PROPERTY_X86_FEATURE_1_AND, .large_flag = SHF_X86_64_LARGE},
  {"aarch64", EM_AARCH64, .has_explicit_addends = true, .type_prefix = '@',
   .protection_property = GNU_PROPERTY_AARCH64_FEATURE_1_AND},
  {"arm", EM_ARM, EF_ARM_EABI_VER5, .type_prefix = '%', .tls_suffix = "(tlsldo)", .index_type = SHT_ARM_EXIDX,
   .attributes_type = SHT_ARM_ATTRIBUTES},
  {.architecture = ""},
};

static const struct {
  uint32_t ours, theirs;
} section_flags[] = {
  {SECTION_LOADED, SHF_ALLOC}, {SECTION_WRITABLE, SHF_WRITE}, {SECTION_EXECUTABLE, SHF_EXECINSTR},
  {SECTION_MERGEABLE, SHF_MERGE}, {SECTION_STRINGS, SHF_STRINGS}, {SECTION_THREAD_LOCAL, SHF_TLS},
  {SECTION_RETAINED, SHF_GNU_RETAIN}, {SECTION_EXCLUDED, SHF_EXCLUDE},
};

static const uint8_t section_types[] = {
  [SECTION_BYTES] = SHT_PROGBITS, [SECTION_ZEROS] = SHT_NOBITS, [SECTION_NOTES] = SHT_NOTE,
  [SECTION_CONSTRUCTORS] = SHT_INIT_ARRAY, [SECTION_DESTRUCTORS] = SHT_FINI_ARRAY, [SECTION_CALL_FRAMES] = SHT_PROGBITS,
};

static const uint8_t symbol_types[] = {
  [SYMBOL_UNTYPED] = STT_NOTYPE, [SYMBOL_VARIABLE] = STT_OBJECT, [SYMBOL_FUNCTION] = STT_FUNC,
  [SYMBOL_THREAD_LOCAL] = STT_TLS, [SYMBOL_IFUNC] = STT_GNU_IFUNC, [SYMBOL_SECTION] = STT_SECTION,
  [SYMBOL_SOURCE_FILE] = STT_FILE,
};

static const uint8_t bindings[] = {[SYMBOL_LOCAL] = STB_LOCAL, [SYMBOL_GLOBAL] = STB_GLOBAL, [SYMBOL_WEAK] = STB_WEAK};

static const uint8_t visibilities[] = {
  [SYMBOL_VISIBLE] = STV_DEFAULT, [SYMBOL_PROTECTED] = STV_PROTECTED, [SYMBOL_HIDDEN] = STV_HIDDEN,
  [SYMBOL_INTERNAL] = STV_INTERNAL,
};
// clang-format on

/* The first place of a number in one of those tables, or else `otherwise`. */
static unsigned find_number(const uint8_t *numbers, unsigned count, uint32_t number, unsigned otherwise) {
  for (unsigned i = 0; i < count; i++)
    if (numbers[i] == number) return i;
  return otherwise;
}

const ElfMachine *elf_machine_of(const Object *object) {
  const ElfMachine *machine = machines;
  while (machine->number && strcmp(machine->architecture, object->target->architecture) != 0) machine++;
  if (!machine->number) trap_bug(object->arena->trap, "ELF has no number for %s", object->target->architecture);
  return machine;
}

const ElfMachine *elf_machine_numbered(unsigned number) {
  const ElfMachine *machine = machines;
  while (machine->number && machine->number != number) machine++;
  return machine;
}

uint32_t elf_section_type(const ElfMachine *machine, const SectionKey *key) {
  if (key->native_type) return key->native_type;
  return key->type == SECTION_UNWIND_INDEX ? machine->index_type : section_types[key->type];
}

uint64_t elf_section_flags(const ElfMachine *machine, const SectionKey *key) {
  uint64_t flags = key->native_flags | (key->group ? SHF_GROUP : 0) | (key->link ? SHF_LINK_ORDER : 0);
  for (size_t i = 0; i < COUNT_OF(section_flags); i++)
    if (key->flags & section_flags[i].ours) flags |= section_flags[i].theirs;
  return flags | (key->flags & SECTION_LARGE ? machine->large_flag : 0);
}

void elf_decode_section(const ElfMachine *machine, const Elf64_Shdr *header, SectionKey *key) {
  for (size_t i = 0; i < COUNT_OF(section_flags); i++)
    if (header->sh_flags & section_flags[i].theirs) key->flags |= section_flags[i].ours;
  if (header->sh_flags & machine->large_flag) key->flags |= SECTION_LARGE;
  key->native_flags = (uint32_t)(header->sh_flags & ~(elf_section_flags(machine, key) | SHF_GROUP | SHF_LINK_ORDER));

  key->type = find_number(section_types, COUNT_OF(section_types), header->sh_type, SECTION_BYTES);
  if (machine->index_type && header->sh_type == machine->index_type) key->type = SECTION_UNWIND_INDEX;
  if (string_equal(key->name, STRING(".eh_frame"))) /* Assemblers disagree about its type. */
    key->type = SECTION_CALL_FRAMES;
  else if (elf_section_type(machine, key) != header->sh_type)
    key->native_type = header->sh_type;
}

void elf_encode_symbol(const Symbol *symbol, SymbolBinding binding, Elf64_Sym *entry) {
  entry->st_info = (uint8_t)(bindings[binding] << 4 | symbol_types[symbol->type]);
  entry->st_other = visibilities[symbol->visibility] | (symbol->has_variant_convention ? STO_AARCH64_VARIANT_PCS : 0);
}

void elf_decode_symbol(const Elf64_Sym *entry, Symbol *symbol) {
  symbol->type = find_number(symbol_types, COUNT_OF(symbol_types), entry->st_info & 15, SYMBOL_VARIABLE);
  symbol->binding = find_number(bindings, COUNT_OF(bindings), entry->st_info >> 4, SYMBOL_WEAK);
  symbol->has_variant_convention = entry->st_other & STO_AARCH64_VARIANT_PCS;
  symbol->visibility = find_number(visibilities, COUNT_OF(visibilities), entry->st_other & 3, SYMBOL_VISIBLE);
}
