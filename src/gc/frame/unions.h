/* Takes the references out of unions. A word that is a reference only sometimes cannot be reported, so the alloca keeps
 * only its other contents, and the reference moves to variables of its own, which are null at other times.
 *
 * Requires    Each local's unions are given as gc_find_hidden_references left them. None that is doubtful is chosen.
 * Guarantees  No chosen union is accessed as a reference. Where it cannot be known that one is a reference, and it is
 *             read as one after a safepoint, gc_check_provenance will raise an error.
 * Cost        That of finding them.
 */
#ifndef BELAY_GC_FRAME_UNIONS_H
#define BELAY_GC_FRAME_UNIONS_H

#include "gc/frame/hidden.h"

/* The first step: makes scalar the accesses that take a union's reference together with others. If it returns true,
 * the locals must be found again. */
bool gc_scalarize_union_accesses(const GcLocals *locals);

void gc_separate_unions(const GcLocals *locals, const IndexVec *chosen);

#endif
