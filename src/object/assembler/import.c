/* Adds the sections, symbols and relocations of the assembler's object to ours. */
#include "object/assembler/output.h"

typedef struct Importer {
  const ObjectFile *file;
  Placement *placements;
  Object *object;
  GroupId *groups;   /* By the file's index, */
  SymbolId *symbols; /* as these are. */
} Importer;

_Noreturn void assembler_reject_output(Trap *trap, const ObjectFormat *format) {
  trap_raise(trap, ERROR_SYSTEM, NO_POSITION, "the assembler's output is not an object for this target in %s",
             assembler_format(format)->name);
}

void assembler_place_function(AssemblerOutput *output, const AsmFunction *assembly, const PlacedFunction *function) {
  VEC_FOR_EACH (place, &function->statements)
    output->placements[assembly->statements.items[place->number].section] =
        (Placement){function->section, place->offset};
}

static GroupId import_group(const Importer *importer, const Group *group) {
  Object *object = importer->object;
  SymbolId symbol = object_named_symbol(object, importer->file->symbols.items[group->signature].name);
  const IrGlobal *global = object_symbol_at(object, symbol)->global;
  if (global && global->comdat && string_equal(global->comdat->name, global->name)) return global->comdat->index + 1;
  VEC_PUSH(object->arena, &object->groups, (Group){symbol, group->deduplicates, group->selection});
  return object->groups.count - 1;
}

static bool is_statement(const FileSection *section) {
  return string_starts_with(section->key.name, STRING(STATEMENT_PREFIX));
}

static void import_section(const Importer *importer, SectionId index) {
  const FileSection *from = &importer->file->sections.items[index];
  if (from->is_bookkeeping || is_statement(from)) return;
  const ObjectFormat *format = importer->object->target->format;
  SectionKey key = format->dialect ? format->dialect->choose_section(importer->object, &from->key) : from->key;
  if (!key.name.length) return;
  key.group = importer->groups[key.group];
  key.link = importer->placements[key.link].section;
  uint32_t alignment = key.type == SECTION_CALL_FRAMES ? 4 : from->alignment; /* Padding would end that table. */
  SectionId section = object_section(importer->object, key);
  importer->placements[index] =
      (Placement){section, object_append(importer->object, section, from->bytes.bytes, from->size, alignment)};
  /* The assembler has settled the distances in it, so it must stay whole. */
  if (format->has_subsections && from->size && key.flags & SECTION_LOADED && key.type != SECTION_CALL_FRAMES)
    object_subsection(importer->object, section, importer->placements[index].offset);
}

static SymbolId import_symbol(const Importer *importer, const Symbol *from) {
  Object *object = importer->object;
  if (from->type == SYMBOL_SOURCE_FILE) return 0;
  bool is_local = from->binding == SYMBOL_LOCAL;
  Placement place = {from->section, 0};
  if (object_is_in_section(from)) {
    place = importer->placements[from->section];
    /* A statement that cannot be reached has no place, but a table may still list it. */
    if (!place.section && is_local) return object_section_at(object, 1)->start;
  }
  if (from->type == SYMBOL_SECTION) return object_label(object, place.section, place.offset);

  bool is_mapping = is_local && string_starts_with(from->name, STRING("$"));
  SymbolId id = is_mapping ? object_label(object, 0, 0) : object_assembler_symbol(object, from->name);
  Symbol *symbol = object_symbol_at(object, id);
  if (from->binding == SYMBOL_WEAK) symbol->binding = SYMBOL_WEAK;
  if (from->visibility) symbol->visibility = from->visibility;
  symbol->has_variant_convention |= from->has_variant_convention;
  if (from->type) symbol->type = from->type;
  if (!place.section) return id;
  if (symbol->section || (symbol->global && object_defines(symbol->global)))
    trap_reject(object->arena->trap, symbol->global ? symbol->global->position : NO_POSITION,
                "'%.*s' is also defined in assembly text", STRING_ARGS(from->name));
  const ObjectFormat *format = object->target->format;
  if (is_mapping || symbol->is_temporary) symbol->name = from->name;
  symbol->is_temporary = format->has_subsections && is_local &&
                         (is_mapping || string_starts_with(from->name, string_of(format->mangling.label_prefix)));
  symbol->is_inner = symbol->is_temporary || from->value ||
                     (object_is_in_section(from) && is_statement(&importer->file->sections.items[from->section]));
  symbol->section = place.section;
  symbol->value = place.offset + from->value;
  symbol->size = from->size;
  symbol->binding = from->binding;
  return id;
}

static void import_relocations(const Importer *importer, const FileSection *from, Placement place) {
  Object *object = importer->object;
  VEC_FOR_EACH (relocation, &from->relocations) {
    bool is_in_field = importer->file->has_addends_in_fields && relocation->type;
    if (relocation->offset > from->bytes.length ||
        (is_in_field && (from->bytes.length - relocation->offset < 4 || !object->target->load_addend)))
      assembler_reject_output(object->arena->trap, object->target->format);
    int64_t addend = relocation->addend;
    if (is_in_field)
      addend = object->target->load_addend(relocation->type, (const uint8_t *)from->bytes.bytes + relocation->offset);
    object_relocate(object, place.section, place.offset + relocation->offset, relocation->type,
                    importer->symbols[relocation->symbol], addend);
  }
}

void assembler_import(const AssemblerOutput *output, Object *object) {
  const ObjectFile *file = output->file;
  if (strcmp(file->architecture, object->target->architecture) != 0 || file->pointer_size != object->pointer_size)
    assembler_reject_output(object->arena->trap, object->target->format);
  Importer importer = {file, output->placements, object, ARENA_ZEROED(object->arena, GroupId, file->groups.count),
                       ARENA_ZEROED(object->arena, SymbolId, file->symbols.count)};
  for (GroupId i = 1; i < file->groups.count; i++) importer.groups[i] = import_group(&importer, &file->groups.items[i]);
  for (int is_linked = 0; is_linked < 2; is_linked++)
    for (SectionId i = 1; i < file->sections.count; i++)
      if (!file->sections.items[i].key.link == !is_linked) import_section(&importer, i);
  for (SymbolId i = 1; i < file->symbols.count; i++)
    importer.symbols[i] = import_symbol(&importer, &file->symbols.items[i]);
  for (SectionId i = 1; i < file->sections.count; i++)
    if (output->placements[i].section) import_relocations(&importer, &file->sections.items[i], output->placements[i]);
}
