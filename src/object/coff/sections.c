/* COFF's sections. Those that it has in common with ELF have ELF's keys in the object, so that the JIT finds them. */
#include "object/coff/parts.h"

enum {
  READ_ONLY = SECTION_LOADED,
  WRITABLE = SECTION_LOADED | SECTION_WRITABLE,
  CODE = SECTION_LOADED | SECTION_EXECUTABLE,
  THREAD_LOCAL = WRITABLE | SECTION_THREAD_LOCAL,
};

#define CONSTANT_DATA (IMAGE_SCN_CNT_INITIALIZED_DATA | IMAGE_SCN_MEM_READ)

typedef struct KnownSection {
  const char *name, *spelling;
  uint32_t flags;
  SectionType type;
  uint32_t characteristics; /* If the flags do not give them. */
} KnownSection;

/* An image has room for 8 characters of a name. */
// clang-format off
static const KnownSection known_sections[] = {
  [ROLE_CODE] = {".text", ".text", .flags = CODE},
  [ROLE_CONSTANTS] = {".rodata", ".rdata", .flags = READ_ONLY},
  [ROLE_VARIABLES] = {".data", ".data", .flags = WRITABLE},
  [ROLE_ZEROED_VARIABLES] = {".bss", ".bss", WRITABLE, .type = SECTION_ZEROS},
  [ROLE_THREAD_VARIABLES] = {".tdata", ".tls$", .flags = THREAD_LOCAL},
  [ROLE_CALL_FRAMES] = {".pdata", ".pdata", READ_ONLY, .type = SECTION_UNWIND_INDEX},
  [ROLE_UNWIND_ENTRIES] = {".xdata", ".xdata", .flags = READ_ONLY},
  [ROLE_PATCH_SITES] = {"__patchable_function_entries", ".patches", .flags = WRITABLE},
  [ROLE_COUNT] = {COFF_DIRECTIVE_SECTION, COFF_DIRECTIVE_SECTION, .characteristics = IMAGE_SCN_LNK_INFO | IMAGE_SCN_LNK_REMOVE},
  {MAP_LLVM_SECTION, MAP_LLVM_SECTION, WRITABLE | SECTION_RETAINED, .characteristics = CONSTANT_DATA},
  {MAP_LLVM_SECTION, ".llvm_st", WRITABLE | SECTION_RETAINED, .characteristics = CONSTANT_DATA},
  {MAP_FAULT_SECTION, MAP_FAULT_SECTION, WRITABLE | SECTION_RETAINED, .characteristics = CONSTANT_DATA},
  {MAP_COMPACT_SECTION, ".belaygm", .flags = READ_ONLY},
  {MAP_NOTE_SECTION, ".belaygc", READ_ONLY, .type = SECTION_NOTES},
};

/* The roles that have no row of their own. The loader relocates even what is read-only. */
static const uint8_t shared_rows[ROLE_COUNT] = {
  [ROLE_RELOCATED_CONSTANTS] = ROLE_CONSTANTS, [ROLE_STRINGS] = ROLE_CONSTANTS, [ROLE_LITERALS] = ROLE_CONSTANTS,
  [ROLE_POINTER] = ROLE_CONSTANTS, [ROLE_ZEROED_THREAD_VARIABLES] = ROLE_THREAD_VARIABLES,
  [ROLE_EXCEPTION_TABLES] = ROLE_UNWIND_ENTRIES, [ROLE_STUBS] = ROLE_CODE,
};

static const uint8_t selections[] = {
  [IR_SELECT_ANY] = IMAGE_COMDAT_SELECT_ANY, [IR_SELECT_EXACT] = IMAGE_COMDAT_SELECT_EXACT_MATCH,
  [IR_SELECT_LARGEST] = IMAGE_COMDAT_SELECT_LARGEST, [IR_SELECT_SAME_SIZE] = IMAGE_COMDAT_SELECT_SAME_SIZE,
};
// clang-format on

static const KnownSection *find_known(String name, bool is_spelling) {
  for (const KnownSection *known = known_sections; known < known_sections + COUNT_OF(known_sections); known++)
    if (known->name && string_equal(name, string_of(is_spelling ? known->spelling : known->name))) return known;
  return NULL;
}

