/* llvm-config: tells a build where the library is. */
#include "cli/cli.h"
#include "cli/tools.h"
#include "host/command.h"

#include <stdio.h>
#include <string.h>

char *tools_prefix(const char *program) {
  char *path = host_find_program(program);
  if (!path) cli_fail("cannot find the program '%s' itself", program);
  for (int level = 0; level < 2 && strrchr(path, '/'); level++) *strrchr(path, '/') = 0;
  return path;
}

/* In an answer, '@' stands for the prefix. */
static const struct {
  const char *option, *answer;
} answers[] = {
    {"version", LLVM_VERSION},
    {"prefix", "@"},
    {"obj-root", "@"},
    {"bindir", "@/bin"},
    {"libdir", "@/lib"},
    {"includedir", "@/include"},
    {"cflags", "-I@/include"},
    {"cppflags", "-I@/include"},
    {"cxxflags", "-I@/include"},
    {"ldflags", "-L@/lib"},
    {"libs", "-lLLVM-" LLVM_MAJOR},
    {"libnames", "libLLVM-" LLVM_MAJOR BELAY_LIBRARY_SUFFIX},
    {"libfiles", "@/lib/libLLVM-" LLVM_MAJOR BELAY_LIBRARY_SUFFIX},
    {"system-libs", ""},
    {"shared-mode", "shared"},
    {"build-mode", "Release"},
    {"build-system", "cmake"},
    {"assertion-mode", "OFF"},
    {"has-rtti", "NO"},
    {"host-target", BELAY_HOST_TRIPLE},
    {"targets-built", "AArch64 ARM X86"},
    {"components", "aarch64 all all-targets analysis arm bitreader bitwriter core coroutines debuginfodwarf engine "
                   "executionengine instcombine ipo irreader linker mcjit native nativecodegen object orcjit passes "
                   "scalaropts support target transformutils vectorize x86"},
    {"link-shared", NULL},
    {"quiet", NULL},
};

enum { ANSWER_COUNT = sizeof answers / sizeof *answers };

static int print_usage(FILE *stream) {
  fprintf(stream, "usage: llvm-config OPTION... [COMPONENT...]\n\nbelay %s, in the place of LLVM " LLVM_VERSION ".\n",
          belay_version());
  for (size_t i = 0; i < ANSWER_COUNT; i++) fprintf(stream, "  --%s\n", answers[i].option);
  return stream == stderr;
}

static const char *find_answer(const char *argument) {
  const char *name = argument + strspn(argument, "-");
  for (size_t i = 0; i < ANSWER_COUNT; i++)
    if (strcmp(name, answers[i].option) == 0) return answers[i].answer;
  if (strcmp(name, "link-static") == 0 || strcmp(name, "ignore-libllvm") == 0)
    cli_fail("%s: belay has only the shared library", argument);
  if (strcmp(name, "cmakedir") == 0) cli_fail("%s: belay has LLVM's C API, and no CMake package for its C++", argument);
  cli_fail("unknown option '%s'; --help lists those there are", argument);
}

/* Every component is in the one library, so their names change nothing. */
int tool_config(int count, char **arguments) {
  if (count < 2) return print_usage(stderr);
  for (int i = 1; i < count; i++) {
    if (strcmp(arguments[i], "--help") == 0) return print_usage(stdout);
    if (*arguments[i] == '-') find_answer(arguments[i]);
  }
  const char *prefix = tools_prefix(arguments[0]);
  for (int i = 1; i < count; i++) {
    const char *answer = *arguments[i] == '-' ? find_answer(arguments[i]) : NULL;
    if (!answer) continue;
    for (; *answer; answer++) *answer == '@' ? fputs(prefix, stdout) : putchar(*answer);
    putchar('\n');
  }
  cli_finish_printing();
}
