/* An object as assembly text. What depends on the format is in its AssemblySyntax. */
#ifndef BELAY_OBJECT_ASSEMBLY_H
#define BELAY_OBJECT_ASSEMBLY_H

#include "section/object.h"
#include "support/stream.h"

typedef struct AssemblyWriter {
  const Object *object;
  Arena *arena;
  Buffer *out;
  Table section_names; /* For the syntax to remember those that it has seen. */
} AssemblyWriter;

typedef struct AssemblySyntax {
  void (*print_origin)(const AssemblyWriter *writer); /* The source's name and its producers. May be NULL. */
  void (*print_section_header)(AssemblyWriter *writer, SectionId id);
  void (*print_symbol_attributes)(const AssemblyWriter *writer, SymbolId id);

  /* Of a relocation in data. Returns the bytes that it covers. */
  uint32_t (*print_relocation)(const AssemblyWriter *writer, const Relocation *relocation);
  bool aligns_by_powers; /* A common symbol's alignment is given as its logarithm. */
} AssemblySyntax;

/* Text from which the format's assembler makes an equivalent object. The functions must have been compiled with their
 * listings. */
void assembly_write(const Object *object, Sink sink, Arena *scratch);

/* For a syntax. */
void assembly_print_quoted(Buffer *out, String text);
void assembly_print_section_name(Buffer *out, String name);
void assembly_print_symbol(const AssemblyWriter *writer, SymbolId id);
void assembly_start_line(const AssemblyWriter *writer, const char *directive, SymbolId symbol);
void assembly_print_line(const AssemblyWriter *writer, const char *directive, SymbolId symbol);

#endif
