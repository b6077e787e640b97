/* The verifier: refuses what the later stages could not give a meaning.
 *
 * Requires    Only that indices are in range and each instruction has the fields and operand count of its op.
 * Guarantees  Types agree, intrinsics have their signatures, definitions dominate their reachable uses, phis
 *             match their predecessors, and statepoints follow their rules. Otherwise raises a located error.
 * Cost        Linear.
 */
#ifndef BELAY_IR_VERIFY_H
#define BELAY_IR_VERIFY_H

#include "ir/function.h"

void ir_verify_module(IrModule *module, Arena *scratch); /* Everything but the bodies. */

/* What the verifier saw on its way that few functions have, so that no stage need search for it. */
typedef struct IrRarities {
  bool has_assembly;
  bool has_expandable_intrinsics;
} IrRarities;

IrRarities ir_verify_function(const IrFunction *function, Arena *scratch);

#endif
