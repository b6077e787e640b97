/* The optimizer's passes over memory. Each takes linear time, since each question has a budget. */
#ifndef BELAY_OPT_SCALAR_MEMORY_MEMORY_H
#define BELAY_OPT_SCALAR_MEMORY_MEMORY_H

#include "opt/optimizer.h"

/* Promotion, as opt_promote_allocas does it. */
OptWork opt_split_allocas(Optimizer *optimizer);

/* Copy elision: reads a copy's source in place of the copy, or makes a value in the place that it is copied to. */
OptWork opt_elide_copies(Optimizer *optimizer);

/* Removes the stores, copies and fills that are overwritten, or whose object dies, before anything can read them.
 *
 * Guarantees  Whatever a collection may read is stored first. */
OptWork opt_remove_dead_stores(Optimizer *optimizer);

#endif
