/* What inline assembly asks of a target: its constraint letters, and how its assembler spells operands. */
#ifndef BELAY_ASM_TARGET_H
#define BELAY_ASM_TARGET_H

#include "dag/node/machine_type.h"
#include "ir/constant.h"
#include "support/buffer.h"

typedef enum AsmPlaceKind {
  ASM_REGISTER,
  ASM_MEMORY, /* At the address in a register. */
  ASM_IMMEDIATE,
  ASM_STACKED, /* On x87's stack, at depth `value`. It gets there and back by way of the address in a register. */
} AsmPlaceKind;

enum { STACK_DEPTH = 8 };

/* Where an operand is. */
typedef struct AsmPlace {
  AsmPlaceKind kind;
  Register registers[2]; /* A value of two words has its high half in the second. */
  uint32_t bits;         /* Of the value. */
  bool is_vector;        /* The value is. */
  String symbol;         /* Of an immediate, as the assembler knows it; or empty. */
  int64_t value;         /* Of an immediate; added to the symbol. */
} AsmPlace;

/* A constraint. Those that every target has, such as "r", "m" and "i", need not be listed. */
typedef struct AsmLetter {
  const char *code;
  AsmPlaceKind kind;
  RegisterSet registers;
  int64_t least, most; /* Immediates that certainly suit it. Others are used only if there is no alternative. */
} AsmLetter;

/* What tells the assembler of instructions that the preamble leaves out. */
typedef struct AsmExtension {
  const char *names; /* Of the features and processors that bring them, with spaces between. */
  const char *directive;
  unsigned least_version; /* Of GNU as, if 2.40 does not know the directive: 243 for 2.43. */
} AsmExtension;

/* A second instruction set, which belay does not write but a function's assembly may be in. */
typedef struct AsmInstructionSet {
  const char *feature, *triple_prefix; /* Either chooses it; the feature has the last word. */
  const char *entry, *exit;            /* Lines that go over to it and back, and change no register or flag. */
  const AsmLetter *letters;            /* Those that mean something else there. */
} AsmInstructionSet;

typedef struct AsmTarget {
  const char *cross_assembler; /* The name of GNU as for this target, on a host of another kind. */
  const char *preamble;        /* Enables the instructions that any function may use. */
  const char *resumption;      /* Undoes a change of instruction set in the module's assembly; or NULL. */
  const char *comment, *jump;
  const char *separator;    /* Of statements on a line, where a semicolon starts a comment; or NULL. */
  const char *literal_pool; /* Writes out the constants of `ldr r0, =value`; NULL if there is no such thing. */
  const char *filler;       /* A byte that does nothing, for where text in place comes out shorter than it did alone. */
  const AsmLetter *letters; /* Ends with a NULL code. */
  const AsmExtension *extensions;     /* NULL, or in the order that they are printed in, ending with NULL names. */
  const AsmInstructionSet *other_set; /* Or NULL. */

  /* The registers that overlap the one named; none for those that belay does not use, such as the flags.
   * Sets `*is_start` if the name stands for the low end of just one of them. */
  RegisterSet (*find_register)(String name, bool *is_start);

  /* The register that takes a high half, or NO_REGISTER if a pair cannot start at `low`. */
  Register (*pair_with)(Register low);

  /* `modifier` is 0 if there is none. Returns false if it does not suit the operand. */
  bool (*print_operand)(Buffer *out, const AsmPlace *place, char modifier, bool is_intel);

  /* Each prints lines that leave the flags alone: to set a register to a small number, and to whether a condition
   * such as "ne" holds. */
  void (*print_set)(Buffer *out, Register reg, uint32_t number);
  void (*print_test)(Buffer *out, Register reg, String condition);

  /* NULL without a stack of registers. The first gives the depth that a constraint or a name in braces stands for, or
   * -1. The second prints a line that pushes or pops an operand, or with no place, drops the top. */
  int (*find_stacked)(String code);
  void (*print_transfer)(Buffer *out, const AsmPlace *place, bool is_push);
} AsmTarget;

/* Prints an immediate's symbol and value, with no prefix. */
void asm_print_immediate(Buffer *out, const AsmPlace *place);

/* The number in a register's name, such as "xmm12", if it has that prefix and is below `limit`; otherwise -1. */
int asm_register_number(String name, const char *prefix, int limit);

#endif
