#include "jit/thread_local.h"

#include <stdlib.h>

/* Copies are listed so that those of threads that outlive the image can be freed with it. */
typedef struct ThreadCopy {
  struct ThreadCopy *next, **link;
  ThreadStorage *storage;
  uint8_t *variables;
} ThreadCopy;

static void free_copy(void *argument) {
  ThreadCopy *copy = argument;
  pthread_mutex_lock(&copy->storage->lock);
  *copy->link = copy->next;
  if (copy->next) copy->next->link = copy->link;
  pthread_mutex_unlock(&copy->storage->lock);
  free(copy);
}

int thread_local_open(ThreadStorage *storage, const uint8_t *initial, size_t size, size_t alignment) {
  *storage = (ThreadStorage){.size = size, .alignment = alignment, .lock = PTHREAD_MUTEX_INITIALIZER};
  int problem = pthread_key_create(&storage->key, free_copy);
  if (!problem) storage->initial = initial;
  return problem;
}

void thread_local_close(ThreadStorage *storage) {
  if (!storage->initial) return;
  pthread_key_delete(storage->key);
  while (storage->copies) free_copy(storage->copies);
}

static ThreadCopy *make_copy(ThreadStorage *storage) {
  ThreadCopy *copy = malloc(sizeof *copy + storage->alignment + storage->size);
  if (!copy || pthread_setspecific(storage->key, copy)) {
    free(copy);
    return NULL;
  }
  uint8_t *variables = (uint8_t *)(copy + 1);
  variables += -(uintptr_t)variables & (storage->alignment - 1);
  memcpy(variables, storage->initial, storage->size);
  pthread_mutex_lock(&storage->lock);
  *copy = (ThreadCopy){storage->copies, &storage->copies, storage, variables};
  if (copy->next) copy->next->link = &copy->next;
  storage->copies = copy;
  pthread_mutex_unlock(&storage->lock);
  return copy;
}

void *thread_local_address(const ThreadVariable *variable) {
  ThreadCopy *copy = pthread_getspecific(variable->storage->key);
  if (!copy) copy = make_copy(variable->storage);
  return copy ? copy->variables + variable->offset : NULL;
}
