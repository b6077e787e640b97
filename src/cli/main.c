/* belay's command line: a client of the public API, like any other. */
#include "belay/jit.h"
#include "cli.h"

#include <dlfcn.h>
#include <malloc.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void cli_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("belay: error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(1);
}

void *cli_resize(void *memory, size_t size) {
  void *resized = realloc(memory, size);
  if (!resized) cli_fail("out of memory");
  return resized;
}

static void print_diagnostic(const belay_diagnostic *diagnostic, void *stream) {
  fputs(belay_diagnostic_text(diagnostic), stream);
}

void cli_fail_as(const belay_context *context) {
  print_diagnostic(belay_error(context), stderr);
  exit(1);
}

static void compile(belay_context *context, belay_module *module, const char *path) {
  OutputFile output = cli_output(path);
  bool is_done = belay_compile_to(module, cli_write, &output) == BELAY_OK;
  if (!is_done && !output.problem) {
    cli_discard(&output);
    cli_fail_as(context);
  }
  cli_commit(&output);
  fputs(belay_timings(context), stderr);
}

static void dump_maps(belay_context *context, const char *name, InputFile input, const char *path) {
  char *text;
  if (belay_dump_maps(context, name, input.bytes, input.size, &text)) cli_fail_as(context);
  OutputFile output = cli_output(path);
  cli_write(&output, text, strlen(text));
  cli_commit(&output);
  belay_free(text);
}

/* Supplies what a linker would have: the C++ library, and atexit, which the shared C library lacks. */
static void *resolve(const char *name, void *library) {
  if (strcmp(name, "atexit") == 0) return (void *)atexit;
  if (dlsym(RTLD_DEFAULT, name)) return NULL;
  void **handle = library;
  if (!*handle) *handle = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_GLOBAL);
  return *handle ? dlsym(*handle, name) : NULL;
}

static belay_jit *running;
static void run_destructors(void) { belay_jit_destroy(running); }

static int run(belay_context *context, belay_module *module, const Command *command) {
  void *library = NULL;
  running = belay_jit_create(BELAY_JIT_GDB | (command->writes_perf_map ? BELAY_JIT_PERF : 0));
  belay_jit_set_resolver(running, resolve, &library);
  atexit(run_destructors); /* First, so that it runs after the program's own handlers. */
  if (!belay_jit_add(running, module)) cli_fail_as(context);
  int (*entry)(int, char **, char **) = (int (*)(int, char **, char **))belay_jit_lookup(running, "main");
  if (!entry) cli_fail("'%s' defines no 'main'", command->input);
  return entry(command->program_argument_count, command->program_arguments, environ);
}

/* A page fault costs as much as compiling several instructions. So no memory goes back to the system, and for all but a
 * small input, every thread takes its own from one heap, which goes on from the next huge page in more of them. */
static void prepare_heap(size_t input_size) {
  enum { SMALL_INPUT = 64 << 10, UNUSED_SO_FAR = 256 << 10, HUGE_PAGE = 2 << 20, HUGE_BYTES = 128 << 20 };
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 * HUGE_BYTES);
  if (input_size < SMALL_INPUT) return;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, HUGE_BYTES);
  char *end = sbrk(0), *huge = end + (-(uintptr_t)end & (HUGE_PAGE - 1));
  void *volatile skipped = malloc((size_t)(huge - end) + UNUSED_SO_FAR);
  mallopt(M_TOP_PAD, HUGE_PAGE);
  end = sbrk(0);
  if (skipped && end > huge) madvise(huge, (size_t)(end - huge), MADV_HUGEPAGE);
}

int main(int count, char **arguments) {
  belay_context *context = belay_context_create();
  if (!context) cli_fail("out of memory");
  belay_set_warning_handler(context, print_diagnostic, stderr);
  Command command = cli_parse_arguments(context, count, arguments);
  InputFile input = cli_read_file(command.input);
  const char *name = strcmp(command.input, "-") == 0 ? "<stdin>" : command.input;
  if (command.action != ACTION_RUN) {
    prepare_heap(input.size);
    signal(SIGPIPE, SIG_IGN); /* A write that fails is reported like any other error. */
    signal(SIGXFSZ, SIG_IGN);
  }
  if (command.action == ACTION_DUMP_MAPS) {
    dump_maps(context, name, input, command.output);
    return 0;
  }
  belay_module *module = belay_module_read_in_place(context, name, input.bytes, input.size);
  if (!module) cli_fail_as(context);
  if (command.action == ACTION_RUN) return run(context, module, &command);
  compile(context, module, command.output);
  return 0;
}

#ifdef __SANITIZE_ADDRESS__
/* What the command line holds lasts until it exits. The library's own tests look for leaks. */
__attribute__((visibility("default"))) const char *__asan_default_options(void) { return "detect_leaks=0"; }
#endif
