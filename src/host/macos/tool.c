/* macOS has no GNU assembler, but its C compiler assembles for any triple. */
#include "host/posix/tool.h"
#include "host/cpu.h"

#include <stdio.h>

void tool_command(const char *program, ToolCommand *command) {
  String triple = host_triple();
  const char *dash = strrchr(program, '-');
  if (strcmp(program, "as") == 0) {
    snprintf(command->room, sizeof command->room, "--target=%.*s-linux-gnu", (int)strcspn(triple.bytes, "-"),
             triple.bytes);
  } else if (dash && strcmp(dash, "-as") == 0 && !strchr(program, '/')) {
    snprintf(command->room, sizeof command->room, "--target=%.*s", (int)(dash - program), program);
  } else {
    command->words[0] = program;
    return;
  }
  const char *const words[] = {"cc", command->room, "-c", "-x", "assembler", "-"};
  memcpy((void *)command->words, (const void *)words, sizeof words);
}
