/* llvm.gcroot, the older way to name roots: an alloca is one throughout its function, wherever it is made, and starts
 * as zero.
 *
 * Cost        Linear.
 */
#ifndef BELAY_GC_GCROOT_H
#define BELAY_GC_GCROOT_H

#include "ir/function.h"

typedef struct GcRoot {
  IrValue alloca;
  const IrConstant *metadata;
} GcRoot;

typedef struct GcRoots {
  VEC(GcRoot) list; /* Those with metadata come first. */
  uint32_t metadata_count;
  const bool *is_root; /* For each of the values that there were. */
  uint32_t value_count;
} GcRoots;

GcRoots gcroot_find(const IrFunction *function, Arena *scratch);

/* Removes the calls that name the roots, and their lifetime markers, since a collector may read them at any time. */
void gcroot_remove_marks(IrFunction *function, const GcRoots *roots);

/* No strategy has barriers, so llvm.gcread and llvm.gcwrite become a load and a store. */
void gcroot_lower_barriers(IrFunction *function);

/* For a strategy with frame tables: leaves each root in the frame, as a rooted alloca. */
void gcroot_keep_in_frame(IrFunction *function, Arena *scratch);

#endif
