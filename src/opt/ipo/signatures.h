/* Functions whose callers are all known get the signatures that suit them. A parameter that is not used becomes an
 * empty struct, and so takes no register. A pointer that is only read through becomes what is read. A result that
 * nobody uses goes. Each parameter keeps its place, so no value is renumbered. */
#ifndef BELAY_OPT_IPO_SIGNATURES_H
#define BELAY_OPT_IPO_SIGNATURES_H

#include "opt/ipo/program.h"

/* Between the last two stages: changes those functions' types. Takes linear time. */
void opt_plan_signatures(Program *program, Arena *scratch);

/* Brings a body and its calls up to date with that, as it is taken up for the last stage. */
OptWork opt_apply_signatures(Optimizer *optimizer);

#endif
