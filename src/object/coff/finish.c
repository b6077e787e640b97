/* What COFF wants of an object as a whole, beyond its code and data. */
#include "object/builder.h"
#include "object/coff/parts.h"
#include "object/linker_options.h"

static SourcePosition position_of(const Symbol *symbol) {
  return symbol->global ? symbol->global->position : NO_POSITION;
}

/* An offset into debug information is one from the start of its section. */
const CoffRelocationForm *coff_form_of(const Object *object, const Relocation *relocation, Trap *trap) {
  const ObjectTarget *target = object->target;
  const Symbol *symbol = object_symbol_at(object, relocation->symbol);
  bool is_offset = relocation->type == target->absolute32 && object_is_in_section(symbol) &&
                   !(object_section_at(object, symbol->section)->key.flags & SECTION_LOADED);
  for (const CoffRelocationForm *form = target->coff->forms; form->size; form++)
    if (form->type == (is_offset ? target->section_relative32 : relocation->type)) return form;
  if (relocation->type == target->relative64)
    trap_reject(trap, position_of(symbol), "COFF cannot hold the distance to '%.*s' in 64 bits",
                STRING_ARGS(symbol->name));
  trap_bug(trap, "COFF has no relocation %u", relocation->type);
}

/* ---- Relocations that COFF lacks ---- */

/* There is no GOT. An import library has a pointer to what it imports; any other is the object's own. */
static SymbolId find_pointer(Object *object, SymbolId id) {
  Symbol symbol = *object_symbol_at(object, id);
  SymbolId pointer = object_named_symbol(object, pointer_name(object->arena, symbol.global, symbol.name));
  if (symbol.global && symbol.global->marks & BIT(IR_MARK_DLL_IMPORT)) {
    object_symbol_at(object, id)->is_used = false; /* The library may not have that name. */
    return pointer;
  }
  if (object_symbol_at(object, pointer)->section) return pointer;
  SectionRequest request = {.role = ROLE_POINTER};
  if (symbol.binding != SYMBOL_LOCAL) {
    request.group = object->groups.count;
    VEC_PUSH(object->arena, &object->groups, (Group){pointer, .deduplicates = true});
  }
  SectionId section = object_place(object, request);
  object_define_local(object, pointer, section, data_append_pointer(object, section, id));
  if (request.group) object_symbol_at(object, pointer)->binding = SYMBOL_GLOBAL;
  return pointer;
}

/* Linkers keep a function's .xdata, and compare it before they fold two functions. So that names the maps. */
static void tie_map(Object *object, SectionId code, SymbolId map) {
  SectionRequest request = {ROLE_UNWIND_ENTRIES, .group = object_section_at(object, code)->key.group};
  data_append_image_address(object, object_place(object, request), map, 0);
}

static void replace_relocations(Object *object, SectionId id) {
  const ObjectTarget *target = object->target;
  Section section = *object_section_at(object, id);
  uint32_t kept = 0;
  VEC_FOR_EACH (relocation, &section.relocations) {
    if (!relocation->type) {
      tie_map(object, id, relocation->symbol);
      continue;
    }
    if (target->relocation_traits(relocation->type) & RELOCATION_USES_GOT) {
      relocation->type = target->relative32;
      relocation->symbol = find_pointer(object, relocation->symbol);
    }
    section.relocations.items[kept++] = *relocation;
  }
  object_section_at(object, id)->relocations.count = kept;
}

/* ---- Comdats ---- */

/* A signature must be in the symbol table, and in its group. One that is only a name goes at the group's start. */
static void settle_signature(Object *object, SectionId id) {
  GroupId group = object_section_at(object, id)->key.group;
  if (!group) return;
  Symbol *signature = object_symbol_at(object, object->groups.items[group].signature);
  if (!signature->section && !signature->global && !signature->is_used) {
    signature->section = id;
    signature->binding = object->groups.items[group].deduplicates ? SYMBOL_GLOBAL : SYMBOL_LOCAL;
  }
  if (!object_is_in_section(signature) || object_section_at(object, signature->section)->key.group != group)
    trap_reject(object->arena->trap, position_of(signature),
                "in COFF, '%.*s' must be defined in the comdat of that name", STRING_ARGS(signature->name));
  signature->is_temporary = false;
}

