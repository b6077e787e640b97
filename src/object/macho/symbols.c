/* The table of symbols. A relocation has to name one of them, and names a label by the last one before it. */
#include "object/macho/parts.h"
#include "support/sort.h"

#include <stdlib.h>

/* Then no other image can tell its copy from another, and the linker need not export it. */
static bool may_be_hidden(const IrGlobal *global) {
  if (!global || global->linkage != IR_LINK_LINKONCE_ODR || global->visibility != IR_VISIBILITY_DEFAULT) return false;
  bool is_writable = global->kind == IR_GLOBAL_VARIABLE && !global->is_constant;
  return global->has_unnamed_address || (!is_writable && global->marks & BIT(IR_MARK_LOCAL_UNNAMED_ADDRESS));
}

uint16_t macho_describe_symbol(const Symbol *symbol) {
  bool is_weak = symbol->binding == SYMBOL_WEAK;
  if (!object_is_in_section(symbol)) return is_weak && !symbol->section ? N_WEAK_REF : 0;
  return (is_weak ? N_WEAK_DEF : 0) | (is_weak && may_be_hidden(symbol->global) ? N_WEAK_REF : 0) |
         (symbol->is_retained ? N_NO_DEAD_STRIP : 0) | (symbol->is_inner ? N_ALT_ENTRY : 0);
}

/* The table has them in this order. */
typedef enum SymbolKind { KIND_LOCAL, KIND_EXPORTED, KIND_UNDEFINED, KIND_UNLISTED } SymbolKind;

static SymbolKind kind_of(const Symbol *symbol) {
  if (!symbol->section) return symbol->is_used ? KIND_UNDEFINED : KIND_UNLISTED;
  if (symbol->section == SECTION_COMMON) return KIND_UNDEFINED;
  if (symbol->binding != SYMBOL_LOCAL) return KIND_EXPORTED;
  return symbol->is_temporary && symbol->is_inner && !symbol->global ? KIND_UNLISTED : KIND_LOCAL;
}

typedef struct Listing {
  SymbolId id;
  uint32_t name;        /* In the strings, */
  const char *spelling; /* which is here once they are complete. */
} Listing;

typedef VEC(Listing) ListingVec;

static uint32_t add_name(MachoWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  const Mangling *mangling = &writer->object->target->format->mangling;
  Buffer *out = &writer->strings;
  uint32_t start = (uint32_t)out->size;
  if (symbol->name.length && memchr(symbol->name.bytes, 0, symbol->name.length))
    trap_reject(writer->arena->trap, symbol->global ? symbol->global->position : NO_POSITION,
                "Mach-O cannot hold a name with a zero byte, as in '%s'", symbol->name.bytes);
  if (symbol->is_temporary) buffer_print(out, mangling->private_prefix);
  if (symbol->is_temporary && !symbol->global) {
    buffer_printf(out, "$%u", id);
  } else {
    if (!symbol->is_verbatim) buffer_print(out, mangling->global_prefix);
    buffer_put_string(out, symbol->name);
  }
  buffer_put8(out, 0);
  return start;
}

static int compare_names(const void *left, const void *right) {
  const Listing *a = left, *b = right;
  int order = strcmp(a->spelling, b->spelling);
  return order ? order : a->id < b->id ? -1 : 1;
}

static MachoSymbol encode(const MachoWriter *writer, const Symbol *symbol, SymbolKind kind) {
  enum { MOST_COMMON_ALIGNMENT = 1 << 15 };
  MachoSymbol entry = {.n_desc = macho_describe_symbol(symbol), .n_value = symbol->value};
  if (object_is_in_section(symbol)) {
    const MachoPart *part = &writer->parts[symbol->section];
    entry.n_type = N_SECT;
    entry.n_sect = (uint8_t)part->number;
    entry.n_value += part->header.addr;
  } else if (symbol->section == SECTION_ABSOLUTE) {
    entry.n_type = N_ABS;
  } else if (symbol->section == SECTION_COMMON) {
    if (symbol->value > MOST_COMMON_ALIGNMENT)
      trap_reject(writer->arena->trap, symbol->global ? symbol->global->position : NO_POSITION,
                  "Mach-O aligns a common symbol to at most %d bytes", MOST_COMMON_ALIGNMENT);
    entry.n_desc |= (uint16_t)(lowest_bit(symbol->value | MOST_COMMON_ALIGNMENT) << N_COMM_ALIGN_SHIFT);
    entry.n_value = symbol->size;
  }
  if (kind != KIND_LOCAL) entry.n_type |= N_EXT;
  if (kind != KIND_LOCAL && symbol->section && symbol->visibility >= SYMBOL_HIDDEN) entry.n_type |= N_PEXT;
  return entry;
}

