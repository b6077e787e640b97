/* An inline statement on its way from constraints to text. */
#ifndef BELAY_ASM_STATEMENT_H
#define BELAY_ASM_STATEMENT_H

#include "asm/asm.h"

typedef struct AsmOperand AsmOperand;
struct AsmOperand {
  String codes;
  bool is_output, is_early, is_indirect;
  AsmOperand *partner; /* Of an input, the output whose place it shares; and the reverse. */
  IrValue argument;    /* 0 for a direct output, and for a label. */
  const IrType *type;  /* Of the value; for an indirect operand, of what is at its address, or NULL. */

  RegisterSet choices;
  uint32_t register_count; /* 0 if it is in none that is allocated. */
  String condition;        /* Of an output that is a flag. */
  AsmPlace place;
};

typedef struct Statement {
  IrFunction *function;
  const AsmTarget *target;
  const DagTarget *dag;
  const MirTarget *mir;
  Arena *scratch;
  String directives;                  /* For the function's extensions. */
  const AsmInstructionSet *other_set; /* If the function is in it. */

  IrValue call;
  const IrInlineAsm *source;
  SourcePosition position;
  uint32_t serial; /* Counts the function's statements, empty ones too. */

  AsmOperand *operands; /* As the text numbers them. After them, if there are labels, comes `exit`. */
  uint32_t operand_count;
  uint32_t label_count;
  AsmOperand *exit; /* An output that says which label the text jumped to, counting from 1; or NULL. */
  RegisterSet clobbers;
  uint32_t popped; /* BIT(depth) of the stacked inputs that the text takes off. */
} Statement;

#define statement_reject(statement, ...) trap_reject((statement)->scratch->trap, (statement)->position, __VA_ARGS__)

/* features.c: sets the two fields that follow from the function's features. */
void statement_read_features(Statement *statement);

/* constraints.c: sets the operands and gives each its place. */
void statement_place_operands(Statement *statement);

/* text.c: what the assembler is to see, which is empty if there is nothing for it to do. */
String statement_text(const Statement *statement);
String statement_label(const Statement *statement, uint32_t number);

/* frame.c. The first gives the text for the assembler, which records where each .cfi directive is in place of following
 * it. The second turns those records into rules. The third leaves the directives out. */
String statement_mark_frames(const Statement *statement, String text);
void statement_read_frames(const Statement *statement, String text, String marks, IrInlineAsm *assembly);
String statement_drop_frames(const Statement *statement, String text);

#endif
