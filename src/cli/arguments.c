/* Reads the command line as llc does: one dash or two, `=` or a space before a value, and @FILE for more. */
#include "cli/cli.h"
#include "cli/tools.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_OPTION = 48 };

static const belay_option own_options[] = {
    {"o", "FILE", "where to write, or - for standard output"},
    {"run", NULL, "compile in memory and call main with the arguments after the input"},
    {"perf-map", NULL, "with --run, name the functions for perf"},
    {"dump-maps", NULL, "print the maps of the object or program given as input"},
    {"print-passes", NULL, "list the passes"},
    {"help", NULL, "print this text"},
    {"version", NULL, "print the version and the targets"},
};

enum { OWN_OPTION_COUNT = sizeof own_options / sizeof *own_options };

static const belay_option *describe_option(size_t index) {
  return index < OWN_OPTION_COUNT ? &own_options[index] : belay_describe_option(index - OWN_OPTION_COUNT);
}

void cli_finish_printing(void) {
  if (fflush(stdout) || ferror(stdout)) cli_fail("cannot write to standard output");
  exit(0);
}

static _Noreturn void print_passes(void) {
  const belay_pass *pass;
  for (size_t i = 0; (pass = belay_describe_pass(i)); i++)
    printf("%-20s %-9s %s\n", pass->name, pass->is_optional ? "optional" : "", pass->help);
  cli_finish_printing();
}

static _Noreturn void print_help(void) {
  puts("usage: belay [options] [input.ll | input.bc | -]... [@response-file]\n\n"
       "Compiles LLVM IR, with statepoints or without, to assembly text or an object.\n"
       "Several inputs are linked into one module. Options take one dash or two.\n");
  const belay_option *option;
  for (size_t i = 0; (option = describe_option(i)); i++) {
    bool is_short = !option->name[1], is_joined = is_short && strchr("Oj", *option->name);
    const char *separator = !option->value || is_joined ? "" : is_short ? " " : "=";
    int width =
        printf("  %s%s%s%s", is_short ? "-" : "--", option->name, separator, option->value ? option->value : "");
    printf("%*s %s\n", width < 36 ? 36 - width : 0, "", option->help);
  }
  cli_finish_printing();
}

/* Clients take the first number for LLVM's, and GHC looks for it in the second line. */
static _Noreturn void print_version(Dialect dialect) {
  if (dialect != DIALECT_BELAY)
    printf("belay, in the place of LLVM:\n  LLVM version " LLVM_VERSION
           "\n  belay %s\n  Default target: " BELAY_HOST_TRIPLE
           "\n\n  Registered Targets:\n    aarch64 - AArch64 (little endian)\n    arm     - ARM\n    x86-64  - 64-bit "
           "X86\n",
           belay_version());
  else
    printf("belay %s\ntargets: x86-64, aarch64, arm\n", belay_version());
  cli_finish_printing();
}

/* ---- Options ---- */

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static size_t edit_distance(const char *typed, size_t typed_length, const char *known) {
  size_t length = smaller(strlen(known), LONGEST_OPTION), row[LONGEST_OPTION + 1];
  for (size_t j = 0; j <= length; j++) row[j] = j;
  for (size_t i = 0; i < typed_length; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      size_t replaced = diagonal + (tolower((unsigned char)typed[i]) != known[j - 1]);
      diagonal = row[j];
      row[j] = smaller(replaced, 1 + smaller(row[j], row[j - 1]));
    }
  }
  return row[length];
}

static const belay_option *known_option(const char *name, size_t length) {
  const belay_option *option;
  for (size_t i = 0; (option = describe_option(i)); i++)
    if (strncmp(option->name, name, length) == 0 && !option->name[length]) break;
  return option;
}

