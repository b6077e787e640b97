/* Coroutines, in LLVM's switched-resume form.
 *
 * A coroutine becomes three functions: the ramp, which keeps its name and runs until it first suspends, and two that go
 * on from there, to resume it and to destroy it. Each is made from a body of its own, which is the coroutine's as it
 * was read. They agree on the frame because they find it in the same way, so they can be compiled on any threads.
 *
 * The frame starts as every C++ compiler's does: the two functions' addresses, the first null once the coroutine is
 * done, and then the promise.
 */
#ifndef BELAY_LOWER_COROUTINES_COROUTINES_H
#define BELAY_LOWER_COROUTINES_COROUTINES_H

#include "ir/function.h"

typedef enum CoroutinePart { COROUTINE_RESUME, COROUTINE_DESTROY, COROUTINE_RAMP } CoroutinePart;

struct IrCoroutine {
  IrGlobal source;                       /* As it was read, whatever becomes of the ramp. */
  const IrGlobal *parts[COROUTINE_RAMP]; /* In the order of their addresses in the frame. */
};

/* Adds the functions and variables that a module's coroutines need, if it lacks them. */
void coroutines_add_globals(IrModule *module, Arena *scratch);

/* What `load_body` does, for a function that has a `coroutine`. */
IrFunction *coroutines_load_body(IrModule *module, const IrGlobal *function, Arena *arena);

/* Requires    A verified body, of `function` or of the coroutine that it is a part of.
 * Guarantees  The result is a body of `function` with no llvm.coro.* in it. No collector scans a frame, so it is an
 *             error for a function that has one to leave a reference there.
 * Cost        Linear. Past a budget, values are put in the frame without asking whether they need to be.
 */
IrFunction *coroutines_lower(IrFunction *body, const IrGlobal *function, bool optimizes, Arena *scratch);

#endif
