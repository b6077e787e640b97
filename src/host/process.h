/* Other programs. */
#ifndef BELAY_HOST_PROCESS_H
#define BELAY_HOST_PROCESS_H

#include "support/arena.h"

typedef struct ToolRun {
  int problem; /* An errno value, if it could not be run. */
  bool has_succeeded;
  String output, messages; /* Each is followed by a zero. */
} ToolRun;

/* Runs `PROGRAM -o FILE` on an input, and returns what it wrote to that file and what it printed. Nothing of the input
 * reaches a command line or a directory. Raises no error. */
ToolRun host_run_tool(const char *program, String input, Arena *arena);

#endif
