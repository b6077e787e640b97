/* belay's command line. */
#include "cli/cli.h"
#include "driver/diagnostic.h"
#include "map/map.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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

static void report(String name, String source, const char *severity, const Error *error) {
  char text[DIAGNOSTIC_SIZE];
  diagnostic_format(text, name, source, severity, error);
  fputs(text, stderr);
}

static bool dump_maps(String name, String file, OutputFile *output) {
  static Trap trap = {.context = NO_POSITION};
  static Arena arena = {.trap = &trap};
  if (TRAP_CAUGHT(&trap)) {
    report(name, STRING(""), "error", &trap.error);
    return false;
  }
  Buffer text = {.arena = &arena};
  map_dump(&text, file, &arena);
  return !cli_write(output, text.bytes, text.size);
}

static bool compile(const Command *command, String name, String source, OutputFile *output) {
  static Compilation compilation;
  compilation.settings = &command->settings;
  Error error;
  compilation.module = driver_read(name, source, &command->settings, &compilation.target, &error);
  if (!compilation.module) {
    report(name, string_starts_with(source, STRING("BC\xc0\xde")) ? STRING("") : source, "error", &error);
    return false;
  }
  bool is_done = driver_compile(&compilation) && driver_write(&compilation, (Sink){cli_write, output});
  if (!is_done) report(name, compilation.module->source, "error", &compilation.trap.error);
  VEC_FOR_EACH (warning, &compilation.warnings) report(name, compilation.module->source, "warning", warning);
  if (compilation.timings.length) fputs(compilation.timings.bytes, stderr);
  return is_done;
}

int main(int count, char **arguments) {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  Command command = cli_parse_arguments(count, arguments);
  InputFile input = cli_read_file(command.input);
  String name = string_of(strcmp(command.input, "-") == 0 ? "<stdin>" : command.input),
         source = {input.bytes, input.size};
  OutputFile output = cli_output(command.output);
  if (command.action == ACTION_RUN) cli_fail("--run is not supported");
  if (command.action == ACTION_DUMP_MAPS ? !dump_maps(name, source, &output)
                                         : !compile(&command, name, source, &output)) {
    cli_discard(&output);
    return 1;
  }
  cli_commit(&output);
  return 0;
}

/* What the command line allocates lasts until it exits. */
const char *__asan_default_options(void) { return "detect_leaks=0"; }
