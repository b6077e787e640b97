#include "host/thread.h"

#include "host/region.h"
#include "host/windows/system.h"

#include <process.h>

_Static_assert(sizeof(SRWLOCK) <= sizeof(Lock), "a Lock holds the system's");

void host_lock(Lock *lock) { AcquireSRWLockExclusive((SRWLOCK *)lock); }
void host_unlock(Lock *lock) { ReleaseSRWLockExclusive((SRWLOCK *)lock); }

typedef struct Errand {
  void *(*run)(void *argument);
  void *argument;
} Errand;

static unsigned run_errand(void *allocated) {
  Errand errand = *(Errand *)allocated;
  free(allocated);
  errand.run(errand.argument);
  return 0;
}

bool host_start_thread(Thread *thread, size_t stack_bytes, void *(*run)(void *argument), void *argument) {
  Errand *errand = malloc(sizeof *errand);
  if (!errand) return false;
  *errand = (Errand){run, argument};
  thread->opaque =
      _beginthreadex(NULL, (unsigned)stack_bytes, run_errand, errand, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
  if (!thread->opaque) free(errand);
  return thread->opaque;
}

void host_join_thread(Thread thread) {
  WaitForSingleObject((HANDLE)thread.opaque, INFINITE);
  CloseHandle((HANDLE)thread.opaque);
}

/* Only a fiber's values are released when it ends, and a thread is one. */
int host_create_key(ThreadKey *key, void (*release)(void *value)) {
  DWORD index = FlsAlloc(release);
  key->opaque = index;
  return index == FLS_OUT_OF_INDEXES ? EAGAIN : 0;
}

/* The system's clears the last error, which the caller may be about to read. */
void *host_thread_value(ThreadKey key) {
  DWORD error = GetLastError();
  void *value = FlsGetValue((DWORD)key.opaque);
  SetLastError(error);
  return value;
}

bool host_set_thread_value(ThreadKey key, void *value) { return FlsSetValue((DWORD)key.opaque, value); }

/* There are none. */
bool host_watch_forks(void (*before)(void), void (*after)(void)) {
  (void)before, (void)after;
  return true;
}

uint32_t host_core_count(void) {
  DWORD_PTR allowed = 0, all;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  return MAX(count_bits(allowed), 1);
}

static uint64_t ticks_of(FILETIME time) { return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime; }

uint64_t host_thread_nanoseconds(void) {
  FILETIME created, ended, kernel = {0}, user = {0};
  GetThreadTimes(GetCurrentThread(), &created, &ended, &kernel, &user);
  return 100 * (ticks_of(kernel) + ticks_of(user));
}
