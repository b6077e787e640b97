/* Tells those who walk stacks about an image: the unwinder, the collector's runtime, gdb and perf. */
#ifndef BELAY_JIT_ANNOUNCE_H
#define BELAY_JIT_ANNOUNCE_H

#include "belay/runtime.h"
#include "jit/image.h"

/* The unwinder's entry points for DWARF tables. They are looked up, since a copy linked into this library would not
 * be the one that throws. */
typedef struct Unwinder {
  void (*add)(void *frames, void *storage);
  void *(*remove)(void *frames);
} Unwinder;

/* The layout is gdb's. */
typedef struct DebuggerEntry {
  struct DebuggerEntry *next, *previous;
  void *file;
  uint64_t file_size;
} DebuggerEntry;

/* What must be taken back. It starts zeroed, and does not move. */
typedef struct Announcement {
  const Image *image;
  Unwinder unwinder;                 /* Set once the tables are with it. */
  void *unwinder_storage[16];        /* libgcc's record of them. */
  struct Announcement *next, **link; /* In the list of ARM's tables. */
  belay_maps *maps;
  DebuggerEntry debugger;
} Announcement;

/* These raise errors on the trap of the object's arena. */
void announce_frames(Announcement *announcement, const Image *image, const Object *object, Unwinder unwinder);
void announce_to_gdb(Announcement *announcement, const Object *object, Addresses addresses);
void announce_to_perf(const Object *object, Addresses addresses);

void announce_removal(Announcement *announcement);

#endif
