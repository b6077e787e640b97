#include "cli/clang.h"
#include "cli/tools.h"

#include <stdio.h>
#include <string.h>

/* What an option means for IR, beside what it means to the system's compiler. One that is in no row is for the front
 * end or the linker, and so means nothing for IR in clang either. */
typedef enum Use {
  FOR_BOTH,    /* With its setting, if it has one. */
  ONLY_CLANGS, /* Likewise, but the system's compiler would not know it. */
  REFUSED_FOR_IR,
} Use;

/* A name that ends in '*' stands for all that start so, and the rest is added to the setting. The first row fits. */
// clang-format off
static const struct Row {
  const char *name;
  Use use;
  const char *setting;
} rows[] = {
  {"-fPIC", FOR_BOTH, "-relocation-model=pic"}, {"-fpic", FOR_BOTH, "-relocation-model=pic"},
  {"-fPIE", FOR_BOTH, "-relocation-model=pic"}, {"-fpie", FOR_BOTH, "-relocation-model=pic"},
  {"-fno-PIC", FOR_BOTH, "-relocation-model=static"}, {"-fno-pic", FOR_BOTH, "-relocation-model=static"},
  {"-fno-PIE", FOR_BOTH, "-relocation-model=static"}, {"-fno-pie", FOR_BOTH, "-relocation-model=static"},
  {"-ffunction-sections", FOR_BOTH, "-function-sections"}, {"-fno-function-sections", FOR_BOTH, "-function-sections=0"},
  {"-fdata-sections", FOR_BOTH, "-data-sections"}, {"-fno-data-sections", FOR_BOTH, "-data-sections=0"},
  {"-fno-omit-frame-pointer", FOR_BOTH, "-frame-pointer=all"}, {"-fomit-frame-pointer", FOR_BOTH, "-frame-pointer=none"},
  {"-fstack-size-section", ONLY_CLANGS, "-stack-size-section"}, {"-ftime-report", FOR_BOTH, "-time-passes"},
  {"-mcmodel=*", FOR_BOTH, "-code-model="}, {"-mfloat-abi=*", FOR_BOTH, "-float-abi="},
  {"-mcpu=*", FOR_BOTH, "-mcpu="}, {"-march=armv*", FOR_BOTH, NULL}, {"-march=*", FOR_BOTH, "-mcpu="},
  {"-Rpass=*", ONLY_CLANGS, "-remarks="},

  {"-fsanitize=*", REFUSED_FOR_IR, NULL}, {"-fsanitize-coverage=*", REFUSED_FOR_IR, NULL},
  {"-fprofile-generate*", REFUSED_FOR_IR, NULL}, {"-fprofile-instr-generate*", REFUSED_FOR_IR, NULL},
  {"-fprofile-arcs", REFUSED_FOR_IR, NULL}, {"--coverage", REFUSED_FOR_IR, NULL}, {"-fpass-plugin=*", REFUSED_FOR_IR, NULL},
  {"-femulated-tls", REFUSED_FOR_IR, NULL}, {"-fembed-bitcode*", REFUSED_FOR_IR, NULL}, {"-gsplit-dwarf*", REFUSED_FOR_IR, NULL},
  {"-fbasic-block-sections=*", REFUSED_FOR_IR, NULL}, {"-fsjlj-exceptions", REFUSED_FOR_IR, NULL},
  {"-ffixed-*", REFUSED_FOR_IR, NULL}, {"-m32", REFUSED_FOR_IR, NULL}, {"-mx32", REFUSED_FOR_IR, NULL},
  {"-m16", REFUSED_FOR_IR, NULL}, {"-masm=intel", REFUSED_FOR_IR, NULL}, {"-mbig-endian", REFUSED_FOR_IR, NULL},

  {"-Qunused-arguments", ONLY_CLANGS, NULL}, {"-Wno-unused-command-line-argument", ONLY_CLANGS, NULL},
  {"-Wno-override-module", ONLY_CLANGS, NULL}, {"-fcolor-diagnostics", ONLY_CLANGS, NULL},
  {"-fno-color-diagnostics", ONLY_CLANGS, NULL}, {"-ferror-limit=*", ONLY_CLANGS, NULL}, {"-faddrsig", ONLY_CLANGS, NULL},
  {"-fno-addrsig", ONLY_CLANGS, NULL}, {"-fintegrated-as", ONLY_CLANGS, NULL}, {"-fno-integrated-as", ONLY_CLANGS, NULL},
  {"-integrated-as", ONLY_CLANGS, NULL}, {"-no-integrated-as", ONLY_CLANGS, NULL}, {"-fvectorize", ONLY_CLANGS, NULL},
  {"-fno-vectorize", ONLY_CLANGS, NULL}, {"-fslp-vectorize", ONLY_CLANGS, NULL}, {"-fno-slp-vectorize", ONLY_CLANGS, NULL},
  {"-fno-discard-value-names", ONLY_CLANGS, NULL}, {"-fdiscard-value-names", ONLY_CLANGS, NULL},
  {"-gline-tables-only", ONLY_CLANGS, NULL}, {"-fno-lto", ONLY_CLANGS, NULL},

  /* What only tunes, or what a front end has put in each function's attributes. Any other -m names a feature. */
  {"-m64", FOR_BOTH, NULL}, {"-mtune=*", FOR_BOTH, NULL}, {"-mfpu=*", FOR_BOTH, NULL}, {"-marm", FOR_BOTH, NULL},
  {"-mthumb", FOR_BOTH, NULL}, {"-mno-red-zone", FOR_BOTH, NULL}, {"-mstackrealign", FOR_BOTH, "-stackrealign"},
  {"-momit-leaf-frame-pointer", FOR_BOTH, NULL}, {"-mno-omit-leaf-frame-pointer", FOR_BOTH, NULL},
  {"-mbranch-protection=*", FOR_BOTH, NULL}, {"-mmacos*", FOR_BOTH, NULL}, {"-mfpmath=*", FOR_BOTH, NULL},
  {"-mno-*", FOR_BOTH, "-mattr=-"}, {"-m*", FOR_BOTH, "-mattr=+"},
};

