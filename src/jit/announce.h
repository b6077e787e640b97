/* Tells those who walk stacks about an image: the unwinder, the collector's runtime, gdb and perf. */
#ifndef BELAY_JIT_ANNOUNCE_H
#define BELAY_JIT_ANNOUNCE_H

#include "belay/runtime.h"
#include "jit/image.h"

/* The layout is gdb's. */
typedef struct DebuggerEntry {
  struct DebuggerEntry *next, *previous;
  void *file;
  uint64_t file_size;
} DebuggerEntry;

/* What must be taken back. It starts zeroed, and does not move. */
typedef struct Announcement {
  const Image *image;
  bool is_with_unwinder;
#ifdef __arm__
  struct Announcement *next, **link;
#else
  void *unwinder_record[16]; /* More than libgcc uses. */
#endif
  belay_maps *maps;
  DebuggerEntry debugger;
} Announcement;

/* These raise errors on the trap of the object's arena. */
void announce_frames(Announcement *announcement, const Image *image, const Object *object);
void announce_to_gdb(Announcement *announcement, const Object *object, Addresses addresses);
void announce_to_perf(const Object *object, Addresses addresses);

void announce_removal(Announcement *announcement);

#endif
