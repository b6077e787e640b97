/* Rewrites what front ends seldom use in terms of other IR, so that no later stage knows of it: constrained floating
 * point, fixed point, predicated and rearranged vectors, the floating-point environment, profiling hooks, and whatever
 * takes an instruction that the target has only as a snippet.
 *
 * Requires    A verified body.
 * Guarantees  A verified body that calls no intrinsic that IR_IS_LOWERED, and accesses no segment.
 * Cost        Linear in the body, and in the lanes or bits of each call's type.
 */
#ifndef BELAY_LOWER_INTRINSICS_LOWER_H
#define BELAY_LOWER_INTRINSICS_LOWER_H

#include "ir/registers.h"
#include "ir/verify/verify.h"
#include "lower/intrinsics/target.h"
#include "support/options.h"

/* `reserved` are the registers that the function may name. Updates `rarities`. */
void intrinsics_lower_function(IrFunction *function, const IntrinsicTarget *target, RegisterSet reserved,
                               const Options *options, IrRarities *rarities, Arena *scratch);

#endif
