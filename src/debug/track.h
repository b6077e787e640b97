/* Finds where the values of source variables are, in the final code.
 *
 * Two things are followed through the machine instructions: which debug record is in force for each variable, and which
 * registers and spill slots hold the values that records name. Nothing is kept alive for a debugger's sake, so a value
 * is visible from its definition until its last place is reused.
 *
 * Blocks are visited once, in reverse postorder. At a join, what all the predecessors agree on holds. At a loop's
 * header, so does only what the loop never changes; a value that it merely moves is found again at its next use.
 *
 * Requires    `code->lines`, which has every instruction's offset.
 * Guarantees  Within an interval, its record is the latest for its part of the variable on every path, and the place
 * has the record's value. Cost        O(instructions), since only so many records and places are followed at once.
 */
#ifndef BELAY_DEBUG_TRACK_H
#define BELAY_DEBUG_TRACK_H

#include "debug/expression.h"

/* A debug record, in the back end's terms. */
typedef struct Assignment {
  uint32_t variable;
  const DebugRecord *record;
  const Formula *formula;
  Vreg vreg;     /* Its value, if that has to be followed. */
  bool is_fixed; /* Otherwise, whether it has this value: */
  Where where;
  uint32_t bits; /* Of the value. */
} Assignment;

typedef struct Interval {
  Span span;
  uint32_t assignment;
  Where where;
} Interval;

typedef VEC(Interval) IntervalVec;

/* The assignments are in source order. */
IntervalVec track_assignments(const MachineCode *code, const Assignment *assignments, uint32_t count,
                              uint32_t variable_count, Arena *scratch);

/* Where a slot is, as IN_MEMORY. */
Where track_slot(const MirFunction *function, SlotId slot);

#endif
