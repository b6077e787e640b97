/* The parts of the format's table, a file each, and what they share. */
#ifndef BELAY_OBJECT_COFF_PARTS_H
#define BELAY_OBJECT_COFF_PARTS_H

#include "object/assembly.h"
#include "object/coff/machine.h"
#include "section/format.h"

#define COFF_DIRECTIVE_SECTION ".drectve"

SectionKey coff_choose_section(Object *object, const SectionRequest *request);
void coff_finish(Object *object, uint64_t features);
void coff_write(const Object *object, const uint64_t *addresses, Sink sink, Arena *scratch);
ObjectFile *coff_read(String bytes, ErrorKind damage, Arena *arena);
extern const AssemblySyntax coff_syntax;

bool coff_is_gnu(const Object *object);

/* ---- sections.c ---- */

/* COFF has no groups. The section that has a group's signature is a comdat, and the others are associated with it. */
typedef struct CoffSpelling {
  String name;
  uint32_t characteristics; /* But for the alignment. */
  CoffSelection selection;
  SymbolId key; /* The signature, or 0 if the linker is to go by the name. */
} CoffSpelling;

CoffSpelling coff_spell_section(const Object *object, SectionId id, Arena *arena);
SectionKey coff_key_of(String name, uint32_t characteristics);
Group coff_group_of(CoffSelection selection);

/* A symbol in a comdat need not be, and cannot. */
bool coff_is_weak(const Object *object, const Symbol *symbol);

/* ---- finish.c ---- */

/* Raises an error if COFF has no such relocation. */
const CoffRelocationForm *coff_form_of(const Object *object, const Relocation *relocation, Trap *trap);

/* ---- The writer: symbols.c ---- */

typedef struct CoffPart {
  CoffSpelling spelling;
  CoffSection header;
  uint32_t number; /* In the file, from 1. */
  uint32_t entry;  /* Of its symbol. */
  uint32_t checksum;
} CoffPart;

typedef struct CoffWriter {
  const Object *object;
  Arena *arena;
  CoffPart *parts; /* By SectionId. */
  IndexVec order;
  bool is_big;

  Buffer symbols, strings;
  uint32_t symbol_count;
  uint32_t *entries; /* By SymbolId: its place in the table, or 0 if it has none. */
} CoffWriter;

/* Returns its offset. */
uint32_t coff_add_string(CoffWriter *writer, String string);

/* The sections have their numbers and headers. */
void coff_list_symbols(CoffWriter *writer);

#endif
