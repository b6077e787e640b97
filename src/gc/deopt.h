/* Lowers guards and llvm.experimental.deoptimize.
 *
 * Guarantees  Each is a plain call of __llvm_deoptimize, with its deopt state, that ends its block.
 * Cost        Linear.
 */
#ifndef BELAY_GC_DEOPT_H
#define BELAY_GC_DEOPT_H

#include "ir/function.h"

void gc_lower_deoptimization(IrFunction *function, Arena *scratch);

#endif