static SectionKey key_of_known(const KnownSection *known) {
  return (SectionKey){string_of(known->name), known->flags, .type = known->type};
}

/* ---- Choosing ---- */

/* The linker sorts these by name. Microsoft's own have priorities 200 ("compiler") and 400 ("lib"). */
static void name_list(Buffer *name, const Object *object, const SectionRequest *request) {
  bool constructs = request->role == ROLE_CONSTRUCTORS;
  uint32_t priority = request->number;
  if (coff_is_gnu(object)) {
    buffer_print(name, constructs ? ".ctors" : ".dtors");
    if (priority != DEFAULT_PRIORITY) buffer_printf(name, ".%05u", DEFAULT_PRIORITY - priority);
    return;
  }
  buffer_print(name, constructs ? ".CRT$XC" : ".CRT$XT");
  if (priority == DEFAULT_PRIORITY)
    buffer_put8(name, constructs ? 'U' : 'X');
  else if (priority == 200 || priority == 400)
    buffer_put8(name, priority == 200 ? 'C' : 'L');
  else
    buffer_printf(name, "%c%05u", "ACT"[(priority > 200) + (priority > 400)], priority);
}

/* An entry never goes back to an earlier section, so that the linker keeps them all in order. */
static SectionKey choose_list(Object *object, const SectionRequest *request) {
  object->composed.size = 0;
  name_list(&object->composed, object, request);
  const SectionKey *last = &VEC_LAST(&object->sections).key;
  SectionType type = request->role == ROLE_CONSTRUCTORS ? SECTION_CONSTRUCTORS : SECTION_DESTRUCTORS;
  if (last->type == type && last->group == request->group && string_equal(last->name, buffer_string(&object->composed)))
    return *last;
  return (SectionKey){buffer_string(&object->composed), coff_is_gnu(object) ? WRITABLE : READ_ONLY, type,
                      .group = request->group, .native_type = object->sections.count};
}

/* A linker drops nothing but comdats. */
static GroupId group_alone(Object *object, String owner) {
  SymbolId id = object_named_symbol(object, owner);
  const Symbol *symbol = object_symbol_at(object, id);
  if (!symbol->global || symbol->section || symbol->binding == SYMBOL_WEAK || symbol->is_retained) return 0;
  VEC_PUSH(object->arena, &object->groups, (Group){.signature = id});
  return object->groups.count - 1;
}

SectionKey coff_choose_section(Object *object, const SectionRequest *request) {
  if (request->role == ROLE_CONSTRUCTORS || request->role == ROLE_DESTRUCTORS) return choose_list(object, request);
  const KnownSection *known = &known_sections[request->role];
  if (!known->name) known = &known_sections[shared_rows[request->role]];
  SectionKey key = key_of_known(known);
  if (request->name.length) {
    known = find_known(request->name, true);
    key = known ? key_of_known(known) : (SectionKey){request->name, .flags = key.flags};
  }
  if (request->flags & SECTION_EXCLUDED) key.flags = SECTION_EXCLUDED;
  key.link = request->link;
  key.group = request->group;
  if (!key.group && !key.link && request->owner.length) key.group = group_alone(object, request->owner);
  return key;
}

/* ---- Spelling ---- */

static uint32_t characteristics_of(const SectionKey *key) {
  uint32_t bits = IMAGE_SCN_MEM_READ | key->native_flags;
  if (key->flags & SECTION_EXECUTABLE)
    bits |= IMAGE_SCN_CNT_CODE | IMAGE_SCN_MEM_EXECUTE;
  else
    bits |= key->type == SECTION_ZEROS ? IMAGE_SCN_CNT_UNINITIALIZED_DATA : IMAGE_SCN_CNT_INITIALIZED_DATA;
  if (key->flags & SECTION_WRITABLE) bits |= IMAGE_SCN_MEM_WRITE;
  if (key->flags & SECTION_EXCLUDED) bits |= IMAGE_SCN_LNK_REMOVE;
  return key->flags & SECTION_LOADED ? bits : bits | IMAGE_SCN_MEM_DISCARDABLE;
}

