/* What the command line's files share. Unlike the library, they print, and exit with status 1 on an error. */
#ifndef BELAY_CLI_CLI_H
#define BELAY_CLI_CLI_H

#include "belay/belay.h"
#include "host/file.h"

#include <stdbool.h>

_Noreturn void cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void cli_fail_as(const belay_context *context); /* With its latest error. */
void *cli_resize(void *memory, size_t size);
InputFile cli_read_file(const char *path); /* Padded so that it can be read in place. */

/* ---- arguments.c ---- */

typedef enum Action { ACTION_COMPILE, ACTION_RUN, ACTION_DUMP_MAPS } Action;

typedef struct Command {
  Action action;
  char **inputs; /* "-" for standard input. */
  size_t input_count;
  const char *output; /* "-" for standard output. */
  bool writes_perf_map;
  char **program_arguments; /* For ACTION_RUN; the first is the input's name. */
  int program_argument_count;
} Command;

/* Sets the context's options, and answers --help and --version itself. */
Command cli_parse_arguments(belay_context *context, int count, char **arguments);

#endif
