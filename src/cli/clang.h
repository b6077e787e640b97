/* clang's command line, sorted into what is for belay and what is for the system's compiler. */
#ifndef BELAY_CLI_CLANG_H
#define BELAY_CLI_CLANG_H

#include "cli/cli.h"

typedef enum ClangStage { CLANG_LINKS, CLANG_ASSEMBLES, CLANG_COMPILES, CLANG_PREPROCESSES } ClangStage;

typedef struct ClangCommand {
  ClangStage stage;
  bool emits_ir, links_ir, skips_passes, is_verbose;
  char level;
  const char *output, *target; /* Or NULL. */
  const char *refused;         /* An option that would have LLVM do to IR what belay cannot, or NULL. */
  Words ir_inputs;
  size_t other_input_count;
  Words settings;  /* For the IR, as belay's own command line has them. */
  Words forwarded; /* For the system's compiler, but for the output. NULL stands for each of the `ir_inputs`. */
} ClangCommand;

/* Answers --version and the like itself. */
ClangCommand clang_parse_arguments(int count, char **arguments);

#endif
