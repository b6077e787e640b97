/* Rewrites the intrinsics that front ends seldom use in terms of other IR, so that no later stage knows of them:
 * constrained floating point, fixed point, and the rearrangements of vectors.
 *
 * Requires    A verified body.
 * Guarantees  A verified body that calls no intrinsic from IR_INTRINSIC_CONSTRAINED on.
 * Cost        Linear in the body, and in the lanes or bits of each call's type.
 */
#ifndef BELAY_EXPAND_EXPAND_H
#define BELAY_EXPAND_EXPAND_H

#include "ir/function.h"

void expand_intrinsics(IrFunction *function, Arena *scratch);

#endif
