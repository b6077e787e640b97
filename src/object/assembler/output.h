/* What the assembler made, and the module's text as it is given to it. */
#ifndef BELAY_OBJECT_ASSEMBLER_OUTPUT_H
#define BELAY_OBJECT_ASSEMBLER_OUTPUT_H

#include "object/assembler/assembler.h"
#include "section/format.h"

/* Starts the name of each statement's section. */
#define STATEMENT_PREFIX ".belay.statement."

/* Likewise of the section that a statement's `belay_frame_mark NUMBER` adds to. */
#define MARKS_PREFIX STATEMENT_PREFIX "marks."

/* What a dialect makes of a directive that keeps a symbol from being dropped. */
#define RETAIN_DIRECTIVE ".belay_retain"

/* Where a section's first byte is in the object. */
typedef struct Placement {
  SectionId section; /* 0 if it is left out. */
  uint64_t offset;
} Placement;

struct AssemblerOutput {
  const ObjectFile *file;
  Placement *placements; /* For each of its sections. */
};

/* What the assembler writes, for a target that has this format. */
const ObjectFormat *assembler_format(const ObjectFormat *format);

/* import.c */
_Noreturn void assembler_reject_output(Trap *trap, const ObjectFormat *format);

/* directives.c: the module's assembly, less the lines that the assembler could not follow without seeing the IR. */
void directives_print_rest(Buffer *out, const ModuleAssembly *own);

#endif
