/* The symbols of this process, and of shared libraries. */
#ifndef BELAY_HOST_LIBRARY_H
#define BELAY_HOST_LIBRARY_H

#include "support/base.h"

/* What the executable or one of its libraries exports under that name, or NULL. */
void *host_find_symbol(const char *name);

/* The same, in the libraries that generated code calls without being asked to, which are loaded if need be. */
void *host_find_support_symbol(const char *name);

/* The same, in the C++ library, whose symbols then become the process's. */
void *host_find_cxx_symbol(const char *name);

/* Its symbols become the process's, for good. Returns false if it cannot be loaded. */
bool host_load_library(const char *path);

/* A function that the C library leaves each program and library to have a copy of, since it registers something on
 * their behalf. It is `function`, with their handle for an argument. `function` is NULL for any other name. */
typedef struct HandleTaker {
  void *function;
  unsigned argument;
} HandleTaker;

HandleTaker host_find_handle_taker(const char *name);

/* Runs and forgets what has been registered under a handle, as closing a library does. */
void host_finalize_handle(void *handle);

/* A thread-local variable of the executable or of one of its libraries. */
typedef struct ProcessThreadLocal {
  uintptr_t opaque[3];
} ProcessThreadLocal;

/* Returns false unless `address` is in the calling thread's copy of one. */
bool host_identify_thread_local(const void *address, ProcessThreadLocal *variable);
void *host_thread_local_address(const ProcessThreadLocal *variable);

/* Calls the resolver of an ifunc, as the dynamic loader would. */
uintptr_t host_resolve_ifunc(uintptr_t resolver);

#endif
