/* Brings the intrinsics of older releases to the form that they have in LLVM 22. */
#ifndef BELAY_READ_COMMON_UPGRADE_H
#define BELAY_READ_COMMON_UPGRADE_H

#include "read/common/body.h"

/* Like ir_find_intrinsic, but knows the old names too. */
IrIntrinsic upgrade_find_intrinsic(Reader *reader, String name);

void upgrade_declaration(Reader *reader, IrGlobal *function);

/* Changes the call that is being built, and its operands, as upgrade_declaration changes its callee. */
void upgrade_call(Body *body, IrCall *call);

enum { STATEPOINT_CALLEE = 2 }; /* Its place among the arguments. */

/* Gives the statepoint that is being built the elementtype that a typed pointer implies, if `pointee` is not NULL. */
void upgrade_typed_callee(Body *body, IrCall *call, const IrType *pointee);

/* Rewrites every gc.statepoint, gc.result and gc.relocate of a finished body, in whichever dialect, to the form that
 * ir/function.h describes. Rejects what that form could not express, and leaves the other rules to the verifier. */
void upgrade_statepoints(Body *body);

#endif
