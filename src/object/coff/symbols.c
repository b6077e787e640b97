/* COFF's symbol table. Each section has a symbol, and a comdat's key comes straight after that. */
#include "object/coff/parts.h"

uint32_t coff_add_string(CoffWriter *writer, String string) {
  uint32_t offset = (uint32_t)writer->strings.size;
  buffer_put_string(&writer->strings, string);
  buffer_put8(&writer->strings, 0);
  return offset;
}

/* Returns its place. `auxiliary` may be NULL. */
static uint32_t put_entry(CoffWriter *writer, String name, CoffSymbol entry, const void *auxiliary) {
  if (name.length && name.length <= COFF_NAME_BYTES)
    memcpy(entry.name, name.bytes, name.length);
  else
    entry.long_name[1] = coff_add_string(writer, name);
  entry.auxiliary_count = auxiliary != NULL;
  Buffer *out = &writer->symbols;
  buffer_put(out, &entry, writer->is_big ? offsetof(CoffSymbol, type) : COFF_SECTION_HIGH_HALF);
  buffer_put(out, (const char *)&entry + offsetof(CoffSymbol, type), sizeof entry - offsetof(CoffSymbol, type));
  if (auxiliary) buffer_put(out, auxiliary, writer->is_big ? sizeof entry : COFF_SYMBOL_BYTES);
  uint32_t place = writer->symbol_count;
  writer->symbol_count += 1U + entry.auxiliary_count;
  return place;
}

static CoffSymbol entry_of(const CoffWriter *writer, const Symbol *symbol) {
  uint64_t value = symbol->section == SECTION_COMMON ? symbol->size : symbol->value;
  if (!fits_unsigned(value, 32))
    trap_reject(writer->arena->trap, symbol->global ? symbol->global->position : NO_POSITION,
                "COFF has only 32 bits for the value or size of '%.*s'", STRING_ARGS(symbol->name));
  CoffSymbol entry = {.value = (uint32_t)value,
                      .type = symbol->type == SYMBOL_FUNCTION ? IMAGE_SYM_TYPE_FUNCTION : 0,
                      .storage_class = symbol->binding == SYMBOL_LOCAL && symbol->section ? IMAGE_SYM_CLASS_STATIC
                                                                                          : IMAGE_SYM_CLASS_EXTERNAL};
  if (object_is_in_section(symbol)) entry.section = (int32_t)writer->parts[symbol->section].number;
  if (symbol->section == SECTION_ABSOLUTE) entry.section = IMAGE_SYM_ABSOLUTE;
  return entry;
}

static void list_symbol(CoffWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  writer->entries[id] = put_entry(writer, symbol->name, entry_of(writer, symbol), NULL);
}

/* A weak symbol is undefined, and falls back on another, which must be external. To tell that one from those of other
 * objects, its name ends in one that only this object can define. */
static void list_weak_symbol(CoffWriter *writer, SymbolId id, String unique) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  CoffSymbol fallback = entry_of(writer, symbol);
  if (!symbol->section) fallback.section = IMAGE_SYM_ABSOLUTE;
  CoffWeakRecord record = {writer->symbol_count + 2, .search = IMAGE_WEAK_EXTERN_SEARCH_ALIAS};
  writer->entries[id] =
      put_entry(writer, symbol->name, (CoffSymbol){.storage_class = IMAGE_SYM_CLASS_WEAK_EXTERNAL}, &record);
  Buffer name = {.arena = writer->arena};
  buffer_printf(&name, ".weak.%.*s.default.%.*s", STRING_ARGS(symbol->name), STRING_ARGS(unique));
  put_entry(writer, buffer_string(&name), fallback, NULL);
}

static String find_unique_name(const Object *object) {
  String shared = STRING("");
  VEC_FOR_EACH (symbol, &object->symbols) {
    if (!object_is_in_section(symbol) || symbol->binding != SYMBOL_GLOBAL) continue;
    if (!object->groups.items[object_section_at(object, symbol->section)->key.group].deduplicates) return symbol->name;
    if (!shared.length) shared = symbol->name;
  }
  return shared;
}

static void list_section(CoffWriter *writer, CoffPart *part) {
  const CoffSpelling *spelling = &part->spelling;
  bool is_associated = spelling->selection == IMAGE_COMDAT_SELECT_ASSOCIATIVE;
  uint32_t leader = is_associated ? writer->parts[object_symbol_at(writer->object, spelling->key)->section].number : 0;
  CoffSectionRecord record = {part->header.size,
                              part->header.relocation_count,
                              .checksum = part->checksum,
                              .leader_low = (uint16_t)leader,
                              .selection = (uint8_t)spelling->selection,
                              .leader_high = (uint16_t)(leader >> 16)};
  part->entry =
      put_entry(writer, spelling->name,
                (CoffSymbol){.section = (int32_t)part->number, .storage_class = IMAGE_SYM_CLASS_STATIC}, &record);
  if (spelling->key && !is_associated) list_symbol(writer, spelling->key);
}

void coff_list_symbols(CoffWriter *writer) {
  const Object *object = writer->object;
  writer->entries = ARENA_ZEROED(writer->arena, uint32_t, object->symbols.count);
  VEC_FOR_EACH (id, &writer->order) list_section(writer, &writer->parts[*id]);
  String unique = find_unique_name(object);
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    bool is_listed =
        symbol->section ? !symbol->is_temporary || (symbol->is_used && !object_is_in_section(symbol)) : symbol->is_used;
    if (!is_listed || writer->entries[id]) continue;
    if (coff_is_weak(object, symbol))
      list_weak_symbol(writer, id, unique);
    else
      list_symbol(writer, id);
  }
}
