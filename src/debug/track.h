/* Finds where the values of source variables are, in the final code.
 *
 * Two things are followed through the machine instructions: which assignment is in force for each variable, and which
 * registers and spill slots hold the values that assignments name. Nothing is kept alive for a debugger's sake, so a
 * value is visible from its definition until its last place is reused; a reference, only while collectors update it.
 *
 * Blocks are visited once, in reverse postorder. At a join, what all the predecessors agree on holds. At a loop's
 * header, so does only what the loop never changes; a value that it merely moves is found again at its next use.
 *
 * Requires    `code->lines`, which has every instruction's offset.
 * Guarantees  Within an interval, its assignment is the latest to its bits on every path, and its value is in place.
 * Cost        O(instructions), since only so many assignments and places are followed at once.
 */
#ifndef BELAY_DEBUG_TRACK_H
#define BELAY_DEBUG_TRACK_H

#include "debug/function.h"
#include "debug/survey.h"

/* One value that some bits of a variable are computed from. The further operands of a formula follow the first. */
typedef struct Assignment {
  uint32_t variable;
  Fragment fragment;
  IrValue before;
  const Formula *formula;
  uint8_t operand, operand_count;
  bool is_declaration;
  bool is_fixed; /* `where` is all there is to know. */
  Vreg vreg;     /* Otherwise, the value to follow; or 0 if the bits are now unknown. */
  Where where;
} Assignment;

typedef VEC(Assignment) AssignmentVec;

typedef struct Interval {
  Span span;
  uint32_t assignment;
  MirPlace place; /* Unless the assignment is fixed. */
} Interval;

typedef VEC(Interval) IntervalVec;

/* Of the assignments before one instruction, the last in the list wins. */
IntervalVec track_assignments(const Condenser *condenser, const CodeSurvey *survey, const AssignmentVec *assignments);

/* lists.c: gives the variables their entries. */
void lists_make(Condenser *condenser, const AssignmentVec *assignments, const IntervalVec *intervals);

#endif
