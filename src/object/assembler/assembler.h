/* Inline and module assembly, by way of the system's assembler.
 *
 * All of a module's text is assembled in one run, each inline statement in a section of its own; so statements can
 * share labels and macros, and the size of each is known before its function is compiled. Their bytes go into the
 * code, and their symbols and relocations, and any other sections, into the object.
 *
 * No assembler is needed for empty statements, nor for module assembly that only has symbol directives.
 */
#ifndef BELAY_OBJECT_ASSEMBLER_ASSEMBLER_H
#define BELAY_OBJECT_ASSEMBLER_ASSEMBLER_H

#include "asm/asm.h"
#include "section/format.h"

typedef struct AssemblerOutput AssemblerOutput;

/* The module's own assembly, as GNU as would have it. */
typedef struct ModuleAssembly {
  const IrModule *module;
  const ObjectFormat *format;
  String text;
} ModuleAssembly;

ModuleAssembly assembler_read_module(const IrModule *module, const AsmTarget *target, const ObjectFormat *format,
                                     Arena *arena);

/* Whether that has more than symbol directives. */
bool assembler_is_needed(const ModuleAssembly *own);

/* Runs `program` on the module's assembly and the functions' statements, and gives those their code. */
AssemblerOutput *assembler_run(const ModuleAssembly *own, const AsmTarget *target, const char *program,
                               AsmFunction *const *functions, uint32_t count, Arena *arena);

/* Says where a function's statements went; then adds all that the assembler made, but their bytes, to the object. */
void assembler_place_function(AssemblerOutput *output, const AsmFunction *assembly, const PlacedFunction *function);
void assembler_import(const AssemblerOutput *output, Object *object);

/* Applies the module's symbol directives to a finished object. */
void assembler_apply_directives(const ModuleAssembly *own, Object *object);

#endif
