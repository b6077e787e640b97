/* Export: writes implied safepoints out as explicit statepoints, for --emit=llvm.
 *
 * Requires    What gc_rewrite_calls guarantees.
 * Guarantees  LLVM's form, with no `bases`, IR_COPY or IR_KEEP_ALIVE.
 * Cost        As much as it writes: safepoints × roots.
 */
#ifndef BELAY_GC_EXPORT_H
#define BELAY_GC_EXPORT_H

#include "ir/function.h"

void gc_export_statepoints(IrFunction *function, Arena *scratch);

#endif
