/* Tells gdb and perf about an image. `sections` are the addresses of its object's. Errors are raised on the trap of the
 * object's arena. */
#ifndef BELAY_JIT_TOOLS_H
#define BELAY_JIT_TOOLS_H

#include "section/object.h"

/* The layout is gdb's. It starts zeroed, and does not move. */
typedef struct DebuggerEntry {
  struct DebuggerEntry *next, *previous;
  void *file;
  uint64_t file_size;
} DebuggerEntry;

void tools_tell_gdb(DebuggerEntry *entry, const Object *object, const uint64_t *sections);
void tools_withdraw_from_gdb(DebuggerEntry *entry);
void tools_tell_perf(const Object *object, const uint64_t *sections);

#endif
