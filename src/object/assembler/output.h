/* What the assembler made, and the module's text as it is given to it. */
#ifndef BELAY_OBJECT_ASSEMBLER_OUTPUT_H
#define BELAY_OBJECT_ASSEMBLER_OUTPUT_H

#include "lower/asm/asm.h"

/* Starts the name of each statement's section. */
#define STATEMENT_PREFIX ".belay.statement."

/* Likewise of the section that a statement's `belay_frame_mark NUMBER` adds to. */
#define MARKS_PREFIX STATEMENT_PREFIX "marks."

/* Where a section's first byte is in the object. */
typedef struct Placement {
  SectionId section; /* 0 if it is left out. */
  uint64_t offset;
} Placement;

/* An ELF file of either width. */
struct AsmOutput {
  Trap *trap;
  String file;
  bool is_wide;
  uint16_t machine;
  Elf64_Shdr *headers;
  uint32_t header_count, name_header;
  Placement *placements;
};

/* import.c. Each raises an error if the file is not as an assembler would write it. */
AsmOutput *output_open(String file, Arena *arena);
String output_contents(const AsmOutput *output, uint32_t header);
String output_section_name(const AsmOutput *output, uint32_t header);

/* directives.c: the module's assembly, less the lines that the assembler could not follow without seeing the IR. */
void directives_print_rest(Buffer *out, const IrModule *module);

#endif
