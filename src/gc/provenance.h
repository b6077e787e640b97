/* Refuses what would have a collector take something else for the start of an object.
 *
 * Every reference is made in a way that is known to give a base, or from others that gc/references/bases.h follows, or
 * else it is unproven. An unproven one may be used like any other, but no safepoint may see it.
 *
 * Requires    What gc_bypass_calls, gc_canonicalize_references and gc_scalarize guarantee, and rooted allocas.
 * Guarantees  Nothing unproven lives across a safepoint or is asked for its base. No safepoint follows the store of an
 *             unproven or derived pointer in a rooted alloca. None comes before a variadic reference is read.
 * Cost        Linear.
 */
#ifndef BELAY_GC_PROVENANCE_H
#define BELAY_GC_PROVENANCE_H

#include "gc/references/crossings.h"

/* Of an instruction whose value holds references. */
bool gc_is_unproven(const IrFunction *function, const IrInst *inst);

void gc_check_provenance(GcBody *body);

#endif
