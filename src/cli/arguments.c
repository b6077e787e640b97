/* Reads the command line as llc does: one dash or two, `=` or a space before a value, and @FILE for more. */
#include "cli.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RESPONSE_FILES = 1000, LONGEST_OPTION = 48 };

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

static _Noreturn void finish_printing(void) {
  if (fflush(stdout) || ferror(stdout)) cli_fail("cannot write to standard output");
  exit(0);
}

static _Noreturn void print_passes(void) {
  const belay_pass *pass;
  for (size_t i = 0; (pass = belay_describe_pass(i)); i++)
    printf("%-20s %-9s %s\n", pass->name, pass->is_optional ? "optional" : "", pass->help);
  finish_printing();
}

static _Noreturn void print_help(void) {
  puts("usage: belay [options] [input.ll | input.bc | -]... [@response-file]\n\n"
       "Compiles LLVM IR, with statepoints or without, to assembly text or an ELF object.\n"
       "Several inputs are linked into one module. Options take one dash or two.\n");
  const belay_option *option;
  for (size_t i = 0; (option = describe_option(i)); i++) {
    bool is_short = !option->name[1], is_joined = is_short && strchr("Oj", *option->name);
    const char *separator = !option->value || is_joined ? "" : is_short ? " " : "=";
    int width =
        printf("  %s%s%s%s", is_short ? "-" : "--", option->name, separator, option->value ? option->value : "");
    printf("%*s %s\n", width < 36 ? 36 - width : 0, "", option->help);
  }
  finish_printing();
}

static _Noreturn void print_version(void) {
  printf("belay %s\ntargets: x86-64, aarch64, arm\n", belay_version());
  finish_printing();
}

/* ---- Response files ---- */

typedef struct Words {
  char **items;
  size_t count, capacity;
} Words;

static void add_word(Words *words, char *word) {
  if (words->count == words->capacity)
    words->items = cli_resize(words->items, (words->capacity = 2 * words->capacity + 16) * sizeof *words->items);
  words->items[words->count++] = word;
}

/* Splits at white space, as GNU tools do: quotes of either kind and backslashes protect it. */
static Words split_words(InputFile file) {
  Words words = {0};
  char *out = cli_resize(NULL, file.size + 1);
  const char *next = file.bytes, *end = next + file.size;
  if (strncmp(next, "\xef\xbb\xbf", 3) == 0) next += 3;
  for (; next < end; next++) {
    if (isspace((unsigned char)*next)) continue;
    add_word(&words, out);
    for (char quote = 0; next < end && (quote || !isspace((unsigned char)*next)); next++) {
      if (*next == '\\' && next + 1 < end)
        *out++ = *++next;
      else if (quote ? *next == quote : *next == '"' || *next == '\'')
        quote = quote ? '\0' : *next;
      else
        *out++ = *next;
    }
    *out++ = 0;
  }
  return words;
}

/* The arguments still to be read, last first. */
typedef struct Arguments {
  Words stack;
  unsigned response_files;
} Arguments;

