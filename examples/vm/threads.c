/* Threads, and stopping them all. One that is not running has published its anchor, so any other can walk its stack. */
#include "vm.h"

Thread *threads;
pthread_mutex_t world_lock = PTHREAD_MUTEX_INITIALIZER;

/* Under the lock. */
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int running_count, living_count;
static bool is_stopping;

static void wait_for_change(void) { pthread_cond_wait(&changed, &world_lock); }

static void publish_change(void) {
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&world_lock);
}

/* ---- Stopping ---- */

void thread_pause(Thread *thread) {
  pthread_mutex_lock(&world_lock);
  thread->anchor = belay_current_anchor();
  running_count--;
  publish_change();
}

void thread_resume(Thread *thread) {
  pthread_mutex_lock(&world_lock);
  while (is_stopping) wait_for_change();
  thread->must_stop = false;
  running_count++;
  pthread_mutex_unlock(&world_lock);
}

void thread_yield(Thread *thread) {
  thread_pause(thread);
  thread_resume(thread);
}

void world_stop(Thread *thread) {
  thread_pause(thread);
  pthread_mutex_lock(&world_lock);
  while (is_stopping) wait_for_change();
  is_stopping = true;
  for (Thread *other = threads; other; other = other->older) other->must_stop = other != thread;
  while (running_count) wait_for_change();
}

void world_resume(void) {
  is_stopping = false;
  running_count++;
  publish_change();
}

/* ---- Starting and ending. A Thread is kept to the end, for its result. ---- */

Thread *thread_create(Function *function, Value argument) {
  Thread *thread = allocate_or_fail(sizeof *thread);
  pthread_mutex_lock(&world_lock);
  *thread =
      (Thread){.function = function, .value = argument, .older = threads, .number = threads ? threads->number + 1 : 0};
  threads = thread;
  living_count++;
  pthread_mutex_unlock(&world_lock);
  return thread;
}

static void *run_thread(void *argument) {
  Thread *thread = argument;
  thread_resume(thread);
  thread->value = thread->function->entry(thread, thread->value, NULL, NULL, NULL);
  thread_pause(thread);
  pthread_mutex_lock(&world_lock);
  thread->has_ended = true;
  living_count--;
  publish_change();
  return NULL;
}

void thread_start(Thread *thread) {
  pthread_mutex_lock(&world_lock);
  if (pthread_create(&thread->system, NULL, run_thread, thread)) fail(0, "cannot start a thread");
  pthread_mutex_unlock(&world_lock);
}

Value thread_join(Thread *thread, intptr_t number, int line) {
  thread_pause(thread);
  pthread_mutex_lock(&world_lock);
  const Thread *other = threads;
  while (other && other->number != number) other = other->older;
  if (!other || other == thread) fail(line, "not another thread");
  while (!other->has_ended) wait_for_change();
  pthread_mutex_unlock(&world_lock);
  thread_resume(thread);
  return other->value;
}

void threads_finish(void) {
  pthread_mutex_lock(&world_lock);
  while (living_count) wait_for_change();
  pthread_mutex_unlock(&world_lock);
  for (const Thread *thread = threads; thread; thread = thread->older) pthread_join(thread->system, NULL);
}
