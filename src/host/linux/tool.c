#include "host/posix/tool.h"

void tool_command(const char *program, ToolCommand *command) { command->words[0] = program; }
