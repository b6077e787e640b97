/* Moves functions between the tiers: up through a compiler thread, and down by deoptimizing their frames. */
#include "vm.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static belay_jit *jit;
static void *adapters[MOST_FUNCTIONS]; /* For each function, code that calls the interpreter. */

/* Under world_lock. */
static Code *all_code;
static bool is_queued[MOST_FUNCTIONS], is_closing;
static pthread_cond_t queue_changed = PTHREAD_COND_INITIALIZER;
static pthread_t compiler;

/* ---- Compiling. Each thread that does so has a context of its own. ---- */

static belay_context *create_context(void) {
  belay_context *context = belay_context_create();
  belay_set_option(context, "optimize", NULL);
  belay_set_option(context, "gc-strategy", "piton");
  belay_set_option(context, "gc-map", "compact");
  belay_set_option(context, "enable-implicit-null-checks", NULL);
  if (settings.checks_code) belay_set_option(context, "check", NULL);
  if (settings.profiles) belay_set_option(context, "address-map", NULL);
  return context;
}

static belay_image *require(belay_image *image, const belay_context *context) {
  if (!image) fail(0, "%s", belay_diagnostic_text(belay_error(context)));
  return image;
}

/* Destroys the context. */
static belay_image *load(belay_context *context, belay_module *module) {
  char *text;
  if (settings.prints_ir && belay_print(module, &text) == BELAY_OK) {
    fputs(text, stdout);
    belay_free(text);
  }
  belay_image *image = require(belay_jit_add(jit, module), context);
  belay_context_destroy(context);
  return image;
}

/* A stub asks for this whenever it has nowhere to go, and never on two threads at once. */
static void *find_adapter(void *argument) {
  Function *function = argument;
  void **adapter = &adapters[function - program.functions];
  if (*adapter) return *adapter;
  belay_context *context = create_context();
  return *adapter = belay_image_lookup(load(context, translate_adapter(context, function, "adapter")), "adapter");
}

static bool still_holds(const Code *code) {
  for (int i = 0; i < program.global_count; i++)
    if (code->assumed_globals >> i & 1 && program.globals[i].state != GLOBAL_CONSTANT) return false;
  return true;
}

/* Starts and ends under the lock. The program runs meanwhile, and may prove a guess wrong before the code is done. */
static void compile(Function *function) {
  pthread_mutex_unlock(&world_lock);
  Code *code = allocate_or_fail(sizeof *code);
  code->function = function;
  belay_context *context = create_context();
  code->image = load(context, translate_function(context, code, function->name));
  counts[COUNT_COMPILED]++;

  pthread_mutex_lock(&world_lock);
  code->next = all_code;
  all_code = code;
  if (still_holds(code)) {
    belay_image_redirect(function->stub, belay_image_lookup(code->image, function->name));
    function->code = code;
  } else {
    function->heat = 0;
  }
}

static void *run_compiler(void *unused) {
  pthread_mutex_lock(&world_lock);
  while (!is_closing) {
    bool *queued = memchr(is_queued, true, sizeof is_queued);
    if (!queued) {
      pthread_cond_wait(&queue_changed, &world_lock);
      continue;
    }
    compile(&program.functions[queued - is_queued]);
    *queued = false;
    pthread_cond_broadcast(&queue_changed);
  }
  pthread_mutex_unlock(&world_lock);
  return unused;
}

/* The interpreter counts each call, and each turn of a loop. This is a safepoint. */
void tiers_heat(Thread *thread, Function *function) {
  int threshold = settings.is_stressed ? 3 : 1000;
  if (settings.only_interprets || function->heat >= threshold || ++function->heat != threshold) return;
  thread_pause(thread);
  pthread_mutex_lock(&world_lock);
  bool *queued = &is_queued[function - program.functions];
  *queued |= !function->code;
  pthread_cond_broadcast(&queue_changed);
  while (settings.waits_for_compiler && *queued) pthread_cond_wait(&queue_changed, &world_lock);
  pthread_mutex_unlock(&world_lock);
  thread_resume(thread);
}

/* ---- Deoptimizing ---- */

static uintptr_t read_state(const belay_frame *frame, size_t index) {
  uintptr_t word = 0;
  belay_frame_deopt_value(frame, index, &word, sizeof word);
  return word;
}

/* NULL for an adapter, or a helper that was not inlined. */
static Code *code_of(const belay_frame *frame) { return (Code *)read_state(frame, STATE_CODE); }

/* No call goes to it any more, but frames may still be in it. Under the lock. */
static void retire(const Code *code) {
  if (code->function->code != code) return;
  belay_image_redirect(code->function->stub, NULL);
  code->function->code = NULL;
  code->function->heat = 0;
}

/* Runs when the call that a marked frame waits for has returned. Nothing collects until the interpreter has the slots.
 */