/* Those whose value is the next argument, which must not be taken for an input. */
static const char *const with_values[] = {
  "-I", "-L", "-l", "-D", "-U", "-B", "-F", "-T", "-u", "-z", "-e", "-include", "-imacros", "-isystem", "-iquote",
  "-idirafter", "-isysroot", "--sysroot", "-MF", "-MT", "-MQ", "-Xlinker", "-Xassembler", "-Xpreprocessor", "-framework",
  "-rpath", "-arch", "--param",
};
// clang-format on

typedef struct Parser {
  ClangCommand command;
  Arguments arguments;
  const char *language; /* Of -x; NULL if a file's name decides. */
} Parser;

static bool is(const char *a, const char *b) { return strcmp(a, b) == 0; }
static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

static char *take_value(Parser *parser, const char *option) {
  char *value = cli_next_argument(&parser->arguments);
  if (!value) cli_fail("option '%s' needs a value", option);
  return value;
}

static void add_input(Parser *parser, char *path) {
  ClangCommand *command = &parser->command;
  const char *extension = strrchr(path, '.'), *language = parser->language;
  if (language ? is(language, "ir") : extension && (is(extension, ".ll") || is(extension, ".bc"))) {
    cli_add_word(&command->ir_inputs, path);
    cli_add_word(&command->forwarded, NULL);
    return;
  }
  command->other_input_count++;
  if (language) cli_add_word(&command->forwarded, cli_format("-x%s", language));
  cli_add_word(&command->forwarded, path);
  if (language) cli_add_word(&command->forwarded, "-xnone");
}

static void apply_rows(Parser *parser, char *option) {
  ClangCommand *command = &parser->command;
  Use use = FOR_BOTH;
  for (const struct Row *row = rows; row < rows + sizeof rows / sizeof *rows; row++) {
    size_t length = strcspn(row->name, "*");
    if (strncmp(option, row->name, length) != 0 || (option[length] && !row->name[length])) continue;
    if (row->setting) cli_add_word(&command->settings, cli_format("%s%s", row->setting, option + length));
    use = row->use;
    break;
  }
  if (use == REFUSED_FOR_IR) command->refused = option;
  if (use != ONLY_CLANGS) cli_add_word(&command->forwarded, option);
  for (size_t i = 0; i < sizeof with_values / sizeof *with_values; i++)
    if (is(option, with_values[i])) cli_add_word(&command->forwarded, take_value(parser, option));
}