static void list_symbol(MachoWriter *writer, Listing listing, SymbolKind kind) {
  const Symbol *symbol = object_symbol_at(writer->object, listing.id);
  MachoSymbol entry = encode(writer, symbol, kind);
  entry.n_strx = listing.name;
  if (object_is_in_section(symbol)) {
    if (object_section_at(writer->object, symbol->section)->start == listing.id) entry.n_desc = 0;
    VEC_PUSH(writer->arena, &writer->parts[symbol->section].anchors,
             sort_word((uint32_t)MIN(symbol->value, UINT32_MAX), writer->symbols.count));
  }
  VEC_PUSH(writer->arena, &writer->symbols, entry);
  writer->entries[listing.id] = writer->symbols.count;
}

void macho_list_symbols(MachoWriter *writer) {
  const Object *object = writer->object;
  ListingVec kinds[KIND_UNLISTED] = {0};
  bool *is_started = ARENA_ZEROED(writer->arena, bool, object->sections.count);
  buffer_put8(&writer->strings, 0);
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    SymbolKind kind = kind_of(symbol);
    if (kind == KIND_UNLISTED) continue;
    if (object_is_in_section(symbol) && !symbol->value && !symbol->is_inner) is_started[symbol->section] = true;
    VEC_PUSH(writer->arena, &kinds[kind], (Listing){id, .name = add_name(writer, id)});
  }
  VEC_FOR_EACH (section, &writer->order) {
    SymbolId start = object_section_at(object, *section)->start;
    if (!is_started[*section] && !macho_is_debug(&writer->parts[*section].header))
      VEC_PUSH(writer->arena, &kinds[KIND_LOCAL], (Listing){start, .name = add_name(writer, start)});
  }
  buffer_align(&writer->strings, 8);

  writer->entries = ARENA_ZEROED(writer->arena, uint32_t, object->symbols.count);
  for (SymbolKind kind = 0; kind < KIND_UNLISTED; kind++) {
    VEC_FOR_EACH (listing, &kinds[kind]) listing->spelling = (const char *)writer->strings.bytes + listing->name;
    if (kind != KIND_LOCAL && kinds[kind].count)
      qsort(kinds[kind].items, kinds[kind].count, sizeof(Listing), compare_names);
    VEC_FOR_EACH (listing, &kinds[kind]) list_symbol(writer, *listing, kind);
  }
  if (!fits_unsigned(writer->symbols.count, 24))
    trap_reject(writer->arena->trap, NO_POSITION, "Mach-O has room for 16,777,215 symbols");
  uint32_t locals = kinds[KIND_LOCAL].count, exported = kinds[KIND_EXPORTED].count;
  writer->kinds = (MachoDysymtab){LC_DYSYMTAB,
                                  sizeof(MachoDysymtab),
                                  .nlocalsym = locals,
                                  .iextdefsym = locals,
                                  .nextdefsym = exported,
                                  .iundefsym = locals + exported,
                                  .nundefsym = kinds[KIND_UNDEFINED].count};
  VEC_FOR_EACH (section, &writer->order)
    sort_words(writer->arena, writer->parts[*section].anchors.items, writer->parts[*section].anchors.count);
}

/* Of several at one place this takes the last, which is the one that linkers give the bytes to. */
MachoAnchor macho_anchor_at(const MachoWriter *writer, SectionId section, uint64_t offset) {
  const MachoPart *part = &writer->parts[section];
  if (!part->anchors.count)
    trap_reject(writer->arena->trap, NO_POSITION, "in Mach-O, only debug information can refer to debug information");
  const uint64_t *found = part->anchors.items;
  for (size_t count = part->anchors.count; count > 1; count -= count / 2)
    if (found[count / 2] >> 32 <= offset) found += count / 2;
  uint32_t entry = (uint32_t)*found;
  return (MachoAnchor){entry, (int64_t)(part->header.addr + offset - writer->symbols.items[entry].n_value)};
}

MachoAnchor macho_anchor_of(const MachoWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  return writer->entries[id] ? (MachoAnchor){writer->entries[id] - 1, 0}
                             : macho_anchor_at(writer, symbol->section, symbol->value);
}
