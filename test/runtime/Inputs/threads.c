/* Mutators take turns under a lock, which they give up only inside the allocator. */
#include "heap.h"

#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MUTATORS = 3, DEPTH = 60 };

static pthread_mutex_t world = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all_are_deep;
static belay_anchor *parked[MUTATORS];
static _Thread_local belay_anchor **own_context;
static atomic_bool is_over;

static Cell *park_and_allocate(int32_t value) {
  *own_context = belay_current_anchor();
  pthread_mutex_unlock(&world);
  if (value == 0) pthread_barrier_wait(&all_are_deep);
  sched_yield();
  pthread_mutex_lock(&world);
  heap_collect(parked, MUTATORS);
  *own_context = NULL;
  return heap_allocate(value);
}
BELAY_NATIVE_ENTRY(new_shared_cell, park_and_allocate);

int32_t mutate(int32_t depth);

static void *run_mutator(void *context) {
  own_context = context;
  pthread_mutex_lock(&world);
  expect(mutate(DEPTH), DEPTH * (DEPTH + 1) + DEPTH + 1);
  pthread_mutex_unlock(&world);
  return NULL;
}

/* Adds the program's own maps again and again, and removes them. */
static int churn_maps(struct dl_phdr_info *program, size_t size, void *unused) {
  (void)size, (void)unused;
  for (int i = 0; i < program->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
    if (segment->p_type != PT_NOTE || segment->p_align != 4) continue;
    belay_maps *copies[20];
    const char *notes = (const char *)program->dlpi_addr + segment->p_vaddr;
    for (int k = 0; k < 20; k++) expect(belay_add_maps(BELAY_MAP_COMPACT, notes, segment->p_memsz, &copies[k]), 0);
    for (int k = 0; k < 20; k++) belay_remove_maps(copies[k * 7 % 20]);
  }
  return 1;
}

static void *run_churn(void *unused) {
  for (; !is_over; sched_yield()) dl_iterate_phdr(churn_maps, unused);
  return NULL;
}

int main(void) {
  expect(belay_find_maps(BELAY_MAP_COMPACT), BELAY_MAP_OK);
  pthread_t mutators[MUTATORS], churn;
  pthread_barrier_init(&all_are_deep, NULL, MUTATORS);
  expect(pthread_create(&churn, NULL, run_churn, NULL), 0);
  for (int i = 0; i < MUTATORS; i++) expect(pthread_create(&mutators[i], NULL, run_mutator, &parked[i]), 0);
  for (int i = 0; i < MUTATORS; i++) pthread_join(mutators[i], NULL);
  is_over = true;
  return pthread_join(churn, NULL);
}
