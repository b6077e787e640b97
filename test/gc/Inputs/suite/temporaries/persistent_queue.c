// A scheduler on a persistent queue: cells and jobs survive, while most queues, pairs and states die at once.
// sizes: stress=300 bench=14000000
#include "managed.h"

enum { JOBS = 24, QUANTUM = 4, CHECKPOINTS = 8 };
typedef GC struct {
  Header header;
  Box owner;
  int64_t remaining, submitted;
} * Job;
typedef struct List GC *List;
struct List {
  Header header;
  Job head;
  List tail;
};
typedef GC struct {
  Header header;
  List front, back;
  int64_t size;
} * Queue;
typedef GC struct {
  Header header;
  Job job;
  Queue rest;
} * Popped; // Null for an empty queue.
typedef GC struct {
  Header header;
  Job slowest;
  int64_t finished, longest_wait;
} * Totals;
typedef GC struct {
  Header header;
  Queue ready;
  Totals totals;
  int64_t clock;
} * State;

static Job new_job(Box owner, int64_t remaining, int64_t submitted) {
  Job job = NEW(Job, 1);
  job->owner = owner, job->remaining = remaining, job->submitted = submitted;
  return job;
}

static List cons(Job head, List tail) {
  List list = NEW(List, 2);
  list->head = head, list->tail = tail;
  return list;
}

static Queue new_queue(List front, List back, int64_t size) {
  Queue queue = NEW(Queue, 2);
  queue->front = front, queue->back = back, queue->size = size;
  return queue;
}

static Totals new_totals(Job slowest, int64_t finished, int64_t longest_wait) {
  Totals totals = NEW(Totals, 1);
  totals->slowest = slowest, totals->finished = finished, totals->longest_wait = longest_wait;
  return totals;
}

static State new_state(Queue ready, Totals totals, int64_t clock) {
  State state = NEW(State, 2);
  state->ready = ready, state->totals = totals, state->clock = clock;
  return state;
}

static NOINLINE List reverse(List list) {
  List reversed = 0;
  for (; list; list = list->tail) reversed = cons(list->head, reversed);
  return reversed;
}

// The front is empty only if the whole queue is.
static Queue balance(Queue queue) {
  return NONNULL(queue)->front ? queue : new_queue(reverse(NONNULL(queue)->back), 0, NONNULL(queue)->size);
}

static Queue push(Queue queue, Job job) {
  return balance(new_queue(NONNULL(queue)->front, cons(job, NONNULL(queue)->back), NONNULL(queue)->size + 1));
}

static Popped pop(Queue queue) {
  List front = NONNULL(queue)->front;
  if (!front) return 0;
  Queue rest = balance(new_queue(front->tail, NONNULL(queue)->back, NONNULL(queue)->size - 1));
  Popped popped = NEW(Popped, 2);
  popped->job = front->head, popped->rest = rest;
  return popped;
}

static Totals count(Totals totals, Job job, int64_t wait) {
  if (wait > NONNULL(totals)->longest_wait) return new_totals(job, NONNULL(totals)->finished + 1, wait);
  return new_totals(NONNULL(totals)->slowest, NONNULL(totals)->finished + 1, NONNULL(totals)->longest_wait);
}

// Runs the first job for one quantum. The owner of a finished job submits another.
static State run_next(State state, int64_t next_length) {
  Popped popped = pop(NONNULL(state)->ready);
  if (!popped) return state;
  Job job = NONNULL(popped->job);
  Totals totals = NONNULL(state)->totals;
  if (job->remaining > QUANTUM) {
    Queue ready = push(popped->rest, new_job(job->owner, job->remaining - QUANTUM, job->submitted));
    return new_state(ready, totals, NONNULL(state)->clock + QUANTUM);
  }
  int64_t clock = NONNULL(state)->clock + job->remaining;
  Queue ready = push(popped->rest, new_job(job->owner, next_length, clock));
  return new_state(ready, count(totals, job, clock - job->submitted), clock);
}

static NOINLINE uint64_t audit(State state, uint64_t digest) {
  if (!state) return digest;
  for (Popped popped = pop(state->ready); popped; popped = pop(popped->rest))
    digest = mix(digest, NONNULL(popped->job)->remaining * unbox(NONNULL(NONNULL(popped->job)->owner)));
  return mix(digest, state->clock + NONNULL(state->totals)->finished + NONNULL(state->ready)->size);
}

void managed_main(int64_t steps) {
  uint64_t seed = 3, digest = 0;
  RefArray checkpoints = new_refs(CHECKPOINTS);
  Queue ready = new_queue(0, 0, 0);
  for (int64_t i = 0; i < JOBS; i++) ready = push(ready, new_job(box(i + 1), 1 + i % 9, 0));
  State state = new_state(ready, new_totals(0, 0, 0), 0);
  for (int64_t step = 0; step < steps; step++) {
    int64_t random = next_random(&seed);
    state = run_next(state, 1 + (random & 31));
    if (random >> 24 == 0) {
      digest = audit(ELEMENT(checkpoints, step % CHECKPOINTS), digest);
      ELEMENT(checkpoints, step % CHECKPOINTS) = state;
    }
    gc_poll();
  }
  for (int64_t i = 0; i < CHECKPOINTS; i++) digest = audit(ELEMENT(checkpoints, i), digest);
  report("digest", digest);
  report("finished", NONNULL(NONNULL(state)->totals)->finished);
  report("slowest", unbox(NONNULL(NONNULL(NONNULL(NONNULL(state)->totals)->slowest)->owner)));
}
