/* Runs fiber_body on a fiber. Each fiber_yield() resumes it on a new thread. */
#include <pthread.h>
#include <ucontext.h>
extern __thread int worker_id;
int fiber_body(void);
static ucontext_t fiber, scheduler;
static char stack[1 << 16];
static int result, finished, turn;
static pthread_mutex_t hold = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t handover;
void fiber_yield(void) { swapcontext(&fiber, &scheduler); }
static void start(void) {
  result = fiber_body();
  finished = 1;
  fiber_yield();
}
static void *worker(void *unused) {
  worker_id = ++turn;
  swapcontext(&scheduler, &fiber);
  pthread_barrier_wait(&handover);
  pthread_mutex_lock(&hold); /* stay alive, so that no two workers share thread-local storage */
  return unused;
}
int main(void) {
  pthread_mutex_lock(&hold);
  pthread_barrier_init(&handover, 0, 2);
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = stack, fiber.uc_stack.ss_size = sizeof stack;
  makecontext(&fiber, start, 0);
  while (!finished) {
    pthread_t thread;
    pthread_create(&thread, 0, worker, 0);
    pthread_barrier_wait(&handover);
  }
  return result;
}
