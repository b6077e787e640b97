/* What the lowering of intrinsics asks of a target: the instructions that are too rare to be worth selecting. */
#ifndef BELAY_LOWER_INTRINSICS_TARGET_H
#define BELAY_LOWER_INTRINSICS_TARGET_H

#include "ir/function.h"

typedef struct Lowering Lowering;

/* Inline assembly on fixed registers that is assembled already. If its last constraint is "n", that operand is one
 * more byte of code. */
typedef struct Snippet {
  const char *intrinsic; /* The name after "llvm.", if it is one. */
  const char *constraints, *text;
  String code;
} Snippet;

#define SNIPPET_BYTES(bytes)                                                                                           \
  { bytes, sizeof(bytes) - 1 }
#define SNIPPET_WORDS(...)                                                                                             \
  { (const char *)(const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) }

/* A register of 32 bits, two of which choose the rounding. */
typedef struct RoundingControl {
  Snippet read, write;
  uint8_t shift;
  uint8_t settings[4]; /* For toward zero, to nearest, upward and downward. */
} RoundingControl;

/* Code that loads a static chain and jumps, with room for the two addresses. */
typedef struct Trampoline {
  String code;
  uint8_t function_offset, chain_offset;
} Trampoline;

typedef struct IntrinsicTarget {
  const Snippet *snippets;     /* Ends with one that has no name. */
  RoundingControl controls[2]; /* The second may be empty. */
  Trampoline trampoline;

  /* Each may be NULL. The first two give an empty snippet for what the target does not have. */
  Snippet (*name_register)(const Lowering *self, String name, bool writes);
  Snippet (*access_segment)(const Lowering *self, uint32_t address_space, unsigned bytes, bool writes);

  /* Says one of the target's own intrinsics in plain IR, or returns false. `name` follows "llvm.". */
  bool (*lower)(const Lowering *self, String name, IrValue *result);
} IntrinsicTarget;

#endif
