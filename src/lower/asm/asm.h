/* Inline and module assembly, by way of the system's assembler.
 *
 * Each inline statement is given its registers before anything else happens to the function. That settles its text,
 * and leaves the later stages no more than a call whose operands are in fixed places. All of a module's text is then
 * assembled in one run, each statement in a section of its own; so statements can share labels and macros, and the
 * size of each is known before its function is compiled. Their bytes go into the code, and their symbols and
 * relocations, and any other sections, into the object.
 *
 * No assembler is needed for empty statements, nor for module assembly that only has symbol directives.
 */
#ifndef BELAY_LOWER_ASM_ASM_H
#define BELAY_LOWER_ASM_ASM_H

#include "lower/asm/target.h"
#include "mir/target.h"
#include "object/object.h"

typedef struct AsmStatement {
  String text;
  SourcePosition position;

  /* Set by asm_assemble. */
  String code;
  String frame_marks; /* Two words for each .cfi directive that was reached: its number, and its offset in `code`. */
  uint32_t alignment;
  uint32_t section; /* In the assembler's output. */
} AsmStatement;

/* A function's statements that are not empty, by `IrInlineAsm.number`. */
typedef struct AsmFunction {
  VEC(AsmStatement) statements;
  bool is_assembled;
} AsmFunction;

/* Lowers a function's inline assembly. The first time, it lists the statements in `assembly`, allocating in `keep`;
 * if there are any, the function cannot go on. Once they are assembled, call it again on a fresh copy of the body.
 *
 * Requires    A verified body.
 * Guarantees  There is no IR_CALLBR. Each IrInlineAsm has `registers`, and each of its arguments and results is of a
 *             type that one register holds.
 * Cost        Linear.
 */
void asm_lower_function(IrFunction *function, const AsmTarget *target, const DagTarget *dag, const MirTarget *mir,
                        AsmFunction *assembly, Arena *keep, Arena *scratch);

/* Prints LLVM's assembly as GNU as wants it. For LLVM two slashes start a comment on every target, and Intel's syntax
 * has no prefixes unless it says so. */
void asm_print_text(Buffer *out, String text, const AsmTarget *target);

typedef struct AsmOutput AsmOutput;

/* Runs `program` on the module's assembly and the functions' statements, and gives those their code. */
AsmOutput *asm_assemble(const IrModule *module, const AsmTarget *target, const char *program,
                        AsmFunction *const *functions, uint32_t count, Arena *arena);

/* Whether the module's own assembly has more than symbol directives. */
bool asm_module_needs_assembler(const IrModule *module);

/* Says where a function's statements went; then adds all that the assembler made, but their bytes, to the object. */
void asm_place_function(AsmOutput *output, const AsmFunction *assembly, const PlacedFunction *function);
void asm_import(const AsmOutput *output, Object *object);

/* Applies the module's symbol directives to a finished object. */
void asm_apply_directives(Object *object);

#endif
