/* Shares the functions out among threads.
 *
 * Tasks are taken in source order, and none is taken once one has failed. So every task before a failed one is
 * finished, and the earliest failure is the one that a single thread would have met. */
#include "driver/pipeline.h"
#include "host/jobserver.h"

#include <sched.h>
#include <unistd.h>

/* Starting a thread costs about as much as compiling a few of these. */
enum { BYTES_PER_THREAD = 48 << 10, FUNCTIONS_PER_THREAD = 16 };
enum { STACK_BYTES = 1 << 20 };

static void *work(void *argument) {
  Worker *worker = argument;
  Pipeline *pipeline = worker->compilation->pipeline;
  worker->clock = pipeline_clock(worker->compilation);
  if (TRAP_CAUGHT(&worker->trap)) {
    worker->has_failed = true;
    atomic_store(&pipeline->has_failed, true);
  }
  while (!atomic_load(&pipeline->has_failed)) {
    worker->task = atomic_fetch_add(&pipeline->next_task, 1);
    if (worker->task >= pipeline->tasks.count) break;
    Task *task = &pipeline->tasks.items[worker->task];
    if (!pipeline->assembled || task->assembly.statements.count) pipeline_compile(worker, task);
  }
  return NULL;
}

static uint32_t useful_threads(const Compilation *compilation) {
  uint32_t tasks = compilation->pipeline->tasks.count;
  size_t source = compilation->module->source.length;
  size_t useful = MIN(tasks, 1 + (source ? source / BYTES_PER_THREAD : tasks / FUNCTIONS_PER_THREAD));
  if (useful <= 1) return 1;
  uint32_t allowed = compilation->options.threads;
  cpu_set_t cores;
  if (!allowed) allowed = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (uint32_t)CPU_COUNT(&cores);
  return (uint32_t)MIN(useful, allowed);
}

static void create_workers(Compilation *compilation) {
  Pipeline *pipeline = compilation->pipeline;
  uint32_t count = useful_threads(compilation);
  pipeline->workers = ARENA_ARRAY(&compilation->arena, Worker, count);
  pipeline->worker_count = count;
  for (Worker *worker = pipeline->workers; worker < pipeline->workers + count; worker++) {
    Arena empty = {.trap = &worker->trap};
    *worker = (Worker){.compilation = compilation, .function = empty, .scratch = empty, .keep = empty};
  }
}

/* Returns how many workers run, the caller included. With fewer than it asked for, the work only takes longer. */
static uint32_t start_threads(Pipeline *pipeline, const int *jobserver) {
  uint32_t count = 1;
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes)) return count;
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  for (; count < pipeline->worker_count; count++) {
    Worker *worker = &pipeline->workers[count];
    if (jobserver && (worker->token = jobserver_take(*jobserver)) < 0) break;
    if (pthread_create(&worker->thread, &attributes, work, worker) == 0) continue;
    if (jobserver) jobserver_give_back(*jobserver, worker->token);
    break;
  }
  pthread_attr_destroy(&attributes);
  return count;
}

void threads_run(Compilation *compilation) {
  Pipeline *pipeline = compilation->pipeline;
  if (!pipeline->workers) create_workers(compilation);
  atomic_store(&pipeline->next_task, 0);
  int jobserver = -1;
  bool borrows = pipeline->worker_count > 1 && compilation->settings->uses_jobserver && jobserver_open(&jobserver);
  uint32_t count = pipeline->worker_count > 1 ? start_threads(pipeline, borrows ? &jobserver : NULL) : 1;
  pipeline->most_running = MAX(pipeline->most_running, count);
  work(pipeline->workers);

  const Worker *failed = NULL;
  for (uint32_t i = 0; i < count; i++) {
    Worker *worker = &pipeline->workers[i];
    if (i) pthread_join(worker->thread, NULL);
    if (i && borrows) jobserver_give_back(jobserver, worker->token);
    if (worker->has_failed && (!failed || worker->task < failed->task)) failed = worker;
    arena_release(&worker->function);
    arena_release(&worker->scratch);
  }
  if (jobserver >= 0) close(jobserver);
  if (!failed) return;
  const Error *error = &failed->trap.error;
  trap_raise(&compilation->trap, error->kind, error->position, "%s", error->message);
}