static bool has_role(const SectionKey *key, SectionRole role) {
  return string_equal(key->name, string_of(known_sections[role].name));
}

/* GNU ld knows a comdat by its section's name too, and keeps every associated section. So a function's unwind tables
 * are comdats of their own there, which LLD associates with it by their names. */
static void spell_for_gnu(CoffSpelling *spelling, const Object *object, const SectionKey *key, const Group *group,
                          Arena *arena) {
  const Symbol *signature = object_symbol_at(object, group->signature);
  const SectionKey *leader = &object_section_at(object, signature->section)->key;
  if (has_role(key, ROLE_CALL_FRAMES) || has_role(key, ROLE_UNWIND_ENTRIES)) {
    if (!group->deduplicates || signature->binding == SYMBOL_LOCAL || !has_role(leader, ROLE_CODE)) return;
    spelling->selection = IMAGE_COMDAT_SELECT_ANY;
    spelling->key = 0;
  }
  Buffer name = {.arena = arena};
  buffer_printf(&name, "%.*s$%.*s", STRING_ARGS(spelling->name), STRING_ARGS(signature->name));
  spelling->name = buffer_string(&name);
}

CoffSpelling coff_spell_section(const Object *object, SectionId id, Arena *arena) {
  const Section *section = object_section_at(object, id);
  const SectionKey *key = &section->key;
  const KnownSection *known = find_known(key->name, false);
  CoffSpelling spelling = {known ? string_of(known->spelling) : key->name,
                           .characteristics =
                               known && known->characteristics ? known->characteristics : characteristics_of(key)};
  if (section->alignment > COFF_MAX_ALIGNMENT)
    trap_reject(arena->trap, NO_POSITION, "section '%.*s' is to be aligned to %u bytes, but COFF's limit is %d",
                STRING_ARGS(spelling.name), section->alignment, COFF_MAX_ALIGNMENT);
  GroupId group_id = key->group || !key->link ? key->group : object_section_at(object, key->link)->key.group;
  if (!group_id) return spelling;

  const Group *group = &object->groups.items[group_id];
  spelling.characteristics |= IMAGE_SCN_LNK_COMDAT;
  spelling.key = group->signature;
  if (object_symbol_at(object, group->signature)->section != id)
    spelling.selection = IMAGE_COMDAT_SELECT_ASSOCIATIVE;
  else
    spelling.selection = group->deduplicates ? selections[group->selection] : IMAGE_COMDAT_SELECT_NODUPLICATES;
  if (coff_is_gnu(object) && known && known < &known_sections[ROLE_PATCH_SITES])
    spell_for_gnu(&spelling, object, key, group, arena);
  return spelling;
}

bool coff_is_weak(const Object *object, const Symbol *symbol) {
  return symbol->binding == SYMBOL_WEAK &&
         !(object_is_in_section(symbol) && object_section_at(object, symbol->section)->key.group);
}

/* ---- Reading ---- */

SectionKey coff_key_of(String name, uint32_t characteristics) {
  const KnownSection *known = find_known(name, true);
  if (known) return key_of_known(known);
  SectionKey key = {name, .native_flags = characteristics & IMAGE_SCN_MEM_SHARED};
  if (!(characteristics & IMAGE_SCN_MEM_DISCARDABLE)) key.flags |= SECTION_LOADED;
  if (characteristics & IMAGE_SCN_MEM_WRITE) key.flags |= SECTION_WRITABLE;
  if (characteristics & IMAGE_SCN_MEM_EXECUTE) key.flags |= SECTION_EXECUTABLE;
  if (characteristics & IMAGE_SCN_LNK_REMOVE) key.flags = SECTION_EXCLUDED;
  if (characteristics & IMAGE_SCN_CNT_UNINITIALIZED_DATA) key.type = SECTION_ZEROS;
  return key;
}

Group coff_group_of(CoffSelection selection) {
  Group group = {.deduplicates = selection != IMAGE_COMDAT_SELECT_NODUPLICATES};
  for (size_t i = 0; i < COUNT_OF(selections); i++)
    if (selections[i] == selection) group.selection = (uint8_t)i;
  return group;
}