static void set_level(ClangCommand *command, char *option) {
  const char *word = option + 2;
  if (is(word, "fast") || is(word, "4"))
    command->level = '3';
  else if (!*word || is(word, "g"))
    command->level = '1';
  else if (!word[1] && strchr("0123sz", *word))
    command->level = *word;
  else
    cli_fail("unknown level of optimization '%s'", option);
  cli_add_word(&command->forwarded, is(word, "z") ? "-Os" : option);
}

static void stop_at(ClangCommand *command, ClangStage stage, char *option) {
  if (stage > command->stage) command->stage = stage;
  cli_add_word(&command->forwarded, option);
}

static void take_inner_option(Parser *parser, const char *option) {
  if (is(option, "-disable-llvm-passes") || is(option, "-disable-llvm-optzns"))
    parser->command.skips_passes = true;
  else if (!is(option, "-disable-llvm-verifier") && !is(option, "-opaque-pointers"))
    cli_fail("'-Xclang %s' is not supported", option);
}

static void parse_option(Parser *parser, char *option) {
  ClangCommand *command = &parser->command;
  if (is(option, "-c") || is(option, "-S"))
    stop_at(command, option[1] == 'c' ? CLANG_ASSEMBLES : CLANG_COMPILES, option);
  else if (is(option, "-E") || is(option, "-M") || is(option, "-MM") || is(option, "-fsyntax-only"))
    stop_at(command, CLANG_PREPROCESSES, option);
  else if (is(option, "-emit-llvm"))
    command->emits_ir = true;
  else if (starts_with(option, "-flto"))
    command->links_ir = true;
  else if (is(option, "-v"))
    command->is_verbose = true;
  else if (starts_with(option, "-O"))
    set_level(command, option);
  else if (starts_with(option, "-o"))
    command->output = option[2] ? option + 2 : take_value(parser, option);
  else if (starts_with(option, "-x"))
    parser->language = option[2] ? option + 2 : take_value(parser, option);
  else if (is(option, "-target") || starts_with(option, "--target="))
    command->target = option[1] == '-' ? strchr(option, '=') + 1 : take_value(parser, option);
  else if (is(option, "-mllvm"))
    cli_add_word(&command->settings, take_value(parser, option));
  else if (is(option, "-Xclang"))
    take_inner_option(parser, take_value(parser, option));
  else
    apply_rows(parser, option);
  if (parser->language && is(parser->language, "none")) parser->language = NULL;
}

static void print_version(FILE *stream, const ClangCommand *command, const char *program) {
  fprintf(stream,
          "belay clang version " LLVM_VERSION " (belay %s)\nTarget: %s\nThread model: posix\nInstalledDir: %s/bin\n",
          belay_version(), command->target ? command->target : BELAY_HOST_TRIPLE, tools_prefix(program));
}

static bool is_question(const char *option) {
  const char *name = option + strspn(option, "-");
  return is(name, "version") || is(name, "help") || is(name, "dumpversion") || is(name, "dumpmachine") ||
         is(name, "print-target-triple");
}

static _Noreturn void answer(const ClangCommand *command, const char *question, const char *program) {
  if (strstr(question, "help"))
    puts("usage: clang [options] FILE...\n\nbelay optimizes and compiles the .ll and .bc files, and has the system's "
         "compiler do the rest.\nThat is cc, c++ or TRIPLE-gcc, or else the program that BELAY_CC names.");
  else if (strstr(question, "-version"))
    print_version(stdout, command, program);
  else
    puts(strstr(question, "version") ? LLVM_VERSION : command->target ? command->target : BELAY_HOST_TRIPLE);
  cli_finish_printing();
}

ClangCommand clang_parse_arguments(int count, char **arguments) {
  Parser parser = {.command.level = '0', .arguments = cli_begin_arguments(count, arguments)};
  ClangCommand *command = &parser.command;
  const char *question = NULL;
  for (char *argument; (argument = cli_next_argument(&parser.arguments));) {
    if (*argument != '-' || !argument[1])
      add_input(&parser, argument);
    else if (is_question(argument))
      question = argument;
    else
      parse_option(&parser, argument);
  }
  if (question) answer(command, question, arguments[0]);
  if (command->is_verbose) print_version(stderr, command, arguments[0]);
  if (command->is_verbose && !command->forwarded.count) cli_finish_printing();
  return *command;
}
