/* clang: optimizes and compiles the IR among its inputs, and hands all else to the system's compiler. */
#include "cli/clang.h"
#include "cli/tools.h"
#include "host/command.h"
#include "host/program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What is to be removed however the program ends. */
static char *scratch_folder;
static Words scratch_files;

static void remove_scratch(void) {
  for (size_t i = 0; i < scratch_files.count; i++) host_remove(scratch_files.items[i]);
  host_remove(scratch_folder);
}

static char *scratch_object(void) {
  if (!scratch_folder) {
    scratch_folder = host_make_scratch_folder();
    if (!scratch_folder) cli_fail("cannot make a temporary folder: %s", strerror(errno));
    atexit(remove_scratch);
  }
  cli_add_word(&scratch_files, cli_format("%s/%zu.o", scratch_folder, scratch_files.count));
  return scratch_files.items[scratch_files.count - 1];
}

/* ---- IR ---- */

static void configure(belay_context *context, const ClangCommand *command) {
  Words settings = {0};
  bool is_text = command->stage == CLANG_COMPILES;
  cli_add_word(&settings, "clang");
  cli_add_word(&settings, "-relocation-model=pic");
  cli_add_word(&settings, is_text ? "-filetype=asm" : "-filetype=obj");
  if (command->target) cli_add_word(&settings, cli_format("-mtriple=%s", command->target));
  if (command->emits_ir) {
    cli_add_word(&settings,
                 command->skips_passes ? "-passes=verify" : cli_format("-passes=default<O%c>", command->level));
    if (!is_text) cli_add_word(&settings, "-bitcode");
  } else {
    cli_add_word(&settings, cli_format("-O%c", command->level));
    if (!command->skips_passes) cli_add_word(&settings, "-optimize");
  }
  for (size_t i = 0; i < command->settings.count; i++) cli_add_word(&settings, command->settings.items[i]);
  cli_parse_arguments(context, DIALECT_BELAY, (int)settings.count, settings.items);
}

/* In the current folder, wherever the input is. */
static const char *usual_output(const ClangCommand *command, const char *input) {
  const char *slash = strrchr(input, '/'), *name = slash ? slash + 1 : input, *dot = strrchr(name, '.');
  const char *extensions[][2] = {{"o", "s"}, {"bc", "ll"}};
  return cli_format("%.*s.%s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name,
                    extensions[command->emits_ir][command->stage == CLANG_COMPILES]);
}

/* Returns the object to link for each input; NULL for one that has none. */
static char **compile_ir(belay_context *context, const ClangCommand *command) {
  const Words *inputs = &command->ir_inputs;
  char **objects = cli_resize(NULL, (inputs->count + 1) * sizeof(char *));
  memset((void *)objects, 0, (inputs->count + 1) * sizeof(char *));
  if (!inputs->count || command->stage == CLANG_PREPROCESSES) return objects;
  if (command->refused) cli_fail("'%s' is not supported for IR", command->refused);
  configure(context, command);
  host_prepare_to_compile();
  size_t batch = command->links_ir && command->stage == CLANG_LINKS ? inputs->count : 1;
  for (size_t i = 0; i < inputs->count; i += batch) {
    belay_module *module = cli_read_modules(context, inputs->items + i, batch);
    if (command->stage == CLANG_LINKS) objects[i] = scratch_object();
    cli_compile(context, module,
                objects[i]        ? objects[i]
                : command->output ? command->output
                                  : usual_output(command, inputs->items[i]));
    if (i + batch < inputs->count) belay_module_destroy(module);
  }
  return objects;
}

/* ---- The rest ---- */

static size_t architecture_length(const char *triple) { return strcspn(triple, "-"); }

/* Debian's name for a triple has no vendor, and one word for every ARM. */
static char *cross_compiler(const char *triple, const char *driver) {
  const char *system = strstr(triple, "-linux");
  bool is_arm = strncmp(triple, "armv", 4) == 0 || strncmp(triple, "thumb", 5) == 0;
  if (!system) return cli_format("%s-%s", triple, driver);
  return cli_format("%.*s%s%s-%s", is_arm ? 3 : (int)architecture_length(triple), is_arm ? "arm" : triple, system,
                    system[strlen("-linux")] ? "" : "-gnu", driver);
}

static char *system_compiler(const char *target, bool is_for_cxx) {
  char *chosen = getenv(is_for_cxx ? "BELAY_CXX" : "BELAY_CC");
  if (chosen && *chosen) return chosen;
  const char *host = BELAY_HOST_TRIPLE;
  bool is_native = !target || (strncmp(target, host, architecture_length(host) + 1) == 0 &&
                               !strstr(target, "linux") == !strstr(host, "linux"));
  return is_native ? is_for_cxx ? "c++" : "cc" : cross_compiler(target, is_for_cxx ? "g++" : "gcc");
}

static int hand_over(const ClangCommand *command, char **objects, const char *program, bool is_for_cxx) {
  Words words = {0};
  cli_add_word(&words, system_compiler(command->target, is_for_cxx));
  for (size_t i = 0; i < command->forwarded.count; i++) {
    char *word = command->forwarded.items[i] ? command->forwarded.items[i] : *objects++;
    if (word) cli_add_word(&words, word);
  }
  if (command->output) {
    cli_add_word(&words, "-o");
    cli_add_word(&words, (char *)command->output);
  }
  for (size_t i = 0; command->is_verbose && i < words.count; i++)
    fprintf(stderr, " \"%s\"%s", words.items[i], i + 1 == words.count ? "\n" : "");
  cli_add_word(&words, NULL);

  /* The system's compiler may be LLVM's clang, which cannot start on our library, or be called by that name. */
  const char *prefix = tools_prefix(program);
  host_hide_folder(HOST_LIBRARY_PATH, cli_format("%s/lib", prefix));
  host_hide_folder(HOST_PROGRAM_PATH, cli_format("%s/bin", prefix));
  const char *found = host_find_program(words.items[0]), *own = host_find_program(program);
  if (found && own && strcmp(found, own) == 0) cli_fail("the system's compiler, '%s', is this program", words.items[0]);
  int status = host_run_command(words.items);
  if (status < 0)
    cli_fail("cannot run '%s': %s; BELAY_CC names the system's compiler", words.items[0], strerror(errno));
  return status;
}

static int run(belay_context *context, int count, char **arguments, bool is_for_cxx) {
  ClangCommand command = clang_parse_arguments(count, arguments);
  bool links = command.stage == CLANG_LINKS;
  if (command.emits_ir && links) cli_fail("-emit-llvm needs -S or -c");
  if (command.emits_ir && command.other_input_count) cli_fail("belay has no front end, so -emit-llvm takes only IR");
  if (!links && command.output && command.ir_inputs.count && command.ir_inputs.count + command.other_input_count > 1)
    cli_fail("-o cannot name the outputs of several inputs");
  char **objects = compile_ir(context, &command);
  bool is_done = !links && command.ir_inputs.count && !command.other_input_count;
  return is_done ? 0 : hand_over(&command, objects, arguments[0], is_for_cxx);
}

int tool_clang(belay_context *context, int count, char **arguments) { return run(context, count, arguments, false); }
int tool_clang_for_cxx(belay_context *context, int count, char **arguments) {
  return run(context, count, arguments, true);
}
