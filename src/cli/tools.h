/* The program under the names of LLVM's tools. */
#ifndef BELAY_CLI_TOOLS_H
#define BELAY_CLI_TOOLS_H

#include "belay/belay.h"

/* The release whose tools these stand in for. */
#define LLVM_MAJOR "22"
#define LLVM_VERSION LLVM_MAJOR ".1.8"

/* Each is a whole program's work, and returns its status. */
int tool_clang(belay_context *context, int count, char **arguments);
int tool_clang_for_cxx(belay_context *context, int count, char **arguments);
int tool_config(int count, char **arguments);

/* The folder above the one that the program is in. */
char *tools_prefix(const char *program);

#endif
