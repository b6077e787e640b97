/* The names by which ELF's linkers know what a section holds. */
#include "object/elf/parts.h"

enum {
  READ_ONLY = SECTION_LOADED,
  WRITABLE = SECTION_LOADED | SECTION_WRITABLE,
  CODE = SECTION_LOADED | SECTION_EXECUTABLE,
  THREAD_LOCAL = WRITABLE | SECTION_THREAD_LOCAL,
};

typedef struct KnownSection {
  const char *name;
  uint32_t flags;
  SectionType type;
  bool is_special;        /* A section that the module names after it takes its type and flags. */
  const char *large_name; /* For variables that are far. */
  uint32_t native_type;
} KnownSection;

// clang-format off
static const KnownSection known_sections[] = {
  [ROLE_CODE] = {".text", CODE, .is_special = true},
  [ROLE_CONSTANTS] = {".rodata", READ_ONLY, .is_special = true, .large_name = ".lrodata"},
  [ROLE_RELOCATED_CONSTANTS] = {".data.rel.ro", WRITABLE, .is_special = true, .large_name = ".ldata.rel.ro"},
  [ROLE_VARIABLES] = {".data", WRITABLE, .is_special = true, .large_name = ".ldata"},
  [ROLE_ZEROED_VARIABLES] = {".bss", WRITABLE, SECTION_ZEROS, .is_special = true, .large_name = ".lbss"},
  [ROLE_THREAD_VARIABLES] = {".tdata", THREAD_LOCAL, .is_special = true},
  [ROLE_ZEROED_THREAD_VARIABLES] = {".tbss", THREAD_LOCAL, SECTION_ZEROS, .is_special = true},
  [ROLE_STRINGS] = {".rodata.str1.1", .flags = READ_ONLY | SECTION_MERGEABLE | SECTION_STRINGS},
  [ROLE_LITERALS] = {".rodata.cst", .flags = READ_ONLY | SECTION_MERGEABLE},
  [ROLE_CONSTRUCTORS] = {".init_array", WRITABLE, SECTION_CONSTRUCTORS, .is_special = true},
  [ROLE_DESTRUCTORS] = {".fini_array", WRITABLE, SECTION_DESTRUCTORS, .is_special = true},
  [ROLE_CALL_FRAMES] = {".eh_frame", READ_ONLY, SECTION_CALL_FRAMES, .is_special = true},
  [ROLE_EXCEPTION_TABLES] = {".gcc_except_table", .flags = READ_ONLY},
  [ROLE_UNWIND_ENTRIES] = {".ARM.extab", .flags = READ_ONLY},
  [ROLE_POINTER] = {".data.rel.ro.DW.ref", .flags = WRITABLE},
  [ROLE_STUBS] = {".text.stubs", .flags = CODE},
  [ROLE_PATCH_SITES] = {"__patchable_function_entries", .flags = WRITABLE},
  [ROLE_COUNT] = {".preinit_array", WRITABLE, .is_special = true, .native_type = SHT_PREINIT_ARRAY},
  {".note", READ_ONLY, SECTION_NOTES, .is_special = true},
};
// clang-format on

/* The prefix itself, or the prefix, a dot and anything. */
static bool is_named_after(String name, const char *prefix) {
  size_t length = strlen(prefix);
  return string_starts_with(name, string_of(prefix)) && (name.length == length || name.bytes[length] == '.');
}

static void heed_special_name(SectionKey *key) {
  for (const KnownSection *known = known_sections; known < known_sections + COUNT_OF(known_sections); known++) {
    if (!known->is_special || !is_named_after(key->name, known->name)) continue;
    key->type = known->type;
    key->native_type = known->native_type;
    key->flags |= known->flags;
  }
}

static String compose_name(Object *object, const char *prefix, const SectionRequest *request) {
  static const char *const sizes[] = {"1", "2", "4", "8", "16", "32"};
  Buffer *name = &object->composed;
  name->size = 0;
  buffer_print(name, prefix);
  switch (request->role) {
  case ROLE_LITERALS: buffer_print(name, sizes[highest_bit(request->number)]); break;
  case ROLE_CONSTRUCTORS:
  case ROLE_DESTRUCTORS:
    if (request->number < DEFAULT_PRIORITY) buffer_printf(name, ".%05u", request->number);
    break;
  /* Each has its own section: GNU ld takes two personalities for the same if they differ only by an addend. */
  case ROLE_POINTER: buffer_printf(name, ".%u", request->number); break;
  default:
    if (!request->owner.length) break;
    buffer_put8(name, '.');
    buffer_put_string(name, request->owner);
  }
  return buffer_string(name);
}

SectionKey elf_choose_section(Object *object, const SectionRequest *request) {
  const KnownSection *known = &known_sections[request->role];
  bool is_large = request->flags & SECTION_LARGE && known->large_name && !request->name.length &&
                  elf_machine_of(object)->large_flag;
  SectionKey key = {request->name, known->flags | (request->flags & SECTION_RETAINED), known->type,
                    .group = request->group, .link = request->link};
  if (request->flags & SECTION_EXCLUDED) key.flags = SECTION_EXCLUDED;
  if (is_large) key.flags |= SECTION_LARGE;
  if (key.flags & SECTION_MERGEABLE) key.entry_size = key.flags & SECTION_STRINGS ? 1 : request->number;
  if (key.name.length)
    heed_special_name(&key);
  else
    key.name = compose_name(object, is_large ? known->large_name : known->name, request);
  return key;
}
