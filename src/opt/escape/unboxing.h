/* Objects that cross calls as their fields. Where all of a function's callers are known, a parameter or the result
 * becomes a struct. Whoever had the object reads the fields out of it, and a caller makes it again from a result.
 * Escape analysis then finds on both sides an object that goes nowhere. */
#ifndef BELAY_OPT_ESCAPE_UNBOXING_H
#define BELAY_OPT_ESCAPE_UNBOXING_H

#include "opt/ipo/program.h"

enum { MOST_UNBOXED_FIELDS = 6 };

typedef struct Unboxed {
  const IrType *type; /* A member for each offset; and for a result that may be null, whether it is not. */
  uint32_t count, offsets[MOST_UNBOXED_FIELDS];
  const IrGlobal *allocator;
  const IrConstant *size, *header;
} Unboxed;

/* Between the last two stages: changes those functions' types, and sets their summaries' `unboxed`.
 *
 * Guarantees  No object that is unboxed has escaped, and none that is passed is written to or compared by the callee.
 * Cost        Linear in the module.
 */
void opt_plan_unboxing(Program *program, Arena *scratch);

/* Brings a body up to date with that, as it is taken up for the last stage. */
OptWork opt_unbox(Optimizer *optimizer);

#endif
