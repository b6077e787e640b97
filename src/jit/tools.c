#include "jit/tools.h"
#include "host/profiler.h"
#include "host/thread.h"
#include "section/format.h"

#include <inttypes.h>
#include <stdlib.h>

/* ---- gdb ---- */

enum { DEBUGGER_ADDS = 1, DEBUGGER_REMOVES };

static Lock debugger_lock;

/* gdb finds these two by name, so a process has one of each. It keeps a breakpoint in the function. */
static struct {
  uint32_t version, action;
  DebuggerEntry *changed, *first;
} debugger_list __asm__("__jit_debug_descriptor") __attribute__((used)) = {.version = 1};

static void wake_debugger(void) __asm__("__jit_debug_register_code");
__attribute__((noinline, used)) static void wake_debugger(void) { __asm__ volatile("" ::: "memory"); }

static void tell_debugger(uint32_t action, DebuggerEntry *entry) {
  host_lock(&debugger_lock);
  if (action == DEBUGGER_ADDS) {
    entry->next = debugger_list.first;
    if (entry->next) entry->next->previous = entry;
    debugger_list.first = entry;
  } else {
    *(entry->previous ? &entry->previous->next : &debugger_list.first) = entry->next;
    if (entry->next) entry->next->previous = entry->previous;
  }
  debugger_list.action = action;
  debugger_list.changed = entry;
  wake_debugger();
  host_unlock(&debugger_lock);
}

static int append(void *buffer, const void *bytes, size_t size) {
  buffer_put(buffer, bytes, size);
  return 0;
}

void tools_tell_gdb(DebuggerEntry *entry, const Object *object, const uint64_t *sections) {
  Buffer file = {.arena = object->arena};
  object->target->format->write(object, sections, (Sink){append, &file}, object->arena);
  void *copy = malloc(file.size);
  if (!copy) trap_out_of_memory(object->arena->trap);
  *entry = (DebuggerEntry){.file = memcpy(copy, file.bytes, file.size), .file_size = file.size};
  tell_debugger(DEBUGGER_ADDS, entry);
}

void tools_withdraw_from_gdb(DebuggerEntry *entry) {
  if (entry->file) tell_debugger(DEBUGGER_REMOVES, entry);
  free(entry->file);
}

/* ---- perf ---- */

void tools_tell_perf(const Object *object, const uint64_t *sections) {
  Buffer lines = {.arena = object->arena};
  VEC_FOR_EACH (symbol, &object->symbols) {
    if (symbol->type != SYMBOL_FUNCTION || !object_is_in_section(symbol)) continue;
    buffer_printf(&lines, "%" PRIx64 " %" PRIx64 " ", sections[symbol->section] + symbol->value, symbol->size);
    for (size_t i = 0; i < symbol->name.length; i++)
      buffer_put8(&lines, (uint8_t)symbol->name.bytes[i] < ' ' ? '?' : (uint8_t)symbol->name.bytes[i]);
    buffer_put8(&lines, '\n');
  }
  int problem = host_tell_profiler(buffer_string(&lines));
  if (problem)
    trap_raise(object->arena->trap, ERROR_SYSTEM, NO_POSITION, "cannot write perf's map: %s", strerror(problem));
}
