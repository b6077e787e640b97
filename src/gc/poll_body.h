/* The module's poll, and how it is copied into a function.
 *
 * Cost        Linear in the body, and in the poll for each copy.
 */
#ifndef BELAY_GC_POLL_BODY_H
#define BELAY_GC_POLL_BODY_H

#include "ir/function.h"

#define GC_POLL_NAME "gc.safepoint_poll"

typedef struct GcPollPlace {
  IrValue anchor, thread;
} GcPollPlace;
typedef VEC(GcPollPlace) GcPollPlaces;

/* Comes before any body. Raises an error if some function needs polls and the module has none that would do. */
void gc_check_poll(const IrModule *module, Trap *trap);

/* The argument that a function gives the poll, or 0 if that takes none. */
IrValue gc_find_thread(const IrFunction *function, const IrGlobal *poll, Trap *trap);

/* No two places are in one block. */
void gc_inline_poll(IrFunction *function, const IrFunction *poll, const GcPollPlaces *places, Arena *scratch);

#endif
