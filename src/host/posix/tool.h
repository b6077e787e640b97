/* Which command stands for a tool on this system. */
#ifndef BELAY_HOST_POSIX_TOOL_H
#define BELAY_HOST_POSIX_TOOL_H

#include <stddef.h>

typedef struct ToolCommand {
  const char *words[6]; /* Those that are not needed are NULL. */
  char room[64];        /* For one of them. */
} ToolCommand;

/* `command` starts zeroed. */
void tool_command(const char *program, ToolCommand *command);

#endif
