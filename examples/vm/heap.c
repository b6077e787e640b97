/* A generational, moving collector. Threads allocate from their own parts of the nursery. A minor collection copies
 * what lives there to the old space; a major one copies all that lives to another. Both stop the world. */
#include "vm.h"

#include <stdlib.h>
#include <string.h>

enum { OLD_BYTES = 128 << 20 };

typedef struct Space {
  char *start, *next, *end;
} Space;

static Space nursery, old, spare;
static size_t part_bytes, old_limit;

/* The old records that may point to young ones. This and the nursery's `next` are under world_lock. */
static Record **remembered;
static size_t remembered_count, remembered_capacity;

static Space create_space(size_t size) {
  char *start = allocate_or_fail(size);
  return (Space){start, start, start + size};
}

static bool holds(const Space *space, const void *address) {
  return (uintptr_t)address - (uintptr_t)space->start < (uintptr_t)(space->next - space->start);
}

void heap_create(void) {
  part_bytes = settings.is_stressed ? 128 : 32 << 10;
  old_limit = (settings.is_stressed ? 16 : 128) * part_bytes;
  nursery = create_space(old_limit);
  old = create_space(OLD_BYTES);
  spare = create_space(OLD_BYTES);
}

/* The slow half of the write barrier. It is no safepoint: the lock is only ever held for long when nothing runs. */
void heap_remember(Record *record) {
  if (!atomic_exchange(&record->is_quiet, false)) return;
  pthread_mutex_lock(&world_lock);
  if (remembered_count == remembered_capacity) {
    remembered =
        (Record **)realloc((void *)remembered, (remembered_capacity = 2 * remembered_count + 64) * sizeof(Value));
    if (!remembered) fail(0, "out of memory");
  }
  remembered[remembered_count++] = record;
  pthread_mutex_unlock(&world_lock);
}

/* ---- Collecting. What is in the nursery or the spare space moves to the old one. ---- */

static Value forward(Value value) {
  if (!is_record(value) || !(holds(&nursery, value) || holds(&spare, value))) return value;
  if (value->shape) {
    size_t size = record_size(value->shape);
    if (size > (size_t)(old.end - old.next)) fail(0, "out of memory");
    Record *copy = memcpy(old.next, value, size);
    old.next += size;
    value->shape = NULL;
    atomic_store_explicit(&value->is_quiet, (uintptr_t)copy, memory_order_relaxed);
  }
  return (Value)atomic_load_explicit(&value->is_quiet, memory_order_relaxed);
}

static void forward_fields(Record *record) {
  for (int i = 0; i < record->shape->count; i++) record->fields[i] = forward(record->fields[i]);
  atomic_store_explicit(&record->is_quiet, true, memory_order_relaxed);
}

static void forward_root(void **root, void *unused) {
  (void)unused;
  *root = forward(*root);
}

static void forward_thread(Thread *thread) {
  belay_visit_roots(thread->anchor, forward_root, NULL);
  for (Frame *frame = thread->frames; frame; frame = frame->caller)
    for (int i = frame->function->instructions[frame->pc].depth; i--;) frame->slots[i] = forward(frame->slots[i]);
  thread->value = forward(thread->value);
  thread->next = thread->limit = NULL;
}

/* Under stress, a stale reference leads to nonsense. */
static void empty(Space *space) {
  if (settings.is_stressed) memset(space->start, 0xda, (size_t)(space->next - space->start));
  space->next = space->start;
}

static void collect(void) {
  bool is_major = (size_t)(old.next - old.start) > old_limit;
  counts[is_major ? COUNT_MAJOR : COUNT_MINOR]++;
  if (is_major) {
    Space full = old;
    old = spare;
    spare = full;
    remembered_count = 0;
  }
  char *scan = old.next;
  while (remembered_count) forward_fields(remembered[--remembered_count]);
  for (Thread *thread = threads; thread; thread = thread->older) forward_thread(thread);
  for (int i = 0; i < program.global_count; i++) program.globals[i].value = forward(program.globals[i].value);
  for (; scan < old.next; scan += record_size(((Record *)scan)->shape)) forward_fields((Record *)scan);

  if (is_major) {
    old_limit = 2 * (size_t)(old.next - old.start) + (size_t)(nursery.end - nursery.start);
    tiers_free_unused_code();
  }
  empty(&nursery);
  empty(&spare);
}

/* ---- Allocating. Compiled code does the first step itself. ---- */

static bool take_part(Thread *thread) {
  if (nursery.next == nursery.end) return false;
  thread->next = nursery.next;
  thread->limit = nursery.next += part_bytes;
  return true;
}

Record *heap_allocate(Thread *thread, size_t size) {
  if (size > (size_t)(thread->limit - thread->next)) {
    pthread_mutex_lock(&world_lock);
    bool has_room = take_part(thread);
    pthread_mutex_unlock(&world_lock);
    if (!has_room) {
      world_stop(thread);
      while (!take_part(thread)) collect(); /* Another thread may have got there first. */
      world_resume();
    }
  }
  thread->next += size;
  return (Record *)(thread->next - size);
}
