/* Thread-local variables in images. The C library gives storage only to what its own loader has loaded, so code in
 * the JIT calls thread_local_address, and a variable's symbol stands for a ThreadVariable. */
#ifndef BELAY_JIT_THREAD_LOCAL_H
#define BELAY_JIT_THREAD_LOCAL_H

#include "host/library.h"

/* The name under which code calls thread_local_address. */
#define THREAD_LOCAL_FUNCTION "belay_thread_address"

/* All of an image's variables. A thread gets its copy when it first uses one. */
typedef struct ThreadStorage {
  const uint8_t *initial; /* NULL until it is open. */
  size_t size, alignment;
  size_t number; /* Its place in each thread's table. */
} ThreadStorage;

typedef struct ThreadVariable {
  const ThreadStorage *storage; /* NULL for one of the process's. */
  union {
    size_t offset;
    ProcessThreadLocal foreign;
  };
} ThreadVariable;

/* Returns 0 or an errno value. */
int thread_local_open(ThreadStorage *storage, const uint8_t *initial, size_t size, size_t alignment);
void thread_local_close(ThreadStorage *storage);

/* NULL if memory runs out. */
void *thread_local_address(const ThreadVariable *variable);

#endif
