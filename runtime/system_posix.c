/* What the runtime asks of Linux and of macOS alike. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "system.h"

#ifndef _WIN32
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t locks[LOCK_COUNT] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

void belay_lock(LockName name) { pthread_mutex_lock(&locks[name]); }
void belay_unlock(LockName name) { pthread_mutex_unlock(&locks[name]); }

void belay_stop_walk(uintptr_t return_address, const char *reason) {
  dprintf(STDERR_FILENO, "belay: cannot find the roots of the frame that waits at %#" PRIxPTR ": %s\n", return_address,
          reason);
  abort();
}

#endif
