/* Apple's threads and signals in terms of Linux's. */
#include "loader.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

/* ---- Threads. A thread's port is its index, and 0 is the first thread's. ---- */

enum { THREAD_LIMIT = 4096, SUSPEND_SIGNAL = SIGUSR2, OWN_TASK = 0x203 };

typedef struct {
  void *(*body)(void *), *argument;
  pthread_t id;
  atomic_int suspensions;
  atomic_bool is_alive, is_stopped;
} Thread;

static Thread threads[THREAD_LIMIT];
static atomic_uint thread_count = 1;
static _Thread_local uint32_t own_port;
static const uint32_t own_task = OWN_TASK;
bool has_had_threads;

static void stay_stopped(int number) {
  (void)number;
  Thread *thread = &threads[own_port];
  thread->is_stopped = true;
  while (thread->suspensions) sched_yield();
  thread->is_stopped = false;
}

static void enter_thread(Thread *thread) {
  own_port = (uint32_t)(thread - threads);
  thread->id = pthread_self();
  thread->is_alive = true;
  raise(SUSPEND_SIGNAL); /* It may have been suspended before it began. */
}

__attribute__((constructor)) static void enter_first_thread(void) {
  sigaction(SUSPEND_SIGNAL, &(struct sigaction){.sa_handler = stay_stopped, .sa_flags = SA_RESTART}, NULL);
  enter_thread(threads);
}

static void *thread_main(void *argument) {
  Thread *thread = argument;
  start_thread_block();
  enter_thread(thread);
  void *result = thread->body(thread->argument);
  thread->is_alive = false;
  return result;
}

static int shim_pthread_create(pthread_t *id, pthread_attr_t *attributes, void *(*body)(void *), void *argument) {
  uint32_t port = thread_count++;
  if (port >= THREAD_LIMIT) FATAL("too many threads");
  has_had_threads = true;
  threads[port].body = body, threads[port].argument = argument;
  return pthread_create(id, attributes, thread_main, &threads[port]);
}

static uint32_t shim_own_port(void) { return own_port; }

static int shim_task_threads(uint32_t task, const uint32_t **ports, uint32_t *count) {
  static uint32_t all[THREAD_LIMIT];
  *ports = all, *count = thread_count;
  for (uint32_t i = 0; i < *count; i++) all[i] = i;
  return task != OWN_TASK;
}

static int shim_suspend(uint32_t port) {
  Thread *thread = &threads[port];
  if (thread->suspensions++ || !thread->is_alive) return 0;
  pthread_kill(thread->id, SUSPEND_SIGNAL);
  while (thread->is_alive && !thread->is_stopped) sched_yield();
  return 0;
}

static int shim_resume(uint32_t port) {
  if (--threads[port].suspensions) return 0;
  while (threads[port].is_stopped) sched_yield();
  return 0;
}

void hold_suspension(bool is_held) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SUSPEND_SIGNAL);
  pthread_sigmask(is_held ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

/* ---- Apple's mutexes and its other objects start with a signature, after which ours fit. ---- */

static void shim_tlv_atexit(void (*destroy)(void *), void *object) {
  extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
  __cxa_thread_atexit_impl(destroy, object, &image);
}

static void *after_signature(long *object) {
  if (!*object) FATAL("a mutex or its like was never initialized");
  return object + 1;
}

static int shim_lock(long *mutex) { return pthread_mutex_lock(after_signature(mutex)); }
static int shim_unlock(long *mutex) { return pthread_mutex_unlock(after_signature(mutex)); }
static int shim_once(long *once, void (*run)(void)) { return pthread_once(after_signature(once), run); }

/* A wait may end for no reason. */
static int shim_wait(long *condition, long *mutex) {
  after_signature(condition);
  shim_unlock(mutex);
  sched_yield();
  return shim_lock(mutex);
}

static int shim_key_create(unsigned long *key, void (*release)(void *)) {
  *key = 0;
  return pthread_key_create((pthread_key_t *)key, release);
}

/* ---- Signals. Those that tests handle have the same numbers. ---- */

enum { APPLE_SIGINFO = 0x40, APPLE_NODEFER = 0x10, SIGNAL_LIMIT = 32 };

typedef struct {
  int number, unused[5];
  void *address, *more[9];
} SignalInformation;

typedef struct {
  uint64_t exception[2];
#ifdef __aarch64__
  uint64_t words[33], status; /* x0 to x30, sp and pc. */
  __uint128_t vectors[32];
#else
  uint64_t words[17];
#endif
} Machine;

typedef struct {
  uint64_t unused[6];
  Machine *machine;
} SignalContext;

typedef struct {
  void (*handle)(int, SignalInformation *, SignalContext *);
  uint32_t mask;
  int flags;
} Action;

static Action actions[SIGNAL_LIMIT];

static void exchange(void *a, void *b, size_t bytes) {
  char held[bytes];
  memcpy(held, a, bytes), memcpy(a, b, bytes), memcpy(b, held, bytes);
}

static void exchange_registers(Machine *theirs, mcontext_t *ours) {
#ifdef __aarch64__
  exchange(theirs->words, ours->regs, sizeof theirs->words);
  exchange(theirs->vectors, ((struct fpsimd_context *)ours->__reserved)->vregs, sizeof theirs->vectors);
#else
  static const int order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RDI, REG_RSI, REG_RBP, REG_RSP, REG_R8,
                              REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  for (size_t i = 0; i < sizeof order / sizeof *order; i++) exchange(&theirs->words[i], &ours->gregs[order[i]], 8);
#endif
}

static void deliver(int number, siginfo_t *information, void *context) {
  mcontext_t *ours = &((ucontext_t *)context)->uc_mcontext, copy = *ours;
  Machine theirs = {0};
  exchange_registers(&theirs, &copy); /* An unwinder may read the original. */
  actions[number].handle(number, &(SignalInformation){number, .address = information->si_addr},
                         &(SignalContext){.machine = &theirs});
  exchange_registers(&theirs, ours);
}

static int shim_sigaction(int number, const Action *action, const Action *old) {
  if (old || !(action->flags & APPLE_SIGINFO)) FATAL("a kind of sigaction that has no shim");
  actions[number] = *action;
  int flags = SA_SIGINFO | SA_RESTART | (action->flags & APPLE_NODEFER ? SA_NODEFER : 0);
  return sigaction(number, &(struct sigaction){.sa_sigaction = deliver, .sa_flags = flags}, NULL);
}

// clang-format off
const Shim thread_shims[] = {
  {"pthread_create", shim_pthread_create}, {"_tlv_atexit", shim_tlv_atexit}, {"pthread_atfork", pthread_atfork},
  {"pthread_mutex_lock", shim_lock}, {"pthread_mutex_unlock", shim_unlock}, {"pthread_once", shim_once},
  {"pthread_cond_wait", shim_wait}, {"pthread_cond_broadcast", succeed}, {"pthread_key_create", shim_key_create},
  {"mach_task_self_", (void *)&own_task}, {"pthread_mach_thread_np", shim_own_port}, {"task_threads", shim_task_threads},
  {"thread_suspend", shim_suspend}, {"thread_resume", shim_resume}, {"mach_port_deallocate", succeed},
  {"vm_deallocate", succeed}, {"sigaction", shim_sigaction}, {"sigprocmask", succeed},
  {0},
};
// clang-format on
