/* Mach-O's sections. Those that it has in common with ELF have ELF's keys in the object, so that the JIT and what comes
 * from the assembler find them; any other's name is "segment,section". */
#include "object/macho/parts.h"
#include "support/words.h"

enum {
  READ_ONLY = SECTION_LOADED,
  WRITABLE = SECTION_LOADED | SECTION_WRITABLE,
  CODE = SECTION_LOADED | SECTION_EXECUTABLE,
  THREAD_LOCAL = WRITABLE | SECTION_THREAD_LOCAL,
  LITERALS = READ_ONLY | SECTION_MERGEABLE,
};

typedef struct KnownSection {
  const char *name, *spelling;
  uint32_t native_flags, flags;
  SectionType type;
  uint32_t entry_size;
} KnownSection;

enum { FOUR_BYTES = ROLE_COUNT, EIGHT_BYTES, SIXTEEN_BYTES };

// clang-format off
static const KnownSection known_sections[] = {
  [ROLE_CODE] = {".text", "__TEXT,__text", S_ATTR_PURE_INSTRUCTIONS, CODE},
  [ROLE_CONSTANTS] = {".rodata", "__TEXT,__const", S_REGULAR, READ_ONLY},
  [ROLE_RELOCATED_CONSTANTS] = {".data.rel.ro", "__DATA,__const", S_REGULAR, WRITABLE},
  [ROLE_VARIABLES] = {".data", "__DATA,__data", S_REGULAR, WRITABLE},
  [ROLE_ZEROED_VARIABLES] = {".bss", "__DATA,__bss", S_ZEROFILL, WRITABLE, SECTION_ZEROS},
  [ROLE_THREAD_VARIABLES] = {".tdata", "__DATA,__thread_data", S_THREAD_LOCAL_REGULAR, THREAD_LOCAL},
  [ROLE_ZEROED_THREAD_VARIABLES] = {".tbss", "__DATA,__thread_bss", S_THREAD_LOCAL_ZEROFILL, THREAD_LOCAL, SECTION_ZEROS},
  [ROLE_STRINGS] = {".rodata.str1.1", "__TEXT,__cstring", S_CSTRING_LITERALS, LITERALS | SECTION_STRINGS, .entry_size = 1},
  [ROLE_CONSTRUCTORS] = {".init_array", "__DATA,__mod_init_func", S_MOD_INIT_FUNC_POINTERS, WRITABLE, SECTION_CONSTRUCTORS},
  [ROLE_CALL_FRAMES] = {".eh_frame", "__TEXT,__eh_frame",
                        S_COALESCED | S_ATTR_NO_TOC | S_ATTR_STRIP_STATIC_SYMS | S_ATTR_LIVE_SUPPORT, READ_ONLY,
                        SECTION_CALL_FRAMES},
  [ROLE_EXCEPTION_TABLES] = {".gcc_except_table", "__TEXT,__gcc_except_tab", S_REGULAR, READ_ONLY},
  [ROLE_PATCH_SITES] = {"__patchable_function_entries", "__DATA,__patchable", S_ATTR_LIVE_SUPPORT, WRITABLE},
  [FOUR_BYTES] = {".rodata.cst4", "__TEXT,__literal4", S_4BYTE_LITERALS, LITERALS, .entry_size = 4},
  [EIGHT_BYTES] = {".rodata.cst8", "__TEXT,__literal8", S_8BYTE_LITERALS, LITERALS, .entry_size = 8},
  [SIXTEEN_BYTES] = {".rodata.cst16", "__TEXT,__literal16", S_16BYTE_LITERALS, LITERALS, .entry_size = 16},
  {MACHO_DESCRIPTOR_SECTION, "__DATA,__thread_vars", S_THREAD_LOCAL_VARIABLES, WRITABLE},
  {MACHO_UNWIND_SECTION, "__LD,__compact_unwind", S_ATTR_DEBUG, .flags = 0},
  {MAP_LLVM_SECTION, "__LLVM_STACKMAPS,__llvm_stackmaps", S_ATTR_NO_DEAD_STRIP, WRITABLE | SECTION_RETAINED},
  {MAP_FAULT_SECTION, "__LLVM_FAULTMAPS,__llvm_faultmaps", S_ATTR_NO_DEAD_STRIP, WRITABLE | SECTION_RETAINED},
  {MAP_COMPACT_SECTION, "__TEXT,__belay_gcmap", S_REGULAR, READ_ONLY},
  {MAP_NOTE_SECTION, "__TEXT,__belay_gcindex", S_REGULAR, READ_ONLY, SECTION_NOTES},
};

