#include "vm.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Program program;
Settings settings;
atomic_long counts[COUNT_KINDS];

static const struct {
  const char *name, *help;
  bool *setting;
} options[] = {
    {"-interpret", "compile nothing", &settings.only_interprets},
    {"-wait", "wait for the compiler, so that runs are alike", &settings.waits_for_compiler},
    {"-stress", "collect very often, and compile very soon", &settings.is_stressed},
    {"-check", "have belay prove its code and maps", &settings.checks_code},
    {"-ir", "print what is given to belay", &settings.prints_ir},
    {"-counts", "print what the VM has done", &settings.prints_counts},
    {"-profile", "print the lines that compiled code spends its time in", &settings.profiles},
};
enum { OPTION_COUNT = sizeof options / sizeof *options };

/* Other threads are still running, so nothing is cleaned up. */
void fail(int line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fflush(stdout);
  fprintf(stderr, line ? "%s:%d: " : "%s: ", program.path, line);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _Exit(1);
}

void *allocate_or_fail(size_t size) {
  void *memory = calloc(1, size);
  if (!memory) fail(0, "out of memory");
  return memory;
}

static char *read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  long size = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
  if (size < 0 || fseek(file, 0, SEEK_SET)) fail(0, "cannot be read");
  char *text = allocate_or_fail((size_t)size + 1);
  if (fread(text, 1, (size_t)size, file) != (size_t)size) fail(0, "cannot be read");
  fclose(file);
  return text;
}

static bool read_arguments(char **arguments) {
  for (; *arguments && **arguments == '-'; arguments++) {
    int i = 0;
    while (i < OPTION_COUNT && strcmp(*arguments, options[i].name) != 0) i++;
    if (i == OPTION_COUNT) return false;
    *options[i].setting = true;
  }
  program.path = *arguments;
  return program.path && !arguments[1];
}

static void print_counts(void) {
  static const char *const names[COUNT_KINDS] = {"functions compiled", "functions freed", "guesses that failed",
                                                 "frames invalidated", "null faults",     "minor collections",
                                                 "major collections"};
  for (Count count = 0; count < COUNT_KINDS; count++) printf("%s: %ld\n", names[count], counts[count]);
}

int main(int count, char **arguments) {
  if (count < 2 || !read_arguments(arguments + 1)) {
    fputs("usage: piton [OPTION...] FILE\n", stderr);
    for (int i = 0; i < OPTION_COUNT; i++) fprintf(stderr, "  %-11s %s\n", options[i].name, options[i].help);
    return 2;
  }
  char *text = read_file(program.path);
  Function *top_level = parse_program(text);
  free(text);

  heap_create();
  tiers_start();
  if (settings.profiles) profile_start();
  thread_start(thread_create(top_level, NULL));
  threads_finish();
  if (settings.profiles) profile_print();
  tiers_stop();
  if (settings.prints_counts) print_counts();
  return 0;
}
