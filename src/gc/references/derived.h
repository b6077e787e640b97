/* Gets derived pointers across implied safepoints. One at a constant offset is cheaper to compute again than to keep,
 * and one into something that never moves is only bits. Any other is reported with its base, which must live as long;
 * unless the function has hundreds, when each is computed again from its distance to its base.
 *
 * Requires    What gc_canonicalize_references and gc_scalarize guarantee.
 * Guarantees  The function's `bases` are set and kept alive. No intrinsic that asks for a base is left.
 * Cost        Nearly linear.
 */
#ifndef BELAY_GC_REFERENCES_DERIVED_H
#define BELAY_GC_REFERENCES_DERIVED_H

#include "gc/references/crossings.h"

void gc_keep_bases(GcBody *body);

#endif
