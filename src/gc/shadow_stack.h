/* The "shadow-stack" strategy, which needs no maps: each function links its roots into a list that the collector reads.
 *
 *   struct FrameMap   { int32_t root_count, metadata_count; const void *metadata[]; };
 *   struct StackEntry { struct StackEntry *next; const struct FrameMap *map; void *roots[]; };
 *   struct StackEntry *llvm_gc_root_chain;
 *
 * A root is an alloca named by llvm.gcroot. Those with metadata come first, and all start as zero. A root
 * that needs more alignment than its place has, and whose address can be seen, gets it by null roots before it.
 *
 * Guarantees  No llvm.gcroot, llvm.gcread or llvm.gcwrite is left. The entry is unlinked on every way out of the
 *             function, exceptions and guaranteed tail calls included.
 * Cost        Linear. The module's step reads these functions' bodies an extra time.
 */
#ifndef BELAY_GC_SHADOW_STACK_H
#define BELAY_GC_SHADOW_STACK_H

#include "ir/function.h"
#include "support/options.h"

/* Before any function is compiled: adds the list's head, the frame maps and the personalities that they need. */
void gc_add_shadow_stack_globals(IrModule *module, Trap *trap);

/* For a function with that strategy. */
void gc_lower_shadow_stack(IrFunction *function, const Options *options, Arena *scratch);

#endif
