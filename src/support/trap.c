#include "support/trap.h"

#include <stdarg.h>
#include <stdio.h>

void trap_raise(Trap *trap, ErrorKind kind, SourcePosition position, const char *format, ...) {
  trap->error.kind = kind;
  trap->error.position = position == NO_POSITION ? trap->context : position;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(trap->error.message, sizeof trap->error.message, format, arguments);
  va_end(arguments);
  if (trap->context == TRAP_ESCAPES) trap->escape(&trap->error);
  longjmp(TRAP_LANDING(trap), 1);
}

void trap_out_of_memory(Trap *trap) { trap_raise(trap, ERROR_MEMORY, NO_POSITION, "out of memory"); }
