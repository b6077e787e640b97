/* The runtime of managed_programs.py: `program move|stay THREADS` prints the result of each program.
 *
 * With `move`, every call into it copies every live object to fresh memory and spoils the old. Each thread runs all
 * the programs, in one heap; a collection waits until all have stopped. With -DUNMANAGED there are no maps. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#ifdef UNMANAGED
#define BELAY_NATIVE_ENTRY(entry, function) extern __typeof__(function) entry __attribute__((alias(#function)))
#else
#include <belay/runtime.h>
#endif

enum { INTS = 8, CAPACITY = 1 << 20, MAX_THREADS = 2, MAX_PROGRAMS = 4096 };

typedef struct Object {
  uint32_t ints[INTS];
  struct Object *links[2], *moved;
} Object;

typedef struct Mutator {
  pthread_t thread;
  void *anchor; /* While it is stopped. */
  uint32_t results[MAX_PROGRAMS];
} Mutator;

extern uint32_t (*const programs[])(void);

/* A ring, of which [start, end) is in use. */
static Object heap[CAPACITY];
static size_t start, end;
static int moves;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t collected = PTHREAD_COND_INITIALIZER;
static Mutator mutators[MAX_THREADS];
static _Thread_local Mutator *self;
static unsigned running, collections;

static void die(const char *why) {
  printf("runtime: %s\n", why);
  exit(90);
}

static Object *new_object(void) {
  if (end - start == CAPACITY) die("the heap is full");
  return &heap[end++ % CAPACITY];
}

#ifndef UNMANAGED
static void forward(void **root, void *old_end) {
  Object *object = *root;
  uintptr_t offset = (uintptr_t)object - (uintptr_t)heap;
  if (offset >= sizeof heap) return;
  if (offset % sizeof(Object)) die("a base is not the start of an object");
  if ((offset / sizeof(Object) - start) % CAPACITY >= *(size_t *)old_end - start) die("a root is stale");
  if (!object->moved) {
    Object *copy = new_object();
    *copy = *object;
    object->moved = copy;
  }
  *root = object->moved;
}

static void move_everything(void) {
  size_t old_end = end;
  for (int i = 0; i < MAX_THREADS; i++)
    if (mutators[i].anchor) belay_visit_roots(mutators[i].anchor, forward, &old_end);
  for (size_t scan = old_end; scan != end; scan++)
    for (int i = 0; i < 2; i++) forward((void **)&heap[scan % CAPACITY].links[i], &old_end);
  for (; start != old_end; start++) memset(&heap[start % CAPACITY], 0xdd, sizeof(Object));
}

static bool sum_deopt_values(const belay_frame *frame, void *sum) {
  uint32_t pointers = 0;
  belay_frame_deopt_value(frame, 0, &pointers, sizeof pointers);
  for (size_t i = 1; i < belay_frame_deopt_count(frame); i++, pointers >>= 1) {
    uintptr_t value = 0;
    if (!belay_frame_deopt_value(frame, i, &value, sizeof value)) die("a deopt value is missing");
    *(uint32_t *)sum += pointers & 1 ? *(uint32_t *)value : (uint32_t)value;
  }
  return false;
}
#endif

/* The last thread to stop collects, and lets them all go on. The caller holds the lock. */
static void leave_the_running(void) {
  if (--running) return;
#ifndef UNMANAGED
  move_everything();
#endif
  for (int i = 0; i < MAX_THREADS; i++) running += mutators[i].anchor != NULL;
  collections++;
  pthread_cond_broadcast(&collected);
}

/* Comes back with the lock held. */
static void stop(void) {
  pthread_mutex_lock(&lock);
  if (!moves) return;
#ifndef UNMANAGED
  self->anchor = belay_current_anchor();
#endif
  unsigned before = collections;
  leave_the_running();
  while (collections == before) pthread_cond_wait(&collected, &lock);
  self->anchor = NULL;
}

static void do_collect(void) {
  stop();
  pthread_mutex_unlock(&lock);
}

static Object *do_allocate(uint32_t seed) {
  stop();
  Object *object = new_object();
  pthread_mutex_unlock(&lock);
  for (uint32_t i = 0; i < INTS; i++) object->ints[i] = seed * 7 + i;
  object->links[0] = object->links[1] = object;
  object->moved = NULL;
  return object;
}

static _Unwind_Reason_Code keep_unwinding(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                          struct _Unwind_Exception *exception, struct _Unwind_Context *frame,
                                          void *unused) {
  (void)version, (void)class, (void)exception, (void)frame, (void)unused;
  if (actions & _UA_END_OF_STACK) die("no landing pad took the exception");
  return _URC_NO_REASON;
}

static void do_collect_and_throw_if(uint32_t throws) {
  static _Thread_local struct _Unwind_Exception exception;
  do_collect();
  if (!throws) return;
  _Unwind_ForcedUnwind(&exception, keep_unwinding, NULL);
  die("unwinding failed");
}

static void do_collect_and_check_deopt(uint32_t expected) {
  do_collect();
  uint32_t sum = 0;
#ifdef UNMANAGED
  sum = expected;
#else
  belay_visit_frames(belay_current_anchor(), sum_deopt_values, &sum);
#endif
  if (sum != expected) die("the deopt state is wrong");
}

/* Copies first: it has no way to keep its own arguments up to date. */
static void do_copy(char *to, size_t to_offset, const char *from, size_t from_offset, uint32_t size) {
  if ((size_t)(to - (char *)heap) % sizeof(Object) || (size_t)(from - (char *)heap) % sizeof(Object))
    die("a copy was not given bases");
  memmove(to + to_offset, from + from_offset, size);
  do_collect();
}

BELAY_NATIVE_ENTRY(collect, do_collect);
BELAY_NATIVE_ENTRY(allocate, do_allocate);
BELAY_NATIVE_ENTRY(collect_and_throw_if, do_collect_and_throw_if);
BELAY_NATIVE_ENTRY(collect_and_check_deopt, do_collect_and_check_deopt);
BELAY_NATIVE_ENTRY(__llvm_memmove_element_unordered_atomic_safepoint_4, do_copy);
BELAY_NATIVE_ENTRY(__llvm_memcpy_element_unordered_atomic_safepoint_4, do_copy);

static void *mutate(void *mutator) {
  self = mutator;
  size_t count = 0;
  while (programs[count]) count++;
  for (size_t i = 0; i < count; i++) {
    size_t index = self == mutators ? i : count - 1 - i;
    self->results[index] = programs[index]();
    if (self == mutators) printf("%u\n", self->results[index]);
  }
  pthread_mutex_lock(&lock);
  if (moves) leave_the_running();
  pthread_mutex_unlock(&lock);
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 3) die("usage: program move|stay THREADS");
  setvbuf(stdout, NULL, _IOLBF, 0);
  moves = strcmp(argv[1], "move") == 0;
  unsigned threads = running = (unsigned)atoi(argv[2]);
#ifndef UNMANAGED
  if (belay_find_maps(BELAY_MAP_COMPACT | BELAY_MAP_LLVM) != BELAY_MAP_OK) die("the maps cannot be read");
#endif
  for (unsigned i = 1; i < threads; i++) pthread_create(&mutators[i].thread, NULL, mutate, &mutators[i]);
  mutate(mutators);
  for (unsigned i = 1; i < threads; i++) {
    pthread_join(mutators[i].thread, NULL);
    if (memcmp(mutators[i].results, mutators[0].results, sizeof mutators[0].results) != 0) die("the threads disagree");
  }
  return 0;
}
