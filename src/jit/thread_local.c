/* A process has few keys, so all images share one. It leads to the thread's table of copies. */
#include "jit/thread_local.h"
#include "host/thread.h"

#include <errno.h>
#include <stdlib.h>

typedef struct Copy {
  void *allocation;
  uint8_t *variables;
} Copy;

/* Tables are listed so that an image's copies can be freed with it. Only its own thread reads one without the lock. */
typedef struct CopyTable {
  struct CopyTable *next, **link;
  Copy *copies;
  size_t capacity;
} CopyTable;

static struct {
  Lock lock;
  ThreadKey key;
  bool has_key;
  CopyTable *tables;
  size_t *free_numbers, free_count, number_count; /* There is room for every number to be free. */
} threads;

static void release_table(void *argument) {
  CopyTable *table = argument;
  host_lock(&threads.lock);
  *table->link = table->next;
  if (table->next) table->next->link = table->link;
  host_unlock(&threads.lock);
  for (size_t i = 0; i < table->capacity; i++) free(table->copies[i].allocation);
  free(table->copies);
  free(table);
}

static int take_number(size_t *number) {
  int problem = threads.has_key ? 0 : host_create_key(&threads.key, release_table);
  if (problem) return problem;
  threads.has_key = true;
  if (!threads.free_count) {
    size_t count = 2 * threads.number_count + 16, *numbers = realloc(threads.free_numbers, count * sizeof *numbers);
    if (!numbers) return ENOMEM;
    for (size_t next = count; next > threads.number_count;) numbers[threads.free_count++] = --next;
    threads.free_numbers = numbers;
    threads.number_count = count;
  }
  *number = threads.free_numbers[--threads.free_count];
  return 0;
}

int thread_local_open(ThreadStorage *storage, const uint8_t *initial, size_t size, size_t alignment) {
  size_t number = 0;
  host_lock(&threads.lock);
  int problem = take_number(&number);
  host_unlock(&threads.lock);
  if (!problem) *storage = (ThreadStorage){initial, size, alignment, number};
  return problem;
}

void thread_local_close(ThreadStorage *storage) {
  if (!storage->initial) return;
  host_lock(&threads.lock);
  for (CopyTable *table = threads.tables; table; table = table->next) {
    if (storage->number >= table->capacity) continue;
    free(table->copies[storage->number].allocation);
    table->copies[storage->number] = (Copy){0};
  }
  threads.free_numbers[threads.free_count++] = storage->number;
  host_unlock(&threads.lock);
}

static CopyTable *create_table(void) {
  CopyTable *table = calloc(1, sizeof *table);
  if (!table || !host_set_thread_value(threads.key, table)) {
    free(table);
    return NULL;
  }
  table->next = threads.tables;
  table->link = &threads.tables;
  if (table->next) table->next->link = &table->next;
  return threads.tables = table;
}

static uint8_t *make_copy(CopyTable *table, const ThreadStorage *storage) {
  if (!table && !(table = create_table())) return NULL;
  if (storage->number >= table->capacity) {
    Copy *copies = realloc(table->copies, threads.number_count * sizeof *copies);
    if (!copies) return NULL;
    memset(copies + table->capacity, 0, (threads.number_count - table->capacity) * sizeof *copies);
    table->copies = copies;
    table->capacity = threads.number_count;
  }
  uint8_t *allocation = malloc(storage->alignment + storage->size);
  if (!allocation) return NULL;
  uint8_t *variables = allocation + (-(uintptr_t)allocation & (storage->alignment - 1));
  table->copies[storage->number] = (Copy){allocation, variables};
  return memcpy(variables, storage->initial, storage->size);
}

void *thread_local_address(const ThreadVariable *variable) {
  const ThreadStorage *storage = variable->storage;
  if (!storage) return host_thread_local_address(&variable->foreign);
  CopyTable *table = host_thread_value(threads.key);
  uint8_t *variables = table && storage->number < table->capacity ? table->copies[storage->number].variables : NULL;
  if (UNLIKELY(!variables)) {
    host_lock(&threads.lock);
    variables = make_copy(table, storage);
    host_unlock(&threads.lock);
  }
  return variables ? variables + variable->offset : NULL;
}
