/* belay's command line: a client of the public API, like any other. */
#include "belay/jit.h"
#include "cli/cli.h"
#include "cli/tools.h"
#include "host/library.h"
#include "host/program.h"

#include <errno.h>
#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

InputFile cli_read_file(const char *path) {
  InputFile file = host_read_file(path, BELAY_READ_PADDING);
  if (!file.bytes) cli_fail("cannot read '%s': %s", path, strerror(errno));
  return file;
}

static int write_output(void *output, const void *bytes, size_t size) {
  return ((OutputFile *)output)->path ? host_write_file(output, bytes, size) : 0;
}

static void commit_output(OutputFile *output) {
  int problem = host_commit_file(output);
  if (problem) cli_fail("cannot write '%s': %s", output->path, strerror(problem));
}

void cli_compile(belay_context *context, belay_module *module, const char *path) {
  OutputFile output = {.path = path};
  bool is_done = belay_compile_to(module, write_output, &output) == BELAY_OK;
  if (!is_done && !output.problem) {
    host_discard_file(&output);
    cli_fail_as(context);
  }
  if (path) commit_output(&output);
  fputs(belay_timings(context), stderr);
}

static void dump_maps(belay_context *context, const char *name, InputFile input, const char *path) {
  char *text;
  if (belay_dump_maps(context, name, input.bytes, input.size, &text)) cli_fail_as(context);
  OutputFile output = {.path = path};
  host_write_file(&output, text, strlen(text));
  commit_output(&output);
  belay_free(text);
}

/* Supplies what a linker would have: the C++ library. */
static void *resolve(const char *name, void *unused) {
  (void)unused;
  return host_find_symbol(name) ? NULL : host_find_cxx_symbol(name);
}

static belay_jit *running;
static void run_destructors(void) { belay_jit_finalize(running); }

static int run(belay_context *context, belay_module *module, const Command *command) {
  running = belay_jit_create(BELAY_JIT_GDB | (command->writes_perf_map ? BELAY_JIT_PERF : 0));
  belay_jit_set_resolver(running, resolve, NULL);
  atexit(run_destructors); /* First, so that it runs after the program's own handlers. */
  if (!belay_jit_add(running, module)) cli_fail_as(context);
  int (*entry)(int, char **, char **) = (int (*)(int, char **, char **))belay_jit_lookup(running, "main");
  if (!entry) cli_fail("'%s' defines no 'main'", command->inputs[command->input_count - 1]);
  feclearexcept(FE_ALL_EXCEPT); /* Compiling has raised some. */
  return entry(command->program_argument_count, command->program_arguments, host_environment());
}

static const char *name_of(const char *path) { return strcmp(path, "-") == 0 ? "<stdin>" : path; }

belay_module *cli_read_modules(belay_context *context, char *const *paths, size_t count) {
  belay_module **modules = cli_resize(NULL, count * sizeof(belay_module *));
  for (size_t i = 0; i < count; i++) {
    InputFile input = cli_read_file(paths[i]);
    modules[i] = belay_module_read_in_place(context, name_of(paths[i]), input.bytes, input.size);
    if (!modules[i]) cli_fail_as(context);
  }
  belay_module *module = count > 1 ? belay_link(modules, count) : *modules;
  if (!module) cli_fail_as(context);
  free((void *)modules);
  return module;
}

static int obey(belay_context *context, Command command) {
  if (command.action == ACTION_DUMP_MAPS) {
    dump_maps(context, name_of(*command.inputs), cli_read_file(*command.inputs), command.output);
    return 0;
  }
  if (command.action != ACTION_RUN) host_prepare_to_compile();
  belay_module *module = cli_read_modules(context, command.inputs, command.input_count);
  if (command.action == ACTION_RUN) return run(context, module, &command);
  cli_compile(context, module, command.discards_output ? NULL : command.output);
  return 0;
}

/* A name may have a version or ".exe" after it. */
static bool is_called(const char *path, const char *name) {
  for (const char *at = path; *at; at++)
    if (*at == '/' || *at == '\\') path = at + 1;
  size_t length = strlen(name);
  return strncmp(path, name, length) == 0 && (!path[length] || path[length] == '-' || path[length] == '.');
}

int main(int count, char **arguments) {
  arguments = host_arguments(&count, arguments);
  belay_context *context = belay_context_create();
  if (!context) cli_fail("out of memory");
  belay_set_warning_handler(context, print_diagnostic, stderr);
  const char *name = count ? arguments[0] : "";
  if (is_called(name, "clang")) return tool_clang(context, count, arguments);
  if (is_called(name, "clang++")) return tool_clang_for_cxx(context, count, arguments);
  if (is_called(name, "llvm-config")) return tool_config(count, arguments);
  Dialect dialect = is_called(name, "opt")         ? DIALECT_OPT
                    : is_called(name, "llvm-link") ? DIALECT_LINK
                    : is_called(name, "llc")       ? DIALECT_LLC
                                                   : DIALECT_BELAY;
  return obey(context, cli_parse_arguments(context, dialect, count, arguments));
}

#ifdef __SANITIZE_ADDRESS__
/* What the command line holds lasts until it exits. The library's own tests look for leaks. */
__attribute__((visibility("default"))) const char *__asan_default_options(void) { return "detect_leaks=0"; }
#endif