static char *next_argument(Arguments *arguments) {
  while (arguments->stack.count) {
    char *argument = arguments->stack.items[--arguments->stack.count];
    if (*argument != '@') return argument;
    if (++arguments->response_files > MOST_RESPONSE_FILES) cli_fail("response file '%s' includes itself", argument + 1);
    Words words = split_words(cli_read_file(argument + 1));
    while (words.count) add_word(&arguments->stack, words.items[--words.count]);
    free(words.items);
  }
  return NULL;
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

static const belay_option *find_option(const char *argument, const char *name, size_t length) {
  const belay_option *option, *nearest = NULL;
  size_t least = length / 3 + 2;
  for (size_t i = 0; (option = describe_option(i)); i++)
    if (strncmp(option->name, name, length) == 0 && !option->name[length]) return option;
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
  Command command;
  Arguments arguments;
  Words inputs;
  const char *extension; /* Of the output's usual name; NULL if it goes to standard output. */
  bool prints_stage;
  char *features, *disabled_passes; /* Those of every -mattr so far. */
} Parser;

static const char *add_to_list(char **list, const char *more) {
  size_t length = *list ? strlen(*list) : 0;
  *list = cli_resize(*list, length + strlen(more) + 2);
  sprintf(*list + length, ",%s", more);
  return *list;
}

/* The last setting wins; but lists add up, and printing a pass overrides -filetype wherever that stands. */
static void set_option(Parser *parser, const char *name, const char *value) {
  bool is_filetype = strcmp(name, "filetype") == 0;
  if (is_filetype && parser->prints_stage) return;
  if (strcmp(name, "mattr") == 0) value = add_to_list(&parser->features, value);
  if (strcmp(name, "disable-pass") == 0) value = add_to_list(&parser->disabled_passes, value);
  if (belay_set_option(parser->context, name, value)) cli_fail_as(parser->context);
  if (is_filetype) parser->extension = *value == 'a' ? ".s" : *value == 'o' ? ".o" : NULL;
  if (strcmp(name, "emit") != 0 && strcmp(name, "print-after") != 0) return;
  parser->prints_stage = true;
  parser->extension = NULL;
}

static void parse_option(Parser *parser, const char *argument) {
  const char *name = argument + (argument[1] == '-' ? 2 : 1);
  bool is_joined = (*name == 'O' && name[1] && name[1] != '=') || (*name == 'j' && isdigit((unsigned char)name[1]));
  size_t length = is_joined ? 1 : strcspn(name, "=");
  const char *value = is_joined ? name + 1 : name[length] ? name + length + 1 : NULL;
  const belay_option *option =
      strcmp(name, "h") == 0 ? find_option(argument, "help", 4) : find_option(argument, name, length);
  if (option->value && !value && !(value = next_argument(&parser->arguments)))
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
    print_version();
  else
    set_option(parser, option->name, value);
  if (value && strcmp(option->name, "dump-maps") == 0) add_word(&parser->inputs, (char *)value);
}

/* llc's rule: the input's name, with its .ll or .bc replaced. */
static const char *usual_output(const char *input, const char *extension) {
  if (!extension || strcmp(input, "-") == 0) return "-";
  size_t length = strlen(input);
  if (length > 3 && (strcmp(input + length - 3, ".ll") == 0 || strcmp(input + length - 3, ".bc") == 0)) length -= 3;
  char *name = cli_resize(NULL, length + strlen(extension) + 1);
  sprintf(name, "%.*s%s", (int)length, input, extension);
  return name;
}

static void take_program_arguments(Parser *parser, char *input) {
  Words words = {0};
  add_word(&words, input);
  for (Words *rest = &parser->arguments.stack; rest->count;) add_word(&words, rest->items[--rest->count]);
  add_word(&words, NULL);
  parser->command.program_arguments = words.items;
  parser->command.program_argument_count = (int)words.count - 1;
}

Command cli_parse_arguments(belay_context *context, int count, char **arguments) {
  Parser parser = {.context = context};
  Command *command = &parser.command;
  set_option(&parser, "filetype", "asm");
  set_option(&parser, "j", "0");
  set_option(&parser, "jobserver", NULL);
  while (count > 1) add_word(&parser.arguments.stack, arguments[--count]);

  bool takes_options = true;
  for (char *argument; (argument = next_argument(&parser.arguments));) {
    if (takes_options && strcmp(argument, "--") == 0) {
      takes_options = false;
    } else if (takes_options && argument[0] == '-' && argument[1]) {
      parse_option(&parser, argument);
    } else {
      add_word(&parser.inputs, argument);
      if (command->action == ACTION_RUN) take_program_arguments(&parser, argument);
    }
  }
  if (!parser.inputs.count) add_word(&parser.inputs, "-");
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
  return *command;
}
