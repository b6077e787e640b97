/* The passes that bring to one function what is known of the others. Each takes linear time. */
#ifndef BELAY_OPT_IPO_IPO_H
#define BELAY_OPT_IPO_IPO_H

#include "opt/optimizer.h"

/* Sets each call's promises from the version of its callee that can be seen, and uses a constant result. */
OptWork opt_describe_calls(Optimizer *optimizer);
void opt_describe_call(Optimizer *optimizer, IrValue call);

/* Replaces the arguments that are always one constant, and removes the stores to variables that nothing reads. */
OptWork opt_apply_globals(Optimizer *optimizer);

/* Inlining: of what must be, and of what costs little enough. The calls that it brings get their turn too.
 *
 * Guarantees  Two collectors never mix, a leaf's body stays free of safepoints, and deopt states are joined.
 * Cost        Linear in what is copied, which over the whole module is linear in the module, `alwaysinline` aside.
 */
OptWork opt_inline(Optimizer *optimizer);

/* The same for allocators and barriers, whose marks are then of no more use. */
OptWork opt_inline_marked(Optimizer *optimizer);

#endif
