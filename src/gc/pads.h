/* Landing pads, between the form that LLVM's statepoints need and the one that can be compiled.
 *
 * Cost        Linear.
 */
#ifndef BELAY_GC_PADS_H
#define BELAY_GC_PADS_H

#include "ir/function.h"

/* Gives the pair { ptr, i32 } to landing pads and resumes that pass a token along. */
void gc_retype_token_pads(IrFunction *function);

/* Gives each invoke a landing pad of its own. LLVM relocates only through a pad of type token, so they get that type
 * if nothing needs their values. */
void gc_separate_pads(IrFunction *function, const Flow *flow, Arena *scratch);

#endif
