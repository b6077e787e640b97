/* The passes that know what an allocation is. */
#ifndef BELAY_OPT_ESCAPE_ESCAPE_H
#define BELAY_OPT_ESCAPE_ESCAPE_H

#include "opt/optimizer.h"

/* Partial escape analysis, after Stadler, Würthinger and Mössenböck. A new object is *virtual* for as long as nothing
 * needs its address: its fields are variables, which a phi of objects copies. It is allocated where that ends.
 *
 * Theirs carries the state of all objects through each block, and goes round a loop until that settles. Here each web
 * of names is solved alone, on the blocks where it is live, and promotion makes the phis. An object that is stored in a
 * virtual one waits for the next run, by when that store is gone. And where a virtual object meets one in the heap,
 * it need not be allocated: once inlining is over, a flag may say which of the two a name is.
 *
 * Guarantees  No object is allocated twice, or more often than before. A safepoint is added only at the start of a
 *             block, and not while bits of a reference are held or a new object is being filled in.
 * Cost        Linear: what is left when the budget runs out stays in the heap.
 */
OptWork opt_remove_allocations(Optimizer *optimizer);

/* Remarks on each allocation that is left. */
OptWork opt_explain_allocations(Optimizer *optimizer);

/* Makes calls direct whose callee is read from a new object, such as a closure. Inlining those calls is what lets the
 * object go, so this must see past them: it reads the bodies of the functions that it expects them to call. Once it can
 * prove no more, it guesses.
 *
 * Cost        Linear.
 */
OptWork opt_resolve_closures(Optimizer *optimizer);

/* Removes the barriers of objects that have met no safepoint yet.
 *
 * Cost        Linear.
 */
OptWork opt_remove_barriers(Optimizer *optimizer);

/* Likewise, and makes one allocation of several that no other safepoint separates. No object can go afterwards. */
OptWork opt_fold_allocations(Optimizer *optimizer);

/* Removes the marks of polls that are in no loop, or in one that is known to be short. */
OptWork opt_remove_short_polls(Optimizer *optimizer);

#endif
