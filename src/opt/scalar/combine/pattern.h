/* Rewrite rules as data. A rule is a pattern, what replaces it, and perhaps a condition; each is a tree of nodes, laid
 * out in prefix order as bytes, so that a table of rules is one constant array. */
#ifndef BELAY_OPT_SCALAR_COMBINE_PATTERN_H
#define BELAY_OPT_SCALAR_COMBINE_PATTERN_H

#include "ir/op.h"

/* Its children follow it. */
typedef struct Pattern {
  uint8_t modifiers; /* The IrFlags that an instruction must have, or is given; and those below. */
  uint8_t kind;      /* An IrOp, or one of those below. IR_CALL is of the intrinsic `detail`. */
  uint8_t detail;
  uint8_t size; /* The bytes of its children. */
} Pattern;

enum {
  PATTERN_FLAGS = IR_NO_UNSIGNED_WRAP | IR_NO_SIGNED_WRAP | IR_EXACT | IR_DISJOINT | IR_NON_NEGATIVE,
  PATTERN_SAME_FLAGS = 0x40, /* It is given the flags of the instruction that it replaces. */
  PATTERN_ONE_USE = 0x80,
};

typedef enum PatternKind {
  PATTERN_RULE = IR_OP_COUNT,
  PATTERN_VALUE,     /* Any value; the same one wherever `detail` is the same. */
  PATTERN_CONSTANT,  /* Likewise a constant. */
  PATTERN_NUMBER,    /* `detail`, sign-extended. */
  PATTERN_SIGN_BIT,  /* Plus `detail`. */
  PATTERN_WIDTH,     /* Likewise. */
  PATTERN_SAME_TYPE, /* In a condition: whether two variables have one type, */
  PATTERN_IS_TRUTH,  /* or one is an i1. */
} PatternKind;

/* An icmp's `detail` is a predicate, or one of these. The first four match, and remember what they matched. */
typedef enum PatternPredicate {
  ANY_PREDICATE = 64,
  ANY_EQUALITY,
  ANY_UNSIGNED, /* Or an equality, */
  ANY_SIGNED,   /* likewise. */
  THAT_PREDICATE,
  THAT_NEGATED,
  THAT_SWAPPED,
  THAT_UNSIGNED,
} PatternPredicate;

enum { PATTERN_VARIABLES = 6, PATTERN_ROOT = PATTERN_VARIABLES - 1 };

static inline const Pattern *pattern_child(const Pattern *node) { return node + 1; }
static inline const Pattern *pattern_next(const Pattern *node) { return node + 1 + node->size / sizeof *node; }

typedef struct RuleTable {
  const Pattern *first, *end;
} RuleTable;

/* The rules whose patterns start with an operation, in the order in which they are tried. */
RuleTable rules_for(IrOp op);

#endif
