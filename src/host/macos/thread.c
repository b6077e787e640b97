#include "host/thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* A zeroed mutex is not valid here, and an os_unfair_lock cannot be released by a child of the thread that took it. So
 * a Lock is a word, and the few threads that find it taken wait in one place. */
enum { FREE, TAKEN, WANTED };

static pthread_mutex_t waiting = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;

static _Atomic uint64_t *word_of(Lock *lock) { return (_Atomic uint64_t *)lock->opaque; }

void host_lock(Lock *lock) {
  if (atomic_compare_exchange_strong(word_of(lock), &(uint64_t){FREE}, TAKEN)) return;
  pthread_mutex_lock(&waiting);
  while (atomic_exchange(word_of(lock), WANTED) != FREE) pthread_cond_wait(&released, &waiting);
  pthread_mutex_unlock(&waiting);
}

void host_unlock(Lock *lock) {
  if (atomic_exchange(word_of(lock), FREE) != WANTED) return;
  pthread_mutex_lock(&waiting);
  pthread_cond_broadcast(&released);
  pthread_mutex_unlock(&waiting);
}

uint32_t host_core_count(void) {
  long count = sysconf(_SC_NPROCESSORS_ONLN);
  return count > 0 ? (uint32_t)count : 1;
}
