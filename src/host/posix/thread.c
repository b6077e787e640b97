#include "host/thread.h"
#include "host/region.h"

#include <pthread.h>
#include <time.h>

_Static_assert(sizeof(pthread_t) <= sizeof(Thread), "a Thread holds the system's");

bool host_start_thread(Thread *thread, size_t stack_bytes, void *(*run)(void *argument), void *argument) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes)) return false;
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t started;
  bool has_started = pthread_create(&started, &attributes, run, argument) == 0;
  pthread_attr_destroy(&attributes);
  if (has_started) thread->opaque = (uintptr_t)started;
  return has_started;
}

void host_join_thread(Thread thread) { pthread_join((pthread_t)thread.opaque, NULL); }

int host_create_key(ThreadKey *key, void (*release)(void *value)) {
  pthread_key_t created;
  int problem = pthread_key_create(&created, release);
  if (!problem) key->opaque = created;
  return problem;
}

void *host_thread_value(ThreadKey key) { return pthread_getspecific((pthread_key_t)key.opaque); }
bool host_set_thread_value(ThreadKey key, void *value) {
  return !pthread_setspecific((pthread_key_t)key.opaque, value);
}

bool host_watch_forks(void (*before)(void), void (*after)(void)) { return pthread_atfork(before, after, after) == 0; }

uint64_t host_thread_nanoseconds(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