static void replace_with_interpreter(belay_return *event, const belay_frame *frame, void *argument) {
  Thread *thread = argument;
  Frame *resumed = &thread->resumed;
  size_t count = belay_frame_deopt_count(frame) - STATE_SLOTS;
  resumed->function = code_of(frame)->function;
  resumed->pc = (int)read_state(frame, STATE_PC);
  for (size_t i = 0; i < count; i++) resumed->slots[i] = (Value)read_state(frame, STATE_SLOTS + i);
  if (read_state(frame, STATE_TAKES_RESULT)) resumed->slots[count] = *belay_return_word(event, 0);
  belay_return_replace_frame(event, (void (*)(void))interpret_resumed, thread);
}

static void deoptimize(const belay_frame *frame, Thread *thread) {
  if (!belay_frame_mark(frame, replace_with_interpreter, thread)) fail(0, "out of memory");
}

static bool give_up_on_caller(const belay_frame *frame, void *thread) {
  pthread_mutex_lock(&world_lock);
  retire(code_of(frame));
  pthread_mutex_unlock(&world_lock);
  deoptimize(frame, thread);
  return false;
}

/* Compiled code calls this when it has guessed wrong. Other frames check their own guesses, and so may go on. */
static void guess_failed(Thread *thread) {
  counts[COUNT_FAILED_GUESSES]++;
  belay_visit_frames(belay_current_anchor(), give_up_on_caller, thread);
}

typedef struct Invalidation {
  Thread *thread;
  int global;
} Invalidation;

static bool invalidate_frame(const belay_frame *frame, void *argument) {
  const Invalidation *invalidation = argument;
  const Code *code = code_of(frame);
  if (!code || !(code->assumed_globals >> invalidation->global & 1)) return true;
  counts[COUNT_INVALIDATED_FRAMES]++;
  deoptimize(frame, invalidation->thread);
  return true;
}

/* No code checks that a global is still constant. So none that says so may run again, on any thread. */
void tiers_invalidate(int global) {
  for (const Code *code = all_code; code; code = code->next)
    if (code->assumed_globals >> global & 1) retire(code);
  for (Thread *thread = threads; thread; thread = thread->older)
    belay_visit_frames(thread->anchor, invalidate_frame, &(Invalidation){thread, global});
}

/* A null check has faulted. Its other path calls guess_failed. */
static void handle_fault(int number, siginfo_t *fault, void *context) {
  counts[COUNT_FAULTS]++;
  if ((uintptr_t)fault->si_addr >= 4096 || !belay_resume_fault(context)) signal(number, SIG_DFL);
}

/* ---- Freeing ---- */

static bool note_code(const belay_frame *frame, void *unused) {
  (void)unused;
  if (code_of(frame)) code_of(frame)->is_on_a_stack = true;
  return true;
}

void tiers_free_unused_code(void) {
  if (settings.profiles) return; /* The samples point into it. */
  for (Thread *thread = threads; thread; thread = thread->older) belay_visit_frames(thread->anchor, note_code, NULL);
  for (Code **link = &all_code, *code; (code = *link);) {
    if (code->is_on_a_stack || code->function->code == code) {
      code->is_on_a_stack = false;
      link = &code->next;
    } else {
      *link = code->next;
      belay_jit_remove(code->image);
      free(code);
      counts[COUNT_FREED]++;
    }
  }
}

/* ---- Starting and stopping ---- */

/* These never collect or park, and so need no native entry. */
static void *resolve_leaf(const char *name, void *unused) {
  (void)unused;
  if (strcmp(name, "vm find_field") == 0) return (void *)find_field;
  return strcmp(name, "vm remember") == 0 ? (void *)heap_remember : NULL;
}

void tiers_start(void) {
  static const struct {
    const char *name;
    void *function;
  } entries[] = {{"vm interpret", (void *)interpret},
                 {"vm primitive", (void *)run_primitive},
                 {"vm allocate", (void *)heap_allocate},
                 {"vm yield", (void *)thread_yield},
                 {"vm guess_failed", (void *)guess_failed}};
  if (belay_find_maps(BELAY_MAP_COMPACT) != BELAY_MAP_OK) fail(0, "cannot search the process for maps");
  belay_context *context = belay_context_create();
  jit = belay_jit_create(0);
  belay_jit_set_resolver(jit, resolve_leaf, NULL);
  for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
    require(belay_jit_add_native_entry(jit, context, entries[i].name, entries[i].function), context);

  for (int i = 0; i < program.function_count; i++) {
    Function *function = &program.functions[i];
    char name[32];
    snprintf(name, sizeof name, STUB_NAME, i);
    function->stub = require(belay_jit_add_stub(jit, context, name, find_adapter, function), context);
    function->entry = (Entry *)belay_image_lookup(function->stub, name);
  }
  belay_context_destroy(context);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO}, NULL);
  if (pthread_create(&compiler, NULL, run_compiler, NULL)) fail(0, "cannot start a thread");
}

void tiers_stop(void) {
  pthread_mutex_lock(&world_lock);
  is_closing = true;
  pthread_cond_broadcast(&queue_changed);
  pthread_mutex_unlock(&world_lock);
  pthread_join(compiler, NULL);
  belay_jit_destroy(jit);
}
