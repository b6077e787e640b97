#include "host/thread.h"

#include <pthread.h>
#include <sched.h>

/* In Linux's C libraries, PTHREAD_MUTEX_INITIALIZER is all zeros. */
_Static_assert(sizeof(pthread_mutex_t) <= sizeof(Lock), "a Lock holds a mutex");

void host_lock(Lock *lock) { pthread_mutex_lock((pthread_mutex_t *)lock); }
void host_unlock(Lock *lock) { pthread_mutex_unlock((pthread_mutex_t *)lock); }

uint32_t host_core_count(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (uint32_t)CPU_COUNT(&cores);
}
