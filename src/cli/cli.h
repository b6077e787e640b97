/* What the command line's files share. Unlike the library, they print, and exit with status 1 on an error. */
#ifndef BELAY_CLI_CLI_H
#define BELAY_CLI_CLI_H

#include "belay/belay.h"
#include "host/file.h"
#include "support/base.h"

#include <stdbool.h>

_Noreturn void cli_fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void cli_fail_as(const belay_context *context); /* With its latest error. */
void *cli_resize(void *memory, size_t size);
InputFile cli_read_file(const char *path); /* Padded so that it can be read in place. */
_Noreturn void cli_finish_printing(void);  /* With status 0, if standard output could be written. */

/* Several are linked into one. */
belay_module *cli_read_modules(belay_context *context, char *const *paths, size_t count);
void cli_compile(belay_context *context, belay_module *module, const char *path); /* With no path, to nowhere. */

/* ---- words.c ---- */

char *cli_format(const char *format, ...) PRINTF_LIKE(1);

typedef struct Words {
  char **items;
  size_t count, capacity;
} Words;

void cli_add_word(Words *words, char *word);

/* The arguments still to be read, last first. */
typedef struct Arguments {
  Words stack;
  unsigned response_files;
} Arguments;

Arguments cli_begin_arguments(int count, char **words); /* As `main` has them. */
char *cli_next_argument(Arguments *arguments);          /* NULL at the end. Opens each @FILE. */

/* ---- arguments.c ---- */

typedef enum Dialect { DIALECT_BELAY, DIALECT_LLC, DIALECT_OPT, DIALECT_LINK } Dialect;

typedef enum Action { ACTION_COMPILE, ACTION_RUN, ACTION_DUMP_MAPS } Action;

typedef struct Command {
  Action action;
  char **inputs; /* "-" for standard input. */
  size_t input_count;
  const char *output; /* "-" for standard output. */
  bool writes_perf_map, discards_output;
  char **program_arguments; /* For ACTION_RUN; the first is the input's name. */
  int program_argument_count;
} Command;

/* Sets the context's options, and answers --help and --version itself. */
Command cli_parse_arguments(belay_context *context, Dialect dialect, int count, char **arguments);

#endif
