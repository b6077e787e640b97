/* The steps of the passes in gc/gc.h, in the order in which they may run. Each is linear in the body unless it
 * says otherwise. */
#ifndef BELAY_GC_PASSES_H
#define BELAY_GC_PASSES_H

#include "gc/body.h"

/* verify.c: raises an error at the first use of a reference that an explicit statepoint may have made stale. */
void gc_verify_safepoints(IrFunction *function, Arena *scratch);

/* polls.c: inlines the module's poll at the entry, and in each cycle that has no safepoint. */
#define GC_POLL_NAME "gc.safepoint_poll"
void gc_place_polls(IrFunction *function, Arena *scratch);

/* deopt.c: turns guards and llvm.experimental.deoptimize into calls of __llvm_deoptimize. */
void gc_lower_deoptimization(IrFunction *function, Arena *scratch);

/* calls.c */

/* Whether a plain call in a collected function may collect, and so must become a safepoint. */
bool gc_needs_safepoint(const IrFunction *function, const IrInst *call);

/* Whether a plain call has deopt state that must be recorded. */
bool gc_has_plain_deopt_state(const IrFunction *function, const IrInst *call);

/* Makes a plain call a safepoint, with the ID, patch bytes and flags that its attributes and bundles ask for. */
void gc_mark_safepoint(IrFunction *function, IrValue call, IrSafepointKind kind);

/* Turns each `tail call` that its convention guarantees into a `musttail` one. */
void gc_mark_guaranteed_tail_call(IrFunction *function, IrValue call);

/* Makes a call one of a runtime function, with other arguments. It keeps its bundles and function attributes. */
void gc_redirect_call(IrFunction *function, IrValue call, const char *name, const IrType *result,
                      const IrValue *arguments, uint32_t count);

/* locals.c: retypes the allocas that hold references where their types have none. Adds to `doubtful` those that must
 * not stay in memory, since other data shares such a place, or it is computed at run time. */
void gc_infer_alloca_types(IrFunction *function, IndexVec *doubtful, Arena *scratch);

/* frame.c */

/* Copies `byval` arguments that hold references into allocas, where they can be reported. */
void gc_copy_stack_arguments(IrFunction *function, Arena *scratch);

/* Marks the allocas that hold references IR_ROOTED. Raises an error for one that is dynamic or doubtful. */
void gc_root_allocas(IrFunction *function, const IndexVec *doubtful, Arena *scratch);

/* Moves the static allocas to the start of the entry block. */
void gc_gather_allocas(IrFunction *function);

/* clean.c */

/* Makes undefined references null, sees through what only renames a reference, and turns llvm.ptrmask into
 * a getelementptr. After this, only that, a phi or a select makes one reference from another. */
void gc_clean_references(IrFunction *function, Arena *scratch);

/* Gives the pair { ptr, i32 } to landing pads and resumes that pass a token along. */
void gc_retype_token_pads(IrFunction *function);

/* fold.c */

/* Turns explicit statepoints into listed safepoints, as calls with only deopt state must be already. */
void gc_fold_statepoints(IrFunction *function, Arena *scratch);

/* Turns explicit statepoints into implied safepoints, for a function that is to have others. */
void gc_dissolve_statepoints(IrFunction *function, Arena *scratch);

/* split.c: leaves no aggregate or vector of references live across a safepoint, and takes a scalar reference out of
 * one only where that came from memory, a call or an argument. Costs as much as the values have parts. */
void gc_split_composites(GcBody *body);

/* derived.c */

/* For implied safepoints, sets the function's `bases` and keeps them alive. Lowers the intrinsics that
 * ask for a base. */
void gc_keep_bases(GcBody *body);

/* Given a body whose events are the calls that return twice, keeps what lives across one in rooted allocas. The graph
 * has no edge for the second return, so at the safepoints before that such a reference may look dead. */
void gc_shelter_references(GcBody *body);

/* explicit.c: turns implied safepoints into explicit statepoints. Costs as much as it writes: safepoints × roots. */
void gc_make_explicit(IrFunction *function, Arena *scratch);

#endif