static const belay_option *find_option(const char *argument, const char *name, size_t length) {
  const belay_option *option = known_option(name, length), *nearest = NULL;
  if (option) return option;
  size_t least = length / 3 + 2;
  for (size_t i = 0; (option = describe_option(i)); i++) {
    size_t distance = edit_distance(name, length, option->name);
    if (distance >= least || distance >= length) continue;
    least = distance;
    nearest = option;
  }
  if (nearest) cli_fail("unknown option '%s'; did you mean '--%s%s'?", argument, nearest->name, name + length);
  cli_fail("unknown option '%s'; --help lists those there are", argument);
}

typedef struct Parser {
  belay_context *context;
  Dialect dialect;
  Command command;
  Arguments arguments;
  Words inputs;
  const char *extension; /* Of the output's usual name; NULL if it goes to standard output. */
  bool prints_stage;
  char *features, *disabled_passes, *passes; /* Those of every -mattr so far, and likewise. */
} Parser;

static const char *add_to_list(char **list, const char *more) {
  size_t length = *list ? strlen(*list) : 0, room = strlen(more) + 2;
  *list = cli_resize(*list, length + room);
  snprintf(*list + length, room, "%s%s", length ? "," : "", more);
  return *list;
}

/* The last setting wins; but lists add up, and printing a pass overrides -filetype wherever that stands. */
static void set_option(Parser *parser, const char *name, const char *value) {
  bool is_filetype = strcmp(name, "filetype") == 0;
  if (is_filetype && parser->prints_stage) return;
  if (strcmp(name, "mattr") == 0) value = add_to_list(&parser->features, value);
  if (strcmp(name, "disable-pass") == 0) value = add_to_list(&parser->disabled_passes, value);
  if (strcmp(name, "passes") == 0) value = add_to_list(&parser->passes, value);
  if (belay_set_option(parser->context, name, value)) cli_fail_as(parser->context);
  if (is_filetype) parser->extension = *value == 'a' ? ".s" : *value == 'o' ? ".o" : NULL;
  if (strcmp(name, "emit") != 0 && strcmp(name, "print-after") != 0 && strcmp(name, "passes") != 0) return;
  parser->prints_stage = true;
  parser->extension = NULL;
}

/* Takes what opt has and llc has not, and returns whether it was one of those. The legacy manager had an option for
 * each pass. */
static bool accept_opt_option(Parser *parser, const char *name) {
  static const char *const idle[] = {"f",
                                     "enable-new-pm",
                                     "disable-debug-info-type-map",
                                     "preserve-bc-uselistorder",
                                     "preserve-ll-uselistorder",
                                     "disable-loop-unrolling"};
  size_t length = strcspn(name, "=");
  for (size_t i = 0; i < sizeof idle / sizeof *idle; i++)
    if (strncmp(idle[i], name, length) == 0 && !idle[i][length]) return true;
  if (strcmp(name, "S") == 0) {
    set_option(parser, "bitcode", "false");
  } else if (strcmp(name, "disable-output") == 0) {
    parser->command.discards_output = true;
  } else if (*name == 'O' && name[1] && !name[2]) {
    set_option(parser, "passes", cli_format("default<%s>", name));
  } else if (*name == 'p' && length == 1) {
    const char *list = name[1] ? name + 2 : cli_next_argument(&parser->arguments);
    if (!list) cli_fail("option '-p' needs a value: a list of passes");
    set_option(parser, "passes", list);
  } else {
    /* llvm-link's --internalize is not opt's, since it spares the first input. */
    if (parser->dialect == DIALECT_LINK && strcmp(name, "internalize") == 0)
      cli_fail("llvm-link's --internalize is not supported; use -passes=internalize and -internalize-public-api-list");
    if (known_option(name, length) || belay_set_option(parser->context, "passes", name)) return false;
    set_option(parser, "passes", name);
  }
  return true;
}

static bool writes_ir(Dialect dialect) { return dialect == DIALECT_OPT || dialect == DIALECT_LINK; }

