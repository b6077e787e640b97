/* Inline assembly.
 *
 * Each statement is given its registers before anything else happens to the function. That settles its text, and
 * leaves the later stages no more than a call whose operands are in fixed places. The function then waits until
 * object/assembler has given each statement its code.
 */
#ifndef BELAY_ASM_ASM_H
#define BELAY_ASM_ASM_H

#include "asm/target.h"
#include "mir/target.h"

typedef struct AsmStatement {
  String text;
  SourcePosition position;

  /* Set by the assembler. */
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

/* Whether a statement of the function names a register that a frame may be addressed from. */
bool asm_names_frame_register(const IrFunction *function, const AsmTarget *target, const MirTarget *mir,
                              Arena *scratch);

/* Prints LLVM's assembly as GNU as wants it. For LLVM two slashes start a comment on every target, and Intel's syntax
 * has no prefixes unless it says so. */
void asm_print_text(Buffer *out, String text, const AsmTarget *target);

#endif
