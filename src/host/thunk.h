/* Thunks: a few instructions of this processor's that lead to a function, and may be copied to any address. */
#ifndef BELAY_HOST_THUNK_H
#define BELAY_HOST_THUNK_H

#include "support/base.h"

enum { HOST_THUNK_BYTES = 32 };

/* Puts a constant in an integer argument, from the second to the fourth, and jumps to `function`. */
void host_write_forwarder(uint8_t *thunk, const void *function, unsigned argument, const void *value);

/* A thunk jumps to `destination`, with the route's address in the register that the linker's stubs may overwrite. */
typedef struct Route {
  _Atomic(void *) destination;
  void *function; /* For the destination to call. */
} Route;

void host_write_thunk(uint8_t *thunk, const Route *route);

/* A destination for which `function` is a `void *(Route *)`. It calls that, and jumps to the result with every argument
 * as it was, whatever the convention. */
void *host_detour(void);

#endif