/* ---- Options for the linker ---- */

static void put_option(Buffer *out, const char *option, String argument, SourcePosition position) {
  bool is_quoted = false;
  for (size_t i = 0; i < argument.length; i++) {
    char c = argument.bytes[i];
    if (!c || c == '"')
      trap_reject(out->arena->trap, position, "an option for the linker cannot name what has a quote or a zero byte");
    is_quoted |= !((c | 32) >= 'a' && (c | 32) <= 'z') && !(c >= '0' && c <= '9') && c != '_' && c != '@';
  }
  buffer_printf(out, is_quoted ? " %s\"%.*s\"" : " %s%.*s", option, STRING_ARGS(argument));
}

static void put_symbol_options(Buffer *out, const Object *object, const Symbol *symbol) {
  bool is_gnu = coff_is_gnu(object);
  SourcePosition position = position_of(symbol);
  if (symbol->is_retained && !is_gnu) put_option(out, "/INCLUDE:", symbol->name, position);
  if (!symbol->section) return;
  if (symbol->global->marks & BIT(IR_MARK_DLL_EXPORT)) {
    put_option(out, is_gnu ? "-export:" : "/EXPORT:", symbol->name, position);
    if (symbol->type != SYMBOL_FUNCTION) buffer_print(out, is_gnu ? ",data" : ",DATA");
  } else if (is_gnu && symbol->visibility == SYMBOL_HIDDEN) { /* A DLL that names no export has all others. */
    put_option(out, "-exclude-symbols:", symbol->name, position);
  }
  if (is_gnu && symbol->section == SECTION_COMMON && object->options->output != OUTPUT_ASSEMBLY) {
    put_option(out, "-aligncomm:", symbol->name, position);
    buffer_printf(out, ",%u", lowest_bit(symbol->value));
  }
}

static void add_options(Object *object) {
  Buffer out = {.arena = object->arena};
  LinkerOptions options = linker_options_read(object->module, object->arena);
  VEC_FOR_EACH (words, &options)
    VEC_FOR_EACH (word, words) buffer_printf(&out, " %.*s", STRING_ARGS(*word));
  VEC_FOR_EACH (library, &object->module->libraries) put_option(&out, "/DEFAULTLIB:", *library, NO_POSITION);
  VEC_FOR_EACH (symbol, &object->symbols)
    if (symbol->global && symbol->binding != SYMBOL_LOCAL) put_symbol_options(&out, object, symbol);
  if (out.size)
    object_append(object, object_section(object, (SectionKey){.name = STRING(COFF_DIRECTIVE_SECTION)}), out.bytes,
                  out.size, 1);
}

/* Microsoft's linker aligns a common symbol by its size. */
static void settle_common(const Object *object, Symbol *symbol) {
  enum { MAX_ALIGNMENT = 32 };
  if (symbol->value > MAX_ALIGNMENT)
    trap_reject(object->arena->trap, position_of(symbol),
                "Microsoft's linker aligns a common symbol to at most %d bytes", MAX_ALIGNMENT);
  symbol->size = MAX(symbol->size, symbol->value);
}

void coff_finish(Object *object, uint64_t features) {
  (void)features;
  VEC_FOR_EACH (symbol, &object->symbols) {
    if (symbol->type == SYMBOL_IFUNC) trap_reject(object->arena->trap, position_of(symbol), "COFF has no ifuncs");
    if (symbol->section == SECTION_COMMON && !coff_is_gnu(object)) settle_common(object, symbol);
  }
  for (SectionId id = 1; id < object->sections.count; id++) {
    settle_signature(object, id);
    if (object_section_at(object, id)->key.flags & SECTION_EXECUTABLE) replace_relocations(object, id);
  }
  VEC_FOR_EACH (section, &object->sections)
    VEC_FOR_EACH (relocation, &section->relocations) object_symbol_at(object, relocation->symbol)->is_used = true;
  add_options(object);
}
