/* The lists here are the library's only global state. They have to be: gdb and ARM's unwinder each look in one
 * place for a whole process. */
#include "jit/announce.h"
#include "section/format.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lists_lock = PTHREAD_MUTEX_INITIALIZER;

/* ---- Unwinders and collectors ---- */

#ifdef __arm__
static Announcement *index_tables;

/* ARM's unwinder has no way to register tables; it asks this function, which the C library also defines. */
__attribute__((visibility("default"))) void *__gnu_Unwind_Find_exidx(uintptr_t address, int *count) {
  Span found = {0};
  pthread_mutex_lock(&lists_lock);
  for (const Announcement *known = index_tables; known && !found.bytes; known = known->next) {
    Span code = known->image->regions[REGION_CODE];
    if (address - (uintptr_t)code.bytes < code.size) found = known->image->regions[REGION_UNWIND];
  }
  pthread_mutex_unlock(&lists_lock);
  *count = (int)(found.size / 8);
  if (found.bytes) return found.bytes;
  void *(*next)(uintptr_t, int *) = (void *(*)(uintptr_t, int *))dlsym(RTLD_NEXT, "__gnu_Unwind_Find_exidx");
  return next ? next(address, count) : NULL;
}

static void add_to_unwinder(Announcement *announcement) {
  pthread_mutex_lock(&lists_lock);
  announcement->next = index_tables;
  announcement->link = &index_tables;
  if (index_tables) index_tables->link = &announcement->next;
  index_tables = announcement;
  pthread_mutex_unlock(&lists_lock);
}

static void remove_from_unwinder(Announcement *announcement) {
  pthread_mutex_lock(&lists_lock);
  *announcement->link = announcement->next;
  if (announcement->next) announcement->next->link = announcement->link;
  pthread_mutex_unlock(&lists_lock);
}
#else
void register_frames(const void *frames, void *record) __asm__("__register_frame_info");
void *deregister_frames(const void *frames) __asm__("__deregister_frame_info");

static void add_to_unwinder(Announcement *announcement) {
  register_frames(announcement->image->regions[REGION_UNWIND].bytes, announcement->unwinder_record);
}

static void remove_from_unwinder(Announcement *announcement) {
  deregister_frames(announcement->image->regions[REGION_UNWIND].bytes);
}
#endif

static void add_maps(Announcement *announcement, const Object *object) {
  bool is_compact = object->options->maps & MAP_COMPACT;
  Span maps = announcement->image->regions[is_compact ? REGION_MAP_NOTES : REGION_LLVM_MAPS];
  if (!maps.size) return;
  belay_map_status status =
      belay_add_maps(is_compact ? BELAY_MAP_COMPACT : BELAY_MAP_LLVM, maps.bytes, maps.size, &announcement->maps);
  if (status == BELAY_MAP_NO_MEMORY) trap_out_of_memory(object->arena->trap);
  /* LLVM's map may be meant for a collector that reads it itself, so the runtime need not understand it. */
  if (status && is_compact) trap_bug(object->arena->trap, "the runtime cannot read the map");
}

void announce_frames(Announcement *announcement, const Image *image, const Object *object) {
  announcement->image = image;
  announcement->is_with_unwinder = image->regions[REGION_UNWIND].size;
  if (announcement->is_with_unwinder) add_to_unwinder(announcement);
  add_maps(announcement, object);
}

/* ---- gdb ---- */

enum { DEBUGGER_ADDS = 1, DEBUGGER_REMOVES };

/* gdb finds these two by name, and keeps a breakpoint in the function. */
static struct {
  uint32_t version, action;
  DebuggerEntry *changed, *first;
} debugger_list __asm__("__jit_debug_descriptor") __attribute__((used)) = {.version = 1};

static void wake_debugger(void) __asm__("__jit_debug_register_code");
__attribute__((noinline, used)) static void wake_debugger(void) { __asm__ volatile("" ::: "memory"); }

static void tell_debugger(uint32_t action, DebuggerEntry *entry) {
  pthread_mutex_lock(&lists_lock);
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
  pthread_mutex_unlock(&lists_lock);
}

static int append(void *buffer, const void *bytes, size_t size) {
  buffer_put(buffer, bytes, size);
  return 0;
}

void announce_to_gdb(Announcement *announcement, const Object *object, Addresses addresses) {
  Buffer file = {.arena = object->arena};
  object->target->format->write(object, addresses.sections, (Sink){append, &file}, object->arena);
  void *copy = malloc(file.size);
  if (!copy) trap_out_of_memory(object->arena->trap);
  announcement->debugger = (DebuggerEntry){.file = memcpy(copy, file.bytes, file.size), .file_size = file.size};
  tell_debugger(DEBUGGER_ADDS, &announcement->debugger);
}

/* ---- perf ---- */

void announce_to_perf(const Object *object, Addresses addresses) {
  Buffer lines = {.arena = object->arena};
  VEC_FOR_EACH (symbol, &object->symbols) {
    if (symbol->type != SYMBOL_FUNCTION || !object_is_in_section(symbol)) continue;
    buffer_printf(&lines, "%" PRIx64 " %" PRIx64 " ", addresses.sections[symbol->section] + symbol->value,
                  symbol->size);
    for (size_t i = 0; i < symbol->name.length; i++)
      buffer_put8(&lines, (uint8_t)symbol->name.bytes[i] < ' ' ? '?' : (uint8_t)symbol->name.bytes[i]);
    buffer_put8(&lines, '\n');
  }
  char path[32];
  snprintf(path, sizeof path, "/tmp/perf-%ld.map", (long)getpid());
  int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
  bool is_written = file >= 0 && write(file, lines.bytes, lines.size) == (ssize_t)lines.size;
  int problem = errno;
  if (file >= 0) close(file);
  if (!is_written)
    trap_raise(object->arena->trap, ERROR_SYSTEM, NO_POSITION, "cannot write '%s': %s", path, strerror(problem));
}

void announce_removal(Announcement *announcement) {
  if (announcement->debugger.file) tell_debugger(DEBUGGER_REMOVES, &announcement->debugger);
  free(announcement->debugger.file);
  belay_remove_maps(announcement->maps);
  if (announcement->is_with_unwinder) remove_from_unwinder(announcement);
}
