/* Shares the functions out among threads.
 *
 * Tasks are taken in the order of the queue, and none is taken once one has failed. So every task before a failed one
 * is finished, and the earliest failure is the one that a single thread would have met. */
#include "driver/pipeline.h"
#include "host/jobserver.h"
#include "opt/ipo/program.h"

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
    program_abandon(&worker->optimizer);
  }
  while (!atomic_load(&pipeline->has_failed)) {
    worker->task = atomic_fetch_add(&pipeline->next_task, 1);
    if (worker->task >= pipeline->queue.count) break;
    pipeline_compile(worker, &pipeline->tasks.items[pipeline->queue.items[worker->task]]);
  }
  return NULL;
}

static uint32_t useful_threads(const Compilation *compilation) {
  uint32_t tasks = compilation->pipeline->tasks.count;
  size_t source = compilation->module->source.length;
  size_t useful = MIN(tasks, 1 + (source ? source / BYTES_PER_THREAD : tasks / FUNCTIONS_PER_THREAD));
  if (useful <= 1) return 1;
  uint32_t allowed = compilation->options.threads;
  if (!allowed) allowed = host_core_count();
  return (uint32_t)MIN(useful, allowed);
}

static void create_workers(Compilation *compilation) {
  Pipeline *pipeline = compilation->pipeline;
  uint32_t count = useful_threads(compilation);
  pipeline->workers = ARENA_ARRAY(&compilation->arena, Worker, count);
  pipeline->worker_count = count;
  for (Worker *worker = pipeline->workers; worker < pipeline->workers + count; worker++) {
    Arena empty = {.trap = &worker->trap, .lender = compilation->arena.lender};
    *worker = (Worker){.compilation = compilation, .function = empty, .scratch = empty, .keep = empty};
  }
}

/* Returns how many workers run, the caller included. With fewer than it asked for, the work only takes longer. */
static uint32_t start_threads(Pipeline *pipeline, const Jobserver *jobserver) {
  uint32_t count = 1;
  for (; count < MIN(pipeline->worker_count, pipeline->queue.count); count++) {
    Worker *worker = &pipeline->workers[count];
    if (jobserver && (worker->token = host_take_token(*jobserver)) < 0) break;
    if (host_start_thread(&worker->thread, STACK_BYTES, work, worker)) continue;
    if (jobserver) host_return_token(*jobserver, worker->token);
    break;
  }
  return count;
}

void threads_release(Pipeline *pipeline) {
  for (uint32_t i = 0; i < pipeline->worker_count; i++) {
    arena_release(&pipeline->workers[i].function);
    arena_release(&pipeline->workers[i].scratch);
  }
}

void threads_run(Compilation *compilation) {
  Pipeline *pipeline = compilation->pipeline;
  if (!pipeline->workers) create_workers(compilation);
  atomic_store(&pipeline->next_task, 0);
  Jobserver jobserver = {0};
  bool borrows = pipeline->worker_count > 1 && pipeline->queue.count > 1 && compilation->settings->uses_jobserver &&
                 host_open_jobserver(&jobserver);
  uint32_t count = start_threads(pipeline, borrows ? &jobserver : NULL);
  pipeline->most_running = MAX(pipeline->most_running, count);
  work(pipeline->workers);

  const Worker *failed = NULL;
  for (uint32_t i = 0; i < count; i++) {
    Worker *worker = &pipeline->workers[i];
    if (i) host_join_thread(worker->thread);
    if (i && borrows) host_return_token(jobserver, worker->token);
    if (worker->has_failed && (!failed || worker->task < failed->task)) failed = worker;
  }
  if (borrows) host_close_jobserver(jobserver);
  if (!failed) return;
  const Error *error = &failed->trap.error;
  trap_raise(&compilation->trap, error->kind, error->position, "%s", error->message);
}
