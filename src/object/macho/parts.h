/* The parts of the format's table, a file each, and what they share. */
#ifndef BELAY_OBJECT_MACHO_PARTS_H
#define BELAY_OBJECT_MACHO_PARTS_H

#include "object/assembly.h"
#include "object/linker_options.h"
#include "object/macho/machine.h"
#include "section/format.h"

#define MACHO_UNWIND_SECTION ".compact_unwind"
#define MACHO_DESCRIPTOR_SECTION ".thread_vars"

SectionKey macho_choose_section(Object *object, const SectionRequest *request);
void macho_finish(Object *object, uint64_t features);
void macho_write(const Object *object, const uint64_t *addresses, Sink sink, Arena *scratch);
ObjectFile *macho_read(String bytes, ErrorKind damage, Arena *arena);
extern const AssemblySyntax macho_syntax;
extern const AssemblyDialect macho_dialect;

/* ---- sections.c ---- */

/* The key for "segment,section[,type[,attribute+...]]". Raises an error if that is not what it is. */
SectionKey macho_parse_section(Object *object, String specifier, bool holds_code);

/* A header with a section's names and flags. Raises an error if Mach-O has no place for the section. */
MachoSection macho_spell_section(const SectionKey *key, Trap *trap);

/* The reverse of each. */
void macho_print_section(Buffer *out, const MachoSection *header);
SectionKey macho_key_of(const MachoSection *header, Arena *arena);

static inline bool macho_is_debug(const MachoSection *header) { return header->flags & S_ATTR_DEBUG; }

/* compact_unwind.c: says that .eh_frame describes a function. */
void compact_unwind_add_dwarf(Object *object, SymbolId function, uint32_t size);

/* ---- finish.c ---- */

/* That of the SDK whose headers the module was made from, or 0. */
uint32_t macho_sdk_version(const IrModule *module, Arena *arena);

/* Older systems and their linkers know only LC_VERSION_MIN_MACOSX. */
static inline bool macho_has_build_version(const Object *object) {
  return object->target->system_version >= SYSTEM_VERSION(10, 14, 0);
}

/* The start of the entry of .eh_frame that has an offset in it. `*entry` is that of the last call, or 0. Returns
 * whether it is a common one. */
bool macho_find_frame_entry(String frames, uint64_t offset, uint64_t *entry);

/* ---- The writer: symbols.c, relocations.c ---- */

typedef struct MachoPart {
  MachoSection header;
  uint32_t number; /* In the file, from 1; or 0 if the section is left out. */
  uint8_t *bytes;  /* With the addends in them; NULL if it has no relocation. */
  VEC(MachoRelocation) relocations;
  VEC(uint64_t) anchors; /* Its listed symbols, as sort_word packs their offsets and places in `symbols`. */
} MachoPart;

typedef struct MachoWriter {
  const Object *object;
  const MachoMachine *machine;
  Arena *arena;
  MachoPart *parts; /* By SectionId. */
  IndexVec order;   /* Of those that are in the file. */

  VEC(MachoSymbol) symbols;
  uint32_t *entries; /* By SymbolId: its place there, plus 1; or 0. */
  MachoDysymtab kinds;
  Buffer strings;
} MachoWriter;

/* The sections have their addresses. */
void macho_list_symbols(MachoWriter *writer);
void macho_relocate_section(MachoWriter *writer, SectionId id);

/* A place, as an entry of the symbol table and a distance from that. */
typedef struct MachoAnchor {
  uint32_t entry;
  int64_t distance;
} MachoAnchor;

MachoAnchor macho_anchor_at(const MachoWriter *writer, SectionId section, uint64_t offset);
MachoAnchor macho_anchor_of(const MachoWriter *writer, SymbolId id);

/* The flags of a symbol that an entry's `n_desc` holds. */
uint16_t macho_describe_symbol(const Symbol *symbol);

#endif