static void parse_option(Parser *parser, const char *argument) {
  const char *name = argument + (argument[1] == '-' ? 2 : 1);
  if (writes_ir(parser->dialect) && accept_opt_option(parser, name)) return;
  bool is_joined = (*name == 'O' && name[1] && name[1] != '=') || (*name == 'j' && isdigit((unsigned char)name[1]));
  size_t length = is_joined ? 1 : strcspn(name, "=");
  const char *value = is_joined ? name + 1 : name[length] ? name + length + 1 : NULL;
  const belay_option *option =
      strcmp(name, "h") == 0 ? find_option(argument, "help", 4) : find_option(argument, name, length);
  if (option->value && !value && !(value = cli_next_argument(&parser->arguments)))
    cli_fail("option '%s' needs a value: %s", argument, option->value);

  if (strcmp(option->name, "o") == 0)
    parser->command.output = value;
  else if (strcmp(option->name, "run") == 0)
    parser->command.action = ACTION_RUN;
  else if (strcmp(option->name, "perf-map") == 0)
    parser->command.writes_perf_map = true;
  else if (strcmp(option->name, "dump-maps") == 0)
    parser->command.action = ACTION_DUMP_MAPS;
  else if (strcmp(option->name, "print-passes") == 0)
    print_passes();
  else if (strcmp(option->name, "help") == 0)
    print_help();
  else if (strcmp(option->name, "version") == 0)
    print_version(parser->dialect);
  else
    set_option(parser, option->name, value);
  if (value && strcmp(option->name, "dump-maps") == 0) cli_add_word(&parser->inputs, (char *)value);
}

/* llc's rule: the input's name, with its .ll or .bc replaced. */
static const char *usual_output(const char *input, const char *extension) {
  if (!extension || strcmp(input, "-") == 0) return "-";
  size_t length = strlen(input);
  if (length > 3 && (strcmp(input + length - 3, ".ll") == 0 || strcmp(input + length - 3, ".bc") == 0)) length -= 3;
  return cli_format("%.*s%s", (int)length, input, extension);
}

static void take_program_arguments(Parser *parser, char *input) {
  Words words = {0};
  cli_add_word(&words, input);
  for (Words *rest = &parser->arguments.stack; rest->count;) cli_add_word(&words, rest->items[--rest->count]);
  cli_add_word(&words, NULL);
  parser->command.program_arguments = words.items;
  parser->command.program_argument_count = (int)words.count - 1;
}

Command cli_parse_arguments(belay_context *context, Dialect dialect, int count, char **arguments) {
  Parser parser = {.context = context, .dialect = dialect, .arguments = cli_begin_arguments(count, arguments)};
  Command *command = &parser.command;
  set_option(&parser, "filetype", "asm");
  set_option(&parser, "j", "0");
  set_option(&parser, "jobserver", NULL);
  if (writes_ir(dialect)) {
    set_option(&parser, "passes", "verify");
    set_option(&parser, "bitcode", NULL);
  }

  bool takes_options = true;
  for (char *argument; (argument = cli_next_argument(&parser.arguments));) {
    if (takes_options && strcmp(argument, "--") == 0) {
      takes_options = false;
    } else if (takes_options && argument[0] == '-' && argument[1]) {
      parse_option(&parser, argument);
    } else {
      cli_add_word(&parser.inputs, argument);
      if (command->action == ACTION_RUN) take_program_arguments(&parser, argument);
    }
  }
  if (!parser.inputs.count) cli_add_word(&parser.inputs, "-");
  if (command->action == ACTION_DUMP_MAPS && parser.inputs.count > 1) cli_fail("--dump-maps takes one file");
  command->inputs = parser.inputs.items;
  command->input_count = parser.inputs.count;
  if (command->action == ACTION_RUN && !command->program_arguments)
    take_program_arguments(&parser, command->inputs[command->input_count - 1]);
  if (!command->output)
    command->output = usual_output(command->inputs[0], command->action == ACTION_COMPILE ? parser.extension : NULL);
  free(parser.arguments.stack.items);
  free(parser.features);
  free(parser.disabled_passes);
  free(parser.passes);
  return *command;
}
