/* Scalarization of the aggregates and vectors that hold references.
 *
 * Requires    What gc_canonicalize_references guarantees.
 * Guarantees  No composite lives across a safepoint. A scalar reference is taken out of one only where that came from
 *             memory, a call, a cast or an argument.
 * Cost        As much as the values have parts.
 */
#ifndef BELAY_GC_REFERENCES_SCALARIZE_H
#define BELAY_GC_REFERENCES_SCALARIZE_H

#include "gc/references/crossings.h"

void gc_scalarize(GcBody *body);

#endif