typedef struct Word {
  const char *word;
  uint32_t bits;
} Word;

static const Word types[] = {
  {"regular", S_REGULAR}, {"zerofill", S_ZEROFILL}, {"cstring_literals", S_CSTRING_LITERALS},
  {"4byte_literals", S_4BYTE_LITERALS}, {"8byte_literals", S_8BYTE_LITERALS}, {"16byte_literals", S_16BYTE_LITERALS},
  {"literal_pointers", S_LITERAL_POINTERS}, {"mod_init_funcs", S_MOD_INIT_FUNC_POINTERS},
  {"mod_term_funcs", S_MOD_TERM_FUNC_POINTERS}, {"coalesced", S_COALESCED}, {"interposing", S_INTERPOSING},
  {"thread_local_regular", S_THREAD_LOCAL_REGULAR}, {"thread_local_zerofill", S_THREAD_LOCAL_ZEROFILL},
  {"thread_local_variables", S_THREAD_LOCAL_VARIABLES},
  {"thread_local_init_function_pointers", S_THREAD_LOCAL_INIT_FUNCTION_POINTERS}, {0},
};

static const Word attributes[] = {
  {"none", 0}, {"pure_instructions", S_ATTR_PURE_INSTRUCTIONS}, {"no_toc", S_ATTR_NO_TOC},
  {"strip_static_syms", S_ATTR_STRIP_STATIC_SYMS}, {"no_dead_strip", S_ATTR_NO_DEAD_STRIP},
  {"live_support", S_ATTR_LIVE_SUPPORT}, {"self_modifying_code", S_ATTR_SELF_MODIFYING_CODE}, {"debug", S_ATTR_DEBUG},
  {0},
};
// clang-format on

static SectionKey key_of_known(const KnownSection *known) {
  return (SectionKey){string_of(known->name), known->flags, known->type, .entry_size = known->entry_size};
}

static SectionKey key_of_spelling(String spelling, uint32_t native_flags) {
  for (const KnownSection *known = known_sections; known < known_sections + COUNT_OF(known_sections); known++)
    if (known->name && string_equal(spelling, string_of(known->spelling))) return key_of_known(known);
  uint32_t type = native_flags & S_TYPE_MASK, flags = WRITABLE;
  if (string_starts_with(spelling, STRING("__TEXT,"))) flags = READ_ONLY;
  if (native_flags & (S_ATTR_PURE_INSTRUCTIONS | S_ATTR_SOME_INSTRUCTIONS)) flags = CODE;
  if (native_flags & S_ATTR_DEBUG) flags = 0;
  bool is_zero = type == S_ZEROFILL || type == S_GB_ZEROFILL || type == S_THREAD_LOCAL_ZEROFILL;
  return (SectionKey){spelling, flags, is_zero ? SECTION_ZEROS : SECTION_BYTES, .native_flags = native_flags};
}

/* ---- Choosing ---- */

static String take_trimmed(String *text, char separator) { return words_trim(words_take(text, separator)); }

static uint32_t bits_of(const Word *words, String word, const char *what, Trap *trap) {
  for (; words->word; words++)
    if (string_equal(word, string_of(words->word))) return words->bits;
  trap_reject(trap, NO_POSITION, "'%.*s' is no %s of a Mach-O section that belay knows", STRING_ARGS(word), what);
}

/* Assembly text has no way to quote one. */
static bool is_name(String name) {
  for (size_t i = 0; i < name.length; i++)
    if (name.bytes[i] <= ' ' || strchr("\"#%/;\\", name.bytes[i])) return false;
  return name.length && name.length <= MACHO_NAME_BYTES;
}

SectionKey macho_parse_section(Object *object, String specifier, bool holds_code) {
  Trap *trap = object->arena->trap;
  String rest = specifier, segment = take_trimmed(&rest, ','), section = take_trimmed(&rest, ',');
  String type = take_trimmed(&rest, ','), list = take_trimmed(&rest, ',');
  if (!is_name(segment) || !is_name(section) || rest.length)
    trap_reject(trap, NO_POSITION,
                "'%.*s' names no Mach-O section\nwrite \"segment,section\", each a word of at most 16 characters, and "
                "perhaps \",type,attribute+attribute\"",
                STRING_ARGS(specifier));
  uint32_t flags = type.length ? bits_of(types, type, "type", trap) : S_REGULAR;
  while (list.length) flags |= bits_of(attributes, take_trimmed(&list, '+'), "attribute", trap);
  if (holds_code) flags |= S_ATTR_SOME_INSTRUCTIONS;

  Buffer *name = &object->composed;
  name->size = 0;
  buffer_printf(name, "%.*s,%.*s", STRING_ARGS(segment), STRING_ARGS(section));
  SectionKey key = key_of_spelling(buffer_string(name), flags);
  if (object->sections.count > MAX_SECT) trap_reject(trap, NO_POSITION, "Mach-O has room for %d sections", MAX_SECT);
  VEC_FOR_EACH (earlier, &object->sections) {
    if (!string_equal(earlier->key.name, key.name)) continue;
    if (type.length && (earlier->key.native_flags ^ key.native_flags) & ~(uint32_t)S_ATTR_SOME_INSTRUCTIONS)
      trap_reject(trap, NO_POSITION, "section '%.*s' has had another type or other attributes", STRING_ARGS(key.name));
    if (!holds_code || earlier->key.flags & SECTION_EXECUTABLE) return earlier->key;
  }
  return key;
}

