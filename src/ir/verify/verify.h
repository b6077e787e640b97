/* The verifier: refuses what the later stages could not give a meaning.
 *
 * Requires    Only that indices are in range and each instruction has the fields and operand count of its op.
 * Guarantees  Types agree, intrinsics have their signatures, definitions dominate their reachable uses, phis
 *             match their predecessors, and statepoints follow their rules. Otherwise raises a located error.
 * Cost        Linear.
 */
#ifndef BELAY_IR_VERIFY_VERIFY_H
#define BELAY_IR_VERIFY_VERIFY_H

#include "ir/function.h"

void ir_verify_module(IrModule *module, Arena *scratch); /* Everything but the bodies. */

enum { IR_FIRST_SEGMENT = 256, IR_LAST_SEGMENT = 258 }; /* The address spaces of x86's gs, fs and ss. */

static inline bool ir_is_in_segment(const IrType *type) {
  return type->kind == IR_TYPE_POINTER && type->address_space >= IR_FIRST_SEGMENT &&
         type->address_space <= IR_LAST_SEGMENT;
}

/* No pass keeps these up to date: they hold only while the body is as it was verified. */
typedef struct IrSightings {
  bool has_allocas, calls_returns_twice;
  bool concerns_collector; /* By a safepoint or its projection, deopt state, a base query, or a resumed token. */
} IrSightings;

/* What the verifier saw on its way that few functions have, so that no stage need search for it. */
typedef struct IrRarities {
  bool has_assembly, has_large_values, has_coroutines, has_funclets;
  bool needs_anchor;   /* Lets others into its frame, by ways that its graph does not show. */
  bool needs_lowering; /* Has something that lower/intrinsics/lower.h may rewrite. */
  bool casts_to_base;  /* A cast or a freeze is marked as a base. */
  bool may_spin;       /* It has inlined a loop that need not end, whatever its own `mustprogress` says. */
  IrSightings sightings;
} IrRarities;

IrRarities ir_verify_function(const IrFunction *function, Arena *scratch);

#endif
