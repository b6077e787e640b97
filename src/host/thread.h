/* Threads and locks. */
#ifndef BELAY_HOST_THREAD_H
#define BELAY_HOST_THREAD_H

#include "support/base.h"

/* A zeroed one is free, and none needs destroying. It does not move once it has been used. */
typedef struct Lock {
  uint64_t opaque[6];
} Lock;

void host_lock(Lock *lock);
void host_unlock(Lock *lock);

typedef struct Thread {
  uintptr_t opaque;
} Thread;

/* Returns false if the system has no thread to give. */
bool host_start_thread(Thread *thread, size_t stack_bytes, void *(*run)(void *argument), void *argument);
void host_join_thread(Thread thread);

/* A pointer that each thread has its own of, at first NULL. A key lasts as long as the process. */
typedef struct ThreadKey {
  uintptr_t opaque;
} ThreadKey;

/* `release` gets a thread's value, unless that is NULL, when the thread ends. Returns 0 or an errno value. */
int host_create_key(ThreadKey *key, void (*release)(void *value));
void *host_thread_value(ThreadKey key);
bool host_set_thread_value(ThreadKey key, void *value);

/* How many processors this process may run on: at least 1. */
uint32_t host_core_count(void);

/* The processor time that the calling thread has used. */
uint64_t host_thread_nanoseconds(void);

#endif