/* Weak definitions stand in for a group, each by itself. */
static void check_group(const Object *object, const SectionRequest *request) {
  if (request->role == ROLE_CONSTRUCTORS || request->role == ROLE_DESTRUCTORS)
    trap_reject(object->arena->trap, NO_POSITION,
                "Mach-O has no comdats, so it cannot run a constructor once for each");
}

SectionKey macho_choose_section(Object *object, const SectionRequest *request) {
  if (request->group) check_group(object, request);
  unsigned row = request->role;
  bool is_thread_local = known_sections[row].flags & SECTION_THREAD_LOCAL;
  if (request->name.length && is_thread_local)
    trap_reject(object->arena->trap, NO_POSITION, "in Mach-O, a thread-local variable cannot name its section");
  if (request->name.length) return macho_parse_section(object, request->name, row == ROLE_CODE);
  if (row == ROLE_LITERALS)
    row =
        request->number >= 4 && request->number <= 16 ? FOUR_BYTES + highest_bit(request->number / 4) : ROLE_CONSTANTS;
  if (row == ROLE_STUBS) row = ROLE_CODE;
  if (row == ROLE_POINTER) row = ROLE_RELOCATED_CONSTANTS;
  if (row == ROLE_DESTRUCTORS) row = ROLE_CONSTRUCTORS;
  return key_of_known(&known_sections[row]);
}

/* ---- Spelling ---- */

static void set_names(MachoSection *header, String spelling) {
  String segment = words_take(&spelling, ',');
  memcpy(header->segname, segment.bytes, MIN(segment.length, MACHO_NAME_BYTES));
  memcpy(header->sectname, spelling.bytes, MIN(spelling.length, MACHO_NAME_BYTES));
}

MachoSection macho_spell_section(const SectionKey *key, Trap *trap) {
  MachoSection header = {.flags = key->native_flags};
  String name = key->name;
  for (const KnownSection *known = known_sections; known < known_sections + COUNT_OF(known_sections); known++) {
    if (!known->name || !string_equal(key->name, string_of(known->name))) continue;
    name = string_of(known->spelling);
    header.flags = known->native_flags;
  }
  if (key->flags & SECTION_EXECUTABLE) header.flags |= S_ATTR_SOME_INSTRUCTIONS;
  if (name.length && memchr(name.bytes, ',', name.length)) {
    set_names(&header, name);
  } else if (words_take_prefix(&name, ".debug_")) {
    set_names(&header, STRING("__DWARF,__debug_"));
    memcpy(header.sectname + strlen("__debug_"), name.bytes, MIN(name.length, MACHO_NAME_BYTES - strlen("__debug_")));
    header.flags = S_ATTR_DEBUG;
  } else {
    trap_reject(trap, NO_POSITION, "Mach-O has no place for the section '%.*s'", STRING_ARGS(name));
  }
  return header;
}

static void print_names(Buffer *out, const MachoSection *header) {
  buffer_printf(out, "%.*s,%.*s", MACHO_NAME_BYTES, header->segname, MACHO_NAME_BYTES, header->sectname);
}

void macho_print_section(Buffer *out, const MachoSection *header) {
  print_names(out, header);
  for (const Word *type = types; type->word; type++)
    if (type->bits == (header->flags & S_TYPE_MASK)) buffer_printf(out, ",%s", type->word);
  char separator = ',';
  for (const Word *attribute = attributes; attribute->word; attribute++) {
    if (!(header->flags & attribute->bits)) continue;
    buffer_printf(out, "%c%s", separator, attribute->word);
    separator = '+';
  }
}

SectionKey macho_key_of(const MachoSection *header, Arena *arena) {
  Buffer name = {.arena = arena};
  print_names(&name, header);
  return key_of_spelling(buffer_string(&name), header->flags);
}
