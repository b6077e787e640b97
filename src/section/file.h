/* An object, an executable or a shared library as a format's reader sees it, in the terms of section/object.h.
 * Every index in it has been checked, and counts in the file's own tables, whose item 0 is unused. */
#ifndef BELAY_SECTION_FILE_H
#define BELAY_SECTION_FILE_H

#include "section/object.h"

typedef VEC(Relocation) RelocationVec;

typedef struct FileSection {
  SectionKey key;
  String bytes; /* Empty if it is all zeros. */
  uint64_t size, address;
  uint32_t alignment;
  bool is_bookkeeping;       /* The format's own: a table of symbols, say. */
  RelocationVec relocations; /* Their offsets have not been checked. */
} FileSection;

typedef struct ObjectFile {
  const char *architecture; /* As ObjectTarget names it; empty if it is none of belay's. */
  uint32_t pointer_size;
  bool is_linked; /* Then a symbol's value is its address. */
  bool has_addends_in_fields;
  VEC(FileSection) sections;
  VEC(Symbol) symbols;
  VEC(Group) groups;
  RelocationVec load_relocations; /* Of a linked file. Their offsets are addresses. */
} ObjectFile;

#endif
